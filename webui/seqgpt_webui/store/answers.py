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
    least,
)
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Question, Records, Translate, Values
from seqgpt.wording.messages import BLANK_TEXT
from seqgpt_webui.store.answer_data import AnswerData, as_data

# A question's name, a field and a value. A label has no field, and "" is no label.
# A label's sentiment is a further finding of its choice: the polarity as a field, and the label.
Finding = tuple[str, str | None, str]

# Finding no value at all counts as this. An answer with no confidence is put in order as one.
_TOSS_UP = 0.5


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
        scored = self._scored
        return min(scored, key=lambda name: _sureness(scored[name]), default=None)

    @property
    def confidence(self) -> float | None:
        """The machine's for the row, to which a threshold applies. None if any part is unknown."""
        return least([1.0, *map(_confidence, self._scored.values())])

    @property
    def sureness(self) -> float:
        """Orders a review, also where there is no confidence. It is never shown."""
        return min(map(_sureness, self._scored.values()), default=1.0)

    @property
    def _scored(self) -> dict[str, Answer]:
        machine = self.model | self.learned
        return {name: a for name, a in machine.items() if not isinstance(a, Translation)}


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


def _confidence(answer: Answer) -> float | None:
    if isinstance(answer, Classification) and answer.confidence is not None:
        felt = (answer.sentiments[x].confidence for x in answer.labels if x in answer.sentiments)
        return least([answer.confidence, *felt])
    if answer.confidence is not None:
        return answer.confidence
    if isinstance(answer, Extraction | RecordList) and answer.answered:
        return _TOSS_UP if answer.scored and not answer.spans else None
    return None if answer.answered else 0.0


def _sureness(answer: Answer) -> float:
    """Without a confidence: first those with nothing found, then those with a note, then the rest.

    A note says such things as that a value was dropped, or that the text was read in parts.
    """
    if (confidence := _confidence(answer)) is not None:
        return confidence
    is_empty = as_data(answer) == AnswerData()
    return _TOSS_UP * (1 - is_empty / 2 - bool(answer.warnings) / 4)
