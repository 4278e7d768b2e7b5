// JSON that keeps every digit: an integer past 2^53 is a bigint.

/** JSON whose shape is known only to the code that reads it. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Loose = any;

const MAY_HOLD_BIG = /(?:^|[:,[\s])-?\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** As `JSON.parse`, but an integer that a number would round becomes a bigint. */
export function parseJson(text: string): unknown {
  const rounded: unknown = JSON.parse(text);
  if (!MAY_HOLD_BIG.test(text)) return rounded;
  const isBig = (token: string) => /^-?\d{16,}$/.test(token) && !Number.isSafeInteger(Number(token));
  const quoted = text.replace(STRING_OR_NUMBER, (token) => (isBig(token) ? `"${token}"` : token));
  return quoted.length === text.length ? rounded : restore(rounded, JSON.parse(quoted));
}

/** Where one reading has a number and the other a string, the string has the digits. */
function restore(rounded: Loose, quoted: Loose): unknown {
  if (typeof rounded === "number") return typeof quoted === "string" ? BigInt(quoted) : rounded;
  if (typeof rounded === "object" && rounded !== null) {
    for (const key of Object.keys(rounded)) rounded[key] = restore(rounded[key], quoted[key]);
  }
  return rounded;
}

/** As `JSON.stringify`, but a bigint is written as an integer. */
export function stringifyJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    const write = (big: (value: bigint) => unknown) =>
      JSON.stringify(value, (_, inner: unknown) => (typeof inner === "bigint" ? big(inner) : inner));
    const rest = write(() => 0);
    let count = 0;
    while (rest.includes(`big${count}:`)) count++;
    return write((big) => `big${count}:${big}`).replace(new RegExp(`"big${count}:(-?\\d+)"`, "g"), "$1");
  }
}

export function copy<T>(value: T): T {
  return parseJson(stringifyJson(value)) as T;
}

export function isMap(value: unknown): value is Record<string, Loose> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A member that is undefined counts as absent, as it does in JSON. */
export function isEqual(a: Loose, b: Loose): boolean {
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return a === b;
  return (
    Array.isArray(a) === Array.isArray(b) &&
    Object.keys({ ...a, ...b }).every((key) => isEqual(a[key], b[key]))
  );
}
