"""CustomResourceDefinitions."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from ._custom import Custom
from ._json import Json, encode, present
from ._kind import plural_of
from ._schema import of_resource


@dataclass(frozen=True)
class Column:
    """A column of `kubectl get`, from a path such as `.spec.image`. A `wide` one shows only with `-o wide`."""

    name: str
    path: str
    type: Literal["string", "integer", "number", "boolean", "date"] = "string"
    _: KW_ONLY
    wide: bool = False

    @staticmethod
    def condition(type: str) -> "Column":
        """The status of the condition of this type."""
        return Column(type, f'.status.conditions[?(@.type=="{type}")].status')


@dataclass(frozen=True)
class Scale:
    """The paths behind the `scale` subresource. An autoscaler needs the selector's too."""

    spec_replicas_path: str = ".spec.replicas"
    status_replicas_path: str = ".status.replicas"
    label_selector_path: str | None = None


@dataclass(frozen=True)
class Crd:
    """The CRD of a `Custom`. Its schema comes from the dataclasses, and their defaults become the server's."""

    resource: type[Custom[Any, Any]]
    _: KW_ONLY
    columns: Sequence[Column] = ()
    """`Age` stays, as the last."""
    plural: str | None = None
    """The name in URLs, where the usual English endings get it wrong."""
    short_names: Sequence[str] = ()
    categories: Sequence[str] = ()
    scale: Scale | None = None

    def to_json(self) -> Json:
        """The CRD in API form, before the host adds its part of the status."""
        kind = self.resource.KIND
        group, _, version_name = kind.api_version.rpartition("/")
        plural = self.plural or plural_of(kind.kind)
        names = {
            "kind": kind.kind,
            "plural": plural,
            "shortNames": self.short_names or None,
            "categories": self.categories or None,
        }
        version = {
            "name": version_name,
            "served": True,
            "storage": True,
            "schema": {"openAPIV3Schema": of_resource(*self.resource._types)},
            "additionalPrinterColumns": self._columns() or None,
            "subresources": self.scale and {"scale": self.scale},
        }
        scope = "Namespaced" if kind.namespaced else "Cluster"
        return {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": f"{plural}.{group}"},
            "spec": encode({"group": group, "names": present(names), "scope": scope, "versions": [present(version)]}),
        }

    def _columns(self) -> list[Json]:
        columns = list(self.columns)
        if columns and all(column.name != "Age" for column in columns):
            columns.append(Column("Age", ".metadata.creationTimestamp", "date"))
        return [
            present({"name": one.name, "type": one.type, "jsonPath": one.path, "priority": int(one.wide) or None})
            for one in columns
        ]
