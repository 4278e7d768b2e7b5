import { ConfigMap, Namespace, Pod, Secret } from "homeostat-sdk/kinds";
import { commonJs, fromHandler, metacontroller } from "homeostat-sdk/metacontroller";
import { Harness } from "homeostat-sdk/testing";
import { expect, test, vi } from "vitest";

import { stepsOf } from "./fixtures.js";

const resource = (name: string, more = {}) => ({ apiVersion: "v1", resource: name, ...more });
const object = (kind: string, name: string, metadata = {}) => ({
  apiVersion: "v1",
  kind,
  metadata: { name, ...metadata },
});

const READS = [{ ...Secret, namespaces: ["*"] }, Namespace];

function wrap(kind: string, spec: object, hooks: object, version = "v1", reads = READS) {
  const declared = Object.fromEntries(Object.keys(hooks).map((name) => [name, { version }]));
  const controller = { kind, metadata: { name: "wrapped" }, spec: { hooks: declared, ...spec } };
  return metacontroller([null, controller], { version: "1", reads, ...hooks });
}

function composite(
  hooks: object,
  { version = "v1", updateStrategy = {}, parent = "services", reads = READS, ...spec } = {},
) {
  const rules = {
    parentResource: resource(parent),
    childResources: [resource("pods", { updateStrategy })],
    ...spec,
  };
  return new Harness(wrap("CompositeController", rules, hooks, version, reads), {
    metadata: { name: "p", uid: "u" },
    image: "old",
  });
}

function decorator(hooks: object, { version = "v1", ...rule } = {}) {
  const rules = { resources: [resource("services", rule)], attachments: [resource("configmaps")] };
  const parent = {
    metadata: { name: "p", labels: { old: "1" }, annotations: { on: "yes, please" } },
    status: { a: 1 },
  };
  return new Harness(wrap("DecoratorController", rules, hooks, version), parent);
}

const pods = ({ parent }) => ({
  children: ["a", "b"].map((name) => ({ ...object("Pod", name), spec: { image: parent.image } })),
});

test.each([
  ["v1", "services", "a"],
  ["v2", "services", "default/a"],
  ["v1", "namespaces", "p/a"],
])("a %s hook for %s sees a child as %s", async (version, parent, key) => {
  const sync = vi.fn(pods);
  await composite({ sync }, { version, parent, generateSelector: true }).settle();
  expect(sync.mock.calls[0][0]).toEqual({
    controller: expect.objectContaining({ kind: "CompositeController" }),
    parent: expect.objectContaining({ image: "old" }),
    children: { "Pod.v1": {} },
    related: {},
    finalizing: false,
  });
  expect(sync.mock.lastCall?.[0].children["Pod.v1"][key].metadata.labels).toEqual({
    "controller-uid": "u",
    "homeostat.dev/parent-uid": "u",
  });
});

test.each([
  ["OnDelete", [[], []]],
  ["InPlace", [["apply a", "apply b"], []]],
  ["Recreate", [["apply a", "apply b"], []]],
  ["RollingInPlace", [["apply a"], ["apply b"], []]],
  ["RollingRecreate", [["delete a"], ["apply a"], ["delete b"], ["apply b"], []]],
])("%s updates children in the passes %j", async (method, passes) => {
  const harness = composite({ sync: pods }, { updateStrategy: { method } });
  await harness.settle();
  harness.parent.image = "new";
  for (const steps of passes) expect(await stepsOf(harness)).toEqual(steps);
});

test("a rollout waits for the status checks, and repairs an outside edit meanwhile", async () => {
  const statusChecks = { conditions: [{ type: "Ready", status: "True" }] };
  const harness = composite({ sync: pods }, { updateStrategy: { method: "RollingInPlace", statusChecks } });
  await harness.settle();
  harness.parent.image = "new";
  expect([await stepsOf(harness), await stepsOf(harness)]).toEqual([["apply a"], []]);
  harness.object(Pod, "a").spec.image = "edited";
  harness.makeReady(Pod, "a");
  expect([await stepsOf(harness), await stepsOf(harness)]).toEqual([["apply a"], ["apply b"]]);
});

