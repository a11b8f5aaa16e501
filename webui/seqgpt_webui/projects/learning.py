"""Gets what a lesson needs from the encoder and the model, and answers with what was learnt."""

import asyncio
import hashlib
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from typing import Any, Protocol

import numpy as np

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Embed, Values
from seqgpt.engine.request import Reply, Request, check_text
from seqgpt.errors import InvalidInputError, LoadError
from seqgpt.wording.phrase import Phrase
from seqgpt_webui import messages, work
from seqgpt_webui.evaluation.intervals import Floats
from seqgpt_webui.jobs.answers import Answers, checked_questions
from seqgpt_webui.jobs.runner import Answerer, Answering, answer_texts
from seqgpt_webui.projects.examples import Example
from seqgpt_webui.projects.lesson import (
    MAX_TESTED,
    Lesson,
    as_answer,
    scores_of,
    teach,
    teaching,
    wordings,
)
from seqgpt_webui.projects.project import Project
from seqgpt_webui.subprocesses import run_in_subprocess

EMBED = Codebook((Embed(),))
ENCODED_AT_ONCE, _SCORED_AT_ONCE = 128, 16
# The encoder's time goes with the length, and the opening of a text says enough.
_ENCODED_CHARS = 1_000

Send = Callable[[Request], Awaitable[Reply]]


class Kept(Protocol):
    """Where vectors and scores are kept, by their source and their example's key."""

    def computed(self, source: str) -> dict[bytes, bytes]: ...
    def add_computed(self, source: str, by_key: Mapping[bytes, bytes]) -> None: ...


def packed(numbers: Any) -> bytes:
    return np.array(numbers, "<f2").tobytes()


def unpacked(data: bytes) -> Floats:
    return np.frombuffer(data, "<f2").astype(np.float32)


def scores_source(model_identity: str | None, question: Choice) -> str:
    return hashlib.sha256(f"{model_identity} {question!r}".encode()).hexdigest()[:16]


async def encode(send: Send, texts: Sequence[str]) -> list[bytes]:
    """Packed vectors. That of a blank text is empty."""
    cut = [text.strip()[:_ENCODED_CHARS] for text in texts]
    requests = Request.split(EMBED, cut, origin="job", use_cache=False)
    return [packed(own.vector) for request in requests for own in (await send(request)).answers]


@work.as_one(messages.PREPARING)
async def learn(
    answerer: Answerer, codebook: Codebook, examples: Sequence[Example], kept: Kept
) -> tuple[Lesson, list[str]]:
    """The lesson, and the sources in `kept` that it used. Stopping it loses little."""
    model = await answerer.ready_model()
    vectors: dict[str, Floats] = {}
    scores: dict[str, Floats] = {}
    sources = [model.encoder]

    async def filled(
        source: str, used: Sequence[Example], title: Phrase, at_once: int, compute: Any
    ) -> list[Floats]:
        have = await asyncio.to_thread(kept.computed, source)
        missing = sorted((e for e in used if e.key not in have), key=lambda e: len(e.text))
        for start in range(0, len(missing), at_once):
            with work.running(title(done=f"{start:,}", count=f"{len(missing):,}")):
                some = missing[start : start + at_once]
                found = await compute([example.text for example in some])
                new = {example.key: own for example, own in zip(some, found, strict=True)}
                await asyncio.to_thread(kept.add_computed, source, new)
            have |= new
        return [unpacked(have[example.key]) for example in used]

    async def score(question: Choice, texts: list[str]) -> list[bytes]:
        found: Any = await answer_texts(answerer, Codebook((question,)), texts)
        return [packed(scores_of(question, own[question.name])) for own in found]

    embed = partial(encode, answerer.ask)
    for question in codebook.of_kind(Choice):
        if used := await asyncio.to_thread(teaching, question, examples):
            names = wordings(question)
            vectors |= zip(names, map(unpacked, await embed(names)), strict=True)
            found = await filled(model.encoder, used, messages.ENCODING, ENCODED_AT_ONCE, embed)
            vectors |= zip((example.text for example in used), found, strict=True)
            sources.append(source := scores_source(model.identity, question))
            scoring = (messages.SCORING, _SCORED_AT_ONCE, partial(score, question))
            scores[question.name] = np.array(await filled(source, used[:MAX_TESTED], *scoring))
    lesson = Lesson(codebook, model.encoder)
    has_fields = bool(codebook.of_kind(Values))
    if scores or (examples and has_fields):
        title = messages.LEARNING(count=f"{len(examples):,}")
        lesson = await run_in_subprocess(title, teach, lesson, examples, vectors, scores)
    return lesson, sources


