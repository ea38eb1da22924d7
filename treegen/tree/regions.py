"""Which values can reach each node. Lowering, rules and probe rows all start from here."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

from treegen.tree.features import Feature, Value
from treegen.tree.model import ROOT, Node, Range, Tree


@dataclass(slots=True)
class Interval:
    """The numbers with `above < x <= up_to`, and perhaps the missing value."""

    above: float
    up_to: float
    missing: bool

    @property
    def has_values(self) -> bool:
        return self.above < self.up_to

    def within(self, other: Self) -> "Interval":
        return Interval(
            self.above if self.above > other.above else other.above,
            self.up_to if self.up_to < other.up_to else other.up_to,
            self.missing and other.missing,
        )


@dataclass(slots=True)
class Choice:
    """Some categories or, if `inverted`, all but those; and perhaps the missing value."""

    values: frozenset[Value]
    inverted: bool
    missing: bool

    @property
    def has_values(self) -> bool:
        return self.inverted or bool(self.values)

    def within(self, other: Self) -> "Choice":
        if self.inverted:
            values = self.values | other.values if other.inverted else other.values - self.values
        else:
            values = self.values - other.values if other.inverted else self.values & other.values
        return Choice(values, self.inverted and other.inverted, self.missing and other.missing)


Subset = Interval | Choice
# What is known of a row that reaches a node, by feature name, in the order first tested.
Region = Mapping[str, Subset]
# Where a split can send rows, and which. The key None stands for rows that stop at the split.
Exits = dict[int | None, Subset]


def everything(feature: Feature) -> Subset:
    if feature.categories is None:
        return Interval(-math.inf, math.inf, missing=True)
    if feature.type == "boolean":
        return Choice(frozenset((False, True)), inverted=False, missing=True)
    return Choice(frozenset(), inverted=True, missing=True)


def walk(tree: Tree) -> Iterator[tuple[int, Region, Exits]]:
    """Every node that some row can reach, depth first, with its region and its usable exits."""
    pending: list[tuple[int, Region]] = [(ROOT, {})]
    while pending:
        key, region = pending.pop()
        node = tree.nodes[key]
        if node.feature is None:
            yield key, region, {}
            continue
        name, exits = node.feature.name, exits_of(node, region)
        yield key, region, exits
        for child in reversed(exits):
            if child is not None:
                pending.append((child, {**region, name: exits[child]}))


def exits_of(split: Node, region: Region) -> Exits:
    """The exits that some row of the region takes."""
    assert split.feature
    arriving = region.get(split.feature.name) or everything(split.feature)
    if isinstance(arriving, Interval):
        parts: Iterator[tuple[int | None, Subset]] = _range_exits(split, arriving)
    else:
        parts = _category_exits(split, arriving)
    return {child: part for child, part in parts if part.missing or part.has_values}


def _range_exits(node: Node, arriving: Interval) -> Iterator[tuple[int | None, Interval]]:
    for child, condition in node.branches.items():
        above, up_to = condition if isinstance(condition, Range) else (math.inf, -math.inf)
        yield child, Interval(above, up_to, child == node.missing).within(arriving)
    if node.missing is None:
        yield None, Interval(math.inf, -math.inf, arriving.missing)


def _category_exits(node: Node, arriving: Choice) -> Iterator[tuple[int | None, Choice]]:
    listed: dict[int | None, frozenset[Value]] = {
        child: frozenset(values) for child, values in node.branches.items()
    }
    listed[None] = frozenset()
    for child, values in listed.items():
        inverted = child == node.unlisted
        if inverted:
            values = frozenset().union(*(listed[other] for other in listed if other != child))
        yield child, Choice(values, inverted, child == node.missing).within(arriving)
