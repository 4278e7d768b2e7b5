// A plan with every action.

import { Plan, type Pass } from "homeostat-sdk";
import { ConfigMap, Pod } from "homeostat-sdk/kinds";

export function actions(pass: Pass): Plan {
  const map = (name: string) => pass.target(ConfigMap, name);
  const target = pass.target(Pod, "p");
  const body = { metadata: { labels: { a: "b" } } };
  const plan = new Plan();
  const first = plan.push({ action: "apply", target: map("a"), label: "first" });
  const second = plan.push({ action: "adopt", target: map("b"), after: [first] });
  return plan
    .step(
      { action: "release", target: map("c"), after: [first, second] },
      { action: "delete", target: map("d"), ifUnchanged: true, propagation: "Foreground" },
      { action: "evict", target, gracePeriodSeconds: 5 },
      { action: "patch", target, format: "apply", body },
      {
        action: "patch",
        target,
        format: "merge",
        subresource: "status",
        body: { status: { message: null } },
      },
      { action: "patch", target, format: "strategic", body },
      { action: "patch", target, format: "json-patch", body: [{ op: "remove", path: "/metadata/labels/a" }] },
      {
        action: "call",
        request: { type: "http", method: "PUT", url: "https://api.example.com/v1", body: "on" },
        label: "call",
      },
      { action: "emit", reason: "Tried", message: "normal" },
      { action: "emit", reason: "Tried", message: "warning", warning: true },
      { action: "extension", name: "future", arguments: { a: 1 } },
    )
    .againInMs(90_000)
    .finished()
    .condition({ type: "Tried", status: true, reason: "Done", message: "all steps" });
}