test("a rolling child that is yet to be taken over is applied, and never deleted", async () => {
  const harness = composite({ sync: pods }, { updateStrategy: { method: "RollingRecreate" } });
  await harness.settle();
  harness.insert(object("Pod", "a"));
  harness.forceState(Pod, "a", { state: "drifted", drift: [], outdated: true });
  expect(await stepsOf(harness)).toEqual(["apply a"]);
});

test("a response that names an object which the hook has not seen is used only to take that over", async () => {
  const answers = [
    { children: [object("Pod", "old")] },
    { children: [object("Pod", "a"), object("Pod", "b")], status: { side: "blue" } },
  ];
  const harness = composite({ sync: () => answers.shift() }, { updateStrategy: { method: "InPlace" } });
  await harness.pass();
  harness.forceState(Pod, "a", { state: "drifted", drift: [] });
  const { steps, status } = await harness.pass();
  expect([steps.map(({ action, target }) => `${action} ${target.name}`), status]).toEqual([
    ["apply a"],
    undefined,
  ]);
});

test("the shorter resync counts, and a composite with no status has it emptied", async () => {
  const harness = composite({ sync: async () => ({ resyncAfterSeconds: 1.5 }) }, { resyncPeriodSeconds: 9 });
  expect(await harness.pass()).toEqual({ steps: [], status: {}, againInMs: 1500, finished: false });
});

test.each([
  ["v1", {}, ["a", "b"]],
  ["v1", { names: ["b", "none"] }, ["b"]],
  [
    "v1",
    { labelSelector: { matchExpressions: [{ key: "k", operator: "NotIn", values: ["b", "c"] }] } },
    ["a"],
  ],
  ["v2", { names: ["a"] }, ["default/a", "other/a"]],
  ["v2", { namespaceSelector: { matchLabels: { far: "yes" } } }, ["other/a"]],
  ["v1", { namespace: "other" }, "is not the parent's"],
  ["v2", { names: ["a"], labelSelector: {} }, "both names and a selector"],
  ["v1", { labelSelector: { matchLabels: { k: "a,other" } } }, "cannot be a label's key or value"],
])("a %s customize rule %j gives %j", async (version, rule, expected) => {
  const sync = vi.fn(() => ({}));
  const harness = composite(
    { sync, customize: () => ({ relatedResources: [resource("secrets", rule)] }) },
    { version },
  );
  for (const name of ["a", "b"]) harness.insert(object("Secret", name, { labels: { k: name } }));
  harness.insert(object("Secret", "a", { namespace: "other" }));
  harness.insert(object("Namespace", "other", { labels: { far: "yes" } }));
  if (typeof expected === "string") return expect(harness.pass()).rejects.toThrow(expected);
  await harness.pass();
  expect(Object.keys(sync.mock.lastCall[0].related["Secret.v1"])).toEqual(expected);
});

test.each([
  ["v1", {}, [], "add Pod (v1) to"],
  ["v1", { names: ["s"] }, [], "add Pod (v1) to"],
  ["v1", { names: ["s"] }, [{ ...Pod, names: ["t"] }], "named s"],
  ["v2", {}, [Pod], 'namespace "*"'],
  ["v2", { namespace: "b", names: ["s"] }, [{ ...Pod, namespaces: ["c"] }], 'namespace "b"'],
  ["v2", { namespaceSelector: {} }, [{ ...Pod, namespaces: ["*"] }], "add Namespace"],
  ["v1", { names: ["s"] }, [{ ...Pod, names: ["s"] }], ["s"]],
  ["v2", { namespace: "default" }, [Pod], ["default/s"]],
  ["v2", {}, [{ ...Pod, namespaces: ["b"] }], ["b/s", "default/s"]],
])("a %s rule %j for an owned kind, with the reads %j, gives %j", async (version, rule, reads, expected) => {
  const sync = vi.fn(() => ({}));
  const customize = () => ({ relatedResources: [resource("pods", rule)] });
  const harness = composite({ sync, customize }, { version, reads });
  for (const namespace of ["default", "b"]) harness.insert(object("Pod", "s", { namespace }));
  if (typeof expected === "string") {
    await expect(harness.pass()).rejects.toThrow(expected);
    return expect(sync).not.toHaveBeenCalled();
  }
  await harness.pass();
  expect(Object.keys(sync.mock.lastCall[0].related["Pod.v1"])).toEqual(expected);
});

