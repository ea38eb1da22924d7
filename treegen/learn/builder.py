"""The one builder: grows a tree level by level over a table's lanes."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from treegen.learn.algorithms import Algorithm, choose
from treegen.learn.draft import CODE_BITS, NODE, Draft, Flags, Floats, Integers
from treegen.learn.engine import Engine
from treegen.learn.kernels import levels
from treegen.learn.kernels.records import NUMBER, Candidates, Criterion, Nodes, Splits
from treegen.learn.layout import TASK_ENTRIES, lay_out, new_scratch, spans, subset
from treegen.learn.options import LearnOptions
from treegen.tables.dataset import Dataset

# With more categories than this, the leaves of those that have no rows are left out.
_MOST_FOR_EMPTY_LEAVES = 23


class Builder:
    """Grows trees from one table."""

    def __init__(
        self, dataset: Dataset, algorithm: Algorithm, options: LearnOptions, engine: Engine
    ) -> None:
        self.dataset = dataset
        self.algorithm = algorithm
        self.options = options
        self.engine = engine
        self.lanes = lay_out(dataset, engine)
        self.scratch = [new_scratch(self.lanes) for _ in range(engine.threads)]
        self.class_weights = class_weights(dataset, options)
        weighted = options.class_weight is not None
        logs = np.arange(0 if weighted or algorithm.gini else self.lanes.length + 1, dtype=float)
        logs[1:] *= np.log2(logs[1:])
        self.criterion = Criterion(
            gini=algorithm.gini,
            multiway=algorithm.multiway,
            min_leaf=min(options.min_leaf or 1, self.lanes.length),
            min_pair=min(options.min_leaf or algorithm.min_pair, self.lanes.length),
            class_weights=self.class_weights,
            logs=logs,
        )

    def grow(
        self,
        chosen: Flags | None = None,
        min_errors: float = 0.0,
        report: Callable[[float], None] | None = None,
    ) -> Draft:
        """A tree of the chosen rows, whose nodes with at most `min_errors` are left unsplit.

        A tree of all the rows is grown in the table's own lanes, so it has to be the last.
        """
        growth = Growth(self, chosen)
        deepest = self.options.max_depth
        if self.options.max_leaves is not None:
            deepest = min(
                self.options.max_leaves - 1, self.lanes.length if deepest is None else deepest
            )
        while growth.depth != deepest and len(wanted := growth.open_nodes(min_errors)):
            if report:
                waiting = (growth.nodes.end - growth.nodes.start)[wanted].sum() / growth.size
                report(max(1 - waiting, growth.depth / (deepest or growth.depth + 12)))
            if not growth.split(wanted, growth.search(wanted)):
                break
        return growth.draft()


def class_weights(dataset: Dataset, options: LearnOptions) -> Floats:
    """The weight of one row of each class. All the rows together weigh as much as their number."""
    if options.class_weight is None:
        return np.ones(len(dataset.classes))
    counts = np.bincount(dataset.labels, minlength=len(dataset.classes))
    return len(dataset.labels) / (np.count_nonzero(counts) * np.maximum(counts, 1))


class Growth:
    """One tree as it grows."""

    def __init__(self, builder: Builder, chosen: Flags | None) -> None:
        self.builder, self.engine = builder, builder.engine
        self.lanes = builder.lanes if chosen is None else subset(builder.lanes, chosen, self.engine)
        self.size = self.lanes.length if chosen is None else int(chosen.sum())
        self.depth = 0
        self._numeric = self.lanes.kind == NUMBER
        self._by_lane = self.lanes.lane.argsort(kind="stable")
        self._lane_count = len(self.lanes.entries) // self.lanes.length
        self._lane_starts = self.lanes.lane[self._by_lane].searchsorted(range(self._lane_count + 1))
        self._side = np.empty(builder.lanes.length, np.uint8)
        self._branch = np.empty(builder.lanes.length, np.int32)
        self._classes, self._class_weights = np.empty(self.size, np.int64), np.empty(self.size)
        self._listed = [np.empty(0, np.int64)]
        self._listed_branches = [np.empty(0, np.int64)]
        self._level_starts = [0]
        self._records: list[NDArray[np.void]] = []
        # The last splits, which only the first lane has been regrouped by so far.
        self._splits: Splits | None = None
        self.nodes = self._new_nodes(1)
        self.nodes.end[0] = self.size
        self.engine.run(
            levels.tally, 0, 1, self.nodes, self.lanes, builder.criterion, builder.scratch[0]
        )
        self._record(np.zeros(1, np.int64))

    def open_nodes(self, min_errors: float) -> Integers:
        nodes = self.nodes
        large = nodes.end - nodes.start >= 2 * self.builder.criterion.min_pair
        mixed = (nodes.variety > 1) & (nodes.errors > min_errors)
        return np.flatnonzero(large & mixed & bool(len(self._numeric)))

    def search(self, wanted: Integers) -> Candidates:
        """Score every column. Each lane is regrouped just before, so it is read from cache."""
        shape = (len(self._numeric), len(wanted))
        found = Candidates(*np.empty((2, *shape)), *np.empty((3, *shape), np.int32))
        nodes, lanes, splits, criterion = (
            self.nodes,
            self.lanes,
            self._splits,
            self.builder.criterion,
        )
        if splits:
            is_parent = np.zeros(len(splits.node), np.bool_)
            is_parent[splits.first_child.searchsorted(wanted, "right") - 1] = True
            parents = np.flatnonzero(is_parent)

        def work(span: range, thread: int) -> None:
            scratch = self.builder.scratch[thread]
            if splits:
                first = max(span.start, 1)
                self.engine.run(
                    levels.partition, first, span.stop, parents, splits, nodes, lanes, scratch
                )
            columns = self._by_lane[self._lane_starts[span.start] : self._lane_starts[span.stop]]
            self.engine.run(levels.search, columns, wanted, nodes, found, lanes, criterion, scratch)

        entries = int((nodes.end - nodes.start)[wanted].sum()) + 20 * len(wanted)
        tasks = spans(range(self._lane_count), entries)
        # Lanes of many columns take longest, so they start first.
        tasks.sort(key=lambda span: self._lane_starts[span.start] - self._lane_starts[span.stop])
        self.engine.each(work, tasks)
        return found

    def split(self, wanted: Integers, found: Candidates) -> bool:
        """Make the next level, if any node has a split worth making."""
        builder, nodes, lanes = self.builder, self.nodes, self.lanes
        sizes = nodes.end - nodes.start
        if builder.options.max_leaves is not None:
            found.gain[found.branches > builder.options.max_leaves - self.depth] = -1.0
        columns = choose(builder.algorithm, found, self._numeric, sizes[wanted])
        slots = np.flatnonzero(columns >= 0)
        if not len(slots):
            return False
        chosen = Candidates(*(matrix[columns[slots], slots] for matrix in found))
        splits = self._new_splits(wanted[slots], columns[slots], chosen)
        children = self._new_nodes(splits.first_child[-1])

        def work(span: tuple[int, int], thread: int) -> None:
            scratch, run = builder.scratch[thread], self.engine.run
            run(levels.divide, *span, splits, nodes, children, lanes, builder.criterion, scratch)
            run(levels.partition, 0, 1, np.arange(*span), splits, children, lanes, scratch)
            first, last = splits.first_child[list(span)].tolist()
            run(levels.tally, first, last, children, lanes, builder.criterion, scratch)

        task_of_split = sizes[splits.node].cumsum() // TASK_ENTRIES
        bounds = [0, *(np.flatnonzero(np.diff(task_of_split)) + 1).tolist(), len(slots)]
        self.engine.each(work, list(pairwise(bounds)))
        self._describe(splits, chosen, children)
        self.nodes, self._splits = children, splits
        self._record((self._level_starts[-2] + splits.node).repeat(chosen.branches))
        self.depth += 1
        return True

    def draft(self) -> Draft:
        return Draft(
            nodes=np.concatenate(self._records, dtype=NODE),
            level_starts=self._level_starts,
            rows=self.lanes.entries[: self.size] & (1 << self.lanes.row_bits) - 1,
            listed=np.concatenate(self._listed),
            listed_branches=np.concatenate(self._listed_branches),
        )

    def _new_nodes(self, count: int) -> Nodes:
        start, end, variety, majority = np.zeros((4, count), np.int64)
        weight, impurity, errors = np.empty((3, count))
        return Nodes(
            start,
            end,
            variety,
            self._classes,
            self._class_weights,
            weight,
            impurity,
            majority,
            errors,
        )

    def _new_splits(self, nodes: Integers, columns: Integers, chosen: Candidates) -> Splits:
        first_child, first_category = np.zeros((2, len(nodes) + 1), np.int64)
        first_child[1:] = chosen.branches.cumsum()
        first_category[1:] = (chosen.values * ~self._numeric[columns]).cumsum()
        categories, category_branches = np.empty((2, first_category[-1]), np.int64)
        row_below, row_above, missing = np.zeros((3, len(nodes)), np.int64)
        return Splits(
            node=nodes,
            column=columns,
            cut=chosen.cut,
            first_child=first_child,
            first_category=first_category,
            categories=categories,
            category_branches=category_branches,
            row_below=row_below,
            row_above=row_above,
            missing=missing,
            side=self._side,
            branch=self._branch,
        )

    def _record(self, parents: Integers) -> None:
        records = np.zeros(len(parents), NODE)
        records["parent"] = parents
        for name in ("start", "end", "weight", "impurity", "majority", "errors"):
            records[name] = getattr(self.nodes, name)
        self._records.append(records)
        self._level_starts.append(self._level_starts[-1] + len(records))

    def _describe(self, splits: Splits, chosen: Candidates, children: Nodes) -> None:
        """Add the splits to the records of their nodes."""
        algorithm, records, at = self.builder.algorithm, self._records[-1], splits.node
        numeric, firsts = self._numeric[splits.column], splits.first_child[:-1]
        records["branches"][at] = chosen.branches
        records["first_child"][at] = self._level_starts[-1] + firsts
        records["column"][at] = splits.column
        records["gain"][at] = chosen.gain

        sizes = children.end - children.start
        unlisted = np.where(
            numeric | (not algorithm.multiway), sizes[firsts + 1] > sizes[firsts], -1
        )
        records["unlisted"][at] = unlisted
        records["missing"][at] = np.where(splits.missing < 0, unlisted, splits.missing)
        for column in set(splits.column[numeric].tolist()):
            members, numbers = splits.column == column, self.builder.dataset.columns[column]
            records["below"][at[members]] = numbers[splits.row_below[members]]
            records["above"][at[members]] = numbers[splits.row_above[members]]
        if algorithm.empty_leaves:
            known = self.lanes.missing[splits.column]
            absent = known - chosen.values + (splits.missing >= 0)
            records["empty_leaves"][at] = absent * (~numeric & (known <= _MOST_FOR_EMPTY_LEAVES))

        owners = (self._level_starts[-2] + at).repeat(np.diff(splits.first_category))
        self._listed.append(owners << CODE_BITS | splits.categories)
        self._listed_branches.append(splits.category_branches)
