// Whether an object is at work, judged from its status.

import type { Loose } from "./json.js";

/** `waiting` says what is missing. `failed` is unlikely to mend without help, and says why. */
export type Readiness = { state: "ready" } | { state: "waiting" | "failed"; why: string };

export const READY: Readiness = { state: "ready" };
export const waiting = (why: string): Readiness => ({ state: "waiting", why });
export const failed = (why: string): Readiness => ({ state: "failed", why });

const UNSEEN = waiting("its controller has not seen the latest spec");

/**
 * Judges an object in API form.
 *
 * | kind | ready when |
 * |---|---|
 * | Deployment, StatefulSet, DaemonSet, ReplicaSet | its rollout is over and all its Pods are available |
 * | Pod | it is Ready, or has succeeded |
 * | Job | it is Complete |
 * | Service | it exists, and has an address if it is a LoadBalancer |
 * | PersistentVolumeClaim | it is not Lost: many claims bind only once a Pod uses them |
 * | CustomResourceDefinition, APIService | it is Established, or Available |
 * | any other | its `observedGeneration` is current and its `Ready` condition true, as far as it has them |
 */
export function readinessOf(object: object): Readiness {
  const { apiVersion = "", kind, metadata, ...rest }: Loose = object;
  const [spec, status, generation] = [rest.spec ?? {}, rest.status ?? {}, metadata?.generation ?? 0];
  if (metadata?.deletionTimestamp) return waiting("it is being deleted");
  const name = `${apiVersion.includes("/") ? apiVersion.split("/")[0] : ""}/${kind}`;
  const isWorkload =
    (name.startsWith("apps/") && kind !== "ControllerRevision") || name === "/ReplicationController";
  const observed = status.observedGeneration ?? (isWorkload ? 0 : undefined);
  if (observed < Math.max(generation, Number(isWorkload))) return UNSEEN;
  const judge = JUDGES[name] ?? (isWorkload ? replicaSet : undefined);
  return judge?.(spec, status) ?? custom(generation, status);
}

type Judge = (spec: Loose, status: Loose) => Readiness | undefined;

const replicaSet: Judge = (spec, status) =>
  lacks(status.availableReplicas, spec.replicas ?? 1, "available") ?? READY;

const JUDGES: Record<string, Judge> = {
  "apps/Deployment"(spec, status) {
    const [progress, refusal] = [condition(status, "Progressing"), condition(status, "ReplicaFailure")];
    if (progress?.reason === "ProgressDeadlineExceeded") return failed(words(progress, ""));
    // A quota or an admission policy refuses its Pods, which the counts alone would not tell.
    if (refusal?.status === "True") return waiting(words(refusal, "its Pods cannot be made"));
    return rollout(spec, status, 0);
  },
  "apps/StatefulSet"(spec, status) {
    const { type, rollingUpdate } = spec.updateStrategy ?? {};
    return rollout(spec, status, type === "OnDelete" ? Infinity : (rollingUpdate?.partition ?? 0));
  },
  "apps/DaemonSet"(spec, status) {
    const nodes = status.desiredNumberScheduled ?? 0;
    const toUpdate = spec.updateStrategy?.type === "OnDelete" ? 0 : nodes;
    const lack = lacks(status.updatedNumberScheduled, toUpdate, "updated");
    return lack ?? lacks(status.numberAvailable, nodes, "available") ?? READY;
  },
  "batch/Job"(_, status) {
    const failure = condition(status, "Failed");
    return failure?.status === "True" ? failed(words(failure, "it has failed")) : needs(status, "Complete");
  },
  "/Pod"(_, status) {
    if (status.phase === "Failed") return failed(words(status, "it has failed"));
    return status.phase === "Succeeded" ? READY : needs(status, "Ready");
  },
  "/Service": (spec, status) =>
    spec.type === "LoadBalancer" && !status.loadBalancer?.ingress?.length
      ? waiting("its load balancer has no address")
      : undefined,
  "/PersistentVolumeClaim": (_, status) =>
    status.phase === "Lost" ? failed("its volume is lost") : undefined,
  "apiextensions.k8s.io/CustomResourceDefinition": (_, status) => needs(status, "Established"),
  "apiregistration.k8s.io/APIService": (_, status) => needs(status, "Available"),
};

function rollout(spec: Loose, status: Loose, held: number): Readiness | undefined {
  const replicas = spec.replicas ?? 1;
  const old = status.replicas > replicas ? waiting("old Pods remain") : undefined;
  return lacks(status.updatedReplicas, replicas - held, "updated") ?? old ?? replicaSet(spec, status);
}

function custom(generation: number, status: Loose): Readiness {
  const [ready, stalled] = [condition(status, "Ready"), condition(status, "Stalled")];
  if (stalled?.status === "True") return failed(words(stalled, "it is Stalled"));
  if (!ready) return READY;
  return ready.observedGeneration < generation ? UNSEEN : needs(status, "Ready");
}

function condition({ conditions }: Loose, type: string): Loose {
  return Array.isArray(conditions) ? conditions.find((entry) => entry?.type === type) : undefined;
}

/** What a condition or a status says for itself. */
function words(of: Loose, otherwise: string): string {
  return of?.message || of?.reason || otherwise;
}

function needs(status: Loose, type: string): Readiness {
  const found = condition(status, type);
  return found?.status === "True" ? READY : waiting(words(found, `it is not ${type}`));
}

function lacks(have = 0, want: number, what: string): Readiness | undefined {
  return have < want ? waiting(`${have} of ${want} Pods are ${what}`) : undefined;
}
