"""Runs a target's code on probe rows and real rows, and compares each answer with the tree's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from treegen.conformance import cells, databases, programs
from treegen.conformance.probes import Probes
from treegen.conformance.runner import Answer, BrokenCode, RawRow, Runner
from treegen.garbage import collection_paused
from treegen.messages import TreegenError, counted, quote
from treegen.targets import registry
from treegen.targets.options import ExportOptions
from treegen.tree.model import Tree
from treegen.tree.outcomes import outcome
from treegen.tree.routing import Router

# Code may divide counts in another order than the tree does.
PROBABILITY_TOLERANCE = 1e-12
MISMATCHES_SHOWN = 5


@dataclass(frozen=True)
class Mismatch:
    row: RawRow
    expected: Answer
    actual: Answer

    def __str__(self) -> str:
        return (
            f"  row:  {self.row!r}\n"
            f"  tree: {_describe(self.expected)}\n"
            f"  code: {_describe(self.actual)}"
        )


@dataclass(frozen=True)
class Verification:
    """True only if the code ran and gave the tree's answer for every row."""

    target: str
    engine: str
    rows: int = 0
    coverage: str = ""
    compared_probabilities: bool = False
    mismatches: tuple[Mismatch, ...] = ()
    # Why the code was not run: an absent toolchain, or a compiler's errors.
    problem: str | None = None
    # Data rows that the tree answers, but that the default SQL dialect may and does leave NULL.
    unscored: int = 0

    def __bool__(self) -> bool:
        return self.problem is None and not self.mismatches

    def __str__(self) -> str:
        if self.problem is not None:
            return f"{self.target}: NOT VERIFIED. {self.problem}"
        rows = counted(self.rows, "row")
        if self.mismatches:
            verdict = f"{self.target}: MISMATCH on {len(self.mismatches):,} of {rows}"
            shown = "\n\n".join(map(str, self.mismatches[:MISMATCHES_SHOWN]))
            return f"{verdict} ({self.engine}).\n{shown}"
        compared = "labels and probabilities" if self.compared_probabilities else "labels"
        lines = [
            f"{self.target}: {compared} match the tree on {rows} ({self.engine}).",
            f"  Covered {self.coverage}.",
        ]
        if self.unscored:
            lines.append(
                f"  But {counted(self.unscored, 'data row')} got NULL, for NaN or blank text in a "
                "number column. Name your --dialect to score those too."
            )
        return "\n".join(lines)


def find_runner(target: str, dialect: str = "default", db: str | None = None) -> Runner | None:
    """What runs a target's output; None if it is not code."""
    if target == "sql":
        return databases.runner_for(dialect, db)
    return programs.runner_for(registry.find(target))


@collection_paused()
def verify(
    tree: Tree,
    target: str,
    options: ExportOptions,
    *,
    source: str | None = None,
    data: Sequence[RawRow] = (),
    db: str | None = None,
) -> Verification:
    """Check `source`, or else freshly generated code."""
    runner = find_runner(target, options.dialect, db)
    if runner is None:
        raise TreegenError(
            f"The target {target} is not a classifier that can be run, so it cannot be verified. "
            "`treegen targets` shows which can."
        )
    if problem := runner.absence():
        # An absence reads as the rest of a sentence: "needs javac on the PATH".
        problem = problem if problem[0].isupper() else f"It {problem}."
        return Verification(target, runner.engine, problem=problem)
    if source is None:
        source = str(registry.find(target).render(tree, options))
    judge = _Judge(tree, target, options)
    probes = Probes(tree)
    readable = [row for row in data if not judge.expected(row).error]
    made = [probes.rows, cells.as_text(tree, probes), cells.non_finite(tree, probes)]
    if isinstance(runner, databases.DatabaseRunner):
        made = [[row for row in batch if runner.holds(tree, row)] for batch in made]
    batches = [
        *made,
        *cells.unreadable(tree, probes),
        readable,
        # Apart, because one such row may fail a whole query.
        [row for row in data if judge.expected(row).error] if len(readable) < len(data) else [],
    ]
    batches = [batch for batch in batches if batch]
    try:
        answers = runner.run(source, tree, options, batches)
    except BrokenCode as error:
        return Verification(target, runner.engine, problem=str(error))
    of_data = next(
        (given for batch, given in zip(batches, answers, strict=True) if batch is readable), []
    )
    unscored = sum(
        actual.label is None and judge.may_skip(row) and judge.expected(row).label is not None
        for row, actual in zip(readable, of_data, strict=True)
    )
    result = Verification(
        target,
        runner.engine,
        rows=sum(map(len, batches)) - unscored,
        unscored=unscored,
        coverage=_coverage(tree, probes, len(data)),
        compared_probabilities=any(answer.probabilities for answer in answers[0]),
    )
    mismatches = (
        mismatch
        for batch, given in zip(batches, answers, strict=True)
        for row, actual in zip(batch, given, strict=True)
        if (mismatch := judge.compare(row, actual, result.compared_probabilities))
    )
    return replace(result, mismatches=tuple(mismatches))


