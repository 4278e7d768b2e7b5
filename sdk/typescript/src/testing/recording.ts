// A pass that a host recorded: what it knew, and so what a test may ask of it.

import { bytesOf, fromBase64 } from "../bytes.js";
import type { Child } from "../child.js";
import type { Reported } from "../diff.js";
import { HostError } from "../failure.js";
import { copy, isEqual, parseJson, type Loose } from "../json.js";
import { isKind, keyOf, type Kind, type ObjectRef } from "../kind.js";
import { Reply, type Outcome, type Request } from "../request.js";
import { normalTerms } from "./labels.js";

const FORMAT = "homeostat.dev/recording/v1";

export class Recording {
  readonly file: Loose;
  /** The keys of the objects that the harness has held, so that it knows when one is gone. */
  readonly seen = new Set<string>();
  /** Kinds of which the test says that the harness holds every object. */
  readonly complete: Kind<unknown>[] = [];
  #missed: HostError | undefined;
  readonly #usedProbes = new Set<unknown>();

  constructor(text: string) {
    if (typeof text !== "string")
      throw new TypeError('give the text of the recording, as `import text from "./a.json?raw"` does');
    try {
      this.file = parseJson(text.trimStart());
    } catch (cause) {
      throw new Error(`the recording is not JSON: ${cause}`, { cause });
    }
    if (this.file?.format !== FORMAT) {
      const advice = "Record it with the homeostat that this SDK came with, or update the SDK";
      throw new Error(`the recording's format is ${this.file?.format}, and not ${FORMAT}. ${advice}`);
    }
    const lacking = ["controller", "phase", "parent", "nowMs", "config"].find(
      (key) => this.file[key] == null,
    );
    if (lacking) throw new Error(`the recording has no ${lacking}. Record the pass again`);
  }

  list(key: "children" | "outcomes" | "reads" | "probes"): Loose[] {
    return this.file[key] ?? [];
  }

  outcomes(): Outcome[] {
    return this.list("outcomes").map(({ label, reply, error }) => ({
      label,
      reply: reply && replyOf(reply),
      error: error && errorOf(error),
    }));
  }

  /** Throws unless it is known whether an object that the harness does not hold exists. */
  checkGet(target: ObjectRef): void {
    if (this.seen.has(keyOf(target)) || this.complete.some((kind) => isKind(kind, target))) return;
    const read = this.list("reads").find(({ get }) => get && keyOf(get) === keyOf(target));
    const what = `read ${target.kind} ${target.name}. Give it with insert, or call assumeComplete`;
    this.#check(read ?? this.#covering(target, target.namespace, ""), what);
  }

  /** Throws unless the harness holds all that the query would find. */
  checkFind(kind: Kind<unknown>, namespace: string | undefined, labels: string): void {
    if (this.complete.some((other) => isKind(kind, other))) return;
    const what = `look for ${kind.kind} with the labels "${labels}". Insert them, and call assumeComplete`;
    this.#check(this.#covering(kind, namespace, labels), what);
  }

  /** The answers to a request come in their order, and the last one repeats. */
  probe(request: Request): Reply | undefined {
    const same = this.list("probes").filter((probe) => isSame(probe.request, request));
    const probe = same.find((one) => !this.#usedProbes.has(one)) ?? same.at(-1);
    this.#usedProbes.add(probe);
    if (probe?.error) throw errorOf(probe.error);
    return probe && replyOf(probe.reply);
  }

  missProbe({ url, host, pod, name }: Loose): HostError {
    return this.#miss(`send this probe (${url ?? host ?? pod?.name ?? name}). Give its reply with answer`);
  }

  /** Throws for the first question of this pass that had no answer, since the plugin may have caught that. */
  endPass(): void {
    const missed = this.#missed;
    this.#missed = undefined;
    if (missed) throw missed;
  }

  /** Gives a child the state that the host saw, if `desire` asks for what it did then. Only once. */
  restore(diff: Reported[], children: Child[]): Reported[] {
    const { desired = [], diff: recorded = [] } = this.file.result ?? {};
    delete this.file.result;
    return diff.map((change, at) => {
      const body = children[at] && copy(children[at]);
      const then = recorded[desired.findIndex((child: Loose) => isEqual(child.body, body))];
      if (!then) return change;
      const { state, outdated, drift, whose: owner, error } = then;
      return {
        ...change,
        state: state === "inSync" ? "in-sync" : state,
        outdated,
        drift,
        owner,
        error: error && errorOf(error),
      };
    });
  }

  /** A recorded `find` that was at least as wide. */
  #covering(kind: Kind<unknown>, namespace: string | undefined, labels: string): Loose {
    const terms = normalTerms(labels);
    return this.list("reads").find(
      ({ find }) =>
        find &&
        isKind(find, kind) &&
        (find.namespace ?? namespace) === namespace &&
        normalTerms(find.labels ?? "").every((term) => terms.includes(term)),
    );
  }

  #check(read: Loose, what: string): void {
    if (!read) throw this.#miss(what);
    if (read.error) throw errorOf(read.error);
  }

  #miss(what: string): HostError {
    return (this.#missed ??= new HostError("NotRecorded", `the recorded pass did not ${what}`));
  }
}

/** Headers and options may differ, since a fix often changes a timeout. */
function isSame({ http, tcp, exec }: Loose, request: Request): boolean {
  const same = (recorded: Loose, given: Loose) => isEqual([...bytes(recorded)], [...bytesOf(given)]);
  switch (request.type) {
    case "http":
      return (
        http?.url === request.url &&
        http.method === (request.method ?? "GET") &&
        same(http.body, request.body)
      );
    case "tcp":
      return tcp?.host === request.host && tcp.port === request.port && same(tcp.send, request.send);
    case "exec": {
      const { pod, container, command, stdin } = request;
      return (
        Boolean(exec) &&
        isEqual([keyOf(exec.pod), exec.container, exec.command], [keyOf(pod), container, command]) &&
        same(exec.stdin, stdin)
      );
    }
    default:
      return false;
  }
}

function bytes(given: string | { base64: string }): Uint8Array {
  return typeof given === "string" ? bytesOf(given) : fromBase64(given.base64);
}

function replyOf({ code, headers, body, errorOutput }: Loose): Reply {
  const pairs = headers.map(({ name, value }: Loose) => [name, value]);
  return new Reply(code, bytes(body), { headers: pairs, errorOutput: bytes(errorOutput) });
}

const errorOf = ({ reason, message, maybeApplied }: Loose) => new HostError(reason, message, maybeApplied);
