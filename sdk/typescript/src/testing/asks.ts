// What the manifest lets one controller touch. The host asks the grant too, which the harness does not know.

import { HostError } from "../failure.js";
import { isKind, nameOf, type ApiObject, type Kind, type ObjectRef } from "../kind.js";
import type { Controller, Definition, Owns } from "../plugin.js";

type Verb = "own" | "read" | "patch" | "delete" | "evict";

export const denied = (what: string) =>
  new HostError("Denied", `the plugin's manifest does not ask to ${what}`);

/** The CRD of one of the plugin's own kinds. */
export function crdOf({ crds = [] }: Definition, { apiVersion, kind }: Kind<unknown>): ApiObject | undefined {
  const all: ApiObject[] = crds.map((item) => item.crd ?? item);
  return all.find(({ spec }) => spec.names.kind === kind && apiVersion.startsWith(`${spec.group}/`));
}

export class Asks {
  /** The namespace that every entry reaches. */
  home: string | undefined;
  readonly #entries: Record<Verb, Owns[]>;

  constructor(definition: Definition, { owns = [] }: Controller) {
    const { controllers = [], reads = [], changes = [] } = definition;
    const parents = controllers.map(({ parent }) => parent).filter((kind) => crdOf(definition, kind));
    const having = (verb: Verb) => changes.filter(({ verbs }) => verbs.some((one) => one === verb));
    this.#entries = {
      own: owns,
      read: [...parents, ...reads, ...changes],
      patch: [...parents, ...having("patch")],
      delete: [...parents, ...having("delete")],
      evict: having("evict"),
    };
  }

  entries(verb: Verb, kind: Kind<unknown>): Owns[] {
    return this.#entries[verb].filter((entry) => isKind(entry, kind));
  }

  /** An empty name stands for any object of the kind in that namespace. */
  allows(verb: Verb, target: ObjectRef): boolean {
    return this.#reaching(verb, target).some(
      ({ names }) => !target.name || !names?.length || names.includes(target.name),
    );
  }

  check(verb: Verb, target: ObjectRef): void {
    if (this.allows(verb, target)) return;
    const kind = `${target.kind} (${target.apiVersion})`;
    if (this.entries(verb, target).length === 0) throw denied(`${verb} ${kind}`);
    throw denied(
      this.#reaching(verb, target).length > 0
        ? `${verb} ${nameOf(target, this.home)}. Add it to the entry's names`
        : `${verb} ${kind} in ${target.namespace}. Add that to the entry's namespaces`,
    );
  }

  #reaching(verb: Verb, target: ObjectRef): Owns[] {
    return this.entries(verb, target).filter(
      ({ namespaces = [] }) =>
        namespaces.includes("*") || [undefined, this.home, ...namespaces].includes(target.namespace),
    );
  }
}
