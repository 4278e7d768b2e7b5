// Sends a plugin's `fetch` to the harness that is running it. A test's own stays Node's.

// eslint-disable-next-line @typescript-eslint/ban-ts-comment -- A project's tsc may lack Node's types.
// @ts-ignore
import { AsyncLocalStorage } from "node:async_hooks";

import { fetchThrough } from "../fetch.js";
import type { Host } from "../pass.js";

const running = new AsyncLocalStorage<Host>();
const original = globalThis.fetch;

// At import, since a client may keep the `fetch` that it finds when its module is loaded.
globalThis.fetch = async (input, init) => {
  const host = running.getStore();
  return host ? fetchThrough(host, new Request(input, init)) : original(input, init);
};

export function withFetch<T>(host: Host, work: () => T): T {
  return running.run(host, work);
}
