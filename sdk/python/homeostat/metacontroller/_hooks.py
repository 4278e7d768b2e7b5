"""Calls the hooks in `desire`, and turns the rest of their response into a plan."""

import weakref
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from functools import partial

from .. import _selector
from .._access import Owns, Reads
from .._child import Child
from .._diff import Diff
from .._json import Json, dig, encode
from .._kind import ObjectRef
from .._pass import Pass, Phase
from .._plan import Patch, Plan
from .._plugin import Controller
from . import _objects, _rolling, _takeover
from ._definition import Definition, ParentRule
from ._response import checked

Hook = Callable[[Json], Json]


class Hooks:
    def __init__(self, definition: Definition, functions: Mapping[str, Hook], reads: Sequence[Reads]) -> None:
        for name in sorted({"sync", "finalize", "customize", *functions}):
            definition.hook_version(name)
            is_declared = dig(definition.spec, "hooks", name) is not None
            if is_declared and name not in functions:
                raise ValueError(f"{definition.name} has spec.hooks.{name}: give its function as {name}=")
            if name in functions and not is_declared:
                raise ValueError(f"a {name} function is given: add spec.hooks.{name} to {definition.name}")
        self._definition = definition
        self._reads = reads
        self._functions = functions
        # The children that each pass's hook saw and what it answered, from `desire` until `reconcile`.
        self._calls: weakref.WeakKeyDictionary[Pass, tuple[dict[ObjectRef, Json], Json]] = weakref.WeakKeyDictionary()

    def controller(self, name: str, rule: ParentRule) -> Controller[Json]:
        owns = [
            Owns(kind, update=child.update, namespaces=["*"] if kind.namespaced and not rule.kind.namespaced else [])
            for kind, child in self._definition.children.items()
        ]
        return Controller(
            name,
            rule.kind,
            partial(self._desire, rule),
            reconcile=self._reconcile,
            owns=owns,
            selector=rule.labels,
            writes_status=True,
            finalize="finalize" in self._functions,
        )

    def _desire(self, rule: ParentRule, parent: Json, pass_: Pass) -> list[Child]:
        definition = self._definition
        is_selected = _selector.matches(rule.annotations, dig(parent, "metadata", "annotations"))
        hook = "sync" if is_selected and pass_.phase == Phase.ACTIVE else "finalize"
        seen = _takeover.observed(definition, pass_)
        if hook == "finalize" and not (hook in self._functions and (is_selected or seen)):
            return []
        response = self._call(hook, self._request(hook, rule, parent, seen, pass_)) if hook in self._functions else {}
        self._calls[pass_] = seen, response

        children: list[Json] = response.get(definition.children_key) or []
        if definition.spec.get("generateSelector"):
            for metadata in (child.setdefault("metadata", {}) for child in children):
                metadata["labels"] = (metadata.get("labels") or {}) | {"controller-uid": parent["metadata"]["uid"]}
        return _takeover.desired(children, seen, definition, pass_)

    def _call(self, hook: str, request: Json) -> Json:
        # Both are copied, as they would be on their way over HTTP.
        return checked(hook, encode(self._functions[hook](encode(request))), self._definition)

    def _request(self, hook: str, rule: ParentRule, parent: Json, seen: dict[ObjectRef, Json], pass_: Pass) -> Json:
        definition = self._definition
        version = definition.hook_version(hook)
        related = []
        if "customize" in self._functions:
            response = self._call("customize", {"controller": definition.controller, "parent": parent})
            for wanted in response.get("relatedResources") or ():
                kind = definition.kind(wanted)
                found = _objects.related(wanted, kind, definition.hook_version("customize"), self._reads, pass_)
                related.append((kind, found))
        by_kind = ((kind, [seen[one] for one in seen if one.kind == kind]) for kind in definition.children)
        children = _objects.grouped(by_kind, version, rule.kind)
        request = {
            "controller": definition.controller,
            "related": _objects.grouped(related, version, rule.kind),
            "finalizing": hook == "finalize",
        }
        if definition.is_decorator:
            request |= {"object": parent, "attachments": children}
        if not definition.is_decorator or version == "v2":
            request |= {"parent": parent, "children": children}
        return request

    def _reconcile(self, parent: Json, diff: Diff, pass_: Pass) -> Plan:
        if pass_ not in self._calls:
            return diff.converge()
        definition, (seen, response) = self._definition, self._calls.pop(pass_)
        if first := _takeover.first_steps(diff, seen, pass_):
            return Plan(first)
        plan = Plan(_rolling.steps(diff, definition.children), status=response.get("status"))
        plan.finished = bool(response.get("finalized"))
        if not definition.is_decorator:
            plan.status = plan.status or {}
        elif changed := _changed_metadata(parent, response):
            plan.steps.append(Patch(pass_.parent, {"metadata": changed}))
        delays = (response.get("resyncAfterSeconds") or 0, definition.spec.get("resyncPeriodSeconds") or 0)
        plan.again_in = min((timedelta(seconds=delay) for delay in delays if delay > 0), default=None)
        return plan


def _changed_metadata(parent: Json, response: Json) -> Json:
    changed: Json = {}
    for part in ("labels", "annotations"):
        for key, value in (response.get(part) or {}).items():
            if dig(parent, "metadata", part, key) != value:
                changed.setdefault(part, {})[key] = value
    return changed
