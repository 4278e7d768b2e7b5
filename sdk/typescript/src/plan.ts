// What `reconcile` returns.

import type { Condition, ObjectRef } from "./kind.js";
import type { Request } from "./request.js";

/**
 * - `apply` makes a child what `desire` said, and `adopt` first takes an object that has no controller.
 * - `release` stops owning a child, and leaves it in place.
 * - `evict` removes a Pod, honouring its disruption budget.
 * - `patch` changes part of an object, the parent included, without owning it.
 * - `call` changes something outside the Kubernetes API. It may be sent twice, and a new pass follows.
 * - `act` runs one of the plugin's actions. That action's `step` makes it.
 * - `emit` records an Event on the parent.
 * - `extension` is newer than this SDK. A host that does not know it refuses the whole plan.
 */
export type Action =
  | { action: "apply" | "adopt" | "release" | "delete" | "evict"; target: ObjectRef }
  | {
      action: "patch";
      target: ObjectRef;
      format: "apply" | "merge" | "strategic" | "json-patch";
      body: unknown;
      /** Such as `scale` or `status`. */
      subresource?: string;
    }
  | { action: "call"; request: Request }
  | {
      action: "act";
      name: string;
      input: unknown;
      /** Runs it for as long as plans ask for it, and not once. For what is safe to repeat, such as a repair. */
      repeat?: boolean;
    }
  | { action: "emit"; reason: string; message: string; warning?: boolean }
  | { action: "extension"; name: string; arguments: unknown };

/** One thing for the host to do. Steps run at once unless they wait for each other. */
export type Step = Action & {
  /** Steps that must succeed first, as `plan.push` numbered them. */
  after?: number[];
  /** Shows what became of this step to the next pass, in `pass.lastOutcomes()`. An action's is its name unless given. */
  label?: string;
  /** Fails if the target has changed at all since this pass saw it. */
  ifUnchanged?: boolean;
  /** For the deletion of a surplus child: runs only if the child has something that another step needs. */
  ifInTheWay?: boolean;
  /** For a deletion: what happens to the objects that the target owns. */
  propagation?: "Background" | "Foreground" | "Orphan";
  /** For a deletion or an eviction: how long a Pod has to stop. */
  gracePeriodSeconds?: number;
};

type NewCondition = Pick<Condition, "type" | "reason"> & {
  status: Condition["status"] | boolean;
  message?: string;
};

/** What a plan comes to. */
export interface Decision {
  steps: Step[];
  /** With the conditions in it. Absent where the status stays as it is. */
  status?: object;
  againInMs?: number;
  finished: boolean;
  /** The labels of the results that the pass has read. */
  acknowledge?: string[];
  metrics?: { name: string; labels: Record<string, string>; value: number }[];
}

/**
 * Steps to take, and the parent's status. Most plans start from `diff.converge()`.
 * The host checks all of it against the grant before any step runs.
 */
export class Plan<Status = object> {
  readonly #decision: Decision = { steps: [], finished: false };
  readonly #conditions = new Map<string, Condition>();

  /** Adds steps. */
  step(...steps: Step[]): this {
    this.#decision.steps.push(...steps);
    return this;
  }

  /** Adds a step, and gives the number by which later ones can wait for it. */
  push(step: Step): number {
    return this.#decision.steps.push(step) - 1;
  }

  /** All of the status that this controller writes: a field that it leaves out is removed. */
  status(status: Status & object): this {
    this.#decision.status = status;
    return this;
  }

  /** Puts a condition in the status, in place of any other of its type. Without `status`, conditions are all of it. */
  condition({ type, status, reason, message = "" }: NewCondition): this {
    const word = status === true ? "True" : status === false ? "False" : status;
    this.#conditions.set(type, { type, status: word, reason, message });
    return this;
  }

  /** Runs another pass after this long even if nothing changes. Of several times, the shortest counts. */
  againInMs(delay: number): this {
    this.#decision.againInMs = Math.min(delay, this.#decision.againInMs ?? Infinity);
    return this;
  }

  /** For one of the plugin's `metrics`: this parent's part of a gauge, or what to add to a counter. */
  metric(name: string, value: number, labels: Record<string, string> = {}): this {
    if (!Number.isFinite(value))
      throw new RangeError(`the metric ${name} needs a finite number, not ${value}`);
    (this.#decision.metrics ??= []).push({ name, labels, value });
    return this;
  }

  /** While deleting or deselected: true lets the parent go once every step has succeeded. */
  finished(finished = true): this {
    this.#decision.finished = finished;
    return this;
  }

  /** What the plan comes to so far. */
  decision(): Decision {
    if (this.#conditions.size === 0) return { ...this.#decision };
    const status: { conditions?: Condition[] } = this.#decision.status ?? {};
    const kept = (status.conditions ?? []).filter(({ type }) => !this.#conditions.has(type));
    return { ...this.#decision, status: { ...status, conditions: [...kept, ...this.#conditions.values()] } };
  }
}
