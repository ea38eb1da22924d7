"""Reading a table, and scoring one from Python and from the command line."""

import pickle
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv
from sklearn.compose import make_column_transformer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier

import treegen
from benchmarks.measure import TREEGEN, Comparison, process, seconds, synthetic
from treegen.tables.options import ColumnOptions, ReadOptions
from treegen.tables.training import read_dataset
from treegen.tree.graph import Graph

SHAPES = {
    "1M x 20": {"rows": 1_000_000},
    "10,000 x 20": {"rows": 10_000},
    "500,000 x 20, all text": {"rows": 500_000, "numbers": 0, "texts": 20},
    "500,000 x 20, 50,000 values": {"rows": 500_000, "most_values": 50_000},
    "500,000 x 20, 40% blank": {"rows": 500_000, "blanks": 0.4},
    "3,000 x 3,000": {"rows": 3000, "numbers": 1500, "texts": 1500},
}
PEER_SCRIPT = """
import pickle, sys, pandas
pipeline = pickle.load(open(sys.argv[1], "rb"))
rows = pandas.read_csv(sys.argv[2])
rows["prediction"] = pipeline.predict(rows)
rows.to_csv(sys.argv[3], index=False)
"""


def run() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for shape, settings in SHAPES.items():
            frame = synthetic(**settings)
            yield from _reading(shape, _saved(frame, folder))
            yield from _predicting(shape, frame)
        yield from _command(folder)


def _saved(frame: pd.DataFrame, folder: Path) -> Path:
    path = folder / "rows.csv"
    pyarrow.csv.write_csv(pa.table(frame), path, pyarrow.csv.WriteOptions(quoting_style="none"))
    return path


def _reading(shape: str, path: Path) -> Iterator[Comparison]:
    def with_arrow() -> object:
        columns = pyarrow.csv.read_csv(path).columns
        return [each.dictionary_encode() if each.type == pa.string() else each for each in columns]

    ours, arrow, pandas = seconds(
        lambda: read_dataset(path, ReadOptions(), ColumnOptions()),
        with_arrow,
        lambda: pd.read_csv(path),
    )
    work = f"read and type a CSV, {shape}"
    yield Comparison(work, "pyarrow, dictionary encoded", ours, arrow)
    yield Comparison(work, "pandas.read_csv", ours, pandas)


def _models(frame: pd.DataFrame) -> tuple[Graph, Pipeline]:
    """Both of depth 10. Ordinal codes are the quickest encoding that scikit-learn has."""
    sample = frame.head(50_000)
    rows = sample.drop(columns="label")
    texts = [name for name in rows if name.startswith("c")]
    encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    pipeline = make_pipeline(
        make_column_transformer((encoder, texts), remainder="passthrough"),
        DecisionTreeClassifier(max_depth=10, random_state=0),
    )
    tree = treegen.build(sample, algorithm="cart", max_depth=10, prune=False)
    return tree, pipeline.fit(rows, sample["label"])


def _predicting(shape: str, frame: pd.DataFrame) -> Iterator[Comparison]:
    tree, pipeline = _models(frame)
    ours, theirs = seconds(lambda: treegen.predict(tree, frame), lambda: pipeline.predict(frame))
    yield Comparison(f"treegen.predict, {shape}", "scikit-learn Pipeline", ours, theirs)


def _command(folder: Path) -> Iterator[Comparison]:
    model, pickled, output = folder / "model.json", folder / "model.pickle", folder / "out.csv"
    for rows in (200_000, 1_000_000):
        frame = synthetic(rows)
        tree, pipeline = _models(frame)
        treegen.save(tree, model)
        pickled.write_bytes(pickle.dumps(pipeline))
        path = _saved(frame, folder)
        ours = process([*TREEGEN, "predict", model, path, "-o", output])
        theirs = process([sys.executable, "-c", PEER_SCRIPT, pickled, path, output])
        work, peer = f"treegen predict, CSV to CSV, {rows:,} x 20", "pandas + Pipeline"
        yield Comparison(work, peer, ours[0], theirs[0])
        yield Comparison(f"{work}, peak memory", peer, ours[1], theirs[1], "MB")
