"""The answers to a list of texts."""

from collections.abc import Iterable, Mapping
from itertools import count
from typing import Any, TypeVar

from seqgpt.codebook.answers import Answer, Classification, Extraction, MoneySpan, RecordList, Span

T = TypeVar("T")


class Results(list[T]):
    """A list with one entry for each text."""

    def __init__(
        self, results: Iterable[T] = (), index: Any = None, fields: Mapping[str, str] | None = None
    ) -> None:
        """`fields` has each one's type."""
        super().__init__(results)
        self._index, self._fields = index, dict(fields or {})

    def of_one(self, name: str) -> "Results[Any]":
        """The answers to one question."""
        answers: Any = self
        return Results((own[name] for own in answers), self._index, self._fields)

    def to_frame(self) -> Any:
        """A pandas DataFrame, with the index of the column that the texts came from.

        A choice gives NAME and NAME_confidence, and a field gives the list of its values. Beside
        one of money, FIELD_currency lists their currencies. NAME_sentiment maps labels to theirs.
        """
        import pandas

        rows = [_row(result, self._fields) for result in self]
        frame = pandas.DataFrame(rows, self._index)
        name = next(n for n in (f"note{'_' * more}" for more in count()) if n not in frame)
        frame[name] = list(map(_note, self))
        return frame


def _row(result: Any, fields: Mapping[str, str]) -> dict[str, Any]:
    row: dict[str, Any] = {}
    answers = _by_name(result).values()
    spans = [span for answer in answers if isinstance(answer, Extraction) for span in answer.spans]
    # A project's codebook is on the service, so its fields are known only by what was found.
    named = {span.field: "money" if isinstance(span, MoneySpan) else "" for span in spans}
    for field, kind in {**fields, **named}.items():
        found = ((_value(s), getattr(s, "currency", None)) for s in spans if s.field == field)
        distinct = dict.fromkeys(found)
        row[field] = [value for value, _ in distinct]
        if kind == "money":
            row[f"{field}_currency"] = [currency for _, currency in distinct]
    for name, answer in _by_name(result).items():
        if isinstance(answer, Classification):
            row[name or "label"] = "; ".join(answer.labels) or None
            row["confidence" if name in ("", "label") else f"{name}_confidence"] = answer.confidence
            if answer.sentiments:
                felt = {label: found.label for label, found in answer.sentiments.items()}
                row[f"{name or 'label'}_sentiment"] = felt
        elif isinstance(answer, RecordList):
            row[name] = [{f: s and _value(s) for f, s in own.items()} for own in answer.records]
        elif not isinstance(answer, Extraction):
            row[name or "text"] = getattr(answer, "text", None)
    return row


def _note(result: Any) -> str:
    return " ".join(
        dict.fromkeys(w for answer in _by_name(result).values() for w in answer.warnings)
    )


def _by_name(result: Any) -> dict[str, Answer]:
    return result if isinstance(result, dict) else {"": result}


def _value(span: Span) -> object:
    return span.text if (value := getattr(span, "value", None)) is None else value
