// The SDK's types, to and from the shapes of the harness protocol.

import { bytesOf, fromBase64, toBase64 } from "../bytes.js";
import { changeOptions, hostError, reply } from "../component.js";
import type { Reported } from "../diff.js";
import { isMap, parseJson, type Loose } from "../json.js";
import type { Outcome, Reply } from "../request.js";

/** The contract's members that hold JSON as text, and its words that the protocol spells otherwise. */
const JSON_TEXT = ["arguments", "body", "options", "status"];
const WORDS: Loose = { "json-patch": "jsonPatch", "on-change": "onChange" };

/** What a component would hand to the host, as the protocol spells it. */
export function fromContract(value: Loose, key = ""): unknown {
  if (key === "after") return [...value];
  if (ArrayBuffer.isView(value)) return { base64: toBase64(value as Uint8Array) };
  if (Array.isArray(value)) return value.map((item) => fromContract(item));
  if (typeof value === "string" && JSON_TEXT.includes(key)) return parseJson(value);
  if (key === "format") return WORDS[value] ?? value;
  if (key === "retry")
    return value.tag === "after-ms" ? { afterMs: value.val } : (WORDS[value.tag] ?? value.tag);
  if (!isMap(value)) return value;
  const member = ([name, inner]: [string, Loose]) =>
    name === "action" || name === "exchange"
      ? [inner.tag, fromContract(inner.val)]
      : [name, fromContract(inner, name)];
  return Object.fromEntries(Object.entries(value).map(member));
}

export function replyJson({ code, headers, body, errorOutput }: Reply): unknown {
  return fromContract({
    code,
    headers: headers.map(([name, value]) => ({ name, value })),
    body,
    errorOutput,
  });
}

export function replyFrom(given: Loose): Reply {
  const bytes = (value: Loose) => (typeof value === "string" ? bytesOf(value) : fromBase64(value.base64));
  return reply({ ...given, body: bytes(given.body), errorOutput: bytes(given.errorOutput) });
}

export function errorJson({ reason, message, maybeApplied }: Loose): object {
  return { reason, message, maybeApplied };
}

export function outcomeFrom({ label, reply, error }: Loose): Outcome {
  return { label, ...(reply && { reply: replyFrom(reply) }), ...(error && { error: hostError(error) }) };
}

export function changeFrom({ target, state, outdated, options, drift, whose, error }: Loose): Reported {
  return {
    target: { ...target, namespace: target.namespace ?? undefined },
    state: state === "inSync" ? "in-sync" : state,
    outdated,
    ...changeOptions(options),
    ...(state === "drifted" && { drift: drift ?? [] }),
    ...(state === "foreign" && { owner: whose }),
    ...(error && { error: hostError(error) }),
  };
}
