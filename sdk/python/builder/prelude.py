"""A WebAssembly library for what a snapshot needs and Python cannot do.

componentize-py links every library that it finds among the modules, and runs its constructor before the interpreter.
"""

from wasm import CODE, CONST, CUSTOM, DATA, END, EXPORT, FUNCTION, I32, IMPORT, TYPE, number, section, sized, vector

# What each function takes and gives, as counts of integers.
IMPORTS = {
    b"env.setenv": (3, 1),
    b"env.PyMemoryView_FromMemory": (3, 1),
    b"env.PySys_SetObject": (2, 1),
    b"wasi_snapshot_preview1.reset_adapter_state": (0, 0),
}
STRINGS = b"PYTHONHASHSEED\0" + b"0\0" + b"homeostat_memory\0"

ADD, SUBTRACT, MULTIPLY, DROP, MEMORY_PAGES, MEMORY_BASE = b"\x6a", b"\x6b", b"\x6c", b"\x1a", b"\x3f\0", b"\x23\0"
MEMORY_INFO, NEEDED = 1, 2
READ_ONLY = 0x100


def constant(value: int) -> bytes:
    return CONST + number(value)


def string(text: bytes) -> bytes:
    return MEMORY_BASE + constant(STRINGS.index(text + b"\0")) + ADD


def call(name: bytes, *arguments: bytes) -> bytes:
    return b"".join(arguments) + b"\x10" + number([key.partition(b".")[2] for key in IMPORTS].index(name))


def constructor() -> bytes:
    # With a random seed, every string's hash and every dictionary's layout would differ from build to build.
    seed = call(b"setenv", string(b"PYTHONHASHSEED"), string(b"0"), constant(1)) + DROP
    # The first call into the WASI adapter allocates its stack, whose address is compiled into the component. That
    # would otherwise come last, and move with each edit.
    return seed + call(b"reset_adapter_state")


def on_import() -> bytes:
    """Sets `sys.homeostat_memory` to a view of the memory from address 1, and returns no module."""
    size = MEMORY_PAGES + constant(1 << 16) + MULTIPLY + constant(1) + SUBTRACT
    view = call(b"PyMemoryView_FromMemory", constant(1), size, constant(READ_ONLY))
    return call(b"PySys_SetObject", string(b"homeostat_memory"), view) + DROP + constant(0)


def library() -> bytes:
    own = {b"__wasm_call_ctors": ((0, 0), constructor()), b"PyInit_homeostat_prelude": ((0, 1), on_import())}
    # Each function has the type with its own number.
    shapes = [*IMPORTS.values(), *(shape for shape, _ in own.values())]
    numbers = [number(at) for at in range(len(IMPORTS), len(shapes))]
    imports = [b"".join(map(sized, key.split(b"."))) + b"\0" + number(at) for at, key in enumerate(IMPORTS)]
    imports += [sized(b"env") + sized(b"memory") + b"\x02\0\0", sized(b"env") + sized(b"__memory_base") + b"\x03\x7f\0"]
    needs = section(MEMORY_INFO, number(len(STRINGS)) + bytes(3)) + section(NEEDED, vector(sized(b"libc.so")))
    sections = [
        section(CUSTOM, sized(b"dylink.0") + needs),
        section(TYPE, vector(*(b"\x60" + sized(I32 * takes) + sized(I32 * gives) for takes, gives in shapes))),
        section(IMPORT, vector(*imports)),
        section(FUNCTION, vector(*numbers)),
        section(EXPORT, vector(*(sized(name) + b"\0" + at for name, at in zip(own, numbers, strict=True)))),
        section(CODE, vector(*(sized(vector() + body + END) for _, body in own.values()))),
        section(DATA, vector(b"\0" + MEMORY_BASE + END + sized(STRINGS))),
    ]
    return b"\0asm\x01\0\0\0" + b"".join(sections)
