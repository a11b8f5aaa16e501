"""Known answers, as a file's cells give them, and how right the given ones are against them."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter, ValidationError

from seqgpt.codebook.answers import Classification, Extraction, Span
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Values
from seqgpt.errors import InvalidInputError
from seqgpt.text.places import as_whole_values
from seqgpt.text.spans import spans_of
from seqgpt_webui.evaluation import messages
from seqgpt_webui.evaluation.intervals import Estimate
from seqgpt_webui.evaluation.metrics import (
    LabelReport,
    Place,
    SpanReport,
    accuracy_gain,
    f1_gain,
    label_report,
    span_report,
)
from seqgpt_webui.files.layout import fold

# An answer in the form in which two are compared: labels as one string, or the places of spans.
Plain = str | frozenset[Place]
_LIST = TypeAdapter(list[str])


@dataclass(frozen=True)
class Comparison:
    known: Any
    given: Any
    confidence: float | None = None

    @classmethod
    def of(
        cls, question: Choice | Values, text: str, known: Plain, answer: Classification | Extraction
    ) -> "Comparison":
        confidence = answer.confidence if answer.answered else 0.0
        if isinstance(answer, Classification):
            return cls(known, _joined(answer.labels), confidence)
        given = places(answer.spans)
        if isinstance(question, Values) and isinstance(known, frozenset):
            known = _as_answered(question, text, known, given)
        return cls(known, given, confidence)


@dataclass(frozen=True)
class Accuracy:
    labels: LabelReport | None = None
    spans: SpanReport | None = None


def judge(comparisons: Sequence[Comparison]) -> Accuracy:
    if not comparisons:
        raise InvalidInputError(messages.NO_KNOWN_ANSWERS())
    labelled = [(c.known, c.given, c.confidence) for c in comparisons if isinstance(c.known, str)]
    marked = [(c.known, c.given) for c in comparisons if not isinstance(c.known, str)]
    return Accuracy(
        label_report(*zip(*labelled, strict=True)) if labelled else None,
        span_report(*zip(*marked, strict=True)) if marked else None,
    )


def gain(first: Sequence[Comparison], second: Sequence[Comparison]) -> Estimate:
    """Of the second over the first, on the same rows."""
    measure = accuracy_gain if isinstance(first[0].known, str) else f1_gain
    return measure([c.known for c in first], [c.given for c in first], [c.given for c in second])


def answered_by(cell: str, codebook: Codebook, column: str) -> Choice | Values | None:
    """The question that a known answer belongs to: the column's namesake, or the first to suit."""
    choices, values = codebook.of_kind(Choice), codebook.of_kind(Values)
    ranked: list[Choice | Values] = (
        [*values, *choices] if is_span_list(cell) else [*choices, *values]
    )
    return min(ranked, key=lambda question: fold(question.name) != fold(column), default=None)


def known_answer(question: Choice | Values, cell: str, text: str, row: int) -> Plain:
    """A label is read whatever its case. An unknown one stays, and is never given."""
    if isinstance(question, Values):
        found = known_places(cell, text, question.fields, row)
        return frozenset(place for place in found if place[0] in question.fields)
    typed = split_cell(cell) if question.multi_label else [cell.strip()]
    return _joined([label_meant(question.outcomes, label) for label in typed])


def split_cell(cell: str) -> list[str]:
    """Labels or values with semicolons between, or as a JSON list. `[]` says that there is none."""
    try:
        parts = _LIST.validate_json(cell)
    except ValidationError:
        parts = re.split("[;；]", cell)
    return list(filter(None, map(str.strip, parts)))


def join_cell(parts: list[str]) -> str:
    """As JSON where a part has a semicolon itself."""
    plain = "; ".join(parts)
    return plain if split_cell(plain) == parts else json.dumps(parts, ensure_ascii=False)


def label_meant(outcomes: Sequence[str], typed: str) -> str:
    """Whatever its case. An unknown one stays as it is."""
    if typed in outcomes:
        return typed
    return next((label for label in outcomes if fold(label) == fold(typed)), typed)


def as_known(text: str, labels: Sequence[str], values: Mapping[str, Sequence[str]]) -> Plain:
    return _places_of(text, values) if values else _joined(labels)


def _places_of(text: str, values: Mapping[str, Sequence[str]]) -> frozenset[Place]:
    """A value that is not in the text can never be found, and must still count as missed."""
    found = spans_of(text, values)
    missing = {f: set(due) - {s.text for s in found if s.field == f} for f, due in values.items()}
    return places(found) | {(f, -1, n) for f, left in missing.items() for n in range(len(left))}


def _as_answered(
    question: Values, text: str, known: frozenset[Place], given: frozenset[Place]
) -> frozenset[Place]:
    """A typed value is answered whole, "RM 9.00" for 9.00. With `one`, any place will do."""
    due: set[Place] = set()
    for field, kind in question.field_types.items():
        marked = {place for place in known if place[0] == field}
        if kind != "text":
            spans = [Span(field, text[a:b], a, b, 1.0) for _, a, b in marked if a >= 0]
            whole = places(as_whole_values(kind, text, question.locale, spans))
            marked = {*whole, *(place for place in marked if place[1] < 0)} or marked
        if marked and field in question.single_fields:
            marked = {min(marked, key=lambda place: (place not in given, place))}
        due.update(marked)
    return frozenset(due)


def is_span_list(cell: str) -> bool:
    return cell.strip() == "[]" or cell.replace(" ", "").startswith("[{")


def known_places(cell: str, text: str, fields: Sequence[str], row: int) -> frozenset[Place]:
    """A JSON list of spans. For a single field, its values with semicolons between will do too."""
    if not is_span_list(cell) and len(fields) == 1:
        return _places_of(text, {fields[0]: split_cell(cell)})
    try:
        known = {(str(s["field"]), int(s["start"]), int(s["end"])) for s in json.loads(cell)}
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise InvalidInputError(messages.BAD_KNOWN(row=row)) from None
    if not all(0 <= start < end <= len(text) for _, start, end in known):
        raise InvalidInputError(messages.BAD_KNOWN(row=row))
    return frozenset(known)


def places(spans: Sequence[Span]) -> frozenset[Place]:
    return frozenset((span.field, span.start, span.end) for span in spans)


def _joined(labels: Sequence[str]) -> str:
    return "; ".join(sorted(labels))
