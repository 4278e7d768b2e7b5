// Runs the hooks of Metacontroller's CompositeControllers and DecoratorControllers as a plugin.

import type { Kind } from "../kind.js";
import { plugin, type Plugin, type Reads } from "../plugin.js";
import { read, type Definition, type ParentRule } from "./definition.js";
import { checkHooks, controllerFor, type Hooks } from "./hooks.js";

export { commonJs } from "./commonjs.js";
export { fromHandler, type Handler } from "./handler.js";
export type { Hook, Hooks } from "./hooks.js";

/** Of a plugin and one of its controllers together. */
const LONGEST_NAMES = 62;

/** For one controller, give `sync`, `finalize` and `customize`. For any number, give `hooks`. */
export interface Options extends Hooks {
  /** The plugin's version. */
  version: string;
  /** The plugin's name, in place of the controller's. */
  name?: string;
  /** Each controller's hooks, under its name. */
  hooks?: Record<string, Hooks>;
  /** Every kind that `customize` may ask for. */
  reads?: Reads[];
  /** By its plural, each resource that is neither built in nor among the documents. */
  kinds?: Record<string, Kind<unknown>>;
}

/** The plugin for some controllers. `documents` are those of their YAML, parsed: the controllers and their CRDs. */
export function metacontroller(documents: unknown[], options: Options): Plugin {
  const { definitions, crds } = read(documents, options.kinds ?? {});
  const found = definitions.map(({ name }) => name);
  checkOptions(found, options);
  const { hooks, name = found[0] ?? "" } = options;
  const parents = definitions.flatMap((definition) =>
    definition.parents.map((rule) => ({ definition, rule })),
  );
  // A kind of parent can be read beside the parent with no entry.
  const readable = [...(options.reads ?? []), ...parents.map(({ rule }) => rule.kind)];
  return plugin({
    name,
    version: options.version,
    crds,
    controllers: parents.map(({ definition, rule }) => {
      const functions = hooks?.[definition.name] ?? options;
      checkHooks(definition, functions);
      const controller = hooks ? controllerName(name, definition, rule) : (rule.resource ?? "sync");
      return controllerFor(controller, rule, definition, functions, readable);
    }),
    ...(options.reads && { reads: options.reads }),
    changes: parents
      .filter(({ definition }) => definition.isDecorator)
      .map(({ rule }) => ({ ...rule.kind, verbs: ["patch"] })),
  });
}

function checkOptions(found: string[], { hooks, name, sync, finalize, customize }: Options): void {
  if (!hooks && found.length > 1) {
    throw new Error(`the YAML holds ${found.length} controllers: give each one's functions in hooks`);
  }
  if (hooks && (sync || finalize || customize || `${Object.keys(hooks).sort()}` !== `${[...found].sort()}`)) {
    throw new Error(`give all functions in hooks, under the name of each controller: ${found.join(", ")}`);
  }
  if (name === undefined && found.length > 1)
    throw new Error("a plugin for several controllers needs a name");
}

/** Children are keyed by it, so its result must never change, and is the same in the Python SDK. */
function controllerName(pluginName: string, { name }: Definition, { resource }: ParentRule): string {
  const whole = (resource ? `${name}-${resource}` : name).replaceAll(".", "-");
  const room = LONGEST_NAMES - pluginName.length;
  const checksum = [...whole].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 2 ** 32, 0);
  return whole.length <= room
    ? whole
    : `${whole.slice(0, room - 9)}-${checksum.toString(16).padStart(8, "0")}`;
}
