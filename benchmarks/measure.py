"""Timing, the result row and the synthetic tables that the benchmarks share."""

import gc
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

TREEGEN = [str(Path(sys.executable).with_name("treegen"))]


@dataclass(frozen=True)
class Comparison:
    """One measurement beside its peer's. Lower is better for both."""

    work: str
    peer: str
    ours: float
    theirs: float
    # "s", "MB", "ns" or "leaves"; with "%", higher is better and no ratio is shown.
    unit: str = "s"


def seconds(*jobs: Callable[[], object], repeats: int = 3) -> list[float]:
    """Each job's best wall time. They take turns, so that a slow spell hits them alike."""
    best = [float("inf")] * len(jobs)
    for _ in range(repeats):
        for position, job in enumerate(jobs):
            gc.collect()
            start = time.perf_counter()
            job()
            best[position] = min(best[position], time.perf_counter() - start)
    return best


def process(
    command: Sequence[object], environment: Mapping[str, str] | None = None
) -> tuple[float, float]:
    """Run a whole process, and return its wall seconds and peak megabytes."""
    with tempfile.NamedTemporaryFile("r") as report:
        start = time.perf_counter()
        # GNU time, because a child of this process would inherit its high-water mark.
        done = subprocess.run(
            ["time", "-f", "%M", "-o", report.name, *map(str, command)],
            # As after `pip install`, modules are compiled to bytecode once.
            env=os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | dict(environment or {}),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        elapsed = time.perf_counter() - start
        if done.returncode:
            raise RuntimeError(f"{command} failed:\n{done.stderr}")
        return elapsed, int(report.read()) / 1024


def public_table(name: str) -> Path:
    if "TREEGEN_DATA" not in os.environ:
        sys.exit("Set TREEGEN_DATA to the folder of public tables.")
    return Path(os.environ["TREEGEN_DATA"]) / "real" / f"{name}.csv"


def synthetic(
    rows: int,
    numbers: int = 10,
    texts: int = 10,
    classes: int = 2,
    most_values: int = 30,
    blanks: float = 0.0,
    seed: int = 0,
) -> pd.DataFrame:
    """Number columns, text columns of 2 to `most_values` values, and a noisy `label`."""
    rng = np.random.default_rng(seed)
    columns = {}
    score = rng.normal(size=rows)
    for i in range(numbers):
        values = rng.normal(size=rows).round(6)
        score += (np.sin(2 * values) if i % 2 else values) / (1 + i)
        columns[f"n{i}"] = pd.Series(values)
    for i, size in enumerate(np.linspace(2, most_values, texts).astype(int)):
        codes = rng.integers(size, size=rows)
        score += rng.normal(size=size)[codes] / (1 + i)
        words = pd.Series([f"v{code}" for code in range(size)])
        columns[f"c{i}"] = words.take(codes).reset_index(drop=True)
    if blanks:
        columns = {name: cells.mask(rng.random(rows) < blanks) for name, cells in columns.items()}
    cuts = np.quantile(score, np.linspace(0, 1, classes + 1)[1:-1])
    names = pd.Series([f"k{position}" for position in range(classes)])
    columns["label"] = names.take(np.searchsorted(cuts, score)).reset_index(drop=True)
    return pd.DataFrame(columns)
