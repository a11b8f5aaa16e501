"""The inside of an xlsx file: which part is which sheet, and how far a sheet reaches."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO
from xml.etree import ElementTree

from openpyxl.utils import column_index_from_string

from seqgpt_webui.files.xlsx_archive import Archive

_BLOCK_BYTES = 2**20
_MAX_INDEX_BYTES = 16 * 2**20
_ROW_END = re.compile(rb"(?s).*</(?:\w+:)?(?:row|si)>")
# A cell that closes itself has a style at most.
_FILLED_CELL = re.compile(
    rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Za-z]{1,3})(\d{1,9})["'][^>]*(?<!/)>(?!</)"""
)
_ERROR_CELL = re.compile(
    rb"""<(?:\w+:)?c(?=[^>]*\st="e")[^>]*?\sr="([A-Za-z]{1,3})(\d{1,9})"[^>]*(?<!/)>"""
    rb"(?:<(?:\w+:)?f\b[^>]*>(?:[^<]*</(?:\w+:)?f>)?)?\s*<(?:\w+:)?v>([^<]*)"
)


@dataclass(frozen=True)
class Parts:
    workbook: str
    relations: str
    sheets: dict[str, str]


def find_parts(archive: Archive) -> Parts:
    root = _parse(archive, "_rels/.rels")
    workbook = next(
        r.attrib["Target"] for r in root if r.attrib["Type"].endswith("/officeDocument")
    )
    folder, name = posixpath.split(workbook := workbook.lstrip("/"))
    relations = posixpath.join(folder, "_rels", f"{name}.rels")
    targets = {
        r.attrib["Id"]: posixpath.normpath(posixpath.join("/", folder, r.attrib["Target"])).lstrip(
            "/"
        )
        for r in _parse(archive, relations)
    }
    sheets = {
        sheet.attrib["name"]: targets[value]
        for sheet in _parse(archive, workbook).iterfind("{*}sheets/{*}sheet")
        for key, value in sheet.attrib.items()
        if key.endswith("}id") and value in targets
    }
    return Parts(workbook, relations, sheets)


def whole_rows(part: IO[bytes]) -> Iterator[bytes]:
    """A sheet's XML in blocks that never end inside a row, or the shared texts' inside a text."""
    pending = b""
    while block := part.read(max(_BLOCK_BYTES, len(pending))):
        pending += block
        if rows := _ROW_END.match(pending):
            yield rows[0]
            pending = pending[rows.end() :]
    yield pending


def extent(archive: Archive, part: str) -> tuple[int, int]:
    """The last row and the last column that hold anything. The sheet's own claim can be wrong."""
    last_row = last_column = 0
    with archive.open(part) as xml:
        for block in whole_rows(xml):
            if cells := _FILLED_CELL.findall(block):
                letters, rows = zip(*cells, strict=True)
                last_row = max(last_row, *map(int, set(rows)))
                last_column = max(last_column, *map(column_number, set(letters)))
    return last_row, last_column


def error_cells(archive: Archive, part: str) -> dict[int, dict[int, str]]:
    """Such as #N/A, by row and column. calamine gives them as empty."""
    found: dict[int, dict[int, str]] = {}
    with archive.open(part) as xml:
        for block in whole_rows(xml):
            cells = _ERROR_CELL.findall(block) if b't="e"' in block else ()
            for letters, row, error in cells:
                found.setdefault(int(row), {})[column_number(letters)] = error.decode()
    return found


def column_number(letters: bytes) -> int:
    return column_index_from_string(letters.decode())


def _parse(archive: Archive, name: str) -> ElementTree.Element:
    with archive.open(name) as part:
        return ElementTree.fromstring(part.read(_MAX_INDEX_BYTES))
