// Checks that the manifest lets a pass see what a `customize` rule asks for.
// The host leaves out what a plugin may not read, and a hook would take that for objects that are gone.

import { Failure } from "../failure.js";
import { homeOf, isKind, type Kind } from "../kind.js";
import type { Pass } from "../pass.js";
import type { Reads } from "../plugin.js";

/** With no `namespace`, a list of namespaces in `reads` narrows the rule on purpose. So do `names`, with none. */
export function checkReach(
  reads: Reads[],
  kind: Kind<unknown>,
  namespace: string | undefined,
  names: string[],
  pass: Pass,
): void {
  let entries = reads.filter((entry) => isKind(entry, kind));
  let lacking = `${kind.kind} (${kind.apiVersion})`;
  if (kind.namespaced && namespace !== (homeOf(pass.parent) ?? "")) {
    entries = entries.filter(({ namespaces }) =>
      namespaces?.some((one) => !namespace || one === namespace || one === "*"),
    );
    lacking += ` with the namespace "${namespace ?? "*"}"`;
  }
  const unread = names.find((name) => !entries.some((one) => !one.names?.length || one.names.includes(name)));
  if (entries.length > 0 && unread) lacking += ` named ${unread}`;
  if (unread || entries.length === 0) {
    throw new Failure("Denied", `customize asks for more than the plugin reads: add ${lacking} to \`reads\``);
  }
}
