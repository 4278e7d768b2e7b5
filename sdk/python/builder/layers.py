"""Writes a component's memory as a base that versions share, and then what differs from that.

Loading a project changes a few words all over the heap, and each would cost a chunk of the delivered plugin. Later
data segments overwrite earlier ones as the component is compiled, so a pass starts from the same memory either way.
"""

import contextlib
import re
import zlib
from pathlib import Path

from wasm import CONST, CORE_MODULE, DATA, DATA_COUNT, END, HEADER_BYTES, number, read_number, section, sections, sized

PAGE_BYTES = 4096
# For each layer. Runtimes refuse a module with over 100,000.
MOST_SEGMENTS = 20_000


def choose_base(kept: Path, fresh: bytes) -> bytes:
    """The base of earlier builds, if it is still close. No two are the same, since a heap holds times and chance."""
    try:
        base = zlib.decompress(kept.read_bytes())
    except (OSError, zlib.error):
        base = b""
    pages = [slice(at, at + PAGE_BYTES) for at in range(0, len(fresh), PAGE_BYTES)]
    if sum(base[page] != fresh[page] for page in pages) < len(pages) / 4:
        return base
    # The cache may be read-only. Where two builds write at once, the next finds one base or a wrong checksum.
    with contextlib.suppress(OSError):
        kept.write_bytes(zlib.compress(fresh, 1))
    return fresh


def over(base: bytes, component: bytes) -> bytes:
    """The same component, with its largest memory in two layers."""
    parts = list(sections(component))
    modules = [at for at, (kind, _) in enumerate(parts) if kind == CORE_MODULE]
    chosen = max(modules, key=lambda at: len(dict(sections(parts[at][1])).get(DATA, b"")))
    module = parts[chosen][1]
    memory = image(dict(sections(module))[DATA])
    base = base[: len(memory)].ljust(len(memory), b"\0")
    difference = (int.from_bytes(base) ^ int.from_bytes(memory)).to_bytes(len(memory))
    layers = [*segments(base, base), *segments(memory, difference)]
    changed = {DATA: number(len(layers)) + b"".join(layers), DATA_COUNT: number(len(layers))}
    written = [section(kind, changed.get(kind, contents)) for kind, contents in sections(module)]
    parts[chosen] = CORE_MODULE, module[:HEADER_BYTES] + b"".join(written)
    return component[:HEADER_BYTES] + b"".join(section(*part) for part in parts)


def image(data: bytes) -> bytes:
    """The memory that a data section makes."""
    memory, (count, at) = bytearray(), read_number(data, 0)
    for _ in range(count):
        assert data[at : at + 2] == b"\0" + CONST, "a snapshot's segments are active, and at constant addresses"
        address, at = read_number(data, at + 2)
        size, at = read_number(data, at + len(END))
        memory += bytes(max(address - len(memory), 0))
        memory[address : address + size] = data[at : at + size]
        at += size
    return bytes(memory)


def segments(memory: bytes, mask: bytes, gap: int = 32) -> list[bytes]:
    """The memory, without the places where the mask has a run of `gap` zeros or more."""
    edges = [0, *(edge for run in re.finditer(bytes(gap) + b"+", mask) for edge in run.span()), len(mask)]
    spans = [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]
    if len(spans) > MOST_SEGMENTS:
        return segments(memory, mask, 2 * gap)
    return [b"\0" + CONST + number(start) + END + sized(memory[start:end]) for start, end in spans]
