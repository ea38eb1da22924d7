"""The rows of a query. Nothing of the URL goes into a name or a message."""

from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from treegen.messages import TreegenError
from treegen.tables.header import column_names
from treegen.tables.objects import value_cells
from treegen.tables.table import Table, table_in_memory

if TYPE_CHECKING:
    from sqlalchemy import URL

_TITLE = "The query's result"
# The drivers that the `db` extra installs are not SQLAlchemy's defaults in every version.
_DRIVERS = {
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mariadb+pymysql",
}
_READ_ONLY = {
    "sqlite": "PRAGMA query_only = ON",
    "postgresql": "SET TRANSACTION READ ONLY",
    "mysql": "SET SESSION TRANSACTION READ ONLY",
    "mariadb": "SET SESSION TRANSACTION READ ONLY",
}
_INSTALL = 'Run `pip install ".[db]"` in the treegen checkout'


def open_query(address: str | None, query: str | None) -> Table:
    if not address or not query:
        raise TreegenError('--db and --query go together: --db URL --query "SELECT * FROM ...".')
    try:
        import sqlalchemy
    except ImportError:
        raise TreegenError(f"--db needs SQLAlchemy. {_INSTALL}.") from None
    url = _parsed(address)
    # The errors are not chained, since a traceback would show a driver's text uncleaned.
    try:
        engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
        with engine.connect() as connection:
            if statement := _READ_ONLY.get(engine.dialect.name):
                connection.exec_driver_sql(statement)
            # With no parameters, a colon or a percent sign in the query is left alone.
            result = connection.execution_options(no_parameters=True).exec_driver_sql(query)
            if not result.returns_rows:
                raise TreegenError("--query must be a SELECT.")
            names, rows = column_names(_TITLE, result.keys()), result.fetchall()
    except ImportError as error:
        raise TreegenError(
            f"--db needs the driver {error.name}. {_INSTALL}, or install it."
        ) from None
    except TreegenError:
        raise
    except (sqlalchemy.exc.SQLAlchemyError, TypeError, ValueError) as error:
        reason = _without_secrets(str(getattr(error, "orig", None) or error), url)
        raise TreegenError(f"The database refused --db or --query: {reason}") from None
    return table_in_memory(_TITLE, names, len(rows), lambda i: value_cells([r[i] for r in rows]))


def _parsed(address: str) -> "URL":
    import sqlalchemy

    try:
        url = sqlalchemy.make_url(address)
    except (sqlalchemy.exc.ArgumentError, ValueError):
        url = None
    # After a bare @ in the password, the rest of it would be looked up as a host.
    if url is None or "@" in (url.host or "") or (url.password and "@" in (url.database or "")):
        raise TreegenError(
            "--db is not a URL like postgresql://user:password@host/database or sqlite:///file.db. "
            "Write an @ in a password as %40."
        )
    is_file = url.get_backend_name() == "sqlite" and not url.query.get("uri")
    if is_file and url.database not in (None, "", ":memory:") and not Path(url.database).is_file():
        # SQLite would create it.
        raise TreegenError(f"--db: there is no SQLite file {url.database}.")
    return url.set(drivername=_DRIVERS.get(url.drivername, url.drivername))


def _without_secrets(message: str, url: "URL") -> str:
    secrets = [url.password or ""]
    for key, values in url.normalized_query.items():
        if any(word in key.lower() for word in ("pass", "pwd", "secret", "token", "odbc_connect")):
            secrets += values
    message = message.replace(str(url), "--db")
    for secret in sorted(filter(None, {*secrets, *map(unquote, secrets)}), key=len, reverse=True):
        message = message.replace(secret, "***")
    return message.strip().partition("\n")[0][:300]
