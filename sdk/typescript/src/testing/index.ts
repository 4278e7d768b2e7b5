// Runs a plugin's passes, actions and webhooks natively, with no Wasm and no cluster.
//
// The diff, the checks, the steps and the status are the host's own, on objects in memory, so a test needs the
// homeostat command: the one that HOMEOSTAT_BIN names, or else the one on PATH. The grant is all that the manifest
// asks for. The defaults of the plugin's CRDs are filled in, and nothing is validated.

import type { State } from "../diff.js";
import { isEqual, stringifyJson, type Loose } from "../json.js";
import { homeOf, keyOf, pick, refOf } from "../kind.js";
import type { ApiObject, Condition, Kind, Live } from "../kind.js";
import type { Level, Phase } from "../pass.js";
import type { Decision } from "../plan.js";
import type { Plugin } from "../plugin.js";
import type { Reply, Request } from "../request.js";
import { Client, kindJson } from "./client.js";
import { Session } from "./session.js";

export { WebhookHarness, type Admitted } from "./webhooks.js";

const MOST_PASSES = 100;

/** One plugin and one parent. Objects with no namespace go in the parent's, which is `default` unless given. */
export class Harness {
  /** The phase of the passes from now on. */
  phase: Phase = "active";
  readonly #client: Client;

  /**
   * Uses the named `controller`, or the first for the parent's kind. A parent needs no `apiVersion` or `kind`.
   * It throws where the host would refuse the plugin for its `config`.
   */
  constructor(plugin: Plugin, parent: object, options: { config?: object; controller?: string } = {}) {
    this.#client = new Client(plugin, options.config ?? {}, { parent, controller: options.controller });
    this.#client.store(this.#client.call("sync").state);
  }

  /**
   * Starts where a pass that `homeostat record` saved did, given its text: `import text from "./a.json?raw"`.
   *
   * A pass that asks for something which the recorded one did not fails with `NotRecorded`. Give it with
   * `insert`, `assumeComplete` or `answer`.
   */
  static fromRecording(plugin: Plugin, text: string): Harness {
    if (typeof text !== "string")
      throw new TypeError('give the text of the recording, as `import text from "./a.json?raw"` does');
    const session = new Session({ definition: { name: "", version: "" }, nowMs: 0, log: [], forced: [] });
    const { config, controller, phase, nowMs, state } = session.run({ call: "load", recording: text });
    const harness = new Harness(plugin, state.parent, { config, controller });
    harness.#client.store(state);
    harness.#client.setup.nowMs = nowMs;
    return Object.assign(harness, { phase });
  }

  /** After `fromRecording`: the harness holds every object of this kind, and any other is absent. */
  assumeComplete(kind: Kind<unknown>): void {
    (this.#client.state.complete ??= []).push(kindJson(kind));
  }

  /** The parent, with the status that was last written. Edit it in place. */
  get parent(): Live<ApiObject> {
    return this.#client.state.parent;
  }

  /** Every object but the parent, sorted. */
  get objects(): ApiObject[] {
    return [...this.#client.state.objects];
  }

  /** All that passes have written with `pass.log`. */
  get log(): [Level, string][] {
    return [...this.#client.setup.log];
  }

  /** Runs one pass, takes its steps and writes its status. It rejects with whatever the pass or an action throws. */
  async pass(): Promise<Decision> {
    return (await this.#pass()).decision;
  }

  /**
   * Runs passes until one changes no object, sends no call, runs no action and leaves no new outcome, and gives
   * that one's decision. It rejects after 100.
   */
  async settle(): Promise<Decision> {
    for (let count = 1; ; count++) {
      const before = this.parent.status;
      const { decision, atRest } = await this.#pass();
      if (atRest) return decision;
      if (count === MOST_PASSES) {
        const [what, last] = isEqual(before, this.parent.status)
          ? ["takes steps", decision.steps]
          : ["changes the status", decision.status];
        throw new Error(`the plugin still ${what} after ${count} passes: ${stringifyJson(last)}`);
      }
    }
  }

  /** The parent's condition of this type. */
  condition(type: string): Condition | undefined {
    return this.parent.status?.conditions?.find((condition: Condition) => condition.type === type);
  }

  /**
   * The object of this kind and name. Edit it in place, as someone else would, but ask again after a pass
   * that writes to it. With no namespace, it is the one beside the parent, or else the only one.
   */
  object<T>({ apiVersion, kind }: Kind<T>, name: string, namespace?: string): Live<T> | undefined {
    return pick(
      this.objects,
      refOf,
      { apiVersion, kind, namespace, name },
      homeOf(refOf(this.parent)),
    ) as Loose;
  }

  /** Adds or replaces an object that is nobody's child. */
  insert(object: ApiObject): void {
    this.#client.store(this.#client.call("insert", { object }).state);
  }

  /** Removes an object, as someone else would. */
  remove(kind: Kind<unknown>, name: string, namespace?: string): void {
    const removed = this.#existing(kind, name, namespace);
    this.#client.state.objects = this.objects.filter((object) => object !== removed);
  }

  /** Gives an object the status that its own controller would write once all is well. */
  makeReady(kind: Kind<unknown>, name: string, namespace?: string): void {
    const object = this.#existing(kind, name, namespace);
    const target = refOf(object);
    const { state } = this.#client.call("makeReady", { target });
    object.status = state.objects.find((ready: ApiObject) => keyOf(refOf(ready)) === keyOf(target)).status;
    this.#client.store(state);
  }

  /** Shows a child, by default beside the parent, in this state in the next pass, whatever it is in. */
  forceState({ apiVersion, kind }: Kind<unknown>, name: string, state: State, namespace?: string): void {
    this.#client.setup.forced.push([{ apiVersion, kind, namespace, name }, state]);
  }

  /** Answers probes and calls from now on, and with them `fetch` and connections. It may throw a `HostError`. */
  answer(answer: (request: Request) => Reply): void {
    this.#client.setup.answer = answer;
  }

  /** Moves `pass.now()`, which starts at 1,700,000,000 seconds after the Unix epoch. `Date` stays real. */
  advanceMs(by: number): void {
    this.#client.setup.nowMs += by;
  }

  #existing(kind: Kind<unknown>, name: string, namespace?: string): ApiObject {
    const object = this.object(kind, name, namespace);
    if (!object) throw new Error(`there is no ${kind.kind} named ${name}`);
    return object;
  }

  #pass(): Promise<{ decision: Decision; atRest: boolean }> {
    this.#client.state.phase = this.phase;
    return this.#client.callAsync("pass");
  }
}
