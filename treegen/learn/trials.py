"""How drafts and their prunings do on rows that they were not grown from."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from treegen.learn.draft import Draft, Floats, Integers
from treegen.learn.figures import SHARE_DIGITS
from treegen.learn.pruning import strengths
from treegen.tree.model import Validation


class Trial:
    """A draft, and for each held-out row its class and the node that answers it."""

    def __init__(self, draft: Draft, labels: NDArray[np.int32], stops: Integers) -> None:
        self.draft, self.labels, self.stops = draft, labels.astype(np.int64), stops

    @property
    def answers(self) -> Integers:
        return self.draft.nodes["majority"][self.stops]


class Curve:
    """The size and the held-out results of some trials' prunings, at each of some prices."""

    def __init__(self, trials: Sequence[Trial], prices: Floats, class_weights: Floats) -> None:
        self._prices = len(prices)
        leaves, right, weighted = [], np.zeros(len(prices)), np.zeros(len(prices))
        for trial in trials:
            strength = strengths(trial.draft, prices)
            leaves.append(1 + self._by_price(strength, trial.draft.added_leaves))
            parents, majority = (
                trial.draft.nodes["parent"].copy(),
                trial.draft.nodes["majority"].copy(),
            )
            labels, at = trial.labels, trial.stops
            at_root = labels == majority[0]
            right += at_root.sum()
            weighted += class_weights[labels[at_root]].sum()
            # Each step of a row's path changes its answer at the prices at which that split stays.
            while len(below := np.flatnonzero(at)):
                labels, at, above = labels[below], at[below], parents[at[below]]
                change = (majority[at] == labels).astype(np.float64) - (majority[above] == labels)
                right += self._by_price(strength[above], change)
                weighted += self._by_price(strength[above], change * class_weights[labels])
                at = above
        weights = class_weights[np.concatenate([trial.labels for trial in trials])]
        # One row per trial.
        self.leaves = np.array(leaves)
        self.accuracy = right / len(weights)
        self.weighted_accuracy = weighted / weights.sum()
        # As many equal rows would measure the weighted accuracy as closely.
        self.effective_rows = float(weights.sum() ** 2 / (weights**2).sum())

    def points(self) -> tuple[tuple[int, float], ...]:
        """(leaves, accuracy), by ascending leaves."""
        sizes = self.leaves.mean(axis=0).round().astype(int).tolist()
        shares = dict(zip(sizes, self.accuracy.tolist(), strict=True))
        return tuple((size, round(shares[size], SHARE_DIGITS)) for size in sorted(shares))

    def _by_price(self, strength: Integers, amounts: Floats | Integers) -> Floats:
        """For each price, the sum of the amounts whose strength keeps them at that price."""
        return np.bincount(strength, amounts, self._prices + 1)[:0:-1].cumsum()[::-1]


def validation_of(
    method: str, trials: Sequence[Trial], classes: int, curve: tuple[tuple[int, float], ...]
) -> Validation:
    pairs = np.concatenate([trial.labels * classes + trial.answers for trial in trials])
    confusion = np.bincount(pairs, minlength=classes * classes).reshape(classes, classes)
    return Validation(
        method=method,
        accuracy=round(int(confusion.trace()) / len(pairs), SHARE_DIGITS),
        baseline=round(int(confusion.sum(axis=1).max()) / len(pairs), SHARE_DIGITS),
        curve=curve,
        confusion=tuple(map(tuple, confusion.tolist())),
    )
