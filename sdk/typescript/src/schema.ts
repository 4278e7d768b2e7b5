// Schemas that give both a TypeScript type and the structural OpenAPI schema that the API server demands.

import type { ResourceRequirements } from "kubernetes-types/core/v1.js";
import type { LabelSelector } from "kubernetes-types/meta/v1.js";

import type { Loose } from "./json.js";

/** OpenAPI keywords, as a CRD has them. */
export type Keywords = Record<string | symbol, Loose>;

export const PRESERVE = "x-kubernetes-preserve-unknown-fields";
export const INT_OR_STRING = "x-kubernetes-int-or-string";
/** Marks what the server takes as a number too, and the plugin always sees as a string. */
export const QUANTITY = Symbol("quantity");

/** The type of a schema's values, as in `Infer<typeof spec>`. */
export type Infer<S> = S extends Schema<infer T> ? T : never;

/** The shape of values of type `T`. Each method gives a new schema. */
export class Schema<T> {
  declare private readonly values: T;
  readonly openApi: Keywords;
  /** @internal */
  readonly isRequired: boolean;

  constructor(openApi: Keywords, isRequired = true) {
    this.openApi = openApi;
    this.isRequired = isRequired;
  }

  /** The text that `kubectl explain` shows. */
  describe(description: string): Schema<T> {
    return this.with({ description });
  }

  /** The field may be left out. */
  optional(): Schema<T | undefined> {
    return new Schema(this.openApi, false);
  }

  /** The value may be null. Otherwise the server takes a null field for one that is left out. */
  nullable(): Schema<T | null> {
    const values = this.openApi.enum && { enum: [...this.openApi.enum, null] };
    return this.with({ nullable: true, ...values });
  }

  /** The value of a field that is left out. Of an object, it need not repeat its fields' own defaults. */
  default(value: Partial<Exclude<T, undefined>>): Schema<Exclude<T, undefined>> {
    return new Schema({ ...this.openApi, default: value }, false);
  }

  /** A CEL rule that the server checks, such as `self == oldSelf`. */
  rule(rule: string, message?: string): Schema<T> {
    const key = "x-kubernetes-validations";
    return this.with({ [key]: [...(this.openApi[key] ?? []), { rule, message }] });
  }

  /** Any other keywords, such as `x-kubernetes-list-type`. */
  with(keywords: Record<string, unknown>): Schema<T> {
    return new Schema({ ...this.openApi, ...keywords }, this.isRequired);
  }
}

type Fields = Record<string, Schema<unknown>>;
type Optional<F extends Fields> = { [K in keyof F]: undefined extends Infer<F[K]> ? K : never }[keyof F];
type Flat<T> = { [K in keyof T]: T[K] };
type Shape<F extends Fields> = Flat<
  { [K in Exclude<keyof F, Optional<F>>]: Infer<F[K]> } & { [K in Optional<F>]?: Infer<F[K]> }
>;

interface Range {
  minimum?: number;
  maximum?: number;
  multipleOf?: number;
}

const raw = <T>(openApi: Record<string, unknown>) => new Schema<T>(openApi);

/** Makes schemas. A field is required unless it is `optional()` or has a `default()`. */
export const s = {
  string: (limits?: { minLength?: number; maxLength?: number; pattern?: string; format?: string }) =>
    raw<string>({ type: "string", ...limits }),

  enum: <const T extends string>(values: readonly T[]) => raw<T>({ type: "string", enum: values }),

  boolean: () => raw<boolean>({ type: "boolean" }),

  number: (range?: Range) => raw<number>({ type: "number", ...range }),

  int32: (range?: Range) => raw<number>({ type: "integer", format: "int32", ...range }),

  /** A number, or a bigint where it is past 2^53. */
  int64: (range?: Range) => raw<number | bigint>({ type: "integer", format: "int64", ...range }),

  intOrString: () => raw<number | string>({ [INT_OR_STRING]: true }),

  /** Such as `500m` or `1Gi`. */
  quantity: () => new Schema<string>({ [INT_OR_STRING]: true, [QUANTITY]: true }),

  array: <T>(items: Schema<T>, limits?: { minItems?: number; maxItems?: number }) =>
    raw<T[]>({ type: "array", items: items.openApi, ...limits }),

  /** A map with any keys. */
  record: <T>(values: Schema<T>, limits?: { minProperties?: number; maxProperties?: number }) =>
    raw<Record<string, T>>({ type: "object", additionalProperties: values.openApi, ...limits }),

  object<F extends Fields>(fields: F): Schema<Shape<F>> {
    const entries = Object.entries(fields);
    const required = entries.filter(([, field]) => field.isRequired).map(([name]) => name);
    const properties = Object.fromEntries(entries.map(([name, field]) => [name, field.openApi]));
    return raw({ type: "object", properties, ...(required.length > 0 && { required }) });
  },

  /** Any object, with all its fields kept. Nothing checks that it is a `T`. */
  anyObject: <T = Record<string, unknown>>(): Schema<NoInfer<T>> =>
    raw<T>({ type: "object", [PRESERVE]: true }),

  /** A container's requests and limits. */
  resources(): Schema<ResourceRequirements> {
    const amounts = s.record(s.quantity()).optional();
    const claims = s.array(s.object({ name: s.string(), request: s.string().optional() })).optional();
    return raw(s.object({ claims, limits: amounts, requests: amounts }).openApi);
  },

  /** A selector in API form, which `pass.find` takes as its `labels`. */
  labelSelector(): Schema<LabelSelector> {
    const operator = s.enum(["In", "NotIn", "Exists", "DoesNotExist"]);
    const expression = s.object({ key: s.string(), operator, values: s.array(s.string()).optional() });
    const [matchLabels, matchExpressions] = [s.record(s.string()).optional(), s.array(expression).optional()];
    return raw(s.object({ matchLabels, matchExpressions }).openApi);
  },

  /** A structural schema from anywhere else. Nothing checks that it describes a `T`. */
  raw,
};
