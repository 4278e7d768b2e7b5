// The objects in a hook's request: which ones `customize` asks for, and their keys.

import { Failure } from "../failure.js";
import type { Loose } from "../json.js";
import type { ApiObject, Kind, Live } from "../kind.js";
import { Namespace } from "../kinds.js";
import type { Pass } from "../pass.js";
import type { Reads } from "../plugin.js";
import { toText } from "../selector.js";
import { checkReach } from "./reach.js";

const NO_OBJECT = "homeostat.dev/no-such-label";

type Found = Live<ApiObject>;

export function grouped(found: [Kind, Found[]][], version: string, parent: Kind) {
  const groups = new Map<string, Map<string, Found>>();
  for (const [{ apiVersion, kind }, objects] of found) {
    const group = groups.get(`${kind}.${apiVersion}`) ?? new Map<string, Found>();
    groups.set(`${kind}.${apiVersion}`, group);
    for (const object of objects) {
      const { namespace, name } = object.metadata;
      const key = namespace && (version === "v2" || !parent.namespaced) ? `${namespace}/${name}` : name;
      // Only a v2 `customize` beside a v1 `sync` brings namesakes from other namespaces.
      if (group.has(key) && group.get(key)?.metadata.namespace !== namespace) {
        throw Failure.invalid(`two related ${kind} objects are named ${name}; use version v2 for sync`);
      }
      group.set(key, object);
    }
  }
  return Object.fromEntries([...groups].map(([name, group]) => [name, Object.fromEntries(group)]));
}

/** The objects that one of `relatedResources` selects. */
export function related(rule: Loose, kind: Kind, version: string, reads: Reads[], pass: Pass): Found[] {
  const { resource, labelSelector, namespaceSelector } = rule;
  const names: string[] | undefined = rule.names?.length ? rule.names : undefined;
  let namespace: string | undefined = rule.namespace || undefined;
  if (names && (labelSelector || namespaceSelector)) {
    throw Failure.invalid(`customize: the rule for ${resource} has both names and a selector`);
  }
  if (namespace && namespaceSelector) {
    throw Failure.invalid(`customize: the rule for ${resource} has namespace and namespaceSelector`);
  }

  const home = pass.parent.namespace;
  if (home && version === "v1") {
    if (namespace && namespace !== home) {
      throw Failure.invalid(`customize: the namespace ${namespace} is not the parent's; use version v2`);
    }
    if (!kind.namespaced) return [];
    namespace = home;
  }
  checkReach(reads, kind, namespace, names ?? [], pass);
  if (names && (namespace || !kind.namespaced)) {
    // Where the grant leaves the namespace out, this fails. `get` would call an object of an owned kind absent.
    pass.find(kind, { labels: NO_OBJECT, ...(namespace && { namespace }) });
    return names.flatMap((name) => pass.get(kind, name, namespace) ?? []);
  }

  if (namespaceSelector) checkReach(reads, Namespace, undefined, [], pass);
  const chosen =
    namespaceSelector &&
    pass.find(Namespace, { labels: toText(namespaceSelector) }).map(({ metadata }) => metadata.name);
  return pass
    .find(kind, { namespace: namespace ?? "*", labels: toText(labelSelector) })
    .filter(
      ({ metadata }) =>
        (!chosen || chosen.includes(metadata.namespace)) && (!names || names.includes(metadata.name)),
    );
}
