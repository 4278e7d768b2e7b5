// Reads and desires the generated types, and checks what is sent.

import { child, controller, parseJson, plugin, type ApiObject } from "homeostat-sdk";
import { ConfigMap } from "homeostat-sdk/kinds";
import { Harness } from "homeostat-sdk/testing";
import { expect, test } from "vitest";

import * as crds from "./crds.js";
import OBJECTS from "./objects.json?raw";

const main = controller({
  name: "main",
  parent: ConfigMap,
  owns: [crds.Option, crds.Record, crds.Widget, crds.WidgetClass],
  desire(_parent, pass) {
    const source = pass.get(crds.Widget, "source");
    if (!source) throw new Error("there is no source");
    const standard = pass.find(crds.WidgetClass).at(-1);
    const zeros = { title: "", enabled: false, replicas: 0, podIPs: [], selfSigned: {}, rules: [{}] };
    return [
      child(crds.Option, "made", {}),
      child(crds.Record, "made", { spec: { phase: source.status?.phase } }),
      child(crds.Widget, "copy", { spec: source.spec }),
      child(crds.Widget, "zeros", { spec: zeros }),
      child(crds.WidgetClass, "made", { driver: standard?.driver, isDefault: false }),
    ];
  },
});

// @ts-expect-error The title is required.
child(crds.Widget, "untitled", { spec: { mode: "fast" } });

test("generated types are read, and are sent with only the fields that are set", async () => {
  const { given, sent } = parseJson(OBJECTS) as { given: ApiObject[]; sent: ApiObject[] };
  const reads = [crds.Widget, crds.WidgetClass];
  const types = plugin({ name: "types", version: "1", controllers: [main], reads });
  const harness = new Harness(types, { metadata: { name: "parent" } });
  for (const object of given) harness.insert(object);
  await harness.settle();

  for (const object of sent) {
    const found = harness.object<ApiObject>(object, object.metadata.name ?? "");
    expect({ ...found, metadata: object.metadata }).toEqual(object);
  }
  expect(harness.object(crds.WidgetClass, "made")?.metadata.namespace).toBeUndefined();
});
