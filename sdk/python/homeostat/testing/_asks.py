"""What a manifest lets one controller do. The host asks the grant too, which the harness does not know."""

from dataclasses import dataclass

from .._failure import HostError
from .._json import Json, items
from .._kind import Kind, ObjectRef, kind_fields, name_within


@dataclass(frozen=True)
class Asks:
    manifest: Json
    controller: Json
    home: str | None
    """The namespace that every entry reaches."""

    def entries(self, verb: str, kind: Kind) -> list[Json]:
        """Those that ask to `own`, `read`, `patch`, `delete` or `evict` some objects of a kind."""
        if verb == "own":
            asked = items(self.controller, "owns")
        else:
            asked = [entry for entry in items(self.manifest, "changes") if verb in ("read", *entry["verbs"])]
            asked += items(self.manifest, "reads") if verb == "read" else []
            asked += self._own_parents() if verb != "evict" else []
        return [entry for entry in asked if kind_fields(kind).items() <= entry.items()]

    def allows(self, verb: str, target: ObjectRef) -> bool:
        """A target with no name stands for any object of its kind in its namespace."""
        return any(self._reaches(entry, target) and _names(entry, target) for entry in self.entries(verb, target.kind))

    def check(self, verb: str, target: ObjectRef) -> None:
        if self.allows(verb, target):
            return
        entries = self.entries(verb, target.kind)
        if not entries:
            raise denied(f"{verb} {target.kind}")
        if any(self._reaches(entry, target) for entry in entries):
            raise denied(f"{verb} {name_within(target, self.home)}; add it to the entry's `names`")
        raise denied(f"{verb} {target.kind} in the namespace {target.namespace}; add it to the entry's `namespaces`")

    def _reaches(self, entry: Json, target: ObjectRef) -> bool:
        further = items(entry, "namespaces")
        return "*" in further or target.namespace in (None, self.home, *further)

    def _own_parents(self) -> list[Json]:
        own = {(crd["spec"]["group"], crd["spec"]["names"]["kind"]) for crd in items(self.manifest, "crds")}
        parents = (controller["parent"] for controller in items(self.manifest, "controllers"))
        return [parent for parent in parents if (parent["apiVersion"].partition("/")[0], parent["kind"]) in own]


def _names(entry: Json, target: ObjectRef) -> bool:
    return not target.name or target.name in entry.get("names", [target.name])


def denied(what: str) -> HostError:
    return HostError("Denied", f"the plugin's manifest does not ask to {what}")
