"""The options of learning. Importing them loads no heavy library."""

from dataclasses import dataclass
from typing import Literal

from treegen.options import Options

Algorithm = Literal["auto", "id3", "c45", "cart"]
ClassWeight = Literal["balanced", None]


@dataclass(frozen=True)
class LearnOptions(Options):
    algorithm: Algorithm = "auto"
    max_depth: int | None = None
    max_leaves: int | None = None
    # None leaves it to the algorithm.
    min_leaf: int | None = None
    prune: bool = True
    class_weight: ClassWeight = None
    seed: int = 0
