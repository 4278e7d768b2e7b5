// Runs a plugin's passes and webhooks natively, with no Wasm and no cluster.
//
// The harness keeps objects in memory, diffs them field by field and takes a plan's steps. It refuses a kind,
// a namespace or a name that the manifest does not ask for. It is no API server: it knows no grants and no
// defaults of built-in kinds, and patches and Events are only in the decision that it returns.

import { bytesOf, toBase64 } from "../bytes.js";
import { optionsOf, type Child } from "../child.js";
import type { State } from "../diff.js";
import { Failure, HostError } from "../failure.js";
import { copy, isEqual, stringifyJson, type Loose } from "../json.js";
import { homeOf, isKind, keyOf, nameOf, pick, refOf } from "../kind.js";
import type { ApiObject, Condition, Kind, Live, ObjectRef } from "../kind.js";
import { Secret } from "../kinds.js";
import type { Level, Phase } from "../pass.js";
import type { Decision, Step } from "../plan.js";
import type { Plugin } from "../plugin.js";
import type { Outcome, Reply, Request } from "../request.js";
import { controllerOf, desire } from "../run.js";
import { denied } from "./asks.js";
import { Recording } from "./recording.js";
import { healthyStatus, type Wanted } from "./store.js";
import { World } from "./world.js";

export { WebhookHarness, type Admitted } from "./webhooks.js";

const MOST_PASSES = 100;

/** One plugin and one parent. Objects with no namespace go in the parent's, which is `default` unless given. */
export class Harness {
  /** The phase of the passes from now on. */
  phase: Phase = "active";
  readonly #world: World;
  readonly #forced = new Map<string, State>();

  /**
   * Uses the named `controller`, or the first for the parent's kind. A parent needs no `apiVersion` or `kind`.
   * It throws where the host would refuse the plugin for its `config`.
   */
  constructor(plugin: Plugin, parent: object, options: { config?: object; controller?: string } = {}) {
    const definition = plugin.define(copy(options.config ?? {}));
    const given = copy<Loose>(parent);
    const controller = options.controller
      ? controllerOf(definition, options.controller)
      : definition.controllers?.find(({ parent }) => parent.kind === (given.kind ?? parent.kind));
    if (!controller) throw new Error(`the plugin has no controller for the kind ${given.kind}`);
    const { apiVersion, kind } = controller.parent;
    this.#world = new World(definition, controller);
    this.#world.parent = this.#world.placed({ ...given, apiVersion, kind });
    this.#world.asks.home = homeOf(refOf(this.parent));
  }

