// The one place where the contract's bindings meet the SDK's own types. Only `homeostat build` imports it,
// and the harness, so that a test checks what a plugin hands over as a component does.
// A project keeps its SDK while the binary moves on, so `exportsOf` and its `Bindings` are frozen too.
//
// The bindings are jco's: a variant is `{tag, val}`, a 64-bit number is a bigint, and an error is thrown.

import { bytesOf } from "./bytes.js";
import { optionsOf } from "./child.js";
import type { Reported, State } from "./diff.js";
import { Failure, HostError } from "./failure.js";
import { causeOf, fetchThrough } from "./fetch.js";
import { parseJson, stringifyJson, type Loose } from "./json.js";
import type { Host } from "./pass.js";
import type { Decision, Step } from "./plan.js";
import { manifestOf, type Plugin } from "./plugin.js";
import { Reply, type Request } from "./request.js";
import { act, controllerOf, convert, desire, webhookOf, type Desired } from "./run.js";

const FORMATS = ["apply", "merge", "strategic", "json-patch"];
const LEVELS = ["debug", "info", "warn", "error"];

interface Bindings {
  observe: Loose;
  log: Loose;
  /** Puts what was thrown into words, with its place in the author's source. */
  explain(thrown: unknown): string;
}

/** The contract's exports, and what the engine's `fetch` calls. */
export function exportsOf(plugin: Plugin, bindings: Bindings) {
  if (typeof plugin?.define !== "function") {
    throw new TypeError("the main module exports no plugin. End it with `export default plugin({ ... })`");
  }
  const host = hostOf(bindings);
  const define = () => plugin.define(parseJson(bindings.observe.config()));
  // The host runs both halves of a pass in one instance.
  let desired: Desired;

  async function guarded<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (thrown) {
      throw failureOf(thrown, bindings.explain);
    }
  }
  const reconciler = {
    describe() {
      try {
        return stringifyJson(manifestOf(define()));
      } catch (thrown) {
        throw failureOf(thrown, bindings.explain).message;
      }
    },
    desire: ({ controller, parent, phase }: Loose) =>
      guarded(async () => {
        desired = await desire(controllerOf(define(), controller), parent, phase, host);
        return desired.children.map((child) => ({
          body: stringifyJson(child),
          options: options(optionsOf(child)),
        }));
      }),
    reconcile: (_: unknown, diff: Loose[]) =>
      guarded(async () => plan(await desired.reconcile(diff.map(change)))),
  };
  const admit = (name: string, request: string) =>
    guarded(async () => {
      const { verdict, patch } = await webhookOf(define(), name).review(parseJson(request), host);
      return { ...verdict, patch: patch.length > 0 ? stringifyJson(patch) : undefined };
    });
  const conversion = {
    convert: (body: string, apiVersion: string) =>
      guarded(async () => stringifyJson(convert(define(), parseJson(body) as Loose, apiVersion))),
  };
  const actions = {
    act: (name: string, context: string) => guarded(() => act(define(), name, parseJson(context), host)),
  };
  const fetch = (asked: globalThis.Request, timeoutMs?: number) => fetchThrough(host, asked, timeoutMs);
  return { reconciler, admission: { admit }, conversion, actions, fetch };
}

function hostOf({ observe, log }: Bindings): Host {
  function ask<T>(question: () => T): T {
    try {
      return question();
    } catch (error: Loose) {
      throw error?.payload ? hostError(error.payload) : error;
    }
  }
  return {
    get: (target) => ask(() => observe.get(ref(target))),
    find: (kind, namespace, labels) => ask(() => observe.find(query(kind, namespace, labels))),
    children(asked) {
      const { apiVersion, kind } = query(asked);
      return ask(() => observe.children(apiVersion, kind));
    },
    probe: (asked) => reply(ask(() => observe.probe(request(asked)))),
    lastOutcomes: () =>
      observe.lastOutcomes().map((outcome: Loose) => ({
        label: outcome.label,
        reply: outcome.reply && reply(outcome.reply),
        error: outcome.error && hostError(outcome.error),
      })),
    nowMs: () => Number(observe.nowMs()),
    randomBytes: (count) => observe.randomBytes(count),
    log: (level, message) => log.write(oneOf(LEVELS, level, "a log's level"), String(message)),
  };
}