test.each([
  ["v1", ["object", "attachments"]],
  ["v2", ["object", "attachments", "parent", "children"]],
])("a %s decorator gets %j, and patches only the labels that differ", async (version, keys) => {
  const sync = vi.fn(() => ({
    labels: { old: null, gone: null, new: "1" },
    annotations: { on: "yes, please" },
  }));
  const { steps, status } = await decorator({ sync }, { version }).pass();
  expect(Object.keys(sync.mock.lastCall[0])).toEqual(["controller", "related", "finalizing", ...keys]);
  expect(steps.map(({ body }) => body)).toEqual([{ metadata: { labels: { old: null, new: "1" } } }]);
  expect(status).toBeUndefined();
});

test("an object that loses its annotation is finalized for as long as it has attachments", async () => {
  const [sync, finalize] = [
    () => ({ attachments: [object("ConfigMap", "a")] }),
    vi.fn(() => ({ finalized: true })),
  ];
  const harness = decorator(
    { sync, finalize },
    { annotationSelector: { matchAnnotations: { on: "yes, please" } } },
  );
  await harness.settle();
  expect(harness.object(ConfigMap, "a")).toBeDefined();
  harness.parent.metadata.annotations = {};
  await harness.settle();
  expect([harness.objects, finalize.mock.calls.length]).toEqual([[], 1]);
});

test.each([
  [undefined, "must return an object"],
  [{ status: 200, body: { children: [] } }, "without an HTTP status"],
  [{ children: { "Pod.v1": {} } }, "flat list"],
  [{ status: {}, error: "no database" }, "gave error and no children"],
  [{ children: [], finalized: "false" }, "true or false"],
])("the response %j fails the pass, and deletes nothing", async (response, words) => {
  const answers = [{ children: [object("Pod", "a")], note: "no error beside the children" }, response];
  const harness = composite({ sync: () => answers.shift() });
  await harness.pass();
  await expect(harness.pass()).rejects.toThrow(words);
  expect(harness.object(Pod, "a")).toBeDefined();
});

test("an error from customize is not taken for no related objects", async () => {
  const harness = composite({ sync: pods, customize: () => ({ error: "no database" }) });
  await expect(harness.pass()).rejects.toThrow("gave error and no relatedResources");
});

test.each([
  [{ status: 500, body: { children: [] } }, 'answered 500: {"children":[]}', "backoff"],
  [{ status: 204 }, "answered 204", "backoff"],
  [{ status: 429, headers: { "Retry-After": "7" } }, "answered 429", { afterMs: 7000 }],
  [{ body: { children: [] } }, "with no status", "backoff"],
  [undefined, "with no status", "backoff"],
  [{ status: 200, body: "fine" }, "not JSON", "backoff"],
])("a handler that answers %j fails the pass, and deletes nothing", async (answer, words, retry) => {
  const body = { children: [object("Pod", "a")] };
  const answers = [{ status: 200, body }, { status: 200, body: JSON.stringify(body) }, answer];
  const handler = vi.fn(async () => answers.shift());
  const harness = composite({ sync: fromHandler(handler) });
  expect([await stepsOf(harness), await stepsOf(harness)]).toEqual([["apply a"], []]);
  expect(handler.mock.lastCall[0].request.body.parent.image).toBe("old");
  await expect(harness.pass()).rejects.toMatchObject({ message: expect.stringContaining(words), retry });
  expect(harness.object(Pod, "a")).toBeDefined();
});

