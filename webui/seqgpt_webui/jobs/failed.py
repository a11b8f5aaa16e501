"""Which rows of a job have failed: those with a text, and a question that the model left open."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

# What `str.strip` removes, by which the engine tells a blank text. U+3000 is the last.
_WHITE_SPACE = "".join(filter(str.isspace, map(chr, range(0x3001))))
# Searching is far faster than parsing, and inside a JSON string these quotes would be escaped.
# Answers that were migrated from version 1 have the space.
_IS_FAILED = """
    answers.text_id > ?
    AND (instr(answer, '"answered":false') OR instr(answer, '"answered": false'))
    AND trim(text, ?) != ''
"""
_ANSWERED_TEXTS = "answers CROSS JOIN texts ON texts.id = answers.text_id"


class FailedText(NamedTuple):
    id: int
    text: str
    is_corrected: bool


def count_failed_rows(database: sqlite3.Connection, after_text_id: int = 0) -> int:
    query = (
        f"SELECT count(*) FROM {_ANSWERED_TEXTS} CROSS JOIN rows ON rows.text_id = texts.id "
        f"WHERE {_IS_FAILED}"
    )
    return int(database.execute(query, (after_text_id, _WHITE_SPACE)).fetchone()[0])


def failed_texts(
    database: sqlite3.Connection, after_text_id: int, count: int
) -> Iterator[FailedText]:
    """The first `count`, in order."""
    query = (
        f"SELECT id, text, id IN (SELECT text_id FROM corrections) FROM {_ANSWERED_TEXTS} "
        f"WHERE {_IS_FAILED} ORDER BY answers.text_id LIMIT ?"
    )
    for text_id, text, is_corrected in database.execute(
        query, (after_text_id, _WHITE_SPACE, count)
    ):
        yield FailedText(text_id, text, bool(is_corrected))
