// Runs in the engine: starts a project's script, and tells what it throws in terms of the author's files.

import * as log from "homeostat:plugin/log@1.0.0";
import * as observe from "homeostat:plugin/observe@1.0.0";

import { provideFetch } from "./web.js";

const FRAMES_SHOWN = 8;

/** @typedef {{run: (host: object) => Promise<void>, sources: string[], lines: string}} Script */

/**
 * Gives the script's exports, or the words for what its top level threw.
 * @param {Script} script
 * @returns {Promise<{exported?: any, thrown?: string}>}
 */
export async function start(script) {
  /** @type {(error: unknown) => string} */
  const explain = (error) => describe(error, script);
  const host = { observe, log, explain, exported: undefined };
  provideFetch(host);
  try {
    await script.run(host);
    return { exported: host.exported };
  } catch (error) {
    return { thrown: explain(error) };
  }
}

/**
 * The first line has the message and the author's own innermost line, because an Event holds only the start.
 * @param {unknown} error
 * @param {Script} script
 */
function describe(error, script) {
  if (!(error instanceof Error)) return `a value that is no Error was thrown: ${show(error)}`;
  const frames = framesOf(error.stack ?? "", script);
  const own = frames.find(({ place }) => !place.includes("node_modules/")) ?? frames[0];
  const cause = error.cause === undefined ? "" : `, caused by ${show(error.cause)}`;
  const calls = [...new Set(frames.map(({ name, place }) => `\n  in ${name} (${place})`))].slice(
    0,
    FRAMES_SHOWN,
  );
  return `${show(error)}${own ? ` at ${own.place}` : ""}${cause}${calls.length > 1 ? calls.join("") : ""}`;
}

/** @param {unknown} value */
function show(value) {
  try {
    return typeof value === "object" && !(value instanceof Error) ? JSON.stringify(value) : String(value);
  } catch {
    return `an ${typeof value} that cannot be shown`;
  }
}

/**
 * @param {string} stack
 * @param {Script} script
 */
function framesOf(stack, { sources, lines }) {
  const rows = lines.split(";");
  return [...stack.matchAll(/^(.*)@\/?project\.js:(\d+):(\d+)$/gm)].flatMap(([, name, row, column]) => {
    const places = (rows[Number(row) - 1] ?? "").split(" ").map((place) => place.split(",").map(Number));
    const [, source = -1, line = 0] =
      places.findLast(([from = 0]) => from < Number(column)) ?? places[0] ?? [];
    // The engine names a function by all that it is within, as in `async*run/desire/<`.
    const shortName = name?.match(/[\w$]+/g)?.at(-1) ?? "a function";
    return sources[source] ? [{ name: shortName, place: `${sources[source]}:${line + 1}` }] : [];
  });
}
