"""What every task is given, and what it makes of a text."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import zip_longest
from typing import Any

from seqgpt.codebook.answers import Answer
from seqgpt.decoding.steps import Part, together
from seqgpt.decoding.vocabulary import Vocabulary
from seqgpt.errors import InvalidInputError, UnreadableError
from seqgpt.formats.base import PromptFormat
from seqgpt.text.windows import Window, split_windows
from seqgpt.wording import messages

# Texts that say nothing. What a model makes of them is its lean.
EMPTY_TEXTS = ("N/A", "No comment.", "[text]")
# A window may take a few more tokens in its prompt than it did inside the whole text.
_RETOKENIZING_MARGIN = 8
_MIN_WINDOW_TOKENS = 16
# Above this share of unknown letters an answer would be a guess.
_MAX_UNKNOWN_SHARE = 0.1


@dataclass(frozen=True)
class Plan:
    """The work for one text: independent parts, and how their outputs become an answer."""

    parts: Sequence[Part]
    # It may also give the plan for what follows.
    merge: Callable[[list[Any]], "Answer | Plan"]
    prompt_tokens: int

    def then(self, step: Callable[[Any], "Answer | Plan"]) -> "Plan":
        """`step` gets the answer, after any plans that lead to it."""

        def merge(outputs: list[Any]) -> Answer | Plan:
            result = self.merge(outputs)
            return result.then(step) if isinstance(result, Plan) else step(result)

        return replace(self, merge=merge)

    @classmethod
    def of_all(cls, plans: Sequence["Plan"], merge: Callable[[list[Any]], Answer]) -> "Plan":
        """Plans of one step over one text. Their parts for the same window share its tokens."""
        abreast: Iterable[Any] = zip_longest(*(plan.parts for plan in plans))
        windows = [[(n, part) for n, part in enumerate(own) if part] for own in abreast]

        def merge_each(outputs: list[list[Any]]) -> Answer:
            own: list[list[Any]] = [[] for _ in plans]
            for window, results in zip(windows, outputs, strict=True):
                for (n, _), result in zip(window, results, strict=True):
                    own[n].append(result)
            return merge([plan.merge(results) for plan, results in zip(plans, own, strict=True)])

        parts = [together([part for _, part in window]) for window in windows]
        return cls(parts, merge_each, sum(plan.prompt_tokens for plan in plans))


@dataclass(frozen=True)
class Weighed:
    """What a model made of some options."""

    # Empty when its answer was none of them.
    shares: dict[str, float]
    # Otherwise the shares are only votes, which must not reach an answer as scores.
    is_scored: bool = True
    notes: Sequence[str] = ()

    @classmethod
    def of(cls, shares: dict[str, float], parts: Sequence["Weighed"]) -> "Weighed":
        """For shares that were worked out from those of `parts`."""
        notes = dict.fromkeys(note for part in parts for note in part.notes)
        return cls(shares, all(part.is_scored for part in parts), list(notes))


@dataclass(frozen=True)
class Reader:
    """A model as tasks see it."""

    name: str
    format: PromptFormat
    context_tokens: int
    # Tokens of the text that extraction may feed ahead of the model's choice; 0 decodes one by one.
    draft_tokens: int = 3

    @property
    def vocabulary(self) -> Vocabulary:
        return self.format.vocabulary

    def check_readable(self, text: str) -> list[str]:
        """Refuse a text that the model cannot read, and warn when it misses a few letters."""
        unknown = self.vocabulary.unknown_characters(text)
        letters = [char for char in unknown if char.isalnum()]
        sample = "".join(dict.fromkeys(letters or unknown.split()))[:6]
        is_all_unknown = len("".join(unknown.split())) >= len("".join(text.split()))
        if is_all_unknown or len(letters) > _MAX_UNKNOWN_SHARE * sum(map(str.isalnum, text)):
            raise UnreadableError(messages.UNREADABLE_TEXT(model=self.name, sample=sample))
        return [messages.PARTLY_UNREADABLE(sample=sample)] if letters else []

    def check_names(self, names: tuple[str, ...]) -> None:
        if name := _first_unreadable(self.vocabulary, names):
            raise UnreadableError(messages.UNREADABLE_NAME(model=self.name, name=name))

    def windows(self, text: str, overhead_tokens: int, max_tokens: int) -> tuple[list[Window], int]:
        """Windows that fit in a prompt beside `overhead_tokens`, and the text's own token count."""
        starts = self.vocabulary.token_starts(text)
        windows = fitting_windows(text, starts, self.context_tokens, overhead_tokens, max_tokens)
        return windows, len(starts)


def fitting_windows(
    text: str, starts: Sequence[int], context_tokens: int, overhead_tokens: int, max_tokens: int
) -> list[Window]:
    """`starts` has the offset of each of the text's tokens."""
    room = context_tokens - overhead_tokens - _RETOKENIZING_MARGIN
    if room < _MIN_WINDOW_TOKENS:
        raise InvalidInputError(messages.NO_ROOM_FOR_TEXT(limit=context_tokens))
    windows = split_windows(text, starts, min(room, max_tokens))
    return [window for window in windows if window.text.strip()]


@lru_cache(maxsize=64)
def asking(reader: Reader, ask: str) -> Reader:
    return replace(reader, format=reader.format.asking(ask)) if ask else reader


@lru_cache(maxsize=64)
def _first_unreadable(vocabulary: Vocabulary, names: tuple[str, ...]) -> str | None:
    return next(
        (n for n in names if vocabulary.unknown_characters(n) or not vocabulary.encode(n)), None
    )


def window_warnings(windows: Sequence[Window]) -> list[str]:
    return [messages.READ_IN_WINDOWS(count=len(windows))] if len(windows) > 1 else []
