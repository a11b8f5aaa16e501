"""A person checks a job's rows. In a project, each answer also becomes an example."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from seqgpt.codebook.answers import Classification, Extraction
from seqgpt.codebook.limits import MAX_TEXT_CHARS
from seqgpt.codebook.questions import Choice
from seqgpt.errors import InvalidInputError
from seqgpt.tasks.choice import decisions
from seqgpt_webui import units
from seqgpt_webui.errors import ConflictError
from seqgpt_webui.evaluation import messages
from seqgpt_webui.evaluation.known import Accuracy, Case, answered_by, judge, known_answer
from seqgpt_webui.evaluation.threshold import MIN_SAMPLE, Threshold, find_threshold
from seqgpt_webui.files.layout import is_blank
from seqgpt_webui.jobs.answers import Answers, Checked, Correction, as_shown, checked_questions
from seqgpt_webui.jobs.job import Job
from seqgpt_webui.jobs.revisions import Revisions, Row
from seqgpt_webui.projects.examples import Example, Given, checked, key_of
from seqgpt_webui.projects.learning import packed, scores_source, unpacked
from seqgpt_webui.projects.lesson import scores_of
from seqgpt_webui.projects.messages import ANSWERED_IN_PROJECT, TEACHES
from seqgpt_webui.projects.picking import CANDIDATES, pick
from seqgpt_webui.projects.project import Project

Order = Literal["doubtful", "random", "teaching"]


@dataclass(frozen=True)
class Item:
    row: int
    text: str
    reason: str
    answers: Answers
    # The state of the row, and of its example, as this shows them.
    stamp: str


@dataclass(frozen=True)
class Evidence:
    checked: int
    # The checked rows that count as a random sample.
    sampled: int
    # The rows that are left.
    unchecked: int
    is_learned: bool
    threshold: Threshold | None


class Review:
    """Methods block."""

    def __init__(self, job: Job, project: Project | None = None, author: str = "") -> None:
        self.job, self._project, self._author = job, project, author
        self.revisions = Revisions(job)
        if job.progress.state not in ("done", "cancelled"):
            raise ConflictError(messages.NOT_FINISHED())
        if not self.questions:
            raise ConflictError(messages.NOTHING_TO_REVIEW())
        self.revisions.draw_sample()

    @property
    def questions(self) -> list[Checked]:
        return checked_questions(self.job.codebook)

    def waiting(self, order: Order, count: int) -> list[Item]:
        """`teaching` goes by the texts that have been encoded, and then by the least sure."""
        if order == "teaching" and (rows := self._teaching(count)):
            return self.items(rows, TEACHES())
        rows = self.revisions.unchecked(count, at_random=order == "random")
        return self.items(rows, messages.DRAWN() if order == "random" else "")

    def items(self, rows: Sequence[Row], reason: str = "") -> list[Item]:
        return shown_items(self.job, self._project, rows, reason)

    def record(
        self, row: int, given: Mapping[str, Correction] | None, stamp: str | None = None
    ) -> None:
        """`given` has an answer for each question, by its name. None takes it all back."""
        if given is not None and (unknown := given.keys() ^ {q.name for q in self.questions}):
            raise InvalidInputError(messages.WHOLE_ANSWER(name=min(unknown)[:80]))
        self.record_each({row: stamp}, given)

    def record_each(
        self, rows: Mapping[int, str | None], given: Mapping[str, Correction] | None
    ) -> None:
        """The same answers, to some of the questions, for each of the rows with their stamps."""
        given = given and {name: self._as_here(name, own) for name, own in given.items()}
        asked = (q for q in self.questions if q.name in (given or ()))
        own = {q.name: checked(q, (given or {})[q.name]) for q in asked}
        if given is not None and not own:
            raise InvalidInputError(messages.WHOLE_ANSWER(name=min(given, default="")[:80]))
        before: list[Row] = []
        after: list[Row] = []

        def change(row: Row) -> dict[str, Correction]:
            before.append(row)
            person = row.answers.person | own if own else {}
            after.append(row._replace(answers=replace(row.answers, person=own)))
            return person

        def tell_project() -> None:
            """First, so that a kill between the two leaves the job to be asked again."""
            if project := self._project:
                stamps = ((row.text, rows[row.number]) for row in before)
                seen = {text: stamp.partition(".")[2] for text, stamp in stamps if stamp}
                if own:
                    project.remember(self._examples(after), self._author, seen, self.job.id)
                    for source, scores in scores_in(self.job, after).items():
                        project.add_computed(source, scores)
                else:
                    project.take_back((row.text for row in before), self.job.id, self._author)

        stamps = {row: stamp and stamp.partition(".")[0] for row, stamp in rows.items()}
        self.revisions.correct(stamps, change, self._author, tell_project)

    def add_label(self, question: str, label: str) -> None:
        self.job.codebook.with_label(question, label := label.strip())
        if self._project:
            self._project.set_label(question, label)
        self.job.add_label(question, label)

    def by_kind(self, given: Correction) -> dict[str, Correction]:
        """For a job with at most one choice and one list of fields."""
        labels, values = Correction(given.labels), Correction(values=given.values)
        own = {q.name: labels if isinstance(q, Choice) else values for q in self.questions}
        if len({q.task for q in self.questions}) < len(self.questions):
            raise InvalidInputError(messages.ANSWERS_BY_NAME())
        if homeless := [
            n for c in (labels, values) if c not in own.values() for n in (*c.labels, *c.values)
        ]:
            raise InvalidInputError(messages.UNKNOWN_NAME(name=homeless[0][:80]))
        return own

    def evidence(self, target: float) -> Evidence:
        """Rows that the project remembered say nothing of the machine, and are no part of it."""
        drawn = (row.answers for row in self.revisions.sample())
        sample = [own for own in drawn if replace(own, person={}).source != "person"]
        codebook = self.job.codebook
        is_right = [
            a.findings(codebook) == replace(a, person={}).findings(codebook) for a in sample
        ]
        rows = self.revisions.confidences() if len(sample) >= MIN_SAMPLE else []
        threshold = find_threshold(
            np.array([as_shown(confidence) for confidence, _ in rows]),
            np.array([is_checked for _, is_checked in rows], bool),
            np.array([as_shown(answers.confidence) for answers in sample]),
            np.array(is_right, bool),
            target,
        )
        return Evidence(
            self.revisions.count_checked(),
            len(sample),
            self.revisions.count_unchecked(),
            self.revisions.is_learned(),
            threshold,
        )

    def _teaching(self, count: int) -> list[Row]:
        if not (texts := self.revisions.embedded(of_sample=CANDIDATES)):
            return []
        chosen = pick(
            np.array([unpacked(text.float16) for text in texts]),
            np.array([text.answers.confidence for text in texts]),
            np.array([text.answers.source == "person" for text in texts]),
            count,
        )
        return [row for at in chosen for row in self.revisions.rows_of([texts[at].text_id], 1)]

    def _as_here(self, name: str, given: Correction) -> Correction:
        """A label that the project has renamed or gained since this job ran can be given in it."""
        project = self._project
        books = (self.job.codebook, project.about.codebook if project else self.job.codebook)
        here, there = (
            next((q for q in book.of_kind(Choice) if q.name == name), None) for book in books
        )
        if not (project and here and there):
            return given
        since = self.job.progress.created_at
        labels = [
            x if x in here.outcomes else project.label_then(here, x, since) for x in given.labels
        ]
        for label in set(labels).difference(here.outcomes).intersection(there.outcomes):
            self.job.add_label(name, label)
        return replace(given, labels=labels)

    def last_checked(self) -> Item | None:
        """By this person."""
        last = self.revisions.last_checked(self._author)
        return self.items([last])[0] if last else None

    def _examples(self, rows: Sequence[Row]) -> list[Example]:
        """In the labels that the project has today."""
        project, since = self._project, self.job.progress.created_at
        found = examples_of(rows)
        return [replace(e, answers=project.renamed(e.answers, since)) for e in found if project]


def shown_items(
    job: Job, project: Project | None, rows: Sequence[Row], reason: str = ""
) -> list[Item]:
    """Where the project knows better than the job, its answer is the one shown."""
    recalled, items = project.recall(row.text for row in rows) if project else {}, []
    for number, text, answers in rows:
        example = recalled.get(text, Example(text, {}))
        theirs, why = {}, reason or _reason(answers)
        for question in checked_questions(job.codebook):
            if not (project and (given := example.answers.get(question.name))):
                continue
            theirs[question.name] = own = _plain(given)
            if isinstance(question, Choice):
                labels = [
                    project.label_then(question, x, job.progress.created_at) for x in own.labels
                ]
                theirs[question.name] = own = Correction(labels)
            is_here = answers.sources.get(question.name) == "person"
            if not (is_here and _said(own) == _said(answers.as_correction(question))):
                why = ANSWERED_IN_PROJECT(answer="; ".join(_said(own))[:200] or "–")
        shown = replace(answers, person=answers.person | theirs)
        items.append(Item(number, text, why, shown, f"{answers.stamp}.{example.stamp}"))
    return items


def examples_of(rows: Sequence[Row]) -> list[Example]:
    """A job's corrections, with the values that each took out of the model's answer."""
    examples = {}
    for _, text, answers in (r for r in rows if r.text.strip() and len(r.text) < MAX_TEXT_CHARS):
        own = {}
        for name, given in answers.person.items():
            found = answers.model.get(name)
            rejected: dict[str, list[str]] = {}
            for span in found.spans if isinstance(found, Extraction) else ():
                if span.text not in (
                    *given.values.get(span.field, ()),
                    *rejected.get(span.field, ()),
                ):
                    rejected.setdefault(span.field, []).append(span.text)
            own[name] = Given(**vars(given), rejected=rejected)
        examples[key_of(text)] = Example(text, own)
    return list(examples.values())


def scores_in(job: Job, rows: Sequence[Row]) -> dict[str, dict[bytes, bytes]]:
    """What the model has said of these texts, which learning then need not ask again."""
    models: Any = {key_of(row.text): row.answers.model for row in rows}
    return {
        scores_source(job.progress.model_identity, q): {
            key: packed(scores_of(q, own[q.name])) for key, own in models.items() if q.name in own
        }
        for q in job.spec.codebook.of_kind(Choice)
    }


def job_accuracy(job: Job) -> Accuracy:
    """Of the machine's answers, on the rows that have a known one. A person's do not count."""
    spec, cases = job.spec, []
    if spec.known_column is None:
        raise InvalidInputError(messages.NO_KNOWN_COLUMN())
    column = spec.layout.columns[spec.known_column]
    records = (record for record in job.table.records(spec.layout) if not is_blank(record[1]))
    for (number, cells), answers in zip(records, job.answers(), strict=True):
        cell, text = cells[spec.known_column], cells[spec.column]
        question = cell.strip() and text.strip() and answered_by(cell, spec.codebook, column)
        if answers and question and (given := answers.suggestion(question)).source != "person":
            known = known_answer(question, cell, text, number)
            cases.append(Case.of(question, text, known, given))
    return judge(cases)


def _said(given: Correction) -> list[str]:
    values = (value for own in given.values.values() for value in own)
    return sorted([*given.labels, *values, *(" | ".join(own.values()) for own in given.records)])


def _plain(given: Given) -> Correction:
    return Correction(given.labels, given.values, given.records)


def _reason(answers: Answers) -> str:
    """Why a row is doubtful: whatever gave it its confidence."""
    answer = answers.least_sure
    if answer is None or not answer.answered:
        return next(iter(answers.warnings), "")
    if isinstance(answer, Classification) and answer.label and answer.label not in answer.scores:
        return messages.NONE_FITS(label=next(iter(answer.scores)))
    if isinstance(answer, Classification) and answer.confidence != max(answer.scores.values()):
        sureness = decisions(answer.scores, answer.labels)
        label = min(sureness, key=sureness.__getitem__)
        return messages.MAY_APPLY(label=label, share=units.percent(answer.scores[label]))
    if isinstance(answer, Classification):
        (first, best), (second, rival), *_ = *answer.scores.items(), ("", 0.0)
        if rival < best / 3:
            return messages.LABEL_SHARE(share=units.percent(best))
        shares = {"first_share": units.percent(best), "second_share": units.percent(rival)}
        return messages.CLOSE_CALL(first=first, second=second, **shares)
    if span := min(answer.spans, key=lambda span: span.score, default=None):
        return messages.WEAK_VALUE(
            value=span.text[:80], field=span.field, share=units.percent(span.score)
        )
    return messages.NOTHING_FOUND()
