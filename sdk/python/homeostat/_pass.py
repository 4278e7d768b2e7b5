"""What one pass may look at."""

import enum
import typing
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any, Protocol, TypeVar, overload

from ._custom import AnyKind, Custom, kind_of
from ._decode import DecodeError, decode
from ._failure import Failure, HostError
from ._json import Json
from ._kind import Kind, ObjectRef, home_of
from ._request import Outcome, Reply, Request
from ._selector import LabelSelector

T = TypeVar("T")
C = TypeVar("C", bound=Custom[Any, Any])


class Host(Protocol):
    """The contract's `observe`: the real host in a component, and the harness in a test."""

    def config(self) -> Json: ...
    def get(self, target: ObjectRef) -> Json | None: ...
    def find(self, kind: Kind, namespace: str | None, labels: str | None) -> list[Json]: ...
    def children(self, kind: Kind) -> list[Json]: ...
    def probe(self, request: Request) -> Reply: ...
    def last_outcomes(self) -> list[Outcome]: ...
    def now_ms(self) -> int: ...
    def random_bytes(self, count: int) -> bytes: ...


class Phase(enum.StrEnum):
    """A controller sees the last two only if it asks to `finalize`."""

    ACTIVE = "active"
    DELETING = "deleting"
    DESELECTED = "deselected"
    """The parent no longer matches the controller's selector."""


class Pass:
    """One pass over one parent. Whatever it reads, or looks for and misses, starts a new pass when it changes.

    A read of a `Kind` gives JSON, and one of a subclass of `Custom` gives that class. A read that the host
    refuses raises `HostError`.
    """

    def __init__(self, host: Host, parent: ObjectRef, phase: Phase) -> None:
        self._host = host
        self.parent = parent
        """The parent, as the target of a step."""
        self.phase = phase
        self._results_read: set[str] = set()

    def target(self, kind: AnyKind, name: str, *, namespace: str | None = None) -> ObjectRef:
        """Names an object, by default beside the parent."""
        return ObjectRef(kind_of(kind), self._place(kind, namespace), name)

    @overload
    def config(self) -> Json: ...
    @overload
    def config(self, type: type[T]) -> T: ...
    def config(self, type: Any = Any) -> Any:
        """The administrator's `config` for this plugin, as JSON or as a dataclass."""
        return decode_config(type, self._host.config())

    @overload
    def get(self, kind: Kind, name: str, *, namespace: str | None = None) -> Json | None: ...
    @overload
    def get(self, kind: type[C], name: str, *, namespace: str | None = None) -> C | None: ...
    def get(self, kind: AnyKind, name: str, *, namespace: str | None = None) -> Any:
        """An object, by default beside the parent. It is never older than this parent's last write."""
        found = self._host.get(self.target(kind, name, namespace=namespace))
        return None if found is None else _read(kind, found)

    @overload
    def find(self, kind: Kind, labels: str | LabelSelector = "", *, namespace: str | None = None) -> list[Json]: ...
    @overload
    def find(self, kind: type[C], labels: str | LabelSelector = "", *, namespace: str | None = None) -> list[C]: ...
    def find(self, kind: AnyKind, labels: str | LabelSelector = "", *, namespace: str | None = None) -> list[Any]:
        """The objects with these labels, as a selector or in `kubectl -l` syntax, sorted by namespace and name.

        It looks beside the parent by default. The namespace `*` is all that the manifest and the grant allow.
        """
        place = None if namespace == "*" else self._place(kind, namespace)
        text = labels._text() if isinstance(labels, LabelSelector) else labels
        return [_read(kind, found) for found in self._host.find(kind_of(kind), place, text or None)]

    @overload
    def children(self, kind: Kind) -> list[Json]: ...
    @overload
    def children(self, kind: type[C]) -> list[C]: ...
    def children(self, kind: AnyKind) -> list[Any]:
        """The parent's children of one kind as they are now, sorted."""
        return [_read(kind, found) for found in self._host.children(kind_of(kind))]

    def probe(self, request: Request) -> Reply:
        """Asks the outside world a question. It must change nothing, since previews send it too."""
        return self._host.probe(request)

    def last_outcomes(self) -> list[Outcome]:
        """What became of the labelled steps of this parent's previous plan, and then the stored results."""
        return self._host.last_outcomes()

    def result(self, action: Callable[..., T], *, label: str | None = None) -> T | None:
        """What an action has returned, as its annotation says. None where there is no result.

        Reading acknowledges it: it goes once this pass's children, steps and status are written. So keep it in those.
        """
        label = label or action.__name__
        if (reply := self._reply(label)) is None:
            return None
        try:
            result = decode(typing.get_type_hints(action).get("return", Any), reply.json())
        except DecodeError as error:
            raise HostError("Undecodable", f"the result of {action.__name__} cannot be decoded: {error}") from None
        self._results_read.add(label)
        return typing.cast(T, result)

    def has_result(self, action: Callable[..., object], *, label: str | None = None) -> bool:
        """For an action that returns None. It acknowledges as `result` does."""
        label = label or action.__name__
        if self._reply(label) is None:
            return False
        self._results_read.add(label)
        return True

    def _reply(self, label: str) -> Reply | None:
        replies = (one.reply for one in self.last_outcomes() if one.label == label and not one.error)
        return next(filter(None, replies), None)

    def now(self) -> datetime:
        """The time in UTC, which stands still within a pass. A test's harness can move it."""
        return datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=self._host.now_ms())

    def random_bytes(self, count: int) -> bytes:
        """Fit for keys, and different in every pass. `GeneratedSecret` keeps them."""
        return self._host.random_bytes(count)

    def _place(self, kind: AnyKind, namespace: str | None) -> str | None:
        return (namespace or home_of(self.parent)) if kind_of(kind).namespaced else None


def decode_config(hint: Any, config: Json) -> Any:
    try:
        return decode(hint, config)
    except DecodeError as error:
        raise Failure.invalid(f"config: {error}") from None


def _read(kind: AnyKind, found: Json) -> Any:
    try:
        return found if isinstance(kind, Kind) else kind(found)
    except DecodeError as error:
        raise HostError("Undecodable", f"{ObjectRef.of(found)} cannot be decoded: {error}") from None
