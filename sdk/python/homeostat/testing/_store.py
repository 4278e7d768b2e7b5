"""The harness's objects, and how a child is compared with one and applied to it."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .._child import Update
from .._diff import Change, Drift, State
from .._json import Json, dig
from .._kind import ObjectRef


@dataclass
class Wanted:
    controller: str
    target: ObjectRef
    body: Json
    """Empty for a recorded child, of which only the live object is known."""
    options: Json

    @property
    def update(self) -> Update:
        update: Update = self.options.get("update", "apply")
        return update

    def ignores(self, path: str) -> bool:
        return path in self.options.get("ignore", ())


class Store:
    def __init__(self) -> None:
        self.objects: dict[ObjectRef, Json] = {}
        self.applied: dict[ObjectRef, Wanted] = {}

    def children(self, controller: str) -> list[ObjectRef]:
        mine = (target for target, applied in self.applied.items() if applied.controller == controller)
        return sorted(mine, key=order)

    def diff(self, controller: str, wanted: list[Wanted]) -> list[Change]:
        named = {child.target for child in wanted}
        surplus = [
            Change(target, State.TERMINATING if self._is_deleting(target) else State.SURPLUS)
            for target in self.children(controller)
            if target not in named
        ]
        return [self._compare(child) for child in wanted] + surplus

    def _is_deleting(self, target: ObjectRef) -> bool:
        return bool(dig(self.objects[target], "metadata", "deletionTimestamp"))

    def _compare(self, child: Wanted) -> Change:
        live, applied = self.objects.get(child.target), self.applied.get(child.target)
        change = Change(child.target, State.IN_SYNC, update=child.update)
        if live is None:
            change.state = State.MISSING
        elif self._is_deleting(child.target):
            change.state = State.TERMINATING
        elif applied is None and child.options.get("adopt"):
            change.state, change.outdated = State.DRIFTED, True
            change.drift = list(_drift(child, "", child.body, None, live))
        elif applied is None:
            change.state, change.owner = State.FOREIGN, "it has no controller"
        elif applied.controller != child.controller:
            change.state, change.owner = State.FOREIGN, f"it belongs to the controller {applied.controller}"
        elif child.update != "create-only" and (drift := list(_drift_since(child, applied, live))):
            change.state, change.drift = State.DRIFTED, drift
            change.outdated = any(_drift(child, "", child.body, applied.body, applied.body))
        return change

    def apply(self, child: Wanted) -> None:
        live, applied = self.objects.get(child.target), self.applied.get(child.target)
        if live is None or (child.update == "recreate" and self._compare(child).outdated):
            live = copy.deepcopy(child.body)
            live["metadata"]["generation"] = 1
        elif child.update != "create-only":
            spec = live.get("spec")
            live = _written(child, "", child.body, applied and applied.body, live)
            if live.get("spec") != spec:
                live["metadata"]["generation"] = live["metadata"].get("generation", 0) + 1
        self.objects[child.target], self.applied[child.target] = live, child

    def release(self, target: ObjectRef) -> None:
        self.applied.pop(target, None)

    def remove(self, target: ObjectRef) -> None:
        self.release(target)
        self.objects.pop(target, None)


def order(target: ObjectRef) -> tuple[str, ...]:
    return target.kind.api_version, target.kind.kind, target.namespace or "", target.name


def _keys(desired: Any, before: Any, actual: Any) -> list[str] | None:
    """The keys that are asked for now, or were before. None unless this place is a map."""
    if not isinstance(actual, dict) or not isinstance(before if desired is None else desired, dict):
        return None
    maps = [one for one in (desired, before) if isinstance(one, dict)]
    return sorted({key for one in maps for key, value in one.items() if value is not None})


def _drift(child: Wanted, path: str, desired: Any, before: Any, actual: Any) -> Iterator[Drift]:
    if child.ignores(path):
        return
    keys = _keys(desired, before, actual)
    for key in keys or ():
        yield from _drift(child, f"{path}.{key}", dig(desired, key), dig(before, key), actual.get(key))
    if keys is None and desired != actual:
        yield Drift(path, desired, actual)


def _drift_since(child: Wanted, applied: Wanted, live: Json) -> Iterator[Drift]:
    found = _drift(child, "", child.body, applied.body, live)
    return (one for one in found if applied.body or not _covers(one.actual, one.desired))


def _covers(actual: Any, desired: Any) -> bool:
    """Whether `actual` is `desired` but for what an API server adds and leaves out."""
    if isinstance(desired, dict):
        return all(_covers(dig(actual, key), field) for key, field in desired.items())
    if isinstance(desired, list) and isinstance(actual, list):
        return len(actual) == len(desired) and all(map(_covers, actual, desired))
    return desired is None or actual == desired or (actual is None and not desired)


def _written(child: Wanted, path: str, desired: Any, before: Any, actual: Any) -> Any:
    """As server-side apply does for maps. A list is replaced whole."""
    keys = _keys(desired, before, actual)
    if keys is None:
        return copy.deepcopy(desired)
    written = dict(actual)
    for key in (key for key in keys if not child.ignores(f"{path}.{key}")):
        written[key] = _written(child, f"{path}.{key}", dig(desired, key), dig(before, key), actual.get(key))
        if written[key] is None or (dig(desired, key) is None and written[key] == {}):
            del written[key]
    return written


def healthy_status(body: Json) -> Json:
    """The status that the object's own controller would write once all is well."""
    seen = {"observedGeneration": dig(body, "metadata", "generation")}

    def holds(type: str) -> Json:
        return {"conditions": [{"type": type, "status": "True"}]}

    if body["kind"] in ("Deployment", "StatefulSet", "ReplicaSet", "ReplicationController"):
        counts = ("replicas", "updatedReplicas", "readyReplicas", "availableReplicas")
        return seen | dict.fromkeys(counts, body.get("spec", {}).get("replicas", 1))
    nodes = ("desiredNumberScheduled", "updatedNumberScheduled", "numberReady", "numberAvailable")
    by_kind: dict[str, Json] = {
        "DaemonSet": seen | dict.fromkeys(nodes, 1),
        "Pod": {"phase": "Running"} | holds("Ready"),
        "Job": {"succeeded": 1} | holds("Complete"),
        "Service": {"loadBalancer": {"ingress": [{"hostname": "balancer.invalid"}]}},
        "PersistentVolumeClaim": {"phase": "Bound"},
        "CustomResourceDefinition": holds("Established"),
        "APIService": holds("Available"),
    }
    return by_kind.get(body["kind"], seen | holds("Ready"))
