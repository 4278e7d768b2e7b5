// Label selectors in `kubectl -l` syntax.

export function matches(selector: string, labels: Record<string, string> = {}): boolean {
  const terms = selector.match(/(?:[^,(]|\([^)]*\))+/g) ?? [];
  return terms.every((term) =>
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
