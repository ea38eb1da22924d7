"""How much of the tree's work each feature does."""

from operator import mul

from treegen.tree.model import Tree


def importances(tree: Tree) -> dict[str, float]:
    """Each feature's share of all gain, weighted by the rows at its splits, in column order."""
    totals = dict.fromkeys((feature.name for feature in tree.features), 0.0)
    weights = tree.class_weights or (1.0,) * len(tree.classes)
    for node in tree.nodes.values():
        if node.feature:
            totals[node.feature.name] += max(node.gain, 0) * sum(map(mul, node.counts, weights))
    whole = sum(totals.values()) or 1.0
    return {name: total / whole for name, total in totals.items()}
