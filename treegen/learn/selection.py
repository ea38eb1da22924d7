"""Grows a tree and decides, on held-out rows where the algorithm asks for it, how much to keep."""

from dataclasses import dataclass

import numpy as np

from treegen.learn import pruning
from treegen.learn.algorithms import Algorithm
from treegen.learn.builder import Builder
from treegen.learn.draft import Draft, Flags
from treegen.learn.engine import Engine, Progress
from treegen.learn.folds import folds_for
from treegen.learn.options import LearnOptions
from treegen.learn.trials import Trial, validation_of
from treegen.tables.dataset import Dataset
from treegen.tree.model import Validation


@dataclass(frozen=True)
class Fit:
    draft: Draft
    kept: Flags
    validation: Validation | None = None


def fit(
    dataset: Dataset, algorithm: Algorithm, options: LearnOptions, progress: Progress | None
) -> Fit:
    rows = len(dataset.labels)
    engine = Engine(rows * len(dataset.features) * rows.bit_length(), progress)
    builder = Builder(dataset, algorithm, options, engine)
    method = algorithm.pruning if options.prune else "none"
    if method != "validated" or rows < 2:
        draft = builder.grow()
        kept = pruning.pessimistic(draft) if method == "pessimistic" else draft.splits
        return Fit(draft, pruning.best_within(draft, kept, options.max_leaves or rows * 99))
    folds = folds_for(dataset, options.seed)
    prices = pruning.penalties(rows)
    trials = [
        Trial(builder.grow(~held), dataset, np.flatnonzero(held), prices * 0.9)
        for held in folds.held
    ]
    accuracy = sum(trial.right(builder.class_weights) for trial in trials) / sum(
        len(t.rows) for t in trials
    )
    leaves = np.mean([trial.leaves for trial in trials], axis=0)
    best = int((accuracy - 0.004 * np.log2(leaves))[::-1].argmax())
    best = len(prices) - 1 - best
    draft = builder.grow()
    limit = options.max_leaves or rows * 99
    kept = pruning.best_within(draft, pruning.strengths(draft, prices) > best, limit)
    prunings = [pruning.best_within(t.draft, t.strength > best, limit) for t in trials]
    return Fit(draft, kept, validation_of(folds.method, trials, prunings))
