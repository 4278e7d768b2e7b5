// A whole plugin: its CRDs, its controllers, its webhooks, its actions and what it asks to touch.

import type { NamedAction } from "./action.js";
import type { Child, ChildOptions } from "./child.js";
import type { Custom, CustomResource } from "./crd.js";
import { decode, Mismatch } from "./decode.js";
import type { Diff } from "./diff.js";
import { Failure } from "./failure.js";
import type { Loose } from "./json.js";
import type { ApiObject, Kind, Live } from "./kind.js";
import type { Pass } from "./pass.js";
import type { Plan } from "./plan.js";
import type { Credentials, Tls } from "./request.js";
import type { Schema } from "./schema.js";
import type { Webhook } from "./webhook.js";

/** A kind that `get` and `find` may see, as in `Secret` or `{ ...Secret, names: ["token"] }`. */
export interface Reads extends Kind<unknown> {
  /** Namespaces beside the parent's. `*` is any that the grant allows. */
  namespaces?: string[];
  /** Only objects of these names. */
  names?: string[];
}

/** The kind of some of a controller's children. */
export interface Owns extends Reads {
  /** Defaults for each child of this kind. */
  options?: ChildOptions;
  /** Subresources that plans may patch, such as `scale`. */
  subresources?: string[];
}

/** A kind that plans may change without owning it. It can be read too. */
export interface Changes extends Reads {
  verbs: ("patch" | "delete" | "evict")[];
  subresources?: string[];
}

/** Where probes or calls may go. A list that is left out allows anything, except `secrets`. */
export interface Endpoint {
  protocol: "http" | "https" | "tcp" | "exec";
  /** `own/pods`, `own/services`, `pods/NAME`, a host name, `*.example.com`, an address, a network or `*`. */
  to: string[];
  ports?: number[];
  methods?: string[];
  /** `*` stands for any text. */
  paths?: string[];
  /** AWS operations, such as `Get*`. `*` stands for any text. */
  operations?: string[];
  /** Programs with their arguments. `*` stands for any text in one, and a last `...` for any more. */
  commands?: string[][];
  /** What requests may name: `NAME` beside the parent, or `NAMESPACE/NAME`. */
  secrets?: string[];
  /** For each request that gives none, such as those of `fetch`. A login must be named here. */
  credentials?: Credentials;
  /** Defaults for a request's own. They do not turn TLS on. */
  tls?: Tls;
}

/** One of the plugin's own metrics. Plans give its values. */
export interface Metric {
  /** That of a counter ends in `_total`. */
  name: string;
  type: "gauge" | "counter";
  help: string;
  /** Every value that each label may have. */
  labels?: Record<string, string[]>;
}

type StatusOf<Parent> = Parent extends Custom<unknown, infer Status> ? Status : object;

/** The logic for parents of one kind. */
export interface Controller<Parent = Loose> {
  /** Children and finalizers are keyed by it, so a new name is a new controller. */
  name: string;
  parent: Kind<Parent> & {
    /** Only objects with these labels are parents, in `kubectl -l` syntax. */
    selector?: string | undefined;
    /** Whether the host writes the parent's status. By default it does for the plugin's own CRDs only. */
    status?: boolean;
    /** Passes get the parent without its status, which saves the pass that follows each write of that. */
    ignoreStatus?: boolean;
  };
  owns?: Owns[];
  /** Runs passes while a parent is deleting or deselected, and holds it until a plan is finished. */
  finalize?: boolean;
  /** The children that a parent should have. It runs in every phase. */
  desire(parent: Live<Parent>, pass: Pass): Child[] | Promise<Child[]>;
  /** What to do about the diff, in place of `diff.converge()`. */
  reconcile?(
    parent: Live<Parent>,
    diff: Diff<StatusOf<Parent>>,
    pass: Pass,
  ): Plan<unknown> | Promise<Plan<unknown>>;
}

/** Gives a controller's functions the type of its parent. */
export function controller<Parent = ApiObject>(definition: Controller<Parent>): Controller {
  return definition as Controller;
}

export interface Definition {
  /** The plugin's identity in a cluster. Its file is `NAME.wasm`. */
  name: string;
  /** For people. */
  version: string;
  /** From `customResource`, or in API form. The host installs them. */
  crds?: (CustomResource | ApiObject)[];
  controllers?: Controller[];
  /** From `webhook`. The host serves and registers them. */
  webhooks?: Webhook[];
  /** A parent's children need no asking, nor do the plugin's own CRDs that are a controller's parents. */
  reads?: Reads[];
  changes?: Changes[];
  probes?: Endpoint[];
  /** What `call` steps and actions may send. */
  calls?: Endpoint[];
  /** From `action`. */
  actions?: NamedAction[];
  metrics?: Metric[];
}

/** What a project's main module exports as its default. */
export interface Plugin {
  /** @internal The plugin under the administrator's `config`. */
  define(config: unknown): Definition;
}

export function plugin(definition: Definition): Plugin;
/**
 * A plugin that takes the administrator's `config`. `define` runs at the start of every pass.
 * A `config` that does not fit, or a thrown `Failure`, refuses the plugin with that message.
 */
export function plugin<Config>(config: Schema<Config>, define: (config: Config) => Definition): Plugin;
export function plugin(first: Loose, define?: (config: unknown) => Definition): Plugin {
  if (!define) return { define: () => first };
  return {
    define(config) {
      try {
        return define(decode(first.openApi, config, "config", true));
      } catch (error) {
        throw error instanceof Mismatch ? Failure.invalid(error.message) : error;
      }
    },
  };
}

/** The manifest. Keys that the SDK does not know stay in, so that the host names one that is misspelt. */
export function manifestOf(definition: Definition): Loose {
  const { crds, controllers, webhooks, actions, reads, changes, ...rest } = definition;
  const entry = ({ namespaced: _, crd: __, conversions: ___, ...kept }: Loose) => kept;
  return {
    ...rest,
    crds: crds?.map((item) => item.crd ?? item),
    controllers: controllers?.map(({ desire: _, reconcile: __, parent, owns, ...kept }) => ({
      ...kept,
      parent: entry(parent),
      owns: owns?.map(entry),
    })),
    webhooks: webhooks?.map((webhook) => webhook.entry),
    actions: actions?.map(({ name }) => name),
    reads: reads?.map(entry),
    changes: changes?.map(entry),
  };
}
