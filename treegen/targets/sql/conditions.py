"""Checks as SQL conditions, and the guards that go before them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from treegen.lower.decisions import Check
from treegen.targets.sql.dialects import Dialect
from treegen.targets.sql.literals import double
from treegen.targets.sql.names import identifier, require_distinct, safe_names
from treegen.targets.sql.readings import Reading, comparable, reading_of
from treegen.tree.features import BOOLEAN_WORDS, Feature, Value

_WIDTH = 100
# An expression that is longer than this is not written twice in one condition.
_REPEATABLE = 50
# SQLite takes about a second to pool this many constants, and four times that for twice as many.
_MOST_POOLED = 10_000
_STRICT_REMARK = "-- For PostgreSQL and DuckDB. The COALESCE test holds only for a text column."


class Condition(NamedTuple):
    """It holds where it is true; false and NULL are alike."""

    text: str
    has_or: bool = False

    @property
    def operand(self) -> str:
        """The condition, fit to stand beside AND."""
        return f"({self.text})" if self.has_or else self.text


class Conditions:
    """Writes one statement's conditions over the table `t`."""

    def __init__(
        self, dialect: Dialect, features: Sequence[Feature], joins: bool, leaves: int = 1
    ) -> None:
        """With `joins`, cells may be read once in a joined row, `v`."""
        self._hides_constants = dialect.pools_constants and leaves > _MOST_POOLED
        require_distinct(dialect, (feature.name for feature in features))
        self._dialect = dialect
        self._readings = {feature.name: reading_of(dialect, feature) for feature in features}
        # The select list of `v`.
        self.joined: list[str] = []
        if joins and dialect.reads_once:
            # In Spark, a column called t would hide the table from the rest of the list.
            aliases = safe_names(self._readings, taken=["t"])
            for name, alias in zip(self._readings, aliases, strict=True):
                reading, column = self._readings[name], identifier(dialect, alias)
                self.joined.append(f"{reading.value} AS {column}")
                self._readings[name] = replace(reading, value=f"v.{column}", nullable=f"v.{column}")

    @property
    def nests(self) -> bool:
        """Whether a condition may have a CASE of its own."""
        return any(reading.value.startswith("CASE") for reading in self._readings.values())

    def guards(self, features: Iterable[Feature], result: str, indent: str) -> list[str]:
        """The first lines of a CASE, which give `result` for a cell that cannot be read."""
        readings = [self._readings[feature.name] for feature in features]
        lines = _arms((reading.guard for reading in readings), result, indent)
        inner = indent + "  "
        if lenient := _arms((reading.sqlite_guard for reading in readings), "TRUE", inner):
            strict = _arms((g for each in readings for g in each.strict_guards), "TRUE", inner)
            arms = [*_for_sqlite([*lenient, "WHEN TRUE THEN FALSE"]), _STRICT_REMARK, *strict]
            lines += ["WHEN CASE", *(f"  {arm}" for arm in arms), f"END THEN {result}"]
        return lines

    def test(self, check: Check, indent: str) -> Condition:
        reading, operator = self._readings[check.feature.name], check.operator
        if operator in ("<=", ">"):
            bound = double(self._dialect, check.threshold)
            if self._hides_constants:
                bound = f"COALESCE({bound}, {reading.value})"
            plain = f"{reading.value} {operator} {bound}"
            takes_zero = (check.threshold >= 0) == (operator == "<=")
            return self._routed(reading, plain, takes_zero, check.if_missing)
        values = check.feature.categories or () if operator == "unseen" else check.values
        negated = operator in ("not in", "unseen", "present")
        if check.feature.type != "number":
            return self._text_test(reading, _words(values), negated, check.if_missing, indent)
        if not values:
            subject = reading.witness or reading.nullable
            return Condition(f"{subject} IS {'NOT NULL' if negated else 'NULL'}")
        numbers = [double(self._dialect, float(value)) for value in values]
        plain = _membership(reading.value, numbers, negated, indent)
        return self._routed(reading, plain, (0 in values) != negated, check.if_missing)

    def _text_test(
        self,
        reading: Reading,
        texts: list[str],
        negated: bool,
        if_missing: bool | None,
        indent: str,
    ) -> Condition:
        listed = [text for text in texts if text not in reading.blanks]
        if if_missing is not None and if_missing != negated:
            listed += reading.blanks
        if not listed:
            return Condition("1 = 1" if negated else "1 = 0")
        items = comparable(self._dialect, listed)
        brackets = "[]" if len(items) in self._dialect.list_value_sizes else "()"
        plain = _membership(reading.value, items, negated, indent, brackets)
        return self._routed(reading, plain, bool(if_missing), if_missing)

    def _routed(
        self, reading: Reading, plain: str, takes_blank: bool, if_missing: bool | None
    ) -> Condition:
        """The test, mended to say the right thing of a missing value."""
        witness = reading.witness if takes_blank != if_missing else None
        if if_missing is None or not (if_missing or witness):
            return Condition(plain)
        if not if_missing:
            return Condition(f"{plain} AND {witness} IS NOT NULL")
        subject = witness or reading.nullable
        is_repeated = subject == reading.value and len(subject) > _REPEATABLE
        if is_repeated and self._dialect.has_booleans and not subject.startswith("v."):
            return Condition(f"COALESCE({plain}, TRUE)")
        return Condition(f"{plain} OR {subject} IS NULL", has_or=True)


def _membership(
    value: str, items: list[str], negated: bool, indent: str, brackets: str = "()"
) -> str:
    if len(items) == 1:
        return f"{value} {'<>' if negated else '='} {items[0]}"
    operator = "NOT IN" if negated else "IN"
    return f"{value} {operator} {brackets[0]}{_filled(items, indent)}{brackets[1]}"


def _arms(guards: Iterable[tuple[str, ...]], result: str, indent: str) -> list[str]:
    glue = f"\n{indent}  AND "
    return [f"WHEN {glue.join(guard)} THEN {result}" for guard in guards if guard]


def _words(values: Iterable[Value]) -> list[str]:
    """Categories as a reading's text has them."""
    return [
        word
        for value in values
        for word in (
            [value]
            if isinstance(value, str)
            else [word for word, truth in BOOLEAN_WORDS.items() if truth == value]
        )
    ]


def _filled(items: list[str], indent: str) -> str:
    """A short list on the line of its test; a long one on lines of its own."""
    line = ", ".join(items)
    if len(indent) + len(line) <= _WIDTH * 0.6:
        return line
    lines = [f"{indent}    {items[0]}"]
    for item in items[1:]:
        if len(lines[-1]) + len(item) + 3 <= _WIDTH:
            lines[-1] += f", {item}"
        else:
            lines.append(f"{indent}    {item}")
    return "\n" + ",\n".join(lines) + f"\n{indent}  "


def _for_sqlite(lines: list[str]) -> list[str]:
    """Lines that only SQLite sees, because comments nest in PostgreSQL and DuckDB.

    SQLite casts '12 kg' to 12. No test for that both type-checks in PostgreSQL and is readable.
    """
    # A column's name may hold comment marks, and must not end the comment.
    marks = re.findall(r"/\*|\*/", "\n".join(lines))
    return [
        "/* For SQLite, which casts any text. Other engines nest comments, and skip it. "
        + "/* " * (1 + marks.count("*/"))
        + "*/",
        *lines,
        "--" + " */" * (1 + marks.count("/*")),
    ]
