"""Turn what a model wrote for a typed field into spans of whole values."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from seqgpt.codebook.answers import Span, weight
from seqgpt.text.claims import follows_its_name
from seqgpt.text.spans import Found
from seqgpt.text.tidy import Tidy, is_form
from seqgpt.text.windows import Window
from seqgpt.values.reading import Place
from seqgpt.values.types import ValueType, find_places, read_value

_GOES_ON = re.compile(r"[.,]?\d")


class Places:
    """Where in a tidy text the values of one type stand."""

    def __init__(self, kind: ValueType, text: str, locale: str) -> None:
        self._kind, self._text, self._locale = kind, text, locale
        self._places = find_places(kind, text, locale)
        self._is_amount_in_form = kind in ("number", "money") and is_form(text)
        # Every window of the text asks for the same.
        self._offered = cache(self._find_offered)

    def stretches(self, window: Window, fields: Sequence[str]) -> Iterator[tuple[int, int]]:
        """What a model may write, as offsets into the window. It may skip a sign or a currency."""
        for place in self._within(window):
            if not any(place in self._offered(field) for field in fields):
                continue
            end = min(place.end, window.end) - window.start
            for start in range(max(place.start, window.start), place.figure_start + 1):
                if start == place.figure_start or not self._text[start - 1 : start + 1].isalpha():
                    yield start - window.start, end
            yield max(0, place.start - window.start), end

    def locate(self, found: Iterable[Found]) -> list[Span]:
        """A span for each whole value that was meant."""
        spans: dict[tuple[str, Place], Span] = {}
        # The surest comes last, and stays.
        for item in sorted(found, key=lambda item: weight(item.score)):
            for place in self._meant(item):
                span = Span(item.field, self._written(place), place.start, place.end, item.score)
                spans[item.field, place] = span
        return list(spans.values())

    def _find_offered(self, field: str) -> set[Place]:
        """A form is full of counts and codes, and says before an amount what it is."""
        places = self._places
        if self._is_amount_in_form:
            places = [p for p in places if follows_its_name(self._text, field, p.start)] or places
            if self._kind == "money":
                places = [place for place in places if not self._written(place).isdigit()] or places
        return set(places)

    def _meant(self, item: Found) -> Sequence[Place]:
        """`40` means 40 or `$40` where the text has that, and otherwise `-40` or `40 million`."""
        begun, ended = [], []
        for place in self._within(item.window):
            for end in self._ends_over(place.figure_start, item.value):
                if not _GOES_ON.match(self._text, end):
                    begun.append(place)
                if place.end <= end:
                    ended.append(place)
        value = self._value(item.value)
        same = [place for place in ended if self._value(self._written(place)) == value]
        return same or ended or begun

    def _ends_over(self, at: int, value: str) -> list[int]:
        """Where each occurrence of `value` that covers this offset ends."""
        starts = range(max(0, at - len(value) + 1), at + 1)
        return [start + len(value) for start in starts if self._text.startswith(value, start)]

    def _within(self, window: Window) -> list[Place]:
        return [place for place in self._places if window.start <= place.figure_start < window.end]

    def _written(self, place: Place) -> str:
        return self._text[place.start : place.end]

    def _value(self, written: str) -> object:
        return read_value(self._kind, written, self._locale).value


def as_whole_values(kind: ValueType, sent: str, locale: str, spans: Iterable[Span]) -> list[Span]:
    """Spans of a text as it was sent, each widened to its whole value. Others are dropped."""
    tidy = Tidy(sent)
    found = [Found(s.field, Tidy(s.text).text, s.score, Window(0, tidy.text)) for s in spans]
    return [tidy.restored(span) for span in Places(kind, tidy.text, locale).locate(found)]
