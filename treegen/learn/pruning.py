"""Ways to cut a draft back. Each works from the deepest level up, a level at a time."""

from collections.abc import Iterator
from statistics import NormalDist

import numpy as np

from treegen.learn.draft import Draft, Flags, Floats, Integers

# Weighted errors this close are a tie, which the smaller tree wins.
_TIE = 1e-6
# C4.5's default.
_CONFIDENCE = 0.25
# `best_within` looks for its tree among this many of the strongest leaves, plus a multiple of
# the leaves asked for.
_SHORTLIST, _SHORTLIST_FACTOR = 4000, 4


def penalties(weight: float) -> Floats:
    """Prices of a leaf, in errors: from nothing up to where any tree of this weight is a leaf."""
    prices = [0.0, 0.3]
    while prices[-1] < weight:
        prices.append(prices[-1] * 1.2)
    return np.array(prices)


def strengths(draft: Draft, prices: Floats) -> Integers:
    """For each node, at how many of the ascending prices it is a split of the cheapest tree.

    This is cost-complexity pruning: `strengths > i` is the pruning at `prices[i]`.
    """
    nodes = draft.nodes
    strength = np.zeros(len(nodes), np.int64)
    costs = np.empty((0, len(prices)))
    for level, splits, firsts in _bottom_up(draft):
        divided = np.add.reduceat(costs, firsts) + nodes["empty_leaves"][splits, None] * prices
        costs = nodes["errors"][level, None] + prices
        whole = costs[splits - level.start]
        strength[splits] = (divided < whole - _TIE).sum(axis=1)
        costs[splits - level.start] = np.minimum(whole, divided)
    for level in draft.levels[1:]:
        strength[level] = np.minimum(strength[level], strength[nodes["parent"][level]])
    return strength


def pessimistic(draft: Draft) -> Flags:
    """C4.5's error-based pruning: a subtree stays if it lowers a pessimistic count of errors."""
    nodes = draft.nodes
    rows = nodes["end"] - nodes["start"]
    expected = nodes["weight"] * _upper_error_rate(nodes["errors"] / nodes["weight"] * rows, rows)
    kept = np.zeros(len(nodes), np.bool_)
    for level, splits, firsts in _bottom_up(draft):
        divided = np.add.reduceat(expected[level.stop :][: nodes["branches"][splits].sum()], firsts)
        kept[splits] = divided + 0.1 < expected[splits]
        expected[splits] = np.where(kept[splits], divided, expected[splits])
    return draft.reachable(kept)


def best_within(draft: Draft, kept: Flags, max_leaves: int) -> Flags:
    """Of the prunings of `kept` with at most so many leaves, the smallest with fewest errors."""
    if draft.leaves(kept) <= max_leaves:
        return kept
    kept = _shortlist(draft, kept, _SHORTLIST + _SHORTLIST_FACTOR * max_leaves)
    nodes = draft.nodes
    first_children, branches = nodes["first_child"], nodes["branches"]
    # By split: its fewest errors with exactly 0, 1, 2... leaves, and each child's share of those.
    errors: dict[int, Floats] = {}
    shares: dict[int, list[Integers]] = {}
    for node in np.flatnonzero(kept)[::-1].tolist():
        together = np.append(np.full(nodes["empty_leaves"][node], np.inf), 0.0)
        shares[node] = []
        for child in range(first_children[node], first_children[node] + branches[node]):
            own = errors.pop(child) if kept[child] else np.array([np.inf, nodes["errors"][child]])
            together, share = _combine(together, own, max_leaves)
            shares[node].append(share)
        together[1] = nodes["errors"][node]
        errors[node] = together

    best = np.zeros_like(kept)
    pending = [(0, int((errors[0] <= errors[0].min() + _TIE).argmax()))]
    while pending:
        node, leaves = pending.pop()
        if leaves > 1:
            best[node] = True
            for branch, share in reversed(list(enumerate(shares[node]))):
                pending.append((first_children[node] + branch, share[leaves]))
                leaves -= share[leaves]
    return best


def _bottom_up(draft: Draft) -> Iterator[tuple[slice, Integers, Integers]]:
    """Each level, its splits, and where their children start within the next level."""
    for level in reversed(draft.levels):
        splits = level.start + np.flatnonzero(draft.nodes["branches"][level])
        yield level, splits, draft.nodes["first_child"][splits] - level.stop


def _upper_error_rate(errors: Floats, rows: Integers) -> Floats:
    """The upper confidence limit of a binomial rate, as C4.5 approximates it."""
    z = NormalDist().inv_cdf(1 - _CONFIDENCE)
    rate = np.minimum((np.maximum(errors, 1) + 0.5) / rows, 1)
    margin = z * np.sqrt(rate * (1 - rate) / rows + (z / rows / 2) ** 2)
    normal = np.minimum((rate + z * z / rows / 2 + margin) / (1 + z * z / rows), 1)
    # The normal curve is a poor fit below one error, so that part runs to the exact limit for none.
    exact = 1 - _CONFIDENCE ** (1 / rows)
    return np.asarray(exact + np.minimum(errors, 1) * (normal - exact))


def _shortlist(draft: Draft, kept: Flags, leaves: int) -> Flags:
    """The smallest cost-complexity pruning of `kept` that still has so many leaves."""
    if draft.leaves(kept) <= leaves:
        return kept
    strength = strengths(draft, penalties(draft.nodes["weight"][0]))
    weakest = 0
    while draft.leaves(kept & (strength > weakest)) >= leaves:
        weakest += 1
    return kept & (strength >= weakest)


def _combine(earlier: Floats, own: Floats, max_leaves: int) -> tuple[Floats, Integers]:
    """The fewest errors of some branches and one more, by leaves, and that one's share of them."""
    size = min(len(earlier) + len(own) - 1, max_leaves + 1)
    best, share = np.full(size, np.inf), np.zeros(size, np.int64)
    short, long = (own, earlier) if len(own) <= len(earlier) else (earlier, own)
    for taken in np.flatnonzero(short[:size] < np.inf):
        trial = short[taken] + long[: size - taken]
        better = np.flatnonzero(trial < best[taken : taken + len(trial)] - _TIE)
        best[taken + better] = trial[better]
        share[taken + better] = taken if short is own else better
    return best, share
