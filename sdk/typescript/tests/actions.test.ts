import { action, Failure, generatedSecret, Plan, Reply, type Controller } from "homeostat-sdk";
import { ConfigMap, Secret } from "homeostat-sdk/kinds";
import { expect, test, vi } from "vitest";

import { harnessOf } from "./fixtures.js";

const order = action({
  name: "order",
  async run({ size }: { size: number }, { key }) {
    const response = await fetch("http://a/", { method: "POST", headers: { key }, body: String(size) });
    if (!response.ok) throw new Failure("Refused", await response.text());
    return { token: await response.text() };
  },
});

const ordering: Partial<Controller> = {
  desire(_, pass) {
    const secret = generatedSecret(pass, "keys");
    return secret.fill(pass.result(order)) ? [secret.child] : [];
  },
  reconcile: (_, diff) =>
    diff.child(Secret, "keys") ? diff.converge() : diff.converge().step(order.step({ size: 3 })),
};
const asks = { actions: [order], calls: [{ protocol: "http", to: ["a"], methods: ["POST"] }] };

test("a one-time key reaches a Secret, after a failure that is retried with the same key", async () => {
  const harness = harnessOf(ordering, asks);
  const answer = vi.fn(() => new Reply(200, "once")).mockReturnValueOnce(new Reply(503, "busy"));
  harness.answer(answer);
  await expect(harness.pass()).rejects.toMatchObject({ reason: "Refused", message: "busy" });
  expect((await harness.pass()).steps).toEqual([{ action: "act", name: "order", input: { size: 3 } }]);
  expect((await harness.pass()).acknowledge).toEqual(["order"]);
  expect(await harness.settle()).toEqual({ steps: [], finished: false });
  expect(harness.object(Secret, "keys")?.data).toEqual({ token: btoa("once") });
  const [[first], [second], ...more] = answer.mock.calls;
  expect([first.body, first.headers.key.length, second, more]).toEqual(["3", 36, first, []]);
});

test("a pass may not send what only an action may", async () => {
  const harness = harnessOf({ desire: () => order.run({ size: 1 }, { key: "" }) }, asks);
  await expect(harness.pass()).rejects.toMatchObject({ name: "TypeError", cause: { reason: "Denied" } });
});

test("an action gets the parent and reads, and its result is found by its label", async () => {
  const look = action({
    name: "look",
    run: (big: bigint, { parent, pass }) => [
      big,
      parent.spec.a,
      pass.phase,
      pass.get(ConfigMap, "none") ?? 0,
    ],
  });
  const quiet = action({ name: "quiet", run() {} });
  const seen = [];
  function reconcile(_, __, pass) {
    seen.push([pass.result(look), pass.result(quiet), pass.result(look, "first"), pass.result("first")]);
    const plan = new Plan();
    if (seen.length > 1) return plan;
    return plan.step(quiet.step(null, { after: [plan.push(look.step(2n ** 60n, { label: "first" }))] }));
  }
  const harness = harnessOf({ reconcile }, { actions: [look, quiet] }, { a: 1 });
  await harness.pass();
  expect((await harness.pass()).acknowledge).toEqual(["first", "quiet"]);
  await harness.pass();
  const [none, result] = [Array(4).fill(undefined), [2n ** 60n, 1, "active", 0]];
  expect(seen).toEqual([none, [undefined, null, result, result], none]);
});

test("an action runs once for as long as it is asked for, unless it is to repeat", async () => {
  async function keysOf(options: object) {
    const keys = new Set<string>();
    const mend = action({ name: "mend", run: (_, { key }) => void keys.add(key) });
    const harness = harnessOf(
      { reconcile: () => new Plan().step(mend.step({}, options)) },
      { actions: [mend] },
    );
    for (let count = 0; count < 5; count++) await harness.pass();
    return keys.size;
  }
  expect(await keysOf({})).toBe(1);
  expect(await keysOf({ repeat: true, label: "again" })).toBe(5);
});

test("an action that the plugin does not list is refused, and so is a result that JSON would empty", async () => {
  await expect(harnessOf(ordering).pass()).rejects.toThrow("order");
  for (const result of [new Response("once"), new ArrayBuffer(4), new Blob(["once"]), new Map([["a", 1]])]) {
    const actions = [action({ name: "order", run: () => result })];
    await expect(harnessOf(ordering, { actions }).pass()).rejects.toThrow("must return JSON");
  }
});

test("filling keeps every key of the Secret, and drops no value in silence", async () => {
  let given: unknown = { a: "1", b: Uint8Array.of(255) };
  const harness = harnessOf({
    desire(_, pass) {
      const { child, fill, values } = generatedSecret(pass, "keys", { made: () => "0" });
      fill(given);
      expect(btoa(values.a)).toBe(child.data.a);
      return [child];
    },
  });
  for (given of [given, undefined, { a: "2" }, null]) await harness.settle();
  expect(harness.object(Secret, "keys")?.data).toEqual({ made: "MA==", a: "Mg==", b: "/w==" });
  given = { a: undefined };
  await expect(harness.pass()).rejects.toThrow("the key a of the Secret keys must be");
  given = "text";
  await expect(harness.pass()).rejects.toThrow("must be filled from an object");
});

test("a plan's metrics are checked against the manifest", async () => {
  const metrics = [{ name: "things", type: "gauge", help: "Things.", labels: { state: ["up"] } }];
  const passWith = (value: number, state: string) =>
    harnessOf({ reconcile: () => new Plan().metric("things", value, { state }) }, { metrics }).pass();
  expect((await passWith(2, "up")).metrics).toEqual([{ name: "things", labels: { state: "up" }, value: 2 }]);
  await expect(passWith(2, "down")).rejects.toThrow('the metric "things"');
  await expect(passWith(NaN, "up")).rejects.toThrow("needs a finite number");
});

test("the host takes an endpoint with a login", () => {
  const oauth2 = { tokenUrl: "https://login.example.com/token", scopes: ["all"] };
  const aws = { region: "eu-west-1", service: "sqs", roleArn: "arn:aws:iam::1:role/a" };
  const entry = { protocol: "https", to: ["api.example.com"], secrets: ["client"], tls: { ca: "client" } };
  const withLogin = (credentials: object) =>
    harnessOf({}, { probes: [{ ...entry, operations: ["Get*"], credentials }] });
  withLogin({ secret: "client", as: { oauth2 } });
  withLogin({ serviceAccount: "team/robot", audience: "sts.amazonaws.com", as: { aws } });
  expect(() => withLogin({ secret: "client", as: { oauth2: {} } })).toThrow("tokenUrl");
});
