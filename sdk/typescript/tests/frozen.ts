// A program written against 1.0, which must compile against every later release. It is never run.
// Add to it, and change nothing. What a plugin writes is here with all its keys and with the fewest.

import * as sdk from "homeostat-sdk";
import { s } from "homeostat-sdk";
import { exportsOf } from "homeostat-sdk/component";
import * as kinds from "homeostat-sdk/kinds";
import { metacontroller, type Hook, type Options } from "homeostat-sdk/metacontroller";
import { Harness, WebhookHarness, type Admitted } from "homeostat-sdk/testing";

import manifest from "../package.json";

// `is<T>(...)` says that each value fits `T`, and `a<T>()` is any value of `T`.
declare function is<T>(...values: NoInfer<T>[]): void;
declare function a<T>(): T;
type Maybe<T> = T | undefined;
const [text, count, flag, texts, bytes] = [
  a<string>(),
  a<number>(),
  a<boolean>(),
  a<string[]>(),
  a<Uint8Array>(),
];
const [object, target, pass] = [a<sdk.ApiObject>(), a<sdk.ObjectRef>(), a<sdk.Pass>()];
const { Pod } = kinds;
type Pod = sdk.ObjectOf<typeof Pod>;

// What `homeostat build` counts on.
is<Record<"." | "./component" | "./kinds" | "./metacontroller" | "./testing", string>>(manifest.exports);
is<Record<"reconciler" | "admission" | "conversion", object>>(
  exportsOf(a<sdk.Plugin>(), { observe: {}, log: {}, explain: String }),
);

// Kinds and objects.
type Core =
  "ConfigMap" | "Endpoints" | "LimitRange" | "Namespace" | "Node" | "Pod" | "ResourceQuota" | "Secret";
type Network = "EndpointSlice" | "Ingress" | "IngressClass" | "NetworkPolicy" | "Service";
type Workloads = "CronJob" | "DaemonSet" | "Deployment" | "Job" | "ReplicaSet" | "StatefulSet";
type Policies = "HorizontalPodAutoscaler" | "PodDisruptionBudget" | "PriorityClass";
type Rights = "ClusterRole" | "ClusterRoleBinding" | "Role" | "RoleBinding" | "ServiceAccount";
type Volumes = "PersistentVolume" | "PersistentVolumeClaim" | "StorageClass";
is<Record<Core | Network | Workloads | Policies | Rights | Volumes, sdk.Kind<object>>>(kinds);
const names = { apiVersion: text, kind: text };
is<sdk.Kind>(names, { ...names, namespaced: flag });
is<sdk.ObjectRef>({ ...names, name: text }, { ...names, name: text, namespace: text });
is<sdk.ApiObject>({ ...names, metadata: {}, anything: count });
is<{ apiVersion: string; kind: string; name: string; namespace?: Maybe<string> }>(target);
is<{ apiVersion: string; kind: string; metadata: sdk.Metadata & { name: string } }>(a<sdk.Live<object>>());
is<Maybe<string>>(a<Pod>().spec?.containers[0]?.image);
const condition = { type: text, status: a<"True" | "False" | "Unknown">(), reason: text, message: text };
is<sdk.Condition>(condition, { ...condition, lastTransitionTime: text, observedGeneration: count });
is<typeof condition>(a<sdk.Condition>());
is<string>(sdk.stringifyJson(sdk.parseJson(text)));

