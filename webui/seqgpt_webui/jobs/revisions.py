"""What is stored about a job's rows after the model has answered: corrections, and learning."""

import json
import random
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Literal, NamedTuple

from seqgpt.codebook.answers import Answer
from seqgpt_webui.errors import ConflictError, NotFoundError
from seqgpt_webui.jobs import messages
from seqgpt_webui.jobs.answers import Answers, Correction, to_stored
from seqgpt_webui.jobs.job import ANSWER_COLUMNS, ANSWER_JOINS, Job

Order = Literal["doubtful", "random"]

_MAX_SAMPLE = 5_000
_PAGE_TEXTS = 2_000
_HAS_TEXT = "trim(text, ' ' || char(9, 10, 13, 160, 12288)) != ''"
_WITH_TEXTS = "JOIN texts ON texts.id = text_id"
_FIRST_ROW = "(SELECT min(number) FROM rows WHERE rows.text_id = texts.id)"
_IS_CHECKED = "text_id IN (SELECT text_id FROM corrections)"
_LAST = "SELECT text_id FROM corrections ORDER BY at DESC LIMIT 1"
_ANSWERED_ROWS = f"rows JOIN certainties USING (text_id) {_WITH_TEXTS} WHERE {_HAS_TEXT}"


class Embedded(NamedTuple):
    text_id: int
    float16: bytes
    answers: Answers


class Revisions:
    """A correction belongs to a text, and so to every row that has that text. Methods block."""

    def __init__(self, job: Job) -> None:
        self._job = job

    def unchecked(self, order: Order, count: int) -> list[tuple[int, str, Answers]]:
        """The next rows that nobody has checked, with their numbers and texts."""
        row, source, key = _FIRST_ROW, "certainties", "certainty, text_id"
        if order == "random":
            row, source, key = "number", "sample JOIN rows USING (number)", "position"
        query = (
            f"SELECT {row}, text, {ANSWER_COLUMNS} FROM {source} {_WITH_TEXTS} {ANSWER_JOINS} "
            f"WHERE correction IS NULL AND {_HAS_TEXT} ORDER BY {key} LIMIT ?"
        )
        with self._job.connect() as database:
            _prepare(database)
            found = database.execute(query, (count,)).fetchall()
        return [(number, text, Answers.from_stored(*stored)) for number, text, *stored in found]

    def correct(
        self, row: int, corrections: dict[str, Correction], stamp: str | None = None
    ) -> None:
        """Store a person's answers beside the model's. None at all takes them back.

        With a `stamp`, only if the row is still as that person saw it.
        """
        with self._job.connect() as database:
            database.execute("BEGIN IMMEDIATE")
            query = "SELECT text_id FROM rows JOIN answers USING (text_id) WHERE number = ?"
            if not (found := database.execute(query, (row,)).fetchone()):
                raise NotFoundError(messages.NO_SUCH_ROW(row=row))
            if stamp not in (None, _read(database, found[0]).stamp):
                raise ConflictError(messages.ROW_CHANGED(row=row))
            database.execute("DELETE FROM corrections WHERE text_id = ?", found)
            if corrections:
                stored = (*found, to_stored(corrections), time.time())
                database.execute("INSERT INTO corrections VALUES (?, ?, ?)", stored)
            self._job.tally(database, found[0], _read(database, found[0]))
        self._job.revision += 1

    def last_checked(self) -> tuple[int, str] | None:
        """The row, and its stamp."""
        query = (
            f"SELECT number, {ANSWER_COLUMNS} FROM rows {ANSWER_JOINS} "
            f"WHERE text_id = ({_LAST}) LIMIT 1"
        )
        found = self._job.select(query)
        return next(((row, Answers.from_stored(*stored).stamp) for row, *stored in found), None)

    def count_checked(self) -> int:
        return int(self._job.select("SELECT count(*) FROM corrections")[0][0])

    def is_learned(self) -> bool:
        return bool(self._job.select("SELECT 1 FROM learned LIMIT 1"))

    def sample(self) -> list[Answers]:
        """The random order up to its first unchecked row, so that nobody picks the sample."""
        query = (
            f"SELECT {ANSWER_COLUMNS} FROM sample JOIN rows USING (number) {ANSWER_JOINS} "
            "ORDER BY position"
        )
        with self._job.connect() as database:
            _prepare(database)
            checked = takewhile(lambda stored: stored[2], database.execute(query))
            return [Answers.from_stored(*stored) for stored in checked]

    def confidences(self) -> list[tuple[float, bool]]:
        """Of every row that has a text and an answer, with whether it has been checked."""
        return self._job.select(f"SELECT certainty, {_IS_CHECKED} FROM {_ANSWERED_ROWS}")

    def count_unchecked(self) -> int:
        """Rows, not texts."""
        query = f"SELECT count(*) FROM {_ANSWERED_ROWS} AND NOT {_IS_CHECKED}"
        return int(self._job.select(query)[0][0])

    def rows_of(self, text_ids: Sequence[int], count: int) -> list[tuple[int, str, Answers]]:
        """The first rows that have these texts."""
        query = (
            f"SELECT number, text, {ANSWER_COLUMNS} FROM rows {_WITH_TEXTS} {ANSWER_JOINS} "
            "WHERE text_id IN (SELECT value FROM json_each(?)) ORDER BY number LIMIT ?"
        )
        found = self._job.select(query, json.dumps(text_ids[:count]), count)
        return [(number, text, Answers.from_stored(*stored)) for number, text, *stored in found]

    def without_vectors(self, encoder: str, after: int, count: int) -> dict[int, str]:
        query = (
            "SELECT id, text FROM texts LEFT JOIN vectors ON text_id = id "
            "WHERE id > ? AND id <= ? AND encoder IS NOT ? ORDER BY id LIMIT ?"
        )
        return dict(self._job.select(query, after, self._job.progress.texts_done, encoder, count))

    def add_vectors(self, encoder: str, vectors: dict[int, bytes]) -> None:
        rows = [(text_id, encoder, vector) for text_id, vector in vectors.items()]
        with self._job.connect() as database:
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    def embedded(self, *, checked: bool) -> list[Embedded]:
        """All the checked texts that have a vector, or else the first few thousand of any."""
        condition, size = ("correction IS NOT NULL", -1) if checked else ("1", _PAGE_TEXTS)
        with self._job.connect() as database:
            return next(_pages(database, condition, size), [])

    def relearn(
        self, predict: Callable[[list[Embedded]], dict[int, dict[str, Answer]]] | None
    ) -> dict[int, int]:
        """Replace what was learnt, in one step. Returns each changed text's count of rows."""
        job, changed = self._job, {}
        with job.connect() as database:
            for (text_id,) in database.execute("DELETE FROM learned RETURNING text_id").fetchall():
                job.tally(database, text_id, _read(database, text_id))
            for page in _pages(database, "1", _PAGE_TEXTS) if predict else ():
                before = {text.text_id: text.answers for text in page}
                for text_id, learned in (predict(page) if predict else {}).items():
                    stored, old = (text_id, to_stored(learned)), before[text_id]
                    database.execute("INSERT INTO learned VALUES (?, ?)", stored)
                    new, codebook = replace(old, learned=learned), job.spec.codebook
                    copies = job.tally(database, text_id, new)
                    if new.findings(codebook) != old.findings(codebook):
                        changed[text_id] = copies
        job.revision += 1
        return changed


