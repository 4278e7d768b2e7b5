// Runs the hooks of a Metacontroller CompositeController or DecoratorController as a plugin.

import type { Kind } from "../kind.js";
import { plugin, type Plugin, type Reads } from "../plugin.js";
import { readDefinition } from "./definition.js";
import { checkHooks, controllerFor, type Hooks } from "./hooks.js";

export { fromHandler, type Handler } from "./handler.js";
export type { Hook } from "./hooks.js";

export interface Options extends Hooks {
  /** The plugin's version. */
  version: string;
  /** The plugin's name, in place of the controller's. */
  name?: string;
  /** Every kind that `customize` may ask for. */
  reads?: Reads[];
  /** By its plural, each resource that is neither built in nor among the documents. */
  kinds?: Record<string, Kind<unknown>>;
}

/** The plugin for a controller. `documents` are those of its YAML, parsed: the controller and its CRDs. */
export function metacontroller(documents: unknown[], options: Options): Plugin {
  const definition = readDefinition(documents, options.kinds ?? {});
  checkHooks(definition, options);
  const { parents, isDecorator } = definition;
  // A kind of parent can be read beside the parent with no entry.
  const readable = [...(options.reads ?? []), ...parents.map(({ kind }) => kind)];
  return plugin({
    name: options.name ?? definition.controller.metadata?.name ?? "",
    version: options.version,
    crds: definition.crds,
    controllers: parents.map((parent) => controllerFor(parent, definition, options, readable)),
    ...(options.reads && { reads: options.reads }),
    changes: isDecorator ? parents.map(({ kind }) => ({ ...kind, verbs: ["patch"] })) : [],
  });
}
