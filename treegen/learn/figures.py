"""The result of `evaluate`: its figures, as text and as plain data."""

from dataclasses import asdict, dataclass
from statistics import mean
from typing import Any, Self

from treegen.learn.columns import aligned
from treegen.messages import counted
from treegen.tree.features import Value
from treegen.tree.importance import importances
from treegen.tree.labels import show
from treegen.tree.model import Tree, Validation

SHARE_DIGITS = 6
# Beyond these, the text leaves the rest to the plain data.
_MOST_CLASSES_IN_MATRIX, _MOST_FEATURES, _MOST_POINTS = 30, 20, 12


@dataclass(frozen=True)
class ClassFigures:
    label: Value
    rows: int
    # None where the class was never predicted, or has no rows.
    precision: float | None
    recall: float | None


@dataclass(frozen=True)
class Evaluation:
    """How well a tree predicts rows that it did not learn from. `str()` gives a report."""

    method: str
    rows: int
    leaves: int
    accuracy: float
    # The mean recall of the classes that have rows.
    balanced_accuracy: float
    # The accuracy of always guessing the most common class.
    baseline: float
    classes: tuple[ClassFigures, ...]
    # Rows by true class, then by predicted class.
    confusion: tuple[tuple[int, ...], ...]
    # Each feature's share of the tree's gain, largest first.
    importances: dict[str, float]
    # (leaves, accuracy), by ascending leaves.
    curve: tuple[tuple[int, float], ...]

    @classmethod
    def of(cls, validation: Validation, classes: tuple[Value, ...], tree: Tree) -> Self:
        confusion = validation.confusion
        actual, predicted = list(map(sum, confusion)), list(map(sum, zip(*confusion, strict=True)))
        figures = tuple(
            ClassFigures(
                label, rows, _share(confusion[i][i], guesses), _share(confusion[i][i], rows)
            )
            for i, (label, rows, guesses) in enumerate(zip(classes, actual, predicted, strict=True))
        )
        shares = {name: round(share, SHARE_DIGITS) for name, share in importances(tree).items()}
        return cls(
            method=validation.method,
            rows=sum(actual),
            leaves=len(tree.leaves),
            accuracy=validation.accuracy,
            balanced_accuracy=balanced_accuracy(validation),
            baseline=validation.baseline,
            classes=figures,
            confusion=confusion,
            importances=dict(sorted(shares.items(), key=lambda item: -item[1])),
            curve=validation.curve,
        )

    def as_dict(self) -> dict[str, Any]:
        """The figures as JSON holds them."""
        return asdict(self) | {
            "classes": [asdict(figures) for figures in self.classes],
            "confusion": [list(row) for row in self.confusion],
            "curve": [{"leaves": leaves, "accuracy": share} for leaves, share in self.curve],
        }

    def __str__(self) -> str:
        overall = [
            ["accuracy", _percent(self.accuracy)],
            ["balanced accuracy", _percent(self.balanced_accuracy)],
            ["always guessing the majority", _percent(self.baseline)],
            ["leaves", f"{self.leaves:,}"],
        ]
        by_class = [
            [show(each.label), f"{each.rows:,}", _percent(each.precision), _percent(each.recall)]
            for each in self.classes
        ]
        used = [[name, _percent(share)] for name, share in self.importances.items() if share]
        if len(used) > _MOST_FEATURES:
            used[_MOST_FEATURES:] = [[f"and {len(used) - _MOST_FEATURES:,} more", ""]]
        stride = -(-len(self.curve) // _MOST_POINTS)
        points = sorted({*self.curve[::stride], self.curve[-1]})
        sizes = [[f"{leaves:,}", _percent(share)] for leaves, share in points]
        sections = {
            f"{counted(self.rows, 'row')} scored by {self.method}": aligned(overall),
            "By class": aligned([["", "rows", "precision", "recall"], *by_class]),
            "Confusion matrix (a line per true class, a column per prediction)": self._matrix(),
            "Feature importance": aligned(used),
            "Accuracy by size": aligned([["leaves", "accuracy"], *sizes], left=0),
        }
        return "\n\n".join("\n".join([title, *lines]) for title, lines in sections.items() if lines)

    def _matrix(self) -> list[str]:
        if len(self.classes) > _MOST_CLASSES_IN_MATRIX:
            return ["  Too wide to show; --json has it."]
        names = [show(each.label) for each in self.classes]
        counts = [[f"{count:,}" for count in row] for row in self.confusion]
        return aligned([["", *names], *([name, *counts[i]] for i, name in enumerate(names))])


def balanced_accuracy(validation: Validation) -> float:
    recalls = (row[i] / sum(row) for i, row in enumerate(validation.confusion) if any(row))
    return round(mean(recalls), SHARE_DIGITS)


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, SHARE_DIGITS) if whole else None


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
