"""What is known about one text: the model's answers, what was learnt later, and a person's word."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from seqgpt.codebook.answers import Answer, Classification, Extraction, Source
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Question, Values
from seqgpt.wording.phrase import WITH_CODES


@dataclass(frozen=True)
class Correction:
    """A person's answer to one question. One that equals the model's confirms it."""

    labels: list[str] = field(default_factory=list)
    values: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Answers:
    """Each by the question's name, and stored in a table of its own."""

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

    def findings(self, codebook: Codebook) -> set[tuple[str, str | None, str]]:
        """The best answers as question, field and value. A label has no field; "" is no label."""
        labels = {
            (q.name, None, x) for q in codebook.of_kind(Choice) for x in self.labels(q) or [""]
        }
        fields = ((q, name) for q in codebook.of_kind(Values) for name in q.fields)
        return labels | {(q.name, name, v) for q, name in fields for v in self.values(q, name)}

    @property
    def answered_by(self) -> str:
        """The encoder's name, where it answered in the model's place."""
        return next((answer.model for answer in self.model.values()), "")

    @property
    def source(self) -> Source:
        return "person" if self.person else "learned" if self.learned else "model"

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(w for answer in self.model.values() for w in answer.warnings))

    @property
    def least_sure(self) -> Classification | Extraction | None:
        machines = (self.model | self.learned).values()
        scored = (a for a in machines if isinstance(a, Classification | Extraction))
        return min(scored, key=_rank, default=None)

    @property
    def confidence(self) -> float:
        """The row's, which orders a review and to which a threshold applies."""
        return _rank(weakest) if (weakest := self.least_sure) else 1.0

    @property
    def stamp(self) -> str:
        """It changes when what a reviewer would see does."""
        return hashlib.sha256(repr((self.learned, self.person)).encode()).hexdigest()[:12]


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
    return 0.5 * answer.answered if answer.confidence is None else answer.confidence


_BY_NAME = TypeAdapter(dict[str, Annotated[Answer, Field(discriminator="kind")]])
_CORRECTIONS = TypeAdapter(dict[str, Correction])
