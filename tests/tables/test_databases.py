import sqlite3
import traceback
from contextlib import closing

import pytest

import treegen
from tests.tables.samples import EXPECTED, ROWS, dataset_of, values_of
from treegen.messages import TreegenError

sqlalchemy = pytest.importorskip("sqlalchemy")

SECRET = "s3cret-word"
COLUMNS = "city text, price numeric, size integer, member boolean, sold text"


@pytest.fixture
def sqlite_url(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as connection, connection:
        connection.execute(f"CREATE TABLE sales ({COLUMNS})")
        connection.executemany("INSERT INTO sales VALUES (?, ?, ?, ?, ?)", ROWS)
    return f"sqlite:///{tmp_path}/shop.db"


@pytest.fixture
def sales_url(postgres_url):
    """With a password, which this server does not check."""
    engine = sqlalchemy.create_engine(postgres_url, poolclass=sqlalchemy.NullPool)
    with engine.begin() as connection:
        connection.exec_driver_sql(f"CREATE TABLE read_sales ({COLUMNS})")
        insert = "INSERT INTO read_sales VALUES (%s, %s, %s, %s, %s)"
        connection.exec_driver_sql(insert, list(map(tuple, ROWS)))
    yield postgres_url.replace("+psycopg://treegen@", f"://treegen:{SECRET}@")
    with engine.begin() as connection:
        connection.exec_driver_sql("DROP TABLE read_sales")


def refusal(url, query):
    """The whole traceback, as a Python caller would see it."""
    with pytest.raises(TreegenError) as caught:
        dataset_of(None, db=url, query=query)
    return "".join(traceback.format_exception(caught.value))


def test_sqlite(sqlite_url):
    assert values_of(dataset_of(None, db=sqlite_url, query="SELECT * FROM sales")) == EXPECTED


def test_postgres_keeps_types_and_takes_the_query_as_it_is(sales_url, notes):
    query = "SELECT now() AS seen, * FROM read_sales WHERE sold::text NOT LIKE '%:x'"
    dataset = dataset_of(None, db=sales_url, query=query)
    assert values_of(dataset) == EXPECTED
    assert [feature.type for feature in dataset.features] == ["text", "number", "number", "boolean"]
    assert "Left out 'seen'" in notes.text


def test_a_password_reaches_no_model_code_or_note(sales_url, notes, tmp_path):
    tree = treegen.build(db=sales_url, query="SELECT * FROM read_sales")
    treegen.save(tree, tmp_path / "model.json")
    assert treegen.predict(tree, db=sales_url, query="SELECT * FROM read_sales") == EXPECTED["sold"]
    written = (tmp_path / "model.json").read_text() + treegen.export(tree, "python") + notes.text
    assert SECRET not in written


def test_a_password_reaches_no_error(sales_url, tmp_path):
    assert "does not exist" in refusal(sales_url, "SELECT * FROM absent")
    no_server = f"postgresql://treegen:{SECRET}@/postgres?host={tmp_path}"
    for url, query in [
        (sales_url, f'SELECT * FROM "{SECRET}"'),
        (no_server, "SELECT 1"),
        (f"{no_server}&password={SECRET}&{SECRET}=1", "SELECT 1"),
        (no_server.replace("postgresql", "unknown"), "SELECT 1"),
        (no_server.replace("://", ":/"), "SELECT 1"),
        (f"sqlite://user:{SECRET}@/", "SELECT 1"),
    ]:
        assert SECRET not in refusal(url, query)


def test_a_query_cannot_write(sqlite_url, sales_url):
    for url, table in ((sqlite_url, "sales"), (sales_url, "read_sales")):
        assert "read" in refusal(url, f"DELETE FROM {table} RETURNING *").splitlines()[-1]
        assert len(dataset_of(None, db=url, query=f"SELECT * FROM {table}").labels) == len(ROWS)


def test_mistakes_are_named(sqlite_url, tmp_path):
    assert "go together" in refusal(sqlite_url, None)
    assert "duplicate column names" in refusal(sqlite_url, "SELECT city, city FROM sales")
    assert "no rows" in refusal(sqlite_url, "SELECT * FROM sales WHERE 0")
    assert "no SQLite file" in refusal(f"sqlite:///{tmp_path}/typo.db", "SELECT 1")
    assert not (tmp_path / "typo.db").exists()
