// Runs a script's top level in the engine, and returns the engine's memory.
//
// ComponentizeJS does this with Wizer, which first compiles all 10 MB of the engine. Node compiles only
// what runs. The engine sees a few files and nothing else, so the same script always gives the same memory.

import { Refusal } from "./refusal.js";

/** @typedef {{bindings: string, environment: string[]}} Setup */

const ARGUMENTS = "--initializer-script-path /bindings.js --strip-path-prefix / /main.js";
const [ROOT, BAD_DESCRIPTOR, NO_ENTRY] = [3, 8, 44];
const [CHARACTER_DEVICE, DIRECTORY, REGULAR_FILE] = [2, 3, 4];

/**
 * @param {Uint8Array<ArrayBuffer>} core
 * @param {Setup} setup
 * @param {Record<string, string | Uint8Array>} files
 */
export function initialise(core, setup, files) {
  const memory = () => Buffer.from(/** @type {WebAssembly.Memory} */ (exports.memory).buffer);
  const wasi = system(memory, setup.environment, { ...files, "bindings.js": setup.bindings });
  const module = new WebAssembly.Module(core);
  /** @type {Record<string, Record<string, Function>>} */
  const imports = {};
  for (const { module: from, name } of WebAssembly.Module.imports(module)) {
    (imports[from] ??= {})[name] = wasi[name] ?? unavailable(from, name);
  }
  const { exports } = new WebAssembly.Instance(module, imports);
  const call = (/** @type {string} */ name) => /** @type {() => unknown} */ (exports[name])();
  call("_initialize");
  call("componentize.wizer");
  // It finds no exports unless the script has run to its end.
  if (call("check_init")) throw new Refusal("The plugin's top level awaits a promise that never settles");
  return memory();
}

/**
 * @param {string} from
 * @param {string} name
 */
function unavailable(from, name) {
  return () => {
    throw new Refusal(
      `The plugin's top level uses ${from} (${name}). It runs once, during the build, where there are no ` +
        "timers and no secure randomness. Move that into desire or reconcile",
    );
  };
}

/**
 * As much of WASI as the engine needs to read its scripts.
 * @param {() => Buffer} memory
 * @param {string[]} environment
 * @param {Record<string, string | Uint8Array>} files
 * @returns {Record<string, (...numbers: any[]) => number | bigint>}
 */
function system(memory, environment, files) {
  /** @type {({bytes: Buffer, at: number} | undefined)[]} */
  const open = [{ bytes: Buffer.from(ARGUMENTS), at: 0 }, undefined, undefined, undefined];
  /** @type {(at: number, length: number) => Buffer | undefined} */
  const named = (at, length) => {
    const contents =
      files[
        memory()
          .toString("utf8", at, at + length)
          .replace(/^[./]+/, "")
      ];
    return contents === undefined ? undefined : Buffer.from(contents);
  };
  /** @type {(list: number, count: number) => Buffer[]} */
  const buffers = (list, count) =>
    Array.from({ length: count }, (_, index) => {
      const from = memory().readUInt32LE(list + 8 * index);
      return memory().subarray(from, from + memory().readUInt32LE(list + 8 * index + 4));
    });
  /** @type {(at: number, ...words: number[]) => 0} */
  const put = (at, ...words) => {
    words.forEach((word, index) => memory().writeUInt32LE(word, at + 4 * index));
    return 0;
  };
  let said = "";
  let drawn = 1;
  const draw = () => (drawn = (drawn * 48271) % 0x7fffffff);

  return {
    environ_sizes_get: (count, size) =>
      put(count, environment.length) + put(size, environment.join("\0").length + 1),
    environ_get(list, text) {
      environment.forEach((entry, index) => {
        put(list + 4 * index, text);
        text += memory().write(`${entry}\0`, text);
      });
      return 0;
    },
    clock_time_get: (_clock, _precision, time) => put(time, 1_000_000, 0),
    // These seed hash tables and `Math.random`. The engine seeds the latter again in every pass.
    "get-random-u64": () => BigInt.asIntN(64, BigInt(draw()) * 0x9e3779b97f4a7c15n),
    random_get(at, length) {
      while (length--) memory()[at++] = draw() >> 8;
      return 0;
    },
    fd_prestat_get: (fd, at) => (fd === ROOT ? put(at, 0, 1) : BAD_DESCRIPTOR),
    fd_prestat_dir_name: (_fd, at) => memory().write("/", at) - 1,
    fd_fdstat_get(fd, at) {
      const type = fd < ROOT ? CHARACTER_DEVICE : fd === ROOT ? DIRECTORY : REGULAR_FILE;
      return put(at, type, 0, 0xffffffff, 0, 0xffffffff, 0);
    },
    path_filestat_get(_fd, _flags, path, length, at) {
      const bytes = named(path, length);
      return bytes ? put(at, 0, 0, 0, 0, REGULAR_FILE, 0, 1, 0, bytes.length, 0) : NO_ENTRY;
    },
    path_open(_fd, _lookup, path, length, _flags, _rights, _inherited, _modes, fd) {
      const bytes = named(path, length);
      return bytes ? put(fd, open.push({ bytes, at: 0 }) - 1) : NO_ENTRY;
    },
    fd_seek(fd, offset, whence, at) {
      const file = open[fd];
      if (!file) return BAD_DESCRIPTOR;
      file.at = ([0, file.at, file.bytes.length][whence] ?? 0) + Number(offset);
      return put(at, file.at, 0);
    },
    fd_read(fd, list, count, read) {
      const file = open[fd];
      if (!file) return BAD_DESCRIPTOR;
      const start = file.at;
      for (const buffer of buffers(list, count)) file.at += file.bytes.copy(buffer, 0, file.at);
      return put(read, file.at - start);
    },
    fd_close: () => 0,
    fd_write(_fd, list, count, written) {
      const bytes = Buffer.concat(buffers(list, count));
      said += bytes.toString();
      return put(written, bytes.length);
    },
    proc_exit() {
      // guest/release.js marks what it has put in the author's terms.
      const marked = said.split("\x1e")[1];
      const cause = marked ? JSON.parse(marked) : said;
      throw new Refusal(`The plugin's top level failed: ${cause.trim()}`);
    },
  };
}
