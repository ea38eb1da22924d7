"""Small tables with known answers. Each is a fault that other tree exporters have."""

import csv
import io
import math
from collections import namedtuple

import treegen

# `answers` are (cells, label) pairs. The label column is last in `rows`.
Case = namedtuple("Case", "columns rows answers")

VALUES = ["O'Brien", 'say "hi"', "C:\\users", "café", "a,b", "*/", "${x}", "{{ x }}", "😀", "a\nb"]
COLUMNS = ["order", "class", "no surfacing", "a-b", "a_b", "2x", 'size "in"', "色泽"]


def reproduced(columns, rows):
    return Case(columns, rows, [(row[:-1], row[-1]) for row in rows])


# These have the classes a and b, so one compilation can serve them all.
TWO_CLASS = {
    "threshold": Case(
        ["x"],
        [(0.1, "a"), (0.2, "b")],
        [([math.nextafter(0.15, 0)], "a"), ([0.15], "a"), ([math.nextafter(0.15, 1)], "b")],
    ),
    "beyond float32": reproduced(["x"], [(16777216, "a"), (16777217, "b")]),
    "learned blank": reproduced(["x"], [(1, "a"), (None, "a"), (5, "b"), (6, "b")]),
    "only blanks differ": reproduced(["x"], [(1, "a"), (2, "a"), (None, "b"), (None, "b")]),
    "unseen": Case(["c"], [("red", "a"), ("blue", "b")], [(["green"], "a")]),
    "xor": reproduced(["p", "q"], [(0, 0, "a"), (0, 1, "b"), (1, 0, "b"), (1, 1, "a")]),
    "features used up": Case(
        ["c"], [("u", "a"), ("u", "b"), ("u", "b"), ("v", "a")], [(["u"], "b"), (["v"], "a")]
    ),
    "like siblings": Case(
        ["c"], [("u", "a"), ("v", "a"), ("v", "a"), ("v", "b")], [(["u"], "a"), (["v"], "a")]
    ),
}
ALONE = {
    "one class": Case(["x"], [(1, "a"), (2, "a")], [([3], "a")]),
    "identical rows": Case(["x"], [(1, "a"), (1, "a"), (1, "b")], [([1], "a")]),
    "tie": Case(["x"], [(1, "b"), (1, "a")], [([1], "a")]),
    "awkward values": reproduced(["c"], [(value, value) for value in VALUES]),
    "awkward columns": reproduced(
        COLUMNS, [(*(int(i == row) for i in range(8)), row * 10) for row in range(9)]
    ),
}


def build(case):
    """The case's tree, learned from a CSV file as a user would give it."""
    text = io.StringIO()
    csv.writer(text).writerows([[*case.columns, "y"], *case.rows])
    return treegen.build(io.BytesIO(text.getvalue().encode()), algorithm="id3")


def rows(case):
    return [dict(zip(case.columns, cells, strict=True)) for cells, _ in case.answers]
