"""Documents as a table, with one row each: loose files, a folder or a zip become one file."""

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
from seqgpt_webui.files import document_messages, document_table, limits, messages, pictures
from seqgpt_webui.files.content import Content
from seqgpt_webui.files.document_table import Document
from seqgpt_webui.files.encoding import likeliest_encoding
from seqgpt_webui.files.parsers import Parser

SUFFIXES = (".pdf", ".docx", ".txt", ".md", *pictures.SUFFIXES)
_UTF8_NAMES = 0x800
_NAMES_SAVED_AS = ("utf-8", "gb18030", "big5", "cp932", "cp949", "cp850", "cp866")

# A file, and the name that its owner knows it by.
Named = tuple[Path, str]


class _Given(NamedTuple):
    name: str
    size_bytes: int
    open: Callable[[], IO[bytes]]


@contextmanager
def as_table(given: Sequence[Named]) -> Iterator[Named]:
    """The file itself if it is one table, and otherwise the table of the documents."""
    (path, name), *others = given
    is_pile = others or path.is_dir() or _suffix(name) == ".zip"
    # Alone, a .txt file is one text a line.
    if not is_pile and (not is_document(name) or _suffix(name) == ".txt"):
        yield path, name
        return
    with TemporaryDirectory() as scratch:
        write_table(given, table := Path(scratch) / "table")
        yield table, f"{Path(name).stem} +{len(others)}" if others else name


def write_table(given: Sequence[Named], table: Path) -> None:
    """It is refused if no document has any text or scan."""
    with ExitStack() as stack:
        found = (document for path, name in given for document in _inside(path, name, stack))
        documents = sorted(
            islice(found, limits.MAX_DOCUMENTS + 1), key=lambda document: document.name
        )
        if len(documents) > limits.MAX_DOCUMENTS:
            raise TooLargeError(
                document_messages.TOO_MANY_DOCUMENTS(limit=f"{limits.MAX_DOCUMENTS:,}")
            )
        if not any(is_document(document.name) for document in documents):
            raise InvalidInputError(document_messages.NO_DOCUMENTS())
        parser = stack.enter_context(closing(Parser()))
        copy = Path(stack.enter_context(TemporaryDirectory())) / "document"
        writer = stack.enter_context(document_table.writing(table))
        deadline_s, scans, problems = time.monotonic() + limits.ALL_DOCUMENTS_S, 0, []
        for document in documents:
            content = _read(document, parser, copy)
            if not (content.text.strip() or content.scans):
                content = Content(note=content.note or document_messages.NO_TEXT())
                problems.append(content.note)
            writer.add(Document(document.name, content.text, content.note, content.scans))
            if content.scans:
                writer.keep_original(copy.read_bytes())
            _check_totals(writer, scans := scans + len(content.scans), deadline_s)
        if len(problems) == len(documents):
            raise InvalidInputError(problems[0])


def _check_totals(writer: document_table.Writer, scans: int, deadline_s: float) -> None:
    if writer.text_bytes > limits.MAX_FILE_BYTES or time.monotonic() > deadline_s:
        raise TooLargeError(
            document_messages.DOCUMENTS_TOO_MUCH(
                minutes=limits.ALL_DOCUMENTS_S // 60, size=limits.MAX_FILE_BYTES // 2**20
            )
        )
    if scans > limits.MAX_SCANS:
        raise TooLargeError(document_messages.TOO_MANY_SCANS(limit=f"{limits.MAX_SCANS:,}"))
    if writer.scans_bytes > limits.MAX_SCANS_BYTES:
        limit = f"{limits.MAX_SCANS_BYTES // 2**20:,}"
        raise TooLargeError(document_messages.SCANS_TOO_LARGE(limit=limit))


def _inside(path: Path, name: str, stack: ExitStack) -> Iterator[_Given]:
    if path.is_dir():
        files = (
            (own, own.relative_to(path).as_posix()) for own in path.rglob("*") if own.is_file()
        )
        yield from (_loose(*named) for named in files if not _is_hidden(named[1]))
    elif _suffix(name) == ".zip":
        yield from _zipped(path, stack)
    else:
        yield _loose(path, name)


def _zipped(path: Path, stack: ExitStack) -> Iterator[_Given]:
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
            yield _Given(name, member.file_size, partial(archive.open, member))


def _loose(path: Path, name: str) -> _Given:
    return _Given(name, path.stat().st_size, lambda: path.open("rb"))


def _read(document: _Given, parser: Parser, copy: Path) -> Content:
    """It is left at `copy`."""
    if (kind := _suffix(document.name)) not in SUFFIXES:
        return Content(note=document_messages.NOT_A_DOCUMENT())
    if document.size_bytes > limits.MAX_DOCUMENT_BYTES:
        return Content(note=messages.FILE_TOO_LARGE(limit=limits.MAX_DOCUMENT_BYTES // 2**20))
    try:
        with document.open() as source, copy.open("wb") as target:
            shutil.copyfileobj(source, target)
    except NotImplementedError as error:  # a way of packing that Python lacks
        return Content(note=document_messages.DAMAGED(cause=first_line(error)))
    except RuntimeError:  # as zipfile says that it needs a password
        return Content(note=document_messages.PROTECTED())
    except (BadZipFile, zlib.error, EOFError, PermissionError) as error:
        return Content(note=document_messages.DAMAGED(cause=type(error).__name__))
    return parser.read(kind, copy)


def is_document(name: str) -> bool:
    return _suffix(name) in SUFFIXES


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _is_hidden(name: str) -> bool:
    """What a system or Word leaves beside the documents."""
    parts = PurePosixPath(name).parts
    return any(
        part.startswith((".", "~$", "__MACOSX", "Thumbs.db")) and part != ".." for part in parts
    )
