"""Yes or no: a question of its own, and the check on whether a choice's winner fits at all."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

from seqgpt.codebook.answers import Classification
from seqgpt.codebook.questions import Choice, YesNo
from seqgpt.decoding.steps import Steps, together
from seqgpt.decoding.vocabulary import Tokens
from seqgpt.tasks.choice import decide
from seqgpt.tasks.plan import Plan, Reader, window_warnings
from seqgpt.wording import messages

Prompt = Callable[[str], tuple[Tokens, tuple[str, str]]]

# Texts that say nothing. What a model answers to them is its lean.
_EMPTY_TEXTS = ("N/A", "No comment.", "[text]")
_CERTAIN = 1e-6


class _Asked:
    """One question to one model. The first text to need the model's lean measures it."""

    def __init__(self, reader: Reader, ask: str) -> None:
        self.prompt: Prompt = partial(reader.format.yes_or_no, ask=ask)
        self._weigh = partial(_yes, reader, self.prompt)
        self._lean: float | None = None

    def yes(self, text: str) -> Steps[float]:
        raw = yield from self._weigh(text)
        if self._lean is None:
            empty = yield from together(list(map(self._weigh, _EMPTY_TEXTS)))
            self._lean = sum(map(_log_odds, empty)) / len(empty)
        return 1 / (1 + math.exp(self._lean - _log_odds(raw)))


_asked = lru_cache(maxsize=256)(_Asked)


def plan_yes_no(reader: Reader, question: YesNo, text: str) -> Plan:
    warnings = reader.check_readable(text)
    asked = _asked(reader, question.ask)
    overhead = len(asked.prompt("")[0])
    windows, tokens = reader.windows(text, overhead, reader.context_tokens)

    def merge(shares: list[float]) -> Classification:
        yes = max(shares)  # one passage that says so is enough
        return decide(question, {"yes": yes, "no": 1 - yes}, warnings + window_warnings(windows))

    parts = [asked.yes(window.text) for window in windows]
    return Plan(parts, merge, tokens + overhead * len(windows))


def check_winner(
    reader: Reader, question: Choice, text: str, answer: Classification
) -> Plan | Classification:
    """Offered as one more label, `none` is seldom chosen. So the model is asked a second time."""
    if not answer.label:
        return answer
    if answer.model:  # the encoder has answered, since the model cannot read this
        return replace(answer, warnings=[*answer.warnings, messages.NONE_UNCHECKED()])
    prompt = partial(reader.format.verify, label=answer.label)
    windows, tokens = reader.windows(text, overhead := len(prompt("")[0]), reader.context_tokens)

    def merge(shares: list[float]) -> Classification:
        if (fit := max(shares)) >= question.none_below:
            return answer
        return replace(answer, label=question.none, labels=[question.none], confidence=1 - fit)

    parts = [_yes(reader, prompt, window.text) for window in windows]
    return Plan(parts, merge, tokens + overhead * len(windows))


def _yes(reader: Reader, prompt: Prompt, text: str) -> Steps[float]:
    tokens, answers = prompt(text)
    return (yield from reader.format.label_trie(answers).weigh(tokens))[answers[0]]


def _log_odds(share: float) -> float:
    return math.log(max(share, _CERTAIN) / max(1 - share, _CERTAIN))
