"""One job on disk: a folder with a copy of the file, and a SQLite database.

Each distinct text is stored and computed once. Answers are appended in the order of the texts and
in one transaction with the progress, so a kill at any moment loses and doubles nothing. Only one
that failed is ever replaced, by `retry.py`.
"""

import hashlib
import json
import shutil
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter

from seqgpt.codebook.limits import MAX_REQUEST_CHARS, MAX_TEXT_CHARS
from seqgpt.wording.phrase import WITH_CODES, Said
from seqgpt_webui.errors import NotFoundError
from seqgpt_webui.files.layout import is_blank
from seqgpt_webui.files.table import Table
from seqgpt_webui.jobs import messages, schema
from seqgpt_webui.jobs.answers import Answers, to_stored
from seqgpt_webui.jobs.database import migrate, transaction, writing
from seqgpt_webui.jobs.failed import count_failed_rows
from seqgpt_webui.jobs.folders import UNFINISHED_SUFFIX, write_card
from seqgpt_webui.jobs.spec import Spec

JobState = Literal["running", "paused", "done", "cancelled"]

_DATABASE, _SOURCE = "job.sqlite3", "source"
_BATCH_ROWS = 2_000
# The columns and joins that `Answers.from_stored` reads. A query names `text_id` before them.
ANSWER_COLUMNS = "answers.answer, learned.result, corrections.correction"
# A text that is too long for the model is never brought whole into the web process.
SHOWN_TEXT = f"substr(text, 1, {MAX_TEXT_CHARS})"
ANSWER_JOINS = (
    "LEFT JOIN answers USING (text_id) LEFT JOIN learned USING (text_id) "
    "LEFT JOIN corrections USING (text_id)"
)


@dataclass(frozen=True)
class Retry:
    """How far the failed rows have been run again."""

    rows_left: int
    last_text_id: int = 0


@dataclass(frozen=True)
class Suspicion:
    """What is known of a request that failed, until the text at fault is found or cleared."""

    # So many of the next texts are sent one at a time.
    texts: int = 0
    # How often the first of them has failed alone, and the last time why.
    failures: int = 0
    cause: Said = ""


@dataclass(frozen=True)
class Progress:
    # A digest of the visitor's key.
    owner: str
    created_at: float
    rows: int = 0
    texts: int = 0
    rows_done: int = 0
    texts_done: int = 0
    state: JobState = "running"
    message: Said = ""
    ended_at: float | None = None
    # Set with the first answers.
    model: str | None = None
    model_identity: str | None = None
    # Whoever really gave answers. The encoder does for texts that the model cannot read.
    answered_by: tuple[str, ...] = ()
    # Rows that the model was not asked about: a person had answered them, or learning was enough.
    rows_remembered: int = 0
    rows_skipped: int = 0
    # Rows with a text that the model left unanswered. Counted on opening, if it was not stored.
    rows_failed: int = 0
    retry: Retry | None = None
    # Left by a command that had to stop, for the next one.
    suspicion: Suspicion = Suspicion()

    def with_answers(self, answers: Sequence[Answers], model: str, identity: str) -> "Progress":
        """With whoever gave these answers."""
        givers = {a.model for own in answers for a in own.model.values() if a.answered}
        return replace(
            self,
            model=model,
            model_identity=identity,
            answered_by=tuple(sorted(givers.union(self.answered_by))),
            suspicion=Suspicion(),
        )

    def ended(self) -> "Progress":
        state: JobState = "done" if self.texts_done == self.texts else "cancelled"
        return replace(self, state=state, message="", ended_at=time.time(), retry=None)


_SPEC, _PROGRESS = TypeAdapter(Spec), TypeAdapter(Progress)


