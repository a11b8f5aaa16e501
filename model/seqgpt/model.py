"""The library's front door."""

import copy
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast, overload

from seqgpt.codebook.answers import Answer, Classification, Extraction, Generation, Translation
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.limits import DEFAULT_NEW_TOKENS
from seqgpt.codebook.names import strings
from seqgpt.codebook.questions import Choice, Generate, Question, Translate, Values
from seqgpt.engine.request import Request
from seqgpt.errors import InvalidInputError
from seqgpt.loading.options import DEFAULT_ENCODER, Decoding, Device, Hub, Options, Precision
from seqgpt.results import Results

if TYPE_CHECKING:
    from seqgpt.engine.engine import Engine

# A string is itself a sequence of strings, so the overloads name the containers.
Texts = list[str] | tuple[str, ...]
# Labels or fields: as typed, as a list, or as a codebook's map.
Names = str | Sequence[str] | Mapping[str, Any]


class Model:
    """A loaded model. Calls from several threads share passes. Get one from `load`."""

    def __init__(self, engine: "Engine") -> None:
        self._engine = engine

    @property
    def name(self) -> str:
        """The hub id or folder that really answers."""
        return self._engine.info.name

    @property
    def fallback(self) -> bool:
        """Whether another model stands in because SeqGPT could not be had."""
        return bool(self._engine.info.fallback_notice)

    @overload
    def analyze(self, text: str, codebook: Codebook | str) -> dict[str, Answer]: ...
    @overload
    def analyze(self, text: Texts, codebook: Codebook | str) -> Results[dict[str, Answer]]: ...
    def analyze(self, text: str | Texts, codebook: Codebook | str) -> Any:
        """Each text's answers, by the questions' names. A service also takes a project's id."""
        if isinstance(text, str):
            return self._results(codebook, text)[0]
        values = codebook.of_kind(Values) if isinstance(codebook, Codebook) else ()
        fields = {name: kind for question in values for name, kind in question.field_types.items()}
        return Results(self._results(codebook, strings(text, "text")), _index_of(text), fields)

    @overload
    def classify(
        self,
        text: str,
        labels: Names,
        *,
        multi_label: bool = False,
        min_confidence: float | None = None,
        shortlist: bool = True,
        sentiment: bool = False,
    ) -> Classification: ...
    @overload
    def classify(
        self,
        text: Texts,
        labels: Names,
        *,
        multi_label: bool = False,
        min_confidence: float | None = None,
        shortlist: bool = True,
        sentiment: bool = False,
    ) -> Results[Classification]: ...
    def classify(
        self,
        text: str | Texts,
        labels: Names,
        *,
        multi_label: bool = False,
        min_confidence: float | None = None,
        shortlist: bool = True,
        sentiment: bool = False,
    ) -> Any:
        """Choose among `labels`. Under `min_confidence` the result's label is None.

        With `sentiment`, each chosen label gets one in the result's `sentiments`.
        """
        question = Choice(
            cast(Any, labels), multi_label, min_confidence, shortlist, sentiment=sentiment
        )
        return self._answer(question, text)

    @overload
    def extract(
        self, text: str, fields: Names, *, absent_threshold: float | None = None, locale: str = ""
    ) -> Extraction: ...
    @overload
    def extract(
        self, text: Texts, fields: Names, *, absent_threshold: float | None = None, locale: str = ""
    ) -> Results[Extraction]: ...
    def extract(
        self,
        text: str | Texts,
        fields: Names,
        *,
        absent_threshold: float | None = None,
        locale: str = "",
    ) -> Any:
        """Find each field's values as spans of the text. A higher `absent_threshold` finds more."""
        return self._answer(Values(cast(Any, fields), absent_threshold, locale), text)

    @overload
    def generate(self, prompt: str, *, max_new_tokens: int = ...) -> Generation: ...
    @overload
    def generate(self, prompt: Texts, *, max_new_tokens: int = ...) -> Results[Generation]: ...
    def generate(self, prompt: str | Texts, *, max_new_tokens: int = DEFAULT_NEW_TOKENS) -> Any:
        """Continue a prompt greedily."""
        return self._answer(Generate(max_new_tokens), prompt)

    @overload
    def translate(self, text: str, target: str, *, source: str = "auto") -> Translation: ...
    @overload
    def translate(
        self, text: Texts, target: str, *, source: str = "auto"
    ) -> Results[Translation]: ...
    def translate(self, text: str | Texts, target: str, *, source: str = "auto") -> Any:
        """Translate, if the model can. Languages are codes such as `de`, or names."""
        return self._answer(Translate(target, source), text)

    def close(self) -> None:
        """Stop the model's threads. Its memory is freed with the last reference to it."""
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _answer(self, question: Question, text: str | Texts) -> Any:
        found = self.analyze(text, Codebook((question,)))
        return found.of_one(question.name) if isinstance(found, Results) else found[question.name]

    def _results(self, asked: Codebook | str, texts: str | list[str]) -> list[dict[str, Answer]]:
        if not isinstance(asked, Codebook):
            raise InvalidInputError("Give a Codebook. A project's id needs seqgpt.connect().")
        requests = (
            [Request.of(asked, texts)] if isinstance(texts, str) else Request.split(asked, texts)
        )
        return [answers for request in requests for answers in self._served(request)]

    def _served(self, request: Request) -> list[dict[str, Answer]]:
        future = self._engine.submit(request)
        try:
            # Copies, because the engine's cache holds the same objects.
            return [copy.deepcopy(result) for result in future.result().reply.results]
        finally:
            future.cancel()  # Ctrl-C stops the work too


def _index_of(texts: object) -> Any:
    """Of a column of pandas."""
    return index if not callable(index := getattr(texts, "index", None)) else None


def load(
    model: str | Path | None = None,
    *,
    fallback: bool = True,
    encoder: str | Path = DEFAULT_ENCODER,
    source: Hub = "huggingface",
    device: Device = "auto",
    precision: Precision = "full",
    decoding: Decoding = "fast",
    threads: int | None = None,
    context_tokens: int | None = None,
) -> Model:
    """Load SeqGPT-560M, or the hub id or folder given.

    When no model is named and SeqGPT cannot be had, flan-t5-base stands in, with a logged warning,
    unless `fallback` is False.
    """
    from seqgpt.loading.loader import load_engine

    options = Options(
        model=None if model is None else str(model),
        fallback=fallback,
        encoder=str(encoder),
        source=source,
        device=device,
        precision=precision,
        decoding=decoding,
        threads=threads,
        context_tokens=context_tokens,
    )
    return Model(load_engine(options))
