"""One job on disk: a folder with a copy of the file, and a SQLite database.

Each distinct text is stored and computed once. Answers are only ever appended, in the order of the
texts and in one transaction with the progress, so a kill at any moment loses and doubles nothing.
"""

import hashlib
import shutil
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from seqgpt_webui.errors import NotFoundError
from seqgpt_webui.jobs import messages
from seqgpt_webui.jobs.answer import ANSWER_COLUMNS, ANSWER_JOINS, Answer
from seqgpt_webui.jobs.database import migrate, transaction, writing
from seqgpt_webui.jobs.spec import Spec
from seqgpt_webui.tables.layout import is_blank
from seqgpt_webui.tables.table import Table

State = Literal["running", "paused", "done", "cancelled"]

UNFINISHED_SUFFIX = ".new"
_DATABASE, _SOURCE = "job.sqlite3", "source"
_BATCH_ROWS = 2_000
_SCHEMA = [
    """
    CREATE TABLE job (spec TEXT NOT NULL, progress TEXT NOT NULL);
    CREATE TABLE texts (id INTEGER PRIMARY KEY, text TEXT NOT NULL);
    CREATE TABLE rows (number INTEGER PRIMARY KEY, text_id INTEGER NOT NULL);
    CREATE INDEX rows_by_text ON rows (text_id);
    CREATE TABLE answers (text_id INTEGER PRIMARY KEY, answer TEXT NOT NULL);
    -- What charts count, kept narrow. A NULL field is a label, and an empty label is none.
    CREATE TABLE findings (text_id INTEGER, field TEXT, value TEXT, copies INTEGER);
    CREATE INDEX findings_by_text ON findings (text_id);
    CREATE TABLE certainties (text_id INTEGER PRIMARY KEY, certainty REAL NOT NULL);
    CREATE TABLE corrections (text_id INTEGER PRIMARY KEY, correction TEXT NOT NULL, at REAL);
    CREATE TABLE learned (text_id INTEGER PRIMARY KEY, result TEXT NOT NULL);
    CREATE TABLE vectors (text_id INTEGER PRIMARY KEY, encoder TEXT, float16 BLOB);
    -- Rows in a random order that is drawn once.
    CREATE TABLE sample (position INTEGER PRIMARY KEY, number INTEGER NOT NULL)
    """
]


@dataclass(frozen=True)
class Progress:
    # A digest of the visitor's key.
    owner: str
    created_at: float
    rows: int = 0
    texts: int = 0
    rows_done: int = 0
    texts_done: int = 0
    state: State = "running"
    message: str = ""
    ended_at: float | None = None
    # Set with the first answers.
    model: str | None = None
    model_identity: str | None = None
    # Whoever really gave answers. The encoder does for texts that the model cannot read.
    answered_by: tuple[str, ...] = ()


_SPEC, _PROGRESS = TypeAdapter(Spec), TypeAdapter(Progress)


