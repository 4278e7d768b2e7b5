// Names for kinds and for objects, and the parts that all objects share.

import type { ObjectMeta } from "kubernetes-types/meta/v1.js";

import type { Loose } from "./json.js";

declare const objects: unique symbol;

/** A kind whose objects are of type `T`. `homeostat-sdk/kinds` has the built-in ones. */
export interface Kind<T = ApiObject> {
  /** Such as `apps/v1`. */
  readonly apiVersion: string;
  /** Such as `Deployment`. */
  readonly kind: string;
  /** False for a cluster-scoped kind. */
  readonly namespaced?: boolean;
  readonly [objects]?: T;
}

/** An object in API form, of any kind. */
export interface ApiObject {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
  [field: string]: Loose;
}

export type Metadata = ObjectMeta & { name: string };

/** An object as the cluster has it, with a name. */
export type Live<T> = T & { apiVersion: string; kind: string; metadata: Metadata };

/** The objects of a kind, as in `ObjectOf<typeof WebApp>`. */
export type ObjectOf<K> = K extends Kind<infer T> ? Live<T> : never;

/** One object. `pass.target` names one beside the parent. */
export interface ObjectRef {
  apiVersion: string;
  kind: string;
  /** Absent for a cluster-scoped object. */
  namespace?: string | undefined;
  name: string;
}

/** One entry of `status.conditions`. The host keeps its time and its generation. */
export interface Condition {
  type: string;
  status: "True" | "False" | "Unknown";
  /** CamelCase, for machines. */
  reason: string;
  message: string;
  lastTransitionTime?: string;
  observedGeneration?: number;
}

export function isKind(a: Kind<unknown>, b: Kind<unknown>): boolean {
  return a.apiVersion === b.apiVersion && a.kind === b.kind;
}

export function refOf({ apiVersion, kind, metadata }: ApiObject): ObjectRef {
  return { apiVersion, kind, namespace: metadata.namespace, name: metadata.name ?? "" };
}

export function keyOf({ apiVersion, kind, namespace, name }: ObjectRef): string {
  return [apiVersion, kind, namespace, name].join("\0");
}

/** Where a parent's children go. A Namespace is its own. */
export function homeOf(parent: ObjectRef): string | undefined {
  return isKind(parent, { apiVersion: "v1", kind: "Namespace" }) ? parent.name : parent.namespace;
}

/** For a message. It has the namespace only where that is not `home`. */
export function nameOf({ kind, namespace, name }: ObjectRef, home: string | undefined): string {
  return `${kind} ${namespace && namespace !== home ? `${namespace}/` : ""}${name}`;
}

/** The item that is `asked` for. With no namespace that is the one at `home`, or else the only one. */
export function pick<T>(
  items: readonly T[],
  targetOf: (item: T) => ObjectRef,
  asked: ObjectRef,
  home: string | undefined,
): T | undefined {
  const namesakes = items.filter(
    (item) => isKind(targetOf(item), asked) && targetOf(item).name === asked.name,
  );
  const exact = namesakes.find((item) => targetOf(item).namespace === (asked.namespace ?? home));
  if (exact || asked.namespace !== undefined) return exact;
  if (namesakes.length <= 1) return namesakes[0];
  const places = namesakes.map((item) => targetOf(item).namespace).join(", ");
  throw new Error(
    `there is a ${asked.kind} named ${asked.name} in each of ${places}: give the namespace too`,
  );
}
