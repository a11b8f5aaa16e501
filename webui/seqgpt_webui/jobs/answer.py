"""What is known about one text: the model's answer, what was learnt later, and a person's word."""

from dataclasses import dataclass, field, replace
from typing import Literal

from pydantic import TypeAdapter

from seqgpt.results import Classification, Extraction, Result, Translation

Source = Literal["model", "learned", "person"]

# The columns and joins that `Answer.from_columns` reads. The query names `text_id` before them.
ANSWER_COLUMNS = "answers.answer, learned.result, corrections.correction"
ANSWER_JOINS = (
    "LEFT JOIN answers USING (text_id) LEFT JOIN learned USING (text_id) "
    "LEFT JOIN corrections USING (text_id)"
)


@dataclass(frozen=True)
class Correction:
    """A person's whole answer. One that equals the model's confirms it."""

    labels: list[str] = field(default_factory=list)
    values: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Answer:
    classification: Classification | None = None
    extraction: Extraction | None = None
    translation: Translation | None = None
    # Each of these is stored in a table of its own.
    learned: Classification | None = None
    correction: Correction | None = None

    @classmethod
    def from_columns(cls, answer: str, learned: str | None, correction: str | None) -> "Answer":
        stored = _ANSWER.validate_json(answer)
        if not (learned or correction):
            return stored
        return replace(
            stored,
            learned=LEARNED.validate_json(learned) if learned else None,
            correction=CORRECTION.validate_json(correction) if correction else None,
        )

    def model_json(self) -> str:
        return _ANSWER.dump_json(
            self, include={"classification", "extraction", "translation"}
        ).decode()

    @property
    def suggestion(self) -> Classification | None:
        """The best that the machine has."""
        return self.learned or self.classification

    @property
    def results(self) -> list[Result]:
        """The model's own, one for each of the job's tasks."""
        return list(filter(None, (self.classification, self.extraction, self.translation)))

    @property
    def model(self) -> str:
        """The encoder's name, where it answered in the model's place."""
        return next((result.model for result in self.results), "")

    @property
    def source(self) -> Source:
        return "person" if self.correction else "learned" if self.learned else "model"

    @property
    def labels(self) -> list[str]:
        if self.correction:
            return self.correction.labels
        return self.suggestion.labels if self.suggestion else []

    def values(self, name: str) -> list[str]:
        if self.correction:
            return self.correction.values.get(name, [])
        return self.extraction.values(name) if self.extraction else []

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(note for result in self.results for note in result.warnings))

    @property
    def certainty(self) -> float:
        """That of the machine's least sure part. Finding no value at all counts as a toss-up."""
        parts = [self.suggestion.confidence or 0.0] if self.suggestion else []
        if self.extraction:
            parts += [span.score for span in self.extraction.spans] or [
                0.5 * self.extraction.answered
            ]
        return min(parts, default=1.0)


_ANSWER, LEARNED, CORRECTION = (
    TypeAdapter(Answer),
    TypeAdapter(Classification),
    TypeAdapter(Correction),
)
