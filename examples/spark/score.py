"""Score a folder of Parquet files on Spark, and write the rows with their predictions.

    treegen build examples/data/penguins.csv --target sql --dialect spark --table penguins -o p.sql
    python examples/spark/score.py p.sql penguins INPUT_FOLDER OUTPUT_FOLDER

On a cluster, start it with spark-submit instead of python. It does not need treegen there.
"""

import argparse
from pathlib import Path

from pyspark.sql import SparkSession


def score(spark: SparkSession, query: str, table: str, source: str, destination: str) -> None:
    spark.read.parquet(source).createOrReplaceTempView(table)
    spark.sql(query).write.parquet(destination)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Score a folder of Parquet files on Spark.")
    parser.add_argument("sql", type=Path, help="what --target sql --dialect spark wrote")
    parser.add_argument("table", help="the table's name in that SQL")
    parser.add_argument("source", help="a folder of Parquet files")
    parser.add_argument("destination", help="a new folder for the scored rows")
    given = parser.parse_args()
    session = SparkSession.builder.appName("score").getOrCreate()
    score(session, given.sql.read_text("utf-8"), given.table, given.source, given.destination)
