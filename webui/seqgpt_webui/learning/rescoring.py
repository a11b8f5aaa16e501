"""Score a finished job's rows again, with what its project's examples teach."""

import asyncio
from dataclasses import dataclass, replace

import numpy as np

from seqgpt.codebook.answers import Answer
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Values
from seqgpt.errors import InvalidInputError
from seqgpt_webui import units, work
from seqgpt_webui.errors import ConflictError
from seqgpt_webui.jobs.runner import Answerer
from seqgpt_webui.learning import messages
from seqgpt_webui.learning.lesson import MIN_EXAMPLES, Lesson
from seqgpt_webui.learning.teacher import Teacher
from seqgpt_webui.learning.vectors import ENCODED_AT_ONCE, encode, unpacked
from seqgpt_webui.messages import ENCODING, PREPARING, WRITING_ANSWERS
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.computed import Gain
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.learned import Encoded, add_vectors, replace_learned, without_vectors
from seqgpt_webui.store.rows import Rows
from seqgpt_webui.subprocesses import run_in_subprocess

_CHANGES_LISTED = 200


@dataclass(frozen=True)
class Change:
    row: int
    text: str
    old: str | None
    new: str | None


@dataclass(frozen=True)
class Rescored:
    helped: bool
    checked: int
    # Accuracy by cross-validation, for the first choice that was helped, or else the first.
    before: float
    after: float
    changed_rows: int
    # The first of them.
    changes: list[Change]
    gains: list[Gain]

    @property
    def message(self) -> str:
        if not self.gains:
            return messages.VALUES_LEARNED(changed=f"{self.changed_rows:,}")
        say = messages.LEARNED if self.helped else messages.NOT_LEARNED
        before, after = units.percent(self.before), units.percent(self.after)
        return say(count=self.checked, before=before, after=after, changed=f"{self.changed_rows:,}")


def can_learn(job: Job) -> bool:
    return any(isinstance(question, Choice | Values) for question in job.spec.codebook.questions)


async def encode_rows(job: Job, answerer: Answerer, *, of_sample: int | None = None) -> None:
    """Vectors are stored with the job, so only the first time waits for the encoder."""
    encoder = (await answerer.ready_model()).encoder
    done, count = 0, min(job.progress.texts_done, of_sample or job.progress.texts_done)
    with work.running(PREPARING()):
        while texts := await asyncio.to_thread(
            without_vectors, job, encoder, ENCODED_AT_ONCE, of_sample
        ):
            with work.running(ENCODING(done=f"{min(done, count):,}", count=f"{count:,}")):
                vectors = await encode(answerer.ask, list(texts.values()))
                by_id = dict(zip(texts, vectors, strict=True))
                await asyncio.to_thread(add_vectors, job, encoder, by_id)
            done += len(texts)


async def rescore(job: Job, answerer: Answerer, teacher: Teacher) -> Rescored:
    if not can_learn(job):
        raise InvalidInputError(messages.NOTHING_TO_LEARN())
    lesson = await teacher.lesson()
    _check_labels(lesson, (await asyncio.to_thread(Rows, job)).codebook)
    same = [q.name for q in lesson.codebook.of_kind(Values) if q in job.spec.codebook.questions]
    lesson = replace(lesson, hints={name: h for name, h in lesson.hints.items() if name in same})
    if not (lesson.gains or lesson.hints):
        raise InvalidInputError(messages.TOO_FEW_CORRECTIONS(count=MIN_EXAMPLES))
    await encode_rows(job, answerer)
    try:
        return await run_in_subprocess(WRITING_ANSWERS(), _rescore, job, lesson)
    finally:
        job.revision += 1


async def unlearn(job: Job) -> None:
    try:
        await run_in_subprocess(WRITING_ANSWERS(), replace_learned, job, None)
    finally:
        job.revision += 1


def _check_labels(lesson: Lesson, of_job: Codebook) -> None:
    taught = {q.name: (set(q.outcomes), q.multi_label) for q in lesson.codebook.of_kind(Choice)}
    for question in of_job.of_kind(Choice):
        if taught.get(question.name) not in (None, (set(question.outcomes), question.multi_label)):
            raise ConflictError(messages.RUN_AGAIN())


def _rescore(job: Job, lesson: Lesson) -> Rescored:
    def predict(rows: Rows, page: list[Encoded]) -> list[dict[str, Answer]]:
        _check_labels(lesson, rows.codebook)  # a label may have been renamed meanwhile
        vectors = np.array([unpacked(text.float16) for text in page])
        of_model = [text.row.answers.model for text in page]
        return lesson.improve([text.row.text for text in page], vectors, of_model)

    def shown(answers: Answers) -> str | None:
        found = replace(answers, person={}).findings(rows.codebook)
        return (
            "; ".join(sorted(value for _, field, value in found if value and field != "")) or None
        )

    changed, rows = replace_learned(job, predict), Rows(job)
    changes = [
        Change(row.number, row.text, shown(Answers(row.answers.model)), shown(row.answers))
        for row in rows.numbered(changed[:_CHANGES_LISTED])
    ]
    main = max(lesson.gains, key=lambda gain: gain.helped, default=Gain("", 0, 0, 0, 0, False, 0))
    helped = main.helped or bool(changed)
    return Rescored(
        helped, main.tested, main.before, main.after, len(changed), changes, lesson.gains
    )
