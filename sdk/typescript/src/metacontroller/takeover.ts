// Takes over Metacontroller's children, so that no hook decides about one that it has not seen.

import { withOptions, type Child } from "../child.js";
import type { Change } from "../diff.js";
import { homeOf, isKind, keyOf, refOf, type ApiObject, type Live } from "../kind.js";
import type { Pass } from "../pass.js";
import type { Step } from "../plan.js";
import type { Definition } from "./definition.js";

const DECORATOR = "metacontroller.k8s.io/decorator-controller";

/** The parent's children. The host shows those of all its old controllers, which an annotation tells apart. */
export function observed({ name, isDecorator, children }: Definition, pass: Pass): Live<ApiObject>[] {
  const ours = isDecorator ? name : undefined;
  return children
    .flatMap(({ kind }) => pass.children(kind))
    .filter((child) => !isInherited(child) || child.metadata.annotations?.[DECORATOR] === ours);
}

/** What the hook wants, with `hold` wherever the host may only put its marks on an object. */
export function desired(wanted: ApiObject[], seen: ApiObject[], definition: Definition, pass: Pass): Child[] {
  const unnamed = new Map(seen.map((child) => [keyOf(refOf(child)), child]));
  const held = (body: ApiObject) => withOptions(body, { update: "hold" });
  const children = wanted.map((body) => {
    const target = refOf({ ...body, metadata: body.metadata ?? {} });
    const places = [target.namespace || homeOf(pass.parent), undefined];
    const wasSeen = places.some((namespace) => unnamed.delete(keyOf({ ...target, namespace })));
    const rule = definition.children.find(({ kind }) => isKind(kind, target));
    return !wasSeen && rule?.update === "apply" ? held(body) : body;
  });
  // Only a child can be pruned, so one that the hook has dropped is taken first.
  return [...children, ...[...unnamed.values()].filter(isInherited).map(held)];
}

/** Takes the objects that the hook named without seeing them. If there are any, its response is not to be used. */
export function firstSteps(changes: readonly Change[], seen: ApiObject[], pass: Pass): Step[] {
  if (pass.phase !== "active") return [];
  const keys = new Set(seen.map((child) => keyOf(refOf(child))));
  const unseen = changes.filter(({ state, target }) => state === "drifted" && !keys.has(keyOf(target)));
  return unseen.map(({ target }) => ({ action: "apply", target }));
}

function isInherited({ metadata }: ApiObject): boolean {
  const isOurs = metadata.managedFields?.some(({ manager }) => manager?.startsWith("homeostat/"));
  return !metadata.annotations?.["homeostat.dev/owner"] && !isOurs;
}
