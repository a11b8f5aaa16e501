"""What a task needs to know about a remote model. Its prompts are strings, not tokens."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from seqgpt.codebook.questions import Values
from seqgpt.decoding.calls import Call
from seqgpt.formats.base import FieldWording
from seqgpt.formats.loose_json import Entry

# The shapes of control tokens: <|im_end|>, <｜User｜>, </s>, <start_of_turn>, [INST], [GEN].
_CONTROL = re.compile(r"<(?=[|｜]|[/\w:▁.|-]{1,40}>)|\[(?=/?[a-z]?[A-Z][A-Z_]+\d*\])")
_BREAK = "\N{ZERO WIDTH SPACE}"
# Few tokenizers make more tokens of a text than this, as long as it is words.
_TOKEN = re.compile(r" ?[A-Za-z][a-z]{0,3}|.", re.DOTALL)


class Choosing(NamedTuple):
    """A call that is answered with one of some options."""

    call: Call
    # What each option stands for, by the way in which the prompt has it.
    options: Mapping[str, str]


class RemoteFormat(FieldWording, ABC):
    # The most tokens of a text in which values are sought at once.
    window_tokens: int
    # Whether a character outside ASCII is one token. An unknown tokenizer may take one a byte.
    has_whole_characters = False

    def token_starts(self, text: str) -> list[int]:
        """An estimate, on the high side: the tokenizer is on the server."""
        starts = []
        for token in _TOKEN.finditer(text):
            is_one = self.has_whole_characters or token[0].isascii()
            starts += [token.start()] * (1 if is_one else len(token[0].encode()))
        return starts

    def count_tokens(self, text: str) -> int:
        return len(self.token_starts(text))

    def free(self, prompt: str) -> str:
        """A prompt that the user wrote."""
        return as_text(prompt)

    @abstractmethod
    def classify(self, text: str, labels: Sequence[str], ask: str) -> Choosing:
        """`ask` is the question that the labels answer, or ""."""

    @abstractmethod
    def yes_or_no(self, text: str, ask: str) -> Choosing:
        """Its options stand for `yes` and `no`."""

    @abstractmethod
    def fits(self, text: str, labels: Sequence[str], ask: str) -> Choosing:
        """Whether any of the labels fits, of which the first has won. The option "" says no."""

    @abstractmethod
    def sentiment(self, text: str, label: str) -> Choosing:
        """Its options stand for `POLARITIES`."""

    @abstractmethod
    def option_in(self, answer: str, options: Sequence[str]) -> Entry | None:
        """The one that an answer names, as the entry's value."""

    @abstractmethod
    def group_fields(self, fields: Sequence[str]) -> list[tuple[str, ...]]:
        """The fields that are asked for together."""

    @abstractmethod
    def extract(self, text: str, question: Values, fields: Sequence[str]) -> Call:
        """For one group of the question's fields."""

    @abstractmethod
    def values_in(self, answer: str, fields: Sequence[str]) -> list[Entry] | None:
        """Under their fields, or any other key that it made up. None if it is in no such form."""


def as_text(text: str) -> str:
    """A server would read a control token in a user's text as one, so each is broken."""
    return _CONTROL.sub(rf"\g<0>{_BREAK}", text)


def as_sent(written: str) -> str:
    """Undoes `as_text` in what a model has copied."""
    return re.sub(rf"(?<=[<\[]){_BREAK}", "", written)


def meant(written: str, names: Sequence[str]) -> str | None:
    """The name that was written. Its case may differ, as long as no other name could be meant."""
    written = as_sent(written).strip()
    if written in names:
        return written
    alike = [name for name in names if name.casefold() == written.casefold()]
    return alike[0] if len(alike) == 1 else None
