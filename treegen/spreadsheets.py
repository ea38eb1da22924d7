"""Keeps text that is written to CSV from running as a formula in a spreadsheet."""

import re

_FORMULA = re.compile(r"[=+\-@\t\r]")
_HARMLESS = re.compile(r"[+-](([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?)?")


def as_text(cell: str) -> str:
    """The cell, behind an apostrophe if it starts a formula. Numbers and a lone sign do not."""
    return f"'{cell}" if _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell) else cell
