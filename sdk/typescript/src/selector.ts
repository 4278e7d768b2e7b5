// Label and annotation selectors in API form.

import { Failure } from "./failure.js";
import type { Loose } from "./json.js";

export interface Requirement {
  key: string;
  operator: "In" | "NotIn" | "Exists" | "DoesNotExist";
  values: string[];
}

const OPERATORS = ["In", "NotIn", "Exists", "DoesNotExist"];

export function requirementsOf(selector: Loose, pairs = "matchLabels"): Requirement[] {
  const equal = Object.entries(selector?.[pairs] ?? {}).map(([key, value]) => ({
    key,
    operator: "In",
    values: [value],
  }));
  return [...equal, ...(selector?.matchExpressions ?? [])].map(({ key, operator, values }) => {
    if (OPERATORS.includes(operator)) return { key, operator, values: (values ?? []).map(String) };
    throw Failure.invalid(`a selector's operator is ${operator}, and must be one of ${OPERATORS.join(", ")}`);
  });
}

export function meets(requirements: Requirement[], pairs: Record<string, string> = {}): boolean {
  return requirements.every(({ key, operator, values }) => {
    const has = Object.hasOwn(pairs, key) && (!operator.endsWith("In") || values.includes(pairs[key] ?? ""));
    return has === (operator === "In" || operator === "Exists");
  });
}

/** In `kubectl -l` syntax. A user's text in a selector must not become syntax. */
export function toText(selector: Loose): string {
  // Plain labels in place of a selector must not select everything.
  const stray = Object.keys(selector ?? {}).find(
    (key) => key !== "matchLabels" && key !== "matchExpressions",
  );
  if (stray) throw Failure.invalid(`a selector has matchLabels and matchExpressions, and not ${stray}`);
  const terms = requirementsOf(selector).map(({ key, operator, values }) => {
    const odd = [key || " ", ...values].find((word) => !/^[\w./-]*$/.test(word));
    if (odd !== undefined) throw Failure.invalid(`${JSON.stringify(odd)} cannot be a label's key or value`);
    if (!operator.endsWith("In")) return operator === "Exists" ? key : `!${key}`;
    if (values.length === 0) throw Failure.invalid(`the selector's ${operator} for ${key} needs values`);
    if (values.length === 1) return `${key}${operator === "In" ? "=" : "!="}${values[0]}`;
    return `${key} ${operator.toLowerCase()} (${values.join(",")})`;
  });
  return terms.join(",");
}