test.each([
  [{ parent: "widgets" }, "the kind of widgets in v1 is not known"],
  [{ updateStrategy: { method: "Rolling" } }, "the update method Rolling is not one of"],
  [{ version: "v3" }, "must be v1 or v2"],
  [{ hooks: { sync: {}, finalize: {} } }, "give its function as finalize"],
  [{ hooks: {} }, "add spec.hooks.sync"],
])("a controller with %j is refused", (fault, words) => {
  expect(() => composite({ sync: pods }, fault)).toThrow(words);
});

const controllers = (names: Iterable<string>) =>
  [...names].map((name) => ({
    kind: "DecoratorController",
    metadata: { name },
    spec: { resources: [resource("services")], attachments: [resource("pods")], hooks: { sync: {} } },
  }));

test("several controllers each have their own hooks, and a name that fits", async () => {
  const names = ["a.b", "a-controller-whose-name-leaves-no-room-for-that-of-its-resource"];
  const hooks = names.map((name) => [name, { sync: () => ({ attachments: [object("Pod", name)] }) }]);
  const both = metacontroller(controllers(names), {
    version: "1",
    name: "both",
    hooks: Object.fromEntries(hooks),
  });
  const made = ["a-b-services", "a-controller-whose-name-leaves-no-room-for-that-o-7d5db62d"];
  for (const [at, controller] of made.entries()) {
    expect(await stepsOf(new Harness(both, {}, { controller }))).toEqual([`apply ${names[at]}`]);
  }
});

test.each([
  ["", {}, "holds no CompositeController"],
  ["ab", { sync: pods }, "holds 2 controllers"],
  ["ab", { hooks: { a: { sync: pods } } }, "each controller: a, b"],
  ["a", { hooks: { a: { sync: pods } }, sync: pods }, "give all functions in hooks"],
  ["ab", { hooks: { a: { sync: pods }, b: { sync: pods } } }, "needs a name"],
])("the controllers %j with the options %j are refused", (names, options, words) => {
  expect(() => metacontroller(controllers(names), { version: "1", ...options })).toThrow(words);
});

test("a CommonJS module runs in sloppy mode, with its neighbours and its environment", async () => {
  const files = {
    "sync.js": `#!/usr/bin/env node
      const { pod } = require("./pod");
      module.exports = async function (context) {
        undeclared = Object.keys(context.request.body).join(".");
        return { status: 200, body: { children: [pod(undeclared), pod(process.env.NAME)] } };
      }; // The last line is a comment.`,
    "pod.js": `const process = require("./kind.json"); exports.pod = (name) => ({ ...process, metadata: { name } });`,
    "kind.json": JSON.stringify({ apiVersion: "v1", kind: "Pod" }),
  };
  const sync = commonJs(files, { process: { env: { NAME: "named" } } }).hook("/sync/ignored");
  expect(await stepsOf(composite({ sync }))).toEqual([
    "apply children.controller.finalizing.parent.related",
    "apply named",
  ]);
});

test.each([
  ["\nmodule.exports = async () => null.a;", /TypeError: .* at sync.js:2$/],
  ["module.exports = async () => ({ status: 500, body: { children: [] } });", "answered 500"],
  ["require('fs');", "cannot load sync.js: Error: there is no fs among"],
  ["module.exports = {", "cannot load sync.js: SyntaxError"],
  ["exports.sync = () => {};", "module.exports in sync.js must be a function"],
])("the module %j fails, and says why", async (text, words) => {
  await expect(async () => commonJs({ "sync.js": text }).hook("/sync")({})).rejects.toThrow(words);
});
