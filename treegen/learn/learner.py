"""Learns a tree from a table."""

from treegen.learn.algorithms import algorithm_for
from treegen.learn.assembly import assemble
from treegen.learn.builder import class_weights
from treegen.learn.engine import Progress
from treegen.learn.options import LearnOptions
from treegen.learn.selection import fit
from treegen.tables.dataset import Dataset
from treegen.tree.model import Tree


def learn(dataset: Dataset, options: LearnOptions, progress: Progress | None = None) -> Tree:
    algorithm = algorithm_for(options.algorithm, len(dataset.labels))
    fitted = fit(dataset, algorithm, options, progress)
    weights = class_weights(dataset, options)
    return Tree(
        name=dataset.name,
        label=dataset.label,
        classes=dataset.classes,
        features=dataset.features,
        nodes=assemble(fitted.draft, fitted.kept, dataset),
        class_weights=tuple(weights.tolist()) if options.class_weight else None,
        learning={"algorithm": algorithm.name},
        validation=fitted.validation,
    )
