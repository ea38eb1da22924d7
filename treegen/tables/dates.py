"""Recognises columns of dates and times. Nothing is parsed, so day and month need no order."""

import numpy as np

from treegen.tables import arrays
from treegen.tables.arrays import Floats
from treegen.tables.notation import MARKER

_DAY = "(?:0?[1-9]|[12][0-9]|3[01])"
_MONTH = "(?:0?[1-9]|1[0-2])"
_YEAR = "(?:1[6-9]|2[01])[0-9]{2}"
_ANY_YEAR = f"(?:{_YEAR}|[0-9]{{2}})"
# English, German, French, Spanish and Russian, by their first letters.
_MONTH_NAME = (
    r"(?:jan|jän|ene|feb|f[eé]v|m[aä]r|mrz|a[pbv]r|ma[iy]|ju[nli]|aug|ago|aoû|sep|o[ck]t|nov|"
    r"d[eéi][cz]|янв|фев|мар|апр|ма[йя]|ию[нл]|авг|сен|окт|ноя|дек)\pL{0,7}\.?"
)
_ORDINAL = rf"{_DAY}(?:st|nd|rd|th|er|\.)?"
_DATE = "|".join(
    [
        rf"{_YEAR}[-/.] ?{_MONTH}[-/.] ?{_DAY}\.?",
        f"{_DAY}/{_DAY}/{_ANY_YEAR}|{_DAY}-{_DAY}-{_YEAR}|[0-9]{{2}}/{_MONTH}/{_DAY}",
        rf"{_DAY}\. ?{_MONTH}\. ?{_YEAR}",
        # With two digits throughout, unlike a version or a score.
        r"[0-3][0-9][-.][0-3][0-9][-.][0-9]{2}",
        rf"{_ORDINAL}(?: de |[-/ ]?){_MONTH_NAME}(?: de |[-/, ]*){_ANY_YEAR}(?: г\.)?",
        f"{_MONTH_NAME}[-/ ]{_ORDINAL}[-/, ]+{_ANY_YEAR}",
        f"{_ANY_YEAR} ?[年년] ?{_MONTH} ?[月월](?: ?{_DAY} ?[日일号])?",
        f"{_YEAR}[-/](?:0[1-9]|1[0-2])|{_MONTH}/{_YEAR}|{_MONTH_NAME}[- ]{_YEAR}",
        f"{_YEAR}-{_MONTH_NAME}-{_DAY}|{_YEAR}[01][0-9][0-3][0-9]T[0-9]{{4,6}}Z?",
    ]
)
_TIME = (
    r"(?:[0-2]?[0-9]:[0-5][0-9](?::[0-6][0-9](?:[.,][0-9]+)?)?(?:\pZ?[ap]\.?m\.?| Uhr)?"
    r"|[01]?[0-9]\pZ?[ap]m)(?: ?(?:Z|UTC|GMT|[A-Z]{1,3}T))?(?: ?[+-][0-9]{2}(?::?[0-9]{2})?)?"
)
_MOMENT = (
    rf"(?i)(?:\pL{{2,10}}\.?,? )?(?:(?:{_DATE})(?:(?:T|,? +| at ){_TIME})?"
    f"|{_MONTH_NAME} +{_DAY} {_TIME} {_YEAR})|{_TIME}"
)
_DIGITS = frozenset("0123456789")


def are_dates(texts: tuple[str, ...]) -> bool:
    """Whether nine in ten of these different texts are dates or times."""
    sample = texts[:: len(texts) // 1000 + 1]
    # Most columns end here, before the pattern has to be compiled.
    if sum(len(text) > 2 and not _DIGITS.isdisjoint(text) for text in sample) * 2 < len(sample):
        return False
    array = arrays.from_texts(sample)
    dates = np.count_nonzero(arrays.matches(array, _MOMENT))
    present = len(sample) - np.count_nonzero(arrays.matches(array, MARKER))
    return bool(dates) and dates * 10 >= present * 9


def are_compact_dates(values: Floats) -> bool:
    """Whether every number reads as a date like 20240131."""
    for part in (values[:100], values):
        part = part[~np.isnan(part)]
        if not len(part) or not ((part >= 19000101) & (part <= 21001231)).all():
            return False
        month, day = part // 100 % 100, part % 100
        if not ((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31) & (day % 1 == 0)).all():
            return False
    return True
