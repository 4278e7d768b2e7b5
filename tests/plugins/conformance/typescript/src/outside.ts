// The plugin under `outside`.

import {
  action,
  child,
  controller,
  Failure,
  generatedSecret,
  type Definition,
  type Pass,
} from "homeostat-sdk";
import { ConfigMap, Secret } from "homeostat-sdk/kinds";

const order = action({
  name: "order",
  async run({ url }: { url: string }, { key }) {
    const response = await fetch(url, { method: "POST", headers: { "idempotency-key": key }, body: "one" });
    if (response.status !== 200) throw new Failure("Refused", `the service said ${response.status}`);
    return { key: await response.text() };
  },
});

async function ask(url: string, init?: RequestInit): Promise<string> {
  const response = await fetch(url, { ...init, headers: { "x-trial": "1" } });
  return `${response.status} ${response.headers.get("x-answer") ?? ""} ${await response.text()}`;
}

function talk(pass: Pass, port: number): string {
  const connection = pass.connect("127.0.0.1", port);
  connection.write("STARTTLS\n");
  const plain = connection.readLine();
  connection.startTls({ serverName: "db.test" });
  connection.write("ping\n");
  const secure = connection.readLine();
  connection.close();
  return `${plain} ${secure}`;
}

const errand = (port: number) =>
  controller({
    name: "errand",
    parent: { ...ConfigMap, selector: "errand" },
    owns: [Secret],

    async desire({ metadata: { name }, data = {} }, pass) {
      if (data.case === "order") {
        const [secret, result] = [generatedSecret(pass, name), pass.result(order)];
        return secret.fill(result && { report: result.key }) ? [secret.child] : [];
      }
      let report;
      try {
        const init = data.case === "post" ? { method: "POST", body: "one" } : {};
        report = data.case === "talk" ? talk(pass, port) : await ask(data.url ?? "", init);
      } catch (error) {
        report = `error: ${(error as Error).message}`;
      }
      return [child(Secret, name, { stringData: { report } })];
    },

    reconcile({ metadata: { name }, data = {} }, diff, pass) {
      const plan = diff.converge().metric("errands", 1, { case: data.case ?? "" });
      const isDue = data.case === "order" && !diff.child(Secret, name) && !pass.result(order);
      return isDue ? plan.step(order.step({ url: data.url ?? "" })) : plan;
    },
  });

export function withOutside(greeting: string, port: number): Definition {
  const to = ["127.0.0.1"];
  return {
    name: "conformance",
    version: greeting,
    controllers: [errand(port)],
    probes: [
      { protocol: "http", to, methods: ["GET"] },
      { protocol: "tcp", to, ports: [port], secrets: ["ca"], tls: { ca: "ca" } },
    ],
    calls: [
      {
        protocol: "http",
        to,
        methods: ["POST"],
        secrets: ["token"],
        credentials: { secret: "token", as: "bearer" },
      },
    ],
    actions: [order],
    metrics: [
      {
        name: "errands",
        type: "gauge",
        help: "Errands by case.",
        labels: { case: ["get", "post", "talk", "order"] },
      },
    ],
  };
}
