"""Add columns and a sheet to a workbook by editing its XML as it streams past.

Loading and saving it with a library would drop what the library does not know, such as charts and
pivot tables, and would hold the whole workbook in memory.
"""

import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, Any
from xml.sax.saxutils import escape, quoteattr
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import get_column_letter

from seqgpt_webui.files.layout import new_names
from seqgpt_webui.files.xlsx_archive import Archive, part_key
from seqgpt_webui.files.xlsx_parts import column_number, extent, find_parts, whole_rows
from seqgpt_webui.files.xlsx_ranges import last_merged_column, table_parts, widen

Cell = str | float | None

MAX_CELL_CHARS = 32_767
_SHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"
_BOOK_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"
_OTHER_KIND = re.compile(r"application/vnd\.[\w.-]+\.(macroEnabled|template)\.main\+xml", re.I)
_MACROS = re.compile(r"<(\w+:)?(Override|Default|Relationship)\s[^>]*vbaProject[^>]*/>", re.I)
_FORBIDDEN = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ROW = re.compile(rb"(?s)<(\w+:|)row\b([^>]*?)(?:/>|>(.*?)</\1row>)")
_ROW_NUMBER = re.compile(rb"""\br=["'](\d+)""")
_EMPTY_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Za-z]+)\d+["'][^>]*/>""")
_STYLE = re.compile(rb"""<(?:\w+:)?c\s[^>]*?(\bs=["']\d+["'])[^>]*(?<!/)>""")
# Both only repeat what the cells say, and would now be wrong.
_SPANS = re.compile(rb"""\sspans=["'][^"']*["']""")
_DIMENSION = re.compile(rb"<(?:\w+:)?dimension\b[^>]*/>")


def write_plain(path: Path, sheets: Mapping[str, Iterable[Sequence[Any]]]) -> None:
    """A new workbook in which every string is text, and never a formula."""
    book = Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)

        def as_cell(value: Any, sheet: Any = sheet) -> Any:
            if not isinstance(value, str):
                return value
            text = _storable(value)
            if not text.startswith(("=", "#")):
                return text or None
            cell = WriteOnlyCell(sheet, text)
            cell.data_type = "s"
            return cell

        for row in rows:
            sheet.append([as_cell(value) for value in row])
    book.save(path)


@dataclass(frozen=True)
class Addition:
    """Columns for one sheet. They go to the right of all that is there."""

    sheet: str
    width: int
    header_row: int | None
    names: Sequence[str]
    # Row numbers in order, each with its new cells.
    rows: Iterator[tuple[int, Sequence[Cell]]]


def add_to_workbook(
    source: Path, target: Path, addition: Addition, summary: tuple[str, Sequence[Sequence[Cell]]]
) -> None:
    with Archive(source) as old, ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1) as new:
        parts = find_parts(old)
        sheet = parts.sheets[addition.sheet]
        merged = last_merged_column(old, sheet, addition.header_row or 1)
        first_column = 1 + max(addition.width, extent(old, sheet)[1], merged)
        tables = list(map(part_key, table_parts(old, sheet)))
        (name,) = new_names([summary[0]], list(parts.sheets))
        (key,) = new_names(["seqgpt"], [Path(member).stem for member in old.names])
        book = old.read(parts.workbook).decode()
        sheet_namespace, link_namespace = _namespaces(book)
        part = f"{parts.workbook.rpartition('/')[0]}/worksheets/{key}.xml".lstrip("/")
        number = max(map(int, re.findall(r"""sheetId=["'](\d+)""", book))) + 1
        entries = {
            parts.workbook: (
                "sheets",
                f'sheet name={quoteattr(name)} sheetId="{number}" '
                f'xmlns:r="{link_namespace}" r:id="{key}"',
            ),
            parts.relations: (
                "Relationships",
                f'Relationship Id="{key}" Type="{link_namespace}/worksheet" '
                f'Target="worksheets/{key}.xml"',
            ),
            "[Content_Types].xml": (
                "Types",
                f'Override PartName="/{part}" ContentType="{_SHEET_TYPE}"',
            ),
        }
        entries = {part_key(member): entry for member, entry in entries.items()}
        # LibreOffice, unlike Excel, minds the case of a part's name.
        types = old.read("[Content_Types].xml").decode()
        listed = {part_key(own): own for own in re.findall('PartName="/([^"%]+)"', types)}
        for member in (name for name in old.names if "vbaproject" not in part_key(name)):
            spelt = listed.get(part_key(member), member)
            with old.open(member) as reading, new.open(spelt, "w") as writing:
                if entry := entries.get(part_key(member)):
                    writing.write(
                        _append(_without_macros(reading.read().decode()), *entry).encode()
                    )
                elif part_key(member) == part_key(sheet):
                    _add_cells(reading, writing, first_column, addition)
                elif part_key(member) in tables:
                    writing.write(_widened(reading.read(), first_column, addition))
                else:
                    shutil.copyfileobj(reading, writing)
        new.writestr(part, _new_sheet(sheet_namespace, summary[1]))


