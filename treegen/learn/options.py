"""The options of learning. Importing them loads no heavy library."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal

from treegen.messages import TreegenError, quote
from treegen.options import Options

Algorithm = Literal["auto", "id3", "c45", "cart"]
ClassWeight = Literal["balanced", None]

_LOWEST = {"max_depth": 0, "max_leaves": 1, "min_leaf": 1, "seed": 0}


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

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, lowest in _LOWEST.items():
            value = getattr(self, name)
            if value is None and name != "seed":
                continue
            if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < lowest:
                raise TreegenError(
                    f"--{name.replace('_', '-')} needs a whole number of at least {lowest}, "
                    f"not {quote(value)}."
                )
            # Parameter searches pass numpy's integers, which a saved model cannot hold.
            object.__setattr__(self, name, int(value))
        if self.prune not in (True, False):
            raise TreegenError(f"prune needs True or False, not {quote(self.prune)}.")
        object.__setattr__(self, "prune", bool(self.prune))

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        defaults = vars(LearnOptions())
        return {name: value for name, value in vars(self).items() if value != defaults[name]}
