"""What a task needs to know about a model family."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from copy import copy
from functools import lru_cache
from typing import NamedTuple, Self

from seqgpt.codebook.limits import MAX_LABEL_CHARS
from seqgpt.decoding.grammar import Match, Rules
from seqgpt.decoding.label_trie import LabelTrie
from seqgpt.decoding.steps import Steps
from seqgpt.decoding.vocabulary import Tokens, Vocabulary
from seqgpt.text.words import is_unspaced

_MAX_SUBJECT_CHARS = 90


class Value(NamedTuple):
    """A field's value, as offsets into the model's answer."""

    field: str
    start: int
    end: int


class FieldWording:
    """How the fields of records are asked for."""

    def subject(self, field: str) -> str:
        """What to extract for the values with which records begin."""
        return field

    def about(self, field: str, first_field: str, value: str) -> str:
        """What to extract for one field of the record that begins with `value`."""
        if any(map(is_unspaced, field)):
            return f"{value[:_MAX_SUBJECT_CHARS]}的{field}是什么？"[-MAX_LABEL_CHARS:]
        return f"What is the {field[:_MAX_SUBJECT_CHARS]} of {value[:_MAX_SUBJECT_CHARS]}?"


class PromptFormat(FieldWording, ABC):
    default_context_tokens: int
    # What the model writes for a field that has no value.
    absent: str
    # The probability that this must have, unless a question says otherwise. With None the
    # likeliest token decides.
    absent_needs: float | None = None
    # A model that is asked for one field at a time gives the same words for several.
    asks_fields_apart = False
    # What may stand between two labels of one answer. Empty when the model names one label only.
    label_separators: tuple[str, ...] = ()

    # An option with which the model declines every label. Empty when it always chooses.
    no_label = ""

    # The question that `classify` puts, where a choice has its own.
    ask = ""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        # A file job asks with the same labels for every row, so tries are kept.
        self.label_trie = lru_cache(maxsize=64)(
            lambda labels: LabelTrie(
                vocabulary, labels, self.label_spellings, self.label_separators
            )
        )

    def asking(self, ask: str) -> Self:
        own = copy(self)
        own.ask = ask
        return own

    @abstractmethod
    def free(self, prompt: str) -> Tokens:
        """A prompt that the user wrote."""

    @abstractmethod
    def classify(self, text: str, labels: Sequence[str]) -> Tokens:
        """A prompt that the model answers with a label."""

    @abstractmethod
    def verify(self, text: str, label: str) -> tuple[Tokens, tuple[str, str]]:
        """A prompt on whether one label applies, and the answers for yes and for no."""

    @abstractmethod
    def yes_or_no(self, text: str, ask: str) -> tuple[Tokens, tuple[str, str]]:
        """Likewise, for a question in the user's words."""

    def fits(self, text: str, label: str) -> tuple[Tokens, tuple[str, str]]:
        """Likewise, on whether the label that has won a choice fits at all."""
        return self.verify(text, label)

    @abstractmethod
    def sentiment(self, text: str, label: str) -> tuple[Tokens, tuple[str, ...]]:
        """A prompt on how a text feels about a label, and the answers for `POLARITIES`."""

    def weigh_yes(self, prompt: Tokens, answers: tuple[str, str]) -> Steps[float]:
        """The probability of yes, for one of those prompts."""
        return (yield from self.label_trie(answers).weigh(prompt))[answers[0]]

    @abstractmethod
    def label_spellings(self, label: str) -> list[str]:
        """Ways in which the model may write a label, the usual one first."""

    @abstractmethod
    def group_fields(self, fields: Sequence[str]) -> list[tuple[str, ...]]:
        """The fields that are asked for together."""

    @abstractmethod
    def extract(self, text: str, fields: Sequence[str]) -> Tokens:
        """A prompt for one group of fields."""

    @abstractmethod
    def answer_rules(self, fields: Sequence[str], text: Match) -> Rules:
        """The grammar of a valid answer to `extract`."""

    @abstractmethod
    def parse(self, answer: str, fields: Sequence[str]) -> list[Value]:
        """The values in an answer to `extract`. Takes any string, valid or not."""


def names_in(answer: str, names: Collection[str]) -> list[re.Match[str]]:
    """Those that stand alone between a free answer's separators. Each is its match's group 1."""
    either = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return list(re.finditer(rf"(?:^|(?<=[\t\n，,;])) *({either}) *(?=[\t\n，,;]|$)", answer))


def trimmed(field: str, answer: str, start: int, end: int, absent: str) -> list[Value]:
    """The value in `answer[start:end]` without its padding, unless it is blank or `absent`."""
    raw = answer[start:end]
    value = raw.strip()
    start += len(raw) - len(raw.lstrip())
    return [Value(field, start, start + len(value))] if value and value != absent else []
