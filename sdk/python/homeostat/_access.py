"""What a manifest asks to touch. All but the harmless part also needs the administrator's grant."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from ._child import ChildOptions, options_of
from ._custom import AnyKind, kind_of
from ._json import Json
from ._kind import kind_fields
from ._request import Credentials, Tls


@dataclass(frozen=True)
class _AboutKind:
    kind: AnyKind
    _: KW_ONLY
    namespaces: Sequence[str] = ()
    """Those beside the parent's. `*` is any that the grant allows."""
    names: Sequence[str] = ()
    """Only objects of these names."""


@dataclass(frozen=True)
class Reads(_AboutKind):
    """A kind that `get` and `find` may see."""


@dataclass(frozen=True, kw_only=True)
class Owns(_AboutKind, ChildOptions):
    """The kind of some of a controller's children, with the defaults of their options."""

    subresources: Sequence[str] = ()
    """Those that plans may patch, such as `scale`."""


@dataclass(frozen=True, kw_only=True)
class Changes(_AboutKind):
    """A kind that plans may change without owning it. It can be read too."""

    verbs: Sequence[Literal["patch", "delete", "evict"]]
    subresources: Sequence[str] = ()
    """Those that `patch` covers too, such as `status`."""


@dataclass(frozen=True)
class Endpoint:
    """Where probes or calls may go. With no port, method, path or command named, any is allowed."""

    protocol: Literal["http", "https", "tcp", "exec"]
    to: Sequence[str]
    """`own/pods`, `own/services`, a host name, `*.example.com`, an address, a network or `*`.

    For exec: `own/pods` or `pods/NAME`.
    """
    _: KW_ONLY
    ports: Sequence[int] | None = None
    methods: Sequence[str] | None = None
    paths: Sequence[str] | None = None
    """`*` stands for any text."""
    operations: Sequence[str] | None = None
    """AWS operations, such as `Get*`."""
    commands: Sequence[Sequence[str]] | None = None
    """Programs with their arguments. `*` stands for any text in one, and a last `...` for any more."""
    secrets: Sequence[str] | None = None
    """Those that requests may name: `NAME` beside the parent, or `NAMESPACE/NAME`."""
    credentials: Credentials | None = None
    """For each request that gives none, as those of ordinary clients."""
    tls: Tls | None = None
    """Defaults for each request that uses TLS."""


def entry_of(asked: _AboutKind | AnyKind) -> Json:
    """As the manifest has it."""
    if not isinstance(asked, _AboutKind):
        return kind_fields(kind_of(asked))
    entry = {key: getattr(asked, key, None) for key in ("verbs", "namespaces", "names", "subresources")}
    entry["options"] = options_of(asked) if isinstance(asked, Owns) else None
    return kind_fields(kind_of(asked.kind)) | {key: value for key, value in entry.items() if value}
