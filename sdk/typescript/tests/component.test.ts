import { Failure, Plan, plugin, type Controller } from "homeostat-sdk";
import { exportsOf } from "homeostat-sdk/component";
import { expect, test } from "vitest";

const target = { apiVersion: "v1", kind: "Pod", name: "p" };

async function lower(reconcile: Controller["reconcile"], diff: object[] = []) {
  const main = { name: "main", parent: target, desire: () => [], reconcile };
  const bindings = {
    observe: { config: () => "{}", get() {}, find: () => [], children: () => [] },
    log: { write() {} },
    explain: String,
  };
  const exported = exportsOf(plugin({ name: "a", version: "1", controllers: [main] }), bindings).reconciler;
  await exported.desire({ controller: "main", parent: '{"metadata": {}}', phase: "active" });
  return exported.reconcile({}, diff);
}

test.each([
  [{ action: "remove", target }, "the action remove"],
  [{ action: "delete" }, "a target's apiVersion must be a string"],
  [{ action: "delete", target, after: [-1] }, "a step's after must be a whole number"],
  [{ action: "patch", target, body: {} }, "a patch's format must be one of"],
  [{ action: "emit", reason: "Done" }, "an Event's message must be a string"],
  [{ action: "call", request: { type: "tcp", host: "a", port: 65536 } }, "a request's port must be"],
  [{ action: "call", request: { type: "http", url: "a", body: {} } }, "a request's body must be"],
])("the step %j fails the pass in words, and does not reach the bindings", async (step, words) => {
  const message = expect.stringContaining(words);
  await expect(lower(() => new Plan().step(step))).rejects.toMatchObject({ reason: "Exception", message });
});

test.each([
  [(pass) => pass.get(target, undefined), "a target's name must be a string"],
  [
    (pass) => pass.find(target, { labels: { app: "web" } }),
    "a selector has matchLabels and matchExpressions, and not app",
  ],
  [(pass) => pass.children("Pod"), "a kind's apiVersion must be a string"],
  [(pass) => pass.log("warning", "late"), "a log's level must be one of debug, info, warn, error"],
])("%s fails the pass in words", async (ask, words) => {
  const message = expect.stringContaining(words);
  await expect(lower((_, __, pass) => ask(pass))).rejects.toMatchObject({ message });
});

test("a misspelt option reaches the host, which names it", async () => {
  const { steps } = await lower(() => new Plan().step({ action: "delete", target, ifUnchnged: true }));
  expect(steps[0].options).toBe('{"ifUnchnged":true}');
});

test("a child that awaits its status is not ready", async () => {
  const change = { target, state: { tag: "in-sync" }, outdated: false, options: '{"awaitsStatus": true}' };
  const { status } = await lower((_, diff) => new Plan().status(diff.changes[0].readiness()), [change]);
  const why = expect.stringMatching(/^it has no status yet .*homeostat.dev\/no-status/);
  expect(JSON.parse(status)).toEqual({ state: "waiting", why });
});

test("delays are rounded up and kept in range", async () => {
  const delays = [0.2, -5, Infinity].map(
    async (delay) => (await lower(() => new Plan().againInMs(delay))).againInMs,
  );
  expect(await Promise.all(delays)).toEqual([1n, 0n, 2n ** 53n - 1n]);
  const failure = new Failure("Busy", "later", { retry: { afterMs: NaN } });
  await expect(lower(() => Promise.reject(failure))).rejects.toMatchObject({ reason: "Exception" });
});
