// Joins ComponentizeJS's engine to the contract. These are the slow steps of its `componentize`, and none
// of them depends on a project, so they run once. snapshot.js does the rest for each build.

import { readFileSync } from "node:fs";

import { componentNew, preview1AdapterReactorPath } from "@bytecodealliance/jco";

import { withoutExport } from "./wasm.js";

const FEATURES = ["stdio", "random", "clocks"];
const WORLD = "javascript";

/** A draft reads its script from standard input. */
const ADDED_WIT = `
world ${WORLD} {
  include plugin-with-actions;
  import wasi:cli/stdin@0.2.10;
}
package wasi:io@0.2.10 {
  interface error { resource error; }
  interface streams {
    use error.{error};
    variant stream-error { last-operation-failed(error), closed }
    resource input-stream { blocking-read: func(len: u64) -> result<list<u8>, stream-error>; }
  }
}
package wasi:cli@0.2.10 {
  interface stdin {
    use wasi:io/streams@0.2.10.{input-stream};
    get-stdin: func() -> input-stream;
  }
}`;

/** Takes the place of the generated function, which measures each string in a loop that is interpreted. */
const FASTER_STRINGS = `
function _utf8AllocateAndEncode(text, realloc, memory) {
  if (typeof text !== "string") throw new TypeError("expected a string, and got " + typeof text);
  if (text === "") return { ptr: 1, len: 0 };
  const bytes = TEXT_ENCODER_UTF8.encode(text);
  const ptr = realloc(0, 0, 1, bytes.length);
  new Uint8Array(memory.buffer, ptr, bytes.length).set(bytes);
  return { ptr, len: bytes.length };
}`;

/**
 * `core` runs at build time, with `setup`. `blank` is the component, but for the contents of its memory.
 * @param {string} contract
 */
export async function makeEngine(contract) {
  const library = new URL("node_modules/@bytecodealliance/componentize-js/lib/", import.meta.url);
  const { splicer } = await import(new URL("spidermonkey-embedding-splicer.js", library).href);
  const engine = readFileSync(new URL("starlingmonkey_embedding.wasm", library));
  const world = [FEATURES, contract + ADDED_WIT, undefined, WORLD];

  const { wasm: core, jsBindings, exports, imports } = splicer.spliceBindings(engine, ...world, false);
  // Starting the engine again would undo the snapshot.
  const sealed = withoutExport(splicer.stubWasi(core, ...world), "_initialize");
  const adapter = readFileSync(preview1AdapterReactorPath());
  const blank = await componentNew(sealed, [["wasi_snapshot_preview1", adapter]]);
  const setup = { bindings: jsBindings + FASTER_STRINGS, environment: environment(exports, imports) };
  return { core, setup, blank };
}

/**
 * The engine learns the shapes of the contract's functions from its environment.
 * @param {[string, {params: string[], paramptr: boolean, ret?: string, retptr: boolean, retsize: number}][]} exports
 * @param {[string, string, number][]} imports
 */
function environment(exports, imports) {
  return [
    "DEBUG=",
    "FEATURE_CLOCKS=1",
    "SOURCE_NAME=main.js",
    `EXPORT_CNT=${exports.length}`,
    ...exports.flatMap(([name, shape], at) => [
      `EXPORT${at}_NAME=${name}`,
      `EXPORT${at}_ARGS=${shape.paramptr ? "*" : ""}${shape.params.join(",")}`,
      `EXPORT${at}_RET=${shape.retptr ? "*" : ""}${shape.ret ?? ""}`,
      `EXPORT${at}_RETSIZE=${shape.retsize}`,
    ]),
    `IMPORT_CNT=${imports.length}`,
    ...imports.flatMap(([, name, count], at) => [`IMPORT${at}_NAME=${name}`, `IMPORT${at}_ARGCNT=${count}`]),
  ];
}
