"""Applies a tree to the rows of a table."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from treegen.messages import TreegenError, quote, warn
from treegen.tables import arrays
from treegen.tables.coding import Coder
from treegen.tables.columns import plain_value
from treegen.tables.dataset import Dataset
from treegen.tables.header import folded
from treegen.tables.labels import labelled_rows
from treegen.tables.options import ReadOptions
from treegen.tables.selection import Finder
from treegen.tables.sources import open_table
from treegen.tables.summaries import is_total_word
from treegen.tables.table import Batch, Table
from treegen.tables.writing import open_writer
from treegen.tree.batch import Column, Rows, stops
from treegen.tree.features import Feature, Value
from treegen.tree.labels import show
from treegen.tree.model import ROOT, Tree
from treegen.tree.outcomes import outcome
from treegen.tree.validation import value_type as type_of

# What a column says of the rows that stop at a node.
Answer = Callable[[int], Any]


class _Inputs:
    """The columns of a table that a tree needs."""

    def __init__(self, tree: Tree, table: Table) -> None:
        # An empty list of dicts has no columns to look for.
        needed = _needed(tree) if table.names or len(table.whole([]).rows) else []
        found = Finder(table).for_model(needed)
        self.tree = tree
        self.names = list(found.values())
        self._last: Batch | None = None
        self.coders = [
            Coder(feature, found[feature.name], table.convention)
            for feature in tree.used_features
            if feature.name in found
        ]

    def columns(self, batch: Batch) -> list[Column]:
        self._last = batch if len(batch.rows) else self._last
        return arrays.for_each(lambda coder: coder.code(batch), self.coders, len(batch.rows))

    def route(self, batch: Batch, unseen_null: bool) -> tuple[list[int | None], Rows]:
        if not len(batch.rows):
            return [], np.empty(0, np.intp)
        columns = dict(zip(_needed(self.tree), self.columns(batch), strict=True))
        return stops(self.tree, columns, len(batch.rows), unseen_null)

    def report(self) -> None:
        for coder in self.coders:
            coder.report()
        if self._last:
            known = [coder.feature.codes for coder in self.coders] + [self.tree.class_positions]
            words = filter(is_total_word, self._last.row(-1))
            if any(not any(word in values for values in known) for word in words):
                warn(f"Row {self._last.rows[-1]} looks like totals, but was scored like any other.")


def _needed(tree: Tree) -> list[str]:
    return [feature.name for feature in tree.used_features]


def _answers(
    tree: Tree, data: Any, reading: ReadOptions, unseen_null: bool, answer: Answer
) -> list[Any]:
    """For each row, the answer of the node where it stops."""
    answers: list[Any] = []
    with open_table(data, reading, _needed(tree)) as table:
        inputs = _Inputs(tree, table)
        for batch in table.batches(inputs.names):
            nodes, positions = inputs.route(batch, unseen_null)
            by_node = np.fromiter((None if key is None else answer(key) for key in nodes), object)
            answers += by_node.take(positions).tolist()
    inputs.report()
    return answers


def predict(
    tree: Tree, data: Any, reading: ReadOptions, unseen_null: bool = False
) -> list[Value | None]:
    return _answers(tree, data, reading, unseen_null, lambda key: tree.nodes[key].prediction)


def predict_proba(
    tree: Tree, data: Any, reading: ReadOptions, unseen_null: bool = False
) -> list[dict[Value, float] | None]:
    def shares(key: int) -> dict[Value, float]:
        return dict(zip(tree.classes, outcome(tree, key).probabilities, strict=True))

    # Copies, so that changing one row's answer does not change another's.
    return [row and row.copy() for row in _answers(tree, data, reading, unseen_null, shares)]


def read_labelled(data: Any, tree: Tree, reading: ReadOptions) -> Dataset:
    """Rows to judge a model on. The classes are the model's, followed by any new ones."""
    with open_table(data, reading, _needed(tree)) as table:
        inputs = _Inputs(tree, table)
        label = Finder(table).for_model([*_needed(tree), tree.label])[tree.label]
        batch = table.whole([*inputs.names, label])
    feature = Feature(tree.label, type_of(tree.classes[0]) or "text", tree.classes)
    values, entries = Coder(feature, label, table.convention).distinct(batch)
    new = sorted({plain_value(v) for v in values if v is not None and v not in feature.codes})
    codes = replace(feature, categories=(*tree.classes, *new)).codes
    labels = arrays.recode(entries, [-1 if value is None else codes[value] for value in values])
    batch, labels = labelled_rows(batch, label, labels)
    columns = inputs.columns(batch)
    inputs.report()
    return Dataset(table.stem, tree.label, tuple(codes), labels, tree.used_features, tuple(columns))


