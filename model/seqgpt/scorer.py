"""Plans for the tasks that need a model's scores, with the encoder's help where it is needed."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from seqgpt import messages
from seqgpt.encoder import Encoder
from seqgpt.errors import InvalidInputError, LoadError, UnreadableError
from seqgpt.requests import Classify, Embed, Extract, Request
from seqgpt.results import Embedding, Result
from seqgpt.tasks.classify import decide, plan_classify
from seqgpt.tasks.extract import plan_extract
from seqgpt.tasks.reference import Search, plan_reference
from seqgpt.tasks.shortlist import MANY_LABELS, plan_shortlisted
from seqgpt.tasks.steps import Plan, Reader


class Scorer:
    def __init__(self, reader: Reader, encoder: Encoder, search: Search | None) -> None:
        """With a `search`, labels and fields are answered by the makers' recipe."""
        self._reader = reader
        self._encoder = encoder
        self._search = search

    def may_load_encoder(self, request: Request) -> bool:
        """A quick guess at whether planning will wait for a download."""
        task = request.task
        if self._encoder.is_loaded or not isinstance(task, Classify | Embed):
            return False
        if isinstance(task, Embed) or (task.shortlist and len(task.labels) > MANY_LABELS):
            return True
        can_refuse = not self._reader.vocabulary.is_byte_level
        return can_refuse and not all(map(str.isascii, (*task.labels, *request.texts)))

    def prepare(
        self, task: Classify | Extract | Embed, texts: Sequence[str]
    ) -> Callable[[str], Plan]:
        if isinstance(task, Embed):
            vectors = dict(zip(texts, self._encoder.embed(texts).tolist(), strict=True))
            return lambda text: _known(Embedding(model=self._encoder.name, vector=vectors[text]))
        if isinstance(task, Extract):
            self._reader.check_names(task.fields)
        if self._search:
            return partial(plan_reference, self._reader, self._search, task)
        if isinstance(task, Extract):
            return partial(plan_extract, self._reader, task)
        return self._prepare_classify(task, texts)

    def _prepare_classify(self, task: Classify, texts: Sequence[str]) -> Callable[[str], Plan]:
        refusals = {text: error for text in texts if (error := self._refusal(task, text))}
        is_shortlisting = task.shortlist and len(task.labels) > MANY_LABELS
        alike: dict[str, dict[str, float]] = {}
        if helped := list(texts if is_shortlisting else refusals):
            with suppress(LoadError):  # the model manages alone, or refuses
                if all(map(self._encoder.knows, task.labels)):
                    alike = dict(zip(helped, self._encoder.weigh(helped, task.labels), strict=True))
        if not alike:
            self._reader.check_names(task.labels)

        def plan(text: str) -> Plan:
            if text in refusals:
                if text not in alike or not self._encoder.knows(text):
                    raise refusals[text]
                note = messages.BY_ENCODER(model=self._reader.name, encoder=self._encoder.name)
                return _known(replace(decide(task, alike[text], [note]), model=self._encoder.name))
            if text in alike:
                return plan_shortlisted(self._reader, task, text, alike[text])
            return plan_classify(self._reader, task, text)

        return plan

    def _refusal(self, task: Classify, text: str) -> InvalidInputError | None:
        try:
            self._reader.check_names(task.labels)
            self._reader.check_readable(text)
        except UnreadableError as error:
            return error
        return None


def _known(result: Result) -> Plan:
    return Plan([], lambda _: result, prompt_tokens=0)
