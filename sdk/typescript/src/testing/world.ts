// What a pass sees in the harness.

import { HostError } from "../failure.js";
import { stringifyJson, type Loose } from "../json.js";
import { isKind, keyOf, refOf, type ApiObject, type Kind, type ObjectRef } from "../kind.js";
import type { Host, Level } from "../pass.js";
import type { Controller, Definition, Owns } from "../plugin.js";
import type { Outcome, Reply, Request } from "../request.js";
import { matches } from "./selector.js";
import { Store } from "./store.js";

export const denied = (what: string) =>
  new HostError("Denied", `the plugin's manifest does not ask to ${what}`);

export const nameOf = ({ apiVersion, kind }: Kind<unknown>) => `${kind} (${apiVersion})`;

export class World implements Host {
  readonly store = new Store();
  readonly lines: [Level, string][] = [];
  parent: Loose;
  outcomes: Outcome[] = [];
  time = 1_700_000_000_000;
  answer: (request: Request) => Reply = () => {
    throw new HostError("Unavailable", "the test has set no answer");
  };
  #seed = 1;

  constructor(
    readonly definition: Definition,
    readonly controller: Controller,
  ) {}

  /** The CRD of one of the plugin's own kinds. */
  crdOf({ apiVersion, kind }: Kind<unknown>): ApiObject | undefined {
    const crds: ApiObject[] = this.definition.crds?.map((item) => item.crd ?? item) ?? [];
    return crds.find(({ spec }) => spec.names.kind === kind && apiVersion.startsWith(`${spec.group}/`));
  }

  owns(kind: Kind<unknown>, verb = "own"): Owns {
    const entry = this.controller.owns?.find((owned) => isKind(owned, kind));
    if (!entry) throw denied(`${verb} ${nameOf(kind)}`);
    return entry;
  }

  send(list: "probes" | "calls", request: Request): Reply {
    if (!this.definition[list]?.length) throw denied(`send ${list}`);
    return this.answer(request);
  }

  get(target: ObjectRef): string | undefined {
    const found = this.#visible(target).find((object) => keyOf(refOf(object)) === keyOf(target));
    return found && stringifyJson(found);
  }

  find(kind: Kind<unknown>, namespace?: string, labels = ""): string[] {
    return this.#visible(kind)
      .filter(
        ({ metadata }) =>
          (!namespace || metadata.namespace === namespace) && matches(labels, metadata.labels),
      )
      .map(stringifyJson);
  }

  children(kind: Kind<unknown>): string[] {
    return this.#children(kind, "own").map(stringifyJson);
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

  #visible(kind: Kind<unknown>): ApiObject[] {
    const { reads = [], changes = [] } = this.definition;
    if (![...reads, ...changes].some((entry) => isKind(entry, kind)) && !this.crdOf(kind)) {
      return this.#children(kind, "read");
    }
    const all: ApiObject[] = [...this.store.entries().map(({ object }) => object), this.parent];
    return all
      .filter((object) => isKind(object, kind))
      .sort((a, b) => (keyOf(refOf(a)) < keyOf(refOf(b)) ? -1 : 1));
  }

  #children(kind: Kind<unknown>, verb: string): ApiObject[] {
    this.owns(kind, verb);
    const children = this.store.children(this.controller.name).map(({ object }) => object);
    return children.filter((object) => isKind(object, kind));
  }
}
