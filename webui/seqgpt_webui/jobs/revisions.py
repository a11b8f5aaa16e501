"""What is stored about a job's rows after the model has answered: corrections, and learning."""

import random
import sqlite3
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import takewhile
from typing import Literal, NamedTuple

from seqgpt.codebook.answers import Answer
from seqgpt_webui.errors import NotFoundError
from seqgpt_webui.jobs import messages
from seqgpt_webui.jobs.answers import Answers, Correction, to_stored
from seqgpt_webui.jobs.job import ANSWER_COLUMNS, ANSWER_JOINS, Job

Order = Literal["doubtful", "random"]

_MAX_SAMPLE = 5_000
_PAGE_TEXTS = 2_000
_HAS_TEXT = "trim(text, ' ' || char(9, 10, 13, 160, 12288)) != ''"
_WITH_TEXTS = "JOIN texts ON texts.id = text_id"
_FIRST_ROW = "(SELECT min(number) FROM rows WHERE rows.text_id = texts.id)"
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

    def correct(self, row: int, corrections: dict[str, Correction]) -> None:
        """Store a person's answers beside the model's. None at all takes them back."""
        with self._job.connect() as database:
            query = "SELECT text_id FROM rows JOIN answers USING (text_id) WHERE number = ?"
            if not (found := database.execute(query, (row,)).fetchone()):
                raise NotFoundError(messages.NO_SUCH_ROW(row=row))
            database.execute("DELETE FROM corrections WHERE text_id = ?", found)
            if corrections:
                stored = (*found, to_stored(corrections), time.time())
                database.execute("INSERT INTO corrections VALUES (?, ?, ?)", stored)
            self._job.tally(database, found[0], _read(database, found[0]))
        self._job.revision += 1

    def last_checked_row(self) -> int | None:
        query = "SELECT number FROM corrections JOIN rows USING (text_id) ORDER BY at DESC LIMIT 1"
        return next((int(row) for (row,) in self._job.select(query)), None)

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

    def confidences(self) -> list[float]:
        """Of every row that has a text and an answer."""
        return [found for (found,) in self._job.select(f"SELECT certainty FROM {_ANSWERED_ROWS}")]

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
    ) -> int:
        """Replace all that was learnt, in one step. Returns how many rows then differ for it."""
        job, changed = self._job, 0
        with job.connect() as database:
            for (text_id,) in database.execute("DELETE FROM learned RETURNING text_id").fetchall():
                job.tally(database, text_id, _read(database, text_id))
            for page in _pages(database, "1", _PAGE_TEXTS) if predict else ():
                before = {text.text_id: text.answers for text in page}
                for text_id, learned in (predict(page) if predict else {}).items():
                    stored, old = (text_id, to_stored(learned)), before[text_id]
                    database.execute("INSERT INTO learned VALUES (?, ?)", stored)
                    new, codebook = replace(old, learned=learned), job.spec.codebook
                    is_changed = new.findings(codebook) != old.findings(codebook)
                    changed += job.tally(database, text_id, new) * is_changed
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
