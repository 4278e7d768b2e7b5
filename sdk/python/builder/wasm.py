"""The parts of WebAssembly's binary format."""

from collections.abc import Iterator

HEADER_BYTES = 8
# Sections of a core module.
CUSTOM, TYPE, IMPORT, FUNCTION, EXPORT, CODE, DATA, DATA_COUNT = 0, 1, 2, 3, 7, 10, 11, 12
# Of a component.
CORE_MODULE = 1
I32, CONST, END = b"\x7f", b"\x41", b"\x0b"


def number(value: int) -> bytes:
    """LEB128, in a form that reads the same whether it is signed or not."""
    return bytes([value]) if value < 0x40 else bytes([value & 0x7F | 0x80]) + number(value >> 7)


def read_number(binary: bytes, at: int) -> tuple[int, int]:
    """Also gives where it ends."""
    if binary[at] < 0x80:
        return binary[at], at + 1
    rest, end = read_number(binary, at + 1)
    return binary[at] & 0x7F | rest << 7, end


def sized(contents: bytes) -> bytes:
    return number(len(contents)) + contents


def vector(*items: bytes) -> bytes:
    return number(len(items)) + b"".join(items)


def section(kind: int, contents: bytes) -> bytes:
    return bytes([kind]) + sized(contents)


def sections(binary: bytes) -> Iterator[tuple[int, bytes]]:
    at = HEADER_BYTES
    while at < len(binary):
        size, start = read_number(binary, at + 1)
        yield binary[at], binary[start : start + size]
        at = start + size
