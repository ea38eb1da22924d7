"""What a program returns at a leaf, and the remark that goes with it."""

from dataclasses import dataclass
from operator import attrgetter

from treegen.tree.features import Value
from treegen.tree.model import Node, Tree
from treegen.tree.outcomes import Outcome, counts_behind
from treegen.tree.wording import amount

# Decimals longer than 0.25 read better as the fraction that they came from.
_SHORT_DECIMAL = 4


@dataclass(slots=True)
class Share:
    """A class that is possible at a leaf."""

    label: Value
    # Among the tree's classes.
    position: int
    probability: float
    # Whole numbers whose quotient is exactly the probability, if they read better than it.
    fraction: tuple[int, int] | None = None


@dataclass(slots=True, eq=False)
class Leaf:
    label: Value
    # The label's share, then the others from the largest. Empty in label-only code.
    shares: list[Share]
    remark: str


def plan_leaf(tree: Tree, outcome: Outcome, proba: bool) -> Leaf:
    shares = _shares(tree, outcome) if proba else []
    return Leaf(outcome.prediction, shares, _remark(tree.nodes[outcome.node], outcome))


def _shares(tree: Tree, outcome: Outcome) -> list[Share]:
    shares = [
        Share(tree.classes[position], position, probability)
        for position, probability in enumerate(outcome.probabilities)
        if probability
    ]
    if len(shares) == 1:
        return shares
    shares.sort(key=attrgetter("probability"), reverse=True)
    if shares[0].label != outcome.prediction:
        # Tied to within rounding.
        shares.sort(key=lambda share: share.label != outcome.prediction)
    if any(len(repr(share.probability)) > _SHORT_DECIMAL for share in shares):
        total = round(outcome.rows or sum(counts_behind(tree, outcome.node)))
        for share in shares:
            rows = round(share.probability * total)
            if 0 < total < 2**31 and rows / total == share.probability:
                share.fraction = rows, total
    return shares


def _remark(node: Node, outcome: Outcome) -> str:
    if outcome.rows:
        agreeing, rows = amount(outcome.agreeing), amount(outcome.rows)
        return f"{agreeing} of {rows} {'row' if rows == '1' else 'rows'}"
    if node.feature is None:
        return "no training rows"
    if node.feature.categories is None or node.unlisted is not None:
        return "missing"
    if node.missing is not None:
        return "any other value"
    return "missing" if node.feature.type == "boolean" else "other or missing"
