"""What was read on the pages of a document that are pictures, and its place in the text."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from seqgpt.text.pages import PAGE_BREAK
from seqgpt.wording.phrase import joined
from seqgpt_webui.files import document_messages
from seqgpt_webui.files.content import Content

_PAGES_LISTED = 20


class Box(NamedTuple):
    """A run of the page's text, and its edges as shares of the upright page's width and height."""

    start: int
    end: int
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class ScannedPage:
    text: str = ""
    boxes: list[Box] = field(default_factory=list)
    # The degrees, counterclockwise, that set it upright.
    turn: int = 0
    # Upright, in pixels. None if it could not be drawn.
    size: tuple[int, int] | None = None
    # Whether much of it was hard to read.
    is_doubtful: bool = False

    def boxes_of(self, start: int, end: int) -> list[Box]:
        """Where a stretch of its text stands. Characters are taken to be of one width."""
        found = []
        for box in self.boxes:
            if (first := max(start, box.start)) < (last := min(end, box.end)):
                step = (box.right - box.left) / (box.end - box.start)
                left, right = (box.left + step * (at - box.start) for at in (first, last))
                found.append(Box(first, last, left, box.top, right, box.bottom))
        return found


def with_scans(content: Content, scanned: Mapping[int, ScannedPage]) -> Content:
    """With the text of these pages, by their numbers, and a note on what that leaves unread."""
    pages = content.text.split(PAGE_BREAK)
    for number, page in scanned.items():
        pages[number - 1] = page.text
    text = PAGE_BREAK.join(pages)
    problems = {
        document_messages.SCANS_DAMAGED: [n for n, page in scanned.items() if not page.size],
        document_messages.SCANS_WITHOUT_TEXT: [
            n for n, page in scanned.items() if page.size and not page.text
        ],
        document_messages.SCANS_DOUBTFUL: [
            n for n, page in scanned.items() if page.text and page.is_doubtful
        ],
    }
    notes = [phrase(pages=page_list(numbers)) for phrase, numbers in problems.items() if numbers]
    unread = tuple(number for number in content.scans if number not in scanned)
    return Content(text, joined([content.note, *notes]), unread).within_limit()


def page_list(numbers: Iterable[int]) -> str:
    ordered = sorted(numbers)
    return ", ".join(map(str, ordered[:_PAGES_LISTED])) + ("…" if ordered[_PAGES_LISTED:] else "")