class Teacher:
    """Keeps a project's lesson up to date with its examples, its codebook and the model."""

    def __init__(self, project: Project, answerer: Answerer) -> None:
        self._project, self._answerer = project, answerer
        self._lock = asyncio.Lock()
        self._kept: tuple[object, Lesson] | None = None

    async def lesson(self) -> Lesson:
        project = self._project
        async with self._lock:
            revision = await asyncio.to_thread(project.revision)
            state = (revision, (await self._answerer.ready_model()).identity)
            if self._kept is None or self._kept[0] != state:
                examples = list((await asyncio.to_thread(project.examples)).values())
                lesson, sources = await learn(
                    self._answerer, project.about.codebook, examples, project
                )
                gains = list(map(asdict, lesson.gains))
                await asyncio.to_thread(project.note_lesson, revision, gains, sources)
                self._kept = (state, lesson)
            return self._kept[1]

    def answering(self, send: Send, *, is_job: bool = False) -> Answering:
        """It keeps the lesson that it begins with, so all of a job's rows get the same."""
        begun: list[Lesson] = []

        async def answer(request: Request) -> list[Answers]:
            about = self._project.about
            if not begun:
                lesson = Lesson(request.codebook)
                with suppress(LoadError):  # with no encoder a project still remembers
                    lesson = await self.lesson() if about.learns else lesson
                asked = [q for q in lesson.codebook.questions if q in request.codebook.questions]
                begun.append(
                    replace(lesson, codebook=Codebook(tuple(asked)))
                    if asked
                    else Lesson(request.codebook)
                )
            return await _answer(self._project, begun[0], request, send, is_job and about.skips)

        return answer


async def _answer(
    project: Project, lesson: Lesson, request: Request, send: Send, skips: bool
) -> list[Answers]:
    """From memory, then from learning alone, and the rest from the model with learning's help."""
    questions, texts = request.codebook.questions, list(dict.fromkeys(request.texts))
    recalled = await asyncio.to_thread(project.recall, texts)
    given: dict[str, dict[str, Any]] = {text: {} for text in texts}
    for text, example in recalled.items():
        own = ((q, example.answer(q)) for q in checked_questions(request.codebook))
        given[text] = {q.name: as_answer(q, text, answer) for q, answer in own if answer}
    left = [text for text in texts if len(given[text]) < len(questions) and _is_readable(text)]
    vectors = np.zeros((len(left), 0), np.float32)
    if left and any(learner.helps or skips for learner in lesson.learners.values()):

        async def as_asked(embedding: Request) -> Reply:
            return await send(replace(embedding, origin=request.origin))

        vectors = np.array(list(map(unpacked, await encode(as_asked, left))))
    if left and skips:
        for text, sure in zip(
            left, await asyncio.to_thread(lesson.alone, left, vectors), strict=True
        ):
            given[text] = sure | given[text]
    by_questions = defaultdict(list)
    for text in texts:
        by_questions[tuple(q for q in questions if q.name not in given[text])].append(text)
    said: dict[str, dict[str, Any]] = {text: {} for text in texts}
    for asked, some in by_questions.items():
        if asked:
            reply = await send(replace(request, codebook=Codebook(asked), texts=tuple(some)))
            said |= zip(some, reply.results, strict=True)
    better = await asyncio.to_thread(lesson.improve, left, vectors, [said[text] for text in left])
    given |= {text: own | given[text] for text, own in zip(left, better, strict=True)}
    return [Answers(said[text], given[text]) for text in request.texts]


def _is_readable(text: str) -> bool:
    try:
        check_text(text)
    except InvalidInputError:
        return False
    return True
