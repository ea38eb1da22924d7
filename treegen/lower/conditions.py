"""Breaks a check into comparisons that any language can write."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from treegen.lower.decisions import Check
from treegen.lower.inputs import Input
from treegen.tree.features import Value

# A longer list of values is taken out of the tree and given a name.
MOST_INLINE_VALUES = 6

Operator = Literal["<=", ">", "in", "not in", "missing", "present"]


@dataclass(slots=True)
class Group:
    """A named set of one input's values."""

    name: str
    input: Input
    values: tuple[Value, ...]
    # Which class holds it, where a program is too big for one. The main class is 0.
    part: int


@dataclass(slots=True)
class Term:
    """One comparison. Only "missing" and "not in" hold for a missing value."""

    operator: Operator
    # The threshold alone for "<=" and ">"; the values for "in" and "not in".
    values: tuple[Value, ...] = ()
    # Set where the values have a name.
    group: Group | None = None


@dataclass(slots=True)
class Condition:
    input: Input
    terms: list[Term]
    joiner: Literal["or", "and"] = "or"


Grouper = Callable[[Input, tuple[Value, ...]], list[Group]]


def listed_values(check: Check) -> tuple[Value, ...]:
    return (check.feature.categories or ()) if check.operator == "unseen" else check.values


def plan_condition(check: Check, source: Input, grouper: Grouper) -> Condition:
    if check.operator == "missing" or check.operator == "present":
        return Condition(source, [Term(check.operator)])
    if source.type == "boolean":
        return Condition(source, [_boolean_term(check)])
    if check.operator == "<=" or check.operator == ">":
        terms = [Term(check.operator, (check.threshold,))]
    else:
        operator: Operator = "in" if check.operator == "in" else "not in"
        values = listed_values(check)
        terms = [Term(operator, values)]
        if len(values) > MOST_INLINE_VALUES:
            terms = [Term(operator, group.values, group) for group in grouper(source, values)]
    if terms[0].operator == "not in":
        return Condition(source, terms + [Term("present")] * (check.if_missing is False), "and")
    if check.if_missing:
        terms.append(Term("missing"))
    return Condition(source, terms)


def _boolean_term(check: Check) -> Term:
    """Of true, false and missing, a check either picks one or leaves one out."""
    if len(check.values) == 2:
        return Term("present")
    if check.if_missing:
        return Term("not in", (not check.values[0],))
    return Term("in", check.values)
