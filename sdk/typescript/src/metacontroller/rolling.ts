// The rolling update methods.

import type { Change } from "../diff.js";
import type { Loose } from "../json.js";
import { isKind } from "../kind.js";
import type { Step } from "../plan.js";
import type { ChildRule } from "./definition.js";

/** Converges every child, but for the outdated rolling ones, of which at most one goes. */
export function stepsFor(changes: readonly Change[], rules: ChildRule[]): Step[] {
  const ruleOf = ({ target }: Change) => rules.find(({ kind }) => isKind(kind, target));
  const isRolling = (change: Change) => change.desired && ruleOf(change)?.update === "hold";
  const isOutdated = (change: Change) => isRolling(change) && change.state === "drifted" && change.outdated;
  const current = changes.filter((change) => isRolling(change) && !isOutdated(change));
  const steps = changes.flatMap((change) => change.step() ?? []);
  for (const { state, update, target } of changes.filter((change) => !isOutdated(change))) {
    if (state === "drifted" && update === "hold") steps.push({ action: "apply", target });
  }
  const next = changes.find(isOutdated);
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
