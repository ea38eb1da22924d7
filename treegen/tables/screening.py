"""Looks over typed columns for what would make a useless or a misleading tree."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from treegen.messages import TreegenError, quote, warn
from treegen.tables import arrays
from treegen.tables.columns import Typed
from treegen.tables.notation import CODE, MARKER, NUMBER, PADDING, UNIT, looks_like_number
from treegen.tables.table import Batch, RowNumbers

_FEWEST_ROWS_FOR_IDS = 10
_MANY_NUMBERS = 20
_ID_WORDS = "id|no|nr|num|number|key|index|idx|pk|uid|serial|row|rownum|nummer|номер"
_ID_NAME = re.compile(
    rf"(.*[\W_])?({_ID_WORDS})[\W_0-9]*|id[\W_].*|unnamed: 0|[#№].*|.*[#号號]"
    r"|(row|user|cust|customer|client|order|item|product|patient|passenger|person|record|"
    r"employee|emp|student|member|account|case|sample|subject|transaction|loan)(id|no|nr)"
)
_TOTAL = re.compile(
    r"((grand |sub)?totals?|totale|sum|summe|gesamt(summe)?|[合总總共][计計]|합계|итого|всего)\W*",
    re.IGNORECASE,
)


def identifies_rows(typed: Typed, positions: Sequence[RowNumbers]) -> bool:
    """`positions` are the ways in which the rows may have been numbered."""
    feature, column = typed.feature, typed.column
    if len(column) < _FEWEST_ROWS_FOR_IDS or feature.type == "boolean":
        return False
    if feature.categories is not None:
        if len(feature.categories) * 4 < len(column):
            return False
        filled = np.count_nonzero(column >= 0)
        return bool(filled * 2 >= len(column) and len(feature.categories) * 100 >= filled * 95)
    for numbering in positions:
        offset = column[0] - numbering[0]
        if offset in (0, 1) and column[-1] - numbering[-1] == offset:
            if np.array_equal(column, numbering + offset):
                return True
    words = re.sub("(?<=[a-z])(?=[A-Z])", " ", feature.name).strip().lower()
    if not _ID_NAME.fullmatch(words):
        return False
    present = np.sort(column[~np.isnan(column)])
    return bool(
        len(present) * 2 >= len(column)
        and (present == np.floor(present)).all()
        and (present[1:] > present[:-1]).all()
    )


def check_stray_words(batch: Batch, typed: Typed) -> None:
    """Refuse text that is really a column of numbers, which would give hundreds of categories."""
    name, texts = typed.feature.name, [str(text) for text in typed.feature.categories or ()]
    if len(texts) <= _MANY_NUMBERS:
        return
    sample = texts[:: len(texts) // 100 + 1]
    if sum(
        bool(re.match(r"\W*[0-9]", text)) or looks_like_number(text) for text in sample
    ) * 2 < len(sample):
        return
    array = arrays.from_texts([text.strip(PADDING) for text in texts])
    missing = arrays.matches(array, f"{MARKER}|")
    numbers = max((arrays.matches(array, pattern) for pattern in NUMBER.values()), key=np.sum)
    codes = arrays.matches(array, CODE)
    if codes.any() and arrays.matches(array, "[0-9]+")[numbers].all():
        return
    numbers = _on_one_scale(array, numbers & ~codes)
    words = ~numbers & ~missing
    advice = f"or pass --categorical {quote(name)} or --ignore {quote(name)}."
    if numbers.sum() <= _MANY_NUMBERS:
        measure = re.fullmatch(
            r"[+-]?[0-9][0-9.,]*( ?[^\W\d][^\d,]{0,6}| ?°[CF]?)", texts[len(texts) // 2]
        )
        if measure and batch.columns[name].written:
            if arrays.matches(array, rf"[+-]?[0-9][0-9.,]*\Q{measure[1]}\E")[words].all():
                raise batch.refusal(
                    name,
                    _first_row(typed, words),
                    f"is a number with a unit. Remove the unit, {advice}",
                )
        return
    if batch.columns[name].written and 0 < words.sum() <= max(5, numbers.sum() // 4):
        raise batch.refusal(
            name,
            _first_row(typed, words),
            f"is not like the {numbers.sum():,} different numbers in this column. "
            f"Correct it or leave the cell empty, {advice}",
        )
    if words.any():
        first = _first_row(typed, words)
        cause = f"{quote(texts[typed.column[first]])} in row {batch.rows[first]} is no number"
    else:
        cause = "the source holds its numbers as text"
    warn(f"Column {quote(name)} is {len(texts):,} categories and not numbers, because {cause}.")


def _on_one_scale(texts: pa.Array, numbers: arrays.Mask) -> arrays.Mask:
    """The numbers that have the most common unit sign, or the most common lack of one."""
    if not arrays.matches(texts, f".*{UNIT}.*").any():
        return numbers
    units = np.array(["".join(re.findall(UNIT, text)[:1]) for text in texts.to_pylist()])
    kinds, counts = np.unique(units[numbers], return_counts=True)
    return numbers & (units == kinds[counts.argmax()]) if len(kinds) else numbers


def _first_row(typed: Typed, categories: arrays.Mask) -> int:
    return int(np.append(categories, False)[typed.column].argmax())


def report_spellings(typed: Typed) -> None:
    """Name values that a person would take for the same."""
    feature = typed.feature
    if feature.type != "text":
        return
    alike: dict[str, list[int]] = {}
    for code, text in enumerate(feature.categories or ()):
        key = unicodedata.normalize("NFKC", str(text)).casefold().strip().removesuffix(".")
        alike.setdefault(key, []).append(code)
    groups = [codes for codes in alike.values() if len(codes) > 1]
    if not groups or not feature.categories:
        return
    counts = np.bincount(typed.column[typed.column >= 0])
    shown = []
    for codes in groups[:3]:
        texts = [str(feature.categories[code]) for code in codes[:4]]
        # Composed and decomposed accents would print alike.
        same_look = len({unicodedata.normalize("NFC", text) for text in texts}) < len(texts)
        spellings = map(ascii if same_look else quote, texts)
        shown.append(
            " and ".join(f"{s} ({counts[c]:,})" for s, c in zip(spellings, codes, strict=False))
        )
    more = f"; and {len(groups) - 3:,} more" if len(groups) > 3 else ""
    warn(
        f"Column {quote(feature.name)} has values that differ only in letter case or form, "
        f"and they stay distinct: {'; '.join(shown)}{more}."
    )


def is_total_word(cell: object) -> bool:
    return isinstance(cell, str) and bool(_TOTAL.fullmatch(cell.strip(PADDING)))


def check_rows(batch: Batch, label: Typed, features: Sequence[Typed]) -> None:
    """Refuse a totals row, and the second header of two files that were joined."""
    if (code := label.feature.codes.get(label.feature.name)) is not None and features:
        index = int((label.column == code).argmax())
        cells = zip(batch.columns, batch.row(index), strict=True)
        if all(str(cell).strip(PADDING + "\ufeff") == name for name, cell in cells if cell):
            raise TreegenError(
                f"{batch.title}, row {batch.rows[index]} repeats the header. Delete it."
            )
    if len(batch.rows) > 2 and _ends_in_totals(label, features):
        raise TreegenError(
            f"{batch.title}, row {batch.rows[-1]} looks like a totals row. Delete it."
        )


def _ends_in_totals(label: Typed, features: Sequence[Typed]) -> bool:
    def is_alone(typed: Typed) -> bool:
        return bool(np.count_nonzero(typed.column == typed.column[-1]) == 1)

    def says_total(typed: Typed) -> bool:
        categories, last = typed.feature.categories, typed.column[-1]
        return bool(
            categories and last >= 0 and is_total_word(categories[last]) and is_alone(typed)
        )

    def is_sum(values: arrays.Floats) -> bool:
        above = values[:-1][np.isfinite(values[:-1])]
        with np.errstate(over="ignore", invalid="ignore"):
            return np.count_nonzero(above) > 1 and bool(
                np.isclose(above.sum(), values[-1], 1e-4, 0)
            )

    named = [typed for typed in [label, *features] if says_total(typed)]
    if not named and not is_alone(label):
        return False
    numbers = [t.column for t in features if t.feature.categories is None]
    sums = [is_sum(values) for values in numbers if not np.isnan(values[-1])]
    if not named:
        # Small tables add up by chance: 1, 2, 3.
        return len(label.column) > 6 and bool(sums) and all(sums)
    gaps = any(
        t.feature.categories is not None and t.column[-1] < 0 <= t.column[:-1].min()
        for t in features
    )
    return any(sums) or gaps or (is_alone(label) and named[0] is not label)
