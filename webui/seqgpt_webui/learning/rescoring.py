"""Score a finished job's rows again, with what its project's examples teach."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from seqgpt.codebook.answers import Answer
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice
from seqgpt.errors import InvalidInputError
from seqgpt.wording.phrase import WITH_CODES
from seqgpt_webui import units, work
from seqgpt_webui.errors import ConflictError
from seqgpt_webui.jobs.runner import Answerer
from seqgpt_webui.learning import messages
from seqgpt_webui.learning.extracting import Extracting
from seqgpt_webui.learning.lesson import MIN_EXAMPLES, Lesson, with_fields, with_sentiments
from seqgpt_webui.learning.sentiments import Completing
from seqgpt_webui.learning.teacher import Teacher
from seqgpt_webui.learning.vectors import ENCODED_AT_ONCE, Send, encode, encode_pooled, unpacked
from seqgpt_webui.messages import ENCODING, PREPARING, WRITING_ANSWERS
from seqgpt_webui.store.answer_data import answerable
from seqgpt_webui.store.answer_json import ANSWERS_BY_QUESTION
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.computed import Gain
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.learned import Encoded, add_vectors, replace_learned, without_vectors
from seqgpt_webui.store.rows import Row, Rows
from seqgpt_webui.subprocesses import run_in_subprocess

_CHANGES_LISTED, _TAGGED_AT_ONCE = 200, 64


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
    # Accuracy by cross-validation, for the first question that was helped, or else the first.
    before: float
    after: float
    changed_rows: int
    # The first of them.
    changes: list[Change]
    gains: list[Gain]

    @property
    def message(self) -> str:
        say = messages.LEARNED if self.helped else messages.NOT_LEARNED
        before, after = units.percent(self.before), units.percent(self.after)
        return say(count=self.checked, before=before, after=after, changed=f"{self.changed_rows:,}")


def can_learn(job: Job) -> bool:
    return bool(answerable(job.spec.codebook))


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
    asked = job.spec.codebook.questions
    if any(
        q.name == other.name and q != other for q in with_fields(lesson.codebook) for other in asked
    ):
        raise ConflictError(messages.RUN_AGAIN())
    same = {q.name for q in with_fields(lesson.codebook) if q in asked}
    lesson = replace(lesson, extractors={n: e for n, e in lesson.extractors.items() if n in same})
    if not lesson.gains:
        raise InvalidInputError(messages.TOO_FEW_CORRECTIONS(count=MIN_EXAMPLES))
    # A new label needs the model for its sentiment, and the child process has none.
    felt = {question.name for question in with_sentiments(lesson.codebook)}
    by_stored_vectors = {
        name: learner
        for name, learner in lesson.for_labels(is_multi=False).learners.items()
        if name not in felt
    }
    others = {name: x for name, x in lesson.learners.items() if name not in by_stored_vectors}
    of_one = replace(lesson, learners=by_stored_vectors, extractors={}, of_sentiments={})
    if by_stored_vectors:
        await encode_rows(job, answerer)
    values = await _with_the_worker(job, replace(lesson, learners=others), answerer)
    try:
        return await run_in_subprocess(WRITING_ANSWERS(), _rescore, job, of_one, values)
    finally:
        job.revision += 1


async def unlearn(job: Job) -> None:
    try:
        await run_in_subprocess(WRITING_ANSWERS(), replace_learned, job, None)
    finally:
        job.revision += 1


def _check_labels(lesson: Lesson, of_job: Codebook) -> None:
    def asked(question: Choice) -> object:
        return set(question.outcomes), question.multi_label, question.sentiment

    taught = {question.name: asked(question) for question in lesson.codebook.of_kind(Choice)}
    for question in of_job.of_kind(Choice):
        if taught.get(question.name) not in (None, asked(question)):
            raise ConflictError(messages.RUN_AGAIN())


async def _with_the_worker(job: Job, lesson: Lesson, answerer: Answerer) -> dict[int, bytes]:
    """What is learnt with more than the stored vectors, as JSON by each text's id."""
    found: dict[int, bytes] = {}
    if not (lesson.extractors or lesson.learners or lesson.of_sentiments):
        return found
    rows = (await asyncio.to_thread(Rows, job)).every_text()
    with work.running(PREPARING()):
        while page := await asyncio.to_thread(lambda: list(islice(rows, _TAGGED_AT_ONCE))):
            count = f"{job.progress.texts_done:,}"
            with_text = [row for row in page if row.text.strip()]
            with work.running(ENCODING(done=f"{len(found):,}", count=count)):
                learned = await _learned(lesson, answerer.ask, with_text) if with_text else []
            for row, answers in zip(with_text, learned, strict=True):
                found[row.text_id] = ANSWERS_BY_QUESTION.dump_json(answers, context=WITH_CODES)
    return found


async def _learned(lesson: Lesson, send: Send, rows: Sequence[Row]) -> list[dict[str, Answer]]:
    texts, of_model = [row.text for row in rows], [row.answers.model for row in rows]
    learned = await Extracting(lesson, send).improve(texts, of_model)
    for is_multi in (False, True):
        if (part := lesson.for_labels(is_multi=is_multi)).learners:
            encoded = await (encode_pooled if is_multi else encode)(send, texts)
            vectors = np.array(list(map(unpacked, encoded)))
            labels = await asyncio.to_thread(part.improve, texts, vectors, of_model)
            learned = [these | those for these, those in zip(learned, labels, strict=True)]
    found = [Answers(*pair) for pair in zip(of_model, learned, strict=True)]
    for question in with_sentiments(lesson.codebook):
        learner = lesson.of_sentiments.get(question.name)
        await Completing(question, learner, send).complete(texts, found)
    return [answers.learned for answers in found]


def _rescore(job: Job, lesson: Lesson, values: dict[int, bytes]) -> Rescored:
    def predict(rows: Rows, page: list[Encoded]) -> list[dict[str, Answer]]:
        _check_labels(lesson, rows.codebook)  # a label may have been renamed meanwhile
        learned = [
            ANSWERS_BY_QUESTION.validate_json(values.get(t.row.text_id, b"{}")) for t in page
        ]
        if encoded := {at: text for at, text in enumerate(page) if text.float16}:
            texts = [text.row.text for text in encoded.values()]
            vectors = np.array([unpacked(text.float16) for text in encoded.values()])
            of_model = [text.row.answers.model for text in encoded.values()]
            for at, labels in zip(encoded, lesson.improve(texts, vectors, of_model), strict=True):
                learned[at] |= labels
        return learned

    def shown(answers: Answers) -> str | None:
        found = replace(answers, person={}).findings(rows.codebook)
        felt = {(q, label): field for q, field, label in found if field and q in rows.choices}
        parts = (
            f"{value} ({felt[q, value]})" if (q, value) in felt else value
            for q, field, value in found
            if value and (field is None if q in rows.choices else field)
        )
        return "; ".join(sorted(parts)) or None

    changed, rows = replace_learned(job, predict), Rows(job)
    changes = [
        Change(row.number, row.text, shown(Answers(row.answers.model)), shown(row.answers))
        for row in rows.numbered(changed[:_CHANGES_LISTED])
    ]
    main = max(lesson.gains, key=lambda gain: gain.helped)
    return Rescored(
        main.helped, main.tested, main.before, main.after, len(changed), changes, lesson.gains
    )
