"""A person checks a job's rows: the least sure first, or a random sample."""

import random
import sqlite3
import time
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Literal

import numpy as np

from seqgpt.errors import InvalidInputError
from seqgpt_webui import units
from seqgpt_webui.errors import ConflictError, NotFoundError
from seqgpt_webui.jobs.answer import ANSWER_COLUMNS, ANSWER_JOINS, CORRECTION, Answer, Correction
from seqgpt_webui.jobs.job import Job
from seqgpt_webui.quality import messages
from seqgpt_webui.quality.threshold import Threshold, find_threshold

Order = Literal["doubtful", "random"]

_MAX_SAMPLE = 5_000
_HAS_TEXT = "trim(text, ' ' || char(9, 10, 13, 160, 12288)) != ''"
_WITH_TEXTS = "JOIN texts ON texts.id = text_id"
_ANSWERED_ROWS = f"rows JOIN certainties USING (text_id) {_WITH_TEXTS} WHERE {_HAS_TEXT}"


@dataclass(frozen=True)
class Item:
    row: int
    text: str
    reason: str
    answer: Answer


@dataclass(frozen=True)
class Evidence:
    checked: int
    # The checked rows that count as a random sample.
    sampled: int
    is_learned: bool
    threshold: Threshold | None


class Review:
    """A correction belongs to a text, and so to every row that has that text. Methods block."""

    def __init__(self, job: Job) -> None:
        if job.progress.state not in ("done", "cancelled"):
            raise ConflictError(messages.NOT_FINISHED())
        if not (job.spec.classify or job.spec.extract):
            raise ConflictError(messages.NOTHING_TO_REVIEW())
        self._job = job

    def waiting(self, order: Order, count: int) -> list[Item]:
        """The next rows that nobody has checked."""
        if order == "random":
            source = f"number, text, {ANSWER_COLUMNS} FROM sample JOIN rows USING (number)"
        else:
            first_row = "(SELECT min(number) FROM rows WHERE rows.text_id = texts.id)"
            source = f"{first_row}, text, {ANSWER_COLUMNS} FROM certainties"
        query = (
            f"SELECT {source} {_WITH_TEXTS} {ANSWER_JOINS} "
            f"WHERE correction IS NULL AND {_HAS_TEXT} "
            f"ORDER BY {'position' if order == 'random' else 'certainty, text_id'} LIMIT ?"
        )
        with self._job.connect() as database:
            _prepare(database)
            found = database.execute(query, (count,)).fetchall()
        answers = [(row, text, Answer.from_columns(*stored)) for row, text, *stored in found]
        return [
            Item(row, text, messages.DRAWN() if order == "random" else reason(answer), answer)
            for row, text, answer in answers
        ]

    def record(self, row: int, correction: Correction | None) -> None:
        """Store a person's answer beside the model's. None takes it back."""
        with self._job.connect() as database:
            query = "SELECT text_id FROM rows JOIN answers USING (text_id) WHERE number = ?"
            if not (found := database.execute(query, (row,)).fetchone()):
                raise NotFoundError(messages.NO_SUCH_ROW(row=row))
            database.execute("DELETE FROM corrections WHERE text_id = ?", found)
            if correction:
                stored = CORRECTION.dump_json(self._checked(correction)).decode()
                database.execute(
                    "INSERT INTO corrections VALUES (?, ?, ?)", (*found, stored, time.time())
                )
            self._job.tally(database, found[0], read_answer(database, found[0]))
        self._job.revision += 1

    def last_checked_row(self) -> int | None:
        with self._job.connect() as database:
            query = (
                "SELECT number FROM corrections JOIN rows USING (text_id) ORDER BY at DESC LIMIT 1"
            )
            return next((int(row) for (row,) in database.execute(query)), None)

    def evidence(self, target: float) -> Evidence:
        """The sample is the random order up to its first unchecked row, so nobody picks it."""
        with self._job.connect() as database:
            _prepare(database)
            drawn = database.execute(
                f"SELECT {ANSWER_COLUMNS} FROM sample JOIN rows USING (number) {ANSWER_JOINS} "
                "ORDER BY position"
            )
            sample = [Answer.from_columns(*stored) for stored in takewhile(lambda s: s[2], drawn)]
            drawn.close()
            (checked,) = database.execute("SELECT count(*) FROM corrections").fetchone()
            is_learned = database.execute("SELECT 1 FROM learned").fetchone() is not None
            every = f"SELECT certainty FROM {_ANSWERED_ROWS}"
            certainties = [certainty for (certainty,) in database.execute(every)] if sample else []
        threshold = find_threshold(
            np.array(certainties),
            np.array([answer.certainty for answer in sample]),
            np.array([self._is_confirmed(answer) for answer in sample], bool),
            target,
        )
        return Evidence(checked, len(sample), is_learned, threshold)

    def _is_confirmed(self, answer: Answer) -> bool:
        machines = replace(answer, correction=None)
        fields = self._job.spec.extract.fields if self._job.spec.extract else ()
        same_values = all(set(answer.values(f)) == set(machines.values(f)) for f in fields)
        return same_values and set(answer.labels) == set(machines.labels)

    def _checked(self, correction: Correction) -> Correction:
        classify, extract = self._job.spec.classify, self._job.spec.extract
        unknown = set(correction.labels).difference(classify.labels if classify else ())
        unknown |= set(correction.values).difference(extract.fields if extract else ())
        if unknown:
            raise InvalidInputError(messages.UNKNOWN_NAME(name=min(unknown)[:80]))
        labels = list(dict.fromkeys(correction.labels))
        if classify and not classify.multi_label and len(labels) > 1:
            raise InvalidInputError(messages.ONE_LABEL_ONLY())
        values = {
            field: list(
                dict.fromkeys(
                    filter(None, (v.encode(errors="replace").decode().strip() for v in given))
                )
            )
            for field, given in correction.values.items()
        }
        return Correction(labels, values)


