"""One plugin and one parent, pass by pass."""

from collections.abc import Callable
from datetime import timedelta
from os import PathLike

from .._child import Child, options_of
from .._condition import Condition, condition_of
from .._custom import AnyKind, kind_of
from .._diff import State
from .._failure import Failure, HostError
from .._json import Json, encode, items
from .._kind import ObjectRef, meant, name_within
from .._pass import Phase
from .._plan import Adopt, Apply, Call, Delete, Emit, Evict, Patch, Plan, Release, Step, waits_of, whole_status
from .._plugin import Desired, PluginSource, resolve
from .._request import Http, Outcome, Reply, Request, millis
from ._asks import denied
from ._recording import Recording
from ._store import Wanted, healthy_status, order
from ._world import World

_MOST_PASSES = 100


class Harness:
    """Keeps objects in memory, diffs them field by field and takes a plan's steps.

    It refuses a kind, a namespace or a name that the manifest does not ask for. It is no API server: it fills in no
    defaults, validates nothing and knows no grants, and patches and Events are only in the plan that it returns.

    It uses the named controller, or else the first for the parent's kind; a parent needs no `kind`. Objects
    with no namespace go in the parent's, which is `default` unless given. A method that takes a kind and a name
    with no `namespace` means the object beside the parent, or else the only one of that name.
    """

    def __init__(
        self, plugin: PluginSource, parent: Json, *, config: Json | None = None, controller: str | None = None
    ) -> None:
        settings = encode(config or {})
        self._plugin = resolve(plugin, lambda: settings)
        suited = [
            entry
            for entry in items(self._plugin.manifest(), "controllers")
            if controller in (None, entry["name"]) and parent.get("kind") in (None, entry["parent"]["kind"])
        ]
        if not suited:
            raise LookupError(f"the plugin has no controller for {controller or parent.get('kind')}")
        self._world = World(self._plugin, settings, suited[0])
        self._world.parent = self._world.placed(
            parent | {key: suited[0]["parent"][key] for key in ("apiVersion", "kind")}
        )
        self._world.parent["metadata"].setdefault("uid", "00000000-0000-4000-8000-000000000000")
        self._forced: dict[ObjectRef, State] = {}
        self.phase = Phase.ACTIVE
        """Set it to run passes in another."""

    @classmethod
    def from_recording(cls, plugin: PluginSource, path: str | PathLike[str]) -> "Harness":
        """Starts where a pass that `homeostat record` saved did.

        A pass that asks for something which the recorded one did not fails with `NotRecorded`. Give it with
        `insert`, `assume_complete` or `answer`.
        """
        recording = Recording(path)
        file = recording.file
        harness = cls(plugin, file["parent"], config=file["config"], controller=file["controller"])
        harness.phase, world = Phase(file["phase"]), harness._world
        world.parent, world.clock_ms, world.outcomes = file["parent"], file["nowMs"], recording.outcomes()
        for body in (body for read in items(file, "reads") for body in items(read, "objects")):
            world.store.objects[ObjectRef.of(body)] = body
        for body in items(file, "children"):
            target = ObjectRef.of(body)
            world.store.objects[target], world.store.applied[target] = body, Wanted(file["controller"], target, {}, {})
        world.store.remove(ObjectRef.of(world.parent))
        world.recording = recording
        return harness

    def assume_complete(self, kind: AnyKind) -> None:
        """After `from_recording`: the harness holds every object of this kind, and any other is absent."""
        if self._world.recording:
            self._world.recording.complete.add(kind_of(kind))

    @property
    def parent(self) -> Json:
        """The parent, with the status that was last written. Edit it in place."""
        return self._world.parent

    def run(self) -> Plan:
        """Runs one pass, takes its steps and writes its status. What the plugin raises comes through."""
        try:
            with self._world.passing():
                plan, wanted = self._decide()
        except Failure as failure:
            self._write_status(encode(failure.status))
            raise
        self._write_status(whole_status(plan))
        outcomes: list[Outcome] = []
        for step, waits in zip(plan.steps, waits_of(plan), strict=True):
            skipped = None, HostError("Skipped", "a step that it waits for failed")
            reply, error = skipped if any(outcomes[at].error for at in waits) else self._take(step, wanted)
            outcomes.append(Outcome(step.label or "", reply, error))
        self._world.outcomes = [outcome for outcome in outcomes if outcome.label]
        return plan

    def settle(self) -> Plan:
        """Runs passes until one has no step but Events and leaves the status as it was, and returns its plan."""
        for _ in range(_MOST_PASSES):
            status = self.parent.get("status")
            plan = self.run()
            if self.parent.get("status") == status and all(isinstance(step, Emit) for step in plan.steps):
                return plan
        raise AssertionError(
            f"the plugin still takes steps or changes the status after {_MOST_PASSES} passes: {plan.steps}"
        )

    def condition(self, type: str) -> Condition:
        """The parent's condition of this type."""
        condition = condition_of(self.parent, type)
        if condition is None:
            raise LookupError(f"the parent has no condition {type}")
        return condition

    def objects(self, kind: AnyKind | None = None) -> list[Json]:
        """Every object but the parent, or those of one kind, sorted."""
        objects = self._world.store.objects
        return [objects[one] for one in sorted(objects, key=order) if kind is None or one.kind == kind_of(kind)]

    def object(self, kind: AnyKind, name: str, *, namespace: str | None = None) -> Json:
        """The object of this kind and name. Edit it in place, as someone else would."""
        objects, asked = self._world.store.objects, ObjectRef(kind_of(kind), namespace, name)
        target = meant(objects, asked, self._world.home)
        if target is None:
            raise LookupError(f"there is no {name_within(asked, None)}")
        return objects[target]

    def insert(self, body: Json) -> None:
        """Adds or replaces an object that is nobody's child."""
        body = self._world.placed(body)
        self._world.store.remove(ObjectRef.of(body))
        self._world.store.objects[ObjectRef.of(body)] = body

    def remove(self, kind: AnyKind, name: str, *, namespace: str | None = None) -> None:
        """Removes an object, as someone else would."""
        self._world.note_objects()
        self._world.store.remove(ObjectRef.of(self.object(kind, name, namespace=namespace)))

    def make_ready(self, kind: AnyKind, name: str, *, namespace: str | None = None) -> None:
        """Gives an object the status that its own controller would write once all is well."""
        found = self.object(kind, name, namespace=namespace)
        found["status"] = healthy_status(found)

    def force_state(self, kind: AnyKind, name: str, state: State, *, namespace: str | None = None) -> None:
        """Shows a child in this state in the next pass, whatever it is in."""
        self._forced[ObjectRef(kind_of(kind), namespace, name)] = state

    def answer(self, answer: Callable[[Request], Reply]) -> None:
        """Answers probes and calls from now on. It may raise `HostError`."""
        self._world.answer = answer

    def advance(self, by: timedelta) -> None:
        """Moves `Pass.now`, which starts at 1,700,000,000 seconds after the Unix epoch."""
        self._world.clock_ms += millis(by)

    def _write_status(self, status: Json | None) -> None:
        if status is not None:
            self.parent["status"] = status

    def _decide(self) -> tuple[Plan, dict[ObjectRef, Wanted]]:
        world, name = self._world, self._world.controller["name"]
        desired = Desired(self._plugin, name, encode(self.parent), self.phase, world)
        wanted: dict[ObjectRef, Wanted] = {}
        for child, body in zip(desired.children, desired.bodies, strict=True):
            self._accept(child, body, wanted)
        changes = world.store.diff(name, list(wanted.values()))
        if world.recording:
            world.recording.restore(changes, desired.bodies)
        by_target = {change.target: change for change in changes}
        for asked in list(self._forced):
            if target := meant(by_target, asked, world.home):
                by_target[target].state = self._forced.pop(asked)
        plan = desired.reconcile(changes)
        for step in plan.steps:
            self._check(step, wanted)
        return plan, wanted

    def _accept(self, child: Child, body: Json, wanted: dict[ObjectRef, Wanted]) -> None:
        world = self._world
        world.check_place(ObjectRef.of(body), "InvalidChild")
        body = world.placed(body)
        target = ObjectRef.of(body)
        if not target.name:
            raise Failure("InvalidChild", f"child {len(wanted)} has no name")
        if target in wanted:
            raise Failure("InvalidChild", f"desire names {target} twice")
        world.asks.check("own", target)
        options = world.asks.entries("own", target.kind)[0].get("options", {}) | options_of(child)
        wanted[target] = Wanted(world.controller["name"], target, body, options)

    def _check(self, step: Step, wanted: dict[ObjectRef, Wanted]) -> None:
        world = self._world
        if isinstance(step, Apply | Adopt) and step.target not in wanted:
            raise HostError("InvalidPlan", f"a step applies {step.target}, which desire does not name")
        if isinstance(step, Call) and "calls" not in world.manifest:
            raise denied("send calls")
        if isinstance(step, Delete | Evict | Patch):
            is_child = step.target in wanted or step.target in world.store.children(world.controller["name"])
            if not is_child:
                world.asks.check(type(step).__name__.lower(), step.target)

    def _take(self, step: Step, wanted: dict[ObjectRef, Wanted]) -> tuple[Reply | None, HostError | None]:
        store = self._world.store
        match step:
            case Apply(target) if target in store.objects.keys() - store.applied.keys():
                if not wanted[target].options.get("adopt"):
                    return None, HostError("Foreign", f"{target}: it has no controller")
                store.apply(wanted[target])
            case Apply(target) | Adopt(target):
                store.apply(wanted[target])
            case Release(target):
                store.release(target)
            case Delete(target) if target in store.applied and store.applied[target].options.get("keep"):
                store.release(target)
            case Delete(target) | Evict(target):
                store.remove(target)
            case Call(request):
                return self._call(request)
        return None, None

    def _call(self, request: Request) -> tuple[Reply | None, HostError | None]:
        try:
            reply = self._world.send("calls", request)
        except HostError as error:
            return None, error
        expected = request.expect or (range(200, 300) if isinstance(request, Http) else [0])
        return reply, None if reply.code in expected else HostError("UnexpectedReply", "it expects another code")