/** @internal */
export const hostError = ({ reason, message, maybeApplied }: Loose) =>
  new HostError(reason, message, maybeApplied);
const decoded = (text?: string) => (text === undefined ? undefined : parseJson(text));
const encoded = (value: unknown) => (value === undefined ? undefined : stringifyJson(value));

/** @internal */
export function reply({ code, headers, body, errorOutput }: Loose): Reply {
  return new Reply(code, body, {
    headers: headers.map(({ name, value }: Loose) => [name, value]),
    errorOutput,
  });
}

function change({ target, state, outdated, options }: Loose): Reported {
  return { target, outdated, ...changeOptions(decoded(options)), ...stateOf(state) };
}

/** @internal */
export function changeOptions(given: Loose): Pick<Reported, "update" | "awaitsStatus"> {
  return { update: given?.update ?? "apply", ...(given?.awaitsStatus && { awaitsStatus: true }) };
}

function stateOf({ tag: state, val }: Loose): State {
  switch (state) {
    case "drifted": {
      const drift = (field: Loose) => ({
        ...field,
        desired: decoded(field.desired),
        actual: decoded(field.actual),
      });
      return { state, drift: val.map(drift) };
    }
    case "foreign":
      return { state, owner: val };
    case "blocked":
      return { state, error: hostError(val) };
    case "extension":
      return { state, name: val.name, arguments: parseJson(val.arguments) };
    default:
      return { state };
  }
}

// The bindings trap on a value of the wrong type, beyond the reach of any `catch`, and JavaScript lets
// one come this far. So each that goes out is checked here.

function text(value: unknown, what: string): string {
  if (typeof value === "string") return value;
  throw new TypeError(`${what} must be a string`);
}

const optionalText = (value: unknown, what: string) => (value == null ? undefined : text(value, what));

function oneOf(words: string[], value: string, what: string): string {
  if (words.includes(value)) return value;
  throw new TypeError(`${what} must be one of ${words.join(", ")}`);
}

function whole(value: number, most: number, what: string): number {
  if (Number.isInteger(value) && value >= 0 && value <= most) return value;
  throw new RangeError(`${what} must be a whole number from 0 to ${most}, and is ${value}`);
}

function bytes(value: Loose, what: string): Uint8Array {
  if (value === undefined || typeof value === "string" || value instanceof Uint8Array) return bytesOf(value);
  throw new TypeError(`${what} must be a string or a Uint8Array`);
}

/** Rounded up, so that a pass never runs before the time that it waits for. */
function millis(delay: number): bigint {
  if (typeof delay !== "number" || Number.isNaN(delay)) throw new TypeError("a delay must be a number");
  return BigInt(Math.min(Math.max(Math.ceil(delay), 0), Number.MAX_SAFE_INTEGER));
}

function ref(target: Loose) {
  const field = (name: string) => text(target?.[name], `a target's ${name}`);
  const namespace = optionalText(target?.namespace, "a target's namespace");
  return { apiVersion: field("apiVersion"), kind: field("kind"), namespace, name: field("name") };
}

function query(kind: Loose, namespace?: string, labels?: string) {
  return {
    apiVersion: text(kind?.apiVersion, "a kind's apiVersion"),
    kind: text(kind?.kind, "a kind's kind"),
    namespace: optionalText(namespace, "a query's namespace"),
    labels: optionalText(labels, "a query's labels"),
  };
}

/** All that is left once `used` are taken. The host refuses a key that it does not know, by name. */
function options(all: object, ...used: string[]): string | undefined {
  const left = Object.entries(all).filter(([key, value]) => value !== undefined && !used.includes(key));
  return left.length > 0 ? stringifyJson(Object.fromEntries(left)) : undefined;
}

