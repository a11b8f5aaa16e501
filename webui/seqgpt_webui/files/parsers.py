"""The text of one document. It is read in a child process, since a parser can hang or crash."""

import re
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from seqgpt.errors import SeqGPTError
from seqgpt.text.pages import PAGE_BREAK
from seqgpt_webui.child import Child, ChildDiedError, ChildLateError
from seqgpt_webui.files import limits, messages
from seqgpt_webui.files.encoding import encoding_of

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_MARGINS = ("/header", "/footer")
_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Formatting, text that was deleted or moved away, and a second copy for old readers.
_NOT_TEXT = ("pPr", "del", "moveFrom", "Fallback")


def read_pdf(path: Path) -> tuple[str, str]:
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            return "", messages.PROTECTED()
        raise
    with closing(document):
        if len(document) > limits.MAX_PAGES:
            return "", messages.TOO_MANY_PAGES(count=len(document), limit=limits.MAX_PAGES)
        if document.get_formtype():  # what was filled in becomes part of its page
            document.init_forms()
            for page in document:
                page.flatten()
        pages = [_plain(page.get_textpage().get_text_bounded()) for page in document]
    if not any(pages):
        return "", messages.SCANNED()
    empty = ", ".join(str(number) for number, page in enumerate(pages, 1) if not page)
    return "".join(page + PAGE_BREAK for page in pages), empty and messages.PAGES_WITHOUT_TEXT(
        pages=empty[:200]
    )


def _plain(page: str) -> str:
    """pdfium marks a hyphen at the end of a line. Before a small letter it only split a word."""
    joined = re.sub("[\x02\ufffe](?=(.?))", lambda at: "" if at[1].islower() else "-", page)
    return joined.replace("\r", "").replace(PAGE_BREAK, "\n").strip()


def read_docx(path: Path) -> tuple[str, str]:
    import docx

    with path.open("rb") as file:
        if file.read(4) == _OLD_OFFICE:  # the wrapping of an encrypted one
            return "", messages.PROTECTED()
    with ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.MAX_DOCX_UNPACKED_BYTES:
            return "", messages.DOCUMENT_UNPACKS(limit=limits.MAX_DOCX_UNPACKED_BYTES // 2**20)
    document = docx.Document(str(path))
    links = document.part.rels.values()
    margins = (link.target_part.element for link in links if link.reltype.endswith(_MARGINS))
    text = "".join(dict.fromkeys(map(_text_of, (document.element.body, *margins)))).strip()
    return text, "" if text else messages.SCANNED()


def _text_of(node: Any) -> str:
    """python-docx's own `text` leaves out tracked insertions, form fields and text boxes."""
    tag = str(node.tag).rpartition("}")[2]
    if tag == "t" or tag in _MARKS or tag in _NOT_TEXT:
        return (node.text or "") if tag == "t" else _MARKS.get(tag, "")
    inner = list(map(_text_of, node))
    if tag == "tr":
        cells = (
            own
            for cell, own in zip(node, inner, strict=True)
            if not cell.tag.endswith(("Pr", "PrEx"))
        )
        return " | ".join(map(str.strip, cells)) + "\n\n"
    return "".join(inner).rstrip() + "\n\n" if tag == "p" and any(inner) else "".join(inner)


def read_plain(path: Path) -> tuple[str, str]:
    return path.read_text(encoding_of(path, None)).lstrip("\ufeff"), ""


def try_workbook(path: Path) -> tuple[str, str]:
    """Only to learn whether it can be read within the caps."""
    from seqgpt_webui.files import workbook

    for name in workbook.sheet_names(path):
        next(workbook.value_rows(path, name), None)
    return "", ""


READERS = {
    ".pdf": read_pdf,
    ".docx": read_docx,
    ".txt": read_plain,
    ".md": read_plain,
    "workbook": try_workbook,
}


class Parser:
    """For one thread. It starts another child when a file has ended the last."""

    def __init__(self) -> None:
        self._child: Child | None = None

    def read(self, kind: str, path: Path) -> tuple[str, str]:
        """The text, and a message if anything is wrong with it."""
        self._child = self._child or Child(limits.PARSER_BYTES)
        try:
            return self._child.call(partial(_read, kind, path), limits.PARSER_S)
        except ChildDiedError as error:
            self.close()
            if isinstance(error, ChildLateError):
                return "", messages.PARSER_LATE(seconds=limits.PARSER_S)
            return "", messages.PARSER_DIED()

    def close(self) -> None:
        if self._child:
            self._child.close()
            self._child = None


def _read(kind: str, path: Path) -> tuple[str, str]:
    try:
        text, note = READERS[kind](path)
    except SeqGPTError as error:
        return "", error.message
    except MemoryError:
        return "", messages.PARSER_DIED()
    except Exception as error:  # a damaged file fails in many ways, deep inside other libraries
        return "", messages.DAMAGED(cause=type(error).__name__)
    if len(text) > limits.MAX_DOCUMENT_CHARS:
        return "", messages.DOCUMENT_TOO_LONG(limit=f"{limits.MAX_DOCUMENT_CHARS:,}")
    return text, note
