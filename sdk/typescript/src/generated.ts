// Values that are made once, and then kept in a Secret.

import { child, type Child } from "./child.js";
import { Secret } from "./kinds.js";
import type { Pass } from "./pass.js";
import { bytesOf, type Bytes } from "./request.js";

/**
 * A child Secret whose values are made on first use and stay the same from then on. `desire` must return the
 * `child`, and the controller must own Secrets. Removing a key, or the Secret, makes a new value.
 * A value comes back as it was made: text or bytes, for which its function is called in every pass.
 */
export function generatedSecret<Values extends Record<string, Bytes>>(
  pass: Pass,
  name: string,
  makers: { [Key in keyof Values]: () => Values[Key] },
): { child: Child; values: Values } {
  const stored = pass.get(Secret, name);
  const data: Record<string, string> = {};
  const values: Record<string, Bytes> = {};
  for (const [key, make] of Object.entries<() => Bytes>(makers)) {
    const fresh = make();
    data[key] =
      stored?.data?.[key] ?? btoa(Array.from(bytesOf(fresh), (byte) => String.fromCharCode(byte)).join(""));
    const bytes = Uint8Array.from(atob(data[key]), (sign) => sign.charCodeAt(0));
    values[key] = typeof fresh === "string" ? new TextDecoder().decode(bytes) : bytes;
  }
  // A Secret that exists although this pass did not see it must keep the values that it has.
  const update = stored ? "apply" : "create-only";
  return { child: child(Secret, name, { data }, { update }), values: values as Values };
}