class _Judge:
    """Knows the right answer from the original tree, not from its lowered form."""

    def __init__(self, tree: Tree, target: str, options: ExportOptions) -> None:
        self._tree = tree
        self._router = Router(tree)
        self._unseen_null = options.unseen == "null"
        self._is_sql = target == "sql"
        self._is_portable_sql = self._is_sql and options.dialect == "default"

    def expected(self, raw: RawRow) -> Answer:
        try:
            row = {f.name: f.read(raw[f.name]) for f in self._tree.used_features}
        except TreegenError as error:
            return Answer(None, error=str(error))
        path = self._router.path(row)
        if self._unseen_null and self._router.meets_unseen(path, row):
            return Answer(None)
        end = outcome(self._tree, path[-1])
        return Answer(end.prediction, end.probabilities)

    def compare(self, row: RawRow, actual: Answer, probabilities: bool) -> Mismatch | None:
        expected = self.expected(row)
        if expected.error:
            agrees = actual.error is not None or (self._is_sql and actual.label is None)
        elif actual.label is None and self.may_skip(row):
            agrees = True
        else:
            agrees = (
                actual.error is None
                and actual.label == expected.label
                and (not probabilities or _close(expected.probabilities, actual.probabilities))
            )
        return None if agrees else Mismatch(row, expected, actual)

    def may_skip(self, row: RawRow) -> bool:
        """NaN or blank text in a number column, which the default dialect may leave unscored."""
        return self._is_portable_sql and any(
            row[feature.name] is not None and feature.read(row[feature.name]) is None
            for feature in self._tree.used_features
            if feature.type == "number" and row[feature.name] not in feature.missing_markers
        )


def _close(expected: tuple[float, ...] | None, actual: tuple[float, ...] | None) -> bool:
    if expected is None or actual is None:
        return expected is actual
    return len(expected) == len(actual) and all(
        math.isclose(one, other, abs_tol=PROBABILITY_TOLERANCE, rel_tol=0)
        for one, other in zip(expected, actual, strict=True)
    )


def _coverage(tree: Tree, probes: Probes, data_rows: int) -> str:
    covered = probes.covered
    parts = [f"{covered['leaves']:,} of {counted(len(tree.leaves), 'leaf', 'leaves')}"]
    if covered["leaves"] < len(tree.leaves):
        parts[0] += " (no row can reach the others)"
    if covered["thresholds"]:
        parts.append(f"both sides of {counted(covered['thresholds'], 'threshold')}")
    if covered["splits"]:
        parts.append(f"missing and unseen values at {counted(covered['splits'], 'split')}")
    if data_rows:
        parts.append(counted(data_rows, "data row"))
    return ", ".join(parts)


def _describe(answer: Answer) -> str:
    if answer.error is not None:
        return f"error: {quote(answer.error, 200)}"
    label = "no prediction" if answer.label is None else repr(answer.label)
    return f"{label} {list(answer.probabilities)}" if answer.probabilities else label
