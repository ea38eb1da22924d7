"""Learns a tree from a table."""

from treegen.learn.algorithms import algorithm_for
from treegen.learn.assembly import assemble
from treegen.learn.builder import Builder
from treegen.learn.engine import Engine, Progress
from treegen.learn.options import LearnOptions
from treegen.tables.dataset import Dataset
from treegen.tree.model import Tree


def learn(dataset: Dataset, options: LearnOptions, progress: Progress | None = None) -> Tree:
    rows = len(dataset.labels)
    algorithm = algorithm_for(options.algorithm, rows)
    engine = Engine(rows * len(dataset.features) * rows.bit_length(), progress)
    builder = Builder(dataset, algorithm, options, engine)
    draft = builder.grow()
    return Tree(
        name=dataset.name,
        label=dataset.label,
        classes=dataset.classes,
        features=dataset.features,
        nodes=assemble(draft, draft.splits, dataset),
        class_weights=tuple(builder.class_weights.tolist()) if options.class_weight else None,
        learning={"algorithm": algorithm.name},
    )
