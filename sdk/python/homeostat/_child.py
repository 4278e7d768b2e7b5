"""What `desire` returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from ._custom import Custom
from ._json import Json, encode, present

WAVE = "homeostat.dev/wave"

Update = Literal["apply", "create-only", "recreate", "hold"]
"""What happens once a child exists.

- `apply`: it is kept in step by server-side apply. This is the default.
- `create-only`: it is in sync for as long as it exists.
- `recreate`: it is deleted and made again when outdated.
- `hold`: drift is reported, and left until a plan applies the child.
"""


@dataclass(frozen=True, kw_only=True)
class ChildOptions:
    update: Update | None = None
    ignore: Sequence[str] | None = None
    """Paths, such as `.spec.replicas`, that are set at creation and left alone afterwards."""
    keep: bool | None = None
    """The child outlives its parent, and is released where it would be pruned."""
    adopt: bool | None = None
    """Takes an object of this name that has no controller."""
    force: bool | None = None
    """Takes fields back from other managers. It is on unless turned off."""
    disposable: bool | None = None
    """Whether the child may be pruned or recreated. By default it may, unless it holds data."""


def options_of(holder: ChildOptions) -> Json:
    return present({key: getattr(holder, key) for key in ("update", "ignore", "keep", "adopt", "force", "disposable")})


@dataclass(frozen=True)
class Child(ChildOptions):
    """An object that a parent should have, with options that override those of `Owns`.

    `desire` may give the bare object where there are none. Its namespace defaults to the parent's.
    """

    body: Json | Custom[Any, Any]
    wave: int | None = field(default=None, kw_only=True)
    """Its place in `Diff.waves`, kept in the annotation `homeostat.dev/wave`."""


def body_of(child: Child) -> Json:
    body: Json = encode(child.body) if isinstance(child.body, Custom) else child.body
    if child.wave is None:
        return body
    metadata = body.get("metadata") or {}
    annotations = {**(metadata.get("annotations") or {}), WAVE: str(child.wave)}
    return {**body, "metadata": {**metadata, "annotations": annotations}}
