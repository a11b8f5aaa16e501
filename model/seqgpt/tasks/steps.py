"""How a task talks to a backend.

A task is a generator. It yields the questions it has for the model, is sent their scores, and in
the end returns its answer. The scheduler decides when that happens and who shares the pass.
"""

import math
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

from seqgpt import messages
from seqgpt.backends.base import Ask, Scores
from seqgpt.errors import InvalidInputError, UnreadableError
from seqgpt.formats.base import PromptFormat
from seqgpt.results import Result
from seqgpt.text.windows import Window, split_windows
from seqgpt.vocabulary import Vocabulary

T = TypeVar("T")
Steps = Generator[list[Ask], list[Scores], T]
# Work that cannot share a pass, such as beam search, is a plain function.
Part = Steps[Any] | Callable[[], Any]

# A window may take a few more tokens in its prompt than it did inside the whole text.
_RETOKENIZING_MARGIN = 8
_MIN_WINDOW_TOKENS = 16
# Above this share of unknown letters an answer would be a guess.
_MAX_UNKNOWN_SHARE = 0.1
# Prompts that run side by side each hold a cache, so their number bounds a part's memory.
_PROMPTS_AT_ONCE = 6


@dataclass(frozen=True)
class Plan:
    """The work for one text: independent parts, and how their outputs become a result."""

    parts: Sequence[Part]
    merge: Callable[[list[Any]], Result]
    prompt_tokens: int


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
        room = self.context_tokens - overhead_tokens - _RETOKENIZING_MARGIN
        if room < _MIN_WINDOW_TOKENS:
            raise InvalidInputError(messages.NO_ROOM_FOR_TEXT(limit=self.context_tokens))
        starts = self.vocabulary.token_starts(text)
        windows = split_windows(text, starts, min(room, max_tokens))
        return [window for window in windows if window.text.strip()], len(starts)


@lru_cache(maxsize=64)
def _first_unreadable(vocabulary: Vocabulary, names: tuple[str, ...]) -> str | None:
    return next(
        (n for n in names if vocabulary.unknown_characters(n) or not vocabulary.encode(n)), None
    )


def window_warnings(windows: Sequence[Window]) -> list[str]:
    return [messages.READ_IN_WINDOWS(count=len(windows))] if len(windows) > 1 else []


def together(tasks: Sequence[Steps[T]]) -> Steps[list[T]]:
    """Run several tasks side by side, so that they share passes and their common prefix."""
    outputs: dict[int, T] = {}
    asking: dict[int, list[Ask]] = {}

    def advance(number: int, scores: list[Scores] | None) -> None:
        try:
            asking[number] = next(tasks[number]) if scores is None else tasks[number].send(scores)
        except StopIteration as stop:
            asking.pop(number, None)
            outputs[number] = stop.value

    started = 0
    while len(outputs) < len(tasks):
        if started < len(tasks) and len(asking) < _PROMPTS_AT_ONCE:
            advance(started, None)
            started += 1
            continue
        scores = iter((yield [ask for asks in asking.values() for ask in asks]))
        for number, asks in list(asking.items()):
            advance(number, [next(scores) for _ in asks])
    return [outputs[number] for number in range(len(tasks))]


def softmax(scores: Scores) -> dict[int, float]:
    top = max(scores.values())
    weights = {token: math.exp(score - top) for token, score in scores.items()}
    total = sum(weights.values())
    if not math.isfinite(total):
        raise FloatingPointError("the model's scores are not finite")
    return {token: weight / total for token, weight in weights.items()}
