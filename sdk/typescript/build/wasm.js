// Edits WebAssembly binaries section by section, without reading their code.

const HEADER_BYTES = 8;
const PAGE_BYTES = 65536;
/** In a component. */
const CORE_MODULE = 1;
/** In a core module. */
const [MEMORY, EXPORT, DATA, DATA_COUNT] = [5, 7, 11, 12];
/** For each layer. Runtimes refuse a module with over 100,000. */
const MOST_SEGMENTS = 20_000;

/** @typedef {{id: number, body: Uint8Array}} Section */

class Reader {
  at = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  number() {
    for (let value = 0, weight = 1; ; weight *= 128) {
      const byte = this.bytes[this.at++] ?? 0;
      value += (byte & 127) * weight;
      if (byte < 128) return value;
    }
  }

  sized() {
    const length = this.number();
    return this.bytes.subarray(this.at, (this.at += length));
  }
}

/**
 * LEB128. With a `limit` of 64 it is the signed form of a number that is not negative.
 * @param {number} value
 */
function number(value, limit = 128) {
  const bytes = [];
  for (; value >= limit; value = Math.floor(value / 128)) bytes.push((value % 128) | 128);
  return Uint8Array.of(...bytes, value);
}

/**
 * @param {Uint8Array} binary
 * @param {(sections: Section[]) => Section[]} change
 */
function edit(binary, change) {
  const reader = new Reader(binary.subarray(HEADER_BYTES));
  const sections = [];
  while (reader.at < reader.bytes.length) sections.push({ id: reader.number(), body: reader.sized() });
  const written = change(sections).flatMap(({ id, body }) => [number(id), number(body.length), body]);
  return Buffer.concat([binary.subarray(0, HEADER_BYTES), ...written]);
}

/**
 * @param {Uint8Array} module
 * @param {Record<number, (body: Uint8Array) => Uint8Array>} changes by the sections' ids
 */
function replace(module, changes) {
  return edit(module, (sections) =>
    sections.map(({ id, body }) => ({ id, body: changes[id]?.(body) ?? body })),
  );
}

/**
 * @param {Uint8Array} module
 * @param {string} name
 */
export function withoutExport(module, name) {
  return replace(module, {
    [EXPORT](body) {
      const reader = new Reader(body);
      const kept = [];
      for (let left = reader.number(); left > 0; left--) {
        const start = reader.at;
        const [exported] = [reader.sized(), reader.number(), reader.number()];
        if (Buffer.from(exported).toString() !== name) kept.push(body.subarray(start, reader.at));
      }
      return Buffer.concat([number(kept.length), ...kept]);
    },
  });
}

/**
 * The component, with its largest core module starting from this memory.
 *
 * A script changes a few words all over the heap, and each would cost a chunk of the delivered plugin. So the data
 * is `base`, which versions share, and then what differs from that. Later segments overwrite earlier ones.
 * @param {Uint8Array} component
 * @param {Uint8Array} memory
 * @param {Uint8Array} base
 */
export function withMemory(component, memory, base) {
  const shared = base.subarray(0, memory.length);
  const parts = [...segments(shared, new Uint8Array()), ...segments(memory, shared)];
  const data = parts.flatMap(({ from, bytes }) => [
    // An active segment, at `i32.const from`.
    Uint8Array.of(0, 0x41, ...number(from, 64), 0x0b, ...number(bytes.length)),
    bytes,
  ]);
  return edit(component, (sections) => {
    const modules = sections.filter(({ id }) => id === CORE_MODULE);
    const engine = modules.reduce((a, b) => (a.body.length > b.body.length ? a : b));
    engine.body = replace(engine.body, {
      [MEMORY]: () => Uint8Array.of(1, 0, ...number(memory.length / PAGE_BYTES)),
      [DATA_COUNT]: () => number(parts.length),
      [DATA]: () => Buffer.concat([number(parts.length), ...data]),
    });
    return sections;
  });
}

/**
 * The parts of `memory` that differ from `before`, which has zeros beyond its end.
 * @param {Uint8Array} memory
 * @param {Uint8Array} before
 * @returns {{from: number, bytes: Uint8Array}[]}
 */
function segments(memory, before, gapWords = 4) {
  const wordsOf = (/** @type {Uint8Array} */ it) => new Uint32Array(it.buffer, it.byteOffset, it.length / 4);
  const [words, old] = [wordsOf(memory), wordsOf(before)];
  /** @type {[number, number][]} */
  const ranges = [];
  for (let at = 0; at < words.length; at++) {
    if (words[at] === (at < old.length ? old[at] : 0)) continue;
    const last = ranges[ranges.length - 1];
    if (last && at - last[1] / 4 < gapWords) last[1] = (at + 1) * 4;
    else ranges.push([at * 4, (at + 1) * 4]);
  }
  if (ranges.length > MOST_SEGMENTS) return segments(memory, before, gapWords * 2);
  return ranges.map(([from, to]) => ({ from, bytes: memory.subarray(from, to) }));
}
