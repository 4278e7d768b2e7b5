import { child, Failure, Plan, Reply, type Outcome } from "homeostat-sdk";
import { ConfigMap, Node, Service } from "homeostat-sdk/kinds";
import { expect, test } from "vitest";

import { harnessOf, stepsOf } from "./fixtures.js";

test("an outside edit is repaired, and ignored fields and others' fields stay", async () => {
  const data = { mine: "1", seed: "1" };
  const harness = harnessOf({ desire: () => [child(ConfigMap, "a", { data }, { ignore: [".data.seed"] })] });
  await harness.settle();
  Object.assign(harness.object(ConfigMap, "a")?.data ?? {}, { mine: "2", seed: "2", theirs: "2" });
  expect(await stepsOf(harness)).toEqual(["apply a"]);
  expect(harness.object(ConfigMap, "a")?.data).toEqual({ mine: "1", seed: "2", theirs: "2" });
  expect(await stepsOf(harness)).toEqual([]);
});

test("surplus children go, unless kept, and a namesake is left alone", async () => {
  const desire = ({ spec }) =>
    spec.names.map((name: string) => child(ConfigMap, name, {}, { keep: name === "kept" }));
  const harness = harnessOf({ desire }, {}, { names: ["gone", "kept", "taken"] });
  harness.insert({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "taken" } });
  expect(await stepsOf(harness)).toEqual(["apply gone", "apply kept"]);
  harness.parent.spec.names = [];
  await harness.settle();
  expect(harness.objects.map(({ metadata }) => metadata.name)).toEqual(["kept", "taken"]);
});

test("what the manifest does not ask for is refused", async () => {
  const refused = { reason: "Denied" };
  await expect(harnessOf({ desire: () => [child(Service, "a", {})] }).pass()).rejects.toMatchObject(refused);
  await expect(harnessOf({ desire: (_, pass) => pass.find(Service) }).pass()).rejects.toMatchObject(refused);
  const reconcile = (_, __, pass) =>
    new Plan().step({ action: "delete", target: pass.target(ConfigMap, "other") });
  await expect(harnessOf({ reconcile }).pass()).rejects.toMatchObject(refused);
});

test("a desire that returns nothing deletes nothing", async () => {
  const harness = harnessOf({
    desire: ({ spec }) => (spec.forget ? undefined : [child(ConfigMap, "a", {})]),
  });
  await harness.settle();
  harness.parent.spec.forget = true;
  await expect(harness.pass()).rejects.toThrow("must return a list of objects");
  expect(harness.objects).toHaveLength(1);
});

test.each([
  ["zone=a", ["a"]],
  ["zone!=a", ["b", "none"]],
  ["zone in (a, b),zone notin (a)", ["b"]],
  ["!zone", ["none"]],
  ["zone", ["a", "b"]],
])("the selector %s finds %j", async (labels, expected) => {
  let found;
  const desire = (_, pass) => (
    (found = pass.find(Node, { labels }).map(({ metadata }) => metadata.name)),
    []
  );
  const harness = harnessOf({ desire }, { reads: [Node] });
  for (const name of ["none", "b", "a"]) {
    harness.insert({
      apiVersion: "v1",
      kind: "Node",
      metadata: { name, labels: name === "none" ? {} : { zone: name } },
    });
  }
  await harness.pass();
  expect(found).toEqual(expected);
});

test("a failed call skips what waits for it, and the next pass sees both", async () => {
  let outcomes: Outcome[] = [];
  const harness = harnessOf(
    {
      reconcile(_, __, pass) {
        outcomes = pass.lastOutcomes();
        const plan = new Plan();
        const call = plan.push({
          action: "call",
          request: { type: "http", url: "http://a/" },
          label: "call",
        });
        return plan.step({ action: "emit", reason: "Done", message: "", after: [call], label: "tell" });
      },
    },
    { calls: [{ protocol: "http", to: ["a"] }] },
  );
  harness.answer(() => new Reply(503, "busy"));
  await harness.pass();
  await harness.pass();
  expect(outcomes.map(({ label, reply, error }) => [label, reply?.text(), error?.reason])).toEqual([
    ["call", "busy", "UnexpectedReply"],
    ["tell", undefined, "Skipped"],
  ]);
});

test("a failure still writes its status", async () => {
  const harness = harnessOf({
    desire: () => Promise.reject(new Failure("Busy", "later", { status: { busy: true } })),
  });
  await expect(harness.pass()).rejects.toMatchObject({ reason: "Busy" });
  expect(harness.parent.status).toEqual({ busy: true });
});
