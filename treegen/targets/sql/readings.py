"""How SQL reads a raw cell as `Feature.read` does.

Each column has a guard, which holds for a cell that must not be scored, and a value. Guards run
once, ahead of the tree, so a value may assume that its cell is sound.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from treegen.targets.sql.dialects import IS_TEXT_BY_COERCION, IS_TEXT_IN_SQLITE, Dialect
from treegen.targets.sql.literals import string
from treegen.targets.sql.names import qualified
from treegen.tree.features import BOOLEAN_WORDS, NUMBER_PATTERN, Feature

_NUMBER = "^" + NUMBER_PATTERN.replace(r"\.", "[.]") + "$"
# Loaders take a column of these for booleans, and lose the spelling that the tree tests.
_TRUTHS = {"yes", "no", "y", "n", "true", "false", "t", "f", "on", "off"}


@dataclass(frozen=True)
class Reading:
    # A double, or else text that compares exactly.
    value: str
    # NULL where `value` is. Often shorter.
    nullable: str
    # Conditions that all hold for a cell that must not be scored. Empty if there is none such.
    guard: tuple[str, ...] = ()
    # Texts that `value` has for a missing cell.
    blanks: tuple[str, ...] = ()
    # Where `value` is 0 for a missing cell, this is NULL.
    witness: str | None = None
    # For a number in a statement for several engines: SQLite's guard, and the other engines'.
    sqlite_guard: tuple[str, ...] = ()
    strict_guards: tuple[tuple[str, ...], ...] = ()


def reading_of(dialect: Dialect, feature: Feature) -> Reading:
    cell = qualified(dialect, [feature.name], owner="t.")
    read = {"text": _text, "boolean": _boolean, "number": _number}[feature.type]
    return read(dialect, feature, cell)


def comparable(dialect: Dialect, texts: Iterable[str]) -> list[str]:
    """Literals to compare with a reading's text."""
    return [string(dialect, text + dialect.text_end) for text in texts]


def _among(dialect: Dialect, text: str, operator: str, texts: Iterable[str]) -> str:
    return f"{dialect.exact.format(text=text)} {operator} ({', '.join(comparable(dialect, texts))})"


def _trimmed(dialect: Dialect, text: str, padding: str) -> str:
    characters = "".join(sorted(set(padding)))
    if len(characters) > 1 and dialect.trim_by_pattern:
        run = f"[{re.escape(characters)}]+"
        pattern = string(dialect, rf"\A{run}|{run}\z")
        return dialect.trim_by_pattern.format(text=text, pattern=pattern)
    if characters:
        return dialect.trim.format(text=text, characters=string(dialect, characters))
    return text


def _text(dialect: Dialect, feature: Feature, cell: str) -> Reading:
    text = dialect.as_text.format(cell=cell) if dialect.casts_text_columns else cell
    value = dialect.exact.format(text=_trimmed(dialect, text, feature.padding))
    guard: tuple[str, ...] = ()
    if dialect.is_boolean and all(str(each).lower() in _TRUTHS for each in feature.codes):
        guard = (dialect.is_boolean.format(cell=cell),)
    return Reading(value, cell, guard, blanks=("", *feature.missing_markers))


def _boolean(dialect: Dialect, feature: Feature, cell: str) -> Reading:
    # Through text, since engines share no other view of true, 'True' and 1.
    text = _trimmed(dialect, dialect.as_text.format(cell=cell), feature.padding)
    lowered, markers = f"LOWER({text})", feature.missing_markers
    guard = [_among(dialect, lowered, "NOT IN", [*BOOLEAN_WORDS, ""])]
    if markers:
        guard.append(_among(dialect, text, "NOT IN", markers))
    blanks = tuple(dict.fromkeys(["", *map(str.lower, markers)]))
    return Reading(dialect.exact.format(text=lowered), cell, tuple(guard), blanks)


def _is_clean(feature: Feature) -> bool:
    # Every engine's cast skips spaces, but other padding has to be trimmed first.
    return not (feature.padding.strip(" ") or feature.missing_markers)


def _number(dialect: Dialect, feature: Feature, cell: str) -> Reading:
    as_text = dialect.as_text.format(cell=cell)
    text = _trimmed(dialect, as_text, feature.padding + " ")
    is_text = dialect.is_text and dialect.is_text.format(cell=cell)
    is_clean = _is_clean(feature)

    def read(form: str) -> str:
        if is_clean:
            return form.format(cell=cell)
        blank = _among(dialect, text, "IN", ["", *feature.missing_markers])
        arms = f"WHEN {f'{is_text} AND ' if is_text else ''}{blank} THEN NULL"
        if feature.padding.strip(" "):
            arms += f" WHEN {is_text or f'{text} <> {as_text}'} THEN {form.format(cell=text)}"
        return f"CASE {arms} ELSE {form.format(cell=cell)} END"

    value = read(dialect.number)
    if is_text:
        witness = dialect.number_witness and read(dialect.number_witness)
        guard = _number_guard(dialect, feature, cell, text)
        return Reading(value, cell if witness and is_clean else value, guard, witness=witness)
    return Reading(
        value,
        cell if is_clean else value,
        sqlite_guard=_sqlite_guard(dialect, feature, cell, text),
        strict_guards=_strict_guards(dialect, feature, cell, text, value),
    )


def _number_guard(dialect: Dialect, feature: Feature, cell: str, text: str) -> tuple[str, ...]:
    assert dialect.is_text and dialect.malformed
    guard = [dialect.is_text.format(cell=cell), f"LOWER({text}) NOT IN ('', 'nan')"]
    if feature.missing_markers:
        guard.append(_among(dialect, text, "NOT IN", feature.missing_markers))
    if not feature.decimal_mark:
        guard.append(dialect.malformed.format(text=text, pattern=string(dialect, _NUMBER)))
    return tuple(guard)


def _sqlite_guard(dialect: Dialect, feature: Feature, cell: str, text: str) -> tuple[str, ...]:
    """Beside a cast to NUMERIC, SQLite converts text too, but only if all of it is a number."""
    is_text = IS_TEXT_IN_SQLITE.format(cell=cell)
    if _is_clean(feature) and not feature.decimal_mark:
        return (f"{is_text} AND {cell} <> CAST({cell} AS NUMERIC)",)
    guard = [is_text]
    if not _is_clean(feature):
        guard.append(_among(dialect, text, "NOT IN", ["", *feature.missing_markers]))
    if not feature.decimal_mark:
        guard.append(f"{text} <> CAST({text} AS NUMERIC)")
    return tuple(guard)


def _strict_guards(
    dialect: Dialect, feature: Feature, cell: str, text: str, value: str
) -> tuple[tuple[str, ...], ...]:
    """For PostgreSQL and DuckDB, whose cast fails on most junk but takes inf, 0x10 or 1_0."""
    guard = [IS_TEXT_BY_COERCION.format(cell=cell)]
    if _is_clean(feature):
        text = dialect.as_text.format(cell=cell)
    else:
        guard.append(_among(dialect, text, "NOT IN", ["", *feature.missing_markers]))
    stray = f"LTRIM({text}, ' +-.0123456789eE') <> ''"
    if not feature.decimal_mark:
        guard.append(f"(TRIM({text}) = '' OR {stray})" if _is_clean(feature) else stray)
    return tuple(guard), (f"{value} = 'NaN'",)
