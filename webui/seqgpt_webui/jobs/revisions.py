"""What is stored about a job's rows after the model has answered: corrections, and learning."""

import random
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from seqgpt.codebook.answers import Answer
from seqgpt_webui.errors import ConflictError, NotFoundError
from seqgpt_webui.jobs import messages
from seqgpt_webui.jobs.answers import Answers, Correction, to_stored
from seqgpt_webui.jobs.job import ANSWER_COLUMNS, ANSWER_JOINS, SHOWN_TEXT, Job, read_answers

_MAX_SAMPLE = 5_000
_PAGE_TEXTS = 2_000
HAS_TEXT = "trim(text, ' ' || char(9, 10, 13, 160, 12288)) != ''"
_WITH_TEXTS = "JOIN texts ON texts.id = text_id"
_FIRST_ROW = "(SELECT min(number) FROM rows WHERE rows.text_id = texts.id)"
_LAST = (
    "SELECT text_id FROM corrections WHERE author IS NULL OR author = ? ORDER BY at DESC LIMIT 1"
)
_ANSWERED_ROWS = f"rows JOIN certainties USING (text_id) {_WITH_TEXTS} WHERE {HAS_TEXT}"
_SAMPLE = "sample JOIN rows USING (number) JOIN certainties USING (text_id)"


class Row(NamedTuple):
    number: int
    text: str
    answers: Answers


class Embedded(NamedTuple):
    text_id: int
    text: str
    float16: bytes
    answers: Answers


