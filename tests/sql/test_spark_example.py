import runpy
import sys

import pyarrow.csv
import pyarrow.parquet

import treegen
from tests.sql.engines import SPARK

pytestmark = SPARK


def test_the_example_scores_a_parquet_folder(spark, example_data, tmp_path, monkeypatch):
    table = pyarrow.csv.read_csv(example_data / "penguins.csv")
    pyarrow.parquet.write_to_dataset(table, tmp_path / "in", partition_cols=["island"])
    tree = treegen.build(example_data / "penguins.csv")
    query = tmp_path / "penguins.sql"
    query.write_text(treegen.export(tree, "sql", dialect="spark", proba=True), "utf-8")
    arguments = [query, "penguins", tmp_path / "in", tmp_path / "out"]
    monkeypatch.setattr(sys, "argv", ["score.py", *map(str, arguments)])

    runpy.run_path(str(example_data.parent / "spark" / "score.py"), run_name="__main__")

    scored = pyarrow.parquet.read_table(tmp_path / "out")
    assert scored.num_rows == table.num_rows
    assert scored["prediction"].to_pylist() == list(treegen.predict(tree, scored))