class Job:
    """Methods block. Those that write are called one at a time."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.id = folder.name
        migrate(folder / _DATABASE, _SCHEMA)
        with self.connect() as database:
            spec, progress = database.execute("SELECT spec, progress FROM job").fetchone()
        self.spec = _SPEC.validate_json(spec)
        self.progress = _PROGRESS.validate_json(progress)
        self.table = Table(folder / _SOURCE, self.spec.format)
        # Counts the changes to answers that were already there, so that a summary knows it is old.
        self.revision = 0

    @classmethod
    def create(cls, folder: Path, source: Path, spec: Spec, owner: str) -> "Job":
        """The folder appears whole or not at all."""
        unfinished = folder.with_suffix(UNFINISHED_SUFFIX)
        try:
            with writing():
                unfinished.mkdir(0o700, parents=True, exist_ok=True)
                (unfinished / _DATABASE).unlink(missing_ok=True)
                copy = shutil.copyfile(source, unfinished / _SOURCE)
            migrate(unfinished / _DATABASE, _SCHEMA)
            with transaction(unfinished / _DATABASE) as database:
                rows, texts = _store_rows(database, Table(copy, spec.format), spec)
                progress = Progress(owner, time.time(), rows, texts)
                stored = (_SPEC.dump_json(spec).decode(), _PROGRESS.dump_json(progress).decode())
                database.execute("INSERT INTO job VALUES (?, ?)", stored)
            unfinished.rename(folder)
        finally:
            shutil.rmtree(unfinished, ignore_errors=True)
        return cls(folder)

    def connect(self) -> AbstractContextManager[sqlite3.Connection]:
        if not self.folder.exists():  # deleted in the middle of a download
            raise NotFoundError(messages.NO_SUCH_JOB())
        return transaction(self.folder / _DATABASE)

    def next_texts(self, count: int) -> list[str]:
        with self.connect() as database:
            query = "SELECT text FROM texts WHERE id > ? ORDER BY id LIMIT ?"
            return [text for (text,) in database.execute(query, (self.progress.texts_done, count))]

    def add_answers(self, answers: Sequence[Answer], model: str, model_identity: str) -> None:
        """For the texts that `next_texts` gave, in their order."""
        givers = {result.model for a in answers for result in a.results if result.answered}
        answered_by = tuple(sorted(givers.union(self.progress.answered_by)))
        progress = replace(
            self.progress, model=model, model_identity=model_identity, answered_by=answered_by
        )
        rows_done = progress.rows_done
        with self.connect() as database:
            for text_id, answer in enumerate(answers, progress.texts_done + 1):
                database.execute(
                    "INSERT INTO answers VALUES (?, ?)", (text_id, answer.model_json())
                )
                rows_done += self.tally(database, text_id, answer)
            progress = replace(
                progress, rows_done=rows_done, texts_done=progress.texts_done + len(answers)
            )
            if progress.texts_done == progress.texts:
                progress = replace(progress, state="done", message="", ended_at=time.time())
            _store_progress(database, progress)
        self.progress = progress

    def set_state(self, state: State, message: str = "") -> None:
        """Holds in memory even if the disk refuses it."""
        ended_at = time.time() if state == "cancelled" else None
        self.progress = replace(self.progress, state=state, message=message, ended_at=ended_at)
        with self.connect() as database:
            _store_progress(database, self.progress)

    def answers(self) -> Iterator[Answer | None]:
        """One for each row that is not blank, in order. Read in pages, so the job can go on."""
        query = (
            f"SELECT number, {ANSWER_COLUMNS} FROM rows {ANSWER_JOINS} "
            "WHERE number > ? ORDER BY number LIMIT ?"
        )
        last = 0
        while True:
            with self.connect() as database:
                page = database.execute(query, (last, _BATCH_ROWS)).fetchall()
            if not page:
                return
            yield from (Answer.from_columns(*stored) if stored[0] else None for _, *stored in page)
            last = page[-1][0]

    def tally(self, database: sqlite3.Connection, text_id: int, answer: Answer) -> int:
        """Note what a text's answer now is, for charts and review. Returns its number of rows."""
        counting = "SELECT count(*) FROM rows WHERE text_id = ?"
        copies: int = database.execute(counting, (text_id,)).fetchone()[0]
        found: list[tuple[str | None, str]] = []
        if self.spec.classify:
            found += [(None, label) for label in answer.labels or [""]]
        for field in self.spec.extract.fields if self.spec.extract else ():
            found += [(field, value) for value in answer.values(field)]
        database.execute("DELETE FROM findings WHERE text_id = ?", (text_id,))
        database.executemany(
            "INSERT INTO findings VALUES (?, ?, ?, ?)", [(text_id, *f, copies) for f in found]
        )
        database.execute(
            "INSERT OR REPLACE INTO certainties VALUES (?, ?)", (text_id, answer.certainty)
        )
        return copies

    def is_revised(self) -> bool:
        """Whether a person has checked any row, or anything has been learnt."""
        with self.connect() as database:
            query = "SELECT 1 FROM corrections UNION ALL SELECT 1 FROM learned LIMIT 1"
            return database.execute(query).fetchone() is not None

    def commonest(self, field: str | None, count: int) -> list[tuple[str, int]]:
        """A field's values, or with None the labels, each with its number of rows."""
        with self.connect() as database:
            return database.execute(
                "SELECT value, sum(copies) AS n FROM findings WHERE field IS ? "
                "GROUP BY value ORDER BY n DESC, value LIMIT ?",
                (field, count),
            ).fetchall()

    def delete(self) -> None:
        # Renamed first, so that a kill halfway leaves no half of a job.
        shutil.rmtree(self.folder.rename(self.folder.with_suffix(UNFINISHED_SUFFIX)))


def text_digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def _store_rows(database: sqlite3.Connection, table: Table, spec: Spec) -> tuple[int, int]:
    ids: dict[bytes, int] = {}
    count = 0
    records = (record for record in table.records(spec.layout) if not is_blank(record[1]))
    while batch := [(number, row[spec.column]) for number, row in islice(records, _BATCH_ROWS)]:
        rows, texts = [], []
        for number, text in batch:
            if (digest := text_digest(text)) not in ids:
                ids[digest] = len(ids) + 1
                texts.append((len(ids), text))
            rows.append((number, ids[digest]))
        database.executemany("INSERT INTO texts VALUES (?, ?)", texts)
        database.executemany("INSERT INTO rows VALUES (?, ?)", rows)
        count += len(rows)
    return count, len(ids)


def _store_progress(database: sqlite3.Connection, progress: Progress) -> None:
    database.execute("UPDATE job SET progress = ?", (_PROGRESS.dump_json(progress).decode(),))
