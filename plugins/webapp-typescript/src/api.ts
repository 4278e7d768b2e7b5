// The WebApp resource. Its CRD and its objects' type both come from this.

import { conditionColumn, customResource, s } from "homeostat-sdk";

const spec = s.object({
  image: s.string({ minLength: 1 }).describe("The container image to run."),
  replicas: s.int32({ minimum: 0 }).default(1).describe("How many Pods to run."),
  port: s
    .int32({ minimum: 1, maximum: 65535 })
    .default(80)
    .describe("The port that the container listens on, and the Service's port."),
  env: s.record(s.string()).default({}).describe("The container's environment variables."),
  resources: s.resources().nullable().optional().describe("The container's requests and limits."),
});

export const WebApp = customResource({
  apiVersion: "examples.homeostat.dev/v1",
  kind: "WebApp",
  spec: spec.describe("A web application: one container, run by a Deployment and reached through a Service."),
  status: s.object({ readyReplicas: s.int64().describe("How many Pods are ready.") }),
  columns: [
    conditionColumn("Ready"),
    { name: "Replicas", type: "integer", jsonPath: ".spec.replicas" },
    { name: "Available", type: "integer", jsonPath: ".status.readyReplicas" },
    { name: "Image", type: "string", jsonPath: ".spec.image" },
  ],
});
