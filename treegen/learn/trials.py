"""How a draft and its prunings do on rows that it was not grown from."""

from collections.abc import Sequence

import numpy as np

from treegen.learn import pruning
from treegen.learn.draft import Draft, Flags, Floats, Integers
from treegen.tables.dataset import Dataset
from treegen.tree.model import Validation

SHARE_DIGITS = 6


class Trial:
    """A draft, pruned at each of some prices, and the rows held out from it."""

    def __init__(self, draft: Draft, dataset: Dataset, rows: Integers, prices: Floats) -> None:
        self.draft, self.dataset, self.rows = draft, dataset, rows
        self.labels = dataset.labels[rows]
        self.strength = pruning.strengths(draft, prices)
        self._prices = len(prices)
        added = draft.nodes["branches"] + draft.nodes["empty_leaves"] - 1
        self.leaves = 1 + self._by_price(self.strength, added)

    def right(self, class_weights: Floats) -> Floats:
        """The weight of the held-out rows that the pruning at each price gets right."""
        nodes, weights = self.draft.nodes, class_weights[self.labels]
        right, earned = np.zeros(self._prices), np.zeros(len(self.rows))
        for depth, (positions, at) in enumerate(
            self.draft.descend(self.dataset, self.rows, self.strength > 0)
        ):
            now = (nodes["majority"][at] == self.labels[positions]) * weights[positions]
            # A step down changes a row's answer at the prices at which its split stays.
            taken = self.strength[nodes["parent"][at]] if depth else np.full(len(at), self._prices)
            right += self._by_price(taken, now - earned[positions])
            earned[positions] = now
        return right

    def answers(self, kept: Flags) -> Integers:
        answers = np.empty(len(self.rows), np.int64)
        for positions, at in self.draft.descend(self.dataset, self.rows, kept):
            answers[positions] = self.draft.nodes["majority"][at]
        return answers

    def _by_price(self, strengths: Integers, amounts: Floats) -> Floats:
        return np.bincount(strengths, amounts, self._prices + 1)[:0:-1].cumsum()[::-1]


def validation_of(method: str, trials: Sequence[Trial], prunings: Sequence[Flags]) -> Validation:
    """The figures of some trials taken together, each cut back to its pruning."""
    classes = len(trials[0].dataset.classes)
    labels = np.concatenate([trial.labels for trial in trials])
    answers = np.concatenate([t.answers(kept) for t, kept in zip(trials, prunings, strict=True)])
    leaves = np.mean([trial.leaves for trial in trials], axis=0).round().astype(int)
    right = np.sum([trial.right(np.ones(classes)) for trial in trials], axis=0)
    curve = dict(zip(leaves.tolist(), (right / len(labels)).tolist(), strict=True))
    return summary(method, labels, answers, classes, curve)


def summary(
    method: str, labels: Integers, answers: Integers, classes: int, curve: dict[int, float]
) -> Validation:
    pairs = labels.astype(np.int64) * classes + answers
    confusion = np.bincount(pairs, minlength=classes * classes).reshape(classes, classes)
    return Validation(
        method=method,
        accuracy=round(int(confusion.trace()) / len(labels), SHARE_DIGITS),
        baseline=round(int(confusion.sum(axis=1).max()) / len(labels), SHARE_DIGITS),
        curve=tuple((size, round(curve[size], SHARE_DIGITS)) for size in sorted(curve)),
        confusion=tuple(map(tuple, confusion.tolist())),
    )
