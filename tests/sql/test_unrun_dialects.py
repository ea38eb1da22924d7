"""The engines that cannot be run here: their SQL is parsed by sqlglot, with its text intact."""

import pytest

from tests.sql.engines import matching, sql
from tests.trees import AWKWARD_TEXT, random_tree

sqlglot = pytest.importorskip("sqlglot")

READERS = {"sqlserver": "tsql", "bigquery": "bigquery", "snowflake": "snowflake"}
each_dialect = pytest.mark.parametrize("dialect", READERS)


def parsed(text, dialect):
    statements = sqlglot.parse(text, READERS[dialect])
    # What sqlglot cannot parse, it keeps as a Command.
    assert not any(each.find(sqlglot.exp.Command) for each in statements)
    return statements


@each_dialect
@pytest.mark.parametrize(
    ("options", "kind"),
    [
        ({"unseen": "null"}, "select"),
        ({"sql_form": "view", "proba": True, "rule": True, "table": "a.b.c"}, "create"),
        ({"sql_form": "expression"}, "case"),
    ],
)
def test_every_form_parses(dialect, options, kind):
    for seed in range(8):
        tree = random_tree(seed, depth=3)
        [statement] = parsed(sql(tree, dialect=dialect, **options), dialect)
        assert statement.key == kind
        columns = statement.find_all(sqlglot.exp.Column)
        read = {column.name for column in columns if column.table == "t" and not column.is_star}
        assert len(read) >= sum(feature.type != "text" for feature in tree.used_features)


@each_dialect
def test_rules_parse(dialect):
    statements = parsed(sql(random_tree(1, depth=3), "rules-sql", dialect=dialect), dialect)
    assert {each.key for each in statements} == {"select"}


@each_dialect
def test_text_survives_the_parser(dialect):
    texts = {text for text in AWKWARD_TEXT if text.isprintable() and text != "${x}"}
    [statement] = parsed(sql(matching(*sorted(texts)), dialect=dialect), dialect)
    ending = "|" if dialect == "sqlserver" else ""
    listed = {item.name for test in statement.find_all(sqlglot.exp.In) for item in test.expressions}
    assert listed == {text + ending for text in texts}


def test_sql_server_has_no_boolean_values():
    for seed in range(20):
        [statement] = parsed(sql(random_tree(seed, 2), dialect="sqlserver"), "sqlserver")
        assert not statement.find(sqlglot.exp.Boolean)
