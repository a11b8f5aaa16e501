"""The answers to a list of texts."""

from collections.abc import Iterable
from typing import Any, TypeVar

from seqgpt.codebook.answers import Answer, Classification, Extraction, RecordList, Span

T = TypeVar("T")


class Results(list[T]):
    """A list with one entry for each text."""

    def __init__(self, results: Iterable[T] = (), index: Any = None) -> None:
        super().__init__(results)
        self._index = index

    def to_frame(self) -> Any:
        """A pandas DataFrame, with the index of the column that the texts came from.

        A choice gives NAME and NAME_confidence, and a field gives the list of its values.
        """
        import pandas

        return pandas.DataFrame(list(map(_row, self)), self._index)


def _row(result: Any) -> dict[str, Any]:
    answers: dict[str, Answer] = result if isinstance(result, dict) else {"": result}
    row: dict[str, Any] = {}
    for name, answer in answers.items():
        if isinstance(answer, Classification):
            row[name or "label"] = "; ".join(answer.labels) or None
            row["confidence" if name in ("", "label") else f"{name}_confidence"] = answer.confidence
        elif isinstance(answer, Extraction):
            for span in answer.spans:
                row[span.field] = list(dict.fromkeys([*row.get(span.field, ()), _value(span)]))
        elif isinstance(answer, RecordList):
            row[name] = [{f: s and _value(s) for f, s in own.items()} for own in answer.records]
        else:
            row[name or "text"] = getattr(answer, "text", None)
    notes = dict.fromkeys(warning for answer in answers.values() for warning in answer.warnings)
    return row | {"note": " ".join(notes)}


def _value(span: Span) -> object:
    return span.text if (value := getattr(span, "value", None)) is None else value
