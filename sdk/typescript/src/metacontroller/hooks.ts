// Calls the hooks in `desire`, and turns the rest of their response into a plan.

import { copy, type Loose } from "../json.js";
import { isKind, type ApiObject, type Kind, type Live } from "../kind.js";
import type { Pass } from "../pass.js";
import { Plan } from "../plan.js";
import type { Controller, Reads } from "../plugin.js";
import { meets } from "../selector.js";
import type { Definition, ParentRule } from "./definition.js";
import { grouped, related } from "./objects.js";
import { checked } from "./response.js";
import { stepsFor } from "./rolling.js";
import { desired, firstSteps, observed } from "./takeover.js";

/** A function from a request's body to its response's, both as plain JSON values. */
export type Hook = (request: Loose) => object | Promise<object>;

/** Exactly those that the controller's `spec.hooks` names. */
export interface Hooks {
  sync?: Hook;
  finalize?: Hook;
  customize?: Hook;
}

type Name = keyof Hooks;

export function checkHooks({ name: controller, spec }: Definition, hooks: Hooks): void {
  for (const name of ["sync", "finalize", "customize"] as const) {
    const declared = spec.hooks?.[name];
    if (declared && !hooks[name])
      throw new Error(`${controller} has spec.hooks.${name}: give its function as ${name}`);
    if (!declared && hooks[name])
      throw new Error(`a ${name} function is given: add spec.hooks.${name} to ${controller}`);
    if (!["v1", "v2"].includes(versionOf(spec, name))) {
      throw new Error(`spec.hooks.${name}.version is ${declared.version}, and must be v1 or v2`);
    }
  }
}

const versionOf = (spec: Loose, name: Name): string => spec.hooks?.[name]?.version || "v1";

export function controllerFor(
  controllerName: string,
  rule: ParentRule,
  definition: Definition,
  hooks: Hooks,
  reads: Reads[],
): Controller {
  const { controller, spec, isDecorator, children: rules } = definition;
  /** The children that each pass's hook saw and what it answered, from `desire` until `reconcile`. */
  const calls = new WeakMap<Pass, { seen: ApiObject[]; response: Loose }>();

  async function call(name: Name, request: object): Promise<Loose> {
    const hook = hooks[name];
    // Both are copied, as they would be on their way over HTTP.
    return checked(name, hook ? copy((await hook(copy(request))) ?? null) : {}, definition);
  }

  async function requestFor(name: Name, parent: object, seen: Live<ApiObject>[], pass: Pass) {
    const version = versionOf(spec, name);
    const wanted: Loose[] = (await call("customize", { controller, parent })).relatedResources ?? [];
    const found = wanted.map((one): [Kind, Live<ApiObject>[]] => {
      const kind = definition.kindOf(one);
      return [kind, related(one, kind, versionOf(spec, "customize"), reads, pass)];
    });
    const children = grouped(
      rules.map(({ kind }) => [kind, seen.filter((child) => isKind(child, kind))]),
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
    name: controllerName,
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
      const seen = observed(definition, pass);
      if (name === "finalize" && !(hooks.finalize && (isSelected || seen.length > 0))) return [];
      const response = await call(name, await requestFor(name, parent, seen, pass));
      calls.set(pass, { seen, response });

      const children: ApiObject[] = response[definition.childrenKey] ?? [];
      for (const child of spec.generateSelector ? children : []) {
        child.metadata = {
          ...child.metadata,
          labels: { ...child.metadata?.labels, "controller-uid": parent.metadata.uid },
        };
      }
      return desired(children, seen, definition, pass);
    },

    reconcile(parent, diff, pass) {
      const called = calls.get(pass);
      if (!called) return diff.converge();
      const { seen, response } = called;
      const first = firstSteps(diff.changes, seen, pass);
      if (first.length > 0) return new Plan().step(...first);
      const plan = new Plan().step(...stepsFor(diff.changes, rules)).finished(Boolean(response.finalized));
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
