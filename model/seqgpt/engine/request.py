"""A request, which is within the limits if it exists, and its reply."""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self

from seqgpt.codebook import limits
from seqgpt.codebook.answers import Answer
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.names import check_unicode
from seqgpt.codebook.questions import Question
from seqgpt.errors import InvalidInputError, TooLargeError
from seqgpt.wording import messages

STAGES = ("queue", "tokenize", "generate", "decode")

# A click has someone waiting for it. A job yields to clicks. A probe is a click that stays out of
# the latency figures.
Origin = Literal["click", "job", "probe"]


@dataclass(frozen=True)
class Request:
    codebook: Codebook
    texts: tuple[str, ...]
    # In a list, a bad text gets an empty result with a warning. Alone, it fails the request.
    is_list: bool = False
    origin: Origin = "click"
    use_cache: bool = True
    # Find out what would be refused, and run nothing. The other answers are empty.
    only_checks: bool = False
    # Who sent it. Callers take turns.
    caller: str = field(default="", compare=False)
    # Answers are shared within one visitor's requests only. `cached`, or the time that a reply
    # took, would otherwise tell that somebody else has sent this text.
    visitor: str = ""

    def __post_init__(self) -> None:
        if not self.texts:
            raise InvalidInputError(messages.NO_TEXTS())
        if not self.is_list:
            check_text(self.texts[0])
        # One text past its own limit is refused by itself, which spares the rest of a list.
        chars = sum(len(text) for text in self.texts if len(text) <= limits.MAX_TEXT_CHARS)
        if len(self.texts) > limits.MAX_TEXTS or chars > limits.MAX_REQUEST_CHARS:
            raise TooLargeError(
                messages.TOO_MANY_TEXTS(
                    texts=f"{limits.MAX_TEXTS:,}", chars=f"{limits.MAX_REQUEST_CHARS:,}"
                )
            )

    @classmethod
    def of(cls, asked: Codebook | Question, text: str | Sequence[str], **options: Any) -> Self:
        """For one text, or for a list of them. A question alone is a codebook of one."""
        codebook = asked if isinstance(asked, Codebook) else Codebook((asked,))
        is_list = not isinstance(text, str)
        return cls(codebook, (text,) if isinstance(text, str) else tuple(text), is_list, **options)

    @classmethod
    def split(
        cls, asked: Codebook | Question, texts: Iterable[str], **options: Any
    ) -> Iterator[Self]:
        """Any number of texts, as requests that are each within the limits."""
        batch: list[str] = []
        chars = 0
        for text in texts:
            is_full = len(batch) == limits.MAX_TEXTS or chars + len(text) > limits.MAX_REQUEST_CHARS
            if batch and is_full:
                yield cls.of(asked, batch, **options)
                batch, chars = [], 0
            batch.append(text)
            chars += len(text)
        if batch:
            yield cls.of(asked, batch, **options)

    @property
    def task(self) -> str:
        """For logs and metrics."""
        first, *others = self.codebook.questions
        return "analyze" if others else first.task

    @property
    def chars(self) -> int:
        return sum(map(len, self.texts))


@dataclass(frozen=True)
class Timing:
    """Milliseconds. The four stages add up to the total."""

    queue: float
    tokenize: float
    generate: float
    decode: float
    total: float

    @classmethod
    def of(cls, total: float, tokenize: float, generate: float, decode: float) -> "Timing":
        """Whatever was not work was waiting."""
        stages = (max(0.0, total - tokenize - generate - decode), tokenize, generate, decode)
        return cls(*(round(ms, 2) for ms in (*stages, total)))


@dataclass(frozen=True)
class Reply:
    id: str
    model: str
    # For each text, its answers by the questions' names.
    results: list[dict[str, Answer]]
    timing_ms: Timing

    @classmethod
    def of(
        cls, request_id: str, served: str, results: list[dict[str, Answer]], timing: Timing
    ) -> "Reply":
        """It names the served model, unless another one gave all the answers."""
        models = {a.model for answers in results for a in answers.values() if a.answered}
        return cls(request_id, models.pop() if len(models) == 1 else served, results, timing)

    @property
    def answers(self) -> list[Any]:
        """All in one list: for a single question, one for each text."""
        return [answer for answers in self.results for answer in answers.values()]

    def flattened(self) -> dict[str, Any]:
        """As plain data, in the shape that routes and commands for a single question give."""
        data = asdict(self)
        return data | {"results": [answer for own in data["results"] for answer in own.values()]}


def new_request_id() -> str:
    return secrets.token_hex(6)


def check_text(text: str) -> None:
    """Refuse a text that no model can answer."""
    if len(text) > limits.MAX_TEXT_CHARS:
        raise TooLargeError(
            messages.TEXT_TOO_LONG(count=f"{len(text):,}", limit=f"{limits.MAX_TEXT_CHARS:,}")
        )
    if not text.strip():
        raise InvalidInputError(messages.BLANK_TEXT())
    check_unicode(text)
