// Actions: functions that change something outside the cluster, and that the host runs as steps of a plan.

import type { ApiObject, Live } from "./kind.js";
import type { Pass } from "./pass.js";
import type { Step } from "./plan.js";

/** What an action is given beside its input. */
export interface ActionContext<Parent = ApiObject> {
  /** The idempotency key, which a retry gets again. Pass it on wherever the API takes one. */
  key: string;
  parent: Live<Parent>;
  /** For reads and connections. It has no results or outcomes, and its probes may send what `calls` allow. */
  pass: Pass;
}

interface Declaration<Input, Result, Parent> {
  name: string;
  /** Its input and its result cross as JSON. If it returns nothing, its result is null. */
  run(input: Input, context: ActionContext<Parent>): Result;
}

type StepOptions = Pick<Step & { action: "act" }, "label" | "after" | "repeat">;

/** What `action` makes, for the plugin's `actions` and for `pass.result`. */
export interface NamedAction<Input = unknown, Result = unknown, Parent = unknown> extends Declaration<
  Input,
  Result,
  Parent
> {
  /** The step that runs it. It runs once for as long as plans ask for it with the same input. */
  step(input: Input, options?: StepOptions): Step;
}

/** Declares an action. The host runs it in a fresh instance, never in a preview, and stores its result. */
export function action<Input, Result, Parent = ApiObject>({
  name,
  run,
}: Declaration<Input, Result, Parent>): NamedAction<Input, Result, Parent> {
  if (typeof run !== "function") throw new TypeError(`the action ${name} needs a function as its run`);
  return { name, run, step: (input, options) => ({ ...options, action: "act", name, input }) };
}
