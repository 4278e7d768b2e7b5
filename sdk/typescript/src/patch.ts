// Turns an edit of an object into a JSON Patch.

import { isEqual, isMap, type Loose } from "./json.js";

export type PatchOperation =
  { op: "add" | "replace"; path: string; value: unknown } | { op: "remove"; path: string };

function changedKeys(before: Record<string, unknown>, after: Record<string, unknown>): string[] {
  const differs = (key: string) =>
    Object.hasOwn(before, key) !== Object.hasOwn(after, key) || !isEqual(before[key], after[key]);
  return Object.keys({ ...before, ...after }).filter(differs);
}

/** `original` with the edit that turned `before` into `after`, and without what decoding filled in. */
export function rebase(original: Loose, before: Loose, after: Loose): Loose {
  if (!isMap(original) || !isMap(before) || !isMap(after)) return after;
  const fields = new Map(Object.entries(original));
  for (const key of changedKeys(before, after)) {
    if (Object.hasOwn(after, key)) fields.set(key, rebase(fields.get(key), before[key], after[key]));
    else fields.delete(key);
  }
  return Object.fromEntries(fields);
}

/** The operations that turn `from` into `to`. */
export function between(from: Loose, to: Loose, path = ""): PatchOperation[] {
  if (isMap(from) && isMap(to)) {
    return changedKeys(from, to).flatMap((key): PatchOperation[] => {
      const place = `${path}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`;
      if (!Object.hasOwn(to, key)) return [{ op: "remove", path: place }];
      return Object.hasOwn(from, key)
        ? between(from[key], to[key], place)
        : [{ op: "add", path: place, value: to[key] }];
    });
  }
  if (!Array.isArray(from) || !Array.isArray(to))
    return isEqual(from, to) ? [] : [{ op: "replace", path, value: to }];

  // With the common end set aside, an insertion anywhere is one operation.
  let [had, has] = [from.length, to.length];
  while (had > 0 && has > 0 && isEqual(from[had - 1], to[has - 1])) [had, has] = [had - 1, has - 1];
  const patch = to
    .slice(0, has)
    .flatMap((value, at): PatchOperation[] =>
      at < had ? between(from[at], value, `${path}/${at}`) : [{ op: "add", path: `${path}/${at}`, value }],
    );
  for (let at = had - 1; at >= has; at--) patch.push({ op: "remove", path: `${path}/${at}` });
  return patch;
}
