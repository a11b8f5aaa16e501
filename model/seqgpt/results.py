"""What comes back."""

from dataclasses import dataclass, field
from typing import Literal

STAGES = ("queue", "tokenize", "generate", "decode")


@dataclass(frozen=True, kw_only=True)
class _Result:
    model: str = ""
    warnings: list[str] = field(default_factory=list)
    # False for a blank or failed text in a list; the warning says why.
    answered: bool = True
    # True when an identical request had already computed this answer.
    cached: bool = False


@dataclass(frozen=True, kw_only=True)
class Classification(_Result):
    """`label` is the best of the chosen `labels`. `scores` has every label, best first."""

    label: str | None = None
    labels: list[str] = field(default_factory=list)
    scores: dict[str, float] = field(default_factory=dict)
    kind: Literal["classify"] = "classify"

    @property
    def confidence(self) -> float | None:
        """The best label's probability, also when it was too low for the label to be chosen."""
        return max(self.scores.values(), default=None)


@dataclass(frozen=True)
class Span:
    """A piece of the text. Offsets count code points, and `end` is exclusive."""

    field: str
    text: str
    start: int
    end: int
    score: float


@dataclass(frozen=True, kw_only=True)
class Extraction(_Result):
    """`spans` are in text order. An absent field has none."""

    spans: list[Span] = field(default_factory=list)
    kind: Literal["extract"] = "extract"

    def values(self, name: str) -> list[str]:
        """The distinct values of one field, in text order."""
        return list(dict.fromkeys(span.text for span in self.spans if span.field == name))


@dataclass(frozen=True, kw_only=True)
class Generation(_Result):
    """The model's own continuation of a prompt."""

    text: str = ""
    kind: Literal["generate"] = "generate"


@dataclass(frozen=True, kw_only=True)
class Translation(_Result):
    """The text in another language, with its line breaks."""

    text: str = ""
    kind: Literal["translate"] = "translate"


@dataclass(frozen=True, kw_only=True)
class Embedding(_Result):
    vector: list[float] = field(default_factory=list)
    kind: Literal["embed"] = "embed"


Result = Classification | Extraction | Generation | Translation | Embedding

RESULT_TYPES: dict[str, type[Result]] = {
    "classify": Classification,
    "extract": Extraction,
    "generate": Generation,
    "translate": Translation,
    "embed": Embedding,
}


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
    results: list[Result]
    timing_ms: Timing

    @classmethod
    def of(cls, request_id: str, served: str, results: list[Result], timing: Timing) -> "Reply":
        """It names the served model, unless another one gave all the answers."""
        models = {result.model for result in results if result.answered}
        return cls(request_id, models.pop() if len(models) == 1 else served, results, timing)
