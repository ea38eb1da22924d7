"""A raw column, and what it has become at some point of a scikit-learn pipeline."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

# Doubles, or objects where cells may be text or None.
Cells = NDArray[Any]
Doubles = NDArray[np.float64]

# Stands for every category that no encoder knows.
UNSEEN = object()


@dataclass(eq=False)
class RawColumn:
    """A column of the user's table, and the values of it that the steps single out."""

    name: str
    categories: list[Any] = field(default_factory=list)
    # What imputers replace.
    placeholders: list[Any] = field(default_factory=list)
    # An encoder raises for a category that it does not know.
    refuses_unseen: bool = False


@dataclass(frozen=True)
class Signal:
    """One column at some point in the pipeline."""

    column: RawColumn
    # What scikit-learn holds the column as, which sets the precision of later arithmetic.
    dtype: np.dtype[Any]
    compute: Callable[[Cells], Cells] = np.asarray
    # "raw": cells are as given, or filled in. "scaled": a monotonic function of those.
    # "coded": the same for all cells that no step singles out.
    stage: Literal["raw", "scaled", "coded"] = "raw"
    sparse: bool = False

    def then(self, function: Callable[[Cells], Cells], **changes: Any) -> "Signal":
        return replace(self, compute=lambda cells: function(self.compute(cells)), **changes)

    def as_tree_input(self, cells: Cells) -> Doubles:
        return as_doubles(self.compute(cells)).astype(np.float32).astype(np.float64)


def is_nan(value: object) -> bool:
    return isinstance(value, float | np.floating) and math.isnan(value)


def as_doubles(cells: Cells) -> Doubles:
    """Cells as doubles. Where scikit-learn would raise for text, they count as missing."""
    try:
        return cells.astype(np.float64)
    except ValueError:
        return np.array([math.nan if isinstance(cell, str) else cell for cell in cells], np.float64)
