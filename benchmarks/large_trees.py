"""Exporting, saving and loading 50,000 leaves, beside m2cgen's export of the same tree."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import m2cgen

import treegen
from benchmarks.generated_code import fitted
from benchmarks.measure import Comparison, seconds, synthetic


def run() -> Iterator[Comparison]:
    table = synthetic(300_000, numbers=10, texts=0, classes=3)
    small, large = (fitted(table, leaves) for leaves in (5_000, 50_000))
    small_tree, large_tree = map(treegen.from_sklearn, (small, large))
    to_python, to_java = seconds(
        partial(m2cgen.export_to_python, large[-1]),
        partial(m2cgen.export_to_java, large[-1]),
        repeats=2,
    )
    with tempfile.TemporaryDirectory() as folder:
        paths = {tree: Path(folder, f"{len(tree)}.json") for tree in (small_tree, large_tree)}
        jobs = {
            "export to Python": (lambda tree: treegen.export(tree, "python"), to_python),
            "export to Java": (lambda tree: treegen.export(tree, "java"), to_java),
            "save": (lambda tree: treegen.save(tree, paths[tree]), to_java),
            "load": (lambda tree: treegen.load(paths[tree]), to_java),
        }
        for name, (job, theirs) in jobs.items():
            ours, tenth = seconds(partial(job, large_tree), partial(job, small_tree))
            work = f"{name}, 50,000 leaves"
            yield Comparison(work, "m2cgen's export", ours, theirs)
            yield Comparison(work, "12 x treegen at 5,000 leaves", ours, 12 * tenth)
