"""A table with its added columns as Parquet. It is imported where it is needed, as pyarrow is."""

import datetime
import pickle
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from seqgpt_webui.files import parquet
from seqgpt_webui.files.xlsx_cells import Cell

Row = Sequence[Cell]

_GROUP_BYTES = 16 * 2**20
# Every row group stores all the categories of a column again, so only few are kept whole.
_CATEGORIES_BYTES = 2**20
# Beyond it a float cannot hold every whole number.
_MAX_EXACT = 2**53


def write_parquet(
    path: Path, names: Sequence[str], blank: Row, rows: Iterable[Row], beside: Path | None = None
) -> None:
    """A column has the type that all its cells share, and is otherwise text.

    `blank` is a row with no values. A column that is None there, and has no value anywhere, is one
    of numbers. `beside` is a Parquet file whose columns come first, as they are, row for row.
    """
    pa.set_memory_pool(pa.system_memory_pool())
    kinds: list[set[type]] = [set() for _ in names]
    with TemporaryFile(dir=path.parent) as spool:  # the types must be known before the first row
        remaining, count = iter(rows), 0
        while some := list(islice(remaining, parquet.BATCH_ROWS)):
            columns = list(zip(*some, strict=True))
            for seen, cells in zip(kinds, columns, strict=True):
                seen.update(_kind(cell) for cell in cells if cell not in (None, ""))
            pickle.dump(columns, spool)
            count += 1
        spool.seek(0)
        schema = own = pa.schema(zip(names, map(_type, kinds, blank), strict=True))
        batches: Iterator[pa.RecordBatch] = (_batch(pickle.load(spool), own) for _ in range(count))
        if beside:
            original = parquet.schema(beside)
            schema = pa.schema([*original, *own], original.metadata)
            batches = _side_by_side(parquet.batches(beside), batches, schema)
        with path.open("wb") as file, pq.ParquetWriter(file, schema) as writer:
            for group in _groups(batches):
                writer.write_table(pa.Table.from_batches(group, schema))


def _kind(cell: Cell) -> type:
    if isinstance(cell, int):
        return float if abs(cell) <= _MAX_EXACT else str
    return type(cell)


def _type(kinds: set[type], when_blank: Cell) -> pa.DataType:
    if kinds == {float} or (not kinds and when_blank is None):
        return pa.float64()
    return pa.date32() if kinds == {datetime.date} else pa.string()


def _batch(columns: Sequence[Row], schema: pa.Schema) -> pa.RecordBatch:
    def array(cells: Row, kind: pa.DataType) -> pa.Array:
        if kind == pa.string():
            return pa.array([None if cell is None else str(cell) for cell in cells], kind)
        return pa.array([None if cell == "" else cell for cell in cells], kind)

    return pa.RecordBatch.from_arrays(list(map(array, columns, schema.types)), schema=schema)


def _side_by_side(
    left: Iterable[pa.RecordBatch], right: Iterator[pa.RecordBatch], schema: pa.Schema
) -> Iterator[pa.RecordBatch]:
    """As many rows as `right` has. The two may be cut into batches at different rows."""
    rest: list[pa.RecordBatch] = []
    for batch in filter(len, left):
        while sum(map(len, rest)) < len(batch) and (more := next(right, None)) is not None:
            rest.append(more)
        if not any(map(len, rest)):
            return
        added = pa.concat_batches(rest)
        count = min(len(batch), len(added))
        own = map(_with_few_categories, batch.slice(0, count).columns)
        yield pa.RecordBatch.from_arrays([*own, *added.slice(0, count).columns], schema=schema)
        rest = [added.slice(count)]


def _with_few_categories(column: pa.Array) -> pa.Array:
    """Of a great many, it keeps those that its rows use."""
    if not pa.types.is_dictionary(column.type) or column.dictionary.nbytes <= _CATEGORIES_BYTES:
        return column
    used = column.indices.drop_null().unique().sort()
    indices = pc.index_in(column.indices, used).cast(column.type.index_type)
    return pa.DictionaryArray.from_arrays(
        indices, column.dictionary.take(used), ordered=column.type.ordered
    )


def _groups(batches: Iterable[pa.RecordBatch]) -> Iterator[list[pa.RecordBatch]]:
    """A row group is held in memory while it is written, and tiny ones are slow to read."""
    group, size_bytes = [], 0
    for batch in batches:
        group.append(batch)
        if (size_bytes := size_bytes + batch.nbytes) > _GROUP_BYTES:
            yield group
            group, size_bytes = [], 0
    if group:
        yield group