def _read(database: sqlite3.Connection, text_id: int) -> Answers:
    query = f"SELECT {ANSWER_COLUMNS} FROM certainties {ANSWER_JOINS} WHERE text_id = ?"
    return Answers.from_stored(*database.execute(query, (text_id,)).fetchone())


def _pages(database: sqlite3.Connection, condition: str, size: int) -> Iterator[list[Embedded]]:
    query = (
        f"SELECT text_id, float16, {ANSWER_COLUMNS} FROM vectors {ANSWER_JOINS} "
        f"WHERE text_id > ? AND length(float16) AND {condition} ORDER BY text_id LIMIT ?"
    )
    last = 0
    while found := database.execute(query, (last, size)).fetchall():
        yield [Embedded(n, vector, Answers.from_stored(*stored)) for n, vector, *stored in found]
        last = found[-1][0]


def _prepare(database: sqlite3.Connection) -> None:
    """What only a review needs is made when one begins."""
    if database.execute("SELECT 1 FROM sample").fetchone():
        return
    database.execute("BEGIN IMMEDIATE")
    database.execute("CREATE INDEX IF NOT EXISTS by_certainty ON certainties (certainty)")
    numbers = [number for (number,) in database.execute(f"SELECT number FROM {_ANSWERED_ROWS}")]
    drawn = random.sample(numbers, min(len(numbers), _MAX_SAMPLE))
    database.executemany("INSERT OR IGNORE INTO sample VALUES (?, ?)", enumerate(drawn))
