"""What the model reads is not always what the answer carries: definitions, tidy text and types."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from seqgpt.codebook.answers import Answer, Classification, RecordList, Span, TypedSpan
from seqgpt.codebook.questions import Choice, Records, Values
from seqgpt.codebook.value_types import parsed, readings
from seqgpt.text.tidy import Tidy
from seqgpt.wording import messages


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
    types, warnings = question.field_types, list(answer.warnings)

    def restored(span: Span) -> Span:
        span = replace(tidy.restored(span), field=names[span.field])
        if (kind := types[span.field]) == "text":
            return span
        value = parsed(kind, span.text, question.locale)
        if value is None:
            is_ambiguous = readings(kind, span.text, question.locale)
            say: Callable[..., str] = messages.AMBIGUOUS if is_ambiguous else messages.NOT_PARSED
            warnings.append(say(value=span.text[:80]))
        plain = value if value is None or isinstance(value, int | float) else value.isoformat()
        return TypedSpan(**vars(span), value=plain)

    if isinstance(answer, RecordList):
        records = [{names[f]: s and restored(s) for f, s in own.items()} for own in answer.records]
        return RecordList(records=records, warnings=list(dict.fromkeys(warnings)))
    spans = list(map(restored, answer.spans))
    return type(answer)(spans=spans, warnings=list(dict.fromkeys(warnings)))  # type: ignore[no-any-return]