// Schemas and CRDs.
const range = { minimum: count, maximum: count, multipleOf: count };
const spec = s.object({
  strings: s.array(s.string({ minLength: count, maxLength: count, pattern: text, format: text }), {
    minItems: count,
    maxItems: count,
  }),
  numbers: s.record(s.number(range), { minProperties: count, maxProperties: count }),
  word: s.enum(["a", "b"]).describe(text).rule(text).rule(text, text).with({ title: text }),
  small: s.int32(range).optional().default(count),
  big: s.int64(range).nullable(),
  either: s.intOrString().optional(),
  plain: s.object({
    a: s.boolean(),
    b: s.quantity(),
    c: s.string(),
    d: s.int32(),
    e: s.number(),
    f: s.int64(),
  }),
  free: s.object({
    a: s.array(s.anyObject<{ a: 1 }>()),
    b: s.record(s.raw<2>({ type: text })),
    c: s.resources(),
    d: s.anyObject(),
  }),
});
interface Spec {
  strings: string[];
  numbers: Record<string, number>;
  word: "a" | "b";
  small: number;
  big: number | bigint | null;
  either?: Maybe<number | string>;
  plain: { a: boolean; b: string; c: string; d: number; e: number; f: number | bigint };
  free: {
    a: { a: 1 }[];
    b: Record<string, 2>;
    c: { limits?: Record<string, string> };
    d: Record<string, unknown>;
  };
}
is<Spec>(a<sdk.Infer<typeof spec>>());
is<sdk.Infer<typeof spec>>(a<Spec>());
is<object>((spec satisfies sdk.Schema<Spec>).openApi);
const column: sdk.Column = {
  name: text,
  type: a<"string" | "integer" | "number" | "boolean" | "date">(),
  jsonPath: text,
};
const Old = sdk.customResource({ ...names, spec: s.object({}) });
const Thing = sdk.customResource({
  ...names,
  spec,
  status: s.object({ step: s.int32() }),
  namespaced: flag,
  plural: text,
  shortNames: texts,
  categories: texts,
  columns: [{ ...column, description: text, priority: count }, sdk.conditionColumn(text)],
  scale: { specReplicasPath: text, statusReplicasPath: text, labelSelectorPath: text },
});
type Thing = sdk.Custom<Spec, { step: number }>;
is<{ spec: Spec; status: { step?: number; conditions?: sdk.Condition[]; observedGeneration?: number } }>(
  a<Thing>(),
);
is<sdk.ApiObject>(Thing.crd);
const conversions = {
  toStored: () => a<Thing>(),
  fromStored: ({ metadata }: Thing) => ({ metadata, spec: {} }),
};
is<sdk.CustomResource<Thing>>(
  sdk.withVersion(Thing, Old, conversions),
  sdk.withVersion(Thing, Old, { ...conversions, deprecated: text, served: flag }),
);

// Children.
const update: sdk.Update = a<"apply" | "create-only" | "recreate" | "hold">();
const options: sdk.ChildOptions = { update, ignore: texts, keep: flag, adopt: flag, force: flag };
const secret = sdk.generatedSecret(pass, text, { a: () => text, b: () => bytes });
is<sdk.Child>(
  sdk.child(Pod, text, {}),
  sdk.withOptions(object, {}),
  secret.child,
  object,
  sdk.child(Pod, text, { metadata: { labels: {} }, spec: { containers: [] } }, { ...options, wave: count }),
);
is<{ values: { a: string }; bytes: { b: Uint8Array } }>(secret);

// A pass.
const query: sdk.Query = { namespace: text, labels: text };
is<Maybe<Pod>>(pass.get(Pod, text), pass.get(Pod, text, text));
is<Pod[]>(
  pass.find(Pod),
  pass.find(Pod, {}),
  pass.find(Pod, query),
  pass.find(Pod, { labels: a<sdk.Infer<ReturnType<typeof s.labelSelector>>>() }),
  pass.find(Pod, { labels: { matchLabels: {}, matchExpressions: [] } }),
  pass.children(Pod),
);
is<sdk.ObjectRef>(pass.parent, pass.target(Pod, text), pass.target(Pod, text, text));
is<[sdk.Phase, Date, Uint8Array, string]>([
  pass.phase,
  pass.now(),
  pass.randomBytes(count),
  pass.randomText(count),
]);
pass.log(a<"debug" | "info" | "warn" | "error">() satisfies sdk.Level, text);
const data = a<string | Uint8Array>();
const requests: sdk.Request[] = [
  { type: "http", url: text },
  {
    type: "http",
    url: text,
    method: text,
    headers: a<Record<string, string> | [string, string][]>(),
    body: data,
  },
  {
    type: "http",
    url: text,
    timeoutMs: count,
    expect: [count],
    tls: { ca: text, identity: text, serverName: text },
  },
  { type: "http", url: text, tls: {}, credentials: { secret: text, as: a<"bearer" | "basic">() } },
  {
    type: "http",
    url: text,
    credentials: { secret: text, key: text, as: a<{ header: string } | { replace: string }>() },
  },
  {
    type: "tcp",
    host: text,
    port: count,
    until: a<{ text: string } | { bytes: number } | { idleMs: number }>(),
  },
  { type: "tcp", host: text, port: count, send: data },
  { type: "exec", pod: target, command: texts },
  { type: "exec", pod: target, command: texts, container: text, stdin: data },
  { type: "extension", name: text, arguments: a<unknown>() },
];
is<{
  code: number;
  body: Uint8Array;
  errorOutput: Uint8Array;
  headers: [string, string][];
  header(name: string): Maybe<string>;
  text(): string;
  json(): unknown;
}>(
  ...requests.map((request) => pass.probe(request)),
  new sdk.Reply(count),
  new sdk.Reply(count, data, { headers: [[text, text]], errorOutput: data }),
);
for (const { label, reply, error } of pass.lastOutcomes() satisfies sdk.Outcome[])
  is<[string, Maybe<sdk.Reply>, Maybe<sdk.HostError>]>([label, reply, error]);

