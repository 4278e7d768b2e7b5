// A plugin whose logic each test supplies.

import { controller, customResource, plugin, s, type Controller, type Definition } from "homeostat-sdk";
import { ConfigMap, Deployment, Pod, Secret } from "homeostat-sdk/kinds";
import { Harness } from "homeostat-sdk/testing";

export const Thing = customResource({ apiVersion: "example.com/v1", kind: "Thing", spec: s.anyObject() });

export function harnessOf(logic: Partial<Controller>, asks: Partial<Definition> = {}, spec = {}) {
  const owns = [ConfigMap, Deployment, Pod, Secret];
  const main = controller({ name: "main", parent: Thing, owns, desire: () => [], ...logic });
  const things = plugin({ name: "things", version: "1", crds: [Thing], controllers: [main], ...asks });
  return new Harness(things, { metadata: { name: "thing" }, spec });
}

/** Runs a pass, and gives its steps as `apply web`. */
export async function stepsOf(harness: Harness) {
  const { steps } = await harness.pass();
  return steps.map((step) => ("target" in step ? `${step.action} ${step.target.name}` : step.action));
}
