"""The tree's own answers on the small cases. test_suite.py holds every target to them."""

import pytest

import treegen
from tests.conformance import cases
from tests.conformance.cases import ALONE, TWO_CLASS
from treegen.targets.registry import NAMES


@pytest.mark.parametrize("name", TWO_CLASS | ALONE)
def test_known_answers(name):
    case = (TWO_CLASS | ALONE)[name]
    answers = treegen.predict(cases.build(case), cases.rows(case))
    assert [(type(a), a) for a in answers] == [(type(a), a) for _, a in case.answers]


def test_unseen_can_be_null():
    graph = cases.build(TWO_CLASS["unseen"])
    assert treegen.predict(graph, [{"c": "green"}, {"c": "red"}], unseen="null") == [None, "a"]


def test_identical_rows_give_one_leaf_with_their_shares():
    graph = cases.build(ALONE["identical rows"])
    assert len(graph) == 1
    assert treegen.predict_proba(graph, [{"x": 1}]) == [{"a": 2 / 3, "b": 1 / 3}]


@pytest.mark.parametrize("target", ["text", "dict", "rules", "dot", "sql"])
def test_a_split_on_missing_has_no_infinite_threshold(target):
    assert "inf" not in treegen.export(cases.build(TWO_CLASS["only blanks differ"]), target)


def test_like_siblings_are_one_return_but_keep_their_probabilities():
    graph = cases.build(TWO_CLASS["like siblings"])
    assert treegen.export(graph, "python", proba=False).count('return "a"') == 1
    shares = treegen.predict_proba(graph, [{"c": "u"}, {"c": "v"}])
    assert [share["a"] for share in shares] == [1, 2 / 3]


def test_a_table_of_3100_columns_builds_saves_and_exports(tmp_path):
    table = [
        {f"c{i}": "yes" if i == 3099 - row else "no" for i in range(3100)} | {"y": f"k{row % 2}"}
        for row in range(8)
    ]
    treegen.save(treegen.build(table), tmp_path / "wide.json")
    graph = treegen.load(tmp_path / "wide.json")
    assert treegen.predict(graph, table) == [row["y"] for row in table]
    assert all(treegen.export(graph, name) for name in NAMES if name not in ("svg", "png"))
