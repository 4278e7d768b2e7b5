// What `homeostat build` and `homeostat dev` run. This folder is where the engine is kept.
//
//   main.js engine                  prepare the engine, once for all projects
//   main.js bundle PROJECT FILE     write the project as one script, for the draft component's input
//   main.js component PROJECT FILE  write the project as a component
//
// The last two print the files that went in, as JSON.

import { readFileSync, writeFileSync } from "node:fs";

import { Refusal } from "./refusal.js";
import { withMemory } from "./wasm.js";

const [command, project = "", output = ""] = process.argv.slice(2);

/** @param {string} name */
const here = (name) => new URL(name, import.meta.url);

/**
 * The engine's memory once `main`, a file of guest/, has run.
 * @param {string} main
 * @param {Record<string, string>} more
 */
async function memoryAfter(main, more = {}) {
  const { initialise } = await import("./snapshot.js");
  const files = {
    "main.js": readFileSync(here(`guest/${main}`)),
    "start.js": readFileSync(here("guest/start.js")),
    "web.js": readFileSync(here("guest/web.js")),
    ...more,
  };
  const setup = JSON.parse(readFileSync(here("engine.json"), "utf8"));
  return initialise(readFileSync(here("engine.wasm")), setup, files);
}

/** @param {Uint8Array} memory */
const component = (memory) =>
  withMemory(readFileSync(here("blank.wasm")), memory, readFileSync(here("base.bin")));

try {
  if (command === "engine") {
    const { makeEngine } = await import("./engine.js");
    const { core, setup, blank } = await makeEngine(readFileSync(here("plugin.wit"), "utf8"));
    writeFileSync(here("engine.wasm"), core);
    writeFileSync(here("engine.json"), JSON.stringify(setup));
    writeFileSync(here("blank.wasm"), blank);
    const draft = await memoryAfter("draft.js");
    writeFileSync(here("base.bin"), draft);
    writeFileSync(here("draft.wasm"), component(draft));
  } else {
    const { script, files } = await (await import("./bundle.js")).bundle(project);
    const asModule = { "project.js": `export default ${script}` };
    writeFileSync(
      output,
      command === "bundle" ? script : component(await memoryAfter("release.js", asModule)),
    );
    console.log(JSON.stringify(files));
  }
} catch (error) {
  if (!(error instanceof Refusal)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
