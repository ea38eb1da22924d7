"""Turns a pruned draft into the nodes of the model."""

import math

import numpy as np

from treegen.learn.decimals import threshold_between
from treegen.learn.draft import Draft
from treegen.tables.dataset import Dataset
from treegen.tree.features import Feature, Value
from treegen.tree.model import Condition, Node, Range

# Logarithms differ between machines in their last digits.
_GAIN_DIGITS = 8
_NO_ROWS = -1


def assemble(draft: Draft, dataset: Dataset) -> dict[int, Node]:
    """The nodes in depth-first order."""
    labels = dataset.labels[draft.rows]
    nodes: dict[int, Node] = {}
    # A draft node, its parent, its condition, and whether missing and unlisted values go to it.
    pending: list[tuple[int, Node | None, Condition, bool, bool]] = [
        (0, None, Range(), False, False)
    ]
    while pending:
        index, parent, condition, takes_missing, takes_unlisted = pending.pop()
        key = len(nodes)
        if parent:
            parent.branches[key] = condition
            parent.missing = key if takes_missing else parent.missing
            parent.unlisted = key if takes_unlisted else parent.unlisted
            if index == _NO_ROWS:
                nodes[key] = Node(parent.prediction, [0] * len(dataset.classes))
                continue
        record = draft.nodes[index]
        counts = np.bincount(
            labels[record["start"] : record["end"]], minlength=len(dataset.classes)
        )
        node = nodes[key] = Node(dataset.classes[record["majority"]], counts.tolist())
        if not record["branches"]:
            continue
        node.feature = feature = dataset.features[record["column"]]
        node.gain = round(float(record["gain"]), _GAIN_DIGITS)
        first, missing, unlisted = map(int, record[["first_child", "missing", "unlisted"]].item())
        if feature.categories is None:
            edges, unlisted = _ranges(float(record["below"]), float(record["above"])), -1
        else:
            edges = _groups(draft, index, feature)
        for branch, condition in reversed(edges):
            if branch == _NO_ROWS:
                pending.append((_NO_ROWS, node, condition, False, False))
            else:
                pending.append(
                    (first + branch, node, condition, branch == missing, branch == unlisted)
                )
    return nodes


def _ranges(below: float, above: float) -> list[tuple[int, Condition]]:
    if math.isnan(above):
        return [(0, Range()), (1, frozenset())]
    threshold = threshold_between(below, above)
    return [(0, Range(up_to=threshold)), (1, Range(above=threshold))]


def _groups(draft: Draft, index: int, feature: Feature) -> list[tuple[int, Condition]]:
    """Each branch with its categories, in the order of the feature's own."""
    categories = feature.categories or ()
    listed = slice(draft.nodes["first_category"][index], draft.nodes["end_category"][index])
    codes, taken = draft.categories[listed].tolist(), draft.category_branches[listed].tolist()
    branches = dict(zip(codes, taken, strict=True))
    if draft.nodes["empty_leaves"][index]:
        branches = {code: -1 - code for code in range(len(categories))} | branches
    groups: dict[int, list[Value]] = {}
    for code, branch in branches.items():
        # The code of missing values lies past the last category, and adds none.
        groups.setdefault(branch, []).extend(categories[code : code + 1])
    return [(max(branch, _NO_ROWS), frozenset(values)) for branch, values in groups.items()]
