// Reads the controllers' YAML.

import type { Update } from "../child.js";
import { pluralOf } from "../crd.js";
import { stringifyJson, type Loose } from "../json.js";
import type { ApiObject, Kind } from "../kind.js";
import * as builtIn from "../kinds.js";
import { requirementsOf, toText, type Requirement } from "../selector.js";

const METHODS: Record<string, Update> = { OnDelete: "create-only", InPlace: "apply", Recreate: "recreate" };
const ROLLING: Record<string, Update> = { RollingInPlace: "hold", RollingRecreate: "hold" };

export interface ParentRule {
  /** For a decorator, which may have several. */
  resource: string | undefined;
  kind: Kind;
  labels: string | undefined;
  annotations: Requirement[];
}

export interface ChildRule {
  kind: Kind;
  method: string;
  update: Update;
  checks: { type: string; status?: string; reason?: string }[];
}

export interface Definition {
  name: string;
  controller: ApiObject;
  spec: Loose;
  isDecorator: boolean;
  childrenKey: "children" | "attachments";
  parents: ParentRule[];
  children: ChildRule[];
  /** The kind of a rule's `apiVersion` and `resource`. */
  kindOf(rule: Loose): Kind;
}

export function read(documents: Loose[], more: Record<string, Kind<unknown>>) {
  if (!Array.isArray(documents)) throw new TypeError("give the YAML's documents as a list of parsed objects");
  const found = documents.filter((one) => ["CompositeController", "DecoratorController"].includes(one?.kind));
  if (found.length === 0) throw new Error("the YAML holds no CompositeController or DecoratorController");
  const crds: ApiObject[] = documents.filter((one) => one?.kind === "CustomResourceDefinition");
  const kindOf = resolver(crds, more);
  return { definitions: found.map((controller) => definitionOf(controller, kindOf)), crds };
}

function definitionOf(controller: ApiObject, kindOf: Definition["kindOf"]): Definition {
  const name = controller.metadata?.name ?? "";
  const spec = controller.spec ?? {};
  const isDecorator = controller.kind === "DecoratorController";
  const parent = (rule: Loose): ParentRule => ({
    kind: kindOf(rule),
    resource: isDecorator ? rule.resource : undefined,
    labels: toText(rule.labelSelector) || undefined,
    annotations: requirementsOf(rule.annotationSelector, "matchAnnotations"),
  });
  const child = (rule: Loose): ChildRule => {
    const [kind, method] = [kindOf(rule), rule.updateStrategy?.method || "OnDelete"];
    const methods = isDecorator ? METHODS : { ...METHODS, ...ROLLING };
    const update = Object.hasOwn(methods, method) && methods[method];
    if (!update) {
      throw new Error(
        `${rule.resource}: the update method ${method} is not one of ${Object.keys(methods).join(", ")}`,
      );
    }
    return { kind, method, update, checks: rule.updateStrategy?.statusChecks?.conditions ?? [] };
  };
  const parents = (isDecorator ? (spec.resources ?? []) : [spec.parentResource]).map(parent);
  const children = ((isDecorator ? spec.attachments : spec.childResources) ?? []).map(child);
  const childrenKey = isDecorator ? "attachments" : "children";
  return { name, controller, spec, isDecorator, childrenKey, parents, children, kindOf };
}

function resolver(crds: Loose[], more: Record<string, Kind<unknown>>): Definition["kindOf"] {
  const keyOf = (apiVersion: string, plural: string) => apiVersion.replace(/[^/]*$/, "") + plural;
  const known = new Map<string, Omit<Kind<unknown>, "apiVersion">>();
  for (const kind of Object.values(builtIn)) {
    known.set(keyOf(kind.apiVersion, kind === builtIn.Endpoints ? "endpoints" : pluralOf(kind.kind)), kind);
  }
  for (const { spec } of crds) {
    known.set(`${spec?.group}/${spec?.names?.plural}`, {
      kind: spec?.names?.kind,
      namespaced: spec?.scope !== "Cluster",
    });
  }
  for (const [plural, kind] of Object.entries(more)) known.set(keyOf(kind.apiVersion, plural), kind);

  return (rule) => {
    const { apiVersion, resource } = rule ?? {};
    if (typeof apiVersion !== "string" || typeof resource !== "string") {
      throw new Error(`a resource rule needs an apiVersion and a resource, and is ${stringifyJson(rule)}`);
    }
    const found = known.get(keyOf(apiVersion, resource));
    if (found) return { apiVersion, kind: found.kind, namespaced: found.namespaced ?? true };
    const advice = `add its CRD to the YAML, or give kinds: { ${resource}: { apiVersion: "${apiVersion}", kind: "TheKind" } }`;
    throw new Error(`the kind of ${resource} in ${apiVersion} is not known: ${advice}`);
  };
}
