"""Cut a text into runs for highlighting. Spans of different fields may overlap; runs do not."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from seqgpt.codebook.answers import Span


class Segment(NamedTuple):
    text: str
    fields: list[str]  # of every span over this run, the innermost last
    closes: list[str]  # of the spans that end with it


def segments(text: str, spans: Sequence[Span]) -> list[Segment]:
    edges = sorted({0, len(text), *(edge for span in spans for edge in (span.start, span.end))})
    upcoming = sorted(spans, key=lambda span: (span.start, -span.end), reverse=True)
    active: list[Span] = []
    runs = []
    for start, end in pairwise(edges):
        active = [span for span in active if span.end > start]
        while upcoming and upcoming[-1].start == start:
            active.append(upcoming.pop())
        closes = [span.field for span in active if span.end == end]
        runs.append(Segment(text[start:end], [span.field for span in active], closes))
    return runs
