"""Values that were found field by field, put together as records."""

from collections.abc import Sequence
from itertools import compress

from seqgpt.codebook.answers import RecordList, Span
from seqgpt.codebook.limits import MAX_RECORDS
from seqgpt.codebook.questions import Records
from seqgpt_webui.learning.fields.document import Document
from seqgpt_webui.store.answer_data import AnswerData


def leading_fields(question: Records, examples: Sequence[tuple[Document, AnswerData]]) -> list[str]:
    """Those that mostly stand before their record's first field, as 3 does in `3 chairs`."""
    first, *others = question.fields
    votes = dict.fromkeys(others, 0)
    for document, data in examples:
        for record in (record for record in data.records if first in record):
            anchors = document.runs_of(question, first, record[first])
            for name in (name for name in others if name in record):
                runs = document.runs_of(question, name, record[name])
                if gaps := [run.first - anchor.first for run in runs for anchor in anchors]:
                    votes[name] += 1 if min(gaps, key=abs) < 0 else -1
    return [name for name in others if votes[name] > 0]


def as_records(question: Records, spans: Sequence[Span], leading: Sequence[str]) -> RecordList:
    """One for each value of the first field, with the nearest values on their usual side of it."""
    first, *others = question.fields
    ordered = sorted(spans, key=lambda span: span.start)
    anchors = [span for span in ordered if span.field == first][: 4 * MAX_RECORDS]
    edges = [-1, *(anchor.start for anchor in anchors), float("inf")]
    records = []
    for at, anchor in enumerate(anchors, 1):
        record: dict[str, Span | None] = {first: anchor}
        for name in others:
            low, high = edges[at - 1 : at + 1] if name in leading else edges[at : at + 2]
            of_field = [span for span in ordered if span.field == name]
            near = [span for span in of_field if low < span.start < high or len(anchors) == 1]
            record[name] = min(near, key=lambda span: abs(span.start - anchor.start), default=None)
        records.append(record)
    # A value that is mentioned again makes another record only if that says something new.
    said = [{(span.field, span.text) for span in record.values() if span} for record in records]
    is_new = [
        values not in said[:at] and not any(values < x for x in said)
        for at, values in enumerate(said)
    ]
    return RecordList(records=list(compress(records, is_new))[:MAX_RECORDS])
