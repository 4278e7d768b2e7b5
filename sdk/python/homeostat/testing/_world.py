"""What a pass sees in the harness."""

import copy
import random
from collections.abc import Callable

from .. import _selector
from .._failure import HostError
from .._json import Json, dig, items
from .._kind import Kind, ObjectRef, kind_fields
from .._request import Outcome, Reply, Request
from ._store import Store, order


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
        self._config = config
        self._random = random.Random(0)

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
        if self.answer is None:
            raise HostError("Unavailable", "the test has set no answer")
        return self.answer(request)

    def _visible(self, kind: Kind) -> list[Json]:
        if self.crd_of(kind) or any(entries_for(self.manifest, key, kind) for key in ("reads", "changes")):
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
        return next((found for found in self._visible(target.kind) if ObjectRef.of(found) == target), None)

    def find(self, kind: Kind, namespace: str | None, labels: str | None) -> list[Json]:
        try:
            selector = _selector.from_text(labels or "")
        except ValueError as error:
            raise HostError("Invalid", str(error)) from None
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