def read_answer(database: sqlite3.Connection, text_id: int) -> Answer:
    query = f"SELECT {ANSWER_COLUMNS} FROM certainties {ANSWER_JOINS} WHERE text_id = ?"
    return Answer.from_columns(*database.execute(query, (text_id,)).fetchone())


def reason(answer: Answer) -> str:
    """Why a row is doubtful: whatever gave it its certainty."""
    results = [result for result in (answer.classification, answer.extraction) if result]
    if not all(result.answered for result in results):
        return answer.warnings[0]
    if answer.suggestion and answer.suggestion.confidence == answer.certainty:
        (first, best), (second, rival), *_ = answer.suggestion.scores.items()
        if rival < best / 3:
            return messages.LABEL_SHARE(share=units.percent(best))
        shares = {"first_share": units.percent(best), "second_share": units.percent(rival)}
        return messages.CLOSE_CALL(first=first, second=second, **shares)
    if answer.extraction and answer.extraction.spans:
        span = min(answer.extraction.spans, key=lambda span: span.score)
        return messages.WEAK_VALUE(
            value=span.text[:80], field=span.field, share=units.percent(span.score)
        )
    return messages.NOTHING_FOUND()


def _prepare(database: sqlite3.Connection) -> None:
    """What only a review needs is made when one begins."""
    if database.execute("SELECT 1 FROM sample").fetchone():
        return
    database.execute("BEGIN IMMEDIATE")
    database.execute("CREATE INDEX IF NOT EXISTS by_certainty ON certainties (certainty)")
    numbers = [number for (number,) in database.execute(f"SELECT number FROM {_ANSWERED_ROWS}")]
    drawn = random.sample(numbers, min(len(numbers), _MAX_SAMPLE))
    database.executemany("INSERT OR IGNORE INTO sample VALUES (?, ?)", enumerate(drawn))
