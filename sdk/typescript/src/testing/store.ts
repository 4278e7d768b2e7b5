// The harness's objects: how they differ from what is desired, and what steps do to them.

import type { ChildOptions } from "../child.js";
import type { Drift, Reported, State } from "../diff.js";
import { copy, isEqual, isMap, type Loose } from "../json.js";
import { keyOf, refOf, type ApiObject, type ObjectRef } from "../kind.js";

/** A child that `desire` asked for, with its namespace and its kind's options filled in. */
export interface Wanted {
  controller: string;
  body: ApiObject;
  options: ChildOptions;
}

interface Entry {
  object: ApiObject;
  /** Set for a child. A recorded one has no body, since only the live object is known. */
  applied?: Omit<Wanted, "body"> & Partial<Wanted>;
}

export class Store {
  readonly #entries = new Map<string, Entry>();

  /** Sorted. */
  entries(): Entry[] {
    return [...this.#entries].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, entry]) => entry);
  }

  children(controller: string): Entry[] {
    return this.entries().filter(({ applied }) => applied?.controller === controller);
  }

  put(entry: Entry): void {
    this.#entries.set(keyOf(refOf(entry.object)), entry);
  }

  remove(target: ObjectRef): void {
    this.#entries.delete(keyOf(target));
  }

  release(target: ObjectRef): void {
    delete this.#entries.get(keyOf(target))?.applied;
  }

  delete(target: ObjectRef): void {
    if (this.#entries.get(keyOf(target))?.applied?.options.keep) this.release(target);
    else this.remove(target);
  }

  diff(controller: string, wanted: Wanted[]): Reported[] {
    const named = new Set(wanted.map(({ body }) => keyOf(refOf(body))));
    const surplus = this.children(controller).filter(({ object }) => !named.has(keyOf(refOf(object))));
    const unwanted = ({ object, applied }: Entry): Reported => ({
      target: refOf(object),
      state: object.metadata.deletionTimestamp ? "terminating" : "surplus",
      outdated: false,
      update: applied?.options.update ?? "apply",
    });
    return [...wanted.map((child) => this.#compare(child)), ...surplus.map(unwanted)];
  }

  isForeign(child: Wanted): boolean {
    return this.#compare(child).state === "foreign";
  }

  apply(child: Wanted): void {
    const isReplaced = child.options.update === "recreate" && this.#compare(child).outdated;
    const old = isReplaced ? undefined : this.#entries.get(keyOf(refOf(child.body)));
    const object = copy<Loose>(old?.object ?? child.body);
    if (!old) {
      object.metadata.generation = 1;
    } else if (child.options.update !== "create-only") {
      write(child, "", child.body, old.applied?.body, object);
      if (!isEqual(object.spec, old.object.spec))
        object.metadata.generation = (object.metadata.generation ?? 0) + 1;
    }
    this.put({ object, applied: child });
  }

  #compare(child: Wanted): Reported {
    const target = refOf(child.body);
    const update = child.options.update ?? "apply";
    const as = (state: State, outdated = false) => ({ ...state, target, outdated, update });
    const { object, applied } = this.#entries.get(keyOf(target)) ?? {};
    if (!object) return as({ state: "missing" });
    if (object.metadata.deletionTimestamp) return as({ state: "terminating" });
    const isRecorded = applied && !applied.body;
    const drift = driftOf(child, "", child.body, applied?.body, object).filter(
      ({ actual, desired }) => !isRecorded || !covers(actual, desired),
    );
    if (!applied) {
      return child.options.adopt
        ? as({ state: "drifted", drift }, true)
        : as({ state: "foreign", owner: "it has no controller" });
    }
    if (applied.controller !== child.controller) {
      return as({ state: "foreign", owner: `it belongs to the controller ${applied.controller}` });
    }
    if (drift.length === 0 || update === "create-only") return as({ state: "in-sync" });
    return as(
      { state: "drifted", drift },
      driftOf(child, "", child.body, applied.body, applied.body).length > 0,
    );
  }
}

/** The keys below `path` that are asked for now or were before, and are not ignored. */
function keys({ options }: Wanted, path: string, desired: Loose, before: Loose): string[] {
  const all = Object.keys({ ...(isMap(before) && before), ...desired }).sort();
  return all.filter(
    (key) => (desired?.[key] ?? before?.[key]) != null && !options.ignore?.includes(`${path}.${key}`),
  );
}

function driftOf(child: Wanted, path: string, desired: Loose, before: Loose, actual: Loose): Drift[] {
  if (!isMap(actual) || !isMap(desired ?? before)) {
    return isEqual(desired ?? null, actual ?? null) ? [] : [{ path, desired, actual }];
  }
  return keys(child, path, desired, before).flatMap((key) =>
    driftOf(child, `${path}.${key}`, desired?.[key], before?.[key], actual[key]),
  );
}

/** Whether `actual` is `desired` but for what an API server adds and leaves out. */
function covers(actual: Loose, desired: Loose): boolean {
  if (desired == null) return true;
  if (typeof desired !== "object") return actual === desired || (actual == null && !desired);
  if (Array.isArray(desired) && desired.length !== (actual?.length ?? 0)) return false;
  return Object.keys(desired).every((key) => covers(actual?.[key], desired[key]));
}

/** As server-side apply does for maps. A list is replaced whole. */
function write(child: Wanted, path: string, desired: Loose, before: Loose, actual: Loose): Loose {
  if (!isMap(actual) || !isMap(desired ?? before)) return copy(desired ?? null);
  for (const key of keys(child, path, desired, before)) {
    actual[key] = write(child, `${path}.${key}`, desired?.[key], before?.[key], actual[key]);
    if (actual[key] === null || (desired?.[key] == null && isEqual(actual[key], {})))
      Reflect.deleteProperty(actual, key);
  }
  return actual;
}

/** The status that the object's own controller would write once all is well. */
export function healthyStatus({ kind, metadata, spec }: ApiObject): object {
  const [observedGeneration, replicas] = [metadata.generation ?? 1, spec?.replicas ?? 1];
  const holds = (type: string) => ({ conditions: [{ type, status: "True" }] });
  const counts = (count: number, ...names: string[]) => ({
    observedGeneration,
    ...Object.fromEntries(names.map((name) => [name, count])),
  });
  switch (kind) {
    case "Deployment":
    case "StatefulSet":
    case "ReplicaSet":
    case "ReplicationController":
      return counts(replicas, "replicas", "updatedReplicas", "readyReplicas", "availableReplicas");
    case "DaemonSet":
      return counts(1, "desiredNumberScheduled", "updatedNumberScheduled", "numberReady", "numberAvailable");
    case "Pod":
      return { phase: "Running", ...holds("Ready") };
    case "Job":
      return { succeeded: 1, ...holds("Complete") };
    case "Service":
      return { loadBalancer: { ingress: [{ hostname: "balancer.invalid" }] } };
    case "PersistentVolumeClaim":
      return { phase: "Bound" };
    case "CustomResourceDefinition":
      return holds("Established");
    case "APIService":
      return holds("Available");
    default:
      return { observedGeneration, ...holds("Ready") };
  }
}
