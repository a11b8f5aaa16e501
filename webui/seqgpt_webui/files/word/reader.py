"""The text of a Word document: its body, footnotes and endnotes, page headers and footers."""

from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import IO
from xml.etree.ElementTree import Element, ParseError
from zipfile import BadZipFile

from seqgpt.errors import InvalidInputError
from seqgpt.wording.phrase import joined
from seqgpt_webui.files import document_messages
from seqgpt_webui.files.content import Content
from seqgpt_webui.files.word.chunks import chunk_blocks
from seqgpt_webui.files.word.notes import Notes
from seqgpt_webui.files.word.numbering import read_lists
from seqgpt_webui.files.word.package import Package, Tally
from seqgpt_webui.files.word.styles import Styles
from seqgpt_webui.files.word.text import Source, Story
from seqgpt_webui.files.xlsx_archive import Archive

# The container of Word 97's files, and also the wrapping of an encrypted docx.
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_OLD_WORD_STREAM = "WordDocument".encode("utf-16-le")
_MARGINS = ("header", "footer")
_MAX_NESTING = 5


class _NotWordError(InvalidInputError):
    """A zip of something else."""


def read_docx(path: Path) -> Content:
    with path.open("rb") as file:
        if file.read(4) == _OLD_OFFICE:
            if _OLD_WORD_STREAM in file.read():
                return Content(note=document_messages.OLD_WORD())
            return Content(note=document_messages.PROTECTED())
        tally = Tally()
        text = "\n\n".join(_blocks(file, tally, 0)).strip()
    notes = [phrase(count=count) for phrase, count in tally.unread.items() if count]
    return Content(text, joined(notes if text else [document_messages.NO_TEXT(), *notes]))


def _blocks(file: IO[bytes], tally: Tally, nesting: int) -> list[str]:
    with Archive(file) as archive:
        tally.unpack(archive.unpacked_bytes)
        package = Package(archive)
        body = package.parse(package.main).find("body") if package.main in archive else None
        if body is None:
            raise _NotWordError(document_messages.NOT_WORD())
        styles = Styles(package.part("styles"))
        source = Source(
            styles=styles,
            lists=read_lists(package.part("numbering"), styles),
            notes={
                f"{kind}Reference": Notes(kind, package, body) for kind in ("footnote", "endnote")
            },
            read_chunk=partial(_chunk, package, tally, nesting),
            unread=tally.unread,
        )
        blocks = Story(source).read(body) + _notes(source) + _margins(package, body, source)
        comments = package.part("comments").findall("comment")
        tally.unread[document_messages.COMMENTS_NOT_READ] += len(comments)
        return blocks


def _notes(source: Source) -> list[str]:
    blocks = []
    for notes in source.notes.values():
        story = Story(source)
        for mark, note in notes.referred_to():
            if note is None:
                source.unread[document_messages.PARTS_MISSING] += 1
            elif text := "\n".join(story.read(note)).strip():
                blocks.append(f"{mark} {text}".lstrip())
    return blocks


def _margins(package: Package, body: Element, source: Source) -> list[str]:
    """Those that say the same are given once."""
    wanted = {found.get("id") for kind in _MARGINS for found in body.iter(f"{kind}Reference")}
    source.unread[document_messages.PARTS_MISSING] += len(wanted - package.links.keys())
    names = dict.fromkeys(link.target for link in package.links.values() if link.kind in _MARGINS)
    texts = ("\n\n".join(Story(source).read(package.parse(name))) for name in names)
    return list(dict.fromkeys(filter(None, texts)))


def _chunk(package: Package, tally: Tally, nesting: int, link_id: str) -> list[str]:
    """A file that Word shows as part of the body: another docx, a web page or a plain text."""
    if not (link := package.links.get(link_id)):
        tally.unread[document_messages.PARTS_MISSING] += 1
        return []
    data = package.read(link.target)
    tally.unpack(len(data))  # again, since many links may lead to one file
    blocks = None
    if not data.startswith(b"PK"):
        blocks = chunk_blocks(data, link.target, tally.unread)
    elif nesting < _MAX_NESTING:
        with suppress(BadZipFile, ParseError, _NotWordError):
            blocks = _blocks(BytesIO(data), tally, nesting + 1)
    if blocks is None:
        tally.unread[document_messages.EMBEDDED_NOT_READ] += 1
    return blocks or []
