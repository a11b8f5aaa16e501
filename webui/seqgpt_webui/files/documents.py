"""Documents as a table, with one row each: loose files, a folder or a zip become one JSON Lines."""

import json
import shutil
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple
from zipfile import BadZipFile, ZipFile

from seqgpt.errors import InvalidInputError, TooLargeError, first_line
from seqgpt.wording.phrase import to_data
from seqgpt_webui.files import document_messages, limits, messages
from seqgpt_webui.files.document_table import MARK
from seqgpt_webui.files.encoding import likeliest_encoding
from seqgpt_webui.files.parsers import Parser

SUFFIXES = (".pdf", ".docx", ".txt", ".md")
_UTF8_NAMES = 0x800
_NAMES_SAVED_AS = ("utf-8", "gb18030", "big5", "cp932", "cp949", "cp850", "cp866")

# A file, and the name that its owner knows it by.
Named = tuple[Path, str]


class _Document(NamedTuple):
    name: str
    size_bytes: int
    open: Callable[[], IO[bytes]]


@contextmanager
def as_table(given: Sequence[Named]) -> Iterator[Named]:
    """The file itself if it is one table, and otherwise the table of the documents."""
    (path, name), *others = given
    # Alone, a .txt file is one text a line.
    if not (others or path.is_dir() or _suffix(name) in (".pdf", ".docx", ".md", ".zip")):
        yield path, name
        return
    with TemporaryDirectory() as scratch:
        _write_table(given, table := Path(scratch) / "table")
        yield table, f"{Path(name).stem} +{len(others)}" if others else name


def read_document(path: Path, name: str) -> tuple[str, str]:
    """One document's text, and a message if anything is wrong with it."""
    with closing(Parser()) as parser, TemporaryDirectory() as scratch:
        return _read(_loose(path, name), parser, Path(scratch))


def _write_table(given: Sequence[Named], table: Path) -> None:
    with ExitStack() as stack:
        found = (document for path, name in given for document in _inside(path, name, stack))
        documents = sorted(
            islice(found, limits.MAX_DOCUMENTS + 1), key=lambda document: document.name
        )
        if len(documents) > limits.MAX_DOCUMENTS:
            raise TooLargeError(
                document_messages.TOO_MANY_DOCUMENTS(limit=f"{limits.MAX_DOCUMENTS:,}")
            )
        if not any(_suffix(document.name) in SUFFIXES for document in documents):
            raise InvalidInputError(document_messages.NO_DOCUMENTS())
        parser = stack.enter_context(closing(Parser()))
        file = stack.enter_context(table.open("w", encoding="utf-8", errors="replace"))
        deadline_s, notes = time.monotonic() + limits.ALL_DOCUMENTS_S, []
        for document in documents:
            text, note = _read(document, parser, table.parent)
            row = {"file": document.name, "text": text, "note": to_data(note)}
            file.write(f"{MARK} {json.dumps(row, ensure_ascii=False)[1:]}\n")
            notes += [] if text.strip() else [note]
            if file.tell() > limits.MAX_FILE_BYTES or time.monotonic() > deadline_s:
                raise TooLargeError(
                    document_messages.DOCUMENTS_TOO_MUCH(
                        minutes=limits.ALL_DOCUMENTS_S // 60, size=limits.MAX_FILE_BYTES // 2**20
                    )
                )
    if len(notes) == len(documents):
        raise InvalidInputError(notes[0] or messages.NO_ROWS())


def _inside(path: Path, name: str, stack: ExitStack) -> Iterator[_Document]:
    if path.is_dir():
        files = (
            (own, own.relative_to(path).as_posix()) for own in path.rglob("*") if own.is_file()
        )
        yield from (_loose(*named) for named in files if not _is_hidden(named[1]))
    elif _suffix(name) == ".zip":
        yield from _zipped(path, stack)
    else:
        yield _loose(path, name)


def _zipped(path: Path, stack: ExitStack) -> Iterator[_Document]:
    try:
        archive = stack.enter_context(ZipFile(path))
    except (BadZipFile, UnicodeError, NotImplementedError) as error:
        raise InvalidInputError(document_messages.DAMAGED(cause=first_line(error))) from None
    members = [member for member in archive.infolist() if not member.is_dir()]
    if sum(member.file_size for member in members) > limits.MAX_UNPACKED_BYTES:
        raise TooLargeError(
            document_messages.DOCUMENT_UNPACKS(limit=f"{limits.MAX_UNPACKED_BYTES // 2**20:,}")
        )
    # Windows writes the names in its own code page, and does not say which.
    raw = {m: m.filename.encode("cp437") for m in members if not m.flag_bits & _UTF8_NAMES}
    odd_names = b"\n".join(name for name in raw.values() if not name.isascii())
    encoding = likeliest_encoding(odd_names, _NAMES_SAVED_AS)[0] or "cp437"
    for member in members:
        name = raw[member].decode(encoding, "replace") if member in raw else member.filename
        if not _is_hidden(name := name.replace("\\", "/")):
            yield _Document(name, member.file_size, partial(archive.open, member))


def _loose(path: Path, name: str) -> _Document:
    return _Document(name, path.stat().st_size, lambda: path.open("rb"))


def _read(document: _Document, parser: Parser, scratch: Path) -> tuple[str, str]:
    if (kind := _suffix(document.name)) not in SUFFIXES:
        return "", document_messages.NOT_A_DOCUMENT()
    if document.size_bytes > limits.MAX_DOCUMENT_BYTES:
        return "", messages.FILE_TOO_LARGE(limit=limits.MAX_DOCUMENT_BYTES // 2**20)
    try:
        with document.open() as source, (scratch / "document").open("wb") as copy:
            shutil.copyfileobj(source, copy)
    except NotImplementedError as error:  # a way of packing that Python lacks
        return "", document_messages.DAMAGED(cause=first_line(error))
    except RuntimeError:  # as zipfile says that it needs a password
        return "", document_messages.PROTECTED()
    except (BadZipFile, zlib.error, EOFError, PermissionError) as error:
        return "", document_messages.DAMAGED(cause=type(error).__name__)
    content = parser.read(kind, scratch / "document")
    return content.text, content.note


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _is_hidden(name: str) -> bool:
    """What a system or Word leaves beside the documents."""
    parts = PurePosixPath(name).parts
    return any(
        part.startswith((".", "~$", "__MACOSX", "Thumbs.db")) and part != ".." for part in parts
    )
