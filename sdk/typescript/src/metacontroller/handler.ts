// Makes a hook of a function that was written for Metacontroller's Node server.

import { Failure } from "../failure.js";
import { isMap, parseJson, stringifyJson, type Loose } from "../json.js";
import type { Hook } from "./hooks.js";

const CHARACTERS_SHOWN = 500;

export interface Answer {
  status: number;
  /** JSON, as a value or as text. */
  body?: unknown;
  headers?: Record<string, unknown>;
}

export type Handler = (context: { request: { body: Loose } }) => Answer | Promise<Answer>;

/** Any status but 200 fails the pass, whatever the body holds. */
export function fromHandler(handler: Handler): Hook {
  if (typeof handler !== "function") throw new TypeError("a handler must be a function");
  return async (request) => {
    const { status, body, headers }: Partial<Answer> =
      (await handler({ request: { body: sorted(request) } })) ?? {};
    const text = typeof body === "string" ? body : (stringifyJson(body) ?? "");
    if (status !== 200) {
      const header = Object.entries(headers ?? {}).find(([name]) => name.toLowerCase() === "retry-after");
      const seconds = status === 429 ? Number(header?.[1]) : 0;
      const message = `the hook answered ${status ?? "with no status"}: ${text.slice(0, CHARACTERS_SHOWN)}`;
      throw new Failure("SyncError", message, seconds > 0 ? { retry: { afterMs: seconds * 1000 } } : {});
    }
    try {
      return parseJson(text) as object;
    } catch {
      throw new Failure("SyncError", "the hook answered 200 with a body that is not JSON");
    }
  };
}

/** Metacontroller sorts keys too, and a hook may hash what it gets. */
function sorted(value: unknown): unknown {
  if (!isMap(value)) return Array.isArray(value) ? value.map(sorted) : value;
  const keys = Object.keys(value).sort();
  return Object.fromEntries(keys.map((key) => [key, sorted(value[key])]));
}
