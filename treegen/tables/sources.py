"""Opens any source of rows as a `Table`."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from treegen.messages import TreegenError
from treegen.tables import streams
from treegen.tables.delimited import open_delimited
from treegen.tables.notation import Convention
from treegen.tables.objects import open_object
from treegen.tables.options import ReadOptions
from treegen.tables.table import Table


@contextmanager
def open_table(data: Any, reading: ReadOptions, expected: Sequence[str] = ()) -> Iterator[Table]:
    """`expected` are the columns that a model needs, which help to find the header."""
    with ExitStack() as cleanup:
        table = _open(data, reading, expected, cleanup)
        if reading.decimal:
            table = replace(table, convention=Convention(reading.decimal, stated=True))
        yield table


def _open(data: Any, reading: ReadOptions, expected: Sequence[str], cleanup: ExitStack) -> Table:
    is_path = isinstance(data, str | os.PathLike)
    if not is_path and not hasattr(data, "read"):
        return open_object(data)
    name = os.fsdecode(data) if is_path else str(getattr(data, "name", ""))
    title = name if is_path else "standard input"
    try:
        stream = cleanup.enter_context(Path(name).open("rb")) if is_path else data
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
    stream = streams.as_utf8(title, stream, reading.encoding, cleanup)
    return open_delimited(title, stream, reading, expected, cleanup)
