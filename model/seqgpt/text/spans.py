"""Turn the values that a model named into spans of the text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from seqgpt.codebook.answers import Span, weight
from seqgpt.text.tidy import Tidy
from seqgpt.text.windows import Window
from seqgpt.text.words import is_boundary, is_unspaced


@dataclass(frozen=True)
class Found:
    """A value that the model gave for a field while it read one window."""

    field: str
    value: str
    score: float | None
    window: Window


def occurrences(text: str, value: str, window: Window) -> Iterator[int]:
    """Where `value` stands in the window, other than inside a longer word."""
    at = text.find(value, window.start, window.end)
    while at >= 0:
        if is_boundary(text, at) and is_boundary(text, at + len(value)):
            yield at
        at = text.find(value, at + 1, window.end)


def locate(text: str, found: Iterable[Found]) -> list[Span]:
    """A span for every occurrence of every value, in text order.

    Long values go first, and the spans of one field never overlap. A value inside another field's
    longer one (New York in New York Times) is kept only when it stands nowhere else.
    """
    places: dict[tuple[str, str], dict[int, float | None]] = defaultdict(dict)
    for item in found:
        scores = places[item.field, item.value]
        for at in occurrences(text, item.value, item.window):
            scores[at] = max(item.score, scores.get(at), key=weight)

    spans = []
    taken: dict[str, set[int]] = defaultdict(set)
    longest_at: dict[int, int] = {}
    for (field, value), scores in sorted(places.items(), key=lambda entry: -len(entry[0][1])):
        size = len(value)
        free = [at for at in scores if longest_at.get(at, 0) <= size]
        for at in sorted(free or scores):
            covered = range(at, at + size)
            if taken[field].isdisjoint(covered):
                taken[field].update(covered)
                for offset in covered:
                    longest_at.setdefault(offset, size)
                spans.append(Span(field, value, at, at + size, scores[at]))
    return sorted(spans, key=lambda span: (span.start, -span.end))


def spans_of(text: str, values: Mapping[str, Iterable[str]]) -> list[Span]:
    """The spans of values that a person gave."""
    whole = Window(0, (tidy := Tidy(text)).text)
    found = [
        Found(field, spelt, 1.0, whole)
        for field in values
        for value in filter(str.strip, values[field])
        for spelt in set(re.findall(anyhow_wrapped(Tidy(value).text), whole.text))
    ]
    return list(map(tidy.restored, locate(whole.text, found)))


def anyhow_wrapped(value: str) -> str:
    """A pattern for it, wherever a tidy text breaks its lines."""
    pieces = (r"\s" if char.isspace() else re.escape(char) for char in value)
    return "".join(
        piece + r"\s?" * (is_unspaced(char) and bool(after))
        for piece, char, after in zip(pieces, value, [*value[1:], ""], strict=True)
    )
