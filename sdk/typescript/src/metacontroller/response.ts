// Tells a hook's response from an error. Read as a response, an error names no children, and so deletes them all.

import { isMap, type Loose } from "../json.js";
import type { Definition } from "./definition.js";

const KNOWN = ["status", "resyncAfterSeconds", "finalized", "labels", "annotations"];

export function checked(hook: string, response: unknown, definition: Definition): Loose {
  if (!isMap(response)) throw new TypeError(`the ${hook} hook must return an object`);
  if (!isMap(response.status ?? {})) {
    const advice = "return the response's body, without an HTTP status, or wrap the hook in fromHandler";
    throw new TypeError(`the ${hook} hook's status must be an object: ${advice}`);
  }
  if (typeof (response.finalized ?? false) !== "boolean") {
    throw new TypeError(`the ${hook} hook's finalized must be true or false`);
  }

  const key = hook === "customize" ? "relatedResources" : definition.childrenKey;
  const listed: unknown = response[key] ?? [];
  if (!Array.isArray(listed) || !listed.every(isMap)) {
    throw new TypeError(`the ${hook} hook's ${key} must be a flat list of objects`);
  }
  const unknown = Object.keys(response).filter((name) => !KNOWN.includes(name));
  if (unknown.length > 0 && !(key in response) && (hook === "customize" || definition.children.length > 0)) {
    throw new TypeError(
      `the ${hook} hook gave ${unknown.join(", ")} and no ${key}, which is taken for an error`,
    );
  }
  return response;
}
