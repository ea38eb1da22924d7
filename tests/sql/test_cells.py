"""Columns of each engine's own types and collations."""

import csv
import shutil
import subprocess

import pytest

import treegen
from tests.sql.engines import EVERY, NAMED, PORTABLE, cut, matching, on
from treegen.conformance.cells import NOT_NUMBERS

TEXT = "VARCHAR(40)"


def double(database):
    return "DOUBLE" if database.engine == "spark" else "DOUBLE PRECISION"


@on("default on postgres", "default on duckdb", "postgres", "duckdb", "mysql", "spark")
def test_a_float32_is_compared_as_the_double_that_it_equals(database):
    single = "FLOAT" if database.engine in ("mysql", "spark") else "REAL"
    assert database.score(cut(0.1), single, ["0.1", "0.099999994"]) == ["high", "low"]


@on(*EVERY)
def test_wide_integers_and_decimals_round_to_doubles(database):
    cells = [str(2**53 + 1), str(2**53 + 2), "NULL"]
    for kind in ("BIGINT", "DECIMAL(30, 0)"):
        assert database.score(cut(2.0**53), kind, cells) == ["low", "high", "missing"]


@on(*EVERY)
def test_narrow_number_types(database):
    for kind in ("SMALLINT", "DECIMAL(3, 2)"):
        assert database.score(cut(1.5), kind, ["1", "2", "NULL"]) == ["low", "high", "missing"]


@on("postgres", "duckdb", "spark", "default on postgres", "default on duckdb")
def test_nan_is_missing_and_not_large(database):
    cells = [f"CAST('{word}' AS {double(database)})" for word in ("NaN", "Infinity", "-Infinity")]
    unsure = None if database.dialect == "default" else "missing"
    assert database.score(cut(5.0), double(database), cells) == [unsure, "high", "low"]


@on(*EVERY)
def test_numbers_stored_as_text_are_not_compared_as_text(database):
    cells = ["'10'", "' 4 '", "'+.5E1'", "'-7.'", "NULL", "''", "' '", "'NaN'"]
    unsure = None if database.dialect == "default" else "missing"
    expected = ["high", "low", "low", "low", "missing", unsure, unsure, unsure]
    assert database.score(cut(5.0), TEXT, cells) == expected


@on(*EVERY)
def test_text_that_is_no_number_is_never_scored(database):
    words = [*NOT_NUMBERS, "-", "--5", "1 2", "e5", "2024-01-05", "inf", "Infinity", "-nan"]
    for word in words:
        try:
            prediction = database.score(cut(5.0), TEXT, [f"'{word}'"])
        except Exception as error:
            assert database.engine in ("postgres", "duckdb") and word in str(error)
        else:
            assert prediction == [None], word


@on(*EVERY)
def test_a_column_of_decimal_commas_takes_numbers_only(database):
    tree = cut(5.0, decimal_mark=",")
    assert database.score(tree, double(database), ["1.234", "1234"]) == ["low", "high"]
    assert database.score(tree, TEXT, ["'1.234'"]) == [None]


@on("default on sqlite", "sqlite")
def test_sqlite_columns_may_mix_types(database):
    unsure = None if database.dialect == "default" else "missing"
    for kind in ("REAL", "INTEGER", ""):
        cells = ["4", "6.5", "'10'", "''", "'12 kg'", "X'31'"]
        assert database.score(cut(5.0), kind, cells)[:5] == ["low", "high", "high", unsure, None]


@on("duckdb")
def test_duckdb_types_that_are_neither_text_nor_number(database):
    assert database.score(cut(5.0), "DATE", ["'2024-01-05'"]) == [None]
    assert database.score(cut(5.0), "ENUM ('7', 'n/a')", ["'7'", "'n/a'"]) == ["high", None]


COLLATED = {
    "sqlite": ["TEXT COLLATE NOCASE", "TEXT COLLATE RTRIM"],
    "duckdb": ["TEXT COLLATE NOCASE.NOACCENT"],
    "postgres": ["TEXT COLLATE blind"],
    "mysql": [TEXT, f"{TEXT} COLLATE utf8mb4_bin", f"{TEXT} CHARACTER SET latin1"],
    "spark": ["STRING COLLATE UNICODE_CI_AI"],
}


