"""Ranges of a sheet that added columns must respect: merged cells, filters and tables."""

import posixpath
import re
from collections.abc import Sequence
from xml.sax.saxutils import quoteattr

from openpyxl.utils import get_column_letter

from seqgpt_webui.files.xlsx_archive import Archive
from seqgpt_webui.files.xlsx_parts import column_number, whole_rows

_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["'][A-Z]+\d+:([A-Z]{1,3})(\d+)""")
_TABLE_LINK = re.compile(r"""Target=["']([^"']*tables/[^"']+)""")
_WITH_TOTALS = re.compile(
    rb"""<(?:\w+:)?table(?=[^>]*\stotalsRowCount=["']1)[^>]*\sref=["'][A-Z]+\d+:[A-Z]+(\d{1,9})"""
)
_OPENING_BYTES = 2**14


def last_merged_column(archive: Archive, part: str, from_row: int) -> int:
    """A cell written inside a merged range cannot be seen."""
    with archive.open(part) as xml:
        ends = [end for block in whole_rows(xml) for end in _MERGED.findall(block)]
    return max((column_number(letters) for letters, row in ends if int(row) >= from_row), default=0)


def table_parts(archive: Archive, part: str) -> list[str]:
    folder, name = posixpath.split(part)
    relations = f"{folder}/_rels/{name}.rels"
    links = _TABLE_LINK.findall(archive.read(relations).decode()) if relations in archive else []
    return [posixpath.normpath(posixpath.join("/", folder, link)).lstrip("/") for link in links]


def totals_row(archive: Archive, table_part: str) -> int | None:
    """An Excel table's last row, if it shows totals there."""
    with archive.open(table_part) as xml:
        found = _WITH_TOTALS.search(xml.read(_OPENING_BYTES))
    return int(found[1]) if found else None


def widen(xml: bytes, header_row: int, first_column: int, names: Sequence[str]) -> bytes:
    """Take the added columns into a filter or table that ends right beside them.

    Otherwise sorting by its header would move the texts and leave their labels behind.
    """
    if re.search(rb"""\btableType=["'](queryTable|xml)""", xml):  # Excel would ask to repair it
        return xml
    old, new = (get_column_letter(first_column - 1 + n).encode() for n in (0, len(names)))
    beside = rb"""(<(?:\w+:)?%%s\s[^>]*?\bref=["'][A-Z]+%d:)%s(?=\d)""" % (header_row, old)
    xml, tables = re.subn(beside % b"table", rb"\g<1>" + new, xml, count=1)
    if tables:
        last_id = max(map(int, re.findall(rb"""tableColumn\s[^>]*?\bid=["'](\d+)""", xml)))

        def add_columns(end: re.Match[bytes]) -> bytes:
            prefix, numbered = end[1].decode(), enumerate(names, last_id + 1)
            more = (
                f'<{prefix}tableColumn id="{n}" name={quoteattr(name)}/>' for n, name in numbered
            )
            return "".join(more).encode() + end[0]

        xml = re.sub(rb"</(\w+:|)tableColumns>", add_columns, xml)
        counted = rb"""(tableColumns\s+count=["'])(\d+)"""
        xml = re.sub(counted, lambda count: b"%s%d" % (count[1], int(count[2]) + len(names)), xml)
    elif re.search(rb"<(\w+:)?tableColumns", xml):  # a table elsewhere on the sheet
        return xml
    return re.sub(beside % b"autoFilter", rb"\g<1>" + new, xml, count=1)
