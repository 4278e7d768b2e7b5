// Values that are made once, and then kept in a Secret.

import { bytesOf, fromBase64, toBase64, type Bytes } from "./bytes.js";
import { child, type Child } from "./child.js";
import { Secret } from "./kinds.js";
import type { Pass } from "./pass.js";

/**
 * A child Secret whose values are made on first use and stay the same from then on. `desire` must return the
 * `child`, and the controller must own Secrets. Removing a key, or the Secret, makes a new value.
 * Each value is in `values` as text, and in `bytes` as it is stored.
 */
export function generatedSecret<Key extends string>(
  pass: Pass,
  name: string,
  makers: Record<Key, () => Bytes>,
): { child: Child; values: Record<Key, string>; bytes: Record<Key, Uint8Array> } {
  const stored = pass.get(Secret, name);
  const data: Record<string, string> = {};
  const values = {} as Record<Key, string>;
  const bytes = {} as Record<Key, Uint8Array>;
  for (const key of Object.keys(makers) as Key[]) {
    data[key] = stored?.data?.[key] ?? toBase64(bytesOf(makers[key]()));
    bytes[key] = fromBase64(data[key]);
    values[key] = new TextDecoder().decode(bytes[key]);
  }
  // A Secret that exists although this pass did not see it must keep the values that it has.
  const update = stored ? "apply" : "create-only";
  return { child: child(Secret, name, { data }, { update }), values, bytes };
}
