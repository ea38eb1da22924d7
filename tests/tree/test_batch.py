import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.trees import random_trees, wide_tree
from treegen.conformance.probes import Probes
from treegen.tree.batch import MISSING_CODE, UNSEEN_CODE, stops
from treegen.tree.routing import Router


def coded(feature, cells):
    if feature.categories is None:
        return np.array(cells, float)
    return np.array(
        [MISSING_CODE if c is None else feature.codes.get(c, UNSEEN_CODE) for c in cells]
    )


def assert_columns_route_as_rows(tree, unseen_null):
    rows, router = Probes(tree).rows, Router(tree)
    columns = {f.name: coded(f, [row[f.name] for row in rows]) for f in tree.used_features}
    reached, positions = stops(tree, columns, len(rows), unseen_null)
    for row, position in zip(rows, positions, strict=True):
        path = router.path(row)
        is_null = unseen_null and router.meets_unseen(path, row)
        assert reached[position] == (None if is_null else path[-1])


@given(random_trees, st.booleans())
def test_random_trees(tree, unseen_null):
    assert_columns_route_as_rows(tree, unseen_null)


@pytest.mark.parametrize("unseen_null", [False, True])
def test_a_wide_split(unseen_null):
    assert_columns_route_as_rows(wide_tree(40), unseen_null)
