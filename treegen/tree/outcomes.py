"""What a row gets at the node where it stops."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import mul

from treegen.tree.features import Value
from treegen.tree.model import ROOT, Tree

# Weighted counts this close are a tie: they differ by rounding alone.
TIE_TOLERANCE = 1e-12


@dataclass(slots=True)
class Outcome:
    """The answer at a leaf, or at a split that sends a row nowhere."""

    node: int
    prediction: Value
    probabilities: tuple[float, ...]
    # The training rows that stop here, and how many of them have the predicted class.
    rows: float
    agreeing: float


def majority(weights: Sequence[float]) -> int:
    """The position of the heaviest class. Ties go to the earlier one."""
    floor = max(weights) * (1 - TIE_TOLERANCE)
    return next(position for position, weight in enumerate(weights) if weight >= floor)


def counts_behind(tree: Tree, key: int) -> Sequence[float]:
    """The rows that give a node its probabilities: its own, or else the nearest ancestor's."""
    while key != ROOT and not any(tree.nodes[key].counts):
        key = tree.parents[key]
    return tree.nodes[key].counts


def outcome(tree: Tree, key: int) -> Outcome:
    node = tree.nodes[key]
    position = tree.class_positions[node.prediction]
    weights = counts_behind(tree, key)
    if tree.class_weights:
        weights = list(map(mul, weights, tree.class_weights))
    total = sum(weights)
    if total and (position == weights.index(max(weights)) or position == majority(weights)):
        probabilities = tuple([weight / total for weight in weights])
    else:
        # Overruled by the user. The label must stay a most probable class.
        probabilities = tuple([float(other == position) for other in range(len(weights))])
    if node.branches:
        return Outcome(key, node.prediction, probabilities, 0, 0)
    return Outcome(key, node.prediction, probabilities, sum(node.counts), node.counts[position])