// Failures.
const retry: sdk.Retry = a<"backoff" | "on-change" | { afterMs: number }>();
is<Error & { reason: string; retry: sdk.Retry; status: Maybe<object> }>(
  new sdk.Failure(text, text),
  new sdk.Failure(text, text, { retry, status: {} }),
  sdk.Failure.invalid(text),
);
is<Error & { reason: string; maybeApplied: boolean }>(
  new sdk.HostError(text, text),
  new sdk.HostError(text, text, flag),
);

// The diff and plans.
const [diff, change] = [a<sdk.Diff<{ step: number }>>(), a<sdk.Change>()];
type States =
  | { state: "in-sync" | "missing" | "surplus" | "terminating" }
  | { state: "drifted"; drift: sdk.Drift[] }
  | { state: "foreign"; owner: string }
  | { state: "blocked"; error: sdk.HostError }
  | { state: "extension"; name: string; arguments: unknown };
is<States & { target: sdk.ObjectRef; outdated: boolean; update: sdk.Update }>(change);
is<sdk.Drift>({ path: text }, { path: text, desired: count, actual: count, manager: text });
is<[Maybe<sdk.Child>, Maybe<sdk.ApiObject>, Maybe<sdk.Step>, sdk.Readiness]>([
  change.desired,
  change.live(),
  change.step(),
  change.readiness(),
]);
is<{ state: "ready" } | { state: "waiting" | "failed"; why: string }>(sdk.readinessOf(object));
is<[readonly sdk.Change[], Maybe<sdk.Change>, sdk.Condition]>([
  diff.changes,
  diff.child(Pod, text) ?? diff.child(Pod, text, text),
  diff.ready(),
]);
is<sdk.Plan<{ step: number }>>(
  diff.converge(),
  diff.waves(),
  diff.roll((member: sdk.Change) => member.outdated),
);
const action: sdk.Action = { action: a<"apply" | "adopt" | "release" | "delete" | "evict">(), target };
const plan = new sdk.Plan()
  .step(
    { ...action, after: [count], label: text, ifUnchanged: flag, gracePeriodSeconds: count },
    { ...action, propagation: a<"Background" | "Foreground" | "Orphan">() },
    {
      action: "patch",
      target,
      body: a<unknown>(),
      format: a<"apply" | "merge" | "strategic" | "json-patch">(),
    },
    { action: "patch", target, body: {}, format: "merge", subresource: text },
    { action: "call", request: a<sdk.Request>() },
    { action: "emit", reason: text, message: text },
    { action: "emit", reason: text, message: text, warning: flag },
    { action: "extension", name: text, arguments: a<unknown>() },
  )
  .status({})
  .condition(diff.ready())
  .condition({ type: text, status: flag, reason: text })
  .againInMs(count)
  .finished()
  .finished(flag);
is<number>(plan.push(action));
const { steps, status, againInMs, finished } = plan.decision() satisfies sdk.Decision;
is<[sdk.Step[], Maybe<object>, Maybe<number>, boolean]>([steps, status, againInMs, finished]);

