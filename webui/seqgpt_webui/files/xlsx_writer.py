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
from xml.sax.saxutils import quoteattr
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell

from seqgpt_webui.files.layout import new_names
from seqgpt_webui.files.xlsx_archive import Archive, part_key
from seqgpt_webui.files.xlsx_cells import Cell, CellWriter, cut, storable
from seqgpt_webui.files.xlsx_parts import column_number, extent, find_parts, whole_rows
from seqgpt_webui.files.xlsx_ranges import last_merged_column, table_parts, widen

_SHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"
_BOOK_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"
_OTHER_KIND = re.compile(r"application/vnd\.[\w.-]+\.(macroEnabled|template)\.main\+xml", re.I)
_MACROS = re.compile(r"<(\w+:)?(Override|Default|Relationship)\s[^>]*vbaProject[^>]*/>", re.I)
_NOT_IN_NAMES = re.compile(r"[\\/?*:\[\]']")
_ROW = re.compile(rb"(?s)<(\w+:|)row\b([^>]*?)(?:/>|>(.*?)</\1row>)")
_ROW_NUMBER = re.compile(rb"""\br=["'](\d+)""")
_EMPTY_CELL = re.compile(
    rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Za-z]+)\d+["'][^>]*(?:/>|></(?:\w+:)?c>)"""
)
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
            text = storable(value)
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
    """Columns for one sheet. They go to the right of all that is there, or fill an empty one."""

    sheet: str
    width: int
    header_row: int | None
    names: Sequence[str]
    # Row numbers in order, each with its new cells.
    rows: Iterator[tuple[int, Sequence[Cell]]]


def add_to_workbook(
    source: Path,
    target: Path,
    addition: Addition,
    sheets: Sequence[tuple[str, Iterable[Sequence[Cell]]]],
    if_cut: Cell = None,
) -> None:
    """`sheets` are new ones, each with its name. The last ends with `if_cut` if a cell was cut."""
    with Archive(source) as old, ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1) as new:
        parts = find_parts(old)
        sheet = parts.sheets[addition.sheet]
        merged = last_merged_column(old, sheet, addition.header_row or 1)
        first_column = 1 + max(addition.width, extent(old, sheet)[1], merged)
        with_texts = {part_key(part) for part in parts.sheets.values()}
        tables = list(map(part_key, table_parts(old, sheet)))
        book, folder = old.read(parts.workbook).decode(), parts.workbook.rpartition("/")[0]
        styles = part_key(f"{folder}/styles.xml".lstrip("/"))
        writer = CellWriter(book, old.read(styles).decode() if styles in old else "")
        sheet_namespace, link_namespace = _namespaces(book)
        wanted = [cut(_NOT_IN_NAMES.sub(" ", name), 27).strip() or "_" for name, _ in sheets]
        keys = new_names(["seqgpt"] * len(sheets), [Path(member).stem for member in old.names])
        added = [f"{folder}/worksheets/{key}.xml".lstrip("/") for key in keys]
        last = max(map(int, re.findall(r"""sheetId=["'](\d+)""", book)))
        entries = {
            part_key(parts.workbook): (
                "sheets",
                [
                    f'sheet name={quoteattr(name)} sheetId="{last + 1 + n}" '
                    f'xmlns:r="{link_namespace}" r:id="{keys[n]}"'
                    for n, name in enumerate(new_names(wanted, list(parts.sheets)))
                ],
            ),
            part_key(parts.relations): (
                "Relationships",
                [
                    f'Relationship Id="{key}" Type="{link_namespace}/worksheet" '
                    f'Target="worksheets/{key}.xml"'
                    for key in keys
                ],
            ),
            part_key("[Content_Types].xml"): (
                "Types",
                [f'Override PartName="/{part}" ContentType="{_SHEET_TYPE}"' for part in added],
            ),
        }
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
                elif part_key(member) == part_key(sheet) and not addition.width:
                    whole = chain([(1, addition.names)], addition.rows)
                    writing.writelines(map(str.encode, writer.sheet(sheet_namespace, whole)))
                elif part_key(member) == part_key(sheet):
                    _add_cells(reading, writing, first_column, addition, writer)
                elif part_key(member) == styles:
                    writing.write(writer.styles.encode())
                elif part_key(member) in tables:
                    writing.write(_widened(reading.read(), first_column, addition))
                elif part_key(member) in with_texts or "sharedstrings" in part_key(member):
                    writing.writelines(map(writer.within_limit, whole_rows(reading)))
                else:
                    shutil.copyfileobj(reading, writing)
        for part, (_, rows) in zip(added, sheets, strict=True):
            if part == added[-1] and writer.has_cut:
                rows = chain(rows, [[], [if_cut]])
            with new.open(part, "w") as writing:
                writing.writelines(
                    map(str.encode, writer.sheet(sheet_namespace, enumerate(rows, 1)))
                )


def _without_macros(xml: str) -> str:
    """What comes back is named .xlsx, and Excel refuses one that says that it is anything else."""
    return _OTHER_KIND.sub(_BOOK_TYPE, _MACROS.sub("", xml))


def _widened(xml: bytes, first_column: int, addition: Addition) -> bytes:
    names = [storable(name) for name in addition.names]
    return widen(xml, addition.header_row, first_column, names) if addition.header_row else xml


def _add_cells(
    reading: IO[bytes],
    writing: IO[bytes],
    first_column: int,
    addition: Addition,
    writer: CellWriter,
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
        more = writer.row(number, first_column, upcoming[1], prefix.decode(), style).encode()
        cells = _EMPTY_CELL.sub(keep_if_left, cells)
        return b"<%srow%s>%s%s</%srow>" % (prefix, attributes, cells, more, prefix)

    for count, block in enumerate(whole_rows(reading)):
        own = writer.within_limit(block if count else _DIMENSION.sub(b"", block, 1))
        xml = _ROW.sub(extend, own)
        writing.write(_widened(xml, first_column, addition) if b"autoFilter " in xml else xml)


def _namespaces(book: str) -> tuple[str, str]:
    """Of sheets and of relationships. Workbooks saved as Strict have their own."""
    if "http://purl.oclc.org/ooxml/spreadsheetml/main" in book:
        strict = "http://purl.oclc.org/ooxml"
        return f"{strict}/spreadsheetml/main", f"{strict}/officeDocument/relationships"
    usual = "http://schemas.openxmlformats.org"
    return f"{usual}/spreadsheetml/2006/main", f"{usual}/officeDocument/2006/relationships"


def _append(xml: str, parent: str, elements: Sequence[str]) -> str:
    def before(end: re.Match[str]) -> str:
        return "".join(f"<{end[1]}{element}/>" for element in elements) + end[0]

    return re.sub(rf"</(\w+:|){parent}>", before, xml, count=1)