class Revisions:
    """A correction belongs to a text, and so to every row that has that text. Methods block."""

    def __init__(self, job: Job) -> None:
        self._job = job

    def unchecked(self, count: int, *, at_random: bool) -> list[Row]:
        """The next rows that nobody has checked: of the random order, or the least sure."""
        row, source, key = _FIRST_ROW, "certainties", "certainty, text_id"
        if at_random:
            row, source, key = "number", _SAMPLE, "position"
        return self._rows(row, source, f"source != 'person' AND {HAS_TEXT}", key, count)

    def corrected(self) -> list[Row]:
        """Every row with a correction."""
        return self._rows("number", "rows", "correction IS NOT NULL", "number", -1)

    def correct(
        self,
        rows: Mapping[int, str | None],
        change: Callable[[Row], dict[str, Correction]],
        author: str,
        before_storing: Callable[[], None] = lambda: None,
    ) -> None:
        """Store what `change` makes of each row, for all rows or for none.

        A row with a stamp must still be as that person saw it.
        """
        query = f"SELECT text_id, text FROM rows JOIN answers USING (text_id) {_WITH_TEXTS}"
        with self._job.connect() as database:
            database.execute("BEGIN IMMEDIATE")
            changed = {}
            for row, stamp in rows.items():
                if not (found := database.execute(f"{query} WHERE number = ?", (row,)).fetchone()):
                    raise NotFoundError(messages.NO_SUCH_ROW(row=row))
                if stamp not in (None, (old := read_answers(database, found[0])).stamp):
                    raise ConflictError(messages.ROW_CHANGED(row=row))
                changed[found[0]] = replace(old, person=change(Row(row, found[1], old)))
            before_storing()
            for text_id, new in changed.items():
                database.execute("DELETE FROM corrections WHERE text_id = ?", (text_id,))
                if new.person:
                    stored = (text_id, to_stored(new.person), time.time(), author)
                    database.execute("INSERT INTO corrections VALUES (?, ?, ?, ?)", stored)
                self._job.tally(database, text_id, new)
        self._job.revision += 1

    def last_checked(self, author: str) -> Row | None:
        return next(iter(self.rows_of([n for (n,) in self._job.select(_LAST, author)], 1)), None)

    def count_checked(self) -> int:
        return int(self._job.select("SELECT count(*) FROM corrections")[0][0])

    def is_learned(self) -> bool:
        """Whether there is anything to undo."""
        query = (
            "SELECT 1 FROM learned JOIN answers USING (text_id), json_each(result) "
            "WHERE key IN (SELECT key FROM json_each(answer)) LIMIT 1"
        )
        return bool(self._job.select(query))

    def sample(self) -> list[Row]:
        """The random order up to its first unchecked row, so that nobody picks the sample."""
        query = (
            f"SELECT source, number, text, {ANSWER_COLUMNS} FROM {_SAMPLE} {_WITH_TEXTS} "
            f"{ANSWER_JOINS} ORDER BY position"
        )
        with self._job.connect() as database:
            checked = takewhile(lambda found: found[0] == "person", database.execute(query))
            return [Row(n, text, Answers.from_stored(*stored)) for _, n, text, *stored in checked]

    def draw_sample(self) -> None:
        """Once, when the job has ended."""
        with self._job.connect() as database:
            if not database.execute("SELECT 1 FROM sample").fetchone():
                database.execute("BEGIN IMMEDIATE")
                numbers = [n for (n,) in database.execute(f"SELECT number FROM {_ANSWERED_ROWS}")]
                drawn = random.sample(numbers, min(len(numbers), _MAX_SAMPLE))
                database.executemany("INSERT OR IGNORE INTO sample VALUES (?, ?)", enumerate(drawn))

    def confidences(self) -> list[tuple[float, bool]]:
        """Of every row that has a text and an answer, with whether it has been checked."""
        return self._job.select(f"SELECT certainty, source = 'person' FROM {_ANSWERED_ROWS}")

    def count_unchecked(self) -> int:
        """Rows, not texts."""
        query = f"SELECT count(*) FROM {_ANSWERED_ROWS} AND source != 'person'"
        return int(self._job.select(query)[0][0])

    def rows_of(self, text_ids: Sequence[int], count: int) -> list[Row]:
        """The first rows that have these texts."""
        listed = ", ".join(f"{text_id:d}" for text_id in text_ids[:count])
        return self._rows("number", "rows", f"text_id IN ({listed})", "number", count)

    def without_vectors(self, encoder: str, count: int, *, of_sample: int = 0) -> dict[int, str]:
        """Answered texts by their ids: any, or those of the first rows of the random order."""
        query = (
            f"SELECT id, text FROM certainties {_WITH_TEXTS} LEFT JOIN vectors USING (text_id) "
            f"WHERE encoder IS NOT ? AND {_among(of_sample)} LIMIT ?"
        )
        return dict(self._job.select(query, encoder, count))

    def add_vectors(self, encoder: str, vectors: dict[int, bytes]) -> None:
        rows = [(text_id, encoder, vector) for text_id, vector in vectors.items()]
        with self._job.connect() as database:
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    def embedded(self, *, of_sample: int) -> list[Embedded]:
        """The texts with a vector that are corrected, or in the first rows of the random order."""
        with self._job.connect() as database:
            return next(_pages(database, _among(of_sample), -1), [])

    def relearn(
        self, predict: Callable[[list[Embedded]], list[dict[str, Answer]]] | None
    ) -> dict[int, int]:
        """Replace what was learnt, in one step. Returns each changed text's count of rows.

        What the model was never asked about keeps the answer that it has.
        """
        job, changed = self._job, dict[int, int]()

        def store(text_id: int, old: Answers, learned: dict[str, Answer]) -> None:
            kept = {name: a for name, a in old.learned.items() if name not in old.model}
            remembered = {name: a for name, a in kept.items() if a.source == "person"}
            new = replace(old, learned=kept | learned | remembered)
            database.execute("DELETE FROM learned WHERE text_id = ?", (text_id,))
            if new.learned:
                database.execute(
                    "INSERT INTO learned VALUES (?, ?)", (text_id, to_stored(new.learned))
                )
            copies = job.tally(database, text_id, new)
            if learned and new.findings(job.codebook) != old.findings(job.codebook):
                changed[text_id] = copies

        with job.connect() as database:
            database.execute("BEGIN IMMEDIATE")  # or a retry could change a row that was read
            for (text_id,) in database.execute("SELECT text_id FROM learned").fetchall():
                store(text_id, read_answers(database, text_id), {})
            for page in _pages(database, "1", _PAGE_TEXTS) if predict else ():
                for text, learned in zip(page, predict(page) if predict else (), strict=True):
                    store(text.text_id, text.answers, learned)
        return changed

    def _rows(self, number: str, source: str, where: str, order: str, count: int) -> list[Row]:
        query = (
            f"SELECT {number}, {SHOWN_TEXT}, {ANSWER_COLUMNS} FROM {source} {_WITH_TEXTS} "
            f"{ANSWER_JOINS} WHERE {where} ORDER BY {order} LIMIT ?"
        )
        found = self._job.select(query, count)
        return [Row(n, text, Answers.from_stored(*stored)) for n, text, *stored in found]


def _among(first_rows: int) -> str:
    drawn = f"SELECT text_id FROM sample JOIN rows USING (number) WHERE position < {first_rows:d}"
    return f"text_id IN ({drawn} UNION SELECT text_id FROM corrections)" if first_rows else "1"


def _pages(database: sqlite3.Connection, condition: str, size: int) -> Iterator[list[Embedded]]:
    query = (
        f"SELECT text_id, text, float16, {ANSWER_COLUMNS} FROM vectors {_WITH_TEXTS} "
        f"{ANSWER_JOINS} WHERE text_id > ? AND length(float16) AND {condition} "
        "ORDER BY text_id LIMIT ?"
    )
    last = 0
    while found := database.execute(query, (last, size)).fetchall():
        yield [Embedded(n, text, v, Answers.from_stored(*stored)) for n, text, v, *stored in found]
        last = found[-1][0]
