// What a pass sees in the harness.

import { HostError } from "../failure.js";
import { stringifyJson, type Loose } from "../json.js";
import { homeOf, isKind, keyOf, refOf, type ApiObject, type Kind, type ObjectRef } from "../kind.js";
import * as kinds from "../kinds.js";
import type { Host, Level } from "../pass.js";
import type { Controller, Definition, Owns, Reads } from "../plugin.js";
import type { Outcome, Reply, Request } from "../request.js";
import type { Recording } from "./recording.js";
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
  answer?: (request: Request) => Reply;
  recording?: Recording;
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

  /** The object in the namespace that it would land in. */
  placed(object: ApiObject): ApiObject {
    const { controller, definition, parent } = this;
    const known = [
      controller.parent,
      ...(controller.owns ?? []),
      ...(definition.reads ?? []),
      ...Object.values(kinds),
    ];
    const isClusterScoped =
      known.some((kind) => isKind(kind, object) && kind.namespaced === false) ||
      this.crdOf(object)?.spec.scope === "Cluster";
    const namespace = object.metadata?.namespace ?? (parent && homeOf(refOf(parent))) ?? "default";
    return { ...object, metadata: { ...object.metadata, ...(!isClusterScoped && { namespace }) } };
  }

  noteObjects(): void {
    for (const { object } of this.store.entries()) this.recording?.seen.add(keyOf(refOf(object)));
  }

  owns(kind: Kind<unknown>, verb = "own"): Owns {
    const entry = this.controller.owns?.find((owned) => isKind(owned, kind));
    if (!entry) throw denied(`${verb} ${nameOf(kind)}`);
    return entry;
  }

  send(list: "probes" | "calls", request: Request): Reply {
    if (!this.definition[list]?.length) throw denied(`send ${list}`);
    const recording = list === "probes" ? this.recording : undefined;
    const reply = recording?.probe(request) ?? this.answer?.(request);
    if (reply) return reply;
    throw recording?.missProbe(request) ?? new HostError("Unavailable", "the test has set no answer");
  }

  get(target: ObjectRef): string | undefined {
    const found = this.#visible(target).find((object) => keyOf(refOf(object)) === keyOf(target));
    if (!found && this.#reads(target) && !this.#onlyAsChild(target)) this.recording?.checkGet(target);
    return found && stringifyJson(found);
  }

  find(kind: Kind<unknown>, namespace?: string, labels = ""): string[] {
    if (this.recording && this.#reads(kind)) {
      // To a plugin that asks for no other namespace, all of them are the parent's.
      const stays = this.#asked(kind).every(({ namespaces }) => !namespaces?.length);
      this.recording.checkFind(kind, namespace ?? (stays ? homeOf(refOf(this.parent)) : undefined), labels);
    }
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

  /** Whether a pass sees more of a kind than its own children, of which a recording has all. */
  #reads(kind: Kind<unknown>): boolean {
    return this.#asked(kind).length > 0 || Boolean(this.crdOf(kind));
  }

  #asked(kind: Kind<unknown>): Reads[] {
    const { reads = [], changes = [] } = this.definition;
    return [...reads, ...changes].filter((entry) => isKind(entry, kind));
  }

  /** Whether `names` leave a pass to see this object only if it is a child. */
  #onlyAsChild(target: ObjectRef): boolean {
    const [asked, isOwned] = [
      this.#asked(target),
      this.controller.owns?.some((kind) => isKind(kind, target)),
    ];
    return (
      Boolean(isOwned && asked[0]) &&
      asked.every(({ names }) => names?.length && !names.includes(target.name))
    );
  }

  #visible(kind: Kind<unknown>): ApiObject[] {
    if (!this.#reads(kind)) return this.#children(kind, "read");
    const all: ApiObject[] = [...this.store.entries().map(({ object }) => object), this.parent];
    return all
      .filter((object) => object && isKind(object, kind))
      .sort((a, b) => (keyOf(refOf(a)) < keyOf(refOf(b)) ? -1 : 1));
  }

  #children(kind: Kind<unknown>, verb: string): ApiObject[] {
    this.owns(kind, verb);
    const children = this.store.children(this.controller.name).map(({ object }) => object);
    return children.filter((object) => isKind(object, kind));
  }
}
