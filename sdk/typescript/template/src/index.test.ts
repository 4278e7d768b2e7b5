import { ConfigMap } from "homeostat-sdk/kinds";
import { Harness } from "homeostat-sdk/testing";
import { expect, test } from "vitest";

import plugin from "./index.js";

test("it greets and becomes ready", async () => {
  const harness = new Harness(plugin, { metadata: { name: "hello" }, spec: { who: "world" } });
  await harness.settle();

  expect(harness.object(ConfigMap, "hello")?.data).toEqual({ greeting: "Hello, world" });
  expect(harness.condition("Ready")?.status).toBe("True");
});
