"""A whole plugin, its controllers, and the two halves of a pass."""

import inspect
import typing
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Generic, TypeVar, overload

from ._access import Changes, Endpoint, Owns, Reads, entry_of
from ._action import ActionFunction
from ._child import Child, body_of
from ._crd import Crd
from ._custom import AnyKind, Custom, kind_of
from ._decode import DecodeError
from ._diff import Change, Diff, diff_of
from ._failure import Failure
from ._json import Json, encode, present
from ._kind import Kind, ObjectRef
from ._metric import Metric
from ._pass import C, Host, Pass, Phase, decode_config
from ._plan import Plan
from ._webhook import Reviewed, Webhook

P = TypeVar("P")


class Controller(Generic[P]):
    """The logic for parents of one kind. It sees a subclass of `Custom` as that class, and a `Kind` as JSON.

    - `name` keys children and finalizers, so a new name is a new controller.
    - `desire` returns or yields the children that a parent should have. It runs in every phase.
    - `reconcile` decides what to do about the diff, in place of `Diff.converge`. It gets the same parent and
      the same `Pass` as `desire`, so `functools.cache` on a function of the `Pass` computes a value once for both.
    - `owns` declares the kinds of the children.
    - `selector`, in `kubectl -l` syntax, narrows which objects are parents.
    - `writes_status` says whether the host writes the parent's status. By default it does for own CRDs only.
    - `ignore_status` gives passes the parent without its status, which saves a pass after each write of that.
    - `finalize` runs passes while a parent is deleting or deselected, and holds it until a plan is finished.
    """

    @overload
    def __init__(
        self: "Controller[C]",
        name: str,
        parent: type[C],
        desire: Callable[[C, Pass], Iterable[Child | Json | Custom[Any, Any]]],
        *,
        reconcile: Callable[[C, Diff, Pass], Plan] | None = None,
        owns: Sequence[Owns | AnyKind] = (),
        selector: str | None = None,
        writes_status: bool | None = None,
        ignore_status: bool = False,
        finalize: bool = False,
    ) -> None: ...
    @overload
    def __init__(
        self: "Controller[Json]",
        name: str,
        parent: Kind,
        desire: Callable[[Json, Pass], Iterable[Child | Json | Custom[Any, Any]]],
        *,
        reconcile: Callable[[Json, Diff, Pass], Plan] | None = None,
        owns: Sequence[Owns | AnyKind] = (),
        selector: str | None = None,
        writes_status: bool | None = None,
        ignore_status: bool = False,
        finalize: bool = False,
    ) -> None: ...
    def __init__(
        self,
        name: str,
        parent: AnyKind,
        desire: Callable[[Any, Pass], Iterable[Child | Json | Custom[Any, Any]]],
        *,
        reconcile: Callable[[Any, Diff, Pass], Plan] | None = None,
        owns: Sequence[Owns | AnyKind] = (),
        selector: str | None = None,
        writes_status: bool | None = None,
        ignore_status: bool = False,
        finalize: bool = False,
    ) -> None:
        self.name = name
        self._parent = parent
        self._owns = owns
        self._desire = desire
        self._reconcile = reconcile
        options = {"selector": selector, "status": writes_status, "ignoreStatus": ignore_status or None}
        entry = {
            "name": name,
            "parent": present(entry_of(parent) | options),
            "owns": [entry_of(kind) for kind in owns],
            "finalize": finalize,
        }
        self._entry = {key: value for key, value in entry.items() if value}


