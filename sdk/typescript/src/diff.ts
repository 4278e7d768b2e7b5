// How the children stand against what `desire` asked for, and the usual plans that follow.

import { WAVE, type Child, type Update } from "./child.js";
import { Failure, HostError } from "./failure.js";
import {
  homeOf,
  nameOf,
  pick,
  type ApiObject,
  type Condition,
  type Kind,
  type Live,
  type ObjectRef,
} from "./kind.js";
import type { Pass } from "./pass.js";
import { Plan, type Step } from "./plan.js";
import { failed, readinessOf, READY, waiting, type Readiness } from "./readiness.js";

/** One field that differs. */
export interface Drift {
  /** Such as `.spec.containers[name="web"].image`. */
  path: string;
  /** Absent where `desire` dropped a field that it set before. */
  desired?: unknown;
  actual?: unknown;
  /** The field manager that wrote the actual value. */
  manager?: string;
}

/**
 * - `surplus`: it is this parent's child, and `desire` no longer names it.
 * - `terminating`: it cannot be written until it is gone.
 * - `foreign`: its name is taken by an object that is not this parent's child.
 * - `blocked`: the host cannot tell, for instance because the kind is not served yet.
 * - `extension`: a state that is newer than this SDK.
 */
export type State =
  | { state: "in-sync" | "missing" | "surplus" | "terminating" }
  | { state: "drifted"; drift: Drift[] }
  | { state: "foreign"; owner: string }
  | { state: "blocked"; error: HostError }
  | { state: "extension"; name: string; arguments: unknown };

/** A change as the host reports it. */
export type Reported = State & {
  target: ObjectRef;
  /** True where `desire` asks for something else than was last applied, as against an outside edit. */
  outdated: boolean;
  update: Update;
  /** Set for a custom resource that has no status yet, although its kind takes one. */
  awaitsStatus?: boolean;
};

/** How one child stands. */
export type Change = Reported & {
  /** What `desire` asked for. Absent for a child that it no longer names. */
  desired?: Child | undefined;
  /** The child as it is now, with its status. Absent unless it exists and is this parent's. */
  live(): Live<ApiObject> | undefined;
  /** Whether it is what `desire` asked for, and at work. An outside edit that is held does not count. */
  readiness(): Readiness;
  /** What `diff.converge()` does about it. */
  step(): Step | undefined;
};

export function toChange(reported: Reported, desired: Child | undefined, pass: Pass): Change {
  const { state, target, update } = reported;
  let read: [Live<ApiObject> | undefined] | undefined;
  const change: Change = {
    ...reported,
    desired,
    live() {
      if (state === "missing" || state === "foreign" || state === "blocked") return undefined;
      const kind = { ...target, namespaced: target.namespace !== undefined };
      return (read ??= [pass.get<ApiObject>(kind, target.name, target.namespace)])[0];
    },
    readiness: () => readiness(change),
    step() {
      if (state === "missing" || (state === "drifted" && update !== "hold"))
        return { action: "apply", target };
      return state === "surplus" ? { action: "delete", target } : undefined;
    },
  };
  return change;
}

function readiness(change: Change): Readiness {
  switch (change.state) {
    case "in-sync":
      return health(change);
    case "drifted":
      return change.update === "hold" && !change.outdated ? health(change) : waiting("it is not updated yet");
    case "missing":
      return waiting("it does not exist yet");
    case "surplus":
    case "terminating":
      return waiting("it is being deleted");
    case "foreign":
      return failed(`its name is taken: ${change.owner}`);
    case "blocked":
      return waiting(change.error.message);
    case "extension":
      return waiting(change.name);
  }
}

const NO_STATUS = waiting(
  'it has no status yet (if its kind never gets one, annotate it with homeostat.dev/no-status: "true")',
);

/** The readiness of the object as it is, whatever was asked of it. */
function health(change: Change): Readiness {
  if (change.awaitsStatus) return NO_STATUS;
  const { apiVersion, kind } = change.target;
  if (apiVersion === "v1" && (kind === "ConfigMap" || kind === "Secret")) return READY;
  try {
    const live = change.live();
    return live ? readinessOf(live) : waiting("it does not exist yet");
  } catch (error) {
    if (error instanceof HostError) return waiting(error.message);
    throw error;
  }
}

const isReady = (change: Change) => change.readiness().state === "ready";

/** NaN where the annotation is no whole number in quotes. */
function waveOf({ desired }: Change): number {
  const wave: unknown = desired?.metadata?.annotations?.[WAVE] ?? "0";
  return typeof wave === "string" && /^[+-]?\d+$/.test(wave) ? Number(wave) : NaN;
}

/**
 * One change for each desired child, in the order of `desire`, then one for each surplus child.
 * While the parent is deleting or deselected, each of its plans has no steps and is finished.
 */
