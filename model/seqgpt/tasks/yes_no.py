"""Yes or no, corrected for the answer towards which the model leans whatever the text."""

from functools import lru_cache

from seqgpt.codebook.answers import Classification
from seqgpt.codebook.questions import YesNo
from seqgpt.decoding.steps import Steps, log_odds, share_of, together
from seqgpt.tasks.choice import decide
from seqgpt.tasks.plan import EMPTY_TEXTS, Plan, Reader, window_warnings


class _Asked:
    """One question to one model. The first text to need the model's lean measures it."""

    def __init__(self, reader: Reader, ask: str) -> None:
        self._format, self._ask = reader.format, ask
        self._lean: float | None = None

    def yes(self, text: str) -> Steps[float]:
        raw = yield from self._weigh(text)
        if self._lean is None:
            empty = yield from together(list(map(self._weigh, EMPTY_TEXTS)))
            self._lean = sum(map(log_odds, empty)) / len(empty)
        return share_of(log_odds(raw) - self._lean)

    def _weigh(self, text: str) -> Steps[float]:
        return self._format.weigh_yes(*self._format.yes_or_no(text, self._ask))


_asked = lru_cache(maxsize=1024)(_Asked)


def plan_yes_no(reader: Reader, question: YesNo, text: str) -> Plan:
    warnings = reader.check_readable(text)
    overhead = len(reader.format.yes_or_no("", question.ask)[0])
    windows, tokens = reader.windows(text, overhead, reader.context_tokens)

    def merge(shares: list[float]) -> Classification:
        yes = max(shares)  # one passage that says so is enough
        return decide(question, {"yes": yes, "no": 1 - yes}, warnings + window_warnings(windows))

    parts = [_asked(reader, question.ask).yes(window.text) for window in windows]
    return Plan(parts, merge, tokens + overhead * len(windows))