@on(*NAMED, "spark")
def test_named_dialects_ignore_the_columns_collation(database):
    if database.engine == "postgres":
        database.execute(
            "CREATE COLLATION blind "
            "(provider = icu, locale = 'und-u-ks-level1', deterministic = false)"
        )
    cells = ["'a'", "'é'", "'A'", "'á'", "'a '", "'É'", "' '", "''", "NULL"]
    expected = ["match"] * 2 + ["other"] * 5 + ["missing"] * 2
    for kind in COLLATED[database.engine]:
        for values in (["a", "é"], ["a", "é", "b", "c", "d", "f"]):
            assert database.score(matching(*values), kind, cells) == expected, kind


@on("postgres")
def test_the_padding_of_a_fixed_width_column_is_not_text(database):
    assert database.score(matching("a"), "CHAR(5)", ["'a'", "''"]) == ["match", "missing"]


@on("mysql")
def test_mysql_modes_and_connections_do_not_change_literals(database):
    tree = matching("😀", "C:\\users", "é")
    database.load({"x": TEXT}, [["'😀'"], ["'😁'"], [r"'C:\\users'"], ["'é'"]])
    view = database.sql(tree, sql_form="view")
    database.execute("SET sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI_QUOTES', NAMES latin1")
    database.execute(view)
    rows = database.execute("SELECT prediction FROM sample_predictions ORDER BY id")
    assert rows == [("match",), ("other",), ("match",), ("match",)]


@on("mysql")
def test_mysql_can_store_the_result_in_strict_mode(database):
    database.load({"x": TEXT}, [["''"], ["'abc'"], ["'7'"]])
    database.execute(f"CREATE TABLE scored AS {database.sql(cut(5.0))}")
    rows = database.execute("SELECT prediction FROM scored ORDER BY id")
    assert rows == [("missing",), (None,), ("high",)]


@on(*NAMED, "spark")
def test_codes_in_an_integer_column_are_compared_as_text(database):
    assert database.score(matching("01", "2"), "INTEGER", ["1", "2"]) == ["other", "match"]


@on(*EVERY)
def test_booleans_in_each_type(database):
    tree, expected = matching(True, kind="boolean"), ["match", "other", "missing"]
    assert database.score(tree, "BOOLEAN", ["TRUE", "FALSE", "NULL"]) == expected
    assert database.score(tree, "INTEGER", ["1", "0", "NULL", "2"]) == [*expected, None]
    assert database.score(tree, TEXT, ["'True'", "'0'", "''", "'yes'"]) == [*expected, None]


@on("postgres", "duckdb", "spark")
def test_yes_loaded_as_a_boolean_is_not_taken_for_an_unseen_category(database):
    assert database.score(matching("Yes"), "BOOLEAN", ["TRUE"]) == [None]
    assert database.score(matching("Yes"), TEXT, ["'Yes'", "'true'"]) == ["match", "other"]


@on(*PORTABLE)
@pytest.mark.parametrize("name", ["*/ WHEN 1 = 1 THEN 'x' /*", "/*/", "*/*/", "/* /*", "a\n-- */"])
def test_a_name_cannot_end_the_comment_that_only_sqlite_reads(database, name):
    cells = ["'4'", "'6'", "'12 kg'"]
    assert database.score(cut(5.0, name), TEXT, cells) == ["low", "high", None]


@pytest.mark.parametrize("table", ["weather", "penguins"])
def test_a_table_from_the_sqlite_shells_import(example_data, tmp_path, table):
    if not shutil.which("sqlite3"):
        pytest.skip("the sqlite3 shell is not installed")
    path = shutil.copy(example_data / f"{table}.csv", tmp_path)
    tree = treegen.build(path, algorithm="id3")
    query = treegen.export(tree, "sql", dialect="sqlite")
    script = f".import --csv {table}.csv {table}\n.mode csv\n{query}"
    shell = subprocess.run(
        ["sqlite3", "-bail"], input=script, cwd=tmp_path, capture_output=True, text=True, check=True
    )
    predictions = [row[-1] for row in csv.reader(shell.stdout.splitlines())]
    assert predictions == list(treegen.predict(tree, path))
