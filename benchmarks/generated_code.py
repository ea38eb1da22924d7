"""Generated Python and Java per raw row, beside m2cgen.

Both sides get the same scikit-learn tree and the same rows of text, as a CSV reader gives them.
m2cgen's code takes a vector and returns probabilities, so it is given the tightest plain
encoder: one lookup or one conversion per column, with no checks. A blank number is 0.
"""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import m2cgen
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import treegen
from benchmarks.measure import Comparison, public_table, seconds, synthetic

ROWS = 20_000
# A few rows, many times over, so that they are in the cache, as one that has just been parsed is.
SCORED_ROWS, PASSES = 300, 50
PEER = "m2cgen + encoding"
# What the table is like, and the tree's leaves.
CASES = {
    "mixed, 16 leaves": ({}, 16),
    "mixed, 250 leaves": ({}, 250),
    "all text, 60 leaves": ({"numbers": 0, "texts": 20}, 60),
    "all numbers, 60 leaves": ({"numbers": 20, "texts": 0}, 60),
    "26 classes, 60 leaves": ({"classes": 26}, 60),
    "500 values, 60 leaves": ({"most_values": 500}, 60),
    "200 columns, 60 leaves": ({"numbers": 100, "texts": 100}, 60),
    "40% blank, 60 leaves": ({"blanks": 0.4}, 60),
}
# Their trees get as many leaves as `treegen build` gives them.
PUBLIC_TABLES = ("adult", "bank-marketing", "diabetes", "segment", "soybean", "telco-churn")

JAVA_TIMER = """
import java.nio.file.*;
import java.util.*;
import java.util.function.Function;

public class Timer {
    static String[] numbers, texts, classes;
    static List<Map<String, Integer>> slots = new ArrayList<>();
    static int width;

    static String theirs(Map<String, String> row) {
        double[] vector = new double[width];
        for (int i = 0; i < numbers.length; i++) {
            String cell = row.get(numbers[i]);
            if (!cell.isEmpty()) vector[i] = Double.parseDouble(cell);
        }
        for (int i = 0; i < texts.length; i++) {
            Integer slot = slots.get(i).get(row.get(texts[i]));
            if (slot != null) vector[slot] = 1;
        }
        double[] scores = Model.score(vector);
        int best = 0;
        for (int i = 1; i < scores.length; i++) if (scores[i] > scores[best]) best = i;
        return classes[best];
    }

    static String[] cells(String line) {
        return line.isEmpty() ? new String[0] : line.split(",", -1);
    }

    public static void main(String[] arguments) throws Exception {
        Iterator<String> lines = Files.readAllLines(Paths.get("data.txt")).iterator();
        classes = cells(lines.next());
        numbers = cells(lines.next());
        texts = cells(lines.next());
        width = numbers.length;
        for (String text : texts) {
            Map<String, Integer> slot = new HashMap<>();
            for (String value : cells(lines.next())) slot.put(value, width++);
            slots.add(slot);
        }
        String[] header = cells(lines.next());
        List<Map<String, String>> rows = new ArrayList<>();
        while (lines.hasNext()) {
            String[] cells = cells(lines.next());
            Map<String, String> row = new HashMap<>();
            for (int i = 0; i < header.length; i++) row.put(header[i], cells[i]);
            rows.add(row);
        }
        List<Function<Map<String, String>, String>> sides = List.of(Ours::predict, Timer::theirs);
        long[] best = {Long.MAX_VALUE, Long.MAX_VALUE};
        long[] checksums = new long[2];
        for (int round = 0; round < 2000; round++) {
            int side = round % 2;
            long start = System.nanoTime();
            for (Map<String, String> row : rows) {
                checksums[side] += sides.get(side).apply(row).hashCode();
            }
            best[side] = Math.min(best[side], System.nanoTime() - start);
        }
        if (checksums[0] != checksums[1]) throw new AssertionError("the answers differ");
        System.out.println(Arrays.toString(best));
    }
}
"""


