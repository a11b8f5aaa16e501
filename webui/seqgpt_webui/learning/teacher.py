"""Gets what a project's lesson needs from the encoder and the model, and keeps it up to date."""

import asyncio
import hashlib
import json
from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field, TypeAdapter

from seqgpt.codebook.answers import POLARITIES, Classification, Extraction, RecordList, Sentiment
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Feeling
from seqgpt.engine.request import Request
from seqgpt.engine.status import ModelInfo
from seqgpt.wording.phrase import WITH_CODES, Phrase
from seqgpt_webui import messages, work
from seqgpt_webui.evaluation.intervals import Floats
from seqgpt_webui.jobs.runner import Answerer, answer_texts
from seqgpt_webui.jobs.unreadable import answers_despite_language
from seqgpt_webui.learning.fields.document import Fields
from seqgpt_webui.learning.lesson import (
    MAX_FIELDS_TESTED,
    MAX_TESTED,
    MIN_EXAMPLES,
    Lesson,
    scores_of,
    teach,
    teach_fields,
    teaching,
    teaching_fields,
    teaching_sentiments,
    with_fields,
    with_sentiments,
    wordings,
)
from seqgpt_webui.learning.sentiments import Stated, ask_sentiment, passage_of, teach_sentiments
from seqgpt_webui.learning.vectors import (
    ENCODED_AT_ONCE,
    encode,
    encode_pooled,
    encode_words,
    in_small_lots,
    packed,
    unpacked,
)
from seqgpt_webui.store.computed import Gain, add_computed, note_lesson, read_computed
from seqgpt_webui.store.examples import Example, reading_examples
from seqgpt_webui.store.project import Project, ProjectState
from seqgpt_webui.subprocesses import run_in_learning_subprocess

if TYPE_CHECKING:
    from seqgpt_webui.learning.fields.extractor import Extractor

# The model's answer to fields, as it is kept.
FOUND: TypeAdapter[Extraction | RecordList] = TypeAdapter(
    Annotated[Extraction | RecordList, Field(discriminator="kind")]
)
# And its sentiment of one label. None where that is unknown.
FELT: TypeAdapter[Sentiment | None] = TypeAdapter(Sentiment | None)


def _in_lots_of(size: int, texts: Sequence[str]) -> list[slice]:
    return [slice(start, start + size) for start in range(0, len(texts), size)]


_TO_ENCODE, _TO_SCORE = partial(_in_lots_of, ENCODED_AT_ONCE), partial(_in_lots_of, 16)


def _words_source(model: ModelInfo) -> str:
    return f"{model.encoder} words"


def scores_source(model_identity: str | None, question: Choice | Fields | Feeling) -> str:
    """What the model's scores or values for a question are kept under."""
    asked = json.dumps([model_identity, question.without_groups().to_data()])
    return hashlib.sha256(asked.encode()).hexdigest()[:16]


