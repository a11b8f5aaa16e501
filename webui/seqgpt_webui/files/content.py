"""What a reader makes of one document."""

from dataclasses import dataclass

from seqgpt_webui.files import limits
from seqgpt_webui.files.document_messages import DOCUMENT_TOO_LONG

# Between the cells of a table's row. White space alone would let two numbers be read as one.
CELL_BREAK = " | "


@dataclass(frozen=True)
class Content:
    # Where it has pages, each ends in a form feed.
    text: str = ""
    # What was not read, or why nothing was.
    note: str = ""
    # The pages, from 1, that are pictures. They are empty in `text` until they have been read.
    scans: tuple[int, ...] = ()

    def within_limit(self) -> "Content":
        return Content(note=too_long()) if len(self.text) > limits.MAX_DOCUMENT_CHARS else self


def too_long() -> str:
    return DOCUMENT_TOO_LONG(limit=f"{limits.MAX_DOCUMENT_CHARS:,}")
