"""How right a job's answers are: against its known answers, and by the random sample."""

from dataclasses import dataclass, replace

import numpy as np

from seqgpt.codebook.book import Codebook
from seqgpt.errors import InvalidInputError
from seqgpt_webui.evaluation.known import Accuracy, Comparison, answered_by, judge, known_answer
from seqgpt_webui.evaluation.threshold import MIN_SAMPLE, Threshold, find_threshold
from seqgpt_webui.findings import messages
from seqgpt_webui.jobs.columns import rounded
from seqgpt_webui.store import checking
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.learned import can_unlearn
from seqgpt_webui.store.rows import Rows

# They are counted again after every answer.
_MAX_COMPARED = 1_000


@dataclass(frozen=True)
class Evidence:
    checked: int
    # The checked rows that count as a random sample.
    sampled: int
    # The rows that are left.
    unchecked: int
    is_learned: bool
    threshold: Threshold | None


def evidence(index: Index, target: float) -> Evidence:
    sample = _sample(index)
    is_right = [_was_right(answers, index.rows.codebook) for answers in sample]
    rows = checking.confidences(index) if len(sample) >= MIN_SAMPLE else []
    threshold = find_threshold(
        np.array([rounded(confidence) for confidence, _ in rows], float),
        np.array([is_checked for _, is_checked in rows], bool),
        np.array([rounded(answers.confidence) for answers in sample], float),
        np.array(is_right, bool),
        target,
    )
    return Evidence(
        checking.count_checked_texts(index),
        len(sample),
        checking.count_unchecked_rows(index),
        can_unlearn(index.job),
        threshold,
    )


def right_in_sample(index: Index) -> list[bool]:
    return [_was_right(answers, index.rows.codebook) for answers in _sample(index)]


def _sample(index: Index) -> list[Answers]:
    """Rows that the project remembered say nothing of the machine, and are no part of it."""
    drawn = (row.answers for row in checking.checked_sample(index))
    return [answers for answers in drawn if answers.before_review().source != "person"]


def count_corrections(index: Index) -> tuple[int, int]:
    """Of the checked texts that the machine had answered: how many, and how many it had wrong.

    Where the model was asked, its answer counts, since learning may have changed the row since.
    """
    checked = (
        replace(
            answers, learned={n: a for n, a in answers.learned.items() if n not in answers.model}
        )
        for answers in (row.answers for row in checking.checked_texts(index, _MAX_COMPARED))
    )
    compared = [answers for answers in checked if answers.before_review().source != "person"]
    return len(compared), sum(not _was_right(answers, index.rows.codebook) for answers in compared)


def _was_right(answers: Answers, codebook: Codebook) -> bool:
    return answers.findings(codebook) == answers.before_review().findings(codebook)


def against_known(job: Job) -> Accuracy:
    """Of the machine's answers, on the rows that have a known one. A person's do not count."""
    spec, rows, comparisons = job.spec, Rows(job), []
    if spec.known_column is None:
        raise InvalidInputError(messages.NO_KNOWN_COLUMN())
    column = spec.layout.columns[spec.known_column]
    for (number, cells), answers in zip(job.records(), rows.every_answer(), strict=True):
        cell, text = cells[spec.known_column], cells[spec.column]
        if not (answers and cell.strip() and text.strip()):
            continue
        if not (question := answered_by(cell, spec.codebook, column)):
            continue
        answer = answers.before_review().best(question)
        if answer.source != "person":
            known = known_answer(question, cell, text, number)
            if isinstance(known, str):
                known = _in_todays_names(rows, question.name, known)
            comparisons.append(Comparison.of(question, text, known, answer))
    return judge(comparisons)


def _in_todays_names(rows: Rows, question: str, known: str) -> str:
    """The file has the labels as the job asked them."""
    names = set()
    for label in known.split("; "):
        label_id = rows.job.label_ids.get((question, label))
        names.add(rows.labels.name_of(label_id) if label_id else label)
    return "; ".join(sorted(names))
