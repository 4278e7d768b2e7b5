// Values that are made once, and then kept in a Secret.

import { bytesOf, fromBase64, toBase64, type Bytes } from "./bytes.js";
import { child, type Child } from "./child.js";
import { isMap } from "./json.js";
import { Secret } from "./kinds.js";
import type { Pass } from "./pass.js";

/** What `generatedSecret` gives. */
export interface GeneratedSecret<Key extends string = string> {
  /** For `desire` to return. */
  child: Child;
  /** Each value as text. */
  values: Record<Key, string>;
  /** Each value as it is stored. */
  bytes: Record<Key, Uint8Array>;
  /**
   * Keeps every key that the Secret has, puts these values over them, and says whether the child has any key.
   * An action's result goes into a Secret by `secret.fill(pass.result(order)) ? [secret.child] : []`.
   */
  fill<Values extends { [K in keyof Values]: Bytes }>(values?: Values | null): boolean;
}

/**
 * A child Secret whose values are made on first use and stay the same from then on. `desire` must return the
 * `child`, and the controller must own Secrets. Removing a key, or the Secret, makes a new value.
 */
export function generatedSecret<Key extends string>(
  pass: Pass,
  name: string,
  makers = {} as Record<Key, () => Bytes>,
): GeneratedSecret<Key> {
  const stored = pass.get(Secret, name);
  // A Secret that exists although this pass did not see it must keep the values that it has.
  const secret = child(Secret, name, { data: {} }, { update: stored ? "apply" : "create-only" });
  const values = {} as Record<Key, string>;
  const bytes = {} as Record<Key, Uint8Array>;

  function put(key: string, encoded: string) {
    secret.data[key] = encoded;
    bytes[key as Key] = fromBase64(encoded);
    values[key as Key] = new TextDecoder().decode(bytes[key as Key]);
  }
  function fill(given?: object | null): boolean {
    // What is dropped here may be the only copy, and a pass that fails acknowledges nothing.
    if (given != null && (!isMap(given) || given instanceof Uint8Array))
      throw new TypeError(`the Secret ${name} must be filled from an object, as in { key: value }`);
    for (const [key, encoded] of Object.entries(stored?.data ?? {}))
      if (!Object.hasOwn(secret.data, key)) put(key, encoded);
    for (const [key, value] of Object.entries(given ?? {})) {
      if (typeof value !== "string" && !(value instanceof Uint8Array))
        throw new TypeError(`the key ${key} of the Secret ${name} must be a string or a Uint8Array`);
      put(key, toBase64(bytesOf(value)));
    }
    return Object.keys(secret.data).length > 0;
  }

  for (const key of Object.keys(makers) as Key[])
    put(key, stored?.data?.[key] ?? toBase64(bytesOf(makers[key]())));
  return { child: secret, values, bytes, fill };
}
