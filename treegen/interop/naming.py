"""The names that scikit-learn's objects have as a treegen tree."""

from typing import Any

DEFAULT_LABEL = "class"


def column_names(estimator: Any) -> list[str]:
    """The columns that it was fitted on, numbered as scikit-learn does if they had no names."""
    numbered = (f"x{position}" for position in range(estimator.n_features_in_))
    return list(getattr(estimator, "feature_names_in_", numbered))
