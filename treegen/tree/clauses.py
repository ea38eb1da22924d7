"""All that a rule asks of one feature, as data and in words."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from treegen.tree.features import Feature, Value
from treegen.tree.labels import show, zero_or_one
from treegen.tree.model import Range
from treegen.tree.regions import Interval, Subset
from treegen.tree.wording import legible, members

# Up to this many values are easier to read as a list than as the list of their opposites.
_SHORT_LIST = 4


@dataclass(frozen=True)
class Clause:
    """The values of one feature that a rule takes."""

    feature: Feature = field(repr=False)
    # For a feature that is split at thresholds. None if the rule takes no number at all.
    span: Range | None = None
    # For categories, in the feature's order: the ones taken or, if `negated`, the ones not taken.
    values: tuple[Value, ...] = ()
    negated: bool = False
    # Whether the rule also takes values that training never saw, and missing values.
    other: bool = False
    missing: bool = False

    @classmethod
    def of(cls, feature: Feature, subset: Subset, unseen_null: bool = False) -> Self:
        if isinstance(subset, Interval):
            span = Range(subset.above, subset.up_to) if subset.has_values else None
            return cls(feature, span, missing=subset.missing)
        values = tuple(sorted(subset.values, key=feature.codes.__getitem__))
        other = subset.inverted and not unseen_null
        return cls(feature, None, values, subset.inverted, other, subset.missing)

    def matches(self, cell: object) -> bool:
        """Whether the rule takes a raw cell of this feature."""
        value = self.feature.read(cell)
        if value is None:
            return self.missing
        if self.span:
            above, up_to = self.span
            return (above < float(value) or above == -math.inf) and float(value) <= up_to
        if value not in self.feature.codes:
            return self.other
        return (value in self.values) != self.negated

    @property
    def takes_nothing(self) -> bool:
        return not (self.span or self._known or self.other or self.missing)

    @cached_property
    def test(self) -> str:
        """Without the feature's name, for a cell under it: `> 30 and <= 45`, `a, b`."""
        return self._words[1]

    def __str__(self) -> str:
        return self._words[0]

    def __repr__(self) -> str:
        return f"<Clause {self}>"

    @property
    def _known(self) -> int:
        """How many of the feature's categories the rule takes."""
        return len(self.feature.codes) - len(self.values) if self.negated else len(self.values)

    @cached_property
    def _words(self) -> tuple[str, str]:
        name = legible(self.feature.name)
        extras = ["other"] * self.other + ["missing"] * self.missing
        if self.span == Range() or (self.negated and self.other and not self.values):
            state = "anything" if self.missing else "not missing"
            return f"{name} is {state}", f"({state})"
        if self.span:
            full, short = range_words(self.feature, self.span)
        elif not self._known:
            state = " or ".join(extras)
            return f"{name} is {state.replace('other', 'any other value')}", f"({state})"
        elif not self.negated:
            full, short = category_words(self.feature, self.values)
        elif self._known <= max(_SHORT_LIST, len(self.values)) or not self.values:
            excluded = set(self.values)
            taken = tuple(value for value in self.feature.codes if value not in excluded)
            full, short = category_words(self.feature, taken)
        else:
            listed = ", ".join(members(self.values))
            full, short = f"{name} not in ({listed})", f"not in ({listed})"
            extras = ["missing"] * self.missing
        ending = f" (or {'/'.join(extras)})" if extras else ""
        return full + ending, short + ending


def range_words(feature: Feature, span: Range) -> tuple[str, str]:
    """A range with the feature's name and without: `30 < age <= 45`, `> 30 and <= 45`."""
    name = legible(feature.name)
    if (value := zero_or_one(feature, span)) is not None:
        return f"{name} = {value}", str(value)
    if span == Range():
        return f"{name} is not missing", "(not missing)"
    above, up_to = map(show, span)
    if span.above == -math.inf:
        return f"{name} <= {up_to}", f"<= {up_to}"
    if span.up_to == math.inf:
        return f"{name} > {above}", f"> {above}"
    return f"{above} < {name} <= {up_to}", f"> {above} and <= {up_to}"


def category_words(feature: Feature, values: tuple[Value, ...]) -> tuple[str, str]:
    """Some categories with the feature's name and without: `job in (a, b)`, `a, b`."""
    name, listed = legible(feature.name), ", ".join(members(values))
    if len(values) == 1:
        return f"{name} = {legible(values[0])}", listed
    return f"{name} in ({listed})", listed
