// Calls the hooks in `desire`, and turns the rest of their response into a plan.

import { copy, type Loose } from "../json.js";
import type { ApiObject, Kind, Live } from "../kind.js";
import type { Pass } from "../pass.js";
import { Plan } from "../plan.js";
import type { Controller, Reads } from "../plugin.js";
import type { Definition, ParentRule } from "./definition.js";
import { grouped, related } from "./objects.js";
import { checked } from "./response.js";
import { stepsFor } from "./rolling.js";
import { meets } from "../selector.js";

/** A function from a request's body to its response's, both as plain JSON values. */
export type Hook = (request: Loose) => object | Promise<object>;

/** Exactly those that the controller's `spec.hooks` names. */
export interface Hooks {
  sync?: Hook;
  finalize?: Hook;
  customize?: Hook;
}

type Name = keyof Hooks;

export function checkHooks({ spec }: Definition, hooks: Hooks): void {
  for (const name of ["sync", "finalize", "customize"] as const) {
    const declared = spec.hooks?.[name];
    if (declared && !hooks[name])
      throw new Error(`the controller has spec.hooks.${name}: give its function as ${name}`);
    if (!declared && hooks[name])
      throw new Error(`a ${name} function is given: add spec.hooks.${name} to the controller`);
    if (!["v1", "v2"].includes(versionOf(spec, name))) {
      throw new Error(`spec.hooks.${name}.version is ${declared.version}, and must be v1 or v2`);
    }
  }
}

const versionOf = (spec: Loose, name: Name): string => spec.hooks?.[name]?.version || "v1";

export function controllerFor(
  rule: ParentRule,
  definition: Definition,
  hooks: Hooks,
  reads: Reads[],
): Controller {
  const { controller, spec, isDecorator, children: rules } = definition;
  /** What each pass's hook answered, from `desire` until `reconcile`. */
  const responses = new WeakMap<Pass, Loose>();

  async function call(name: Name, request: object): Promise<Loose> {
    const hook = hooks[name];
    // Both are copied, as they would be on their way over HTTP.
    return checked(name, hook ? copy((await hook(copy(request))) ?? null) : {}, definition);
  }

  async function requestFor(name: Name, parent: object, pass: Pass) {
    const version = versionOf(spec, name);
    const wanted: Loose[] = (await call("customize", { controller, parent })).relatedResources ?? [];
    const found = wanted.map((one): [Kind, Live<ApiObject>[]] => {
      const kind = definition.kindOf(one);
      return [kind, related(one, kind, versionOf(spec, "customize"), reads, pass)];
    });
    const children = grouped(
      rules.map(({ kind }) => [kind, pass.children(kind)]),
      version,
      rule.kind,
    );
    return {
      controller,
      related: grouped(found, version, rule.kind),
      finalizing: name === "finalize",
      ...(isDecorator && { object: parent, attachments: children }),
      ...((!isDecorator || version === "v2") && { parent, children }),
    };
  }

  return {
    name: rule.controller,
    parent: { ...rule.kind, selector: rule.labels, status: true },
    finalize: hooks.finalize !== undefined,
    owns: rules.map(({ kind, update }) => ({
      ...kind,
      options: { update },
      ...(kind.namespaced && !rule.kind.namespaced && { namespaces: ["*"] }),
    })),

    async desire(parent, pass) {
      const isSelected = meets(rule.annotations, parent.metadata.annotations);
      const name = isSelected && pass.phase === "active" ? "sync" : "finalize";
      const hasChildren = () => rules.some(({ kind }) => pass.children(kind).length > 0);
      if (name === "finalize" && !(hooks.finalize && (isSelected || hasChildren()))) return [];
      const response = await call(name, await requestFor(name, parent, pass));
      responses.set(pass, response);

      const children: ApiObject[] = response[definition.childrenKey] ?? [];
      for (const child of spec.generateSelector ? children : []) {
        child.metadata = {
          ...child.metadata,
          labels: { ...child.metadata?.labels, "controller-uid": parent.metadata.uid },
        };
      }
      return children;
    },

    reconcile(parent, diff, pass) {
      const response = responses.get(pass);
      if (!response) return diff.converge();
      const plan = new Plan()
        .step(...stepsFor(diff.changes, rules, pass))
        .finished(Boolean(response.finalized));
      if (response.status || !isDecorator) plan.status(response.status ?? {});
      const metadata = isDecorator && changedMetadata(parent, response);
      if (metadata) plan.push({ action: "patch", target: pass.parent, format: "merge", body: { metadata } });
      for (const seconds of [response.resyncAfterSeconds, spec.resyncPeriodSeconds]) {
        if (seconds > 0) plan.againInMs(seconds * 1000);
      }
      return plan;
    },
  };
}

function changedMetadata({ metadata }: Loose, response: Loose): object | undefined {
  const parts = ["labels", "annotations"].flatMap((part) => {
    const had = new Map(Object.entries(metadata[part] ?? {}));
    const changed = Object.entries(response[part] ?? {}).filter(
      ([key, value]) => (had.get(key) ?? null) !== value,
    );
    return changed.length > 0 ? [[part, Object.fromEntries(changed)]] : [];
  });
  return parts.length > 0 ? Object.fromEntries(parts) : undefined;
}
