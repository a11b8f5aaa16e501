"""What is known about one text: the model's answers, what was learnt later, and a person's word."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from seqgpt.codebook.answers import (
    Answer,
    Classification,
    Extraction,
    RecordList,
    Source,
    Translation,
)
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Question, Records, Values
from seqgpt.wording.phrase import WITH_CODES

# A question that a person can answer.
Checked = Choice | Values | Records


@dataclass(frozen=True)
class Correction:
    """A person's answer to one question. One that equals the model's confirms it."""

    labels: list[str] = field(default_factory=list)
    values: dict[str, list[str]] = field(default_factory=dict)
    records: list[dict[str, str]] = field(default_factory=list)


@dataclass(frozen=True)
class Answers:
    """Each by the question's name, and stored in a table of its own.

    `learned` also has what a project remembered, with the source `person`. The model was not asked
    about that, nor where the learned answer was sure enough alone.
    """

    model: dict[str, Answer] = field(default_factory=dict)
    learned: dict[str, Answer] = field(default_factory=dict)
    person: dict[str, Correction] = field(default_factory=dict)

    @classmethod
    def from_stored(cls, model: str, learned: str | None, person: str | None) -> "Answers":
        return cls(
            _BY_NAME.validate_json(model),
            _BY_NAME.validate_json(learned) if learned else {},
            _CORRECTIONS.validate_json(person) if person else {},
        )

    @classmethod
    def failed(cls, codebook: Codebook, why: str) -> "Answers":
        return cls({question.name: question.unanswered(why) for question in codebook.questions})

    def suggestion(self, question: Question) -> Any:
        """The best that the machine has, of the question's `answer_type`."""
        name = question.name
        return (
            self.learned.get(name) or self.model.get(name) or question.answer_type(answered=False)
        )

    def labels(self, question: Choice) -> list[str]:
        return list((self.person.get(question.name) or self.suggestion(question)).labels)

    def values(self, question: Values, name: str) -> list[str]:
        if correction := self.person.get(question.name):
            return correction.values.get(name, [])
        return list(self.suggestion(question).values(name))

    def records(self, question: Records) -> list[dict[str, str]]:
        """A field that the text does not give is left out."""
        if correction := self.person.get(question.name):
            return correction.records
        found = self.suggestion(question).records
        return [{name: span.text for name, span in own.items() if span} for own in found]

    def as_correction(self, question: Checked) -> Correction:
        """The best answer, in the form of a person's."""
        if isinstance(question, Choice):
            return Correction(self.labels(question))
        if isinstance(question, Records):
            return Correction(records=self.records(question))
        return Correction(
            values={f: own for f in question.fields if (own := self.values(question, f))}
        )

    def findings(self, codebook: Codebook) -> set[tuple[str, str | None, str]]:
        """The best answers as question, field and value. A label has no field; "" is no label."""
        labels = {
            (q.name, None, x) for q in codebook.of_kind(Choice) for x in self.labels(q) or [""]
        }
        fields = ((q, name) for q in codebook.of_kind(Values) for name in q.fields)
        values = {(q.name, name, v) for q, name in fields for v in self.values(q, name)}
        records = ((q, own) for q in codebook.of_kind(Records) for own in self.records(q))
        return labels | values | {(q.name, "", repr(sorted(own.items()))) for q, own in records}

    @property
    def answered_by(self) -> str:
        """The encoder's name, where it answered in the model's place."""
        return next((answer.model for answer in (self.learned | self.model).values()), "")

    @property
    def sources(self) -> dict[str, Source]:
        """For each question that a person can answer."""
        machines = (self.model | self.learned).items()
        own = {name: a.source for name, a in machines if not isinstance(a, Translation)}
        return own | dict.fromkeys(self.person, "person")

    @property
    def source(self) -> Source:
        """A row is a person's only when all of it is."""
        sources = set(self.sources.values())
        return "person" if sources == {"person"} else "learned" if "learned" in sources else "model"

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(w for answer in self.model.values() for w in answer.warnings))

    @property
    def least_sure(self) -> Classification | Extraction | RecordList | None:
        machines = (self.model | self.learned).values()
        scored = (a for a in machines if isinstance(a, Classification | Extraction | RecordList))
        return min(scored, key=_rank, default=None)

    @property
    def confidence(self) -> float:
        """The row's, which orders a review and to which a threshold applies."""
        return _rank(weakest) if (weakest := self.least_sure) else 1.0

    @property
    def stamp(self) -> str:
        """It changes when what a reviewer would see does."""
        return hashlib.sha256(repr((self.learned, self.person)).encode()).hexdigest()[:12]


def checked_questions(codebook: Codebook) -> list[Checked]:
    return [question for question in codebook.questions if isinstance(question, Checked)]


def with_note(codebook: Codebook, answers: Answers | None, note: str) -> Answers | None:
    """With what was wrong with a document, in place of the model's word that its text is blank."""
    if not note:
        return answers
    known = answers or Answers.failed(codebook, note)
    noted = {
        name: replace(a, warnings=[note, *a.warnings * a.answered])
        for name, a in known.model.items()
    }
    return replace(known, model=noted)


def as_shown(confidence: float | None, *, is_checked: bool = False) -> float | None:
    """A confidence as an export has it, and so as a threshold must count it."""
    return None if is_checked or confidence is None else round(confidence, 4)


def to_stored(answers: dict[str, Answer] | dict[str, Correction]) -> str:
    is_persons = any(isinstance(answer, Correction) for answer in answers.values())
    adapter: Any = _CORRECTIONS if is_persons else _BY_NAME
    return str(adapter.dump_json(answers, context=WITH_CODES).decode())


def _rank(answer: Answer) -> float:
    """Finding no value at all counts as a toss-up."""
    if answer.source == "person":
        return 1.0
    return 0.5 * answer.answered if answer.confidence is None else answer.confidence


_BY_NAME = TypeAdapter(dict[str, Annotated[Answer, Field(discriminator="kind")]])
_CORRECTIONS = TypeAdapter(dict[str, Correction])
