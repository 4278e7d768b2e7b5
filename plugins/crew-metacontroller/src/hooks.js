// A Pod for each worker on a Crew's roster. These hooks know nothing of homeostat.

/** @typedef {(request: any) => object} Hook */

/** @type {Hook} */
export function customize({ parent }) {
  return { relatedResources: [{ apiVersion: "v1", resource: "configmaps", names: [parent.spec.roster] }] };
}

/** @type {Hook} */
export function sync({ parent, children, related }) {
  const roster = related["ConfigMap.v1"][parent.spec.roster];
  if (!roster) throw new Error(`there is no ConfigMap ${parent.spec.roster}`);
  const pods = Object.entries(roster.data ?? {}).map(([worker, task]) => ({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: `${parent.metadata.name}-${worker}` },
    spec: {
      containers: [{ name: "worker", image: parent.spec.image, env: [{ name: "TASK", value: task }] }],
    },
  }));
  return { status: { workers: Object.keys(children["Pod.v1"]).length }, children: pods };
}

/**
 * The Crew stays until its last worker has stopped.
 * @type {Hook}
 */
export function finalize({ children }) {
  const workers = Object.keys(children["Pod.v1"]).length;
  return { status: { workers }, children: [], finalized: workers === 0 };
}
