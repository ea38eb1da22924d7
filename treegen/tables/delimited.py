"""CSV and its relatives, a chunk at a time.

Arrow parses a chunk in which every line is a whole row. Any other chunk goes through the `csv`
module, which can say in which line the trouble is.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from treegen.messages import TreegenError, counted, quote
from treegen.tables import arrays, limits
from treegen.tables.header import SAMPLE_ROWS, Layout, find_layout
from treegen.tables.notation import PADDING, convention_of
from treegen.tables.options import ReadOptions
from treegen.tables.streams import Stream, first_bytes
from treegen.tables.table import Batch, Cells, RowNumbers, Table

CHUNK_BYTES = 8 * limits.MEGABYTE
_SAMPLE_BYTES = 64 * 1024
_DETECTION_CHARACTERS = 4096
_DELIMITERS = ",;\t|"
_DELIMITER_WORDS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
# A Markdown code fence, copied along with the table.
_FENCE = re.compile(r"```\w*")


@dataclass
class _Cursor:
    """The start of a row: its offset, and how many lines and rows come before it."""

    offset: int = 0
    line: int = 0
    row: int = 0


@dataclass(frozen=True)
class _Text:
    title: str
    stream: Stream
    delimiter: str
    # As in `a, "b"`, where Arrow would take the quotes for part of the value.
    spaced_quotes: bool

    def records(self, cursor: _Cursor) -> Iterator[tuple[int, list[str]]]:
        """Each row from the cursor on, with its first line. Moves the cursor past the row."""
        lines: list[str] = []
        start = cursor.offset

        def feed() -> Iterator[str]:
            for line in _lines(self.title, self.stream, cursor):
                lines.append(line)
                if cursor.offset - start > limits.ROW_BYTES:
                    break
                yield line
            if lines:
                raise self._unclosed(cursor.line - len(lines) + 1)

        skip = self.spaced_quotes or self.delimiter == " "
        for record in csv.reader(feed(), delimiter=self.delimiter, skipinitialspace=skip):
            first_line = cursor.line - len(lines) + 1
            if len(lines) > 1 and not re.fullmatch(self.sound_row, "".join(lines)):
                raise self._unclosed(first_line)
            lines.clear()
            start = cursor.offset
            cursor.row += 1
            yield first_line, [] if len(record) == 1 and _FENCE.fullmatch(record[0]) else record

    @property
    def sound_row(self) -> str:
        """Two stray quotes pair up and swallow the rows between. Text follows the second."""
        delimiter = f"\\x{ord(self.delimiter):02x}"
        cell = f'(?: *"[^"]*(?:""[^"]*)*" *|(?:[^"\r\n{delimiter}][^\r\n{delimiter}]*)?)'
        return f"{cell}(?:{delimiter}{cell})*(?:\r\n|\r|\n|$)"

    def _unclosed(self, line: int) -> TreegenError:
        return TreegenError(
            f"{self.title}, line {line} has an unclosed quote. "
            'Close it, and write a quote inside a quoted cell as "".'
        )


def _lines(title: str, stream: Stream, cursor: _Cursor) -> Iterator[str]:
    while piece := _whole_lines(title, stream, cursor, _SAMPLE_BYTES):
        for line in piece.splitlines(keepends=True):
            cursor.offset += len(line)
            cursor.line += 1
            yield line.decode()


def _whole_lines(title: str, stream: Stream, cursor: _Cursor, size: int) -> bytes:
    """About `size` bytes from the cursor on, up to the end of a line."""
    while True:
        stream.seek(cursor.offset)
        piece = stream.read(size)
        if len(piece) < size:
            return piece
        # A last CR may be half of a CRLF.
        if end := piece.rfind(b"\n") + 1 or piece.rfind(b"\r", 0, -1) + 1:
            return piece[:end]
        if size >= limits.ROW_BYTES:
            raise TreegenError(
                f"{title}, line {cursor.line + 1} is longer than the limit of "
                f"{limits.ROW_BYTES // limits.MEGABYTE} MB for a row and its cells."
            )
        size = min(size * 4, limits.ROW_BYTES)


def open_delimited(
    title: str, stream: Stream, reading: ReadOptions, expected: Sequence[str], cleanup: ExitStack
) -> Table:
    """`stream` holds valid UTF-8."""
    cleanup.callback(csv.field_size_limit, csv.field_size_limit(2 * limits.ROW_BYTES))
    start = _Cursor()
    declared = re.match(rb'"?sep=([^\r\n])"?[^\w\r\n]*(\r\n?|\n)', first_bytes(stream, 200), re.I)
    if declared:
        start = _Cursor(declared.end(), 1, 1)
    head = _whole_lines(title, stream, start, _SAMPLE_BYTES).decode()
    delimiter = _checked(reading.delimiter or (declared and declared[1].decode()) or _detect(head))
    unquoted = re.sub(f'(?<![^\r\n{re.escape(delimiter)}])"[^"]*(?:""[^"]*)*"', "x", head)
    text = _Text(title, stream, delimiter, f'{delimiter} "' in re.sub(" +", " ", unquoted))

    sample: list[list[str]] = [[]] * start.row
    cursor = _Cursor(**vars(start))
    for _, record in islice(text.records(cursor), SAMPLE_ROWS):
        sample.append(record)
        if cursor.offset > _SAMPLE_BYTES and len(sample) > 20:
            break
    layout = find_layout(title, sample, reading, expected)
    for _ in islice(text.records(start), layout.skipped - start.row):
        pass
    data = [row for row in sample[layout.skipped :] if len(row) >= len(layout.names)]
    lengths = Counter(map(len, data)) or {len(layout.names): 0}
    body = _Body(text, layout, start, max(lengths, key=lengths.__getitem__))
    convention = convention_of(data, delimiter)
    return Table(title, layout.names, body.batches, convention, layout.unnamed)


def _detect(head: str) -> str:
    present = [delimiter for delimiter in _DELIMITERS if delimiter in head]
    if len(present) < 2:
        return present[0] if present else ","
    import clevercsv

    lines = io.StringIO(head, newline=None).readlines(_DETECTION_CHARACTERS)
    sample = "".join(lines)[: 8 * _DETECTION_CHARACTERS]
    dialect = clevercsv.Detector().detect(sample, delimiters=present)
    return str((dialect and dialect.delimiter) or ",")


def _checked(delimiter: str) -> str:
    delimiter = _DELIMITER_WORDS.get(delimiter.lower(), delimiter)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        raise TreegenError(
            f"--delimiter cannot be {quote(delimiter)}. Give one ASCII character, or tab or space."
        )
    return delimiter


@dataclass(frozen=True)
class _Body:
    """The rows below the header."""

    text: _Text
    layout: Layout
    start: _Cursor
    # The cells in a usual row: one per name, and any trailing empty ones.
    length: int

    def batches(self, names: Sequence[str]) -> Iterator[Batch]:
        text, cursor = self.text, _Cursor(**vars(self.start))
        by_name = {name: position for position, name in enumerate(self.layout.names)}
        positions = [by_name[name] for name in names]
        while True:
            chunk = _whole_lines(text.title, text.stream, cursor, CHUNK_BYTES)
            if not chunk and cursor != self.start:
                return
            parsed = self._parse_regular(chunk, cursor, positions)
            columns, rows = parsed or self._parse_any(len(chunk), cursor, positions)
            cells = (Cells(column, written=True) for column in columns)
            yield Batch(text.title, dict(zip(names, cells, strict=True)), rows)
            if not chunk:
                return

    def _parse_regular(
        self, chunk: bytes, cursor: _Cursor, positions: list[int]
    ) -> tuple[list[pa.ChunkedArray], RowNumbers] | None:
        if self.text.spaced_quotes or self.text.delimiter == " " or self.length == 1:
            return None
        labels = [str(position) for position in range(self.length)]
        trailing = labels[len(self.layout.names) :]
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(chunk),
                pyarrow.csv.ReadOptions(column_names=labels, block_size=CHUNK_BYTES // 4),
                pyarrow.csv.ParseOptions(delimiter=self.text.delimiter),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(labels, pa.string()),
                    include_columns=[labels[position] for position in positions] + trailing,
                    null_values=[""],
                    strings_can_be_null=True,
                    check_utf8=False,
                ),
            )
        except pa.ArrowInvalid:
            return None
        lines = np.count_nonzero(np.frombuffer(chunk.rstrip(b"\r\n"), np.uint8) == 10) + 1
        if lines != table.num_rows or any(table[c].null_count < lines for c in trailing):
            return None
        rows = np.arange(cursor.row + 1, cursor.row + 1 + lines)
        cursor.offset += len(chunk)
        cursor.line += lines
        cursor.row += lines
        return table.columns[: len(positions)], rows

    def _parse_any(
        self, size: int, cursor: _Cursor, positions: list[int]
    ) -> tuple[list[pa.ChunkedArray], RowNumbers]:
        width, end = len(self.layout.names), cursor.offset + min(size, limits.MEGABYTE)
        records, rows = [], []
        for line, record in self.text.records(cursor):
            if len(record) == width or self._is_row(line, record):
                records.append(record)
                rows.append(cursor.row)
            if cursor.offset >= end:
                break
        columns = [arrays.from_values([row[i] or None for row in records]) for i in positions]
        return [pa.chunked_array([column]) for column in columns], np.array(rows, np.int64)

    def _is_row(self, line: int, record: list[str]) -> bool:
        """Whether a record of unexpected length is a row, or a blank line. Refuses any other."""
        width = len(self.layout.names)
        filled = [bool(cell.strip(PADDING)) for cell in record]
        if width < len(record) <= self.length and not any(filled[width:]):
            return True
        if not any(filled):
            return False
        advice = (
            f"Put quotes around a cell that holds {quote(self.text.delimiter)}"
            if len(record) > width
            else "Complete or delete the line"
        )
        raise TreegenError(
            f"{self.text.title}, line {line} has {counted(len(record), 'cell')}, but the table has "
            f"{counted(width, 'column')}. {advice}, or check the --delimiter."
        )
