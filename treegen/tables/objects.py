"""Tables that are Python objects: data frames, Arrow tables and lists of dicts."""

import datetime
import json
import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from treegen.messages import TreegenError, quote
from treegen.tables import arrays
from treegen.tables.header import column_names
from treegen.tables.table import Cells, Table, table_in_memory
from treegen.tree.labels import show

_TITLE = "The table"
_SAMPLE = 1000
_LEFT_TO_ARROW = (datetime.date, datetime.time, datetime.timedelta, Decimal, bytes)


def open_object(data: Any) -> Table:
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame):
        names = column_names(_TITLE, data.columns)
        return table_in_memory(_TITLE, names, len(data), lambda i: _series_cells(data.iloc[:, i]))
    polars = sys.modules.get("polars")
    if polars and isinstance(data, polars.LazyFrame):
        data = data.collect()
    if hasattr(data, "__arrow_c_stream__") and not hasattr(data, "dtype"):
        try:
            table = pa.RecordBatchReader.from_stream(data).read_all()
        except pa.ArrowException as error:
            raise TreegenError(f"Cannot read this {type(data).__name__}: {error}.") from error
        names = column_names(_TITLE, table.column_names)
        return table_in_memory(_TITLE, names, len(table), lambda i: arrow_cells(table.column(i)))
    if isinstance(data, Mapping | bytes) or not isinstance(data, Iterable):
        raise TreegenError(
            f"Cannot read a table from a {type(data).__name__}. "
            "Pass a path, a data frame, an Arrow table or a list of dicts, one per row."
        )
    return open_records(_TITLE, list(data))


def open_records(title: str, records: Sequence[Any]) -> Table:
    """A key that a record lacks is missing there."""
    found: dict[Any, Any] = {}
    for number, record in enumerate(records, 1):
        if type(record) is not dict and not isinstance(record, Mapping):
            raise TreegenError(
                f"{title}, row {number} is {quote(record)}, not a record of names and values."
            )
        found.update(record)
        if None in found:
            # Where csv.DictReader puts the surplus of a ragged row.
            raise TreegenError(f"{title}, row {number} has more cells than there are column names.")
    keys = list(found)
    return table_in_memory(
        title,
        column_names(title, keys),
        len(records),
        lambda position: value_cells([record.get(keys[position]) for record in records]),
    )


def arrow_cells(column: pa.ChunkedArray) -> Cells:
    """The column in one of the few layouts that every kernel takes."""
    kind = column.type
    if pa.types.is_dictionary(kind) and pa.types.is_string_view(kind.value_type):
        column = column.cast(pa.dictionary(pa.int32(), pa.large_string()))
    elif pa.types.is_string_view(kind):
        column = column.cast(pa.large_string())
    elif pa.types.is_null(kind):
        column = column.cast(pa.string())
    elif pa.types.is_float16(kind):
        column = column.cast(pa.float64())
    return Cells(column)


def _chunked(array: pa.Array | pa.ChunkedArray) -> pa.ChunkedArray:
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])


def _series_cells(series: Any) -> Cells:
    dtype = series.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "fiu" and dtype.isnative:
        # NaN stays in place, so that no copy is made.
        values = series.to_numpy(np.float64 if dtype.itemsize > 8 else None)
        return arrow_cells(_chunked(arrays.from_numpy(values)))
    is_object = isinstance(dtype, np.dtype) and dtype.kind == "O"
    if is_object or getattr(dtype, "storage", None) == "python":
        return _object_cells(np.asarray(series.array, object))
    if dtype.name == "category" and dtype.categories.dtype.name == "interval":
        # The ranges that pandas.cut makes.
        series = series.cat.rename_categories(str)
    try:
        return arrow_cells(_chunked(pa.array(series)))
    except (pa.ArrowException, TypeError, OverflowError):
        return value_cells(series.tolist())


def _object_cells(objects: NDArray[np.object_]) -> Cells:
    """Rows mostly share a few string objects, whose addresses are far quicker to hash."""
    if len(objects) > _SAMPLE and len(set(map(id, objects[:_SAMPLE]))) * 2 < _SAMPLE:
        addresses = arrays.from_numpy(np.frombuffer(objects.tobytes(), np.intp))
        different, codes = arrays.distinct(pa.chunked_array([addresses]))
        examples = np.empty(len(different), np.intp)
        examples[codes] = np.arange(len(codes))
        cells, indices = value_cells(objects[examples].tolist()), arrays.from_numpy(codes)
        if cells.written or not arrays.is_text(cells.values.type):
            return replace(cells, values=cells.values.take(indices))
        coded = pa.DictionaryArray.from_arrays(indices, cells.values.chunk(0), safe=False)
        return Cells(_chunked(coded))
    try:
        return Cells(_chunked(pa.array(objects, pa.string(), from_pandas=True)))
    except (pa.ArrowException, TypeError):
        return value_cells(objects.tolist())


def value_cells(values: Sequence[Any]) -> Cells:
    """Python values as a column. A mixture of types is read as the text of a CSV file would be."""
    kinds = set(map(type, values)) - {type(None)}
    if not kinds <= {str, int, float, bool} or (float in kinds and len(kinds) > 1):
        values = list(map(_plain, values))
        kinds = set(map(type, values)) - {type(None)}
    if len(kinds) == 1 and all(issubclass(kind, _LEFT_TO_ARROW) for kind in kinds):
        with suppress(pa.ArrowException, TypeError, OverflowError):
            return Cells(_chunked(pa.array(values)))
    if kinds & {dict, list, tuple}:
        # No feature, but `predict` passes it through.
        nested = arrays.from_values([None if v is None else as_json(v) for v in values])
        return Cells(_chunked(pa.ExtensionArray.from_storage(pa.json_(), nested)))
    if kinds <= {int, float, Decimal} and kinds not in (set(), {int}, {float}):
        # By way of text, a huge integer becomes infinite instead of raising.
        kinds, values = {float}, [None if v is None else float(str(v)) for v in values]
    too_long = kinds == {int} and any(abs(value or 0) >= 2**63 for value in values)
    if len(kinds) == 1 and kinds <= {str, int, float, bool} and not too_long:
        return Cells(_chunked(arrays.from_values(values)))
    texts = [None if value is None else as_text(value) for value in values]
    return Cells(_chunked(arrays.from_values(texts)), written=True)


def _plain(value: Any) -> Any:
    """A NumPy or other stand-in as the built-in value, and every kind of null as None."""
    if type(value) is float:
        return None if math.isnan(value) else value
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, str):
        return "".join(value)
    if isinstance(value, np.timedelta64 | np.datetime64):
        return value.astype(f"{value.dtype.char}8[us]").item()
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, Decimal):
        return None if value.is_nan() else value
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        return None if math.isnan(value) else float(value)
    return None if type(value).__name__ in ("NAType", "NaTType") else value


def as_text(value: Any) -> str:
    """A value as a CSV file would hold it."""
    if isinstance(value, dict | list | tuple):
        return as_json(value)
    return value.hex() if isinstance(value, bytes) else show(value)


def as_json(value: Any) -> str:
    text = _encode(value)
    if "NaN" in text or "Infinity" in text:
        # Python writes these words, at any depth, but JSON does not have them.
        return _encode(_decode_finite(text))
    return text


_encode = json.JSONEncoder(ensure_ascii=False, default=as_text, skipkeys=True).encode
_decode_finite = json.JSONDecoder(
    parse_constant={"Infinity": "inf", "-Infinity": "-inf"}.get
).decode
