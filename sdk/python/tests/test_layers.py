"""The builder's two layers of memory."""

import random
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parent.parent / "builder"))

import layers
from wasm import CODE, CORE_MODULE, DATA, DATA_COUNT, number, read_number, section, sections, vector


def component(memory: bytes) -> bytes:
    segments = layers.segments(memory, memory)
    module = section(DATA_COUNT, number(len(segments))) + section(CODE, b"code") + section(DATA, vector(*segments))
    modules = [section(CORE_MODULE, b"\0asm\1\0\0\0" + contents) for contents in (b"", module)]
    return b"\0asm\r\0\1\0" + b"".join(modules)


def heap(chance: random.Random) -> bytes:
    return b"".join(bytes(chance.randrange(100)) + chance.randbytes(chance.randrange(50)) for _ in range(50)) + b"end"


@pytest.mark.parametrize("seed", range(50))
def test_the_layers_make_the_same_memory_whatever_the_base(seed: int, monkeypatch: pytest.MonkeyPatch) -> None:
    chance = random.Random(seed)
    base, memory = heap(chance), heap(chance)
    monkeypatch.setattr(layers, "MOST_SEGMENTS", chance.choice([2, 1000]))
    _, (_, module) = sections(layers.over(base, component(memory)))
    parts = dict(sections(module))
    assert layers.image(parts[DATA]) == memory
    assert parts[CODE] == b"code"
    assert read_number(parts[DATA_COUNT], 0)[0] == read_number(parts[DATA], 0)[0] <= 2 * layers.MOST_SEGMENTS


def test_a_scattered_edit_leaves_the_base_in_one_piece() -> None:
    base = random.Random(1).randbytes(10_000)
    edited = bytes(byte ^ (at % 500 == 0) for at, byte in enumerate(base))
    layered = layers.over(base, component(edited))
    assert base in layered
    assert len(layered) < len(base) + 300


def test_a_base_is_kept_until_it_is_far_off_or_damaged(tmp_path: Path) -> None:
    kept, first, far = tmp_path / "base", b"a" * 100_000, b"b" * 100_000
    near = b"c" + first[1:]
    assert [layers.choose_base(kept, fresh) for fresh in (first, near, far, far[:-1] + b"c")] == [
        first,
        first,
        far,
        far,
    ]
    kept.write_bytes(kept.read_bytes()[:-1])
    assert layers.choose_base(kept, near) == near
    assert layers.choose_base(tmp_path / "missing" / "base", near) == near
