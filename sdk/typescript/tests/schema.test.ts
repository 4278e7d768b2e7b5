import { customResource, plugin, s, type Schema } from "homeostat-sdk";
import { expect, test } from "vitest";

const crdOf = (kind: string, spec: Schema<unknown>, status?: Schema<unknown>) =>
  JSON.parse(JSON.stringify(customResource({ apiVersion: "example.com/v1", kind, spec, status }).crd));
const rootOf = (spec: Schema<unknown>, status?: Schema<unknown>) =>
  crdOf("Thing", spec, status).spec.versions[0].schema.openAPIV3Schema;

function configure(schema: Schema<unknown>, config: unknown) {
  let seen;
  plugin(schema, (decoded) => ((seen = decoded), { name: "a", version: "1", controllers: [] })).define(
    config,
  );
  return seen;
}

test("a stored object always has a spec", () => {
  expect(rootOf(s.object({ a: s.string() })).required).toEqual(["spec"]);
  expect(rootOf(s.object({ a: s.string().default("x") })).properties.spec.default).toEqual({});
});

test("a status has no defaults, but may have a field called default", () => {
  const status = s.object({ default: s.array(s.object({ a: s.boolean().default(true) })) });
  const { items } = rootOf(s.object({}), status).properties.status.properties.default;
  expect(items.properties).toEqual({ a: { type: "boolean" } });
});

test("plurals follow the usual endings", () => {
  const names = ["Policy", "Gateway", "Box", "Mesh", "Redis"].map(
    (kind) => crdOf(kind, s.object({})).spec.names.plural,
  );
  expect(names).toEqual(["policies", "gateways", "boxes", "meshes", "redises"]);
});

test("defaults are filled in at any depth, and a quantity is always text", () => {
  const inner = s.object({ size: s.quantity().default("1Gi"), cpu: s.quantity().optional() });
  const schema = s.object({ one: inner.default({}), many: s.record(inner), none: s.string().optional() });
  expect(configure(schema, { many: { a: { cpu: 2 } }, none: null })).toStrictEqual({
    one: { size: "1Gi" },
    many: { a: { size: "1Gi", cpu: "2" } },
  });
});

test.each([
  [{}, "config.mode: it is missing"],
  [{ mode: "c" }, "config.mode: it must be one of a, b"],
  [{ mode: "a", port: [] }, "config.port: it is not known. The keys are: mode, ports"],
  [{ mode: "a", ports: [1, 1.5] }, "config.ports[1]: it must be a whole number"],
  [{ mode: "a", ports: [0] }, "config.ports[0]: it must be at least 1"],
  [[], "config: it must be an object"],
])("the config %j is refused by the name of its field", (config, message) => {
  const schema = s.object({ mode: s.enum(["a", "b"]), ports: s.array(s.int32({ minimum: 1 })).optional() });
  expect(() => configure(schema, config)).toThrow(expect.objectContaining({ reason: "Invalid", message }));
});