function extension({ name, arguments: given }: { name: string; arguments: unknown }) {
  return { name: text(name, "an extension's name"), arguments: stringifyJson(given ?? null) };
}

/** @internal */
export function request(asked: Request) {
  const val = exchange(asked);
  return { exchange: { tag: asked.type, val }, options: options(asked, "type", ...Object.keys(val)) };
}

function exchange(asked: Request) {
  switch (asked.type) {
    case "http": {
      const pairs = Array.isArray(asked.headers) ? asked.headers : Object.entries(asked.headers ?? {});
      return {
        method: text(asked.method ?? "GET", "a request's method"),
        url: text(asked.url, "a request's url"),
        headers: pairs.map(([name, value]) => ({
          name: text(name, "a header"),
          value: text(value, `${name}'s value`),
        })),
        body: bytes(asked.body, "a request's body"),
      };
    }
    case "tcp":
      return {
        host: text(asked.host, "a request's host"),
        port: whole(asked.port, 65535, "a request's port"),
        send: bytes(asked.send, "a request's send"),
      };
    case "exec":
      return {
        pod: ref(asked.pod),
        container: optionalText(asked.container, "a request's container"),
        command: Array.from(asked.command, (word) => text(word, "each word of a command")),
        stdin: bytes(asked.stdin, "a request's stdin"),
      };
    case "extension":
      return extension(asked);
    default:
      throw new TypeError("a request's type must be http, tcp, exec or extension");
  }
}

/** The action's value, and the step's keys that went into it. */
function action(step: Step): [object, string[]] {
  const withKeys = (val: object): [object, string[]] => [val, Object.keys(val)];
  switch (step.action) {
    case "apply":
    case "adopt":
    case "release":
    case "delete":
    case "evict":
      return [ref(step.target), ["target"]];
    case "patch":
      return withKeys({
        target: ref(step.target),
        subresource: optionalText(step.subresource, "a patch's subresource"),
        format: oneOf(FORMATS, step.format, "a patch's format"),
        body: stringifyJson(step.body ?? null),
      });
    case "call":
      return [request(step.request), ["request"]];
    case "emit":
      return withKeys({
        warning: Boolean(step.warning),
        reason: text(step.reason, "an Event's reason"),
        message: text(step.message, "an Event's message"),
      });
    case "act": {
      const asked = { name: text(step.name, "an action's name"), input: step.input ?? null };
      return [extension({ name: "act", arguments: asked }), ["name", "input"]];
    }
    case "extension":
      return withKeys(extension(step));
    default:
      throw new TypeError(`a step has the action ${(step as Loose).action}, which is not known`);
  }
}

/** @internal */
export function plan({ steps, status, againInMs, finished, acknowledge, metrics }: Decision) {
  return {
    steps: steps.map((step) => {
      const [val, used] = action(step);
      return {
        action: { tag: step.action === "act" ? "extension" : step.action, val },
        after: Uint32Array.from(step.after ?? [], (at) => whole(at, steps.length, "a step's after")),
        options: options(step, "action", "after", ...used),
      };
    }),
    status: encoded(status),
    againInMs: againInMs === undefined ? undefined : millis(againInMs),
    finished: Boolean(finished),
    options: options({ acknowledge, metrics }),
  };
}

/** @internal */
export function failureOf(thrown: unknown, explain: Bindings["explain"]) {
  const backoff = { tag: "backoff" };
  thrown = causeOf(thrown) ?? thrown;
  try {
    if (thrown instanceof HostError)
      return { reason: String(thrown.reason), message: thrown.message, retry: backoff };
    if (thrown instanceof Failure) {
      const { reason, message, retry, status } = thrown;
      const isWord = retry === "backoff" || retry === "on-change";
      const when = isWord ? { tag: retry } : { tag: "after-ms", val: millis(retry.afterMs) };
      return { reason: text(reason, "a failure's reason"), message, retry: when, status: encoded(status) };
    }
  } catch (malformed) {
    thrown = malformed;
  }
  return { reason: "Exception", message: explain(thrown), retry: backoff };
}
