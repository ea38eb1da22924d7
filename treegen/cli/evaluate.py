"""`treegen evaluate`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from treegen.cli.options import Table, source, with_groups
from treegen.cli.progress import progress_display
from treegen.learn.options import LearnOptions
from treegen.tables.options import ColumnOptions, ReadOptions
from treegen.tree import storage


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
        result = score(tree, read_labelled(data, tree, reading))
    else:
        with progress_display() as progress:
            result = cross_validate(read_dataset(data, reading, columns), learning, progress)
    print(json.dumps(result.as_dict(), indent=2, ensure_ascii=False) if as_json else result)
