// Sends requests through a plugin's webhooks and conversions, as the API server would.

import { HostError } from "../failure.js";
import { copy, type Loose } from "../json.js";
import { homeOf, isKind, refOf, type ApiObject } from "../kind.js";
import { Namespace } from "../kinds.js";
import type { Level } from "../pass.js";
import type { PatchOperation } from "../patch.js";
import type { Plugin } from "../plugin.js";
import { convert } from "../run.js";
import type { Operation, Webhook } from "../webhook.js";
import { matches } from "./labels.js";
import { World } from "./world.js";

/** What became of a request. */
export interface Admitted {
  /** With each webhook's edit. */
  object: ApiObject;
  denial?: string;
  warnings: string[];
  /** The operations of all the webhooks' JSON Patches. */
  patch: PatchOperation[];
}

/**
 * Calls the webhooks that match a request: the mutating ones in order, then the validating ones.
 *
 * Objects go in `default` unless they name a namespace. What a webhook throws comes through, whatever its
 * policy. A namespace has the labels of the Namespace that was inserted, if any.
 */
export class WebhookHarness {
  /** Put into each request, such as `userInfo`, `dryRun` or `subResource`. */
  request: Loose = { userInfo: { username: "tester" }, dryRun: false };
  readonly #world: World;

  constructor(plugin: Plugin, options: { config?: object } = {}) {
    const nobody = { name: "", parent: { apiVersion: "", kind: "" }, desire: () => [] };
    this.#world = new World(plugin.define(copy(options.config ?? {})), nobody);
    this.#world.answer = () => {
      throw new HostError("Denied", "a webhook cannot send probes");
    };
  }

  /** All that webhooks have written with `pass.log`. */
  get log(): [Level, string][] {
    return [...this.#world.lines];
  }

  /** Adds or replaces an object for webhooks to read. */
  insert(object: ApiObject): void {
    this.#world.store.put({ object: this.#placed(object) });
  }

  /** Asks to create an object. Nothing is stored. */
  async create(object: ApiObject): Promise<Admitted> {
    return this.#admit("CREATE", null, object);
  }

  /** Asks to replace `old`. */
  async update(old: ApiObject, object: ApiObject): Promise<Admitted> {
    return this.#admit("UPDATE", this.#placed(old), object);
  }

  /** Asks to delete an object. */
  async delete(object: ApiObject): Promise<Admitted> {
    return this.#admit("DELETE", this.#placed(object), object);
  }

  /** The object in another version of its CRD, such as `example.com/v2`. */
  convert(object: ApiObject, apiVersion: string): ApiObject {
    return convert(this.#world.definition, copy(object), apiVersion);
  }

  #placed(object: ApiObject): ApiObject {
    if (!object.apiVersion || !object.kind)
      throw new TypeError("the object needs its apiVersion and its kind");
    return this.#world.placed(copy(object), "default");
  }

  async #admit(operation: Operation, oldObject: ApiObject | null, given: ApiObject): Promise<Admitted> {
    const admitted: Admitted = { object: this.#placed(given), warnings: [], patch: [] };
    const { webhooks = [] } = this.#world.definition;
    const ofType = (type: string) => webhooks.filter(({ entry }) => entry.type === type);
    for (const webhook of [...ofType("mutating"), ...ofType("validating")]) {
      if (!this.#matches(webhook, operation, oldObject, admitted.object)) continue;
      const { name, namespace } = refOf(admitted.object);
      const sent = operation === "DELETE" ? null : admitted.object;
      const request = { operation, name, namespace, object: sent, oldObject, ...this.request };
      this.#world.asks.home = homeOf(refOf(admitted.object));
      const { verdict, patch, object } = await webhook.review(request, this.#world);
      admitted.object = object;
      admitted.warnings.push(...verdict.warnings);
      admitted.patch.push(...patch);
      if (verdict.denial !== undefined) return { ...admitted, denial: verdict.denial };
    }
    return admitted;
  }

  #matches({ entry }: Webhook, operation: Operation, old: ApiObject | null, object: ApiObject): boolean {
    const {
      operations = ["CREATE", "UPDATE"],
      subresources = [],
      selector = "",
      namespaceSelector = "",
    } = entry;
    const all = this.#world.store.entries().map((stored) => stored.object);
    const namespace = isKind(object, Namespace)
      ? object
      : all.find((other) => isKind(other, Namespace) && other.metadata.name === object.metadata.namespace);
    return (
      isKind(entry, object) &&
      operations.includes(operation) &&
      [undefined, ...subresources].includes(this.request.subResource) &&
      (!(namespace ?? object.metadata.namespace) || matches(namespaceSelector, namespace?.metadata.labels)) &&
      [old, object].some((one) => one && matches(selector, one.metadata.labels))
    );
  }
}
