// What a pass sees in the harness.

import { HostError } from "../failure.js";
import { stringifyJson, type Loose } from "../json.js";
import { isKind, keyOf, refOf, type ApiObject, type Kind, type ObjectRef } from "../kind.js";
import * as kinds from "../kinds.js";
import type { Host, Level } from "../pass.js";
import type { Controller, Definition } from "../plugin.js";
import type { Outcome, Reply, Request } from "../request.js";
import { Asks, crdOf, denied } from "./asks.js";
import type { Recording } from "./recording.js";
import { matches } from "./labels.js";
import { Store } from "./store.js";

export class World implements Host {
  readonly definition: Definition;
  readonly controller: Controller;
  readonly asks: Asks;
  readonly store = new Store();
  readonly lines: [Level, string][] = [];
  parent: Loose;
  outcomes: Outcome[] = [];
  time = 1_700_000_000_000;
  answer?: (request: Request) => Reply;
  recording?: Recording;
  #seed = 1;

  constructor(definition: Definition, controller: Controller) {
    this.definition = definition;
    this.controller = controller;
    this.asks = new Asks(definition, controller);
  }

  /** The object in the namespace that it would land in. */
  placed(object: ApiObject, home = this.asks.home ?? "default"): ApiObject {
    const namespace = object.metadata?.namespace ?? home;
    return { ...object, metadata: { ...object.metadata, ...(this.isNamespaced(object) && { namespace }) } };
  }

  isNamespaced(kind: Kind<unknown>): boolean {
    const known = [
      this.controller.parent,
      ...this.asks.entries("own", kind),
      ...this.asks.entries("read", kind),
    ];
    return (
      ![...known, ...Object.values(kinds)].some((one) => isKind(one, kind) && one.namespaced === false) &&
      crdOf(this.definition, kind)?.spec.scope !== "Cluster"
    );
  }

  noteObjects(): void {
    for (const { object } of this.store.entries()) this.recording?.seen.add(keyOf(refOf(object)));
  }

  send(list: "probes" | "calls", request: Request): Reply {
    if (!this.definition[list]?.length) throw denied(`send ${list}`);
    const recording = list === "probes" ? this.recording : undefined;
    const reply = recording?.probe(request) ?? this.answer?.(request);
    if (reply) return reply;
    throw recording?.missProbe(request) ?? new HostError("Unavailable", "the test has set no answer");
  }

  get(target: ObjectRef): string | undefined {
    const is = (object: ApiObject) => keyOf(refOf(object)) === keyOf(target);
    const family = [...this.#children(target), ...(this.parent ? [this.parent] : [])].find(is);
    if (family) return stringifyJson(family);
    // Of a kind that it only owns, a pass sees its own children and nothing else.
    if (this.asks.allows("own", target) && !this.asks.allows("read", target)) return undefined;
    this.asks.check("read", target);
    const found = this.#all(target).find(is);
    if (!found) this.recording?.checkGet(target);
    return found && stringifyJson(found);
  }

  find(kind: Kind<unknown>, namespace?: string, labels = ""): string[] {
    const isOnlyOwned = this.asks.entries("own", kind)[0] && !this.asks.entries("read", kind)[0];
    return (isOnlyOwned ? this.#children(kind) : this.#readable(kind, namespace, labels))
      .filter(
        ({ metadata }) =>
          (!namespace || metadata.namespace === namespace) && matches(labels, metadata.labels),
      )
      .map(stringifyJson);
  }

  children(kind: Kind<unknown>): string[] {
    this.asks.check("own", { ...kind, name: "" });
    return this.#children(kind).map(stringifyJson);
  }

  probe(request: Request): Reply {
    return this.send("probes", request);
  }

  lastOutcomes(): Outcome[] {
    return this.outcomes;
  }

  nowMs(): number {
    return this.time;
  }

  /** The same in every run of a test, and different in every pass. */
  randomBytes(count: number): Uint8Array {
    return Uint8Array.from({ length: count }, () => (this.#seed = (this.#seed * 48271) % 0x7fffffff) >> 8);
  }

  log(level: Level, message: string): void {
    this.lines.push([level, message]);
  }

  #readable(kind: Kind<unknown>, namespace: string | undefined, labels: string): ApiObject[] {
    this.asks.check("read", { ...kind, namespace, name: "" });
    // To a plugin that asks for no other namespace, all of them are the parent's.
    const stays = this.asks.entries("read", kind).every(({ namespaces }) => !namespaces?.length);
    this.recording?.checkFind(kind, namespace ?? (stays ? this.asks.home : undefined), labels);
    return this.#all(kind).filter((object) => this.asks.allows("read", refOf(object)));
  }

  #all(kind: Kind<unknown>): ApiObject[] {
    const all: ApiObject[] = [...this.store.entries().map(({ object }) => object), this.parent];
    return all
      .filter((object) => object && isKind(object, kind))
      .sort((a, b) => (keyOf(refOf(a)) < keyOf(refOf(b)) ? -1 : 1));
  }

  #children(kind: Kind<unknown>): ApiObject[] {
    const children = this.store.children(this.controller.name).map(({ object }) => object);
    return children.filter((object) => isKind(object, kind));
  }
}
