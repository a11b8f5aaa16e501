"""A person checks a job's rows. Each answer is stored in the project, as an example."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from seqgpt.codebook.answers import Classification, Extraction, Polarity, RecordList
from seqgpt.codebook.limits import MAX_TEXT_CHARS
from seqgpt.codebook.questions import Choice, Feeling, Values
from seqgpt.errors import InvalidInputError
from seqgpt_webui.errors import ConflictError, NotFoundError
from seqgpt_webui.learning.lesson import scores_of, with_fields
from seqgpt_webui.learning.teacher import FELT, FOUND, scores_source
from seqgpt_webui.learning.vectors import packed
from seqgpt_webui.store.answer_data import AnswerData, answerable, as_data
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.computed import add_computed
from seqgpt_webui.store.database import DiskFullError
from seqgpt_webui.store.examples import Example, Examples, changing_examples, reading_examples
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.messages import NO_SUCH_JOB
from seqgpt_webui.store.project import ProjectState
from seqgpt_webui.store.rows import Row, Rows
from seqgpt_webui.workspace import messages
from seqgpt_webui.workspace.answer_rules import (
    CellEdit,
    give,
    may_overwrite,
    question_named,
    validated,
    with_other_fields,
)
from seqgpt_webui.workspace.visitors import Visitor

# Rows by their numbers, each with its stamp as it was shown, if it was.
Stamps = Mapping[int, str | None]


class Review:
    """For one request. Methods block."""

    def __init__(self, job: Job, visitor: Visitor, state: ProjectState | None = None) -> None:
        if not job.progress.can_be_checked:
            raise ConflictError(messages.NOT_FINISHED())
        self.job, self.visitor, self.rows = job, visitor, Rows(job, state)
        self.questions = answerable(self.rows.codebook)
        if not self.questions:
            raise ConflictError(messages.NOTHING_TO_REVIEW())

    def record(
        self, number: int, given: Mapping[str, AnswerData], stamp: str | None = None
    ) -> None:
        """`given` has an answer for each question, by its name."""
        if amiss := given.keys() ^ {question.name for question in self.questions}:
            raise InvalidInputError(messages.WHOLE_ANSWER(name=min(amiss)[:80]))
        (row,) = self.answered_rows([number])
        _store([_Reviewed(self, row, stamp, given)])

    def take_back(self, number: int, stamp: str | None = None) -> None:
        """Undo what this job's review did to the row. What that covered stands again."""
        (row,) = self.answered_rows([number])
        with changing_examples(self.job.project, self.rows.labels) as examples:
            if not (example := _unchanged_example(examples, row, stamp)):
                return
            of_job = {name: by for name, by in example.signatures.items() if by.job == self.job.id}
            if not of_job:
                raise ConflictError(messages.GIVEN_ELSEWHERE(row=number))
            if any(by.visitor != self.visitor.id for by in of_job.values()):
                self.visitor.require_owner(self.job.project)  # it may delete their example
            has_seen = stamp is not None
            if not all(
                may_overwrite(self.visitor, by, has_seen=has_seen) for by in of_job.values()
            ):
                raise ConflictError(messages.ANSWERED_ELSEWHERE(text=row.text[:60]))
            examples.take_back(example, of_job)

    def undo(self, number: int) -> dict[str, AnswerData]:
        """Takes back this visitor's own answers to the row, and no other's. Returns them."""
        (row,) = self.answered_rows([number])
        with changing_examples(self.job.project, self.rows.labels) as examples:
            if not (example := examples.with_key(row.key)):
                return {}
            undone = {
                name: example.answers[name]
                for name, by in example.signatures.items()
                if (by.job, by.visitor) == (self.job.id, self.visitor.id)
            }
            examples.take_back(example, undone)
        return undone

    def last_checked(self) -> Row | None:
        """By this visitor."""
        with reading_examples(self.job.project) as examples:
            key = examples.last_answered(self.job.id, self.visitor.id)
        return self.rows.with_key(key) if key else None

    def by_kind(
        self,
        labels: list[str] | None,
        values: dict[str, list[str]] | None,
        sentiments: dict[str, Polarity] | None = None,
    ) -> dict[str, AnswerData]:
        """The short form of an answer, for a job with at most one choice and one list of fields."""
        if len({question.task for question in self.questions}) < len(self.questions):
            raise InvalidInputError(messages.ANSWERS_BY_NAME())
        choices, fields = (self.rows.codebook.of_kind(kind) for kind in (Choice, Values))
        for part, given, questions in (("labels", labels, choices), ("values", values, fields)):
            if questions and given is None:
                raise InvalidInputError(messages.WHOLE_ANSWER(name=part))
            if given and not questions:
                raise InvalidInputError(messages.UNKNOWN_NAME(name=next(iter(given))[:80]))
        if sentiments and not choices:
            raise InvalidInputError(messages.TAKES_NO_SENTIMENT(name=next(iter(sentiments))[:80]))
        chosen = AnswerData(labels=labels or [], sentiments=sentiments or {})
        answers = {choice.name: chosen for choice in choices}
        return answers | {question.name: AnswerData(values=values or {}) for question in fields}

    def answered_rows(self, numbers: Sequence[int]) -> list[Row]:
        rows = self.rows.numbered(numbers)
        if missing := set(numbers) - {row.number for row in rows}:
            raise NotFoundError(messages.NO_SUCH_ROW(row=min(missing)))
        return rows

    def as_example(self, row: Row, given: Mapping[str, AnswerData], old: Example | None) -> Example:
        answers = {}
        for question in (question for question in self.questions if question.name in given):
            data = validated(question, given[question.name], self.rows.labels)
            if (none := self.rows.none_label(question.name)) in data.sentiments:
                raise InvalidInputError(messages.TAKES_NO_SENTIMENT(name=none))
            if isinstance(question, Values):  # so that learning can tell a field that came later
                data = replace(data, values={name: [] for name in question.fields} | data.values)
            answers[question.name] = with_other_fields(question, data, old)
        if row.text.strip() and len(row.text) < MAX_TEXT_CHARS:
            return Example(row.text, answers, row.key)
        return Example("", answers, row.key, place=f"{self.job.spec.file_name}:{row.number}")

    def keep_scores(self, rows: Sequence[Row]) -> None:
        """What the model has said of these texts, which learning then need not ask again."""
        asked = self.rows.state.settings.codebook.questions
        for question in (q for q in self.job.spec.codebook.of_kind(Choice) if q in asked):
            if self.rows.asked_labels(question.name) != list(question.outcomes):
                continue  # the same words now name other labels
            answers = ((row.key, row.answers.model.get(question.name)) for row in rows)
            scores = {
                key: packed(scores_of(question, answer))
                for key, answer in answers
                if isinstance(answer, Classification) and answer.answered
            }
            source = scores_source(self.job.progress.model_identity, question)
            add_computed(self.job.project, source, scores)
            if question.sentiment:
                self._keep_sentiments(question, rows)
        for fields in (q for q in with_fields(self.job.spec.codebook) if q in asked):
            found = ((row.key, row.answers.model.get(fields.name)) for row in rows)
            values = {
                key: FOUND.dump_json(answer)
                for key, answer in found
                if isinstance(answer, Extraction | RecordList) and answer.answered
            }
            source = scores_source(self.job.progress.model_identity, fields)
            add_computed(self.job.project, source, values)

    def _keep_sentiments(self, question: Choice, rows: Sequence[Row]) -> None:
        by_label: dict[str, dict[bytes, bytes]] = defaultdict(dict)
        for row in rows:
            for label, felt in Answers(row.answers.model).best(question).sentiments.items():
                by_label[label][row.key] = FELT.dump_json(felt)
        for label in by_label.keys() & set(question.labels):
            source = scores_source(self.job.progress.model_identity, Feeling.of(question, label))
            add_computed(self.job.project, source, by_label[label])


