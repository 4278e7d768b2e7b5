import { parseJson, stringifyJson } from "homeostat-sdk";
import { expect, test } from "vitest";

test("only integers that a number would round become bigints", () => {
  const text =
    "[9007199254740991, 9007199254740992,-9223372036854775808,0.12345678901234567,12345678901234567.0,1e21]";
  expect(parseJson(text)).toEqual([
    2 ** 53 - 1,
    2n ** 53n,
    -(2n ** 63n),
    0.12345678901234566,
    12345678901234568,
    1e21,
  ]);
  expect(parseJson("9007199254740993")).toBe(9007199254740993n);
});

test("any value comes back as it was, whatever its strings look like", () => {
  let seed = 7;
  const below = (count: number) => (seed = (seed * 48271) % 0x7fffffff) % count;
  const texts = [
    "",
    "big0:1",
    "big1:",
    '"big0:5"',
    "\\",
    '\\" 9007199254740993',
    ":9007199254740993",
    "__proto__",
  ];
  const some = (depth: number) => Array.from({ length: below(4) }, () => value(depth + 1));
  const value = (depth: number): unknown =>
    [
      () => texts[below(texts.length)],
      () => (2n ** 53n + BigInt(below(1e9))) * (below(2) ? 1n : -1000n),
      () => below(1e6) / 8,
      () => null,
      () => some(depth),
      () => Object.fromEntries(some(depth).map((inner) => [texts[below(texts.length)], inner])),
    ][below(depth > 3 ? 4 : 6)]();
  for (let round = 0; round < 2000; round++) {
    const original = some(0);
    expect(parseJson(stringifyJson(original))).toEqual(original);
  }
});

test("a value within itself is refused", () => {
  const loop: unknown[] = [1n];
  loop.push(loop);
  expect(() => stringifyJson(loop)).toThrow(/circular/);
});
