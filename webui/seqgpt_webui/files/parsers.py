"""The text of one document. It is read in a child process, since a parser can hang or crash."""

from functools import partial
from pathlib import Path

from seqgpt.errors import SeqGPTError
from seqgpt_webui.child import Child, ChildDiedError, ChildLateError
from seqgpt_webui.files import document_messages, limits, pictures
from seqgpt_webui.files.content import Content
from seqgpt_webui.files.encoding import encoding_of
from seqgpt_webui.files.pdf.reader import read_pdf
from seqgpt_webui.files.word.reader import read_docx


def read_plain(path: Path) -> Content:
    return Content(path.read_text(encoding_of(path, None)).lstrip("\ufeff"))


def try_workbook(path: Path) -> Content:
    """Only to learn whether it can be read within the caps."""
    from seqgpt_webui.files import workbook

    for name in workbook.sheet_names(path):
        next(workbook.value_rows(path, name), None)
    return Content()


READERS = {
    ".pdf": read_pdf,
    ".docx": read_docx,
    ".txt": read_plain,
    ".md": read_plain,
    **dict.fromkeys(pictures.SUFFIXES, pictures.read_picture),
    "workbook": try_workbook,
}


class Parser:
    """For one thread. It starts another child when a file has ended the last."""

    def __init__(self) -> None:
        self._child: Child | None = None

    def read(self, kind: str, path: Path) -> Content:
        self._child = self._child or Child(limits.PARSER_BYTES)
        try:
            return self._child.call(partial(_read, kind, path), limits.PARSER_S)
        except ChildDiedError as error:
            self.close()
            if isinstance(error, ChildLateError):
                return Content(note=document_messages.PARSER_LATE(seconds=limits.PARSER_S))
            return Content(note=document_messages.PARSER_DIED())

    def close(self) -> None:
        if self._child:
            self._child.close()
            self._child = None


def _read(kind: str, path: Path) -> Content:
    try:
        content = READERS[kind](path)
    except SeqGPTError as error:
        return Content(note=error.message)
    except MemoryError:
        return Content(note=document_messages.PARSER_DIED())
    except Exception as error:  # a damaged file fails in many ways, deep inside other libraries
        return Content(note=document_messages.DAMAGED(cause=type(error).__name__))
    return content.within_limit()
