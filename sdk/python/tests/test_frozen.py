"""What the check of the released API takes for a break."""

import pytest
from frozen import breaks

PROMISED = "f(a: int, b: str = 'x', *, c: list['p' | 'q'] = ...) -> None | int\nC.field: int\nE.ONE = 'one'\n"
SAME = {
    "f": "(a: int, b: str = 'x', *, c: list['p' | 'q'] = ...) -> None | int",
    "C.field": ": int",
    "E.ONE": " = 'one'",
}


@pytest.mark.parametrize(
    ("name", "before", "after", "is_break"),
    [
        ("f", "*, ", "d: int = 0, *, e: int = 0, ", False),
        ("f", "a: int", "a: int | str = 0", False),
        ("f", "'q'", "'q' | 'r'", False),
        ("f", "*, ", "", False),
        ("f", "*, ", "*, d: int, ", True),
        ("f", "b: ", "d: int = 0, b: ", True),
        ("f", "b: str = 'x', *", "*, b: str = 'x'", True),
        ("f", "b: ", "renamed: ", True),
        ("f", "'x'", "'y'", True),
        ("f", " | 'q'", "", True),
        ("f", "-> None", "-> str | None", True),
        ("C.field", "int", "str", True),
        ("C.field", ": int", "() -> int", True),
        ("E.ONE", "one", "1", True),
    ],
)
def test_an_addition_passes_and_a_change_does_not(name, before, after, is_break):
    assert before in SAME[name]
    assert len(list(breaks(PROMISED, SAME | {name: SAME[name].replace(before, after), "new": ""}))) == is_break


def test_a_name_that_goes_is_a_break():
    assert list(breaks("C.field: int", {})) == ["C.field is gone"]
