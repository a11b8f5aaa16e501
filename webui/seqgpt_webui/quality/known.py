"""Known answers, as a file's cells give them, and a job's accuracy against them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from seqgpt.errors import InvalidInputError
from seqgpt.results import Span
from seqgpt.text.spans import spans_of
from seqgpt_webui.jobs.job import Job
from seqgpt_webui.quality import messages
from seqgpt_webui.quality.metrics import (
    NO_LABEL,
    LabelReport,
    Place,
    SpanReport,
    label_report,
    span_report,
)
from seqgpt_webui.tables.layout import fold, is_blank


@dataclass(frozen=True)
class Accuracy:
    labels: LabelReport | None = None
    spans: SpanReport | None = None


def known_label(cell: str, labels: Sequence[str]) -> str:
    """The label that a cell means, whatever its case. An unknown one stays, and is never given."""
    cell = cell.strip()
    return cell if cell in labels else next((x for x in labels if fold(x) == fold(cell)), cell)


def is_span_list(cell: str) -> bool:
    return cell.strip() == "[]" or cell.replace(" ", "").startswith("[{")


def known_places(cell: str, text: str, fields: Sequence[str], row: int) -> set[Place]:
    """A JSON list of spans. For a single field, its values with semicolons between will do too."""
    if not is_span_list(cell) and len(fields) == 1:
        values = [value for part in cell.replace("；", ";").split(";") if (value := part.strip())]
        found = spans_of(text, {fields[0]: values})
        # A value that is not in the text can never be found, and must still count as missed.
        missing = set(values).difference(span.text for span in found)
        return places(found) | {(fields[0], -1, n) for n in range(len(missing))}
    try:
        known = {(str(s["field"]), int(s["start"]), int(s["end"])) for s in json.loads(cell)}
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise InvalidInputError(messages.BAD_KNOWN(row=row)) from None
    if not all(0 <= start < end <= len(text) for _, start, end in known):
        raise InvalidInputError(messages.BAD_KNOWN(row=row))
    return known


def places(spans: Sequence[Span]) -> set[Place]:
    return {(span.field, span.start, span.end) for span in spans}


def job_accuracy(job: Job) -> Accuracy:
    """Of the machine's answers, on the rows that have a known one. Corrections do not count."""
    spec = job.spec
    if spec.known_column is None:
        raise InvalidInputError(messages.NO_KNOWN_COLUMN())
    labelled: list[tuple[str, str, float]] = []
    marked: list[tuple[set[Place], set[Place]]] = []
    records = (record for record in job.table.records(spec.layout) if not is_blank(record[1]))
    for (number, cells), answer in zip(records, job.answers(), strict=True):
        cell = cells[spec.known_column]
        if answer is None or not cell.strip() or not cells[spec.column].strip():
            continue
        if (
            spec.classify
            and (result := answer.suggestion)
            and not (spec.extract and is_span_list(cell))
        ):
            names = cell.split(";") if spec.classify.multi_label else [cell]
            due = sorted(known_label(name, spec.classify.labels) for name in names)
            given = "; ".join(sorted(result.labels)) or NO_LABEL
            labelled.append(("; ".join(due), given, result.confidence or 0.0))
        elif spec.extract and answer.extraction:
            known = known_places(cell, cells[spec.column], spec.extract.fields, number)
            asked = {place for place in known if place[0] in spec.extract.fields}
            marked.append((asked, places(answer.extraction.spans)))
    if not labelled and not marked:
        raise InvalidInputError(messages.NO_KNOWN_ANSWERS())
    return Accuracy(
        label_report(*zip(*labelled, strict=True)) if labelled else None,
        span_report(*zip(*marked, strict=True)) if marked else None,
    )
