"""Routes whole columns down the tree at once."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treegen.tree.model import ROOT, Node, Range, Tree

# A threshold feature's column is float64, with NaN for missing. Any other holds integer
# positions in the feature's categories, or one of these two codes.
Column = NDArray[Any]
MISSING_CODE = -1
UNSEEN_CODE = -2

Rows = NDArray[np.intp]


def stops(
    tree: Tree, columns: Mapping[str, Column], rows: int, unseen_null: bool = False
) -> tuple[list[int | None], Rows]:
    """The nodes at which rows stop, and for each row its node's position in that list.

    With `unseen_null`, the list has None for rows that meet a category that training never saw.
    """
    reached: list[int | None] = [None] if unseen_null else []
    positions = np.zeros(rows, np.intp)
    pending = [(ROOT, np.arange(rows))]
    while pending:
        key, members = pending.pop()
        node = tree.nodes[key]
        if unseen_null and node.feature and node.feature.categories is not None:
            members = members.compress(columns[node.feature.name].take(members) != UNSEEN_CODE)
        for child, group in _divide(node, columns, members):
            if not len(group):
                continue
            if child is None:
                positions[group] = len(reached)
                reached.append(key)
            else:
                pending.append((child, group))
    return reached, positions


def _divide(
    node: Node, columns: Mapping[str, Column], members: Rows
) -> Iterator[tuple[int | None, Rows]]:
    """The rows that go to each child; None stands for those that stop here."""
    if node.feature is None:
        yield None, members
        return
    values = columns[node.feature.name].take(members)
    if node.feature.categories is None:
        missing = np.isnan(values)
        for child, span in node.branches.items():
            if isinstance(span, Range):
                inside = values <= span.up_to
                if span.above > -np.inf:
                    inside &= values > span.above
                yield child, members.compress(inside | missing if child == node.missing else inside)
        if node.missing is None or not isinstance(node.branches[node.missing], Range):
            yield node.missing, members.compress(missing)
        return
    children = [*node.branches, None]
    # The two negative codes index the last two entries.
    slots = np.full(len(node.feature.categories) + 2, children.index(node.unlisted), np.int32)
    slots[MISSING_CODE] = children.index(node.missing)
    for slot, listed in enumerate(node.branches.values()):
        slots[[node.feature.codes[value] for value in listed]] = slot
    taken = slots.take(values)
    if len(children) <= 8:
        for slot, destination in enumerate(children):
            yield destination, members.compress(taken == slot)
    else:
        # One sort beats a pass per branch.
        ends = np.bincount(taken, minlength=len(children)).cumsum()
        yield from zip(children, np.split(members[taken.argsort()], ends[:-1]), strict=True)