@dataclass(frozen=True)
class Plugin:
    """A whole plugin. `name` is its identity in a cluster, and `version` is for people."""

    name: str
    version: str
    _: KW_ONLY
    controllers: Sequence[Controller[Any]] = ()
    crds: Sequence[Crd | Json] = ()
    """The host installs them. One that is not a `Crd` is in API form."""
    reads: Sequence[Reads | AnyKind] = ()
    """A parent's children need no asking, nor do objects beside it of an own CRD that is some controller's parent."""
    changes: Sequence[Changes] = ()
    probes: Sequence[Endpoint] = ()
    calls: Sequence[Endpoint] = ()
    actions: Sequence[ActionFunction] = ()
    """The functions that an `Act` may run. See `Action`."""
    metrics: Sequence[Metric] = ()
    webhooks: Sequence[Webhook] = ()
    """The host serves and registers them."""

    def manifest(self) -> Json:
        """The manifest, as the host gets it."""
        lists = {
            "crds": [crd.to_json() if isinstance(crd, Crd) else crd for crd in self.crds],
            "controllers": [controller._entry for controller in self.controllers],
            "reads": [entry_of(kind) for kind in self.reads],
            "changes": [entry_of(kind) for kind in self.changes],
            "probes": self.probes,
            "calls": self.calls,
            "actions": [function.__name__ for function in self.actions],
            "metrics": self.metrics,
            "webhooks": [webhook._entry for webhook in self.webhooks],
        }
        asked = {key: encode(entries) for key, entries in lists.items() if entries}
        return {"name": self.name, "version": self.version, **asked}


PluginSource = Plugin | Callable[[Any], Plugin]


def resolve(source: PluginSource, config: Callable[[], Json]) -> Plugin:
    """A function is given the config, decoded as its parameter's annotation says."""
    if callable(source) and len(parameters := list(inspect.signature(source).parameters)) == 1:
        source = source(decode_config(typing.get_type_hints(source).get(parameters[0], Any), config()))
    if not isinstance(source, Plugin):
        raise TypeError("`plugin` must be a Plugin, or a function that takes the config and returns one")
    return source


def admit(plugin: Plugin, name: str, request: Json, host: Host) -> Reviewed:
    for webhook in plugin.webhooks:
        if webhook.name == name:
            return webhook._review(request, host)
    raise Failure("NoWebhook", f"the plugin has no webhook named {name}")


def convert(plugin: Plugin, body: Json, api_version: str) -> Json:
    def key(kind: Kind) -> tuple[str, str]:
        return kind.api_version.rpartition("/")[0], kind.kind

    for crd in plugin.crds:
        if isinstance(crd, Crd) and key(crd.resource.KIND) == key(ObjectRef.of(body).kind):
            return crd._convert(body, api_version)
    raise Failure("NoConversion", f"the plugin has no Crd for {body.get('kind')}")


class Desired:
    """A pass between `desire` and `reconcile`."""

    def __init__(self, plugin: Plugin, name: str, parent: Json, phase: Phase, host: Host) -> None:
        controller = next((one for one in plugin.controllers if one.name == name), None)
        if controller is None:
            raise Failure("NoController", f"the plugin has no controller named {name}")
        self._controller = controller
        self._pass = Pass(host, replace(ObjectRef.of(parent), kind=kind_of(controller._parent)), phase)
        try:
            self._parent = parent if isinstance(controller._parent, Kind) else controller._parent(parent)
        except DecodeError as error:
            raise Failure("Undecodable", f"the parent cannot be decoded: {error}", retry="on-change") from None
        children = controller._desire(self._parent, self._pass)
        # Taking None or an empty dict for no children would delete them all.
        if not isinstance(children, Iterable) or isinstance(children, dict | str):
            raise _misreturned(controller._desire, children, "a list of children")
        self.children = [self._child(child) for child in children]
        self.bodies: list[Json] = [encode(body_of(child)) for child in self.children]

    def _child(self, child: object) -> Child:
        if isinstance(child, Child):
            return child
        if isinstance(child, dict | Custom):
            return Child(child)
        raise _misreturned(self._controller._desire, child, "a dict, a Custom or a Child for each child")

    def reconcile(self, changes: Sequence[Change]) -> Plan:
        diff = diff_of(changes, self.bodies, self._pass)
        reconcile = self._controller._reconcile
        plan: object = reconcile(self._parent, diff, self._pass) if reconcile else diff.converge()
        if not isinstance(plan, Plan):
            raise _misreturned(reconcile, plan, "a Plan, such as diff.converge()")
        read = self._pass._results_read
        return replace(plan, acknowledge=sorted({*plan.acknowledge, *read})) if read else plan


def _misreturned(function: object, value: object, expected: str) -> TypeError:
    given = "None" if value is None else f"a {type(value).__name__}"
    return TypeError(f"{getattr(function, '__name__', function)} gave {given}, and must give {expected}")
