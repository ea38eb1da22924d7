"""A tree while it is being learned: flat arrays, level by level."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from treegen.tables.dataset import Dataset

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

CODE_BITS = 32
NODE = np.dtype(
    [
        ("parent", np.int64),
        # The node's stretch of `Draft.rows`.
        ("start", np.int64),
        ("end", np.int64),
        ("weight", np.float64),
        ("impurity", np.float64),
        ("majority", np.int64),
        ("errors", np.float64),
        # The rest describes a split. Its children are consecutive.
        ("branches", np.int64),
        ("first_child", np.int64),
        # Leaves that the finished tree adds for categories with no rows here.
        ("empty_leaves", np.int64),
        ("column", np.int64),
        ("gain", np.float64),
        # The numbers on both sides of a threshold; the upper is NaN if only missing ones are there.
        ("below", np.float64),
        ("above", np.float64),
        # Branches, or -1 where such rows stop at the split.
        ("missing", np.int64),
        ("unlisted", np.int64),
    ]
)


@dataclass(frozen=True)
class Draft:
    """A grown tree. A pruning of it is one flag per node, set on the splits that stay."""

    nodes: NDArray[np.void]
    # Where each level starts, and the last one ends.
    level_starts: list[int]
    # The training rows, in an order that keeps each node's together.
    rows: Integers
    # `node << CODE_BITS | code` for each category that a split lists, ascending, and its branch.
    listed: Integers
    listed_branches: Integers

    @property
    def splits(self) -> Flags:
        return self.nodes["branches"] > 0

    @property
    def levels(self) -> list[slice]:
        return [slice(start, end) for start, end in pairwise(self.level_starts)]

    def leaves(self, kept: Flags) -> int:
        splits = self.nodes[kept]
        return 1 + int((splits["branches"] + splits["empty_leaves"] - 1).sum())

    def reachable(self, kept: Flags) -> Flags:
        """Only those of the kept splits whose ancestors are all kept."""
        kept = kept.copy()
        for level in self.levels[1:]:
            kept[level] &= kept[self.nodes["parent"][level]]
        return kept

    def descend(
        self, dataset: Dataset, rows: Integers, kept: Flags
    ) -> Iterator[tuple[Integers, Integers]]:
        """For each level, the positions in `rows` that get that far, and their nodes."""
        nodes = self.nodes
        thresholds = midpoints(nodes["below"], nodes["above"])
        positions, at = np.arange(len(rows)), np.zeros(len(rows), np.int64)
        while len(at):
            yield positions, at
            columns = np.where(kept[at], nodes["column"][at], -1)
            branch = np.full(len(at), -1)
            for column in np.flatnonzero(np.bincount(columns + 1)[1:]):
                members = np.flatnonzero(columns == column)
                here, values = at[members], dataset.columns[column][rows[positions[members]]]
                if dataset.features[column].categories is None:
                    taken, missing = values > thresholds[here], np.isnan(values)
                else:
                    keys = here << CODE_BITS | values
                    slots = self.listed.searchsorted(keys).clip(max=len(self.listed) - 1)
                    listed = self.listed[slots] == keys
                    taken = np.where(listed, self.listed_branches[slots], nodes["unlisted"][here])
                    missing = values < 0
                branch[members] = np.where(missing, nodes["missing"][here], taken)
            going = branch >= 0
            positions, at = positions[going], (nodes["first_child"][at] + branch)[going]


def midpoints(below: Floats, above: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        middle = below / 2 + above / 2
    return np.where(np.isnan(above), np.inf, np.where(middle < above, middle, below))
