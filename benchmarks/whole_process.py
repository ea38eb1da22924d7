"""`treegen build --target java` as a whole process, beside the tools that people use today."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.measure import TREEGEN, Comparison, process, public_table, seconds, synthetic

WEATHER = Path(__file__).parent.parent / "examples" / "data" / "weather.csv"
SCRIPT = "pandas + scikit-learn + m2cgen"
PEER = """
import sys, m2cgen, pandas
from sklearn.tree import DecisionTreeClassifier
frame = pandas.read_csv(sys.argv[1])
label = frame.pop(frame.columns[-1])
model = DecisionTreeClassifier(max_depth=10).fit(pandas.get_dummies(frame), label)
print(m2cgen.export_to_java(model))
"""
WEKA = ["java", "-cp", "/usr/share/java/weka.jar", "weka.classifiers.trees.J48"]
SHAPES = {
    "1M x 20": {"rows": 1_000_000},
    "100k x 20, 50 classes": {"rows": 100_000, "classes": 50},
    "5k x 1,000": {"rows": 5_000, "numbers": 900, "texts": 100},
    "200k x 20, all text": {"rows": 200_000, "numbers": 0, "texts": 20},
    "100k x 8, up to 2,000 values": {
        "rows": 100_000,
        "numbers": 5,
        "texts": 3,
        "most_values": 2000,
    },
    "200k x 20, 40% blank": {"rows": 200_000, "blanks": 0.4},
}


def best(command: list[object], repeats: int) -> tuple[float, float]:
    return min(process(command) for _ in range(repeats))


def weka(table: Path) -> list[object]:
    return [*WEKA, "-t", table, "-no-cv", "-z", "Tree"]


def build(table: Path, *options: str) -> list[object]:
    return [*TREEGEN, "build", table, "--target", "java", *options]


def run() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as folder:
        cache = Path(folder) / "cache"

        def first_run(table: Path) -> float:
            shutil.rmtree(cache, ignore_errors=True)
            return process(build(table), {"NUMBA_CACHE_DIR": str(cache)})[0]

        ours, script, j48 = seconds(
            partial(first_run, WEATHER),
            partial(process, [sys.executable, "-c", PEER, WEATHER]),
            partial(process, weka(WEATHER)),
            repeats=9,
        )
        yield Comparison("14 rows, nothing compiled yet", SCRIPT, ours, script)
        yield Comparison("14 rows, nothing compiled yet", "Weka J48", ours, j48)

        adult = public_table("adult")
        theirs = best(weka(adult), 5)[0]
        yield Comparison("adult.csv, default", "Weka J48", best(build(adult), 5)[0], theirs)
        yield Comparison(
            "adult.csv, with the one-time compilation", "Weka J48", first_run(adult), theirs
        )

        table = Path(folder) / "table.csv"
        for name, shape in SHAPES.items():
            synthetic(**shape).to_csv(table, index=False)
            mine = best(build(table, "--algorithm", "cart", "--max-depth", "10", "--no-prune"), 3)
            peer = best([sys.executable, "-c", PEER, table], 1)
            yield Comparison(f"{name}, `cart`, depth 10", SCRIPT, mine[0], peer[0])
            yield Comparison(f"{name}, peak memory", SCRIPT, mine[1], peer[1], "MB")
