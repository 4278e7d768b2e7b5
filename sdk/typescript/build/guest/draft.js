// The component that `homeostat dev` runs. It reads the project's script from standard input in every pass,
// so that it is the same for every edit, and is compiled only once.

import { getStdin } from "wasi:cli/stdin@0.2.10";

import { start } from "./start.js";

/** @type {any} */
let loaded;

function readInput() {
  const [input, decoder] = [getStdin(), new TextDecoder()];
  let text = "";
  try {
    for (;;) text += decoder.decode(input.blockingRead(1n << 20n), { stream: true });
  } catch (error) {
    if (/** @type {any} */ (error).payload?.tag !== "closed") throw error;
  }
  return text;
}

/** @param {(message: string) => unknown} refusal what the export gives if the script's top level throws */
async function load(refusal) {
  loaded ??= await start((0, eval)(`${readInput()}//# sourceURL=project.js`));
  if (loaded.thrown) throw refusal(`the plugin's top level failed: ${loaded.thrown}`);
  return loaded.exported;
}

/** @param {string} message */
const failure = (message) => ({ reason: "Exception", message, retry: { tag: "backoff" } });

export const reconciler = {
  describe: async () => (await load(String)).reconciler.describe(),
  /** @param {unknown} context */
  desire: async (context) => (await load(failure)).reconciler.desire(context),
  /** @type {(context: unknown, diff: unknown) => Promise<unknown>} */
  reconcile: async (context, diff) => (await load(failure)).reconciler.reconcile(context, diff),
};

export const admission = {
  /** @type {(webhook: string, request: string) => Promise<unknown>} */
  admit: async (webhook, request) => (await load(failure)).admission.admit(webhook, request),
};

export const conversion = {
  /** @type {(body: string, apiVersion: string) => Promise<unknown>} */
  convert: async (body, apiVersion) => (await load(failure)).conversion.convert(body, apiVersion),
};

export const actions = {
  /** @type {(name: string, context: string) => Promise<unknown>} */
  act: async (name, context) => (await load(failure)).actions.act(name, context),
};
