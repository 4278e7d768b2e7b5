// Checks a value against a schema and fills in its defaults. An error names the field, and never its value.

import { copy, isMap, type Loose } from "./json.js";
import { INT_OR_STRING, PRESERVE, QUANTITY, type Keywords } from "./schema.js";

export class Mismatch extends Error {
  constructor(path: string, problem: string) {
    super(`${path}: ${problem}`);
  }
}

const isInteger = (value: unknown) => Number.isInteger(value) || typeof value === "bigint";

const TYPES: Record<string, [string, (value: unknown) => boolean]> = {
  array: ["a list", Array.isArray],
  boolean: ["true or false", (value) => typeof value === "boolean"],
  integer: ["a whole number", isInteger],
  number: ["a number", (value) => typeof value === "number" || typeof value === "bigint"],
  object: ["an object", isMap],
  string: ["a string", (value) => typeof value === "string"],
  [INT_OR_STRING]: ["a whole number or a string", (value) => isInteger(value) || typeof value === "string"],
};

const length = (text: string) => [...text].length;

const LIMITS: Record<string, [string, (value: Loose, limit: Loose) => boolean]> = {
  enum: ["be one of LIMIT", (value, values) => values.includes(value)],
  minimum: ["be at least LIMIT", (value, limit) => value >= limit],
  maximum: ["be at most LIMIT", (value, limit) => value <= limit],
  multipleOf: ["be a multiple of LIMIT", (value, limit) => Number.isInteger(Number(value) / limit)],
  minLength: ["have at least LIMIT characters", (value, limit) => length(value) >= limit],
  maxLength: ["have at most LIMIT characters", (value, limit) => length(value) <= limit],
  pattern: ["match LIMIT", (value, pattern) => new RegExp(pattern).test(value)],
  minItems: ["have at least LIMIT items", (value, limit) => value.length >= limit],
  maxItems: ["have at most LIMIT items", (value, limit) => value.length <= limit],
  minProperties: ["have at least LIMIT keys", (value, limit) => Object.keys(value).length >= limit],
  maxProperties: ["have at most LIMIT keys", (value, limit) => Object.keys(value).length <= limit],
};

/**
 * Changes `value` in place. `strict` is for what no API server has seen: it checks limits and unknown keys
 * too. A stored object is spared those, since it may be older than they are.
 */
export function decode(schema: Keywords, value: Loose, path: string, strict: boolean): Loose {
  if (value === null && schema.nullable) return null;
  if (schema[QUANTITY] && isInteger(value)) return String(value);
  const type = TYPES[schema[INT_OR_STRING] ? INT_OR_STRING : schema.type];
  if (type && !type[1](value)) throw new Mismatch(path, `it must be ${type[0]}`);
  for (const [keyword, [must, holds]] of strict ? Object.entries(LIMITS) : []) {
    if (schema[keyword] !== undefined && !holds(value, schema[keyword])) {
      throw new Mismatch(path, `it must ${must.replace("LIMIT", () => [schema[keyword]].flat().join(", "))}`);
    }
  }
  if (schema.type === "object") decodeFields(schema, value, path, strict);
  if (schema.type !== "array" || !schema.items) return value;
  return value.map((item: unknown, at: number) => decode(schema.items, item, `${path}[${at}]`, strict));
}

function decodeFields(schema: Keywords, value: Record<string, unknown>, path: string, strict: boolean) {
  const known: Record<string, Keywords> = schema.properties ?? {};
  for (const name of strict || schema.additionalProperties ? Object.keys(value) : []) {
    if (Object.hasOwn(known, name)) continue;
    if (isMap(schema.additionalProperties)) {
      value[name] = decode(schema.additionalProperties, value[name], `${path}.${name}`, strict);
    } else if (strict && !schema[PRESERVE] && !schema.additionalProperties) {
      throw new Mismatch(
        `${path}.${name}`,
        `it is not known. The keys are: ${Object.keys(known).join(", ")}`,
      );
    }
  }
  for (const [name, field] of Object.entries(known)) {
    if (value[name] === null && !field.nullable) Reflect.deleteProperty(value, name);
    if (!Object.hasOwn(value, name) && "default" in field) value[name] = copy(field.default);
    if (Object.hasOwn(value, name)) value[name] = decode(field, value[name], `${path}.${name}`, strict);
    else if (schema.required?.includes(name)) throw new Mismatch(`${path}.${name}`, "it is missing");
  }
}
