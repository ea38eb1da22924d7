"""Restates a scikit-learn tree's splits as conditions on the raw columns."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from treegen.interop.boundaries import boundaries, knots
from treegen.interop.fitted import FittedTree
from treegen.interop.signals import UNSEEN, RawColumn, Signal, is_nan
from treegen.messages import TreegenError, listing, quote
from treegen.tree.features import Feature
from treegen.tree.model import Condition, Range
from treegen.tree.regions import Interval
from treegen.tree.validation import value_type

# The branch that takes unlisted categories also names those that it is known to get, up to this
# many. Naming them all would make the tree's size its splits times the categories.
_MOST_NAMED = 30

Part = TypeVar("Part")


@dataclass(slots=True)
class Exit(Generic[Part]):
    """One branch of a split."""

    # The scikit-learn node that it leads to, or several leaves with the same answer.
    nodes: list[int]
    # The values that take it, out of those that reach the split.
    part: Part
    condition: Condition = frozenset()
    takes_missing: bool = False
    takes_unlisted: bool = False


def feature_of(column: RawColumn, signals: Sequence[Signal], boolean: bool) -> Feature:
    """What a raw column holds, as far as the steps that read it show."""
    known = [value for value in dict.fromkeys(column.categories) if not _is_blank(value)]
    types = {value_type(value) for value in known}
    if types == {"boolean"} or (boolean and set(known) <= {0, 1}):
        return Feature(column.name, "boolean", (False, True))
    texts = [value for value in column.placeholders if isinstance(value, str) and value]
    is_coded = all(signal.stage == "coded" for signal in signals)
    if types == {"text"} and is_coded and not boolean:
        return Feature(column.name, "text", tuple(sorted({*known, *texts})))
    if types <= {"number"} and all(float(value) == value for value in known) and not boolean:
        categories = tuple(sorted(_numbers_in(column))) if known and is_coded else None
        return Feature(column.name, "number", categories, missing_markers=tuple(texts))
    raise TreegenError(
        f"Column {quote(column.name)} has the categories {listing(known, 3)}, and cannot be read "
        "as just one of text, booleans or exact numbers. Convert it to one, and fit again."
    )


def _is_blank(value: object) -> bool:
    return value is None or is_nan(value) or value == ""


def _numbers_in(column: RawColumn) -> set[float]:
    values = column.categories + column.placeholders
    return {value for value in values if value_type(value) == "number"}


def _blanks(column: RawColumn) -> list[Any]:
    """The ways to write a missing value that the steps know of. All are one value to treegen."""
    values = dict.fromkeys(column.categories + column.placeholders)
    return [value for value in values if _is_blank(value)] or [math.nan]


def _tells_blanks_apart(name: str, blanks: Sequence[object]) -> TreegenError:
    words = [
        "None" if blank is None else "NaN" if is_nan(blank) else "the empty string"
        for blank in blanks
    ]
    return TreegenError(
        f"The tree tells {words[0]} from {' or '.join(words[1:])} in column {quote(name)}, but "
        "they are all missing values to treegen. Write every blank as NaN, and fit again."
    )


class NumberColumn:
    """A column that is split at thresholds."""

    def __init__(
        self,
        feature: Feature,
        signals: Mapping[int, Signal],
        tree: FittedTree,
        testing: Mapping[int, list[int]],
    ) -> None:
        """`signals` are the tree's inputs from this column; `testing` has each input's nodes."""
        self.feature, self._tree = feature, tree
        self.everything = Interval(-math.inf, math.inf, missing=True)
        column = next(iter(signals.values())).column
        self._blanks = _blanks(column)
        blanks, points = np.array(self._blanks, object), knots(_numbers_in(column))
        self._routes: dict[int, tuple[bool, list[float], list[bool]]] = {}
        for position, signal in signals.items():
            if keys := testing.get(position):
                splits = tree.splits[keys]
                lowest_left, ends = boundaries(signal.as_tree_input, points, splits)
                blanks_left = splits.go_left(signal.as_tree_input(blanks)).tolist()
                routes = zip(lowest_left, ends, blanks_left, strict=True)
                self._routes.update(zip(keys, routes, strict=True))

    def exits(self, key: int, arriving: Interval) -> list[Exit[Interval]]:
        left, ends, blanks_left = self._routes[key]
        children = self._tree.right[key], self._tree.left[key]
        exits: list[Exit[Interval]] = []
        above = -math.inf
        for up_to in (*ends, math.inf):
            part = Interval(above, up_to, missing=False).within(arriving)
            if part.has_values:
                # The outer ranges also take the numbers that cannot get here.
                span = Range(
                    above if exits else -math.inf, up_to if up_to < arriving.up_to else math.inf
                )
                exits.append(Exit([children[left]], part, span))
            above, left = up_to, not left
        if arriving.missing and len(set(blanks_left)) > 1:
            raise _tells_blanks_apart(self.feature.name, self._blanks)
        destination = [children[blanks_left[0]]]
        taker = next((each for each in exits if each.nodes == destination), None)
        if taker is None and arriving.missing:
            exits.append(taker := Exit(destination, Interval(math.inf, -math.inf, missing=True)))
        taker = taker or exits[0]
        taker.takes_missing, taker.part.missing = True, arriving.missing
        return exits


class CategoryColumn:
    """A column that is split by value. A set of values is an integer with a bit for each."""

    def __init__(self, feature: Feature, signals: Mapping[int, Signal], tree: FittedTree) -> None:
        self.feature, self._signals, self._tree = feature, signals, tree
        self._blanks = _blanks(next(iter(signals.values())).column)
        categories = feature.categories or ()
        unseen = [] if feature.type == "boolean" else [UNSEEN]
        self._cells = np.array([*categories, *self._blanks, *unseen], object)
        self.everything = (1 << len(self._cells)) - 1
        self._known = (1 << len(categories)) - 1
        self._missing = ((1 << len(self._blanks)) - 1) << len(categories)
        self._unseen = self.everything - self._known - self._missing

    def exits(self, key: int, arriving: int) -> list[Exit[int]]:
        """One split in place of a whole run of tests on this column."""
        tree = self._tree
        by_answer: dict[object, Exit[int]] = {}
        pending = [(key, arriving)]
        while pending:
            key, part = pending.pop()
            if tree.inputs[key] in self._signals:
                left = part & self._going_left(key)
                if left & self._missing not in (0, part & self._missing):
                    raise _tells_blanks_apart(self.feature.name, self._blanks)
                sides = (tree.right[key], part - left), (tree.left[key], left)
                pending += (side for side in sides if side[1])
                continue
            answer = tree.probabilities[key].tobytes() if tree.is_leaf(key) else key
            branch = by_answer.setdefault(answer, Exit([], 0))
            branch.nodes.append(key)
            branch.part |= part
        return self._described(list(by_answer.values()))

    def _going_left(self, key: int) -> int:
        inputs = self._signals[self._tree.inputs[key]].as_tree_input(self._cells)
        left = self._tree.splits[[key]].go_left(inputs)
        return int.from_bytes(np.packbits(left, bitorder="little").tobytes(), "little")

    def _described(self, exits: list[Exit[int]]) -> list[Exit[int]]:
        # If unseen or missing values cannot get here, any branch may have them.
        rest = max(exits, key=lambda each: (each.part & self._unseen, each.part.bit_count()))
        rest.takes_unlisted = True
        next((each for each in exits if each.part & self._missing), rest).takes_missing = True
        for each in exits:
            known = each.part & self._known
            if each is not rest or known.bit_count() <= _MOST_NAMED:
                each.condition = frozenset(self._values(known))
        # By first category, with the branch for everything else last.
        return sorted(exits, key=lambda each: (not each.condition, each.part & -each.part))

    def _values(self, part: int) -> NDArray[Any]:
        packed = np.frombuffer(part.to_bytes(len(self._cells) // 8 + 1, "little"), np.uint8)
        bits = np.unpackbits(packed, count=len(self._cells), bitorder="little")
        return self._cells.compress(bits)