def raw_rows(data: Any, tree: Tree, reading: ReadOptions) -> list[dict[str, Value | None]]:
    """The cells that generated code would be given for each row."""
    with open_table(data, reading, _needed(tree)) as table:
        inputs = _Inputs(tree, table)
        batch = table.whole(inputs.names)
    columns = [_raw_cells(coder, batch) for coder in inputs.coders]
    names = _needed(tree)
    rows = zip(*columns, strict=True) if columns else [()] * len(batch.rows)
    return [dict(zip(names, row, strict=True)) for row in rows]


def _raw_cells(coder: Coder, batch: Batch) -> list[Value | None]:
    """The cells as they are or, if generated code would refuse some, the values that they mean."""
    feature, cells = coder.feature, batch.columns[coder.name]
    values, codes = coder.distinct(batch)
    coder.report_trimming()
    meant: list[Value | None] = np.array([*values, None], object)[codes].tolist()
    if feature.decimal_mark or pa.types.is_decimal(arrays.value_type(cells.values)):
        return meant
    raw: list[Any] = cells.values.to_pylist()
    if cells.written:
        raw = [cell or "" for cell in raw]
    for cell, value in dict(zip(raw, meant, strict=True)).items():
        with suppress(TreegenError):
            if feature.read(cell) == value or feature.type == "text":
                continue
        warn(
            f"Generated code cannot take {quote(cell)} in {quote(coder.name)} as it is, "
            "so that column is checked with the values that its cells mean."
        )
        return meant
    return raw


def write_predictions(
    tree: Tree,
    data: Any,
    reading: ReadOptions,
    output: Path | None,
    *,
    proba: bool,
    rule_numbers: Mapping[int, int] | None,
    unseen_null: bool,
) -> None:
    """Write every row with its answer. Without `output`, CSV goes to standard output."""
    answers = _answer_columns(tree, proba, rule_numbers)
    rows = 0
    with open_table(data, reading, _needed(tree)) as table:
        inputs = _Inputs(tree, table)
        names = [*table.names, *_free_names(list(answers), table.names)]
        with open_writer(output, names, table.unnamed) as write:
            for batch in table.batches(table.names):
                nodes, positions = inputs.route(batch, unseen_null)
                indices = arrays.from_numpy(positions)
                added = [_by_node(answer, nodes).take(indices) for answer in answers.values()]
                write([*(cells.values for cells in batch.columns.values()), *added])
                rows += len(batch.rows)
    inputs.report()
    if not rows:
        warn(f"{table.title} has no rows below its header.")


def _answer_columns(
    tree: Tree, proba: bool, rule_numbers: Mapping[int, int] | None
) -> dict[str, Answer]:
    as_floats = any(isinstance(value, float) for value in tree.classes)
    shares = cache(lambda key: outcome(tree, key).probabilities)

    def prediction(key: int) -> Value:
        value = tree.nodes[key].prediction
        return float(value) if as_floats else value

    def share(position: int, key: int) -> float:
        return shares(key)[position]

    answers: dict[str, Answer] = {"prediction": prediction}
    for position, value in enumerate(tree.classes if proba else ()):
        answers[f"probability_{show(value)}"] = partial(share, position)
    if rule_numbers is not None:
        answers["rule"] = lambda key: rule_numbers.get(key, 0)
    return answers


def _by_node(answer: Answer, nodes: list[int | None]) -> pa.ChunkedArray:
    # The root's answer at the end fixes the type, should all the others be null.
    values = [None if key is None else answer(key) for key in [*nodes, ROOT]]
    return pa.chunked_array([arrays.from_values(values)])


def _free_names(wanted: list[str], taken: Sequence[str]) -> list[str]:
    """Names for the added columns that leave the input's columns alone."""
    used = set(map(folded, taken))
    endings = ("", *(f"_{number}" for number in range(2, len(used) + 3)))
    ending = next(e for e in endings if used.isdisjoint(folded(name + e) for name in wanted))
    if ending:
        clash = next(name for name in wanted if folded(name) in used)
        warn(f"The table has a column {quote(clash)}, so the new one is {quote(clash + ending)}.")
    return [name + ending for name in wanted]