@dataclass(frozen=True)
class _Reviewed:
    """A row, and a person's answers to some of its questions."""

    review: Review
    row: Row
    stamp: str | None
    given: Mapping[str, AnswerData]


def edit_rows(visitor: Visitor, chosen: Mapping[Job, Stamps], edit: CellEdit) -> None:
    """The same change to one cell of each row, in jobs of one project."""
    project, *others = {job.project for job in chosen}
    if others:
        raise NotFoundError(NO_SUCH_JOB())
    state, reviewed = project.current(), []
    for job, stamps in chosen.items():
        review = Review(job, visitor, state)
        question = question_named(review.questions, edit.question)
        for row in review.answered_rows(list(stamps)):
            edited = edit.applied(question, as_data(row.answers.best(question)))
            reviewed.append(_Reviewed(review, row, stamps[row.number], {question.name: edited}))
    _store(reviewed)


def _store(reviewed: Sequence[_Reviewed]) -> None:
    """All of them or none, in one transaction. Their reviews have one state of one project."""
    rows = reviewed[0].review.rows
    with changing_examples(rows.job.project, rows.labels) as examples:
        # All are looked at before any is changed, since rows may share an example.
        before = [_unchanged_example(examples, item.row, item.stamp) for item in reviewed]
        for item, old in zip(reviewed, before, strict=True):
            review, has_seen = item.review, item.stamp is not None
            new = review.as_example(item.row, item.given, old)
            give(examples, new, review.visitor, job=review.job.id, has_seen=has_seen)
        examples.check_room()
    with suppress(DiskFullError):  # learning can ask the model again
        for review in {item.review for item in reviewed}:
            review.keep_scores([item.row for item in reviewed if item.review is review])


def _unchanged_example(examples: Examples, row: Row, stamp: str | None) -> Example | None:
    """The row's example as it is now, which must be as the person saw it."""
    example = examples.with_key(row.key)
    if stamp not in (None, row.stamp_with(example)):
        raise ConflictError(messages.ROW_CHANGED(row=row.number))
    return example