// Controllers, webhooks and the plugin.
const reads: sdk.Reads[] = [Pod, { ...Pod, namespaces: texts, names: texts }];
const owns: sdk.Owns[] = [...reads, { ...Pod, options, subresources: texts }];
const verbs = a<("patch" | "delete" | "evict")[]>();
const changes: sdk.Changes[] = [
  { ...Pod, verbs },
  { ...Pod, verbs, namespaces: texts, names: texts, subresources: texts },
];
const probes: sdk.Endpoint[] = [
  { protocol: a<"http" | "https" | "tcp" | "exec">(), to: texts },
  {
    protocol: "http",
    to: texts,
    ports: [count],
    methods: texts,
    paths: texts,
    commands: [texts],
    secrets: texts,
  },
];
const controllers: sdk.Controller[] = [
  sdk.controller({ name: text, parent: Pod, desire: () => [], reconcile: async () => plan }),
  sdk.controller({
    name: text,
    parent: { ...Thing, selector: text, status: flag },
    owns,
    finalize: flag,
    desire: async (parent, pass) => (is<[Thing, sdk.Pass]>([parent, pass]), [object]),
    reconcile: (parent, diff, pass) => (
      is<[Thing, sdk.Pass]>([parent, pass]),
      diff.converge().status({ step: count })
    ),
  }),
];
const { operation, user, groups, dryRun, old, request } = a<sdk.Admission<Pod>>();
is<[sdk.Operation, string, string[], boolean, Maybe<Pod>, unknown]>([
  operation,
  user,
  groups,
  dryRun,
  old(),
  request,
]);
is<{ denial: Maybe<string>; warnings: string[] }>(sdk.Verdict.admit(), sdk.Verdict.deny(text));
const webhooks: sdk.Webhook[] = [
  sdk.webhook({ name: text, kind: Pod, validate: async () => sdk.Verdict.deny(text, ...texts) }),
  sdk.webhook({
    name: text,
    kind: Thing,
    operations: a<("CREATE" | "UPDATE" | "DELETE")[]>(),
    subresources: texts,
    selector: text,
    namespaceSelector: text,
    failurePolicy: a<"Fail" | "Ignore">(),
    reinvoke: flag,
    mutate: (thing, admission, pass) => (
      is<[Thing, sdk.Admission<Thing>, sdk.Pass]>([thing, admission, pass]),
      sdk.Verdict.admit(...texts)
    ),
  }),
];
const least = { name: text, version: text };
const definition: sdk.Definition = {
  ...least,
  crds: [Thing, object],
  controllers,
  webhooks,
  reads,
  changes,
  probes,
  calls: probes,
};
const hook: Hook = async (request) => ({ status: request.parent });
const hooks: Options = {
  ...least,
  sync: hook,
  finalize: () => ({}),
  customize: hook,
  reads,
  kinds: { pods: Pod },
};
const plugin = sdk.plugin(spec, (config) => (is<Spec>(config), definition));
is<sdk.Plugin>(
  plugin,
  sdk.plugin(least),
  metacontroller(a<unknown[]>(), hooks),
  metacontroller([], { version: text }),
);

// The harnesses.
const harness = new Harness(plugin, {}, { config: {}, controller: text });
is<Harness>(new Harness(plugin, object), Harness.fromRecording(plugin, text));
is<{ parent: sdk.Live<sdk.ApiObject>; objects: sdk.ApiObject[]; log: [sdk.Level, string][] }>(harness);
is<Promise<sdk.Decision>>(harness.pass(), harness.settle());
is<Maybe<sdk.Condition>>(harness.condition(text));
is<Maybe<Pod>>(harness.object(Pod, text), harness.object(Pod, text, text));
harness.phase = a<"active" | "deleting" | "deselected">();
harness.insert(object);
harness.remove(Pod, text);
harness.remove(Pod, text, text);
harness.makeReady(Pod, text);
harness.makeReady(Pod, text, text);
harness.forceState(Pod, text, a<States>() satisfies sdk.State);
harness.forceState(Pod, text, a<States>(), text);
harness.answer((_: sdk.Request) => new sdk.Reply(count));
harness.advanceMs(count);
harness.assumeComplete(Pod);
const server = new WebhookHarness(plugin, { config: {} });
server.request = { dryRun: flag };
server.insert(object);
is<[sdk.ApiObject, [sdk.Level, string][]]>([server.convert(object, text), new WebhookHarness(plugin).log]);
is<Promise<Admitted>>(server.create(object), server.update(object, object), server.delete(object));
is<{ object: sdk.ApiObject; warnings: string[]; patch: { op: string; path: string }[] }>(a<Admitted>());
is<Maybe<string>>(a<Admitted>().denial);
