"""What can be asked. Each class checks itself, so a request that exists is within the limits."""

import secrets
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from seqgpt import limits, messages
from seqgpt.errors import InvalidInputError, TooLargeError

DEFAULT_NEW_TOKENS = 256


@dataclass(frozen=True)
class Classify:
    labels: tuple[str, ...]
    multi_label: bool = False
    min_confidence: float | None = None
    # False shows the model every label, however many there are.
    shortlist: bool = True
    kind: Literal["classify"] = "classify"

    def __post_init__(self) -> None:
        object.__setattr__(self, "labels", _clean_names(self.labels, limits.MAX_LABELS))
        if len(self.labels) < 2:
            raise InvalidInputError(messages.NEED_TWO_LABELS())
        _check_range("min_confidence", self.min_confidence, 0, 1)


@dataclass(frozen=True)
class Extract:
    fields: tuple[str, ...]
    # The probability needed to call a field absent. Higher finds more values, and more wrong ones.
    # None takes the model's own default.
    absent_threshold: float | None = None
    kind: Literal["extract"] = "extract"

    def __post_init__(self) -> None:
        object.__setattr__(self, "fields", _clean_names(self.fields, limits.MAX_FIELDS))
        if not self.fields:
            raise InvalidInputError(messages.NEED_A_FIELD())
        _check_range("absent_threshold", self.absent_threshold, 0, 1)


@dataclass(frozen=True)
class Generate:
    max_new_tokens: int = DEFAULT_NEW_TOKENS
    kind: Literal["generate"] = "generate"

    def __post_init__(self) -> None:
        _check_range("max_new_tokens", self.max_new_tokens, 1, limits.MAX_NEW_TOKENS)


@dataclass(frozen=True)
class Translate:
    """Languages are codes or names. Which pairs exist is for the model to say."""

    source: str
    target: str
    kind: Literal["translate"] = "translate"

    def __post_init__(self) -> None:
        _check_unicode(self.source + self.target)


@dataclass(frozen=True)
class Embed:
    kind: Literal["embed"] = "embed"


Task = Classify | Extract | Generate | Translate | Embed

# A click has someone waiting for it. A job yields to clicks. A probe is a click that stays out of
# the latency figures.
Origin = Literal["click", "job", "probe"]


@dataclass(frozen=True)
class Request:
    task: Task
    texts: tuple[str, ...]
    # In a list, a bad text gets an empty result with a warning. Alone, it fails the request.
    is_list: bool = False
    origin: Origin = "click"
    use_cache: bool = True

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
    def of(cls, task: Task, text: str | Sequence[str], *, use_cache: bool = True) -> "Request":
        """A click for one text, or for a list of them."""
        if isinstance(text, str):
            return cls(task, (text,), use_cache=use_cache)
        return cls(task, tuple(text), is_list=True, use_cache=use_cache)

    @classmethod
    def split(
        cls, task: Task, texts: Iterable[str], *, origin: Origin = "click", use_cache: bool = True
    ) -> Iterator["Request"]:
        """Any number of texts, as requests that are each within the limits."""
        batch: list[str] = []
        chars = 0
        for text in texts:
            is_full = len(batch) == limits.MAX_TEXTS or chars + len(text) > limits.MAX_REQUEST_CHARS
            if batch and is_full:
                yield cls(task, tuple(batch), True, origin, use_cache)
                batch, chars = [], 0
            batch.append(text)
            chars += len(text)
        if batch:
            yield cls(task, tuple(batch), True, origin, use_cache)

    @property
    def chars(self) -> int:
        return sum(map(len, self.texts))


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
    _check_unicode(text)


def _clean_names(given: Sequence[str], limit: int) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(filter(None, map(str.strip, given))))
    if len(names) > limit:
        raise TooLargeError(messages.TOO_MANY_NAMES(count=len(names), limit=limit))
    for name in names:
        _check_unicode(name)
        if len(name) > limits.MAX_LABEL_CHARS:
            raise TooLargeError(
                messages.NAME_TOO_LONG(name=name[:30], limit=limits.MAX_LABEL_CHARS)
            )
        if any(unicodedata.category(char) == "Cc" for char in name):
            raise InvalidInputError(messages.NAME_HAS_CONTROL(name=repr(name)))
    return names


def _check_unicode(text: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InvalidInputError(messages.NOT_UNICODE()) from None


def _check_range(name: str, value: float | None, low: int, high: int) -> None:
    if value is not None and not low <= value <= high:
        raise InvalidInputError(messages.OUT_OF_RANGE(name=name, low=low, high=high))