def run() -> Iterator[Comparison]:
    for case, table, leaves in _cases():
        model = fitted(table, leaves)
        rows = table.drop(columns="label").head(SCORED_ROWS)
        texts = rows.astype(str).fillna("")
        typed = rows.astype(object).where(rows.notna(), None)
        for work, timer, cells in (
            ("Python per row", _python, texts),
            ("Python per typed row", _python, typed),
            ("Java per row", _java, texts),
        ):
            ours, theirs = (each * 1e9 / len(rows) for each in timer(model, cells))
            yield Comparison(f"generated {work}, {case}", PEER, ours, theirs, "ns")


def _cases() -> Iterator[tuple[str, pd.DataFrame, int]]:
    for name in PUBLIC_TABLES:
        table = pd.read_csv(public_table(name), keep_default_na=False, na_values=[""])
        table = table.rename(columns={table.columns[-1]: "label"})
        leaves = sum(not children for _, children in treegen.build(public_table(name)).out_degree)
        yield f"{name}, {leaves} leaves", table, leaves
    for case, (shape, leaves) in CASES.items():
        yield case, synthetic(ROWS, **shape), leaves


def fitted(table: pd.DataFrame, leaves: int) -> Pipeline:
    features = table.drop(columns="label")
    numbers = list(features.select_dtypes("number"))
    texts = [name for name in features if name not in numbers]
    encoder = ColumnTransformer(
        [
            ("numbers", SimpleImputer(strategy="constant", fill_value=0), numbers),
            ("texts", OneHotEncoder(handle_unknown="ignore"), texts),
        ]
    )
    tree = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=0)
    return make_pipeline(encoder, tree).fit(features, table["label"])


def _vector_layout(model: Pipeline) -> tuple[list[str], dict[str, list[str]]]:
    """The number columns, and each text column's values, in the vector's order."""
    (_, _, numbers), (_, encoder, texts) = model[0].transformers_
    return numbers, {
        name: list(pd.Series(encoder.categories_[i]).fillna("")) for i, name in enumerate(texts)
    }


def _python(model: Pipeline, rows: pd.DataFrame) -> list[float]:
    ours, peer = {}, {}
    exec(treegen.export(treegen.from_sklearn(model), "python"), ours)
    exec(m2cgen.export_to_python(model[-1]), peer)
    predict, score, classes = ours["predict"], peer["score"], list(model.classes_)
    numbers, texts = _vector_layout(model)
    width, slots = len(numbers), []
    for name, values in texts.items():
        by_value = {value: width + i for i, value in enumerate(values)}
        slots.append((name, by_value | {None: by_value.get("")}))
        width += len(values)

    def theirs(row: dict[str, str]) -> str:
        vector = [0.0] * width
        for slot, name in enumerate(numbers):
            vector[slot] = float(row[name] or 0)
        for name, by_value in slots:
            if (slot := by_value.get(row[name])) is not None:
                vector[slot] = 1.0
        scores = score(vector)
        return classes[scores.index(max(scores))]

    records = rows.to_dict("records")
    if list(map(predict, records)) != list(map(theirs, records)):
        raise RuntimeError("the answers differ")
    passes = records * PASSES
    times = seconds(
        lambda: list(map(predict, passes)), lambda: list(map(theirs, passes)), repeats=7
    )
    return [time / PASSES for time in times]


def _java(model: Pipeline, rows: pd.DataFrame) -> list[float]:
    numbers, texts = _vector_layout(model)
    lists = [model.classes_, numbers, texts, *texts.values()]
    files = {
        "Ours.java": treegen.export(treegen.from_sklearn(model), "java", name="Ours"),
        "Model.java": m2cgen.export_to_java(model[-1]),
        "Timer.java": JAVA_TIMER,
        "data.txt": "".join(",".join(items) + "\n" for items in lists) + rows.to_csv(index=False),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text)
        subprocess.run(["javac", "Timer.java"], cwd=folder, check=True)
        said = subprocess.check_output(["java", "Timer"], cwd=folder)
    return [nanoseconds / 1e9 for nanoseconds in json.loads(said)]