  /**
   * Starts where a pass that `homeostat record` saved did, given its text: `import text from "./a.json?raw"`.
   *
   * A pass that asks for something which the recorded one did not fails with `NotRecorded`. Give it with
   * `insert`, `assumeComplete` or `answer`.
   */
  static fromRecording(plugin: Plugin, text: string): Harness {
    const recording = new Recording(text);
    const { parent, config, controller, phase, nowMs } = recording.file;
    const harness = new Harness(plugin, parent, { config, controller });
    const world = Object.assign(harness.#world, {
      recording,
      parent,
      time: nowMs,
      outcomes: recording.outcomes(),
    });
    for (const object of recording.list("reads").flatMap(({ objects }) => objects))
      world.store.put({ object });
    for (const object of recording.list("children"))
      world.store.put({ object, applied: { controller, options: {} } });
    world.store.remove(refOf(parent));
    return Object.assign(harness, { phase });
  }

  /** After `fromRecording`: the harness holds every object of this kind, and any other is absent. */
  assumeComplete(kind: Kind<unknown>): void {
    this.#world.recording?.complete.push(kind);
  }

  /** The parent, with the status that was last written. Edit it in place. */
  get parent(): Live<ApiObject> {
    return this.#world.parent;
  }

  /** Every object but the parent, sorted. */
  get objects(): ApiObject[] {
    return this.#world.store.entries().map(({ object }) => object);
  }

  /** All that passes have written with `pass.log`. */
  get log(): [Level, string][] {
    return [...this.#world.lines];
  }

  /** Runs one pass, takes its steps and writes its status. It rejects with whatever the pass throws. */
  async pass(): Promise<Decision> {
    const { controller, store, recording } = this.#world;
    this.#world.noteObjects();
    try {
      const desired = await desire(controller, stringifyJson(this.parent), this.phase, this.#world);
      const wanted = this.#accept(desired.children);
      const own = store.diff(controller.name, [...wanted.values()]);
      const diff = recording?.restore(own, desired.children) ?? own;
      const shown = diff.map((change) => ({ ...change, ...this.#forced.get(keyOf(change.target)) }));
      this.#forced.clear();
      const decision = await desired.reconcile(shown);
      recording?.endPass();
      for (const step of decision.steps) this.#check(step, wanted);
      this.#run(decision.steps, wanted);
      if (decision.status) this.parent.status = copy(decision.status);
      return decision;
    } catch (thrown) {
      recording?.endPass();
      if (thrown instanceof Failure && thrown.status) this.parent.status = copy(thrown.status);
      throw thrown;
    }
  }

  /**
   * Runs passes until one has no step but Events and leaves the status as it was, and gives that one's
   * decision. It rejects after 100.
   */
  async settle(): Promise<Decision> {
    for (let count = 1; ; count++) {
      const before = this.parent.status;
      const decision = await this.pass();
      const isIdle = decision.steps.every(({ action }) => action === "emit");
      if (isIdle && isEqual(before, this.parent.status)) return decision;
      if (count === MOST_PASSES) {
        const [what, last] = isIdle
          ? ["changes the status", decision.status]
          : ["takes steps", decision.steps];
        throw new Error(`the plugin still ${what} after ${count} passes: ${stringifyJson(last)}`);
      }
    }
  }

  /** The parent's condition of this type. */
  condition(type: string): Condition | undefined {
    return this.parent.status?.conditions?.find((condition: Condition) => condition.type === type);
  }

  /**
   * The object of this kind and name. Edit it in place, as someone else would.
   * With no namespace, it is the one beside the parent, or else the only one.
   */
  object<T>({ apiVersion, kind }: Kind<T>, name: string, namespace?: string): Live<T> | undefined {
    return pick(this.objects, refOf, { apiVersion, kind, namespace, name }, this.#world.asks.home) as Loose;
  }

  /** Adds or replaces an object that is nobody's child. */
  insert(object: ApiObject): void {
    this.#world.store.put({ object: this.#world.placed(copy(object)) });
  }

  /** Removes an object, as someone else would. */
  remove(kind: Kind<unknown>, name: string, namespace?: string): void {
    this.#world.noteObjects();
    this.#world.store.remove(refOf(this.#existing(kind, name, namespace)));
  }

  /** Gives an object the status that its own controller would write once all is well. */
  makeReady(kind: Kind<unknown>, name: string, namespace?: string): void {
    const object = this.#existing(kind, name, namespace);
    object.status = healthyStatus(object);
  }

  /** Shows a child, by default beside the parent, in this state in the next pass, whatever it is in. */
  forceState({ apiVersion, kind }: Kind<unknown>, name: string, state: State, namespace?: string): void {
    this.#forced.set(
      keyOf(refOf(this.#world.placed({ apiVersion, kind, metadata: { name } }, namespace))),
      state,
    );
  }

  /** Answers probes and calls from now on. It may throw a `HostError`. */
  answer(answer: (request: Request) => Reply): void {
    this.#world.answer = answer;
  }

  /** Moves `pass.now()`, which starts at 1,700,000,000 seconds after the Unix epoch. `Date` stays real. */
  advanceMs(by: number): void {
    this.#world.time += by;
  }

  #existing(kind: Kind<unknown>, name: string, namespace?: string): ApiObject {
    const object = this.object(kind, name, namespace);
    if (!object) throw new Error(`there is no ${kind.kind} named ${name}`);
    return object;
  }

  #accept(children: Child[]): Map<string, Wanted> {
    const { asks, controller } = this.#world;
    const wanted = new Map<string, Wanted>();
    for (const child of children) {
      const body = withoutStringData(this.#world.placed(copy(child)));
      const target = refOf(body);
      if (!target.name) throw new Failure("InvalidChild", `child ${wanted.size} has no name`);
      if (target.namespace && !(child.metadata.namespace ?? asks.home)) {
        throw new Failure(
          "InvalidChild",
          `${target.kind} ${target.name} needs a namespace, since its parent has none`,
        );
      }
      if (wanted.has(keyOf(target)))
        throw new Failure("InvalidChild", `desire names ${nameOf(target, asks.home)} twice`);
      asks.check("own", target);
      const options = { ...asks.entries("own", target)[0]?.options, ...copy(optionsOf(child)) };
      wanted.set(keyOf(target), { controller: controller.name, body, options });
    }
    return wanted;
  }

  #check(step: Step, wanted: Map<string, Wanted>): void {
    const { asks, controller, definition, store } = this.#world;
    if (step.action === "call" && !definition.calls?.length) throw denied("send calls");
    if (!("target" in step)) return;
    const { action, target } = step;
    if (action === "apply" || action === "adopt") {
      if (wanted.has(keyOf(target))) return;
      throw new HostError(
        "InvalidPlan",
        `a step applies ${nameOf(target, asks.home)}, which desire does not name`,
      );
    }
    const is = (other: ObjectRef) => keyOf(other) === keyOf(target);
    if (action === "patch" && is(refOf(this.parent))) return;
    if (store.children(controller.name).some(({ object }) => is(refOf(object)))) return;
    asks.check(action === "release" ? "own" : action, target);
  }

  #run(steps: Step[], wanted: Map<string, Wanted>): void {
    const outcomes: Outcome[] = [];
    for (const step of steps) {
      const isDue = (step.after ?? []).every((at) => outcomes[at] && !outcomes[at].error);
      const skipped = { error: new HostError("Skipped", "a step that it waits for failed") };
      outcomes.push({ label: step.label ?? "", ...(isDue ? this.#take(step, wanted) : skipped) });
    }
    this.#world.outcomes = outcomes.filter(({ label }) => label);
  }

  #take(step: Step, wanted: Map<string, Wanted>): Omit<Outcome, "label"> {
    const { store } = this.#world;
    if (step.action === "call") return this.#call(step.request);
    const child = (step.action === "apply" || step.action === "adopt") && wanted.get(keyOf(step.target));
    if (child && step.action === "apply" && store.isForeign(child)) {
      return { error: new HostError("Foreign", `the name of ${nameOf(step.target, undefined)} is taken`) };
    }
    if (child) store.apply(child);
    else if (step.action === "release") store.release(step.target);
    else if (step.action === "delete") store.delete(step.target);
    else if (step.action === "evict") store.remove(step.target);
    return {};
  }

  #call(request: Request): Omit<Outcome, "label"> {
    try {
      const reply = this.#world.send("calls", request);
      const isUsual = request.type === "http" ? reply.code >= 200 && reply.code < 300 : reply.code === 0;
      if (request.expect?.includes(reply.code) ?? isUsual) return { reply };
      return { reply, error: new HostError("UnexpectedReply", "the call expects another code") };
    } catch (error) {
      if (error instanceof HostError) return { error };
      throw error;
    }
  }
}

/** As the host does. */
function withoutStringData(body: ApiObject): ApiObject {
  if (!isKind(body, Secret) || !body.stringData) return body;
  const { stringData, ...rest } = body;
  const encoded = Object.entries<string>(stringData).map(([key, text]) => [key, toBase64(bytesOf(text))]);
  return { ...rest, data: { ...body.data, ...Object.fromEntries(encoded) } };
}
