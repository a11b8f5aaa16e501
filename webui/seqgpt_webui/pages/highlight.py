"""Where values are marked: in runs of a text, which never overlap, and on scanned pages."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from seqgpt.codebook.answers import Span
from seqgpt.text.pages import PAGE_BREAK
from seqgpt_webui.files.scans import Box, ScannedPage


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


class MarkedPage(NamedTuple):
    number: int
    size: tuple[int, int]
    # Each with its field.
    marks: list[tuple[str, Box]]


def marked_pages(
    text: str, scanned: Mapping[int, ScannedPage], spans: Sequence[Span]
) -> list[MarkedPage]:
    """A document's scanned pages, with where its values stand on them."""
    starts = [0, *accumulate(len(page) + 1 for page in text.split(PAGE_BREAK))]
    found = []
    for number, start in enumerate(starts, 1):
        if (page := scanned.get(number)) and page.size:
            marks = [
                (span.field, box)
                for span in spans
                for box in page.boxes_of(span.start - start, span.end - start)
            ]
            found.append(MarkedPage(number, page.size, marks))
    return found
