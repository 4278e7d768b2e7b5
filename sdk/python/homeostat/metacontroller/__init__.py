"""Runs the hooks of a Metacontroller CompositeController or DecoratorController as a plugin."""

from collections.abc import Mapping, Sequence

from .._access import Changes, Reads
from .._custom import AnyKind
from .._kind import Kind
from .._plugin import Plugin
from ._definition import Definition
from ._hooks import Hook, Hooks

__all__ = ["Hook", "plugin"]


def plugin(
    yaml: str,
    *,
    version: str,
    sync: Hook | None = None,
    finalize: Hook | None = None,
    customize: Hook | None = None,
    name: str | None = None,
    reads: Sequence[Reads | AnyKind] = (),
    kinds: Mapping[str, Kind] | None = None,
) -> Plugin:
    """The plugin for a controller. Each hook is a function from its request to its response.

    `yaml` is text that holds the controller and its CRDs, and needs PyYAML. `reads` lists every kind that
    `customize` may ask for. `kinds` has, by its plural, each resource that is neither built in nor in the text.
    """
    definition = Definition(yaml, kinds or {})
    # A kind of parent can be read beside the parent with no entry.
    readable = [*reads, *(parent.kind for parent in definition.parents)]
    entries = [one if isinstance(one, Reads) else Reads(one) for one in readable]
    hooks = Hooks(definition, {"sync": sync, "finalize": finalize, "customize": customize}, entries)
    return Plugin(
        name or definition.name,
        version,
        crds=definition.crds,
        controllers=[hooks.controller(parent) for parent in definition.parents],
        reads=reads,
        changes=[Changes(parent.kind, verbs=["patch"]) for parent in definition.parents if definition.is_decorator],
    )
