"""Rows from a Parquet file. pyarrow is slow to import, so this is imported where it is needed."""

import datetime
import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from seqgpt.errors import InvalidInputError, SeqGPTError, TooLargeError, first_line
from seqgpt_webui.files import messages
from seqgpt_webui.files.limits import MAX_COLUMNS, MAX_ROWS, MAX_UNPACKED_BYTES

# Empty cells take no room in the file, but they take time to read.
MAX_VALUES = 50_000_000
# Few, since cells can share one long text, which a batch holds once for each of them.
BATCH_ROWS = 128
# Each batch comes with a copy of all the categories of a categorical column.
_BATCHES_WITH_CATEGORIES = 8
_BUFFER_BYTES = 2**16


def check_size(path: Path) -> None:
    """By the file's own index, before any of it is unpacked."""
    with _opened(path) as file:
        index = file.metadata
        if index.num_rows > MAX_ROWS:
            raise TooLargeError(messages.TOO_MANY_ROWS(limit=f"{MAX_ROWS:,}"))
        if index.num_columns > MAX_COLUMNS:
            raise TooLargeError(messages.TOO_MANY_COLUMNS(limit=f"{MAX_COLUMNS:,}"))
        unpacked_bytes = values = 0
        for group in map(index.row_group, range(index.num_row_groups)):
            for chunk in map(group.column, range(group.num_columns)):
                unpacked_bytes += chunk.total_uncompressed_size
                values += chunk.num_values
    if unpacked_bytes > MAX_UNPACKED_BYTES:
        raise TooLargeError(messages.PARQUET_UNPACKS(limit=f"{MAX_UNPACKED_BYTES // 2**20:,}"))
    if values > MAX_VALUES:
        raise TooLargeError(messages.PARQUET_VALUES(limit=f"{MAX_VALUES:,}"))


def schema(path: Path) -> pa.Schema:
    with _opened(path) as file:
        return file.schema_arrow


def column_names(path: Path) -> list[str]:
    """The fields of a struct are columns such as `data.text`."""
    return [name for field in schema(path) for name in _names(field)]


def batches(path: Path) -> Iterator[pa.RecordBatch]:
    with _opened(path) as file:
        count = BATCH_ROWS
        if any(map(pa.types.is_dictionary, file.schema_arrow.types)):
            count = max(count, math.ceil(file.metadata.num_rows / _BATCHES_WITH_CATEGORIES))
        yield from file.iter_batches(count, use_threads=False)


def rows(path: Path) -> Iterator[list[str]]:
    with _readable():
        for batch in batches(path):
            for start in range(0, batch.num_rows, BATCH_ROWS):
                some = batch.slice(start, BATCH_ROWS)
                columns = [_texts(leaf) for column in some.columns for leaf in _leaves(column)]
                yield from map(list, zip(*columns, strict=True))


def _names(field: pa.Field) -> list[str]:
    if not pa.types.is_struct(field.type):
        return [field.name]
    return [name for inner in field.flatten() for name in _names(inner)]


def _leaves(column: pa.Array) -> list[pa.Array]:
    if not pa.types.is_struct(column.type):
        return [column]
    return [leaf for inner in column.flatten() for leaf in _leaves(inner)]


def _texts(column: pa.Array) -> list[str]:
    # Python would make 0.10000000149 of a short float's 0.1, and has no dates past the year 9999.
    if pa.types.is_float32(column.type) or pa.types.is_date(column.type):
        column = column.cast(pa.string())
        return ["" if text in (None, "nan") else text for text in column.to_pylist()]
    if pa.types.is_timestamp(column.type):  # for nanoseconds pyarrow would import pandas
        column = column.cast(pa.timestamp("us", column.type.tz), safe=False)
    return [value if type(value) is str else _text(value) for value in column.to_pylist()]


def _text(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "TRUE" if value else "FALSE"
        case float():  # pandas stores whole numbers so if any is missing, and that one as NaN
            return "" if str(value) == "nan" else str(value).removesuffix(".0")
        case Decimal():
            return f"{value:f}"
        case bytes():
            return _decoded(value)
        case datetime.datetime(tzinfo=None) if value.time() == datetime.time():
            return str(value.date())
        case list() | dict():
            return json.dumps(value, ensure_ascii=False, default=_text)
    return str(value)


def _decoded(data: bytes) -> str:
    """Older programs store texts as bytes. Other bytes, such as a picture's, are no text."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return f"<{len(data)} bytes>"


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    # Its own allocator reserves a gigabyte at once, which counts against a child's cap on memory.
    pa.set_memory_pool(pa.system_memory_pool())
    with (
        path.open("rb") as stream,
        _readable(),
        pq.ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False) as file,
    ):
        yield file


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except (SeqGPTError, MemoryError):
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InvalidInputError(messages.BAD_PARQUET(cause=first_line(error))) from None
