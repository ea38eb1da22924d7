"""The keyword arguments of the public functions. They mirror the command-line options."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Literal, TypedDict

from treegen.learn.options import Algorithm, ClassWeight
from treegen.messages import TreegenError, quote, suggestion
from treegen.targets.options import SqlForm, Unseen


class ReadKeywords(TypedDict, total=False):
    delimiter: str | None
    encoding: str | None
    decimal: Literal[".", ","] | None
    sheet: str | None
    header: bool | None
    names: Sequence[str]
    db: str | None
    query: str | None


class PredictKeywords(ReadKeywords, total=False):
    unseen: Unseen


class BuildKeywords(ReadKeywords, total=False):
    label: str | None
    features: Sequence[str]
    ignore: Sequence[str]
    categorical: Sequence[str]
    all_categorical: bool
    algorithm: Algorithm
    max_depth: int | None
    max_leaves: int | None
    min_leaf: int | None
    prune: bool
    class_weight: ClassWeight
    seed: int


class ExportKeywords(TypedDict, total=False):
    name: str | None
    package: str | None
    dialect: str
    table: str | None
    sql_form: SqlForm
    unseen: Unseen
    proba: bool | None
    rule: bool
    unicode: bool
    draw_depth: int | None
    template: str | PathLike[str] | None


class VerifyKeywords(ExportKeywords, ReadKeywords, total=False):
    pass


def check_keywords(given: Mapping[str, object], accepted: type) -> None:
    names = list(accepted.__annotations__)
    for name in given:
        if name not in names:
            raise TreegenError(f"There is no option {quote(name)}. {suggestion(name, names)}")