export class Diff<Status = object> {
  readonly changes: readonly Change[];
  readonly #isActive: boolean;
  readonly #home: string | undefined;

  constructor(changes: readonly Change[], pass: Pass) {
    this.changes = changes;
    this.#home = homeOf(pass.parent);
    this.#isActive = pass.phase === "active";
  }

  /** The change to this child. With no namespace, it is the one beside the parent, or else the only one. */
  child({ apiVersion, kind }: Kind<unknown>, name: string, namespace?: string): Change | undefined {
    return pick(this.changes, ({ target }) => target, { apiVersion, kind, namespace, name }, this.#home);
  }

  /** The default plan: apply what is missing or drifted and not held, and delete what is surplus. */
  converge(): Plan<Status> {
    return this.#plan(this.changes.map((change) => change.step()));
  }

  /**
   * Converges wave by wave, from the lowest: one starts when all the children before it are ready.
   * A child's wave is its annotation `homeostat.dev/wave`, or 0. Surplus children are deleted with the last
   * wave, or sooner if they are in a successor's way. An outside edit is repaired at once, in any wave.
   */
  waves(): Plan<Status> {
    if (!this.#isActive) return this.converge();
    const desired = this.changes.filter((change) => change.desired);
    const wrong = desired.find((change) => Number.isNaN(waveOf(change)));
    if (wrong) {
      throw Failure.invalid(
        `${nameOf(wrong.target, this.#home)}: the annotation ${WAVE} must be a whole number in quotes, such as "1"`,
      );
    }
    const last = desired.reduce((highest, change) => Math.max(highest, waveOf(change)), -Infinity);
    const current = desired.reduce(
      (lowest, change) => (waveOf(change) < lowest && !isReady(change) ? waveOf(change) : lowest),
      last,
    );
    const isDue = (change: Change) =>
      (change.desired ? waveOf(change) : last) <= current || (change.state === "drifted" && !change.outdated);
    const due = this.changes.filter(isDue);
    const newKinds = new Set(
      due.filter((it) => it.state === "missing" || it.outdated).map((it) => it.target.kind),
    );
    const offers = this.changes
      .filter((change) => change.state === "surplus" && !isDue(change) && newKinds.has(change.target.kind))
      .map(({ target }): Step => ({ action: "delete", target, ifInTheWay: true }));
    return this.#plan([...due.map((change) => change.step()), ...offers]);
  }

  /**
   * Converges, but updates or deletes one member a pass, and only while the members that are done are ready.
   * They go in the order of `desire`, except that one that is down already goes first, so that a rollout
   * which is stuck can be mended by changing the spec. Missing members are made at once.
   */
  roll(isMember: (change: Change) => boolean): Plan<Status> {
    const isQueued = (change: Change) =>
      change.state === "surplus" || (change.state === "drifted" && change.outdated);
    const members = this.changes.filter(isMember);
    const [queue, settled] = [members.filter(isQueued), members.filter((member) => !isQueued(member))];
    const rank = (member: Change) =>
      2 * Number(health(member).state === "ready") + Number(member.state !== "surplus");
    const next =
      queue.length > 0 && settled.every(isReady) ? queue.sort((a, b) => rank(a) - rank(b))[0] : undefined;
    const steps = [...this.changes.filter((change) => !isMember(change)), ...settled].map((change) =>
      change.step(),
    );
    return this.#plan([...steps, next && (next.step() ?? { action: "apply", target: next.target })]);
  }

  /** The `Ready` condition: true when every desired child is ready. Otherwise it names one that is not. */
  ready(): Condition {
    const lagging = this.changes.flatMap((change) => {
      const found = change.desired ? change.readiness() : READY;
      return found.state === "ready"
        ? []
        : [{ change, isWaiting: found.state === "waiting", why: found.why }];
    });
    // What the others wait for is worth more than that they wait: a failure, then the earliest wave.
    const [first] = lagging.sort(
      (a, b) => Number(a.isWaiting) - Number(b.isWaiting) || waveOf(a.change) - waveOf(b.change) || 0,
    );
    if (!first) return { type: "Ready", status: "True", reason: "Ready", message: "All children are ready" };
    const more = lagging.length > 1 ? ` (and ${lagging.length - 1} more not ready)` : "";
    const reason = first.isWaiting ? "Progressing" : "ChildFailed";
    return {
      type: "Ready",
      status: "False",
      reason,
      message: `${nameOf(first.change.target, this.#home)}: ${first.why}${more}`,
    };
  }

  #plan(steps: (Step | undefined)[]): Plan<Status> {
    const plan = new Plan<Status>();
    if (!this.#isActive) return plan.finished();
    for (const step of steps) if (step) plan.push(step);
    return plan;
  }
}
