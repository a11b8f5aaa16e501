"""A lesson's answers to the questions that have fields, for some texts."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from seqgpt.codebook.answers import Answer
from seqgpt_webui.jobs.unreadable import is_unreadable
from seqgpt_webui.learning.fields.document import Document
from seqgpt_webui.learning.fields.known import is_learnable
from seqgpt_webui.learning.lesson import Lesson, with_fields
from seqgpt_webui.learning.vectors import Send, encode_words, in_small_lots

if TYPE_CHECKING:
    from seqgpt_webui.learning.fields.candidates import Candidate


class Extracting:
    """Each text's words are encoded and tagged once, and only when that is needed."""

    def __init__(self, lesson: Lesson, send: Send) -> None:
        self._encoder, self._send = lesson.encoder, send
        questions = (q for q in with_fields(lesson.codebook) if q.name in lesson.extractors)
        self._learnt = [(question, lesson.extractors[question.name]) for question in questions]
        # By the text and the question's name. Empty for a text that cannot be tagged.
        self._tagged: dict[str, dict[str, list[Candidate]]] = {}

    async def alone(self, texts: Sequence[str]) -> list[dict[str, Answer]]:
        """For each text, the answers that are sure enough without the model."""
        may_skip = [pair for pair in self._learnt if pair[1].alone_from <= 1]

        def sure_answers(text: str) -> dict[str, Answer]:
            answers = {}
            for question, extractor in may_skip if self._tagged.get(text) else ():
                answer, certainty = extractor.alone(question, self._tagged[text][question.name])
                if certainty >= extractor.alone_from:
                    answers[question.name] = replace(answer, model=self._encoder)
            return answers

        await self._tag(texts if may_skip else [])
        return await asyncio.to_thread(lambda: list(map(sure_answers, texts)))

    async def improve(
        self, texts: Sequence[str], of_model: Sequence[Mapping[str, Answer]]
    ) -> list[dict[str, Answer]]:
        """For each text, the answers that replace the model's, or that it has not given."""

        def is_wanted(answers: Mapping[str, Answer]) -> bool:
            given = (
                (answers.get(question.name), extractor) for question, extractor in self._learnt
            )
            return any(
                extractor.helps or (answer and any(map(is_unreadable, answer.warnings)))
                for answer, extractor in given
            )

        def better_answers(text: str, answers: Mapping[str, Answer]) -> dict[str, Answer]:
            better = {}
            for question, extractor in self._learnt if self._tagged.get(text) else ():
                given = answers.get(question.name)
                tagged = self._tagged[text][question.name]
                if (given or extractor.helps) and (
                    answer := extractor.improve(question, tagged, given)
                ):
                    model = given.model if given and given.answered else self._encoder
                    better[question.name] = replace(answer, model=model)
            return better

        await self._tag(
            [text for text, answers in zip(texts, of_model, strict=True) if is_wanted(answers)]
        )
        return await asyncio.to_thread(lambda: list(map(better_answers, texts, of_model)))

    async def _tag(self, texts: Sequence[str]) -> None:
        new = [
            text for text in dict.fromkeys(texts) if text not in self._tagged and is_learnable(text)
        ]
        for lot in in_small_lots(new):
            vectors = await encode_words(self._send, new[lot])
            await asyncio.to_thread(self._propose, new[lot], vectors)

    def _propose(self, texts: Sequence[str], vectors: Sequence[bytes]) -> None:
        for text, encoded in zip(texts, vectors, strict=True):
            document, learnt = Document(text, encoded), self._learnt if encoded else []
            self._tagged[text] = {q.name: extractor.propose(q, document) for q, extractor in learnt}
