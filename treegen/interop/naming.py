"""The names and values that scikit-learn's objects have as a treegen tree."""

from typing import Any

import numpy as np

DEFAULT_LABEL = "class"


def column_names(estimator: Any) -> list[str]:
    """The columns that it was fitted on, numbered as scikit-learn does if they had no names."""
    numbered = (f"x{position}" for position in range(estimator.n_features_in_))
    return list(getattr(estimator, "feature_names_in_", numbered))


def plain(value: Any) -> Any:
    """The Python value of a numpy number, boolean or string."""
    return value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value
