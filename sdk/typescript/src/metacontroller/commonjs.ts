// Runs the CommonJS modules of Metacontroller's Node server, as they are.
// They are evaluated and not bundled, since a bundle is in strict mode and they need not be.

import { Failure } from "../failure.js";
import type { Loose } from "../json.js";
import { fromHandler } from "./handler.js";
import type { Hook } from "./hooks.js";

/**
 * `files` has the text of each file in the server's folder of hooks, by its name. They can require each other.
 * `globals` are given to each, such as `process: { env }` or a `Buffer`.
 */
export function commonJs(files: Record<string, string>, globals: Record<string, unknown> = {}) {
  const given = { process: { env: {} }, ...globals };
  const modules = new Map<string, { exports: Loose }>();

  function require(path: string): Loose {
    const names = path.startsWith("./") ? ["", ".js", ".json"].map((end) => path.slice(2) + end) : [];
    const name = names.find((one) => Object.hasOwn(files, one));
    if (!name) {
      throw new Error(`there is no ${path} among the hooks' files, and a plugin has none of Node's modules`);
    }
    const loaded = modules.get(name);
    if (loaded) return loaded.exports;
    const [module, text] = [{ exports: {} }, files[name] ?? ""];
    modules.set(name, module);
    try {
      if (name.endsWith(".json")) module.exports = JSON.parse(text);
      else compile(name, text, given).call(module.exports, module, module.exports, require);
    } catch (error) {
      modules.delete(name);
      throw new Error(`cannot load ${name}: ${explain(error)}`);
    }
    return module.exports;
  }

  return {
    /** The hook at this URL path, whose first part names its file. */
    hook(path: string): Hook {
      const name = `${path.split("/")[1]}.js`;
      const handler = require(`./${name}`);
      if (typeof handler !== "function") throw new TypeError(`module.exports in ${name} must be a function`);
      return fromHandler(async (context) => {
        try {
          return await handler(context);
        } catch (error) {
          throw new Failure("Exception", explain(error));
        }
      });
    },
  };
}

function compile(name: string, text: string, globals: object): (...given: unknown[]) => void {
  // The text starts on the first line, so that a stack has the file's own line numbers.
  const inner = `function (module, exports, require) {${text.replace(/^\uFEFF?#!/, "//")}\n}`;
  const outer = `(${Object.keys(globals).join()}) => ${inner}\n//# sourceURL=hooks:${name}`;
  return (0, eval)(outer)(...Object.values(globals));
}

function explain(error: unknown): string {
  const place = error instanceof Error && error.stack?.match(/hooks:([\w.-]+:\d+):\d+/)?.[1];
  return place ? `${error} at ${place}` : String(error);
}
