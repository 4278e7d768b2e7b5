"""What a pass sees in the harness."""

import contextlib
import copy
import random
from collections.abc import Callable, Iterator

from .. import _selector, kinds
from .._failure import HostError
from .._json import Json, dig, encode, items
from .._kind import Kind, ObjectRef, kind_fields
from .._request import Outcome, Reply, Request
from ._recording import Recording
from ._store import Store, order

_CLUSTER_SCOPED = {kind for kind in vars(kinds).values() if isinstance(kind, Kind) and not kind.namespaced}


def denied(what: str) -> HostError:
    return HostError("Denied", f"the plugin's manifest does not ask to {what}")


def entries_for(holder: Json, key: str, kind: Kind) -> list[Json]:
    return [entry for entry in items(holder, key) if kind_fields(kind).items() <= entry.items()]


class World:
    def __init__(self, manifest: Json, config: Json, controller: Json) -> None:
        self.manifest = manifest
        self.controller = controller
        self.parent: Json = {}
        self.store = Store()
        self.outcomes: list[Outcome] = []
        self.clock_ms = 1_700_000_000_000
        self.answer: Callable[[Request], Reply] | None = None
        self.recording: Recording | None = None
        self._config = config
        self._random = random.Random(0)

    def placed(self, body: Json) -> Json:
        """A copy, in the namespace that it would land in."""
        placed: Json = encode(body)
        kind, metadata = ObjectRef.of(placed).kind, placed.setdefault("metadata", {})
        if kind in _CLUSTER_SCOPED or dig(self.crd_of(kind), "spec", "scope") == "Cluster":
            metadata.pop("namespace", None)
        elif not metadata.get("namespace"):
            metadata["namespace"] = self._home()
        return placed

    def _home(self) -> str:
        key = "name" if self.parent.get("kind") == "Namespace" else "namespace"
        return dig(self.parent, "metadata", key) or "default"

    def note_objects(self) -> None:
        if self.recording:
            self.recording.seen |= self.store.objects.keys()

    @contextlib.contextmanager
    def passing(self) -> Iterator[None]:
        """Fails a pass that asked for something which was not recorded, however it ends."""
        self.note_objects()
        try:
            yield
        finally:
            if self.recording and self.recording.missed:
                missed, self.recording.missed = self.recording.missed, None
                raise missed

    def owns(self, kind: Kind) -> Json:
        """The controller's `owns` entry for a kind."""
        for entry in entries_for(self.controller, "owns", kind):
            return entry
        raise denied(f"own {kind}")

    def crd_of(self, kind: Kind) -> Json | None:
        for crd in items(self.manifest, "crds"):
            if (crd["spec"]["group"], crd["spec"]["names"]["kind"]) == (kind.api_version.split("/")[0], kind.kind):
                return dict(crd)
        return None

    def send(self, sort: str, request: Request) -> Reply:
        if sort not in self.manifest:
            raise denied(f"send {sort}")
        recording = self.recording if sort == "probes" else None
        if recording and (reply := recording.probe(request)):
            return reply
        if self.answer is None:
            raise recording.miss_probe(request) if recording else HostError("Unavailable", "the test has set no answer")
        return self.answer(request)

    def _reads(self, kind: Kind) -> bool:
        """Whether a pass sees more of a kind than its own children, of which a recording has all."""
        return bool(self.crd_of(kind) or self._asked(kind))

    def _asked(self, kind: Kind) -> list[Json]:
        return [entry for key in ("reads", "changes") for entry in entries_for(self.manifest, key, kind)]

    def _only_as_child(self, target: ObjectRef) -> bool:
        """Whether `names` leave a pass to see this object only if it is a child."""
        asked, owned = self._asked(target.kind), entries_for(self.controller, "owns", target.kind)
        return bool(asked and owned) and all(target.name not in one.get("names", [target.name]) for one in asked)

    def _visible(self, kind: Kind) -> list[Json]:
        if self._reads(kind):
            everything = self.store.objects | {ObjectRef.of(self.parent): self.parent}
            return [copy.deepcopy(everything[one]) for one in sorted(everything, key=order) if one.kind == kind]
        if not entries_for(self.controller, "owns", kind):
            raise denied(f"read {kind}")
        return self.children(kind)

    def config(self) -> Json:
        return copy.deepcopy(self._config)

    def get(self, target: ObjectRef) -> Json | None:
        if target == ObjectRef.of(self.parent):
            return copy.deepcopy(self.parent)
        found = next((one for one in self._visible(target.kind) if ObjectRef.of(one) == target), None)
        if found is None and self.recording and self._reads(target.kind) and not self._only_as_child(target):
            self.recording.check_get(target)
        return found

    def find(self, kind: Kind, namespace: str | None, labels: str | None) -> list[Json]:
        try:
            selector = _selector.from_text(labels or "")
        except ValueError as error:
            raise HostError("Invalid", str(error)) from None
        if self.recording and self._reads(kind):
            # To a plugin that asks for no other namespace, all of them are the parent's.
            stays = not any("namespaces" in entry for entry in self._asked(kind))
            self.recording.check_find(kind, namespace or (self._home() if stays else None), labels or "")
        return [
            found
            for found in self._visible(kind)
            if namespace in (None, dig(found, "metadata", "namespace"))
            and _selector.matches(selector, dig(found, "metadata", "labels"))
        ]

    def children(self, kind: Kind) -> list[Json]:
        self.owns(kind)
        targets = self.store.children(self.controller["name"])
        return [copy.deepcopy(self.store.objects[target]) for target in targets if target.kind == kind]

    def probe(self, request: Request) -> Reply:
        return self.send("probes", request)

    def last_outcomes(self) -> list[Outcome]:
        return list(self.outcomes)

    def now_ms(self) -> int:
        return self.clock_ms

    def random_bytes(self, count: int) -> bytes:
        return self._random.randbytes(count)
