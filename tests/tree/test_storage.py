import json
import random
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given

import treegen
from tests.trees import chain_tree, random_tree, random_trees
from treegen import TreegenError
from treegen.targets import registry
from treegen.targets.options import ExportOptions
from treegen.tree import storage
from treegen.tree.model import Validation

JUNK = [None, True, -1, 0, 1, 3, 1.5, 10**400, float("nan"), float("inf"), "", "x", "\ud800"]
JUNK += [[], [[]], [None], [1, "a"], {}, {"to": 1}]


@given(tree=random_trees)
def test_a_saved_tree_comes_back_whole(tree, tmp_path):
    storage.save(tree, tmp_path / "model.json")
    assert storage.load(tmp_path / "model.json") == tree


def test_a_deep_tree_is_one_line_per_node(tmp_path):
    tree = chain_tree(1100)
    storage.save(tree, tmp_path / "model.json")
    lines = (tmp_path / "model.json").read_text().splitlines()
    assert sum('"id"' in line for line in lines) == len(tree.nodes)
    assert storage.load(tmp_path / "model.json") == tree


def test_format_1_opens_whole():
    """The file is frozen: it must keep opening in every later release."""
    path = Path(__file__).with_name("format-1.json")
    graph = treegen.load(path)
    assert json.loads(storage.dumps(storage.load(path))) == json.loads(path.read_bytes())
    row = {"plan": " basic", "spend": 12.5, "age": "?", "late": "TRUE", "floor": 3, "vip": 0}
    assert treegen.explain(graph, row).probabilities == {1: 0.2, 10: 0.8}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:300], "damaged model: it is not valid JSON"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "Upgrade treegen"),
        (lambda text: text.replace('"counts"', '"count"'), "damaged model: 'counts' is missing"),
        (lambda text: "a,b\n1,2\n", "is not a treegen model"),
        (lambda text: "", "is not a treegen model"),
        (lambda text: "[" * 1_000_000, "is not a treegen model"),
    ],
)
def test_a_bad_file_is_named(tmp_path, change, message):
    (tmp_path / "m.json").write_text(change(storage.dumps(chain_tree(3))))
    with pytest.raises(TreegenError, match=rf"m\.json .*{message}"):
        treegen.load(tmp_path / "m.json")


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "m.json").open("wb") as file:
        file.truncate(storage.MAX_BYTES + 1)
    with pytest.raises(TreegenError, match="larger than a model may be"):
        treegen.load(tmp_path / "m.json")


def slots(value):
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


def test_a_fuzzed_model_is_refused_or_usable(tmp_path):
    rng, path, refused = random.Random(0), tmp_path / "m.json", 0
    for seed in range(1500):
        validation = Validation("holdout", 0.9, 0.5, ((1, 0.5), (2, 0.9)))
        tree = replace(random_tree(seed % 20, depth=2), validation=validation, learning={"seed": 0})
        document = json.loads(storage.dumps(tree))
        holder, key = rng.choice(list(slots(document)))
        if rng.random() < 0.2:
            del holder[key]
        else:
            holder[key] = rng.choice(JUNK)
        path.write_text(json.dumps(document))
        try:
            tree = storage.load(path)
        except TreegenError:
            refused += 1
            continue
        storage.save(tree, path)
        assert storage.load(path) == tree
        for name in ("text", "java", "sql", "rules", "dot"):
            assert registry.find(name).render(tree, ExportOptions())
    assert 1000 < refused < 1500
