"""What one question got for one text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from seqgpt.wording.phrase import Said

Source = Literal["model", "learned", "person"]
Polarity = Literal["positive", "negative", "neutral"]
POLARITIES: tuple[Polarity, ...] = get_args(Polarity)


@dataclass(frozen=True, kw_only=True)
class _Answer:
    model: str = ""
    warnings: list[Said] = field(default_factory=list)
    # False for a blank or failed text in a list; the warning says why.
    answered: bool = True
    # True when an identical request had already computed this answer.
    cached: bool = False
    # None where nothing was scored, as by a remote engine without log-probabilities.
    confidence: float | None = None
    source: Source = "model"


@dataclass(frozen=True)
class Span:
    """A piece of the text. Offsets count code points, and `end` is exclusive."""

    field: str
    text: str
    start: int
    end: int
    # None where it is unknown.
    score: float | None


def weight(score: float | None) -> float:
    """For putting things in order, never for showing. An unknown score loses to any other."""
    return 0.0 if score is None else score


def least(scores: Iterable[float | None]) -> float | None:
    """Unknown if any of them is, or if there are none."""
    every = list(scores)
    known = [score for score in every if score is not None]
    return min(known) if every and len(known) == len(every) else None


@dataclass(frozen=True)
class Sentiment:
    """How a text feels about one of its labels. The `quote` says so; its `field` is that label."""

    label: Polarity
    confidence: float | None
    quote: Span | None = None
    # It need not be its answer's: a person may give a label and leave its sentiment to the model.
    source: Source = "model"


@dataclass(frozen=True, kw_only=True)
class Classification(_Answer):
    """`label` is the best of the chosen `labels`. `scores` has every label, best first, or none."""

    label: str | None = None
    labels: list[str] = field(default_factory=list)
    scores: dict[str, float] = field(default_factory=dict)
    # By the label, where the question asks for them. One that is unknown is left out.
    sentiments: dict[str, Sentiment] = field(default_factory=dict)
    kind: Literal["classify"] = "classify"

    def __post_init__(self) -> None:
        """Unless given, the confidence is the best label's probability, chosen or not."""
        if self.confidence is None:
            object.__setattr__(self, "confidence", max(self.scores.values(), default=None))


@dataclass(frozen=True)
class TypedSpan(Span):
    """`value` is a number, an ISO date, an address or a phone number. None if it is unclear."""

    value: int | float | str | None


@dataclass(frozen=True)
class MoneySpan(TypedSpan):
    """`value` is the amount. `currency` is an ISO code, or None where that is not settled."""

    currency: str | None


def _set_confidence(answer: "Extraction | RecordList", spans: Sequence[Span]) -> None:
    """A learned answer's may be lower, for a field that it lacks and that most texts have."""
    if answer.source != "learned" or answer.confidence is None:
        weakest = least(span.score for span in spans)
        object.__setattr__(answer, "confidence", weakest if answer.scored else None)


@dataclass(frozen=True, kw_only=True)
class Extraction(_Answer):
    """`spans` are in text order. An absent field has none. The weakest sets the confidence."""

    spans: list[MoneySpan | TypedSpan | Span] = field(default_factory=list)
    # False where a model gives no scores, or a part of its answer could not be read. The
    # confidence is then unknown, and finding nothing is no toss-up.
    scored: bool = True
    kind: Literal["extract"] = "extract"

    def __post_init__(self) -> None:
        _set_confidence(self, self.spans)

    def values(self, name: str) -> list[str]:
        """The distinct values of one field, in text order."""
        return list(dict.fromkeys(span.text for span in self.spans if span.field == name))


@dataclass(frozen=True, kw_only=True)
class RecordList(_Answer):
    """Each record has every field, with None where the text does not say."""

    records: list[dict[str, MoneySpan | TypedSpan | Span | None]] = field(default_factory=list)
    # As an `Extraction`'s.
    scored: bool = True
    kind: Literal["records"] = "records"

    def __post_init__(self) -> None:
        _set_confidence(self, self.spans)

    @property
    def spans(self) -> list[Span]:
        return list(dict.fromkeys(s for record in self.records for s in record.values() if s))


@dataclass(frozen=True, kw_only=True)
class Generation(_Answer):
    """The model's own continuation of a prompt."""

    text: str = ""
    kind: Literal["generate"] = "generate"


@dataclass(frozen=True, kw_only=True)
class Translation(_Answer):
    """The text in another language, with its line breaks."""

    text: str = ""
    kind: Literal["translate"] = "translate"


@dataclass(frozen=True, kw_only=True)
class Embedding(_Answer):
    vector: list[float] = field(default_factory=list)
    # For each of `word_places`, its vector as signed bytes, in base64.
    words: str = ""
    kind: Literal["embed"] = "embed"


Answer = Classification | Extraction | RecordList | Generation | Translation | Embedding
