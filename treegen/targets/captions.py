"""What the outline, the pictures and the page say about each node and the branch into it."""

from collections.abc import Container, Iterator
from dataclasses import dataclass

from treegen.tree.clauses import category_words, range_words
from treegen.tree.features import Value
from treegen.tree.model import ROOT, Node, Range, Tree
from treegen.tree.regions import Choice, Exits, Subset, walk
from treegen.tree.wording import legible, support


@dataclass(slots=True)
class Branch:
    # With the feature's name and without: `job in (a, b)` and `a, b`.
    test: str
    label: str
    # The categories that it lists, in the feature's order.
    values: tuple[Value, ...] = ()
    # What it takes besides: "other", "missing", "other/missing" or "".
    also: str = ""


@dataclass(slots=True)
class Caption:
    id: int
    parent: int | None
    depth: int
    # None at the root.
    branch: Branch | None
    # None at a leaf.
    feature: str | None
    prediction: str
    # `9 rows` or, at a leaf with other classes in it, `7 of 9 rows`.
    rows: str
    # At a split: some value has no branch, and gets the split's own prediction.
    stops: bool


def captions(
    tree: Tree, unseen_null: bool = False, only: Container[int] | None = None
) -> Iterator[Caption]:
    """The nodes, depth first. Routes that no row can take are not mentioned."""
    wanted = tree.nodes if only is None else only
    usable = {key: exits for key, _, exits in walk(tree) if exits and key in wanted}
    classes = {value: legible(value) for value in tree.classes}
    for key, node in tree.nodes.items():
        if key not in wanted:
            continue
        parent = None if key == ROOT else tree.parents[key]
        branch = None
        if parent is not None:
            branch = _branch(tree.nodes[parent], key, usable.get(parent, {}), unseen_null)
        agreeing = None if node.branches else node.counts[tree.class_positions[node.prediction]]
        yield Caption(
            key,
            parent,
            tree.depths[key],
            branch,
            node.feature and legible(node.feature.name),
            classes[node.prediction],
            support(sum(node.counts), agreeing),
            key in usable and bool(_extras(node, usable[key].get(None), (), unseen_null)),
        )


def _branch(split: Node, child: int, exits: Exits, unseen_null: bool) -> Branch:
    feature, condition = split.feature, split.branches[child]
    assert feature
    if isinstance(condition, Range):
        test, label = range_words(feature, condition)
        return Branch(test, label, also=_extras(split, exits.get(child), (), unseen_null))
    values = tuple(sorted(condition, key=feature.codes.__getitem__))
    also = _extras(split, exits.get(child), values, unseen_null)
    if values:
        return Branch(*category_words(feature, values), values, also)
    state = also or "nothing"
    return Branch(f"{legible(feature.name)} = ({state})", f"({state})")


def _extras(split: Node, taken: Subset | None, listed: tuple[Value, ...], unseen_null: bool) -> str:
    """What goes one way at a split without being listed there."""
    if taken is None:
        return ""
    other = False
    if isinstance(taken, Choice) and taken.inverted:
        assert split.feature
        unlisted = split.feature.codes.keys() - taken.values if unseen_null else ()
        other = not unseen_null or bool(set(unlisted).difference(listed))
    elif isinstance(taken, Choice):
        other = bool(taken.values.difference(listed))
    return "/".join(["other"] * other + ["missing"] * taken.missing)
