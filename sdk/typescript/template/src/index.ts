// Keeps a ConfigMap with a greeting for each MyOperator.

import { child, conditionColumn, controller, customResource, plugin, s } from "homeostat-sdk";
import { ConfigMap } from "homeostat-sdk/kinds";

// The CRD and the parent's type both come from this.
const resource = customResource({
  apiVersion: "my-operator.example.com/v1",
  kind: "MyOperator",
  spec: s.object({
    who: s.string({ minLength: 1 }).describe("Whom to greet."),
  }),
  columns: [conditionColumn("Ready")],
});

const main = controller({
  name: "main",
  parent: resource,
  owns: [ConfigMap],

  // The children that a parent should have. The host creates, repairs and removes them.
  desire(parent) {
    const greeting = `Hello, ${parent.spec.who}`;
    return [child(ConfigMap, parent.metadata.name, { data: { greeting } })];
  },

  // What to do about the difference between that and the cluster.
  reconcile(_parent, diff) {
    return diff.converge().condition(diff.ready());
  },
});

export default plugin({ name: "my-operator", version: "0.1.0", crds: [resource], controllers: [main] });
