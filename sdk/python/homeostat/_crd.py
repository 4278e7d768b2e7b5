"""CustomResourceDefinitions."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from ._conversion import converted
from ._custom import Custom
from ._failure import Failure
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


@dataclass(frozen=True, kw_only=True)
class Scale:
    """The paths behind the `scale` subresource. An autoscaler needs the selector's too."""

    spec_replicas_path: str = ".spec.replicas"
    status_replicas_path: str = ".status.replicas"
    label_selector_path: str | None = None


@dataclass(frozen=True)
class Version:
    """A version of a CRD beside the one that is stored. Any two versions meet through that one.

    Each function gives an object by its class's `of`, with the spec, the status, the labels and the annotations.
    The rest of the metadata and the conditions carry over by themselves. Keep in an annotation what one version
    has no field for, or it is lost when a client of that version writes the object back.
    """

    resource: type[Custom[Any, Any]]
    _: KW_ONLY
    to_stored: Callable[[Any], Custom[Any, Any]]
    from_stored: Callable[[Any], Custom[Any, Any]]
    columns: Sequence[Column] = ()
    scale: Scale | None = None
    deprecated: str | None = None
    """A warning for each client that uses the version."""
    served: bool = True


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
    versions: Sequence[Version] = ()
    """Those beside `resource`, which is the one that is stored. The host converts with this plugin."""

    def to_json(self) -> Json:
        """The CRD in API form, before the host adds its part of the status."""
        kind = self.resource.KIND
        if self.resource._inline_spec:
            raise TypeError(f"{kind.kind} has inline_spec=True, which is only for the kinds of other projects")
        group = kind.api_version.rpartition("/")[0]
        plural = self.plural or plural_of(kind.kind)
        names = {
            "kind": kind.kind,
            "plural": plural,
            "shortNames": self.short_names or None,
            "categories": self.categories or None,
        }
        spec = {
            "group": group,
            "names": present(names),
            "scope": "Namespaced" if kind.namespaced else "Cluster",
            "versions": [_entry(self), *map(_entry, self.versions)],
            "conversion": {"strategy": "Webhook"} if self.versions else None,
        }
        return {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": f"{plural}.{group}"},
            "spec": encode(present(spec)),
        }

    def _convert(self, body: Json, wanted: str) -> Json:
        def other(api_version: str) -> Version:
            for version in self.versions:
                if version.resource.KIND.api_version == api_version:
                    return version
            raise Failure("NoConversion", f"the plugin has no version {api_version} of {body['kind']}")

        if body["apiVersion"] not in (wanted, self.resource.KIND.api_version):
            source = other(body["apiVersion"])
            body = converted(body, source.resource, self.resource, source.to_stored)
        if body["apiVersion"] != wanted:
            target = other(wanted)
            body = converted(body, self.resource, target.resource, target.from_stored)
        return body


def _entry(version: Crd | Version) -> Json:
    columns = list(version.columns)
    if columns and all(column.name != "Age" for column in columns):
        columns.append(Column("Age", ".metadata.creationTimestamp", "date"))
    shown = [
        present({"name": one.name, "type": one.type, "jsonPath": one.path, "priority": int(one.wide) or None})
        for one in columns
    ]
    warning = version.deprecated if isinstance(version, Version) else None
    entry = {
        "name": version.resource.KIND.api_version.rpartition("/")[2],
        "served": isinstance(version, Crd) or version.served,
        "storage": isinstance(version, Crd),
        "deprecated": True if warning else None,
        "deprecationWarning": warning,
        "schema": {"openAPIV3Schema": of_resource(*version.resource._types)},
        "additionalPrinterColumns": shown or None,
        "subresources": version.scale and {"scale": version.scale},
    }
    return present(entry)
