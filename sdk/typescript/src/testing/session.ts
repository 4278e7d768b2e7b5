// One call to the server, in which it runs the plugin's code and that code asks it questions.

import { optionsOf } from "../child.js";
import { failureOf, hostError, plan, request } from "../component.js";
import type { Reported, State } from "../diff.js";
import { HostError } from "../failure.js";
import { copy, parseJson, stringifyJson, type Loose } from "../json.js";
import { homeOf, pick, refOf, type Kind, type ObjectRef } from "../kind.js";
import type { Host, Level } from "../pass.js";
import type { Decision } from "../plan.js";
import type { Definition } from "../plugin.js";
import type { Outcome, Reply, Request } from "../request.js";
import { act, controllerOf, convert, desire, webhookOf, type Desired } from "../run.js";
import { withFetch } from "./fetch.js";
import { Server } from "./server.js";
import { changeFrom, errorJson, fromContract, outcomeFrom, replyFrom, replyJson } from "./wire.js";

/** What a harness gives its sessions. */
export interface Setup {
  definition: Definition;
  nowMs: number;
  log: [Level, string][];
  /** Laid over the next diff here, since the protocol cannot carry every state. */
  forced: [ObjectRef, State][];
  answer?: (request: Request) => Reply;
}

export class Session implements Host {
  decision: Decision = { steps: [], finished: false };
  readonly #setup: Setup;
  #server: Server | undefined = Server.take();
  #desired: Desired | undefined;
  /** What the plugin threw last. */
  #thrown: unknown;
  /** What fails the test and not the pass: what an action threw, or the test's `answer` if that is no `HostError`. */
  #raised: [unknown] | undefined;

  constructor(setup: Setup) {
    this.#setup = setup;
  }

  /** For a call in which all of the plugin's code is synchronous. */
  run(call: object): Loose {
    let message = this.#exchange(call);
    while (message.call) {
      let reply;
      try {
        reply = { ok: convert(this.#setup.definition, message.object, message.apiVersion) };
      } catch (thrown) {
        reply = this.#failure(thrown);
      }
      message = this.#exchange(reply);
    }
    return this.#end(message);
  }

  async runAsync(call: object): Promise<Loose> {
    let message = this.#exchange(call);
    while (message.call) {
      const reply = await withFetch(this, () => this.#serve(message)).catch((thrown) => {
        if (message.call === "act") this.#raised ??= [thrown];
        return this.#failure(thrown);
      });
      message = this.#exchange(reply);
    }
    return this.#end(message);
  }

  /** Throws what made the call's result a failure. */
  check({ failure }: Loose): void {
    if (this.#raised) throw this.#raised[0];
    if (failure) throw failure.byPlugin ? this.#thrown : hostError(failure);
  }

  get(target: ObjectRef): string | undefined {
    const object = this.#ask({ call: "get", target });
    return object ? stringifyJson(object) : undefined;
  }

  find({ apiVersion, kind }: Kind<unknown>, namespace?: string, labels?: string): string[] {
    return this.#ask({ call: "find", apiVersion, kind, namespace, labels }).map(stringifyJson);
  }

  children({ apiVersion, kind }: Kind<unknown>): string[] {
    return this.#ask({ call: "children", apiVersion, kind }).map(stringifyJson);
  }

  probe(asked: Request): Reply {
    return replyFrom(this.#ask({ call: "probe", request: fromContract(request(asked)) }, asked));
  }

  lastOutcomes(): Outcome[] {
    return this.#ask({ call: "outcomes" }).map(outcomeFrom);
  }

  nowMs(): number {
    return this.#setup.nowMs;
  }

  randomBytes(count: number): Uint8Array {
    const digits: string = this.#ask({ call: "random", count });
    return Uint8Array.from(digits.match(/../g) ?? [], (pair) => parseInt(pair, 16));
  }

  log(level: Level, message: string): void {
    this.#setup.log.push([level, message]);
  }

  async #serve(message: Loose): Promise<object> {
    const { definition } = this.#setup;
    if (message.call === "send") return this.#send((this.decision.steps[message.step] as Loose).request);
    if (message.call === "act")
      return { ok: parseJson(await act(definition, message.name, message.context, this)) };
    if (message.call === "convert") return { ok: convert(definition, message.object, message.apiVersion) };
    if (message.call === "admit") {
      const { verdict, patch } = await webhookOf(definition, message.webhook).review(message.request, this);
      return { ok: { ...verdict, patch: patch.length > 0 ? patch : undefined } };
    }
    if (message.call === "reconcile" && this.#desired) {
      const diff: Reported[] = message.diff.map(changeFrom);
      for (const [target, state] of this.#setup.forced.splice(0))
        Object.assign(
          pick(diff, (change) => change.target, target, homeOf(refOf(message.parent))) ?? {},
          state,
        );
      this.decision = await this.#desired.reconcile(diff);
      return { ok: fromContract(plan(this.decision)) };
    }
    const controller = controllerOf(definition, message.controller);
    this.#desired = await desire(controller, stringifyJson(message.parent), message.phase, this);
    // A child with no JSON form must throw here, as the plugin's fault.
    return { ok: copy(this.#desired.children.map((body) => ({ body, options: optionsOf(body) }))) };
  }

  #failure(thrown: unknown): object {
    this.#thrown = thrown;
    return { error: fromContract(failureOf(thrown, String)) };
  }

  #send(asked: Request): object {
    try {
      const reply = this.#setup.answer?.(asked);
      return { ok: reply ? replyJson(reply) : null };
    } catch (thrown) {
      if (thrown instanceof HostError) return { error: errorJson(thrown) };
      this.#raised ??= [thrown];
      return { error: errorJson(new HostError("Exception", String(thrown))) };
    }
  }

  /** Only for a probe does the server call back. */
  #ask(call: object, probe?: Request): Loose {
    let message = this.#exchange(call);
    while (probe && message.call) message = this.#exchange(this.#send(probe));
    return valueOf(message);
  }

  #exchange(message: object): Loose {
    if (!this.#server) throw new Error("the pass has ended");
    try {
      return this.#server.exchange(message);
    } catch (error) {
      this.#server.stop();
      this.#server = undefined;
      throw error;
    }
  }

  #end(message: Loose): Loose {
    this.#server?.release();
    this.#server = undefined;
    return valueOf(message);
  }
}

function valueOf({ ok, error }: Loose): Loose {
  if (error) throw hostError(error);
  return ok;
}
