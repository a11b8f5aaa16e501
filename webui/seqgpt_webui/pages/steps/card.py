"""The answers on the card of Check, while a person corrects them."""

from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Self

from pydantic import BaseModel

from seqgpt.codebook.answers import Extraction, Polarity, RecordList, Span
from seqgpt.codebook.questions import Choice, Records, Values
from seqgpt_webui.store.answer_data import Answerable, AnswerData, as_answer
from seqgpt_webui.store.rows import Row

# Each has a digit.
_LABELS_SHOWN = 9


class Felt(BaseModel):
    """One label's sentiment. Its buttons give a list, which is empty while none is pressed."""

    label: str = ""
    polarity: list[Polarity] = []


class Boxes(BaseModel):
    """One question's."""

    labels: list[str] = []
    # By their places on the card, and also for labels that are no longer ticked.
    felt: dict[int, Felt] = {}
    # By the field's place. The values of records stand side by side, one of each field.
    values: dict[int, list[str]] = {}

    @classmethod
    def of(cls, question: Answerable, data: AnswerData) -> Self:
        if isinstance(question, Choice):
            felt = (Felt(label=x, polarity=[polarity]) for x, polarity in data.sentiments.items())
            labels = [label for label in data.labels if label in question.outcomes]
            return cls(labels=labels, felt=dict(enumerate(felt)))
        columns = [
            data.values.get(name, [])
            if isinstance(question, Values)
            else [record.get(name, "") for record in data.records]
            for name in question.fields
        ]
        return cls(values={at: [*column] or [""] for at, column in enumerate(columns)})

    @property
    def sentiments(self) -> dict[str, Polarity]:
        return {felt.label: felt.polarity[0] for felt in self.felt.values() if felt.polarity}

    def data(self, question: Answerable) -> AnswerData:
        if isinstance(question, Choice):
            labels = [label for label in self.labels if label]
            felt = {x: s for x, s in self.sentiments.items() if x in labels and question.sentiment}
            return AnswerData(labels=labels, sentiments=felt)
        columns = {name: self.values.get(at, []) for at, name in enumerate(question.fields)}
        if isinstance(question, Values):
            return AnswerData(values={n: [v for v in vs if v.strip()] for n, vs in columns.items()})
        records = (
            {name: value for name, value in zip(columns, values, strict=True) if value.strip()}
            for values in zip_longest(*columns.values(), fillvalue="")
        )
        return AnswerData(records=[record for record in records if record])

    def add(self, question: Values | Records, at: int) -> int:
        """An empty box for that field, or an empty record. Returns its place."""
        for place in range(len(question.fields)) if isinstance(question, Records) else [at]:
            self.values.setdefault(place, []).append("")
        return len(self.values.get(at, [""])) - 1

    def remove(self, question: Values | Records, at: int, place: int) -> None:
        for column in self.values if isinstance(question, Records) else [at]:
            values = self.values.get(column, [])
            self.values[column] = values[:place] + values[place + 1 :] or [""]

    def put(self, question: Values | Records, at: int, value: str, place: int | None) -> None:
        """A selected value. With no `place`, it corrects the one that it most likely means."""
        values = self.values.setdefault(at, [""])
        if place is None and isinstance(question, Values) and len(values) > 1:
            is_meant = [old in value or value in old for old in values]
            place = is_meant.index(True) if any(is_meant) else self.add(question, at)
        values[-1 if place is None else min(place, len(values) - 1)] = value


@dataclass(frozen=True)
class Shown:
    """A question as the card has it."""

    question: Answerable
    boxes: Boxes
    # The labels that have a key, with the machine's score, and those in the list of the others.
    labels: dict[str, float | None] = field(default_factory=dict)
    others: list[str] = field(default_factory=list)
    # Where its values or its sentiments' quotes stand in the text, and the values that do not.
    spans: list[Span] = field(default_factory=list)
    missing: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, question: Answerable, boxes: Boxes, row: Row) -> Self:
        if isinstance(question, Choice):
            return cls._of_choice(question, boxes, row)
        answer = as_answer(question, row.text, boxes.data(question))
        spans = answer.spans if isinstance(answer, Extraction | RecordList) else []
        missing = {span.text for span in spans if span.start == span.end}
        return cls(question, boxes, spans=[s for s in spans if s.start < s.end], missing=missing)

    @classmethod
    def _of_choice(cls, question: Choice, boxes: Boxes, row: Row) -> Self:
        """A few labels keep their order, and so their keys. Of many, the likeliest are offered."""
        of_machine = row.answers.before_review().best(question)
        scores = of_machine.scores
        ranked = sorted(question.outcomes, key=lambda label: -scores.get(label, 0))
        chosen = [label for label in ranked if label in boxes.labels]
        likeliest = [label for label in ranked if label not in chosen]
        offered = {*chosen, *likeliest[: max(0, _LABELS_SHOWN - len(chosen))]}
        order = question.outcomes if len(ranked) <= _LABELS_SHOWN else ranked
        labels = {label: scores.get(label) for label in order if label in offered}
        quotes = [s.quote for x, s in of_machine.sentiments.items() if s.quote and x in chosen]
        return cls(question, boxes, labels, sorted(set(ranked) - offered, key=str.casefold), quotes)

    @property
    def marked(self) -> list[str]:
        """The fields or the labels that its spans may have."""
        return list(self.labels if isinstance(self.question, Choice) else self.question.fields)
