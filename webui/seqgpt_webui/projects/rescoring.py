"""Score a finished job's rows again, from its corrections or from all of its project's."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from seqgpt.codebook.answers import Answer
from seqgpt.codebook.questions import Choice, Values
from seqgpt.errors import InvalidInputError
from seqgpt_webui import units, work
from seqgpt_webui.errors import ConflictError
from seqgpt_webui.evaluation import messages
from seqgpt_webui.jobs.answers import Answers
from seqgpt_webui.jobs.job import Job
from seqgpt_webui.jobs.revisions import Embedded, Revisions
from seqgpt_webui.jobs.runner import Answerer
from seqgpt_webui.messages import ENCODING, PREPARING, WRITING_ANSWERS
from seqgpt_webui.projects.learning import ENCODED_AT_ONCE, Teacher, encode, learn, unpacked
from seqgpt_webui.projects.lesson import MIN_EXAMPLES, Gain, Lesson
from seqgpt_webui.projects.messages import RUN_AGAIN
from seqgpt_webui.projects.review import examples_of, scores_in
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


class _InMemory:
    def __init__(self, known: Mapping[str, dict[bytes, bytes]]) -> None:
        self._known = defaultdict(dict, known)

    def computed(self, source: str) -> dict[bytes, bytes]:
        return dict(self._known[source])

    def add_computed(self, source: str, by_key: Mapping[bytes, bytes]) -> None:
        self._known[source] |= by_key


def can_learn(job: Job) -> bool:
    return any(isinstance(question, Choice | Values) for question in job.codebook.questions)


@work.as_one(PREPARING)
async def encode_rows(job: Job, answerer: Answerer, *, of_sample: int = 0) -> None:
    """Vectors are stored with the job, so only the first time waits for the encoder."""
    revisions, encoder = Revisions(job), (await answerer.ready_model()).encoder
    done, count = 0, min(job.progress.texts_done, of_sample or job.progress.texts_done)
    while missing := await asyncio.to_thread(
        revisions.without_vectors, encoder, ENCODED_AT_ONCE, of_sample=of_sample
    ):
        with work.running(ENCODING(done=f"{min(done, count):,}", count=f"{count:,}")):
            vectors = await encode(answerer.ask, list(missing.values()))
            by_id = dict(zip(missing, vectors, strict=True))
            await asyncio.to_thread(revisions.add_vectors, encoder, by_id)
        done += len(missing)


async def rescore(job: Job, answerer: Answerer, teacher: Teacher | None) -> Rescored:
    if not can_learn(job):
        raise InvalidInputError(messages.NOTHING_TO_LEARN())
    if teacher:
        lesson = await teacher.lesson()
        now, then = (
            {q.name: set(q.outcomes) for q in own.of_kind(Choice)}
            for own in (lesson.codebook, job.codebook)
        )
        if any(now[name] != labels for name, labels in then.items() if name in now):
            raise ConflictError(RUN_AGAIN())
    else:
        rows = await asyncio.to_thread(Revisions(job).corrected)
        kept = _InMemory(scores_in(job, rows))
        lesson, _ = await learn(answerer, job.codebook, examples_of(rows), kept)
    if not (lesson.gains or lesson.hints):
        raise InvalidInputError(messages.TOO_FEW_CORRECTIONS(count=MIN_EXAMPLES))
    await encode_rows(job, answerer)
    try:
        return await run_in_subprocess(WRITING_ANSWERS(), _rescore, job, lesson)
    finally:
        job.revision += 1


async def unlearn(job: Job) -> None:
    try:
        await run_in_subprocess(WRITING_ANSWERS(), Revisions(job).relearn, None)
    finally:
        job.revision += 1


def _rescore(job: Job, lesson: Lesson) -> Rescored:
    def predict(page: list[Embedded]) -> list[dict[str, Answer]]:
        vectors = np.array([unpacked(text.float16) for text in page])
        return lesson.improve([t.text for t in page], vectors, [t.answers.model for t in page])

    def shown(answers: Answers) -> str | None:
        found = replace(answers, person={}).findings(job.codebook)
        return "; ".join(sorted(value for _, name, value in found if value and name != "")) or None

    changed = (revisions := Revisions(job)).relearn(predict)
    changes = [
        Change(row, text, shown(Answers(own.model)), shown(own))
        for row, text, own in revisions.rows_of(list(changed), _CHANGES_LISTED)
    ]
    main = max(lesson.gains, key=lambda gain: gain.helped, default=Gain("", 0, 0, 0, 0, False, 0))
    helped, rows = main.helped or bool(changed), sum(changed.values())
    return Rescored(helped, main.tested, main.before, main.after, rows, changes, lesson.gains)
