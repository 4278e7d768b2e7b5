"""Reads the controllers' YAML."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .. import _selector, kinds
from .._child import Update
from .._json import Json, dig, encode, items
from .._kind import Kind, plural_of

_METHODS: dict[str, Update] = {"OnDelete": "create-only", "InPlace": "apply", "Recreate": "recreate"}
_ROLLING: dict[str, Update] = {"RollingInPlace": "hold", "RollingRecreate": "hold"}


@dataclass(frozen=True)
class ParentRule:
    resource: str | None
    """For a decorator, which may have several."""
    kind: Kind
    labels: str | None
    annotations: list[_selector.Requirement]


@dataclass(frozen=True)
class ChildRule:
    kind: Kind
    method: str
    update: Update
    checks: list[Json]


class Definition:
    def __init__(self, controller: Json, known_kinds: Mapping[tuple[str, str], Kind]) -> None:
        self.controller = controller
        self.name: str = dig(self.controller, "metadata", "name")
        self.spec: Json = self.controller.get("spec") or {}
        self.is_decorator = self.controller["kind"] == "DecoratorController"
        self.children_key = "attachments" if self.is_decorator else "children"
        self._kinds = known_kinds

        parents = items(self.spec, "resources") if self.is_decorator else [self.spec.get("parentResource")]
        self.parents = [self._parent(rule) for rule in parents]
        children = items(self.spec, "attachments" if self.is_decorator else "childResources")
        self.children = {child.kind: child for child in map(self._child, children)}

    def kind(self, rule: Any) -> Kind:
        """The kind of a rule's `apiVersion` and `resource`."""
        api_version, resource = dig(rule, "apiVersion"), dig(rule, "resource")
        if not isinstance(api_version, str) or not isinstance(resource, str):
            raise ValueError(f"a resource rule needs an apiVersion and a resource, and is {rule!r}")
        kind = self._kinds.get((_group(api_version), resource))
        if kind is None:
            advice = f'add its CRD to the YAML, or give kinds={{"{resource}": Kind("{api_version}", "TheKind")}}'
            raise ValueError(f"the kind of {resource} in {api_version} is not known: {advice}")
        return dataclasses.replace(kind, api_version=api_version)

    def hook_version(self, hook: str) -> str:
        version = dig(self.spec, "hooks", hook, "version") or "v1"
        if version not in ("v1", "v2"):
            raise ValueError(f"spec.hooks.{hook}.version is {version!r}, and must be v1 or v2")
        return version

    def _parent(self, rule: Any) -> ParentRule:
        kind = self.kind(rule)
        labels = _selector.to_text(_selector.from_api(rule.get("labelSelector")))
        annotations = _selector.from_api(rule.get("annotationSelector"), "matchAnnotations")
        return ParentRule(rule["resource"] if self.is_decorator else None, kind, labels or None, annotations)

    def _child(self, rule: Any) -> ChildRule:
        kind, method = self.kind(rule), dig(rule, "updateStrategy", "method") or "OnDelete"
        methods = _METHODS if self.is_decorator else _METHODS | _ROLLING
        if method not in methods:
            raise ValueError(f"{rule['resource']}: the update method {method!r} is not one of {', '.join(methods)}")
        return ChildRule(kind, method, methods[method], items(rule, "updateStrategy", "statusChecks", "conditions"))


def read(source: str | Sequence[Json], more_kinds: Mapping[str, Kind]) -> tuple[list[Definition], list[Json]]:
    """The controllers and the CRDs."""
    documents = _documents(source) if isinstance(source, str) else source
    controllers = [one for one in documents if dig(one, "kind") in ("CompositeController", "DecoratorController")]
    if not controllers:
        raise ValueError("the YAML holds no CompositeController or DecoratorController")
    crds = [one for one in documents if dig(one, "kind") == "CustomResourceDefinition"]
    known_kinds = _known_kinds(crds, more_kinds)
    return [Definition(controller, known_kinds) for controller in controllers], crds


def _documents(text: str) -> list[Any]:
    try:
        import yaml
    except ModuleNotFoundError:
        raise ImportError("reading the controller needs PyYAML: add pyyaml to the project's dependencies") from None

    class Loader(yaml.SafeLoader):
        """Leaves dates and a lone `=` as text, as Kubernetes does."""

    for tag in ("timestamp", "value"):
        Loader.add_constructor(f"tag:yaml.org,2002:{tag}", yaml.SafeLoader.yaml_constructors["tag:yaml.org,2002:str"])
    return [encode(document) for document in yaml.load_all(text, Loader)]


def _group(api_version: str) -> str:
    return api_version.rpartition("/")[0]


def _known_kinds(crds: list[Json], more: Mapping[str, Kind]) -> dict[tuple[str, str], Kind]:
    built_in = (kind for kind in vars(kinds).values() if isinstance(kind, Kind))
    named = [("endpoints" if kind == kinds.ENDPOINTS else plural_of(kind.kind), kind) for kind in built_in]
    for spec in (crd.get("spec") for crd in crds):
        kind = Kind(f"{dig(spec, 'group')}/", dig(spec, "names", "kind"), namespaced=dig(spec, "scope") != "Cluster")
        named.append((dig(spec, "names", "plural"), kind))
    return {(_group(kind.api_version), plural): kind for plural, kind in [*named, *more.items()]}
