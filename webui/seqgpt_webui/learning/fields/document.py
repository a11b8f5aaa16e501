"""A text as words, and where the values that people gave stand in it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seqgpt.codebook.answers import Span
from seqgpt.codebook.questions import Records, Values
from seqgpt.text.spans import spans_of
from seqgpt.text.tidy import Tidy
from seqgpt.text.words import is_boundary, word_places
from seqgpt.values.reading import Place
from seqgpt.values.types import ValueType, find_places, read_value

Fields = Values | Records


class Run(NamedTuple):
    """Some words in a row, by their places."""

    first: int
    last: int


def value_key(question: Fields, field: str, written: str) -> str:
    """The same for two spellings of one value, such as `9` and `RM 9.00`."""
    value = read_value(question.field_types[field], written, question.locale).value
    if value is None:
        return " ".join(written.casefold().split())
    return f"={float(value)}" if isinstance(value, int | float) else f"={value}"


class Document:
    def __init__(self, text: str, word_vectors: bytes = b"") -> None:
        self.text, self.tidy = text, Tidy(text)
        self.words = word_places(self.tidy.text)
        self._starts, self._ends = [a for a, _ in self.words], [b for _, b in self.words]
        self._word_vectors = word_vectors
        self._places: dict[tuple[ValueType, str], list[Place]] = {}

    @property
    def vectors(self) -> NDArray[np.int8]:
        """[words, width]"""
        return np.frombuffer(self._word_vectors, np.int8).reshape(len(self.words), -1)

    @cached_property
    def written(self) -> list[str]:
        return [self.tidy.text[start:end] for start, end in self.words]

    def places(self, kind: ValueType, locale: str) -> list[Place]:
        """All that could be a value of this type."""
        if (kind, locale) not in self._places:
            self._places[kind, locale] = find_places(kind, self.tidy.text, locale)
        return self._places[kind, locale]

    def run_over(self, start: int, end: int) -> Run:
        return Run(bisect_right(self._ends, start), bisect_left(self._starts, end) - 1)

    def span(self, field: str, start: int, end: int) -> Span:
        """In the text as it was sent."""
        return self.tidy.restored(Span(field, "", start, end, 0.0))

    def runs_of(self, question: Fields, field: str, value: str) -> list[Run]:
        """Wherever it stands. A typed one may be spelt otherwise there."""
        found = [(p.start, p.end) for p in self._typed_places(question, field, value)]
        found = found or [(s.start, s.end) for s in spans_of(self.tidy.text, {field: [value]})]
        return [self.run_over(start, end) for start, end in found or self._in_any_case(value)]

    def _in_any_case(self, value: str) -> list[tuple[int, int]]:
        text, pattern = self.tidy.text, r"\s".join(map(re.escape, value.split()))
        found = (match.span() for match in re.finditer(pattern, text, re.IGNORECASE))
        return [(a, b) for a, b in found if a < b and is_boundary(text, a) and is_boundary(text, b)]

    def _typed_places(self, question: Fields, field: str, value: str) -> Iterator[Place]:
        key = value_key(question, field, value)
        for place in self.places(question.field_types[field], question.locale):
            if value_key(question, field, self.tidy.text[place.start : place.end]) == key:
                yield place
