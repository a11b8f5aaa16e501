"""One text's answers, and the best of them: a person's, else the learned, else the model's."""

from dataclasses import dataclass, field, replace
from itertools import chain
from typing import overload

from seqgpt.codebook.answers import (
    Answer,
    Classification,
    Extraction,
    RecordList,
    Sentiment,
    Source,
    Translation,
)
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Question, Records, Translate, Values
from seqgpt.wording.messages import BLANK_TEXT
from seqgpt_webui.store.answer_data import as_data

# A question's name, a field and a value. A label has no field, and "" is no label.
# A label's sentiment is a further finding of its choice: the polarity as a field, and the label.
Finding = tuple[str, str | None, str]


@dataclass(frozen=True)
class Answers:
    """Each by the question's name.

    The model is not asked what a person has answered, nor what is learned surely enough.
    """

    model: dict[str, Answer] = field(default_factory=dict)
    learned: dict[str, Answer] = field(default_factory=dict)
    person: dict[str, Answer] = field(default_factory=dict)
    # In an export, what was not read of the row's document.
    not_read: str = ""

    @classmethod
    def failed(cls, codebook: Codebook, why: str) -> "Answers":
        return cls({question.name: question.unanswered(why) for question in codebook.questions})

    def find(self, question: str) -> Answer | None:
        """The best answer, if there is any."""
        best = self.person.get(question) or self.learned.get(question) or self.model.get(question)
        if isinstance(best, Classification) and question in self.person:
            return _completed(best, self.model.get(question), self.learned.get(question))
        return best

    @property
    def by_question(self) -> dict[str, Answer]:
        """The best of each."""
        names = self.model | self.learned | self.person
        return {name: answer for name in names if (answer := self.find(name))}

    @overload
    def best(self, question: Choice) -> Classification: ...
    @overload
    def best(self, question: Values) -> Extraction: ...
    @overload
    def best(self, question: Records) -> RecordList: ...
    @overload
    def best(self, question: Translate) -> Translation: ...
    @overload
    def best(self, question: Question) -> Answer: ...

    def best(self, question: Question) -> Answer:
        return self.find(question.name) or question.answer_type(answered=False)

    def before_review(self) -> "Answers":
        """The machine's answers. A person's stays only where the machine was never asked."""
        asked = self.model | self.learned
        return replace(self, person={n: a for n, a in self.person.items() if n not in asked})

    def findings(self, codebook: Codebook) -> set[Finding]:
        """The best answers, taken apart into what can be counted."""
        found: set[Finding] = set()
        for question in codebook.questions:
            name = question.name
            if isinstance(question, Choice):
                best = self.best(question)
                found.update((name, None, label) for label in best.labels or [""])
                felt = (label for label in best.labels if label in best.sentiments)
                found.update((name, best.sentiments[label].label, label) for label in felt)
            elif isinstance(question, Values):
                found.update((name, span.field, span.text) for span in self.best(question).spans)
            elif isinstance(question, Records):
                records = as_data(self.best(question)).records
                found.update((name, "", repr(sorted(record.items()))) for record in records)
        return found

    @property
    def answered_by(self) -> str:
        """The encoder's name, where it answered in the model's place."""
        return next((answer.model for answer in (self.learned | self.model).values()), "")

    @property
    def source(self) -> Source:
        """A row is a person's only when all that a person can answer of it is."""
        best = self.by_question.values()
        sources = {answer.source for answer in best if not isinstance(answer, Translation)}
        if sources == {"person"}:
            return "person"
        return "learned" if "learned" in sources else "model"

    @property
    def warnings(self) -> list[str]:
        """Not why the model left out what learning has answered in its place."""
        notes = (a.warnings for name, a in self.model.items() if not self._is_made_up_for(name))
        of_sentiments = (a.warnings for a in self.learned.values() if isinstance(a, Classification))
        every = list(dict.fromkeys(chain(*notes, *of_sentiments)))
        if self.not_read:  # which says why a text is blank
            return [self.not_read, *(note for note in every if not BLANK_TEXT.matches(note))]
        return every

    @property
    def has_failed(self) -> bool:
        return any(not (a.answered or self._is_made_up_for(name)) for name, a in self.model.items())

    def _is_made_up_for(self, question: str) -> bool:
        is_learned = isinstance(self.learned.get(question), Extraction | RecordList)
        return is_learned and not self.model[question].answered

    @property
    def least_sure(self) -> str | None:
        """The name of the question that the machine is least sure of."""
        machine = self.model | self.learned
        scored = [name for name, answer in machine.items() if not isinstance(answer, Translation)]
        return min(scored, key=lambda name: _rank(machine[name]), default=None)

    @property
    def confidence(self) -> float:
        """The machine's for the row, which orders a review and to which a threshold applies."""
        name = self.least_sure
        return 1.0 if name is None else _rank((self.model | self.learned)[name])


def in_text_order(answer: Answer) -> Answer:
    """A person's spans are in the order in which the values were given."""
    if isinstance(answer, Extraction) and answer.source == "person":
        return replace(answer, spans=sorted(answer.spans, key=lambda span: span.start))
    return answer


def _completed(given: Classification, *of_machine: Answer | None) -> Classification:
    """A person's labels keep the machine's sentiments, or at least the quotes that still hold."""
    offered: dict[str, Sentiment] = {}
    for answer in of_machine:
        if isinstance(answer, Classification):
            offered |= answer.sentiments
    if not offered:
        return given
    sentiments = {}
    for label in given.labels:
        stated, guessed = given.sentiments.get(label), offered.get(label)
        if stated and guessed and stated.label == guessed.label:
            stated = replace(stated, quote=guessed.quote)
        if sentiment := stated or guessed:
            sentiments[label] = sentiment
    return replace(given, sentiments=sentiments)


def _rank(answer: Answer) -> float:
    if isinstance(answer, Classification) and answer.sentiments and answer.confidence is not None:
        felt = (answer.sentiments[x].confidence for x in answer.labels if x in answer.sentiments)
        return min([answer.confidence, *felt])
    if answer.confidence is not None:
        return answer.confidence
    return 0.5 if answer.answered else 0.0  # finding no value at all counts as a toss-up
