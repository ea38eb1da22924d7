"""A table after reading: typed, coded columns, ready to learn from."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from treegen.tree.batch import Column
from treegen.tree.features import Feature, Value


@dataclass(frozen=True)
class Dataset:
    """Labelled rows, held by column. The arrays may be read-only views of the user's data."""

    name: str
    label: str
    # Sorted.
    classes: tuple[Value, ...]
    # For each row, the position of its class.
    labels: NDArray[np.int32]
    features: tuple[Feature, ...]
    # One per feature: contiguous float64 for a threshold feature, else int32 codes.
    columns: tuple[Column, ...]
    # A weight per class from the caller, in place of the option `class_weight`.
    class_weights: tuple[float, ...] | None = None

    @property
    def by_name(self) -> dict[str, Column]:
        return {f.name: column for f, column in zip(self.features, self.columns, strict=True)}

    def take(self, rows: NDArray[np.intp]) -> "Dataset":
        columns = tuple(column[rows] for column in self.columns)
        return replace(self, labels=self.labels[rows], columns=columns)
