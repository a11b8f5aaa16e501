"""Gets what a project's lesson needs from the encoder and the model, and keeps it up to date."""

import asyncio
import hashlib
import json
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

import numpy as np

from seqgpt.codebook.answers import Classification
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Values
from seqgpt.engine.status import ModelInfo
from seqgpt.wording.phrase import Phrase
from seqgpt_webui import messages, work
from seqgpt_webui.evaluation.intervals import Floats
from seqgpt_webui.jobs.runner import Answerer, answer_texts
from seqgpt_webui.learning.lesson import MAX_TESTED, Lesson, scores_of, teach, teaching, wordings
from seqgpt_webui.learning.vectors import ENCODED_AT_ONCE, encode, packed, unpacked
from seqgpt_webui.store.computed import add_computed, note_lesson, read_computed
from seqgpt_webui.store.examples import Example, reading_examples
from seqgpt_webui.store.project import Project, ProjectState
from seqgpt_webui.subprocesses import run_in_subprocess

_SCORED_AT_ONCE = 16


def scores_source(model_identity: str | None, question: Choice) -> str:
    """What the model's scores for a question are kept under."""
    asked = json.dumps([model_identity, question.to_data()])
    return hashlib.sha256(asked.encode()).hexdigest()[:16]


class Teacher:
    """A lesson is never stored in a project, only what it is computed from."""

    def __init__(self, project: Project, answerer: Answerer) -> None:
        self.project, self._answerer = project, answerer
        self._lock = asyncio.Lock()
        # With the project's revision and the model's identity.
        self._kept: tuple[Lesson, int, str] | None = None

    async def lesson(self) -> Lesson:
        async with self._lock:
            model = await self._answerer.ready_model()
            revision = (await asyncio.to_thread(self.project.current)).revision
            if self._kept is None or self._kept[1:] != (revision, model.identity):
                state, examples = await asyncio.to_thread(self._read)
                with work.running(messages.PREPARING()):
                    lesson = await self._learn(model, state, examples)
                self._kept = (lesson, state.revision, model.identity)
            return self._kept[0]

    def _read(self) -> tuple[ProjectState, list[Example]]:
        with reading_examples(self.project) as examples:
            return examples.state, examples.all()

    async def _learn(
        self, model: ModelInfo, state: ProjectState, examples: list[Example]
    ) -> Lesson:
        """Stopping it loses little."""
        codebook = state.settings.codebook
        lesson = Lesson(codebook, model.encoder)
        vectors: dict[str, Floats] = {}
        scores: dict[str, Floats] = {}
        sources = [model.encoder]
        embed = partial(encode, self._answerer.ask)
        for question in codebook.of_kind(Choice):
            if not (used := await asyncio.to_thread(teaching, question, examples)):
                continue
            names = wordings(question)
            vectors |= zip(names, map(unpacked, await embed(names)), strict=True)
            found = await self._computed(
                model.encoder, used, embed, messages.ENCODING, ENCODED_AT_ONCE
            )
            vectors |= zip((example.text for example in used), found, strict=True)
            sources.append(scores_source(model.identity, question))
            score = partial(self._score, question)
            found = await self._computed(
                sources[-1], used[:MAX_TESTED], score, messages.SCORING, _SCORED_AT_ONCE
            )
            scores[question.name] = np.array(found)
        has_fields = bool(codebook.of_kind(Values))
        if scores or (examples and has_fields):
            title = messages.LEARNING(count=f"{len(examples):,}")
            lesson = await run_in_subprocess(title, teach, lesson, examples, vectors, scores)
        await asyncio.to_thread(note_lesson, self.project, state.revision, lesson.gains, sources)
        return lesson

    async def _computed(
        self,
        source: str,
        examples: Sequence[Example],
        compute: Callable[[list[str]], Awaitable[list[bytes]]],
        title: Phrase,
        at_once: int,
    ) -> list[Floats]:
        """For each example what `source` makes of it, computed only where that is not kept."""
        kept = await asyncio.to_thread(read_computed, self.project, source)
        missing = sorted((e for e in examples if e.key not in kept), key=lambda e: len(e.text))
        for start in range(0, len(missing), at_once):
            with work.running(title(done=f"{start:,}", count=f"{len(missing):,}")):
                some = missing[start : start + at_once]
                found = await compute([example.text for example in some])
                new = {example.key: data for example, data in zip(some, found, strict=True)}
                await asyncio.to_thread(add_computed, self.project, source, new)
            kept |= new
        return [unpacked(kept[example.key]) for example in examples]

    async def _score(self, question: Choice, texts: list[str]) -> list[bytes]:
        found = await answer_texts(self._answerer, Codebook((question,)), texts)
        answers = (by_question[question.name] for by_question in found)
        return [packed(scores_of(question, a)) for a in answers if isinstance(a, Classification)]
