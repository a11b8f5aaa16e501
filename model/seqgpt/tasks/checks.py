"""Yes or no: a question of its own, and the check on whether a choice's winner fits at all."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from seqgpt.codebook.answers import Classification
from seqgpt.codebook.questions import Choice, YesNo
from seqgpt.decoding.steps import Steps, together
from seqgpt.decoding.vocabulary import Tokens
from seqgpt.tasks.choice import decide
from seqgpt.tasks.plan import Plan, Reader, window_warnings
from seqgpt.wording import messages

# A format's method, which takes a text and the question's own words.
Prompt = Callable[[str, str], tuple[Tokens, tuple[str, str]]]

# Texts that say nothing. What a model answers to them is its lean.
_EMPTY_TEXTS = ("N/A", "No comment.", "[text]")
_CERTAIN = 1e-6


class _Asked:
    """One question to one model. The first text to need the model's lean measures it."""

    def __init__(self, reader: Reader, prompt: Prompt, words: str) -> None:
        self._reader, self._prompt, self._words = reader, prompt, words
        self._lean: float | None = None

    def plan(self, text: str, then: Callable[[float, list[str]], Classification]) -> Plan:
        """`then` gets the probability of yes. One passage that says so is enough."""
        overhead = len(self._prompt("", self._words)[0])
        windows, tokens = self._reader.windows(text, overhead, self._reader.context_tokens)
        return Plan(
            [self._yes(window.text) for window in windows],
            lambda shares: then(max(shares), window_warnings(windows)),
            tokens + overhead * len(windows),
        )

    def _yes(self, text: str) -> Steps[float]:
        raw = yield from self._weigh(text)
        if self._lean is None:
            empty = yield from together(list(map(self._weigh, _EMPTY_TEXTS)))
            self._lean = sum(map(_log_odds, empty)) / len(empty)
        return 1 / (1 + math.exp(self._lean - _log_odds(raw)))

    def _weigh(self, text: str) -> Steps[float]:
        return self._reader.format.weigh_yes(*self._prompt(text, self._words))


_asked = lru_cache(maxsize=1024)(_Asked)


def plan_yes_no(reader: Reader, question: YesNo, text: str) -> Plan:
    warnings = reader.check_readable(text)
    return _asked(reader, reader.format.yes_or_no, question.ask).plan(
        text, lambda yes, more: decide(question, {"yes": yes, "no": 1 - yes}, warnings + more)
    )


def check_winner(
    reader: Reader, question: Choice, text: str, answer: Classification
) -> Plan | Classification:
    """Offered as one more label, `none` is seldom chosen. So the model is asked a second time."""
    if not answer.label:
        return answer
    if answer.model:  # the encoder has answered, since the model cannot read this
        return replace(answer, warnings=[*answer.warnings, messages.NONE_UNCHECKED()])

    def kept_or_not(fit: float, _: object) -> Classification:
        if fit >= question.none_below:
            return answer
        return replace(answer, label=question.none, labels=[question.none], confidence=1 - fit)

    return _asked(reader, reader.format.fits, answer.label).plan(text, kept_or_not)


def _log_odds(share: float) -> float:
    return math.log(max(share, _CERTAIN) / max(1 - share, _CERTAIN))
