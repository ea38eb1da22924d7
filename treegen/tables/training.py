"""Reads the table that a tree is learned from."""

from typing import Any

from treegen.tables import arrays
from treegen.tables.columns import as_categories, type_column
from treegen.tables.dataset import Dataset
from treegen.tables.options import ColumnOptions, ReadOptions
from treegen.tables.sources import open_table


def read_dataset(data: Any, reading: ReadOptions, columns: ColumnOptions) -> Dataset:
    with open_table(data, reading) as table:
        label = columns.label or table.names[-1]
        ignored = {n for entry in columns.ignore for n in entry.split(",")} | {label}
        chosen = {n for entry in columns.features for n in [entry, *entry.split(",")]}
        names = [n for n in table.names if n not in ignored and (n in chosen or not chosen)]
        batch = table.whole([*names, label])
    batch = batch.filter(type_labels(batch, label, table).column >= 0)
    labels = type_labels(batch, label, table)
    typed = arrays.for_each(
        lambda n: type_column(batch, n, table.convention), names, len(batch.rows)
    )
    typed = [
        as_categories(batch, t)
        if columns.all_categorical or t.feature.name in columns.categorical
        else t
        for t in typed
    ]
    return Dataset(
        table.stem,
        label,
        labels.feature.categories,
        labels.column,
        tuple(t.feature for t in typed),
        tuple(t.column for t in typed),
    )


def type_labels(batch, label, table):
    return as_categories(batch, type_column(batch, label, table.convention))
