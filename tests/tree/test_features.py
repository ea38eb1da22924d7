import math
from decimal import Decimal

import pytest

from treegen import Feature, TreegenError

NUMBER = Feature("x", "number")
MARKED = Feature("x", "number", padding="\t", missing_markers=("?",))
GERMAN = Feature("x", "number", decimal_mark=",")
TEXT = Feature("x", "text", ("a",))
PADDED = Feature("x", "text", ("a",), padding=" ")
FLAG = Feature("x", "boolean", (False, True))


@pytest.mark.parametrize(
    ("feature", "cell", "value"),
    [
        (NUMBER, " -1.5e3 ", -1500.0),
        (NUMBER, ".5", 0.5),
        (NUMBER, 16777217, 16777217.0),
        (NUMBER, Decimal("0.1"), 0.1),
        (NUMBER, math.nan, None),
        (NUMBER, "NaN", None),
        (NUMBER, " ", None),
        (MARKED, "\t? ", None),
        (GERMAN, 1.5, 1.5),
        (GERMAN, "", None),
        (TEXT, "a ", "a "),
        (TEXT, "NaN", "NaN"),
        (TEXT, math.nan, None),
        (TEXT, 7, "7"),
        (PADDED, " a ", "a"),
        (FLAG, "TRUE", True),
        (FLAG, 0, False),
    ],
)
def test_reads_a_cell(feature, cell, value):
    assert feature.read(cell) == value
    assert type(feature.read(cell)) is type(value)


@pytest.mark.parametrize(
    ("feature", "cell"),
    [
        *((NUMBER, text) for text in ["?", "1,5", "1_0", "0x10", "inf", "٣", "1\n"]),
        (GERMAN, "1.234"),
        (TEXT, 1.5),
        (TEXT, True),
        (FLAG, "yes"),
        (FLAG, 2),
    ],
)
def test_refusal_names_the_column(feature, cell):
    with pytest.raises(TreegenError, match="Column 'x' needs"):
        feature.read(cell)