def can_learn_fields(project: Project, asked: Codebook, names: Collection[str]) -> bool:
    """Whether it asks the questions of these names alike, and has enough examples. It blocks."""
    with reading_examples(project) as examples:
        settings, every = examples.state.settings, examples.all()
    wanted = [question for question in with_fields(asked) if question.name in names]
    return settings.learns and all(
        question in settings.codebook.questions and teaching_fields(question, every)
        for question in wanted
    )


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
        vectors: dict[tuple[bool, str], Floats] = {}
        scores: dict[str, Floats] = {}
        sources = [model.encoder, f"{model.encoder} pooled"]
        for question in codebook.of_kind(Choice):
            if not (used := await asyncio.to_thread(teaching, question, examples)):
                continue
            is_multi, names = question.multi_label, wordings(question)
            embed = partial(encode_pooled if is_multi else encode, self._answerer.ask)
            source = f"{model.encoder} pooled" if is_multi else model.encoder
            found = await self._computed(source, used, embed, messages.ENCODING, _TO_ENCODE)
            texts, found = [*names, *(e.text for e in used)], [*await embed(names), *found]
            vectors |= {(is_multi, t): unpacked(v) for t, v in zip(texts, found, strict=True)}
            sources.append(scores_source(model.identity, question))
            score = partial(self._score, question)
            tested = used[:MAX_TESTED]
            found = await self._computed(sources[-1], tested, score, messages.SCORING, _TO_SCORE)
            scores[question.name] = np.array(list(map(unpacked, found)))
        if scores:
            title = messages.LEARNING(count=f"{len(examples):,}")
            lesson = await run_in_learning_subprocess(
                title, teach, lesson, examples, vectors, scores
            )
        for question in with_sentiments(codebook):
            sources += await self._learn_sentiments(model, question, examples, lesson)
        for asked in with_fields(codebook):
            sources += [_words_source(model), scores_source(model.identity, asked)]
            if learnt := await self._learn_fields(model, asked, examples):
                lesson.extractors[asked.name] = learnt[0]
                lesson.gains.append(learnt[1])
        await asyncio.to_thread(note_lesson, self.project, state.revision, lesson.gains, sources)
        return lesson

    async def _learn_sentiments(
        self, model: ModelInfo, question: Choice, examples: list[Example], lesson: Lesson
    ) -> list[str]:
        """Adds to the lesson. Returns the sources of what it has computed."""
        used = await asyncio.to_thread(teaching_sentiments, question, examples)
        stated: dict[str, Stated] = {}  # a passage counts once, or it would vouch for itself
        vectors: dict[str, Floats] = {}
        sources = []
        for label in question.labels:
            feeling = Feeling.of(question, label)
            source = scores_source(model.identity, feeling)
            sources += [source, f"{source} passages"]
            given = [e for e in used if label in e.answers[question.name].sentiments]
            if given and len(used) >= MIN_EXAMPLES:
                for example, felt, vector in await self._felt(source, feeling, given):
                    passage = passage_of(example.text, felt)
                    polarity = example.answers[question.name].sentiments[label]
                    stated.setdefault(passage, Stated(passage, polarity, felt))
                    vectors[passage] = vector
        if len(stated) >= MIN_EXAMPLES:
            names = await encode(self._answerer.ask, POLARITIES)
            vectors |= dict(zip(POLARITIES, map(unpacked, names), strict=True))
            title = messages.LEARNING(count=f"{len(used):,}")
            learner, gain = await run_in_learning_subprocess(
                title, teach_sentiments, question, list(stated.values()), vectors
            )
            lesson.gains.append(gain)
            if learner.helps:
                lesson.of_sentiments[question.name] = learner
        return sources

    async def _felt(
        self, source: str, feeling: Feeling, examples: Sequence[Example]
    ) -> list[tuple[Example, Sentiment, Floats]]:
        """Those for which the model has a sentiment, each with it and with its passage's vector."""

        async def ask(texts: list[str]) -> list[bytes]:
            answers = await ask_sentiment(self._answerer.ask, feeling, texts)
            return [FELT.dump_json(answer.sentiments.get(feeling.about)) for answer in answers]

        async def embed(texts: list[str]) -> list[bytes]:
            return await encode(self._answerer.ask, [passage_of(t, felt[t]) for t in texts])

        found = await self._computed(source, examples, ask, messages.SCORING, _TO_SCORE)
        every = zip(examples, map(FELT.validate_json, found), strict=True)
        felt = {example.text: sentiment for example, sentiment in every if sentiment}
        known = [example for example in examples if example.text in felt]
        vectors = await self._computed(
            f"{source} passages", known, embed, messages.ENCODING, _TO_ENCODE
        )
        return [(e, felt[e.text], unpacked(v)) for e, v in zip(known, vectors, strict=True)]

    async def _learn_fields(
        self, model: ModelInfo, question: Fields, examples: list[Example]
    ) -> "tuple[Extractor, Gain] | None":
        used = await asyncio.to_thread(teaching_fields, question, examples)
        embed = partial(encode_words, self._answerer.ask)
        found = await self._computed(
            _words_source(model), used, embed, messages.ENCODING, in_small_lots
        )
        vectors = {example.key: words for example, words in zip(used, found, strict=True) if words}
        if len(vectors) < MIN_EXAMPLES:
            return None
        tested = [example for example in used if example.key in vectors][:MAX_FIELDS_TESTED]
        source, extract = scores_source(model.identity, question), partial(self._extract, question)
        found = await self._computed(source, tested, extract, messages.SCORING, _TO_SCORE)
        of_model = {e.key: FOUND.validate_json(x) for e, x in zip(tested, found, strict=True)}
        title = messages.LEARNING(count=f"{len(vectors):,}")
        return await run_in_learning_subprocess(
            title, teach_fields, question, examples, vectors, of_model
        )

    async def _computed(
        self,
        source: str,
        examples: Sequence[Example],
        compute: Callable[[list[str]], Awaitable[list[bytes]]],
        title: Phrase,
        lots: Callable[[Sequence[str]], Iterable[slice]],
    ) -> list[bytes]:
        """For each example what `source` makes of it, computed only where that is not kept."""
        kept = await asyncio.to_thread(read_computed, self.project, source)
        missing = sorted((e for e in examples if e.key not in kept), key=lambda e: len(e.text))
        for lot in lots([example.text for example in missing]):
            with work.running(title(done=f"{lot.start:,}", count=f"{len(missing):,}")):
                some = missing[lot]
                found = await compute([example.text for example in some])
                new = {example.key: data for example, data in zip(some, found, strict=True)}
                await asyncio.to_thread(add_computed, self.project, source, new)
            kept |= new
        return [kept[example.key] for example in examples]

    async def _score(self, question: Choice, texts: list[str]) -> list[bytes]:
        of_labels = Codebook((replace(question, sentiment=False),))
        found = await answer_texts(self._answerer, of_labels, texts)
        answers = (by_question[question.name] for by_question in found)
        return [packed(scores_of(question, a)) for a in answers if isinstance(a, Classification)]

    async def _extract(self, question: Fields, texts: list[str]) -> list[bytes]:
        found = []
        for request in Request.split(question, texts, origin="job"):
            found += await answers_despite_language(self._answerer.ask, request)
        answers = (by_question[question.name] for by_question in found)
        return [
            FOUND.dump_json(a, context=WITH_CODES)
            for a in answers
            if isinstance(a, Extraction | RecordList)
        ]