def _without_macros(xml: str) -> str:
    """What comes back is named .xlsx, and Excel refuses one that says that it is anything else."""
    return _OTHER_KIND.sub(_BOOK_TYPE, _MACROS.sub("", xml))


def _widened(xml: bytes, first_column: int, addition: Addition) -> bytes:
    names = [_storable(name) for name in addition.names]
    return widen(xml, addition.header_row, first_column, names) if addition.header_row else xml


def _add_cells(
    reading: IO[bytes], writing: IO[bytes], first_column: int, addition: Addition
) -> None:
    header_row, number = addition.header_row, 0
    added = chain([(header_row, addition.names)] if header_row else [], addition.rows)
    upcoming = next(added, None)

    def keep_if_left(cell: re.Match[bytes]) -> bytes:
        return cell[0] if column_number(cell[1]) < first_column else b""

    def extend(row: re.Match[bytes]) -> bytes:
        nonlocal number, upcoming
        prefix, attributes, cells = row[1], _SPANS.sub(b"", row[2]), row[3] or b""
        stated = _ROW_NUMBER.search(attributes)
        number = int(stated[1]) if stated else number + 1
        while upcoming and upcoming[0] < number:  # a blank row that the sheet does not store
            upcoming = next(added, None)
        if not upcoming or upcoming[0] != number:
            return row[0]
        styles = _STYLE.findall(cells) if number == header_row else []
        style = f" {styles[-1].decode()}" if styles else ""
        more = _cells_xml(number, first_column, upcoming[1], prefix.decode(), style).encode()
        cells = _EMPTY_CELL.sub(keep_if_left, cells)
        return b"<%srow%s>%s%s</%srow>" % (prefix, attributes, cells, more, prefix)

    for count, block in enumerate(whole_rows(reading)):
        xml = _ROW.sub(extend, block if count else _DIMENSION.sub(b"", block, 1))
        writing.write(_widened(xml, first_column, addition) if b"autoFilter " in xml else xml)


def _cells_xml(
    row: int, first: int, cells: Sequence[Cell], prefix: str = "", style: str = ""
) -> str:
    pieces = []
    for column, value in enumerate(cells, first):
        opening = f'<{prefix}c r="{get_column_letter(column)}{row}"{style}'
        if isinstance(value, str) and value:
            text = f'<{prefix}t xml:space="preserve">{escape(_storable(value))}</{prefix}t>'
            pieces.append(f'{opening} t="inlineStr"><{prefix}is>{text}</{prefix}is></{prefix}c>')
        elif isinstance(value, int | float):
            pieces.append(f"{opening}><{prefix}v>{value}</{prefix}v></{prefix}c>")
    return "".join(pieces)


def _new_sheet(namespace: str, rows: Sequence[Sequence[Cell]]) -> str:
    body = "".join(f'<row r="{n}">{_cells_xml(n, 1, row)}</row>' for n, row in enumerate(rows, 1))
    widths = '<cols><col min="1" max="2" width="32" customWidth="1"/></cols>'
    return f'<worksheet xmlns="{namespace}">{widths}<sheetData>{body}</sheetData></worksheet>'


def _namespaces(book: str) -> tuple[str, str]:
    """Of sheets and of relationships. Workbooks saved as Strict have their own."""
    if "http://purl.oclc.org/ooxml/spreadsheetml/main" in book:
        strict = "http://purl.oclc.org/ooxml"
        return f"{strict}/spreadsheetml/main", f"{strict}/officeDocument/relationships"
    usual = "http://schemas.openxmlformats.org"
    return f"{usual}/spreadsheetml/2006/main", f"{usual}/officeDocument/2006/relationships"


def _append(xml: str, parent: str, element: str) -> str:
    return re.sub(rf"</(\w+:|){parent}>", lambda end: f"<{end[1]}{element}/>{end[0]}", xml, count=1)


def _storable(text: str) -> str:
    """Characters that XML forbids get the format's own escapes, which Excel turns back."""
    return _FORBIDDEN.sub(lambda char: f"_x{ord(char[0]):04X}_", text[:MAX_CELL_CHARS])
