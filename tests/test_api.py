"""The public functions, given arguments of other types than they ask for."""

import numpy as np
import pytest

import treegen
from tests.trees import Leaf, Split, at, make_tree
from treegen import Feature, TreegenError
from treegen.tree.graph import to_graph

TREE = to_graph(make_tree(at(Feature("x", "number"), 2.5, Leaf([1, 0]), Leaf([0, 1]), missing=1)))
ROWS = [{"x": 1, "y": "a"}, {"x": 4, "y": "b"}]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: treegen.build(ROWS, all_categorical="no"), "all_categorical needs True or False"),
        (lambda: treegen.build(ROWS, features=1.5), "features needs a list"),
        (lambda: treegen.build(ROWS, delimiter=9), "delimiter needs text"),
        (lambda: treegen.export(TREE, ["java"]), "target needs one name"),
        (lambda: treegen.export(TREE, "java", name=5), "name needs text"),
        (lambda: treegen.export(TREE, "sql", proba="no"), "proba needs True or False"),
        (lambda: treegen.export(TREE, "dot", draw_depth="2"), "draw_depth needs a whole number"),
        (lambda: treegen.export(TREE, template=5), "template needs a file's path"),
        (lambda: treegen.explain(TREE, ROWS), "one row"),
        (lambda: treegen.verify(TREE, file=5), "file needs a file's path"),
        (lambda: treegen.save(TREE, None), "save needs a file's path"),
        (lambda: treegen.load(5), "load needs a file's path"),
    ],
)
def test_a_wrong_type_is_named(call, message):
    with pytest.raises(TreegenError, match=message):
        call()


def test_numpy_scalars_pass_for_their_python_kinds():
    tree = treegen.build(ROWS, max_depth=np.int64(0), prune=np.False_)
    assert len(tree) == 1
    assert "predict_proba" not in treegen.export(TREE, "python", proba=np.False_)


def test_explain_takes_a_row_of_a_data_frame():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"x": [1, None], "c": ["p", "q"]}).convert_dtypes()
    assert treegen.explain(TREE, frame.iloc[1]).prediction == "b"
    assert treegen.explain(TREE, {"x": pandas.NA}).prediction == "b"
    with pytest.raises(TreegenError, match="one row"):
        treegen.explain(TREE, frame)


def test_rules_can_leave_unseen_values_out():
    branches = [({"p"}, Leaf([1, 0])), ({"q"}, Leaf([0, 1]))]
    tree = to_graph(make_tree(Split(Feature("c", "text", ("p", "q")), branches, 0, 0)))
    assert any(rule.matches({"c": "new"}) for rule in treegen.rules(tree))
    assert not any(rule.matches({"c": "new"}) for rule in treegen.rules(tree, unseen="null"))


def test_evaluate_says_that_the_table_comes_first(example_data):
    path = example_data / "weather.csv"
    with pytest.raises(treegen.TreegenError, match="table first"):
        treegen.evaluate(treegen.build(path), path)
