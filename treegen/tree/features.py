"""What a column holds, and what one raw cell of it means in every target."""

import math
import re
import sys
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from numbers import Integral, Real
from typing import Any, Literal

from treegen.messages import TreegenError, quote

Value = str | int | float | bool
ValueType = Literal["text", "number", "boolean"]

# Narrower than any one language's parser, so that all of them can agree.
NUMBER_PATTERN = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"
BOOLEAN_WORDS = {"true": True, "false": False, "1": True, "0": False}


def plain(value: Any) -> Any:
    """The Python value of a numpy number, boolean or string."""
    np = sys.modules.get("numpy")
    return value.item() if np and isinstance(value, (np.number, np.bool_, np.str_)) else value


@dataclass(frozen=True)
class Feature:
    """A column as the model knows it."""

    name: str
    type: ValueType
    # Every value that training saw. None for a number column that is split at thresholds.
    categories: tuple[Value, ...] | None = None
    # Training saw only 0 and 1, so the two sides of a threshold are shown as those values.
    zero_one: bool = False
    # Characters that reading trimmed from both ends of the cells.
    padding: str = ""
    # Texts, besides the empty one, that reading took as missing.
    missing_markers: tuple[str, ...] = ()
    # Set where numbers were written with decimal commas, grouping or a unit sign.
    # Generated code then refuses text, because it would misread "1.234".
    decimal_mark: Literal[".", ","] | None = None

    @cached_property
    def codes(self) -> dict[Value, int]:
        """The position of each known category."""
        return {value: code for code, value in enumerate(self.categories or ())}

    @property
    def wanted(self) -> str:
        """What a cell must be, for messages."""
        return {"text": "text", "number": "a number", "boolean": "true or false"}[self.type]

    def read(self, cell: object) -> Value | None:
        """The value that generated code must see in a raw cell; None where it is missing."""
        if isinstance(cell, str):
            return self._read_text(cell)
        if cell is None or (isinstance(cell, float) and math.isnan(cell)):
            return None
        if type(cell).__name__ == "NAType":
            # pandas' missing value, which generated Python takes too.
            return None
        if self.type == "text" and isinstance(cell, Integral) and not isinstance(cell, bool):
            return str(cell)
        if self.type == "number" and isinstance(cell, Real | Decimal):
            return None if math.isnan(cell) else float(cell)
        if self.type == "boolean" and cell in (0, 1):
            return bool(cell)
        raise self._refusal(cell)

    def _read_text(self, cell: str) -> Value | None:
        text = cell.strip(self.padding + " " if self.type == "number" else self.padding)
        if not text or text in self.missing_markers:
            return None
        if self.type == "text":
            return text
        if self.type == "boolean" and text.lower() in BOOLEAN_WORDS:
            return BOOLEAN_WORDS[text.lower()]
        if self.type == "number" and text.lower() == "nan":
            return None
        if self.type == "number" and not self.decimal_mark and re.fullmatch(NUMBER_PATTERN, text):
            return float(text)
        raise self._refusal(cell)

    def _refusal(self, cell: object) -> TreegenError:
        return TreegenError(f"Column {quote(self.name)} needs {self.wanted}, not {quote(cell)}.")
