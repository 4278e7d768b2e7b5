// Turns a project, its SDK and its npm packages into one script, which guest/start.js runs.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, join, relative, resolve, sep } from "node:path";

import { decode } from "@jridgewell/sourcemap-codec";
import * as esbuild from "esbuild";

import { Refusal } from "./refusal.js";

const SDK = "homeostat-sdk";
const ENTRIES = ["src/index.ts", "src/index.js", "index.ts", "index.js"];
const OTHER_LOCKS = { "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun" };

/** @typedef {{main?: string, dependencies?: Record<string, string>}} Package */

/** @param {string} folder */
export async function bundle(folder) {
  const project = realpathSync(folder);
  /** @type {Package} */
  const { main, dependencies = {} } = JSON.parse(readFileSync(join(project, "package.json"), "utf8"));
  const entries = main ? [main] : ENTRIES;
  const entry = entries.map((name) => resolve(project, name)).find((path) => existsSync(path));
  if (!entry) {
    throw new Refusal(`There is no ${entries[0]}. Name the plugin's module as "main" in package.json`);
  }
  const linked = linkedSdk(project, dependencies[SDK]);
  install(
    project,
    Object.keys(dependencies).filter((name) => name !== SDK || !linked),
  );
  const found = linked ?? installed(project, SDK);
  if (!found || !existsSync(join(found, "package.json"))) {
    throw new Refusal(
      `The SDK is missing. Add "${SDK}": "file:.homeostat-sdk" to "dependencies" in package.json`,
    );
  }
  const sdk = realpathSync(found);

  const contents = `import plugin from ${JSON.stringify(`./${relative(project, entry)}`)};
    import { exportsOf } from "${SDK}/component";
    __homeostat.exported = exportsOf(plugin, __homeostat);`;
  const building = esbuild.build({
    stdin: { contents, resolveDir: project, sourcefile: "homeostat" },
    absWorkingDir: project,
    outfile: "bundle.js",
    write: false,
    metafile: true,
    bundle: true,
    format: "esm",
    // The engine has the web's APIs, and none of Node's.
    platform: "browser",
    conditions: ["worker", "module"],
    target: "es2023",
    // The engine has no Unicode tables. So `\p{..}` fails where it is used, and not the whole script.
    supported: { "import-meta": false, "regexp-unicode-property-escapes": false },
    define: { "process.env.NODE_ENV": '"production"', global: "globalThis" },
    banner: { js: '({ async run(__homeostat) { "use strict";' },
    sourcemap: "external",
    sourcesContent: false,
    logLevel: "warning",
    plugins: [{ name: "homeostat", setup: (build) => resolveImports(build, sdk) }],
  });
  const { outputFiles, metafile } = await building.catch((error) => {
    throw error.errors ? new Refusal("The plugin cannot be bundled") : error;
  });
  const [map, code] = [".map", ".js"].map((end) => outputFiles.find(({ path }) => path.endsWith(end))?.text);
  const { sources, mappings } = JSON.parse(map ?? "");
  /** @type {(source: string) => string} */
  const shown = (source) =>
    source === "homeostat" || resolve(project, source).startsWith(sdk + sep + "src") ? "" : source;
  const table = JSON.stringify({ sources: sources.map(shown), lines: lineTable(mappings) });
  const files = Object.keys(metafile?.inputs ?? {})
    .filter((file) => !file.includes("node_modules/"))
    .map((file) => resolve(project, file.replace(/\?raw$/, "")));
  return { script: `${code}}, ...${table} })\n`, files };
}

/**
 * A folder is found without node_modules, so a project with no other dependency builds with no install.
 * @param {string} project
 * @param {string} [specifier]
 */
function linkedSdk(project, specifier) {
  const path = specifier?.match(/^(?:file|link):(.+)/)?.[1];
  return path && !/\.(tgz|tar|tar\.gz)$/.test(path) ? resolve(project, path) : undefined;
}

/**
 * @param {string} folder
 * @param {string} name
 * @returns {string | undefined}
 */
function installed(folder, name) {
  const path = join(folder, "node_modules", name);
  return existsSync(path) ? path : dirname(folder) === folder ? undefined : installed(dirname(folder), name);
}

/**
 * @param {string} project
 * @param {string[]} names
 */
function install(project, names) {
  const missing = names.find((name) => !installed(project, name));
  if (!missing) return;
  const other = Object.entries(OTHER_LOCKS).find(([lock]) => existsSync(join(project, lock)));
  if (other) throw new Refusal(`The package ${missing} is not installed. Run \`${other[1]} install\``);
  console.error(`Running \`npm install\`, since the package ${missing} is not installed`);
  const options = ["--ignore-scripts", "--no-audit", "--no-fund"];
  if (spawnSync("npm", ["install", ...options], { cwd: project, stdio: ["ignore", 2, 2] }).status !== 0) {
    throw new Refusal("`npm install` failed, and says why above");
  }
}

/**
 * @param {esbuild.PluginBuild} build
 * @param {string} sdk
 */
function resolveImports(build, sdk) {
  const { exports } = JSON.parse(readFileSync(join(sdk, "package.json"), "utf8"));
  build.onResolve({ filter: new RegExp(`^${SDK}(/|$)`) }, ({ path }) => {
    const file = exports[`.${path.slice(SDK.length)}`];
    return file && { path: join(sdk, file) };
  });

  // A file as text, written as Vite has it so that Vitest reads the same source.
  build.onResolve({ filter: /^\..*\?raw$/ }, ({ path, resolveDir }) => ({
    path: resolve(resolveDir, path.slice(0, -"?raw".length)),
    suffix: "?raw",
  }));
  build.onLoad({ filter: /./ }, ({ path, suffix }) =>
    suffix === "?raw" ? { contents: readFileSync(path), loader: "text" } : undefined,
  );

  // A package may have the name of one of Node's modules, or may say to do without that module.
  build.onResolve(
    { filter: /^(node:|[a-z_\d/]+$)/ },
    async ({ path, pluginData, kind, importer, resolveDir }) => {
      if (pluginData || !isBuiltin(path)) return undefined;
      const found = await build.resolve(path, { kind, importer, resolveDir, pluginData: true });
      // `require` may be within a `try`, which the bundler allows for.
      if (found.errors.length === 0 || kind === "require-call") return undefined;
      const text = `"${path}" is part of Node, and a plugin has only the web's APIs. Use one of those, or a package for browsers`;
      return { errors: [{ text }] };
    },
  );
}

/**
 * A row for each line of the script, of `COLUMN,SOURCE,LINE` for each place where the author's line changes.
 * Unlike a source map, one row can be read without all those before it.
 * @param {string} mappings
 */
function lineTable(mappings) {
  const rows = decode(mappings).map((row) =>
    row
      .filter(([, source, line], at) => source !== row[at - 1]?.[1] || line !== row[at - 1]?.[2])
      .map((place) => place.slice(0, 3).join(","))
      .join(" "),
  );
  return rows.join(";");
}
