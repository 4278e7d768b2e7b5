// The rolling update methods.

import type { Change } from "../diff.js";
import type { Loose } from "../json.js";
import { isKind, keyOf, refOf } from "../kind.js";
import type { Pass } from "../pass.js";
import type { Step } from "../plan.js";
import type { ChildRule } from "./definition.js";

/** Converges every child, but for the outdated rolling ones, of which at most one goes. */
export function stepsFor(changes: readonly Change[], rules: ChildRule[], pass: Pass): Step[] {
  const ruleOf = ({ target }: Change) => rules.find(({ kind }) => isKind(kind, target));
  const rolling = changes.filter(({ desired, update }) => desired && update === "hold");
  // One that the host is about to take over shows as outdated too, but is not ours to delete yet.
  const children = rules.flatMap(({ kind, update }) => (update === "hold" ? pass.children(kind) : []));
  const ours = new Set(children.map((child) => keyOf(refOf(child))));
  const isOutdated = ({ state, outdated, target }: Change) =>
    state === "drifted" && outdated && ours.has(keyOf(target));
  const current = rolling.filter((change) => !isOutdated(change));
  const steps = changes.flatMap((change) => change.step() ?? []);
  for (const { state, target } of current) if (state === "drifted") steps.push({ action: "apply", target });
  const next = rolling.find(isOutdated);
  if (next && current.every((change) => passes(change, ruleOf(change)?.checks ?? []))) {
    steps.push({
      action: ruleOf(next)?.method === "RollingRecreate" ? "delete" : "apply",
      target: next.target,
    });
  }
  return steps;
}

function passes(change: Change, checks: ChildRule["checks"]): boolean {
  const live = change.state === "in-sync" && change.live();
  if (!live) return false;
  const { observedGeneration, conditions } = live.status ?? {};
  if (observedGeneration && observedGeneration < (live.metadata.generation ?? 0)) return false;
  return checks.every(({ type, status, reason }) => {
    const found = conditions?.find((condition: Loose) => condition.type === type);
    return found && (status ?? found.status) === found.status && (reason ?? found.reason) === found.reason;
  });
}
