// Label selectors in `kubectl -l` syntax.

const termsOf = (selector: string): string[] => selector.match(/(?:[^,(]|\([^)]*\))+/g) ?? [];

/** Each term alike, however it is spelt. */
export function normalTerms(selector: string): string[] {
  return termsOf(selector).map((term) => {
    const plain = term
      .replace(/\snotin\s*\(/, "!=")
      .replace(/\sin\s*\(|==/, "=")
      .replace(/[\s)]/g, "");
    return plain.replace(/=(.*)/, (_, values: string) => `=${values.split(",").sort()}`);
  });
}

export function matches(selector: string, labels: Record<string, string> = {}): boolean {
  return termsOf(selector).every((term) =>
    holds(term.trim(), (key) => (Object.hasOwn(labels, key) ? labels[key] : undefined)),
  );
}

function holds(term: string, label: (key: string) => string | undefined): boolean {
  const [, key, operator, values = ""] =
    /^([^\s!=]+)\s*(!=|==?|\sin\s*\(|\snotin\s*\()([^)]*)\)?$/.exec(term) ?? [];
  if (key && operator)
    return values.split(",").some((value) => value.trim() === label(key)) !== /!|not/.test(operator);
  return term.startsWith("!")
    ? label(term.slice(1).trim()) === undefined
    : term === "" || label(term) !== undefined;
}
