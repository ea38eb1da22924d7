"""Reads the table that a tree is learned from."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa

from treegen.messages import TreegenError, counted, listing, logger, note, quote, warn
from treegen.tables import arrays, dates, labels, screening
from treegen.tables.arrays import value_type
from treegen.tables.columns import Typed, as_categories, is_usable, type_column
from treegen.tables.dataset import Dataset
from treegen.tables.options import ColumnOptions, ReadOptions
from treegen.tables.selection import Selection, select
from treegen.tables.sources import open_table
from treegen.tables.table import Batch, RowNumbers, Table


def read_dataset(data: Any, reading: ReadOptions, columns: ColumnOptions) -> Dataset:
    dataset = _read(data, reading, columns)
    # The cells' text is gone, and learning has a use for the memory.
    pa.default_memory_pool().release_unused()
    return dataset


def _read(data: Any, reading: ReadOptions, columns: ColumnOptions) -> Dataset:
    with _notes_held_back() as first_notes:
        with open_table(data, reading) as table:
            chosen = select(table, columns)
            whole = table.whole([*chosen.features, chosen.label])
        label = labels.type_label(whole, chosen.label, table.convention)
        labelled = np.flatnonzero(label.column >= 0)
        batch, codes = labels.labelled_rows(whole, chosen.label, label.column)
        label = Typed(label.feature, codes)
        del whole

        def typed(name: str) -> Typed:
            return type_column(batch, name, table.convention, name in chosen.categorical)

        usable = [n for n in chosen.features if is_usable(value_type(batch.columns[n].values))]
        features = arrays.for_each(typed, usable, len(codes))
        screening.check_rows(batch, label, features)
        labels.check_classes(label, chosen.label in chosen.declared)
        label = labels.as_classes(batch, label, table.convention)
        classes = label.feature.categories or ()
        if columns.label is None:
            first_notes.append(
                f"Predicting {quote(chosen.label)}, the last column, with "
                f"{counted(len(classes), 'class', 'classes')}: {listing(classes)}. "
                "--label names another."
            )
    screening.report_spellings(label)
    numberings = [labelled, np.arange(len(codes)), batch.rows - batch.rows[0] + labelled[0]]
    features = _screened(table, batch, chosen, features, numberings)
    if not features:
        raise TreegenError(_no_features(table, chosen))
    features = [
        as_categories(batch, t) if t.feature.name in chosen.categorical else t for t in features
    ]
    return Dataset(
        table.stem,
        chosen.label,
        classes,
        label.column,
        tuple(typed.feature for typed in features),
        tuple(typed.column for typed in features),
    )


@contextmanager
def _notes_held_back() -> Iterator[list[str]]:
    """Let the notes in the yielded list go before those that the block itself gives."""
    first: list[str] = []
    held: list[logging.LogRecord] = []
    thread = threading.get_ident()

    def passes(record: logging.LogRecord) -> bool:
        if record.thread == thread:
            held.append(record)
        return record.thread != thread

    logger.addFilter(passes)
    try:
        yield first
    finally:
        logger.removeFilter(passes)
        for message in first:
            note(message)
        for record in held:
            logger.handle(record)


_DATES = "trees cannot split on dates and times yet"
_IDS = "it only identifies rows (--features keeps it)"
_EMPTY = "it has no values"


def _screened(
    table: Table,
    batch: Batch,
    chosen: Selection,
    features: Sequence[Typed],
    numberings: Sequence[RowNumbers],
) -> list[Typed]:
    """The columns worth learning from. A note names the others."""
    reasons = {}
    for name in chosen.features:
        if not is_usable(kind := value_type(batch.columns[name].values)):
            reasons[name] = (
                _DATES
                if pa.types.is_temporal(kind)
                else "trees split only on text, numbers and booleans"
            )
    for typed in features:
        if reason := _unfit(typed, chosen):
            reasons[typed.feature.name] = reason
    kept = [typed for typed in features if typed.feature.name not in reasons]
    for typed in kept:
        if typed.feature.type == "text" and typed.feature.name not in chosen.categorical:
            screening.check_stray_words(batch, typed)
    ids = [
        t.feature.name
        for t in kept
        if not chosen.explicit and screening.identifies_rows(t, numberings)
    ]
    if len(ids) < len(kept):
        reasons |= dict.fromkeys(ids, _IDS)
    for reason in dict.fromkeys(reasons.values()):
        names = [name for name, why in reasons.items() if why == reason]
        if names := [name for name in names if reason != _EMPTY or name not in table.unnamed]:
            warn(f"Left out {listing(names)}: {reason}.")
    kept = [typed for typed in kept if typed.feature.name not in reasons]
    for typed in kept:
        screening.report_spellings(typed)
        if typed.doubtful is not None:
            warn(
                f"Column {quote(typed.feature.name)}: read "
                f"{quote(batch.columns[typed.feature.name].values[typed.doubtful].as_py())} as "
                f"{typed.column[typed.doubtful]:.15g}, going by the other columns. "
                "--decimal overrides that."
            )
    if written := [typed.feature.name for typed in kept if typed.feature.decimal_mark]:
        note(
            f"Read {listing(written)} as numbers, less any separators and unit signs. "
            "Generated code needs numbers there, not text."
        )
    return kept


def _unfit(typed: Typed, chosen: Selection) -> str | None:
    feature = typed.feature
    if feature.categories is None:
        if chosen.explicit:
            return None
        if np.isnan(typed.column[0]) and np.isnan(typed.column).all():
            return _EMPTY
        dated = dates.are_compact_dates(typed.column)
    elif not feature.categories:
        return _EMPTY
    else:
        dated = feature.type == "text" and dates.are_dates(tuple(map(str, feature.categories)))
    return _DATES if dated and feature.name not in chosen.declared else None


def _no_features(table: Table, chosen: Selection) -> str:
    if len(table.names) == 1:
        return (
            f"{table.title} has only one column, {quote(chosen.label)}. It needs a label and at "
            "least one feature; if it has them, name its --delimiter."
        )
    return (
        f"{table.title} has no column left to learn {quote(chosen.label)} from. "
        "Check --features and --ignore, or add a column of text, numbers or booleans."
    )
