"""Runs the hooks of Metacontroller's CompositeControllers and DecoratorControllers as a plugin."""

from collections.abc import Mapping, Sequence

from .._access import Changes, Reads
from .._custom import AnyKind
from .._json import Json
from .._kind import Kind
from .._plugin import Plugin
from ._definition import Definition, ParentRule, read
from ._hooks import Hook, Hooks

__all__ = ["Hook", "plugin"]

# Of a plugin and one of its controllers together.
_LONGEST_NAMES = 62


def plugin(
    yaml: str | Sequence[Json],
    *,
    version: str,
    sync: Hook | None = None,
    finalize: Hook | None = None,
    customize: Hook | None = None,
    hooks: Mapping[str, Mapping[str, Hook]] | None = None,
    name: str | None = None,
    reads: Sequence[Reads | AnyKind] = (),
    kinds: Mapping[str, Kind] | None = None,
) -> Plugin:
    """The plugin for some controllers. Each hook is a function from its request to its response.

    `yaml` holds the controllers and their CRDs: text, which needs PyYAML, or its documents. For one controller, give
    `sync`, `finalize` and `customize`. For any number, give `hooks`, which has those under each one's name.
    `reads` lists every kind that `customize` may ask for. `kinds` has, by its plural, each resource that is neither
    built in nor among the documents.
    """
    definitions, crds = read(yaml, kinds or {})
    single = {key: hook for key, hook in (("sync", sync), ("finalize", finalize), ("customize", customize)) if hook}
    found = [definition.name for definition in definitions]
    if hooks is None and len(found) > 1:
        raise ValueError(f"the YAML holds {len(found)} controllers: give each one's functions in hooks=")
    if hooks is not None and (single or sorted(hooks) != sorted(found)):
        raise ValueError(f"give all functions in hooks=, under the name of each controller: {', '.join(found)}")
    if name is None and len(found) > 1:
        raise ValueError("a plugin for several controllers needs name=")
    name = name or found[0]

    parents = [(definition, parent) for definition in definitions for parent in definition.parents]
    # A kind of parent can be read beside the parent with no entry.
    readable = [*reads, *(parent.kind for _, parent in parents)]
    entries = [one if isinstance(one, Reads) else Reads(one) for one in readable]
    controllers = [
        Hooks(definition, hooks[definition.name] if hooks else single, entries).controller(
            _controller_name(name, definition, parent) if hooks else parent.resource or "sync", parent
        )
        for definition, parent in parents
    ]
    changes = [Changes(parent.kind, verbs=["patch"]) for definition, parent in parents if definition.is_decorator]
    return Plugin(name, version, crds=crds, controllers=controllers, reads=reads, changes=changes)


def _controller_name(plugin: str, definition: Definition, parent: ParentRule) -> str:
    """Children are keyed by it, so its result must never change, and is the same in the TypeScript SDK."""
    whole = "-".join(filter(None, [definition.name, parent.resource])).replace(".", "-")
    room = _LONGEST_NAMES - len(plugin)
    checksum = 0
    for letter in whole:
        checksum = (checksum * 31 + ord(letter)) % 2**32
    return whole if len(whole) <= room else f"{whole[: room - 9]}-{checksum:08x}"
