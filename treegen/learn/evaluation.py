"""Measures a learner by cross-validation, or a finished tree on new rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from treegen.learn import pruning
from treegen.learn.algorithms import algorithm_for
from treegen.learn.engine import Progress
from treegen.learn.folds import folds_for
from treegen.learn.options import LearnOptions
from treegen.learn.selection import fit
from treegen.learn.trials import Trial, summary, validation_of
from treegen.tables.dataset import Dataset
from treegen.tree.batch import stops
from treegen.tree.features import Value
from treegen.tree.model import Tree, Validation


@dataclass(frozen=True)
class Evaluation(Validation):
    classes: tuple[Value, ...] = ()

    def as_dict(self) -> dict[str, Any]:
        return vars(self)


def cross_validate(
    dataset: Dataset, options: LearnOptions, progress: Progress | None = None
) -> Evaluation:
    algorithm = algorithm_for(options.algorithm, len(dataset.labels))
    folds = folds_for(dataset, options.seed)
    prices = pruning.penalties(len(dataset.labels))
    trials, prunings = [], []
    for held in folds.held:
        fitted = fit(dataset.take(np.flatnonzero(~held)), algorithm, options, progress)
        trials.append(Trial(fitted.draft, dataset, np.flatnonzero(held), prices))
        prunings.append(fitted.kept)
    return Evaluation(
        **vars(validation_of(folds.method, trials, prunings)), classes=dataset.classes
    )


def score(tree: Tree, dataset: Dataset) -> Evaluation:
    columns = {f.name: column for f, column in zip(dataset.features, dataset.columns, strict=True)}
    reached, positions = stops(tree, columns, len(dataset.labels))
    answers = np.array([tree.class_positions[tree.nodes[key or 0].prediction] for key in reached])
    figures = summary("new rows", dataset.labels, answers[positions], len(dataset.classes), {})
    return Evaluation(**vars(figures), classes=dataset.classes)
