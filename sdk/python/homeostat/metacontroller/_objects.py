"""The objects in a hook's request: which ones `customize` asks for, and their keys."""

from collections.abc import Iterable, Sequence

from .. import _selector, kinds
from .._access import Reads
from .._failure import Failure
from .._json import Json
from .._kind import Kind
from .._pass import Pass
from . import _reach

_NO_OBJECT = "homeostat.dev/no-such-label"


def grouped(found: Iterable[tuple[Kind, list[Json]]], version: str, parent: Kind) -> Json:
    def key(metadata: Json) -> str:
        is_qualified = metadata.get("namespace") and (version == "v2" or not parent.namespaced)
        return f"{metadata['namespace']}/{metadata['name']}" if is_qualified else str(metadata["name"])

    groups: Json = {}
    for kind, objects in found:
        group = groups.setdefault(f"{kind.kind}.{kind.api_version}", {})
        for one in objects:
            # Only a v2 `customize` beside a v1 `sync` brings namesakes from other namespaces.
            name = key(one["metadata"])
            is_taken = name in group and group[name]["metadata"].get("namespace") != one["metadata"].get("namespace")
            if is_taken:
                raise Failure.invalid(f"two related {kind.kind} objects are named {name}; use version v2 for sync")
            group[name] = one
    return groups


def related(rule: Json, kind: Kind, version: str, reads: Sequence[Reads], pass_: Pass) -> list[Json]:
    """The objects that one of `relatedResources` selects."""
    namespace, names, in_namespaces = rule.get("namespace"), rule.get("names"), rule.get("namespaceSelector")
    if names and (rule.get("labelSelector") is not None or in_namespaces is not None):
        raise Failure.invalid(f"customize: the rule for {rule['resource']} has both names and a selector")
    if namespace and in_namespaces is not None:
        raise Failure.invalid(f"customize: the rule for {rule['resource']} has namespace and namespaceSelector")

    home = pass_.parent.namespace
    if home and version == "v1":
        if namespace and namespace != home:
            raise Failure.invalid(f"customize: the namespace {namespace} is not the parent's; use version v2")
        if not kind.namespaced:
            return []
        namespace = home
    _reach.check(reads, kind, namespace or None, names or (), pass_)
    if names and (namespace or not kind.namespaced):
        # Where the grant leaves the namespace out, this fails. `get` would call an object of an owned kind absent.
        pass_.find(kind, _NO_OBJECT, namespace=namespace)
        return [one for name in names if (one := pass_.get(kind, name, namespace=namespace))]

    found = pass_.find(kind, _labels(rule.get("labelSelector")), namespace=namespace or "*")
    if in_namespaces is not None:
        _reach.check(reads, kinds.NAMESPACE, None, (), pass_)
        chosen = {one["metadata"]["name"] for one in pass_.find(kinds.NAMESPACE, _labels(in_namespaces))}
        found = [one for one in found if one["metadata"].get("namespace") in chosen]
    return [one for one in found if not names or one["metadata"]["name"] in names]


def _labels(selector: Json | None) -> str:
    return _selector.to_text(_selector.from_api(selector))
