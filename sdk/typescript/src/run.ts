// The two halves of a pass, an action and a conversion, as the component and the harness both run them.

import type { Child } from "./child.js";
import { readObject, type CustomResource } from "./crd.js";
import { Diff, toChange, type Reported } from "./diff.js";
import { Failure, HostError } from "./failure.js";
import { isMap, stringifyJson, type Loose } from "./json.js";
import { refOf, type ApiObject } from "./kind.js";
import { Pass, type Host, type Phase } from "./pass.js";
import { Plan, type Decision } from "./plan.js";
import type { Controller, Definition } from "./plugin.js";
import type { Webhook } from "./webhook.js";

/** A pass between `desire` and `reconcile`. */
export interface Desired {
  children: Child[];
  reconcile(diff: Reported[]): Promise<Decision>;
}

export function controllerOf({ controllers }: Definition, name: string): Controller {
  const found = controllers?.find((controller) => controller.name === name);
  if (!found) throw new Failure("NoController", `the plugin has no controller named ${name}`);
  return found;
}

export function webhookOf({ webhooks }: Definition, name: string): Webhook {
  const found = webhooks?.find(({ entry }) => entry.name === name);
  if (!found) throw new Failure("NoWebhook", `the plugin has no webhook named ${name}`);
  return found;
}

export function convert({ crds = [] }: Definition, body: ApiObject, wanted: string): ApiObject {
  const keyOf = ({ apiVersion, kind }: ApiObject | CustomResource) => `${apiVersion.split("/")[0]}/${kind}`;
  const stored = crds.find((crd) => keyOf(crd) === keyOf(body)) as CustomResource | undefined;
  function other(apiVersion: string) {
    const found = stored?.conversions?.find((conversion) => conversion.apiVersion === apiVersion);
    if (found) return found;
    throw new Failure("NoConversion", `the plugin has no version ${apiVersion} of ${body.kind}`);
  }
  if (![wanted, stored?.apiVersion].includes(body.apiVersion)) body = other(body.apiVersion).toStored(body);
  return body.apiVersion === wanted ? body : other(wanted).fromStored(body);
}

export async function desire(
  controller: Controller,
  parentText: string,
  phase: Phase,
  host: Host,
): Promise<Desired> {
  const parent = readParent(controller, parentText);
  const pass = new Pass(host, refOf(parent), phase);
  const children = await controller.desire(parent, pass);
  // A forgotten `return` must not read as "no children", which would delete them all.
  const rule = `the desire of the controller ${controller.name} must return a list of objects`;
  if (!Array.isArray(children)) throw new TypeError(rule);
  const stray = children.findIndex((child) => !isMap(child));
  if (stray >= 0) {
    const found = Array.isArray(children[stray]) ? "a list" : String(children[stray]);
    const advice = "For a child that is not always wanted, write `...(isWanted ? [child] : [])`";
    throw new TypeError(`${rule}, and item ${stray} is ${found}. ${advice}`);
  }
  async function reconcile(reported: Reported[]) {
    const changes = reported.map((change, at) => toChange(change, children[at], pass));
    const diff = new Diff<Loose>(changes, pass);
    const plan = controller.reconcile ? await controller.reconcile(parent, diff, pass) : diff.converge();
    if (plan instanceof Plan) return acknowledging(plan.decision(), pass);
    throw new TypeError(
      `the reconcile of the controller ${controller.name} must return a Plan, as diff.converge() does`,
    );
  }
  return { children, reconcile };
}

function acknowledging(decision: Decision, pass: Pass): Decision {
  const acknowledge = [...pass.acknowledged].sort();
  return acknowledge.length > 0 ? { ...decision, acknowledge } : decision;
}

/** Gives the result as JSON text. */
export async function act(definition: Definition, name: string, context: Loose, host: Host): Promise<string> {
  const action = definition.actions?.find((action) => action.name === name);
  if (!action) throw new Failure("NoAction", `the plugin has no action named ${name}`);
  const parent = readParent(controllerOf(definition, context.controller), stringifyJson(context.parent));
  const pass = new Pass(host, refOf(parent), context.phase);
  const result = await action.run(context.input, { key: context.key, parent, pass });
  // Each would be stored as `{}`, and its contents lost.
  const opaque = [Response, ArrayBuffer, Blob, Headers, Map, Set].find((type) => result instanceof type);
  if (opaque)
    throw new TypeError(
      `the action ${name} must return JSON, such as response.json(), and no ${opaque.name}`,
    );
  return stringifyJson(result) ?? "null";
}

function readParent(controller: Controller, text: string): Loose {
  try {
    return readObject(controller.parent, text);
  } catch (error) {
    throw error instanceof HostError
      ? new Failure(error.reason, error.message, { retry: "on-change" })
      : error;
  }
}
