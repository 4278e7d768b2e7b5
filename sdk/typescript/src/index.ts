// Write a Kubernetes operator as a homeostat plugin. A plugin says which children each parent should have.
// The host watches, diffs, writes and cleans up.

export { action, type ActionContext, type NamedAction } from "./action.js";
export { child, withOptions, type Child, type ChildOptions, type Update } from "./child.js";
export type { Connection, Turn } from "./connection.js";
export { conditionColumn, customResource, type Column, type Custom, type CustomResource } from "./crd.js";
export type { Change, Diff, Drift, State } from "./diff.js";
export { Failure, HostError, type Retry } from "./failure.js";
export { generatedSecret, type GeneratedSecret } from "./generated.js";
export { parseJson, stringifyJson } from "./json.js";
export type { ApiObject, Condition, Kind, Live, Metadata, ObjectOf, ObjectRef } from "./kind.js";
export type { Level, Pass, Phase, Query } from "./pass.js";
export { Plan, type Action, type Decision, type Step } from "./plan.js";
export { controller, plugin } from "./plugin.js";
export type { Changes, Controller, Definition, Endpoint, Metric, Owns, Plugin, Reads } from "./plugin.js";
export { readinessOf, type Readiness } from "./readiness.js";
export { Reply, type Credentials, type Outcome, type Request, type Tls } from "./request.js";
export { Schedule } from "./schedule.js";
export { s, type Infer, type Schema } from "./schema.js";
export { withVersion } from "./version.js";
export { Verdict, webhook, type Admission, type Operation, type Webhook } from "./webhook.js";