class Job:
    """Methods block. Those that write are called one at a time."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.id = folder.name
        migrate(folder / _DATABASE, schema.STEPS, schema.FUNCTIONS)
        ((spec, progress),) = self.select("SELECT spec, progress FROM job")
        self.spec = _SPEC.validate_json(spec)
        self.progress = _PROGRESS.validate_json(progress)
        if "rows_failed" not in json.loads(progress):
            with self.connect() as database:
                self.progress = replace(self.progress, rows_failed=count_failed_rows(database))
        self.table = Table(folder / _SOURCE, self.spec.format)
        # With the labels that a review has added. The model is asked by the spec's.
        self.codebook = self.spec.codebook
        for question, label in self.select("SELECT * FROM added_labels ORDER BY rowid"):
            self.codebook = self.codebook.with_label(question, label)
        write_card(folder, self.progress.owner, self.spec.file_name)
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
            migrate(unfinished / _DATABASE, schema.STEPS, schema.FUNCTIONS, is_new=True)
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
        """For this package alone."""
        if not self.folder.exists():  # deleted in the middle of a download
            raise NotFoundError(messages.NO_SUCH_JOB())
        return transaction(self.folder / _DATABASE)

    def select(self, query: str, *values: object) -> list[Any]:
        """Likewise."""
        with self.connect() as database:
            return database.execute(query, values).fetchall()

    def next_texts(self, count: int) -> list[str]:
        """Fewer where they are long."""
        query = "SELECT text FROM texts WHERE id > ? ORDER BY id LIMIT ?"
        with self.connect() as database:
            found = database.execute(query, (self.progress.texts_done, count))
            return one_request_of(text for (text,) in found)

    def add_answers(self, answers: Sequence[Answers], model: str, model_identity: str) -> None:
        """For the texts that `next_texts` gave, in their order."""
        progress = self.progress.with_answers(answers, model, model_identity)
        rows_done, unasked = progress.rows_done, Counter[str]()
        with self.connect() as database:
            for text_id, own in enumerate(answers, progress.texts_done + 1):
                database.execute(
                    "INSERT INTO answers VALUES (?, ?)", (text_id, to_stored(own.model))
                )
                if own.learned:
                    stored = (text_id, to_stored(own.learned))
                    database.execute("INSERT INTO learned VALUES (?, ?)", stored)
                rows_done += (copies := self.tally(database, text_id, own))
                unasked[own.source] += copies * (not own.model)
            progress = replace(
                progress,
                rows_done=rows_done,
                texts_done=progress.texts_done + len(answers),
                rows_remembered=progress.rows_remembered + unasked["person"],
                rows_skipped=progress.rows_skipped + unasked["learned"],
                rows_failed=progress.rows_failed + count_failed_rows(database, progress.texts_done),
            )
            if progress.texts_done == progress.texts:
                progress = progress.ended()
            store_progress(database, progress)
        self.progress = progress

    def set_state(self, state: JobState, message: str = "") -> None:
        """Holds in memory even if the disk refuses it."""
        if state == "cancelled" and self.progress.retry:  # only the retry is called off
            self.progress = self.progress.ended()
        else:
            ended_at = time.time() if state == "cancelled" else None
            self.progress = replace(self.progress, state=state, message=message, ended_at=ended_at)
        with self.connect() as database:
            store_progress(database, self.progress)

    def keep_suspicion(self, suspicion: Suspicion) -> None:
        self.progress = replace(self.progress, suspicion=suspicion)
        with self.connect() as database:
            store_progress(database, self.progress)

    def join(self, project: str) -> None:
        spec = replace(self.spec, project=project)
        self.select("UPDATE job SET spec = ?", _SPEC.dump_json(spec).decode())
        self.spec = spec

    def add_label(self, question: str, label: str) -> None:
        codebook = self.codebook.with_label(question, label)
        self.select("INSERT OR IGNORE INTO added_labels VALUES (?, ?)", question, label)
        self.codebook = codebook
        self.revision += 1

    def answers(self) -> Iterator[Answers | None]:
        """One for each row that is not blank, in order. Read in pages, so the job can go on."""
        query = (
            f"SELECT number, {ANSWER_COLUMNS} FROM rows {ANSWER_JOINS} "
            "WHERE number > ? ORDER BY number LIMIT ?"
        )
        last = 0
        while page := self.select(query, last, _BATCH_ROWS):
            yield from (Answers.from_stored(*stored) if stored[0] else None for _, *stored in page)
            last = page[-1][0]

    def tally(self, database: sqlite3.Connection, text_id: int, answers: Answers) -> int:
        """Note what a text's answers now are, for charts and review. Returns its number of rows."""
        counting = "SELECT count(*) FROM rows WHERE text_id = ?"
        copies: int = database.execute(counting, (text_id,)).fetchone()[0]
        database.execute("DELETE FROM findings WHERE text_id = ?", (text_id,))
        database.executemany(
            "INSERT INTO findings (text_id, question, field, value, copies) VALUES (?, ?, ?, ?, ?)",
            [(text_id, *found, copies) for found in answers.findings(self.spec.codebook)],
        )
        database.execute(
            "INSERT OR REPLACE INTO certainties VALUES (?, ?, ?)",
            (text_id, answers.confidence, answers.source),
        )
        return copies

    def is_revised(self) -> bool:
        """Whether a person has checked any row, or anything has been learnt."""
        return bool(
            self.select("SELECT 1 FROM corrections UNION ALL SELECT 1 FROM learned LIMIT 1")
        )

    def commonest(self, question: str, field: str | None, count: int) -> list[tuple[str, int]]:
        """A field's values, or with None the labels, each with its number of rows."""
        query = (
            "SELECT value, sum(copies) AS n FROM findings WHERE question = ? AND field IS ? "
            "GROUP BY value ORDER BY n DESC, value LIMIT ?"
        )
        return self.select(query, question, field, count)


def text_digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def one_request_of(texts: Iterable[str]) -> list[str]:
    """The first texts, up to the one that passes a request's limit. The rest are not read."""
    taken, chars = [], 0
    for text in texts:
        taken.append(text)
        if (chars := chars + len(text)) > MAX_REQUEST_CHARS:
            break
    return taken


def read_answers(database: sqlite3.Connection, text_id: int) -> Answers:
    query = f"SELECT {ANSWER_COLUMNS} FROM certainties {ANSWER_JOINS} WHERE text_id = ?"
    return Answers.from_stored(*database.execute(query, (text_id,)).fetchone())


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


def store_progress(database: sqlite3.Connection, progress: Progress) -> None:
    database.execute(
        "UPDATE job SET progress = ?", (_PROGRESS.dump_json(progress, context=WITH_CODES).decode(),)
    )
