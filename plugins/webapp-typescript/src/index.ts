// A Deployment and a Service for each WebApp.

import { child, controller, plugin } from "homeostat-sdk";
import { Deployment, Service } from "homeostat-sdk/kinds";

import { WebApp } from "./api.js";

const webapp = controller({
  name: "webapp",
  parent: { ...WebApp, ignoreStatus: true },
  owns: [Deployment, Service],

  desire({ metadata: { name }, spec }) {
    const { image, replicas, port } = spec;
    const resources = spec.resources ?? undefined;
    const labels = { "app.kubernetes.io/name": "webapp", "app.kubernetes.io/instance": name };
    const env = Object.keys(spec.env)
      .sort()
      .map((name) => ({ name, value: spec.env[name] }));
    const container = { name: "web", image, ports: [{ name: "http", containerPort: port }], env, resources };
    const template = { metadata: { labels }, spec: { containers: [container] } };
    const ports = [{ name: "http", port, targetPort: port }];
    return [
      child(Deployment, name, {
        metadata: { labels },
        spec: { replicas, selector: { matchLabels: labels }, template },
      }),
      child(Service, name, { metadata: { labels }, spec: { selector: labels, ports } }),
    ];
  },

  reconcile(app, diff, pass) {
    const readyReplicas = pass.get(Deployment, app.metadata.name)?.status?.readyReplicas ?? 0;
    return diff.converge().status({ readyReplicas }).condition(diff.ready());
  },
});

export default plugin({ name: "webapp", version: "1.0.0", crds: [WebApp], controllers: [webapp] });
