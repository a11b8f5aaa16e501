"""How documents are stored as a table."""

import json
from collections.abc import Iterator
from pathlib import Path

from seqgpt.wording.phrase import from_data
from seqgpt_webui.files import textfile

# How each line of the table begins. The number is the format's version.
MARK = '{"seqgpt_document": 1,'
COLUMNS = ["file", "text"]


def is_table(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(MARK)) == MARK.encode()


def lines(path: Path) -> Iterator[str]:
    return textfile.lines(path, "utf-8")


def name_of(line: str) -> str:
    """Of the document in one line of the table."""
    return str(json.loads(line)["file"])


def note_of(line: str) -> str:
    """What was wrong with the document in one line of the table, if anything."""
    return from_data(json.loads(line)["note"])
