"""Score a job's rows again from its corrections, and undo that."""

import asyncio
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from seqgpt.errors import InvalidInputError
from seqgpt.requests import Classify, Embed, Request
from seqgpt.results import Embedding
from seqgpt.tasks.classify import decide
from seqgpt_webui import units
from seqgpt_webui.jobs.answer import ANSWER_COLUMNS, ANSWER_JOINS, LEARNED, Answer
from seqgpt_webui.jobs.job import Job
from seqgpt_webui.jobs.runner import Answerer
from seqgpt_webui.quality import messages
from seqgpt_webui.quality.intervals import Floats
from seqgpt_webui.quality.learner import MIN_EXAMPLES, Background, Learner, cross_validate, helps
from seqgpt_webui.quality.review import read_answer

# The encoder runs beside the model, so it is given little at a time.
_EMBED_TEXTS = 64
_PAGE_TEXTS = 2_000


@dataclass(frozen=True)
class Lesson:
    helped: bool
    checked: int
    # Accuracy on the checked rows, by cross-validation.
    before: float
    after: float
    changed_rows: int

    @property
    def message(self) -> str:
        say = messages.LEARNED if self.helped else messages.NOT_LEARNED
        before, after = units.percent(self.before), units.percent(self.after)
        return say(count=self.checked, before=before, after=after, changed=f"{self.changed_rows:,}")


@dataclass(frozen=True)
class _Page:
    ids: list[int]
    answers: list[Answer]
    vectors: Floats
    scores: Floats


async def learn(job: Job, answerer: Answerer) -> Lesson:
    """Vectors are stored with the job, so only the first time waits for the encoder."""
    task = job.spec.classify
    if task is None or task.multi_label:
        raise InvalidInputError(messages.NEEDS_SINGLE_LABEL())
    if await asyncio.to_thread(_count_corrections, job) < MIN_EXAMPLES:
        raise InvalidInputError(messages.TOO_FEW_CORRECTIONS(count=MIN_EXAMPLES))
    names = await _embed(answerer, task.labels)
    encoder, last = names[0].model, 0
    while missing := await asyncio.to_thread(_without_vectors, job, encoder, last):
        embedded = await _embed(answerer, list(missing.values()))
        await asyncio.to_thread(
            _store_vectors, job, encoder, dict(zip(missing, embedded, strict=True))
        )
        last = max(missing)
    return await asyncio.to_thread(_rescore, job, task, np.array([name.vector for name in names]))


def forget(job: Job) -> None:
    """Back to the model's own answers. Corrections stay."""
    with job.connect() as database:
        _forget(job, database)
    job.revision += 1


async def _embed(answerer: Answerer, texts: Sequence[str]) -> list[Embedding]:
    replies = [
        await answerer.ask(r) for r in Request.split(Embed(), texts, origin="job", use_cache=False)
    ]
    return [
        result for reply in replies for result in reply.results if isinstance(result, Embedding)
    ]


def _count_corrections(job: Job) -> int:
    with job.connect() as database:
        return int(database.execute("SELECT count(*) FROM corrections").fetchone()[0])


def _without_vectors(job: Job, encoder: str, after: int) -> dict[int, str]:
    query = (
        "SELECT id, text FROM texts LEFT JOIN vectors ON text_id = id "
        "WHERE id > ? AND id <= ? AND encoder IS NOT ? ORDER BY id LIMIT ?"
    )
    with job.connect() as database:
        return dict(
            database.execute(query, (after, job.progress.texts_done, encoder, _EMBED_TEXTS))
        )


def _store_vectors(job: Job, encoder: str, embedded: dict[int, Embedding]) -> None:
    rows = [(n, encoder, np.array(e.vector, "<f2").tobytes()) for n, e in embedded.items()]
    with job.connect() as database:
        database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)


def _rescore(job: Job, task: Classify, names: Floats) -> Lesson:
    with job.connect() as database:
        checked = next(
            _pages(database, task, "json_array_length(correction, '$.labels') = 1", -1), None
        )
        if checked is None or len(checked.ids) < MIN_EXAMPLES:
            raise InvalidInputError(messages.TOO_FEW_CORRECTIONS(count=MIN_EXAMPLES))
        first = next(_pages(database, task))
        background = Background.of(first.vectors, first.scores, names)
        truth = np.array([task.labels.index(answer.labels[0]) for answer in checked.answers])
        examples = (background, checked.vectors, checked.scores, truth)
        held_out = cross_validate(*examples)
        before, after = (float((p.argmax(1) == truth).mean()) for p in (checked.scores, held_out))
        lesson = Lesson(helps(checked.scores, held_out, truth), len(truth), before, after, 0)

        _forget(job, database)
        if lesson.helped:
            learner = Learner.fit(*examples)
            # A checked row gets what was said without it, so a random sample stays a fair test.
            unseen = dict(zip(checked.ids, held_out, strict=True))
            changed = sum(
                _store_learned(job, database, task, text_id, answer, unseen.get(text_id, row))
                for page in _pages(database, task)
                for text_id, answer, row in zip(
                    page.ids, page.answers, learner.predict(page.vectors, page.scores), strict=True
                )
            )
            lesson = replace(lesson, changed_rows=changed)
    job.revision += 1
    return lesson


def _store_learned(
    job: Job,
    database: sqlite3.Connection,
    task: Classify,
    text_id: int,
    answer: Answer,
    row: Floats,
) -> int:
    """Returns the number of rows whose label this changes."""
    result = decide(task, dict(zip(task.labels, row.tolist(), strict=True)), [])
    database.execute(
        "INSERT INTO learned VALUES (?, ?)", (text_id, LEARNED.dump_json(result).decode())
    )
    revised = replace(answer, learned=result)
    return job.tally(database, text_id, revised) * (revised.labels != answer.labels)


def _forget(job: Job, database: sqlite3.Connection) -> None:
    for (text_id,) in database.execute("DELETE FROM learned RETURNING text_id").fetchall():
        job.tally(database, text_id, read_answer(database, text_id))


def _pages(
    database: sqlite3.Connection, task: Classify, condition: str = "1", size: int = _PAGE_TEXTS
) -> Iterator[_Page]:
    """The texts that have both a vector and the model's scores."""
    query = (
        f"SELECT text_id, float16, {ANSWER_COLUMNS} FROM vectors {ANSWER_JOINS} WHERE text_id > ? "
        "AND length(float16) AND json_extract(answer, '$.classification.answered') "
        f"AND {condition} ORDER BY text_id LIMIT ?"
    )
    last = 0
    while found := database.execute(query, (last, size)).fetchall():
        answers = [Answer.from_columns(*stored) for _, _, *stored in found]
        scores = [answer.classification.scores for answer in answers if answer.classification]
        yield _Page(
            [row[0] for row in found],
            answers,
            np.array([np.frombuffer(row[1], "<f2") for row in found], float),
            np.array([[own[label] for label in task.labels] for own in scores]),
        )
        last = found[-1][0]
