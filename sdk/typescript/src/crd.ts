// Custom resources: one declaration gives the kind, its objects' type and its CRD.

import { decode, Mismatch } from "./decode.js";
import { HostError } from "./failure.js";
import { parseJson, type Loose } from "./json.js";
import type { ApiObject, Condition, Kind, Metadata } from "./kind.js";
import type { Keywords, Schema } from "./schema.js";

/** An object of a kind that `customResource` defines. */
export interface Custom<Spec, Status = object> {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
  /** What the user asks for, with its defaults. */
  spec: Spec;
  /** What earlier passes wrote, which at first is nothing. */
  status: Partial<Status> & { conditions?: Condition[]; observedGeneration?: number };
}

/** A column of `kubectl get`. */
export interface Column {
  name: string;
  type: "string" | "integer" | "number" | "boolean" | "date";
  /** Such as `.spec.image`. */
  jsonPath: string;
  description?: string;
  /** 1 shows it only with `-o wide`. */
  priority?: number;
}

interface Declaration<Spec, Status> {
  /** The group and the version, such as `example.com/v1`. */
  apiVersion: string;
  kind: string;
  /** False for a cluster-scoped kind. */
  namespaced?: boolean;
  spec: Schema<Spec>;
  /** The host adds `conditions` and `observedGeneration`. */
  status?: Schema<Status>;
  /** The name in URLs, where the usual English endings get it wrong. */
  plural?: string;
  shortNames?: string[];
  categories?: string[];
  /** `Age` stays, as the last. */
  columns?: Column[];
  /** Serves the `scale` subresource. An autoscaler needs `labelSelectorPath`. */
  scale?: { specReplicasPath: string; statusReplicasPath: string; labelSelectorPath?: string };
}

export interface CustomResource<T = unknown> extends Kind<T> {
  /** In API form, before the host adds its part of the status. */
  readonly crd: ApiObject;
  /** @internal From `withVersion`. */
  readonly conversions?: Conversion[];
}

/** Between one version of a kind and the one that is stored. */
interface Conversion {
  apiVersion: string;
  toStored(body: ApiObject): ApiObject;
  fromStored(body: ApiObject): ApiObject;
}

/** Declares a kind. List it in the plugin's `crds`, and the host installs it. */
export function customResource<Spec, Status = object>(
  declaration: Declaration<Spec, Status>,
): CustomResource<Custom<Spec, Status>> {
  const { apiVersion, kind, namespaced = true, shortNames, categories, columns = [], scale } = declaration;
  const [group, name] = apiVersion.split("/");
  const plural = declaration.plural ?? pluralOf(kind);
  const age = columns.some(({ name }) => name === "Age") ? [] : [AGE];
  const version = {
    name,
    served: true,
    storage: true,
    schema: { openAPIV3Schema: rootSchema(declaration.spec.openApi, declaration.status?.openApi) },
    ...(columns.length > 0 && { additionalPrinterColumns: [...columns, ...age] }),
    ...(scale && { subresources: { scale } }),
  };
  const crd = {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      names: { kind, plural, shortNames, categories },
      scope: namespaced ? "Namespaced" : "Cluster",
      versions: [version],
    },
  };
  return { apiVersion, kind, namespaced, crd };
}

const AGE: Column = { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" };

/** The column that shows the status of the condition of this type. */
export function conditionColumn(type: string): Column {
  return { name: type, type: "string", jsonPath: `.status.conditions[?(@.type=="${type}")].status` };
}

/** A CRD's name comes from this, so its result must never change. */
export function pluralOf(kind: string): string {
  const name = kind.toLowerCase();
  if (/([sxz]|[cs]h)$/.test(name)) return `${name}es`;
  return /[^aeiou]y$/.test(name) ? `${name.slice(0, -1)}ies` : `${name}s`;
}

function rootSchema(spec: Keywords, status?: Keywords): Keywords {
  // Either way a stored object has a spec, with all its defaults.
  const isNeeded = ["required", "oneOf", "anyOf", "allOf", "x-kubernetes-validations"].some(
    (key) => key in spec,
  );
  return {
    type: "object",
    description: spec.description,
    ...(isNeeded && { required: ["spec"] }),
    properties: {
      spec: isNeeded ? spec : { default: {}, ...spec },
      status: status && withoutDefaults(status),
    },
  };
}

/** The server would fill these in on every read, and the status would never be as the plan has it. */
function withoutDefaults({ default: _, ...schema }: Keywords): Keywords {
  for (const key of ["items", "additionalProperties"]) {
    if (typeof schema[key] === "object") schema[key] = withoutDefaults(schema[key]);
  }
  if (schema.properties) {
    const fields = Object.entries<Keywords>(schema.properties);
    schema.properties = Object.fromEntries(fields.map(([name, field]) => [name, withoutDefaults(field)]));
  }
  return schema;
}

/** Reads an object from the host. One of a declared kind is checked against its schema. */
export function readObject(kind: Kind<unknown>, text: string): Loose {
  const object: Loose = parseJson(text);
  const schema = (kind as Partial<CustomResource>).crd?.spec.versions[0].schema.openAPIV3Schema;
  if (!schema) return object;
  try {
    object.spec = decode(schema.properties.spec, object.spec ?? {}, "spec", false);
  } catch (error) {
    if (!(error instanceof Mismatch)) throw error;
    throw new HostError(
      "Undecodable",
      `${kind.kind} ${object.metadata?.name} cannot be decoded: ${error.message}`,
    );
  }
  object.status ??= {};
  return object;
}
