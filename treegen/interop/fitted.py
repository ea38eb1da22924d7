"""Reads the nodes of a fitted scikit-learn tree: their links, counts and answers."""

import math
from collections.abc import Iterable, Sequence
from operator import mul
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treegen.interop.boundaries import Splits
from treegen.interop.signals import Doubles
from treegen.messages import TreegenError
from treegen.tree.features import Value, plain
from treegen.tree.model import Node
from treegen.tree.outcomes import majority

# scikit-learn keeps shares of sums of weights, so a whole count comes back only this nearly.
_ROUNDING = 1e-12


class FittedTree:
    """Lists by scikit-learn's node id."""

    def __init__(self, classifier: Any) -> None:
        tree = classifier.tree_
        self.classes: tuple[Value, ...] = tuple(map(plain, classifier.classes_))
        self.left: list[int] = tree.children_left.tolist()
        self.right: list[int] = tree.children_right.tolist()
        # Which of the tree's input columns a node tests. Negative at a leaf.
        self.inputs: list[int] = tree.feature.tolist()
        self.splits = Splits(tree.threshold, tree.missing_go_to_left.astype(bool))
        self.probabilities: Doubles = tree.value[:, 0]
        weighted = self.probabilities * tree.weighted_n_node_samples[:, np.newaxis]
        if not (weighted >= 0).all():
            raise TreegenError(
                "The tree was fitted with negative weights, so its leaves hold no probabilities. "
                "Fit it with weights of zero or more."
            )
        self._counts, self.class_weights = _counts(weighted, tree.n_node_samples, tree.feature < 0)
        self._winners: list[int] = self.probabilities.argmax(axis=1).tolist()
        self._weights: list[float] = tree.weighted_n_node_samples.tolist()
        self._impurities: list[float] = (tree.impurity * tree.weighted_n_node_samples).tolist()

    def is_leaf(self, key: int) -> bool:
        return self.inputs[key] < 0

    def gain(self, key: int, below: Iterable[int]) -> float:
        """The fall in impurity from a node to the descendants that share out its rows."""
        remaining = math.fsum([self._impurities[other] for other in below])
        return max(self._impurities[key] - remaining, 0.0) / self._weights[key]

    def node(self, keys: Sequence[int]) -> Node:
        """A node, as yet without branches, for the rows of nodes that have the same answer."""
        counts = list(self._counts[keys[0]])
        for key in keys[1:]:
            counts = [sum(pair) for pair in zip(counts, self._counts[key], strict=True)]
        weights = list(map(mul, counts, self.class_weights)) if self.class_weights else counts
        winner = self._winners[keys[0]]
        if weights.index(max(weights)) != winner and majority(weights) != winner:
            # Rounding broke a tie for scikit-learn. Its choice must not look like an overruling.
            if self.is_leaf(keys[0]):
                counts[winner] *= max(weights) / weights[winner] * (1 + 1e-15)
            else:
                winner = majority(weights)
        return Node(self.classes[winner], counts)


def _counts(
    weighted: Doubles, rows: Doubles, leaves: NDArray[np.bool_]
) -> tuple[list[list[float]], tuple[float, ...] | None]:
    """Rows per class and the classes' weights, or else the weighted rows themselves.

    scikit-learn keeps neither, but each node's number of rows gives an equation for the weights.
    """

    def fits_leaves(estimate: Doubles) -> bool:
        return bool(np.allclose(estimate[leaves], weighted[leaves], rtol=_ROUNDING, atol=0))

    whole = weighted.round()
    is_whole = fits_leaves(whole) and whole.max() < 2**53
    if not (is_whole and (whole.sum(axis=1) == rows).all()):
        counts = (weighted * np.linalg.lstsq(weighted, rows)[0]).round()
        # Each weight comes from its shortest sum, which has gathered the least rounding.
        shortest = np.where(counts > 0, counts, np.inf).argmin(axis=0), range(counts.shape[1])
        weights = weighted[shortest] / np.maximum(counts[shortest], 1)
        if fits_leaves(counts * weights) and (counts.sum(axis=1) == rows).all():
            return counts.astype(np.int64).tolist(), tuple(weights.tolist())
    return (whole.astype(np.int64) if is_whole else weighted).tolist(), None
