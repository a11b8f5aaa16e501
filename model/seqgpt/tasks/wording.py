"""What the model reads is not always what the answer carries: definitions, tidy text and types."""

import datetime
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from seqgpt.codebook.answers import (
    Answer,
    Classification,
    Extraction,
    MoneySpan,
    RecordList,
    Span,
    TypedSpan,
)
from seqgpt.codebook.questions import Choice, Records, Values
from seqgpt.text.tidy import Tidy
from seqgpt.values.types import read_value


def with_labels_named(question: Choice, answer: Any) -> Classification:
    names = {words: name for name, words in question.wording.items()}
    named: Classification = replace(
        answer,
        label=names.get(answer.label, answer.label),
        labels=[names.get(label, label) for label in answer.labels],
        scores={names[label]: score for label, score in answer.scores.items()},
    )
    return named


def with_spans_restored(question: Values | Records, tidy: Tidy, answer: Any) -> Answer:
    """With their fields' names, their places in the text as it was sent, and their values."""
    names = {words: name for name, words in question.wording.items()}
    if isinstance(answer, RecordList):
        answer = replace(
            answer, records=[{names[f]: own[f] for f in own} for own in answer.records]
        )
    named = _each_span(answer, lambda span: replace(tidy.restored(span), field=names[span.field]))
    return with_values(question, named)


def with_values(question: Values | Records, answer: Any) -> Answer:
    """A typed span gets its value, or a note on why it has none."""
    types, warnings = question.field_types, list(answer.warnings)

    def typed(span: Span) -> Span:
        if (kind := types[span.field]) == "text":
            return span
        value, currency, note = read_value(kind, span.text, question.locale)
        if note:
            warnings.append(note)
        plain = value.isoformat() if isinstance(value, datetime.date) else value
        located = (span.field, span.text, span.start, span.end, span.score)
        return (
            MoneySpan(*located, plain, currency) if kind == "money" else TypedSpan(*located, plain)
        )

    return replace(_each_span(answer, typed), warnings=list(dict.fromkeys(warnings)))


def _each_span(answer: Extraction | RecordList, change: Callable[[Span], Span]) -> Answer:
    if isinstance(answer, Extraction):
        return replace(answer, spans=list(map(change, answer.spans)))
    records = [{name: s and change(s) for name, s in own.items()} for own in answer.records]
    return replace(answer, records=records)
