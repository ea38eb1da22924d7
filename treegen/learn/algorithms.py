"""The algorithms, as settings of the one builder, and how each chooses among the columns."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from treegen.learn.draft import Flags, Floats, Integers
from treegen.learn.kernels.impurity import TOLERANCE
from treegen.learn.kernels.records import Candidates


@dataclass(frozen=True)
class Algorithm:
    name: str
    gini: bool = False
    # One branch per category, rather than two groups.
    multiway: bool = False
    # Choose by gain ratio, after charging each gain for the splits that were tried to find it.
    ratio: bool = False
    # Rows that at least two branches of a split need, unless --min-leaf is given.
    min_pair: int = 1
    # Whether a category with no rows at a split gets a leaf of its own.
    empty_leaves: bool = False
    pruning: Literal["none", "pessimistic", "validated"] = "none"


ID3 = Algorithm("id3", multiway=True, empty_leaves=True)
C45 = Algorithm("c45", multiway=True, ratio=True, min_pair=2, pruning="pessimistic")
CART = Algorithm("cart", gini=True, pruning="validated")
AUTO = Algorithm("auto", ratio=True, pruning="validated")

# Below this there is too little to validate on, and a table is usually a rule to reproduce.
FEWEST_TO_VALIDATE = 50


def algorithm_for(name: str, rows: int) -> Algorithm:
    if name == "auto" and rows < FEWEST_TO_VALIDATE:
        return ID3
    return {algorithm.name: algorithm for algorithm in (ID3, C45, CART, AUTO)}[name]


def choose(algorithm: Algorithm, found: Candidates, numeric: Flags, rows: Integers) -> Integers:
    """For each node the column to split it by, or -1."""
    possible = found.gain >= 0
    if not algorithm.ratio:
        return _first_best(found.gain, possible)
    gain = found.gain - _description_bits(algorithm, found, numeric) / rows
    useful = possible & (gain > TOLERANCE)
    average = (gain * useful).sum(axis=0) / np.maximum(useful.sum(axis=0), 1)
    ratio = gain / np.maximum(found.spread, TOLERANCE)
    chosen = _first_best(ratio, useful & (gain >= average - TOLERANCE))
    if algorithm.pruning == "validated":
        return np.where(chosen < 0, _first_best(gain, possible), chosen)
    return chosen


def _description_bits(algorithm: Algorithm, found: Candidates, numeric: Flags) -> Floats:
    """What it takes to say which of a column's possible splits was made."""
    gaps = np.maximum(found.values - 1, 1)
    groupings = 0 if algorithm.multiway else gaps + np.log2(1 - 0.5**gaps)
    return np.where(numeric[:, None], np.log2(gaps), groupings)


def _first_best(scores: Floats, allowed: Flags) -> Integers:
    scores = np.where(allowed, scores, -np.inf)
    first = (scores >= scores.max(axis=0) - TOLERANCE).argmax(axis=0)
    return np.where(allowed.any(axis=0), first, -1)
