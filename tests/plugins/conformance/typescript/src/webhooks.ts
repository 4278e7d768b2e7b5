// The plugin under `webhooks: true`.

import { customResource, s, Verdict, webhook, withVersion, type Definition } from "homeostat-sdk";
import { ConfigMap, Pod } from "homeostat-sdk/kinds";

const Coarse = customResource({
  apiVersion: "conformance.homeostat.dev/v1",
  kind: "Gauge",
  spec: s.object({ metres: s.int32(), note: s.string().optional() }),
});

const Fine = customResource({
  apiVersion: "conformance.homeostat.dev/v2",
  kind: "Gauge",
  spec: s.object({ millimetres: s.int32(), note: s.string().optional() }),
});

const Gauge = withVersion(Fine, Coarse, {
  deprecated: "use v2",
  toStored({ metadata, spec: { metres, note } }) {
    const { rest = "0", ...annotations } = metadata.annotations ?? {};
    return {
      metadata: { ...metadata, annotations },
      spec: { millimetres: metres * 1000 + Number(rest), note },
    };
  },
  fromStored({ metadata, spec: { millimetres, note } }) {
    const rest = millimetres % 1000;
    if (rest) metadata.annotations = { ...metadata.annotations, rest: String(rest) };
    return { metadata, spec: { metres: (millimetres - rest) / 1000, note } };
  },
});

const inject = webhook({
  name: "inject",
  kind: Pod,
  operations: ["CREATE"],
  selector: "conformance",
  failurePolicy: "Ignore",
  reinvoke: true,
  mutate({ spec }, { user }, pass) {
    const image = pass.get(ConfigMap, "sidecar")?.data?.image;
    if (!image || !spec) return Verdict.deny("no sidecar");
    for (const container of spec.containers) container.image = image;
    if (spec.containers.every(({ name }) => name !== "sidecar"))
      spec.containers.unshift({ name: "sidecar", image });
    return Verdict.admit(`injected for ${user}`);
  },
});

const judge = webhook({
  name: "judge",
  kind: Gauge,
  operations: ["CREATE", "UPDATE", "DELETE"],
  namespaceSelector: "!unjudged",
  validate({ spec }, { operation, old, dryRun }) {
    if (spec.note === "boom") throw new Error("boom in judge");
    if (spec.note === "keep" && operation === "DELETE") return Verdict.deny("it is kept");
    const before = old()?.spec.millimetres ?? 0;
    if (spec.millimetres < before) return Verdict.deny(`it may not shrink from ${before}`);
    return dryRun ? Verdict.admit("only a dry run") : Verdict.admit();
  },
});

export function withWebhooks(greeting: string): Definition {
  return {
    name: "conformance",
    version: greeting,
    crds: [Gauge],
    reads: [ConfigMap],
    webhooks: [inject, judge],
  };
}
