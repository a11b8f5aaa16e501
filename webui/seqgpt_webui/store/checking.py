"""Which of a job's rows people have checked, which they have not, and the random sample."""

import json
import random
from collections.abc import Collection
from itertools import takewhile

from seqgpt_webui.store.index import Index
from seqgpt_webui.store.repeats import NOT_REPEATED, Repeats
from seqgpt_webui.store.rows import Row

_MAX_SAMPLE = 5_000
_WITH_TEXTS = "JOIN texts ON texts.id = text_id"
_READABLE_ROWS = f"rows JOIN standings USING (text_id) {_WITH_TEXTS} WHERE NOT is_blank"
_SAMPLE = "sample CROSS JOIN rows USING (number) CROSS JOIN standings USING (text_id)"
_IS_OPEN = "source != 'person' AND hex(key) NOT IN (SELECT value FROM json_each(?))"
_IS_FREE = f"{_IS_OPEN} AND NOT is_blank"


def draw_sample(index: Index) -> None:
    """Once, when the job has ended."""
    with index.job.connect() as database:
        if not database.execute("SELECT 1 FROM sample").fetchone():
            database.execute("BEGIN IMMEDIATE")
            numbers = [n for (n,) in database.execute(f"SELECT number FROM {_READABLE_ROWS}")]
            drawn = random.sample(numbers, min(len(numbers), _MAX_SAMPLE))
            database.executemany("INSERT OR IGNORE INTO sample VALUES (?, ?)", enumerate(drawn))


def checked_sample(index: Index) -> list[Row]:
    """The random order up to its first unchecked row, so that nobody picks the sample."""
    with index.job.connect() as database:
        drawn = database.execute(f"SELECT number, source FROM {_SAMPLE} ORDER BY position")
        numbers = [number for number, _ in takewhile(lambda row: row[1] == "person", drawn)]
    return index.rows.numbered(numbers)


def next_of_sample(index: Index, count: int, without: Collection[bytes]) -> list[Row]:
    """Unchecked rows in the random order, `without` those that have these keys."""
    query = f"SELECT number FROM {_SAMPLE} {_WITH_TEXTS} WHERE {_IS_FREE} ORDER BY position LIMIT ?"
    return _rows(index, query, _listed(without), count)


def least_sure(index: Index, count: int, without: Collection[bytes]) -> list[Row]:
    """Likewise, and one row for each text."""
    query = (
        "SELECT (SELECT min(number) FROM rows WHERE rows.text_id = texts.id) "
        f"FROM standings {_WITH_TEXTS} WHERE {_IS_FREE} ORDER BY sureness, text_id LIMIT ?"
    )
    return _rows(index, query, _listed(without), count)


def unread_documents(index: Index, count: int, without: Collection[bytes]) -> list[Row]:
    """Likewise, those with no text. Unlike a blank cell, each has something to be typed in."""
    if index.job.spec.format.kind != "documents":
        return []
    query = (
        f"SELECT number FROM rows JOIN standings USING (text_id) {_WITH_TEXTS} "
        f"WHERE {_IS_OPEN} AND is_blank ORDER BY number LIMIT ?"
    )
    return _rows(index, query, _listed(without), count)


def checked_rows(index: Index) -> list[Row]:
    """Every row that has a person's answer to any question."""
    return _rows(
        index, "SELECT number FROM standings CROSS JOIN rows USING (text_id) WHERE is_checked"
    )


def checked_texts(index: Index, count: int) -> list[Row]:
    """Likewise, but one row for each text, and only so many."""
    query = (
        "SELECT (SELECT min(number) FROM rows WHERE rows.text_id = standings.text_id) "
        "FROM standings WHERE is_checked LIMIT ?"
    )
    return _rows(index, query, count)


def count_checked_texts(index: Index) -> int:
    return int(index.job.select("SELECT count(*) FROM standings WHERE is_checked")[0][0])


def count_checked_rows(index: Index, repeats: Repeats) -> int:
    query = (
        "SELECT count(*) FROM standings CROSS JOIN rows USING (text_id) "
        f"WHERE is_checked AND {NOT_REPEATED}"
    )
    return int(index.job.select(query, repeats.listed)[0][0])


def count_unchecked_rows(index: Index) -> int:
    """Those that Check has yet to offer."""
    is_documents = index.job.spec.format.kind == "documents"
    rows = "rows JOIN standings USING (text_id) WHERE 1" if is_documents else _READABLE_ROWS
    query = f"SELECT count(*) FROM {rows} AND source != 'person'"
    return int(index.job.select(query)[0][0])


def confidences(index: Index) -> list[tuple[float | None, bool]]:
    """Of every row that has a text and an answer, with whether it has been checked."""
    columns = "iif(has_confidence, sureness, NULL), source = 'person'"
    return index.job.select(f"SELECT {columns} FROM {_READABLE_ROWS}")


def _rows(index: Index, query: str, *values: object) -> list[Row]:
    return index.rows.numbered([number for (number,) in index.job.select(query, *values)])


def _listed(keys: Collection[bytes]) -> str:
    return json.dumps([key.hex().upper() for key in keys])
