"""Rows that exercise every branch of a tree, made from the tree alone."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import count, pairwise, product

from treegen.conformance.runner import RawRow
from treegen.tree.features import Feature, Value
from treegen.tree.model import Tree
from treegen.tree.regions import Choice, Exits, Interval, Region, Subset, everything, walk
from treegen.tree.routing import Router

# A cell, the exit that it must take, and the exit that wrong code would likely give it.
_Trial = tuple[Value | None, int | None, int | None]


class Probes:
    """Typed rows for each leaf, both sides of each threshold, and missing and unseen values."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._router = Router(tree)
        self._features = {feature.name: feature for feature in tree.used_features}
        self._filler = {f.name: _sample(f, everything(f)) for f in tree.used_features}
        # For each node, the regions of up to two leaves under it, by their predictions.
        self._witnesses: dict[int, dict[Value, Region]] = {}
        # How many "leaves", "thresholds" and "splits" the rows cover.
        self.covered: Counter[str] = Counter()
        # For each feature, one row whose path tests it.
        self.testing: dict[str, RawRow] = {}
        rows = (row for visit in reversed(list(walk(tree))) for row in self._visit(*visit))
        self.rows = list({tuple(row.values()): row for row in rows}.values())

    def _visit(self, key: int, region: Region, exits: Exits) -> Iterator[RawRow]:
        node = self._tree.nodes[key]
        if node.feature is None:
            self.covered["leaves"] += 1
            self._witnesses[key] = {node.prediction: region}
            yield self._row(region)
            return
        self.covered["splits"] += 1
        below = {
            child: {node.prediction: region} if child is None else self._witnesses.pop(child)
            for child in exits
        }
        found = {label: part for each in below.values() for label, part in each.items()}
        self._witnesses[key] = dict(list(found.items())[:2])
        name = node.feature.name
        plain = self.testing[name] = self._row(region)
        candidates: dict[tuple[int | None, int | None], list[RawRow]] = {}
        for cell, right, wrong in self._trials(key, node.feature, exits):
            if (right, wrong) not in candidates:
                candidates[right, wrong] = list(self._contrasts(below[right], below[wrong]))
            rows = (row | {name: cell} for row in candidates[right, wrong])
            telling = (
                row for row in rows if self._label(key, right, row) != self._label(key, wrong, row)
            )
            yield next(telling, plain | {name: cell})

    def _trials(self, key: int, feature: Feature, exits: Exits) -> Iterator[_Trial]:
        spans = {
            child: part
            for child, part in exits.items()
            if isinstance(part, Interval) and part.has_values
        }
        for low, high in pairwise(spans):
            self.covered["thresholds"] += 1
            threshold = spans[low].up_to
            yield threshold, low, high
            yield math.nextafter(threshold, -math.inf), low, high
            yield math.nextafter(threshold, math.inf), high, low
        choices = {child: part for child, part in exits.items() if isinstance(part, Choice)}
        default = next((child for child in choices if choices[child].inverted), next(iter(exits)))
        for child, part in exits.items():
            others = (other for other in exits if other != child)
            rival = default if child != default else next(others, child)
            if part.missing:
                yield None, child, rival
            if isinstance(part, Choice):
                listed = () if child is None else self._tree.nodes[key].branches[child]
                for value in _category_cells(feature, part, frozenset(listed)):
                    yield value, child, rival

    def _contrasts(self, one: dict[Value, Region], other: dict[Value, Region]) -> Iterator[RawRow]:
        """Rows aimed at a leaf on each side at once, so that a wrong turn changes the label."""
        for (label, first), (rival, second) in product(one.items(), other.items()):
            if label == rival:
                continue
            joint = {**second, **first}
            for name, part in second.items():
                if part is not joint[name]:
                    common = joint[name].within(part)  # type: ignore[arg-type]
                    joint[name] = common if common.has_values or common.missing else joint[name]
            yield self._row(joint)

    def _label(self, key: int, child: int | None, row: RawRow) -> Value:
        end = key if child is None else self._router.path(row, child)[-1]
        return self._tree.nodes[end].prediction

    def _row(self, region: Region) -> RawRow:
        features = self._features
        return self._filler | {name: _sample(features[name], part) for name, part in region.items()}


def _sample(feature: Feature, part: Subset) -> Value | None:
    """One value of the subset, as ordinary as it has."""
    if not part.has_values:
        return None
    if isinstance(part, Choice):
        if not part.inverted:
            return min(part.values)
        known = (value for value in feature.codes if value not in part.values)
        value = next(known, None)
        return _unseen(feature) if value is None else value
    if part.up_to < math.inf:
        return part.up_to
    if part.above == -math.inf:
        return 0.0
    return max(part.above + 1, math.nextafter(part.above, math.inf))


def _unseen(feature: Feature) -> Value:
    inventions = (f"unseen{n}" if feature.type == "text" else -7.5 - n for n in count())
    return next(
        value
        for value in inventions
        if value not in feature.codes and value not in feature.missing_markers
    )


def _category_cells(feature: Feature, part: Choice, listed: frozenset[Value]) -> list[Value]:
    if not part.inverted:
        return sorted(part.values)
    # Near misses catch a comparison that ignores case, trailing spaces or the last bit.
    model = min(part.values, default=0.0 if feature.type == "number" else "x")
    misses: list[Value]
    if isinstance(model, str):
        misses = [model.swapcase(), f"{model} "]
    else:
        misses = [math.nextafter(model, math.inf)]
    cells = [*sorted(listed), _sample(feature, part), _unseen(feature), *misses]
    return [
        cell
        for cell in cells
        if cell is not None and cell not in part.values and feature.read(cell) == cell
    ]
