"""A project stands in for the model: it answers from memory, then by learning, then with it."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from seqgpt.codebook.answers import Answer
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Question
from seqgpt.engine.request import Reply, Request, check_text
from seqgpt.errors import InvalidInputError, LoadError
from seqgpt.wording import messages
from seqgpt_webui.jobs.unreadable import answers_despite_language
from seqgpt_webui.learning.extracting import Extracting
from seqgpt_webui.learning.lesson import Lesson, with_sentiments
from seqgpt_webui.learning.lesson_file import lesson_from_bytes, lesson_to_bytes
from seqgpt_webui.learning.sentiments import Completing
from seqgpt_webui.learning.teacher import Teacher
from seqgpt_webui.learning.vectors import Send, encode, encode_pooled, unpacked
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.examples import reading_examples
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.keys import key_of
from seqgpt_webui.store.rows import Rows

# By the text, and then by the question's name.
ByText = dict[str, dict[str, Answer]]


class ProjectAnswering:
    """It keeps the lesson that it begins with, so all of its texts get the same."""

    def __init__(self, teacher: Teacher, send: Send, *, may_skip: bool = False) -> None:
        """With `may_skip`, the model is left out where the project's settings allow that."""
        self._teacher, self._project, self._send = teacher, teacher.project, send
        self._may_skip = may_skip
        self._lesson: Lesson | None = None

    async def __call__(self, request: Request) -> list[Answers]:
        lesson = self._lesson = self._lesson or await self._first_lesson(request.codebook)
        skips = self._may_skip and self._project.settings.skips
        texts = list(dict.fromkeys(request.texts))
        remembered = await asyncio.to_thread(self._recall, request.codebook, texts)
        found = {text: Answers(person=remembered.get(text, {})) for text in texts}

        wanted = len(request.codebook.questions)
        is_learning = lesson.learners or lesson.extractors
        left = [
            t for t in texts if is_learning and len(found[t].person) < wanted and _is_readable(t)
        ]

        async def in_its_lane(embedding: Request) -> Reply:
            return await self._send(replace(embedding, origin=request.origin))

        extracting, of_labels = Extracting(lesson, in_its_lane), []
        for is_multi in (False, True):
            part = lesson.for_labels(is_multi=is_multi)
            if left and any(learner.helps or skips for learner in part.learners.values()):
                encoded = await (encode_pooled if is_multi else encode)(in_its_lane, left)
                of_labels.append((part, np.array(list(map(unpacked, encoded)))))
        if left and skips:
            for part, vectors in of_labels:
                _add_learned(found, left, await asyncio.to_thread(part.alone, left, vectors))
            _add_learned(found, left, await extracting.alone(left))
        await self._ask_model(request, found, may_learn=bool(lesson.extractors))
        of_model = [found[text].model for text in left]
        for part, vectors in of_labels:
            _add_learned(
                found, left, await asyncio.to_thread(part.improve, left, vectors, of_model)
            )
        _add_learned(found, left, await extracting.improve(left, of_model))
        for question in with_sentiments(request.codebook):
            completing = Completing(question, lesson.of_sentiments.get(question.name), in_its_lane)
            await completing.complete(texts, [found[text] for text in texts])
        return [found[text] for text in request.texts]

    async def _first_lesson(self, asked: Codebook) -> Lesson:
        """Only for the questions that the project still asks in the same words."""
        lesson = Lesson(asked)
        if self._project.settings.learns:
            try:
                lesson = await self._teacher.lesson()
            except LoadError as error:
                # With `--encoder none` nothing was ever learnt, and a project still remembers.
                if not messages.ENCODER_OFF.matches(error.message):
                    raise
        taught, wanted = lesson.codebook.without_groups(), asked.without_groups()
        same = {q.name for q in taught.questions if q in wanted.questions}
        return replace(
            lesson,
            codebook=asked,
            learners={name: learner for name, learner in lesson.learners.items() if name in same},
            extractors={name: found for name, found in lesson.extractors.items() if name in same},
            of_sentiments={n: found for n, found in lesson.of_sentiments.items() if n in same},
        )

    def _recall(self, codebook: Codebook, texts: Sequence[str]) -> ByText:
        keys = {text: key_of(text) for text in texts}
        with reading_examples(self._project) as examples:
            found = examples.with_keys(set(keys.values()))
        return {t: found[key].answers_to(codebook, t) for t, key in keys.items() if key in found}

    async def _ask_model(
        self, request: Request, found: dict[str, Answers], *, may_learn: bool
    ) -> None:
        """Each text is asked only what it has no answer to yet."""
        by_questions: dict[tuple[Question, ...], list[str]] = defaultdict(list)
        for text, answers in found.items():
            still_open = (q for q in request.codebook.questions if _is_open(q, answers))
            by_questions[tuple(still_open)].append(text)
        by_questions.pop((), None)
        for questions, texts in by_questions.items():
            some = replace(request, codebook=Codebook(questions), texts=tuple(texts))
            if may_learn or request.origin == "job":
                results = await answers_despite_language(self._send, some)
            else:
                results = (await self._send(some)).results
            for text, of_model in zip(texts, results, strict=True):
                found[text].model.update(of_model)


class JobAnswering(ProjectAnswering):
    """The job keeps the lesson, so that a pause or a restart does not change it."""

    def __init__(self, job: Job, teacher: Teacher, send: Send) -> None:
        super().__init__(teacher, send, may_skip=True)
        self._job = job

    async def _first_lesson(self, asked: Codebook) -> Lesson:
        kept = await asyncio.to_thread(self._job.kept_lesson)
        if kept and (lesson := await asyncio.to_thread(lesson_from_bytes, kept, asked)):
            return lesson
        lesson = await super()._first_lesson(asked)
        await asyncio.to_thread(lambda: self._job.keep_lesson(lesson_to_bytes(lesson)))
        return lesson

    def _recall(self, codebook: Codebook, texts: Sequence[str]) -> ByText:
        if self._job.progress.texts_to_retry:  # it is the model's answer that is missing
            return {}
        return super()._recall(Rows(self._job).codebook, texts)


def _is_open(question: Question, answers: Answers) -> bool:
    """A person's labels may still lack their sentiments."""
    if isinstance(question, Choice) and question.sentiment and question.name in answers.person:
        given = answers.best(question)
        return any(x != question.none and x not in given.sentiments for x in given.labels)
    return answers.find(question.name) is None


def _add_learned(
    found: dict[str, Answers], texts: Sequence[str], learned: Sequence[dict[str, Answer]]
) -> None:
    for text, answers in zip(texts, learned, strict=True):
        found[text].learned.update(
            {n: a for n, a in answers.items() if n not in found[text].person}
        )


def _is_readable(text: str) -> bool:
    try:
        check_text(text)
    except InvalidInputError:
        return False
    return True
