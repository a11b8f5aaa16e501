"""A person checks a job's rows: the least sure first, or a random sample."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from seqgpt.codebook.answers import Classification
from seqgpt.codebook.questions import Choice, Values
from seqgpt.errors import InvalidInputError
from seqgpt.tasks.choice import decisions
from seqgpt_webui import units
from seqgpt_webui.errors import ConflictError
from seqgpt_webui.evaluation import messages
from seqgpt_webui.evaluation.known import Accuracy, Case, answered_by, judge, known_answer
from seqgpt_webui.evaluation.threshold import MIN_SAMPLE, Threshold, find_threshold
from seqgpt_webui.files.layout import is_blank
from seqgpt_webui.jobs.answers import Answers, Correction, as_shown
from seqgpt_webui.jobs.job import Job
from seqgpt_webui.jobs.revisions import Order, Revisions


@dataclass(frozen=True)
class Item:
    row: int
    text: str
    reason: str
    answers: Answers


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

    def __init__(self, job: Job) -> None:
        self._codebook, self.revisions = job.spec.codebook, Revisions(job)
        self.questions = [q for q in self._codebook.questions if isinstance(q, Choice | Values)]
        if job.progress.state not in ("done", "cancelled"):
            raise ConflictError(messages.NOT_FINISHED())
        if not self.questions:
            raise ConflictError(messages.NOTHING_TO_REVIEW())

    def waiting(self, order: Order, count: int) -> list[Item]:
        return [
            Item(row, text, messages.DRAWN() if order == "random" else _reason(answers), answers)
            for row, text, answers in self.revisions.unchecked(order, count)
        ]

    def record(
        self, row: int, given: Mapping[str, Correction] | None, stamp: str | None = None
    ) -> None:
        """`given` has an answer for each question, by its name. None takes it all back."""
        if given is None:
            return self.revisions.correct(row, {}, stamp)
        if unknown := given.keys() ^ {question.name for question in self.questions}:
            raise InvalidInputError(messages.WHOLE_ANSWER(name=min(unknown)[:80]))
        own = {q.name: _checked(q, given[q.name]) for q in self.questions}
        return self.revisions.correct(row, own, stamp)

    def by_kind(self, given: Correction) -> dict[str, Correction]:
        """For a job with at most one choice and one list of fields."""
        labels, values = Correction(given.labels), Correction(values=given.values)
        own = {q.name: labels if isinstance(q, Choice) else values for q in self.questions}
        if len({type(q) is Values for q in self.questions}) < len(self.questions):
            raise InvalidInputError(messages.ANSWERS_BY_NAME())
        if homeless := [
            n for c in (labels, values) if c not in own.values() for n in (*c.labels, *c.values)
        ]:
            raise InvalidInputError(messages.UNKNOWN_NAME(name=homeless[0][:80]))
        return own

    def evidence(self, target: float) -> Evidence:
        sample, codebook = self.revisions.sample(), self._codebook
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


def job_accuracy(job: Job) -> Accuracy:
    """Of the machine's answers, on the rows that have a known one. Corrections do not count."""
    spec, cases = job.spec, []
    if spec.known_column is None:
        raise InvalidInputError(messages.NO_KNOWN_COLUMN())
    records = (record for record in job.table.records(spec.layout) if not is_blank(record[1]))
    for (number, cells), answers in zip(records, job.answers(), strict=True):
        cell, text = cells[spec.known_column], cells[spec.column]
        if (
            answers
            and cell.strip()
            and text.strip()
            and (question := answered_by(cell, spec.codebook))
        ):
            known = known_answer(question, cell, text, number)
            cases.append(Case.of(known, answers.suggestion(question)))
    return judge(cases)


def _checked(question: Choice | Values, given: Correction) -> Correction:
    outcomes, fields = (
        (question.outcomes, ()) if isinstance(question, Choice) else ((), question.fields)
    )
    if unknown := set(given.labels).difference(outcomes) | given.values.keys() - fields:
        raise InvalidInputError(messages.UNKNOWN_NAME(name=min(unknown)[:80]))
    if isinstance(question, Choice):
        labels = list(dict.fromkeys(given.labels))
        if len(labels) > 1 and not question.multi_label:
            raise InvalidInputError(messages.ONE_LABEL_ONLY())
        return Correction(labels)
    cleaned = {
        name: [value.encode(errors="replace").decode().strip() for value in values]
        for name, values in given.values.items()
    }
    return Correction(values={n: list(dict.fromkeys(filter(None, v))) for n, v in cleaned.items()})


def _reason(answers: Answers) -> str:
    """Why a row is doubtful: whatever gave it its confidence."""
    answer = answers.least_sure
    if answer is None or not answer.answered:
        return answers.warnings[0]
    if isinstance(answer, Classification) and answer.label and answer.label not in answer.scores:
        return messages.NONE_FITS(label=next(iter(answer.scores)))
    if isinstance(answer, Classification) and answer.confidence != max(answer.scores.values()):
        sureness = decisions(answer.scores, answer.labels)
        label = min(sureness, key=sureness.__getitem__)
        return messages.MAY_APPLY(label=label, share=units.percent(answer.scores[label]))
    if isinstance(answer, Classification):
        (first, best), (second, rival), *_ = answer.scores.items()
        if rival < best / 3:
            return messages.LABEL_SHARE(share=units.percent(best))
        shares = {"first_share": units.percent(best), "second_share": units.percent(rival)}
        return messages.CLOSE_CALL(first=first, second=second, **shares)
    if span := min(answer.spans, key=lambda span: span.score, default=None):
        return messages.WEAK_VALUE(
            value=span.text[:80], field=span.field, share=units.percent(span.score)
        )
    return messages.NOTHING_FOUND()
