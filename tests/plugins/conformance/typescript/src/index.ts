// The conformance plugin, as the README two folders up specifies it.

import { child, controller, customResource, Failure, Plan, plugin, s } from "homeostat-sdk";
import { ConfigMap, Pod, Secret } from "homeostat-sdk/kinds";

import { actions } from "./actions.js";
import { withOutside } from "./outside.js";
import * as reports from "./reports.js";
import { web } from "./web.js";
import { withWebhooks } from "./webhooks.js";

const Trial = customResource({
  apiVersion: "conformance.homeostat.dev/v1",
  kind: "Trial",
  spec: s.object({ case: s.string(), big: s.int64().optional(), payload: s.anyObject().optional() }),
  status: s.object({ report: s.anyObject<object>().optional() }),
});

const plain = controller({
  name: "plain",
  parent: { ...Secret, selector: "conformance=plain" },
  owns: [{ ...ConfigMap, options: { update: "hold" } }],
  desire: (secret) => [child(ConfigMap, secret.metadata.name, { data: { a: "b" } })],
});

const trial = (greeting: string) =>
  controller({
    name: "trial",
    parent: Trial,
    owns: [ConfigMap],
    finalize: true,

    desire({ spec }, pass) {
      switch (spec.case) {
        case "children":
          return [
            child(ConfigMap, "plain", { data: { text: 'héllo "wörld" ☃ 😀\n' } }),
            child(
              ConfigMap,
              "tuned",
              {},
              {
                update: "recreate",
                ignore: [".data.seed"],
                keep: true,
                adopt: true,
                force: false,
                disposable: true,
              },
            ),
            child(ConfigMap, "once", {}, { update: "create-only", wave: 2 }),
          ];
        case "integers":
          return [{ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "big" }, payload: spec.payload }];
        case "fail-backoff":
          throw new Failure("Flaky", "try again");
        case "fail-on-change":
          throw Failure.invalid("mend the spec");
        case "fail-host":
          pass.get(Secret, "token", "other");
          return [];
        case "panic-desire":
          throw new Error("boom in desire");
        default:
          return [];
      }
    },

    // Asynchronous, where `desire` is not, so that both forms run in a component.
    async reconcile({ spec }, diff, pass) {
      const report = (report: object) => new Plan().status({ report });
      switch (await Promise.resolve(spec.case)) {
        case "diff":
          return report({ phase: pass.phase, changes: diff.changes.map(reports.change) });
        case "observe":
          return report({ greeting, ...reports.observe(pass) });
        case "probe":
          return report({ replies: reports.probe(pass) });
        case "web":
          return report(await web());
        case "chance":
          return report(reports.chance());
        case "integers":
          return report({ big: spec.big, payload: spec.payload, found: pass.get(ConfigMap, "present") });
        case "actions":
          return actions(pass);
        case "fail-after":
          throw new Failure("Busy", "try later", {
            retry: { afterMs: 2500 },
            status: { report: { busy: true } },
          });
        case "panic-reconcile":
          throw new Error("boom in reconcile");
        default:
          return new Plan();
      }
    },
  });

const Config = s.object({
  greeting: s.string().default("hello"),
  webhooks: s.boolean().default(false),
  outside: s.object({ tcpPort: s.int32() }).optional(),
});

export default plugin(Config, ({ greeting, webhooks, outside }) => {
  if (greeting === "") throw Failure.invalid("greeting is empty");
  if (webhooks) return withWebhooks(greeting);
  if (outside) return withOutside(greeting, outside.tcpPort);
  return {
    name: "conformance",
    version: greeting,
    crds: [Trial],
    controllers: [trial(greeting), plain],
    reads: [{ ...Secret, namespaces: ["other"], names: ["token"] }],
    changes: [{ ...Pod, verbs: ["patch", "delete", "evict"], subresources: ["status"] }],
    probes: [
      {
        protocol: "http",
        to: ["own/services"],
        ports: [80],
        methods: ["POST"],
        paths: ["/ask"],
        secrets: ["token"],
      },
      { protocol: "tcp", to: ["own/pods"] },
      { protocol: "exec", to: ["own/pods"], commands: [["cat", "-"]] },
    ],
    calls: [{ protocol: "https", to: ["api.example.com"] }],
  };
});
