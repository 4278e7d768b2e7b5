"""Sends requests through a plugin's webhooks and conversions, as the API server would."""

from dataclasses import dataclass, field

from .. import _selector, kinds
from .._failure import HostError
from .._json import Json, dig, encode, items
from .._kind import ObjectRef, kind_fields
from .._plugin import PluginSource, convert, resolve
from .._request import Reply, Request
from .._webhook import Operation
from ._world import World


@dataclass
class Admitted:
    """What became of a request."""

    object: Json
    """With each webhook's edit."""
    denial: str | None = None
    warnings: list[str] = field(default_factory=list)
    patch: list[Json] = field(default_factory=list)
    """The operations of all the webhooks' JSON Patches."""


class WebhookHarness:
    """Calls the webhooks that match a request: the mutating ones in order, then the validating ones.

    Objects need their `apiVersion` and `kind`, and go in `default` unless they name a namespace. An exception
    comes through whatever the webhook's policy. A namespace has the labels of the Namespace that was inserted.
    """

    def __init__(self, plugin: PluginSource, *, config: Json | None = None) -> None:
        settings = encode(config or {})
        self._plugin = resolve(plugin, lambda: settings)
        self._world = World(self._plugin, settings, {})
        self._world.answer = _refuse
        self.request: Json = {"userInfo": {"username": "tester"}, "dryRun": False}
        """Put into each request, such as `userInfo`, `dryRun` or `subResource`."""

    def insert(self, body: Json) -> None:
        """Adds or replaces an object for webhooks to read."""
        body = self._world.placed(body)
        self._world.store.objects[ObjectRef.of(body)] = body

    def create(self, body: Json) -> Admitted:
        """Asks to create an object. Nothing is stored."""
        return self._admit("CREATE", None, body)

    def update(self, old: Json, body: Json) -> Admitted:
        """Asks to replace `old`."""
        return self._admit("UPDATE", self._world.placed(old), body)

    def delete(self, body: Json) -> Admitted:
        """Asks to delete an object."""
        return self._admit("DELETE", self._world.placed(body), body)

    def convert(self, body: Json, api_version: str) -> Json:
        """The object in another version of its CRD, such as `example.com/v2`."""
        return convert(self._plugin, encode(body), api_version)

    def _admit(self, operation: Operation, old: Json | None, body: Json) -> Admitted:
        if not {"apiVersion", "kind"} <= body.keys():
            raise ValueError("the object needs its apiVersion and its kind")
        admitted = Admitted(self._world.placed(body))
        for webhook in sorted(self._plugin.webhooks, key=lambda one: one._entry["type"] != "mutating"):
            if admitted.denial is None and self._matches(encode(webhook._entry), operation, old, admitted.object):
                target = ObjectRef.of(admitted.object)
                request = {"operation": operation, "name": target.name, "namespace": target.namespace}
                objects = {"object": None if operation == "DELETE" else admitted.object, "oldObject": old}
                self._world.under_review = target
                verdict, patch, admitted.object = webhook._review(request | objects | self.request, self._world)
                admitted.denial = verdict.denial
                admitted.warnings += verdict.warnings
                admitted.patch += patch
        return admitted

    def _matches(self, entry: Json, operation: Operation, old: Json | None, body: Json) -> bool:
        def selects(key: str, of: Json | None) -> bool:
            return _selector.matches(_selector.from_text(entry.get(key, "")), dig(of, "metadata", "labels"))

        target = ObjectRef.of(body)
        namespace = self._world.store.objects.get(ObjectRef(kinds.NAMESPACE, None, target.namespace or ""))
        is_namespace = target.kind == kinds.NAMESPACE
        return (
            kind_fields(target.kind).items() <= entry.items()
            and operation in entry.get("operations", ("CREATE", "UPDATE"))
            and self.request.get("subResource") in (None, *items(entry, "subresources"))
            and (
                not (target.namespace or is_namespace)
                or selects("namespaceSelector", body if is_namespace else namespace)
            )
            and any(selects("selector", one) for one in (old, body) if one)
        )


def _refuse(_: Request) -> Reply:
    raise HostError("Denied", "a webhook cannot send probes")
