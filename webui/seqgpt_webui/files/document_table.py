"""How documents are stored as a table: JSON Lines, with a line for each.

Where there are scans, those lines are in an uncompressed zip:

    seqgpt-documents    the version
    originals/N         the Nth document as it was given, if it has scans
    scans/N.json        what was read on those pages, once they have been read
    documents.jsonl     the lines

The same documents always give the same bytes, by which a run is found again.
"""

import io
import json
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Annotated
from zipfile import ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from pydantic import Field, TypeAdapter, ValidationError

from seqgpt.errors import InvalidInputError, first_line
from seqgpt.wording.phrase import Said, joined, to_data
from seqgpt_webui.files import document_messages, limits, textfile
from seqgpt_webui.files.content import Content
from seqgpt_webui.files.scans import ScannedPage, page_list, with_scans

COLUMNS = ["file", "text"]
# Of the folder beside a table that is being written.
SCRATCH_PREFIX = ".seqgpt-"
_VERSION = 1
# How each line begins.
_MARK = f'{{"seqgpt_document": {_VERSION},'
_VERSION_MEMBER, _LINES_MEMBER = "seqgpt-documents", "documents.jsonl"
# Where the name of its first member stands in a zip.
_FIRST_NAME_AT = 30
_NOTES_LISTED = 20


@dataclass(frozen=True)
class Document:
    file: str
    text: str
    note: Said
    # Its pages that are pictures and have yet to be read.
    scans: tuple[Annotated[int, Field(ge=1, le=limits.MAX_PAGES)], ...] = ()

    @property
    def content(self) -> Content:
        return Content(self.text, self.note, self.scans)

    @property
    def not_read(self) -> str:
        """All that is missing from its text, or why it has none."""
        pending = self.scans and document_messages.SCANS_PENDING(pages=page_list(self.scans))
        return joined([self.note, pending or ""])


@dataclass(frozen=True)
class Gaps:
    """What is missing from the texts of a table's documents."""

    # How many have a note, and the first of those: each one's name and its note.
    documents: int = 0
    first: tuple[tuple[str, str], ...] = ()
    # Scanned pages that have yet to be read.
    scans: int = 0


_DOCUMENT, _SCANNED = TypeAdapter(Document), TypeAdapter(dict[int, ScannedPage])


def is_table(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_MARK)) == _MARK.encode() or has_scans(path)


def has_scans(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(_FIRST_NAME_AT + len(_VERSION_MEMBER))
    return start.startswith(b"PK") and start[_FIRST_NAME_AT:] == _VERSION_MEMBER.encode()


def lines(path: Path) -> Iterator[str]:
    if not has_scans(path):
        yield from textfile.lines(path, "utf-8")
        return
    with _reading(path) as archive, archive.open(_LINES_MEMBER) as file:
        yield from io.TextIOWrapper(file, "utf-8", newline="\n")


def document_in(line: str) -> Document:
    with _as_refusal():
        return _DOCUMENT.validate_json(line)


def documents(path: Path) -> Iterator[tuple[int, Document]]:
    """Each with the number of its row."""
    return enumerate(map(document_in, lines(path)), 1)


def documents_at(path: Path, rows: set[int]) -> dict[int, Document]:
    found = islice(enumerate(lines(path), 1), max(rows, default=0))
    return {row: document_in(line) for row, line in found if row in rows}


def unread_scans(path: Path) -> list[tuple[int, int]]:
    """The row and the page of each. A table of any other kind has none."""
    if not has_scans(path):
        return []
    return [(row, page) for row, document in documents(path) for page in document.scans]


def gaps(path: Path) -> Gaps:
    """A table of any other kind has none."""
    notes, scans = [], 0
    for _, document in documents(path) if is_table(path) else ():
        scans += len(document.scans)
        if document.note:
            notes.append((document.file, document.note))
    return Gaps(len(notes), tuple(notes[:_NOTES_LISTED]), scans)


def original(path: Path, row: int) -> bytes:
    with _reading(path) as archive:
        return archive.read(f"originals/{row}")


def scanned_pages(path: Path, row: int) -> dict[int, ScannedPage]:
    """Those that have been read, by their numbers."""
    if not has_scans(path):
        return {}
    with _reading(path) as archive:
        name = f"scans/{row}.json"
        return _SCANNED.validate_json(archive.read(name)) if name in archive.namelist() else {}


class Writer:
    def __init__(self, archive: ZipFile, text: IO[str]) -> None:
        self._archive, self._text = archive, text
        self._row = 0
        self.has_scans = False
        self.scans_bytes = 0

    @property
    def text_bytes(self) -> int:
        return self._text.tell()

    def add(self, document: Document) -> None:
        self._row += 1
        data = {"file": document.file, "text": document.text, "note": to_data(document.note)}
        if document.scans:
            data["scans"] = document.scans
        self._text.write(f"{_MARK} {json.dumps(data, ensure_ascii=False)[1:]}\n")

    def keep_original(self, data: bytes) -> None:
        """Of the document that was added last."""
        self._archive.writestr(ZipInfo(f"originals/{self._row}"), data)
        self.has_scans = True
        self.scans_bytes += len(data)

    def keep_scanned(self, pages: Mapping[int, ScannedPage]) -> None:
        self._archive.writestr(ZipInfo(f"scans/{self._row}.json"), _SCANNED.dump_json(dict(pages)))


@contextmanager
def writing(path: Path) -> Iterator[Writer]:
    """`path` is replaced only by a whole table."""
    with TemporaryDirectory(dir=path.parent, prefix=SCRATCH_PREFIX) as scratch:
        packed, plain = Path(scratch) / "packed", Path(scratch) / "plain"
        with ZipFile(packed, "w") as archive:
            archive.writestr(ZipInfo(_VERSION_MEMBER), str(_VERSION))
            with plain.open("w", encoding="utf-8", errors="replace") as text:
                yield (writer := Writer(archive, text))
            if writer.has_scans:
                with plain.open("rb") as source, archive.open(ZipInfo(_LINES_MEMBER), "w") as copy:
                    shutil.copyfileobj(source, copy)
        (packed if writer.has_scans else plain).replace(path)


def fill_in(path: Path, scanned_of: Callable[[int], Mapping[int, ScannedPage]]) -> None:
    """Put the text of its scans into the table. `scanned_of` gives a row's pages."""
    if not unread_scans(path):
        return
    with writing(path) as writer, _reading(path) as archive:
        for row, document in documents(path):
            if not document.scans:
                writer.add(document)
                continue
            whole = with_scans(document.content, pages := scanned_of(row))
            writer.add(replace(document, text=whole.text, note=whole.note, scans=whole.scans))
            writer.keep_original(archive.read(f"originals/{row}"))
            writer.keep_scanned(pages if whole.text else {})


@contextmanager
def _reading(path: Path) -> Iterator[ZipFile]:
    """Such a zip may be anybody's upload. With nothing packed, no part is larger than the whole."""
    with _as_refusal(), ZipFile(path) as archive:
        if any(member.compress_type != ZIP_STORED for member in archive.infolist()):
            raise BadZipFile("compressed")
        if archive.read(_VERSION_MEMBER) != str(_VERSION).encode():
            raise BadZipFile("of another version")
        yield archive


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except (BadZipFile, KeyError, UnicodeError, ValidationError) as error:
        raise InvalidInputError(document_messages.DAMAGED(cause=first_line(error)[:80])) from None
