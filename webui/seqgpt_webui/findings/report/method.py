"""How a report's answers were made, and how far they can be trusted."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from seqgpt.codebook.questions import Choice
from seqgpt.errors import InvalidInputError
from seqgpt.wording.phrase import joined, listed
from seqgpt_webui import units
from seqgpt_webui.evaluation.intervals import Estimate, proportion
from seqgpt_webui.evaluation.threshold import MIN_SAMPLE
from seqgpt_webui.findings.accuracy import against_known, right_in_sample
from seqgpt_webui.findings.counted import Counted
from seqgpt_webui.findings.report import messages
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.store.checking import count_checked_rows
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.learned import can_unlearn
from seqgpt_webui.store.repeats import Repeats
from seqgpt_webui.store.rows import spread_texts

_FILES_NAMED = 5
_ROWS_LOOKED_AT = 40


class Method(NamedTuple):
    rows: int
    # What a reader must know before trusting any figure.
    warnings: list[str]
    sentences: list[str]


def method_of(counted: Counted) -> Method:
    scope, answered = counted.scope, [job.answered for job in counted.jobs]
    indexes = [(rows.index, rows.repeats) for rows in answered]
    jobs = [index.job for index, _ in indexes]
    models = sorted({model for job in jobs for model in job.progress.answered_by})
    files = _names([job.spec.file_name for job in jobs])
    origin = [
        messages.READ_BY(models=listed(models)) if models else messages.READ_BY_NONE(),
        messages.FROM_FILES(column=jobs[-1].spec.column_name, files=files),
    ]
    counts = {
        messages.BLANK: sum(len(rows.blank) for rows in answered),
        messages.REPEATS: scope.repeated_rows,
    }
    left_out = [phrase(count=units.number(count)) for phrase, count in counts.items() if count]
    gaps, accuracy = _gaps(scope, [index for index, _ in indexes]), _accuracy(indexes)
    unmeasured = joined([messages.NOT_MEASURED(), messages.HOW_TO_MEASURE(count=MIN_SAMPLE)])
    choices = scope.codebook().of_kind(Choice)
    sentences = [
        joined(origin),
        joined([*gaps, *left_out]),
        _checking(indexes),
        joined([*accuracy, messages.CORRECTED()]) if accuracy else unmeasured,
        messages.NEUTRAL_IS_RARE() if any(q.sentiment for q in choices) else "",
        messages.CHANCE(),
        messages.FINDABLE(),
    ]
    return Method(
        sum(len(rows.numbers) for rows in answered),
        [*gaps, *(accuracy or [messages.NOT_MEASURED()])],
        list(filter(None, sentences)),
    )


def _names(files: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(files))
    if (more := len(distinct) - _FILES_NAMED) > 0:
        return messages.AND_OTHERS(files=listed(distinct[-_FILES_NAMED:]), count=more)
    return listed(distinct)


def _gaps(scope: Scope, indexes: Sequence[Index]) -> list[str]:
    done = sum(index.job.progress.rows_done for index in indexes)
    rows = sum(index.job.progress.rows for index in indexes)
    gaps: list[str] = []
    if done < rows:
        gaps.append(messages.PARTIAL(done=units.number(done), rows=units.number(rows)))
    if failed := sum(index.count_failed_rows() for index in indexes):
        gaps.append(messages.FAILED(count=units.number(failed)))
    if incomplete := sum(index.job.progress.documents_incomplete for index in indexes):
        gaps.append(messages.INCOMPLETE(count=units.number(incomplete)))
    gaps += (messages.NOTED(note=note) for note in _usual_notes(indexes[-1]))
    outdated = [index.job.spec.file_name for index in indexes if index.rows.is_outdated]
    if scope.project and outdated:
        gaps.append(messages.OUTDATED(files=_names(outdated)))
        if len(indexes) > 1:
            gaps.append(messages.ONLY_ALIKE())
    return gaps


def _usual_notes(index: Index) -> list[str]:
    """Such as that the model could not read the texts, and another answered."""
    rows = index.rows.numbered([number for number, _ in spread_texts(index.job, _ROWS_LOOKED_AT)])
    notes = Counter(note for row in rows for note in row.answers.warnings)
    return [note for note, count in notes.items() if 4 * count > len(rows) > 0]


def _checking(indexes: Sequence[tuple[Index, Repeats]]) -> str:
    checked = sum(count_checked_rows(index, repeats) for index, repeats in indexes)
    has_learned = any(can_unlearn(index.job) for index, _ in indexes)
    return joined(
        [
            messages.CHECKED(count=units.number(checked)) if checked else messages.NONE_CHECKED(),
            messages.LEARNED() if has_learned else "",
        ]
    )


def _accuracy(indexes: Sequence[tuple[Index, Repeats]]) -> list[str]:
    """By the random samples, and by the newest file that has known answers."""
    sentences: list[str] = []
    sample = [is_right for index, _ in indexes for is_right in right_in_sample(index)]
    if len(sample) >= MIN_SAMPLE:
        figures = _figures(proportion(sum(sample), len(sample)))
        sentences.append(messages.SAMPLED(rows=len(sample), right=sum(sample), **figures))
    known = [index.job for index, _ in indexes if index.job.spec.known_column is not None]
    for job in known[-1:]:
        with suppress(InvalidInputError):  # the column holds no answers after all
            found, file = against_known(job), job.spec.file_name
            if labels := found.labels:
                rows, figures = units.number(labels.rows), _figures(labels.accuracy)
                sentences.append(messages.KNOWN_LABELS(rows=rows, file=file, **figures))
            if spans := found.spans:
                rows, figures = units.number(spans.rows), _figures(spans.f1)
                sentences.append(messages.KNOWN_VALUES(rows=rows, file=file, **figures))
    return sentences


def _figures(estimate: Estimate) -> dict[str, str]:
    shares = {"accuracy": estimate.value, "low": estimate.low, "high": estimate.high}
    return {name: units.percent(share) for name, share in shares.items()}
