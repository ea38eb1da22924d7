"""Recognises columns that only identify rows. They would win every split and predict nothing."""

import re

import numpy as np

from treegen.tables.arrays import Floats
from treegen.tables.columns import Typed
from treegen.tables.header import words_of

_FEWEST_ROWS = 10
_ID_WORDS = "id|no|nr|num|number|key|index|idx|pk|uid|serial|row|rownum|nummer|номер"
_ID_NAME = re.compile(
    rf"(.*[\W_])?({_ID_WORDS})[\W_0-9]*|id[\W_].*|unnamed: 0|[#№]|.*[#号號]"
    r"|(row|user|cust|customer|client|order|item|product|patient|passenger|person|record|"
    r"employee|emp|student|member|account|case|sample|subject|transaction|loan)(id|no|nr)"
)


def identifies_rows(typed: Typed, rows_read: int, unnamed: bool) -> bool:
    """`rows_read` includes rows that were left out. An unnamed column is a data frame's index."""
    feature, column = typed.feature, typed.column
    if len(column) < _FEWEST_ROWS:
        return False
    if feature.categories is not None:
        different = len(feature.categories)
        if feature.type != "text" or different * 4 < len(column):
            return False
        filled = int(np.count_nonzero(column >= 0))
        return filled * 2 >= len(column) and different * 100 >= filled * 95
    first, last = column[0], column[-1]
    if first >= 0 and last <= rows_read and last - first < rows_read and _count_up(column):
        return True
    if not unnamed and not _ID_NAME.fullmatch(words_of(feature.name)):
        return False
    present = np.sort(column[~np.isnan(column)])
    return len(present) * 2 >= len(column) and _count_up(present)


def _count_up(values: Floats) -> bool:
    """Whether each value is a whole number above the one before."""
    return all(
        (part[1:] > part[:-1]).all() and (part == np.floor(part)).all()
        for part in (values[:100], values)
    )
