"""Custom resources, as typed objects."""

import contextlib
import types
import typing
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, ClassVar, Generic, Self, TypeVar

from ._condition import Condition, condition_of
from ._decode import DecodeError, decode
from ._json import Json, OwnForm, encode, present
from ._kind import Kind, kind_fields

Spec = TypeVar("Spec")
Status = TypeVar("Status")

_NEVER_SPEC = ("apiVersion", "kind", "metadata", "status")


@dataclass(frozen=True, kw_only=True)
class Metadata:
    """The part of `metadata` that plugins commonly read."""

    name: str = ""
    """Empty only in a webhook, for an object whose name is yet to be generated."""
    namespace: str | None = None
    uid: str = ""
    generation: int = 0
    labels: dict[str, str] = field(default_factory=dict)
    annotations: dict[str, str] = field(default_factory=dict)
    creation_timestamp: datetime | None = None
    deletion_timestamp: datetime | None = None


class Custom(OwnForm, Generic[Spec, Status]):
    """A custom resource. Subclass it with the dataclasses of its spec and its status, or None for no status.

        class WebApp(Custom[WebAppSpec, WebAppStatus], api_version="example.com/v1"): ...

    The kind is the class's name unless `kind` is given. `namespaced=False` makes it cluster-scoped.
    `inline_spec=True` is for another project's kind whose fields are at the top level, where `spec` then holds them.
    """

    KIND: ClassVar[Kind]
    _types: ClassVar[tuple[Any, ...]]
    _inline_spec: ClassVar[bool]

    metadata: Metadata
    spec: Spec
    status: Status | None
    """None until a status that fits the type has been written."""
    raw: Json
    """The whole object in API form."""

    def __init_subclass__(
        cls, *, api_version: str, kind: str | None = None, namespaced: bool = True, inline_spec: bool = False
    ) -> None:
        super().__init_subclass__()
        bases = [base for base in getattr(cls, "__orig_bases__", ()) if typing.get_origin(base) is Custom]
        if not bases:
            raise TypeError(f"{cls.__name__} must name its spec and status: Custom[MySpec, MyStatus]")
        cls.KIND = Kind(api_version, kind or cls.__name__, namespaced=namespaced)
        cls._types = typing.get_args(bases[0])
        cls._inline_spec = inline_spec

    def __init__(self, raw: Json) -> None:
        self.raw = raw
        self.metadata = decode(Metadata, raw.get("metadata"), "metadata")
        if self._inline_spec:
            self.spec = decode(self._types[0], {key: raw[key] for key in raw if key not in _NEVER_SPEC})
        else:
            self.spec = decode(self._types[0], present(raw).get("spec", {}), "spec")
        self.status = self._status_from(raw.get("status"))

    @classmethod
    def of(cls, metadata: Metadata, spec: Spec, status: Status | None = None) -> Self:
        """An object from its parts, as a conversion gives one."""
        made = cls.__new__(cls)
        made.metadata, made.spec, made.status = metadata, spec, status
        made.raw = kind_fields(cls.KIND) | typed_view(made)
        return made

    @classmethod
    def named(
        cls,
        name: str,
        spec: Spec,
        *,
        namespace: str | None = None,
        labels: Mapping[str, str] | None = None,
        annotations: Mapping[str, str] | None = None,
    ) -> Self:
        """An object for `desire` to return. A field of the spec that is None is not sent."""
        labels, annotations = dict(labels or {}), dict(annotations or {})
        return cls.of(Metadata(name=name, namespace=namespace, labels=labels, annotations=annotations), spec)

    def _json(self) -> Json:
        """The object as a child: without the status, and the metadata that is the server's."""
        metadata = {key: getattr(self.metadata, key) for key in ("name", "namespace", "labels", "annotations")}
        given = {key: value for key, value in metadata.items() if value}
        return kind_fields(self.KIND) | {"metadata": encode(given)} | _spec_fields(self)

    @classmethod
    def _status_from(cls, status: object) -> Any:
        if cls._types[1] is not types.NoneType:
            # Only a pass can mend a status, so one that does not fit must not stop the pass.
            with contextlib.suppress(DecodeError):
                return decode(cls._types[1], status, "status")
        return None

    def condition(self, type: str) -> Condition | None:
        """The condition of this type, as it was last written."""
        return condition_of(self.raw, type)


AnyKind = Kind | type[Custom[Any, Any]]


def typed_view(custom: Custom[Any, Any]) -> Json:
    """As much of the object as its class knows."""
    view: Json = encode(present({"metadata": custom.metadata, "status": custom.status}))
    return view | _spec_fields(custom)


def _spec_fields(custom: Custom[Any, Any]) -> Json:
    fields: Json = encode(custom.spec if custom._inline_spec else present({"spec": custom.spec}))
    return fields


def kind_of(kind: AnyKind) -> Kind:
    if isinstance(kind, Kind):
        return kind
    if isinstance(kind, type) and issubclass(kind, Custom):
        return kind.KIND
    raise TypeError(f"{kind!r} is not a kind; give one of homeostat.kinds, a Kind or a subclass of Custom")
