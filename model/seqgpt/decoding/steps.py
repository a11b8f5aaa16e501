"""How a task talks to a backend.

A *part* is work that can go on by itself, such as one window of one text. It is a generator that
yields *asks*, is sent their scores, and in the end returns its output. The scheduler decides when
that happens and who shares the pass.
"""

import math
from collections.abc import Callable, Generator, Sequence
from typing import Any, NamedTuple, TypeVar

from seqgpt.decoding.vocabulary import Tokens

T = TypeVar("T")
# The logit of each candidate token.
Scores = dict[int, float]


class Ask(NamedTuple):
    """Score `candidates` as the token after `prompt` and `answer`.

    With `None` for candidates, the scores hold at least the best token of the whole vocabulary.
    """

    prompt: Tokens
    answer: Tokens
    candidates: Tokens | None


class Written(NamedTuple):
    """What a part that writes freely returns."""

    text: str
    is_cut: bool
    # The model wanted a letter that its vocabulary lacks.
    has_gaps: bool = False


Steps = Generator[list[Ask], list[Scores], T]
# Work that cannot share a pass, such as beam search, is a plain function.
Part = Steps[Any] | Callable[[], Any]

# Prompts that run side by side each hold a cache, so their number bounds a part's memory.
_PROMPTS_AT_ONCE = 6
_LEAST_SHARE = 1e-6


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


def log_odds(share: float) -> float:
    return math.log(max(share, _LEAST_SHARE) / max(1 - share, _LEAST_SHARE))


def share_of(odds: float) -> float:
    """The inverse of `log_odds`."""
    return 1 / (1 + math.exp(-odds))


def softmax(scores: Scores) -> dict[int, float]:
    top = max(scores.values())
    weights = {token: math.exp(score - top) for token, score in scores.items()}
    total = sum(weights.values())
    if not math.isfinite(total):
        raise FloatingPointError("the model's scores are not finite")
    return {token: weight / total for token, weight in weights.items()}
