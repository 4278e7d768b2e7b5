"""What a pass sees in the harness."""

import contextlib
import copy
import random
from collections.abc import Callable, Iterator

from .. import _selector, kinds
from .._access import Changes, Owns, Reads
from .._custom import AnyKind, kind_of
from .._failure import HostError
from .._json import Json, dig, encode, items
from .._kind import Kind, ObjectRef, home_of
from .._plugin import Plugin
from .._request import Outcome, Reply, Request
from ._asks import Asks, denied
from ._recording import Recording
from ._store import Store, order


class World:
    def __init__(self, plugin: Plugin, config: Json, controller: Json) -> None:
        self.manifest = plugin.manifest()
        self._cluster_scoped = _cluster_scoped(plugin)
        self.controller = controller
        self.parent: Json = {}
        self.under_review: ObjectRef | None = None
        """What a webhook reads beside, while there is no parent."""
        self.store = Store()
        self.outcomes: list[Outcome] = []
        self.clock_ms = 1_700_000_000_000
        self.answer: Callable[[Request], Reply] | None = None
        self.recording: Recording | None = None
        self._config = config
        self._random = random.Random(0)

    @property
    def home(self) -> str | None:
        """The namespace that is beside the parent."""
        return home_of(self.under_review or ObjectRef.of(self.parent))

    @property
    def asks(self) -> Asks:
        return Asks(self.manifest, self.controller, self.home)

    def is_namespaced(self, kind: Kind) -> bool:
        return kind not in self._cluster_scoped

    def placed(self, body: Json) -> Json:
        """A copy as the API server would hold it: in the namespace that it lands in, and with no `stringData`."""
        placed: Json = encode(body)
        kind, metadata = ObjectRef.of(placed).kind, placed.setdefault("metadata", {})
        if not self.is_namespaced(kind):
            metadata.pop("namespace", None)
        elif not metadata.get("namespace"):
            metadata["namespace"] = home_of(ObjectRef.of(self.parent)) or "default"
        if kind == kinds.SECRET and (plain := placed.pop("stringData", None)):
            encoded = encode({key: value.encode() for key, value in plain.items() if value is not None})
            placed["data"] = (placed.get("data") or {}) | encoded
        return placed

    def check_place(self, target: ObjectRef, reason: str) -> None:
        if self.is_namespaced(target.kind) and not (target.namespace or self.home):
            raise HostError(reason, f"{str(target).strip()} needs a namespace, since the parent has none")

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

    def send(self, sort: str, request: Request) -> Reply:
        if sort not in self.manifest:
            raise denied(f"send {sort}")
        recording = self.recording if sort == "probes" else None
        if recording and (reply := recording.probe(request)):
            return reply
        if self.answer is None:
            raise recording.miss_probe(request) if recording else HostError("Unavailable", "the test has set no answer")
        return self.answer(request)

    def config(self) -> Json:
        return copy.deepcopy(self._config)

    def get(self, target: ObjectRef) -> Json | None:
        self.check_place(target, "Invalid")
        if target == ObjectRef.of(self.parent):
            return copy.deepcopy(self.parent)
        if target not in self.store.children(self.controller.get("name", "")):
            # Of a kind that it only owns, a pass sees its own children and nothing else.
            if self.asks.allows("own", target) and not self.asks.allows("read", target):
                return None
            self.asks.check("read", target)
        if self.recording and target not in self.store.objects:
            self.recording.check_get(target)
        return copy.deepcopy(self.store.objects.get(target))

    def find(self, kind: Kind, namespace: str | None, labels: str | None) -> list[Json]:
        try:
            selector = _selector.from_text(labels or "")
        except ValueError as error:
            raise HostError("Invalid", str(error)) from None
        is_only_owned = self.asks.entries("own", kind) and not self.asks.entries("read", kind)
        return [
            found
            for found in (self.children(kind) if is_only_owned else self._readable(kind, namespace, labels or ""))
            if namespace in (None, dig(found, "metadata", "namespace"))
            and _selector.matches(selector, dig(found, "metadata", "labels"))
        ]

    def _readable(self, kind: Kind, namespace: str | None, labels: str) -> list[Json]:
        asks, query = self.asks, ObjectRef(kind, namespace, "")
        asks.check("read", query)
        # To a plugin that asks for no other namespace, all of them are the parent's.
        if self.is_namespaced(kind) and not any("namespaces" in entry for entry in asks.entries("read", kind)):
            self.check_place(query, "Invalid")
            namespace = namespace or self.home
        if self.recording:
            self.recording.check_find(kind, namespace, labels)
        everything = self.store.objects | {ObjectRef.of(self.parent): self.parent}
        targets = sorted((one for one in everything if one.kind == kind and asks.allows("read", one)), key=order)
        return [copy.deepcopy(everything[target]) for target in targets]

    def children(self, kind: Kind) -> list[Json]:
        self.asks.check("own", ObjectRef(kind, None, ""))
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


def _cluster_scoped(plugin: Plugin) -> set[Kind]:
    """The built-in ones, and those that the plugin declares so."""
    declared: list[Reads | Changes | Owns | AnyKind] = [kind for kind in vars(kinds).values() if isinstance(kind, Kind)]
    declared += [*plugin.reads, *plugin.changes, *(webhook._kind for webhook in plugin.webhooks)]
    for controller in plugin.controllers:
        declared += [controller._parent, *controller._owns]
    known = [kind_of(one.kind if isinstance(one, Reads | Changes | Owns) else one) for one in declared]
    for spec in (crd["spec"] for crd in items(plugin.manifest(), "crds") if dig(crd, "spec", "scope") == "Cluster"):
        versions = (f"{spec['group']}/{version['name']}" for version in items(spec, "versions"))
        known += [Kind(version, spec["names"]["kind"], namespaced=False) for version in versions]
    return {kind for kind in known if not kind.namespaced}
