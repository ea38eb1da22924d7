"""`treegen evaluate`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from treegen.cli.options import Table, source, with_groups
from treegen.cli.progress import progress_display
from treegen.learn.options import LearnOptions
from treegen.messages import TreegenError
from treegen.tables.options import ColumnOptions, ReadOptions
from treegen.tree import storage
from treegen.tree.model import Tree


@with_groups
def evaluate(
    data_file: Table = None,
    *,
    model: Annotated[
        Path | None,
        Option("--model", metavar="FILE", help="Score this saved model. Default: cross-validate."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON, for scripts.")] = False,
    columns: ColumnOptions,
    learning: LearnOptions,
    reading: ReadOptions,
) -> None:
    """Measure how well a tree predicts rows that it did not learn from."""
    data = source(data_file, reading)

    from treegen.learn.evaluation import cross_validate, score
    from treegen.tables.scoring import read_labelled
    from treegen.tables.training import read_dataset

    if model:
        tree = storage.load(model)
        _refuse_idle_options(tree, columns, learning)
        result = score(tree, read_labelled(data, tree, reading))
    else:
        dataset = read_dataset(data, reading, columns)
        with progress_display() as progress:
            result = cross_validate(dataset, learning, progress)
    print(json.dumps(result.as_dict(), indent=2, ensure_ascii=False) if as_json else result)


def _refuse_idle_options(tree: Tree, columns: ColumnOptions, learning: LearnOptions) -> None:
    given = list(learning.given())
    if columns.label not in (None, tree.label):
        given.append("label")
    if given:
        option = "no-prune" if given[0] == "prune" else given[0].replace("_", "-")
        raise TreegenError(f"--{option} has no effect on a saved model. Drop either it or --model.")
