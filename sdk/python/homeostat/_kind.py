"""Kinds, and references to objects."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ._json import Json, dig


@dataclass(frozen=True)
class Kind:
    """A kind at one API version. `homeostat.kinds` has the built-in ones."""

    api_version: str
    kind: str
    namespaced: bool = field(default=True, compare=False, kw_only=True)

    def __call__(self, name: str, /, *, namespace: str | None = None, **fields: Any) -> Json:
        """An object of this kind, with these top-level fields: `CONFIG_MAP("hello", data={"a": "b"})`."""
        metadata = {**fields.get("metadata", {}), "name": name} | ({"namespace": namespace} if namespace else {})
        return {"apiVersion": self.api_version, "kind": self.kind, **fields, "metadata": metadata}

    def __str__(self) -> str:
        return f"{self.kind} ({self.api_version})"


@dataclass(frozen=True)
class ObjectRef:
    """One object. `Pass.target` names one beside the parent."""

    kind: Kind
    namespace: str | None
    name: str

    @staticmethod
    def of(body: Json) -> "ObjectRef":
        """The reference to an object in API form."""
        kind = Kind(body.get("apiVersion", ""), body.get("kind", ""))
        return ObjectRef(kind, dig(body, "metadata", "namespace"), dig(body, "metadata", "name") or "")

    def __str__(self) -> str:
        return f"{self.kind.kind} {self.name}"


def name_within(target: ObjectRef, home: str | None) -> str:
    """With its namespace, unless that goes without saying."""
    is_near = target.namespace in (None, home)
    return str(target) if is_near else f"{target.kind.kind} {target.namespace}/{target.name}"


def meant(among: Iterable[ObjectRef], asked: ObjectRef, home: str | None) -> ObjectRef | None:
    """Where `asked` has no namespace: its namesake beside the parent, or else its only one."""
    same = [one for one in among if (one.kind, one.name) == (asked.kind, asked.name)]
    there = next((one for one in same if one.namespace == (asked.namespace or home)), None)
    if there or asked.namespace or not same:
        return there
    if len(same) > 1:
        raise LookupError(f"{len(same)} namespaces have a {asked}; say which with namespace=")
    return same[0]


def home_of(parent: ObjectRef) -> str | None:
    """The namespace that is beside a parent. A Namespace is its own."""
    return parent.name if parent.kind == Kind("v1", "Namespace") else parent.namespace


def kind_fields(kind: Kind) -> Json:
    return {"apiVersion": kind.api_version, "kind": kind.kind}


def plural_of(kind: str) -> str:
    """A CRD's name comes from this, so its result must never change."""
    name = kind.lower()
    if name.endswith(("s", "x", "z", "ch", "sh")):
        return name + "es"
    return name[:-1] + "ies" if name.endswith("y") and name[-2:-1] not in "aeiou" else name + "s"
