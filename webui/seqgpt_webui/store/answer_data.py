"""A person's answer as plain data, and its conversion to and from the library's `Answer`.

Plain data is what the edges hold: a request, an exported file, and the project's database.
"""

from dataclasses import dataclass, field, replace
from typing import Annotated

from pydantic import Field

from seqgpt.codebook.answers import (
    Answer,
    Classification,
    Extraction,
    Polarity,
    RecordList,
    Sentiment,
    Span,
)
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Records, Values
from seqgpt.tasks.wording import with_values
from seqgpt.text.spans import spans_of

# A question that a person can answer.
Answerable = Choice | Values | Records


@dataclass(frozen=True)
class AnswerData:
    labels: list[str] = field(default_factory=list)
    values: dict[str, list[str]] = field(default_factory=dict)
    records: list[dict[str, str]] = field(default_factory=list)
    # Values that the model found and the person took out. Kept where it is stored, and not used.
    rejected: Annotated[dict[str, list[str]], Field(exclude_if=lambda values: not values)] = field(
        default_factory=dict
    )
    # By the label. A label that has none here keeps the machine's.
    sentiments: Annotated[dict[str, Polarity], Field(exclude_if=lambda given: not given)] = field(
        default_factory=dict
    )

    def to_data(self) -> dict[str, object]:
        """Without the parts that are empty."""
        return {key: part for key, part in vars(self).items() if part} or {"labels": []}

    def fits(self, question: Answerable) -> bool:
        """False for a retired label, or where the question has become another kind."""
        if isinstance(question, Values):
            return not (self.labels or self.records)
        if isinstance(question, Records):
            return not (self.labels or self.values)
        if self.values or self.records or (len(self.labels) > 1 and not question.multi_label):
            return False
        return set(self.labels) <= set(question.outcomes)

    def says_the_same(self, other: "AnswerData") -> bool:
        def values_of(data: AnswerData) -> set[tuple[str, str]]:
            return {(name, value) for name, values in data.values.items() for value in values}

        return (
            set(self.labels) == set(other.labels)
            and values_of(self) == values_of(other)
            and self.records == other.records
            and self.sentiments == other.sentiments
        )


def answerable(codebook: Codebook) -> list[Answerable]:
    return [question for question in codebook.questions if isinstance(question, Answerable)]


def as_answer(question: Answerable, text: str, data: AnswerData) -> Answer:
    """Values keep the order in which they were given. Fields that are not asked are left out."""
    if isinstance(question, Choice):
        every = (*data.labels, *question.outcomes)
        return Classification(
            label=next(iter(data.labels), None),
            labels=data.labels,
            scores={label: 1.0 if label in data.labels else 0.0 for label in every},
            confidence=1.0,
            sentiments={
                label: Sentiment(polarity, 1.0, source="person")
                for label, polarity in data.sentiments.items()
                if question.sentiment and label in data.labels
            },
            source="person",
        )
    answer: Extraction | RecordList
    if isinstance(question, Values):
        given = ((name, value) for name in question.fields for value in data.values.get(name, ()))
        answer = Extraction(spans=[s for name, value in given for s in _placed(text, name, value)])
    else:
        answer = RecordList(records=[_record(question, text, record) for record in data.records])
    return replace(with_values(question, answer), source="person")


def as_data(answer: Answer) -> AnswerData:
    if isinstance(answer, Classification):
        felt = {x: answer.sentiments[x].label for x in answer.labels if x in answer.sentiments}
        return AnswerData(labels=list(answer.labels), sentiments=felt)
    if isinstance(answer, Extraction):
        names = dict.fromkeys(span.field for span in answer.spans)
        return AnswerData(values={name: answer.values(name) for name in names})
    records = answer.records if isinstance(answer, RecordList) else []
    return AnswerData(
        records=[{name: span.text for name, span in record.items() if span} for record in records]
    )


def _record(question: Records, text: str, record: dict[str, str]) -> dict[str, Span | None]:
    return {
        name: _placed(text, name, record[name])[0] if name in record else None
        for name in question.fields
    }


def _placed(text: str, name: str, value: str) -> list[Span]:
    """Wherever it stands, in one spelling. A value that is not in the text has no offsets."""
    found = spans_of(text, {name: [value]})
    if not found:
        return [Span(name, value, 0, 0, 1.0)]
    spelling = value if any(span.text == value for span in found) else found[0].text
    return [span for span in found if span.text == spelling]
