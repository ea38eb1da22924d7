"""Opens any source of rows as a `Table`."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from treegen.messages import TreegenError
from treegen.tables import streams
from treegen.tables.databases import open_query
from treegen.tables.delimited import open_delimited
from treegen.tables.documents import open_arff, open_json
from treegen.tables.notation import Convention
from treegen.tables.objects import open_object
from treegen.tables.options import ReadOptions
from treegen.tables.parquet import open_parquet
from treegen.tables.table import Table
from treegen.tables.workbooks import open_workbook

_JSON = re.compile(rb'\s*(\[\s*([\[{]|\]\s*$)|\{\s*["}])')
_ARFF = re.compile(rb"(\s*+%[^\r\n]*+)*+\s*@relation\s", re.IGNORECASE)


@contextmanager
def open_table(data: Any, reading: ReadOptions, expected: Sequence[str] = ()) -> Iterator[Table]:
    """`expected` are the columns that a model needs, which help to find the header."""
    with ExitStack() as cleanup:
        table = _open(data, reading, expected, cleanup)
        if reading.decimal:
            table = replace(table, convention=Convention(reading.decimal, reading.decimal, True))
        yield table


def _open(data: Any, reading: ReadOptions, expected: Sequence[str], cleanup: ExitStack) -> Table:
    if reading.db or reading.query:
        if data is not None:
            raise TreegenError("Give either a table or --db with --query, not both.")
        return open_query(reading.db, reading.query)
    is_path = isinstance(data, str | os.PathLike)
    if not is_path and not hasattr(data, "read"):
        return open_object(data)
    name = os.fsdecode(data) if is_path else str(getattr(data, "name", ""))
    title = "standard input" if name in ("<stdin>", "0") else name or "The stream"
    try:
        stream = cleanup.enter_context(Path(name).open("rb")) if is_path else data  # noqa: SIM115
        table = _open_stream(title, stream, reading, expected, cleanup)
    except OSError as error:
        raise TreegenError(f"Cannot read {title}: {error.strerror or error}.") from error
    return replace(table, stem=Path(re.sub(r"(?i)\.gz$", "", name)).stem if is_path else "")


def _open_stream(
    title: str, source: IO[Any], reading: ReadOptions, expected: Sequence[str], cleanup: ExitStack
) -> Table:
    if source.isatty():
        raise TreegenError("No data: name a file, or pipe a table to standard input.")
    stream = streams.unpacked(title, streams.rereadable(source, cleanup), cleanup)
    start = streams.first_bytes(stream, 8)
    if start.startswith(b"PK\3\4"):
        return open_workbook(title, stream, reading, expected)
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise TreegenError(
            f"{title} is an old or password-protected workbook. Save it as plain xlsx or as CSV."
        )
    if reading.sheet is not None:
        raise TreegenError(f"--sheet is for xlsx workbooks, and {title} is not one.")
    if start.startswith(b"PAR1\x15"):
        return open_parquet(title, stream)
    stream = streams.as_utf8(title, stream, reading.encoding, cleanup)
    # By content, because standard input has no extension.
    start = streams.first_bytes(stream, 1 << 16).removeprefix(BOM_UTF8)
    if _JSON.match(start) and not reading.delimiter:
        return open_json(title, stream)
    if _ARFF.match(start):
        return open_arff(title, stream)
    return open_delimited(title, stream, reading, expected, cleanup)
