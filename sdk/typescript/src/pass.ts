// What one pass may look at.

import type { LabelSelector } from "kubernetes-types/meta/v1.js";

import { Connection } from "./connection.js";
import { readObject } from "./crd.js";
import { homeOf, type Kind, type Live, type ObjectRef } from "./kind.js";
import type { Outcome, Reply, Request } from "./request.js";
import { toText } from "./selector.js";

/** A controller sees the last two only if it asks to `finalize`. */
export type Phase = "active" | "deleting" | "deselected";

export type Level = "debug" | "info" | "warn" | "error";

export interface Query {
  /** The parent's unless given. `*` is every one that the manifest and the grant allow. */
  namespace?: string;
  /** In `kubectl -l` syntax, or in API form, which is the safe one for what a user wrote. */
  labels?: string | LabelSelector;
}

/** The contract's imports: the real host in a component, or the harness in a test. Objects are JSON text. */
export interface Host {
  get(target: ObjectRef): string | undefined;
  find(kind: Kind<unknown>, namespace?: string, labels?: string): string[];
  children(kind: Kind<unknown>): string[];
  probe(request: Request): Reply;
  lastOutcomes(): Outcome[];
  nowMs(): number;
  randomBytes(count: number): Uint8Array;
  log(level: Level, message: string): void;
}

/** What an action returns, as JSON leaves it. */
// eslint-disable-next-line @typescript-eslint/no-invalid-void-type
type Stored<Result> = Result extends void ? null : Result;

const SIGNS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/**
 * One pass over one parent. Whatever it reads, or looks for and misses, starts a new pass when it changes.
 * What the host refuses is thrown as a `HostError`.
 */
export class Pass {
  /** The parent, as the target of a step. */
  readonly parent: ObjectRef;
  readonly phase: Phase;
  /** @internal The labels of the results that have been read. */
  readonly acknowledged = new Set<string>();
  readonly #host: Host;
  #connections = 0;

  constructor(host: Host, parent: ObjectRef, phase: Phase) {
    this.parent = parent;
    this.phase = phase;
    this.#host = host;
  }

  /** Names an object beside the parent, in another namespace, or of a cluster-scoped kind. */
  target(kind: Kind<unknown>, name: string, namespace?: string): ObjectRef {
    return { apiVersion: kind.apiVersion, kind: kind.kind, namespace: this.#place(kind, namespace), name };
  }

  /** The object that `target` names. It is never older than this parent's last write. */
  get<T>(kind: Kind<T>, name: string, namespace?: string): Live<T> | undefined {
    const text = this.#host.get(this.target(kind, name, namespace));
    return text === undefined ? undefined : readObject(kind, text);
  }

  /** The objects of a kind, sorted by namespace and name. */
  find<T>(kind: Kind<T>, { namespace, labels }: Query = {}): Live<T>[] {
    const place = namespace === "*" ? undefined : this.#place(kind, namespace);
    const selector = typeof labels === "string" ? labels : toText(labels);
    return this.#host.find(kind, place, selector || undefined).map((text) => readObject(kind, text));
  }

  /** The parent's children of one kind as they are now, sorted. */
  children<T>(kind: Kind<T>): Live<T>[] {
    return this.#host.children(kind).map((text) => readObject(kind, text));
  }

  /** Asks the outside world a question. It must change nothing, since previews send it too. */
  probe(request: Request): Reply {
    return this.#host.probe(request);
  }

  /** Opens a TCP connection, for a protocol of many turns. Each is a probe, and `timeoutMs` is for each. */
  connect(host: string, port: number, { timeoutMs }: { timeoutMs?: number } = {}): Connection {
    return new Connection((turn) => this.probe(turn), { id: ++this.#connections, host, port }, timeoutMs);
  }

  /** What became of the labelled steps of this parent's previous plan, and then the stored results. */
  lastOutcomes(): Outcome[] {
    return this.#host.lastOutcomes();
  }

  /**
   * An action's stored result, or undefined if there is none. `label` is its step's, where that has one.
   * Reading acknowledges it: once this pass's plan has been written, it is gone. So put it in a child or the status.
   */
  result<Result>(
    action: { name: string; run(...given: never[]): Result },
    label?: string,
  ): Stored<Awaited<Result>> | undefined;
  result(label: string): unknown;
  result(action: { name: string } | string, label = typeof action === "string" ? action : action.name) {
    const stored = this.lastOutcomes().find((it) => it.label === label && it.reply && !it.error)?.reply;
    if (!stored) return undefined;
    const result = stored.json();
    this.acknowledged.add(label);
    return result;
  }

  /** The time, which stands still within a pass. */
  now(): Date {
    return new Date(this.#host.nowMs());
  }

  /** Fit for keys, and different in every pass. `generatedSecret` keeps them. */
  randomBytes(count: number): Uint8Array {
    if (count !== count >>> 0) throw new RangeError(`${count} is not a number of bytes`);
    return this.#host.randomBytes(count);
  }

  /** Random letters and digits, each worth 5.95 bits. */
  randomText(length: number): string {
    let text = "";
    while (text.length < length) {
      // Throwing away two of every 64 keeps all the signs equally likely.
      for (const byte of this.randomBytes(length - text.length)) text += SIGNS.charAt(byte % 64);
    }
    return text;
  }

  /** Writes a line to the host's log. So does `console.log`. */
  log(level: Level, message: string): void {
    this.#host.log(level, message);
  }

  #place(kind: Kind<unknown>, namespace?: string): string | undefined {
    return kind.namespaced === false ? undefined : (namespace ?? homeOf(this.parent));
  }
}
