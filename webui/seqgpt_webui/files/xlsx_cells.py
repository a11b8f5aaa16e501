"""Cells and new sheets as XML."""

import datetime
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900
from openpyxl.utils.escape import unescape

Cell = str | float | datetime.date | None

# Excel counts UTF-16 units, of which an emoji or a rare Chinese character takes two.
MAX_CELL_UNITS = 32_767
_ALWAYS_FITS = MAX_CELL_UNITS // 2
_FORBIDDEN = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_NEEDS_CARE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff<>&]|_x").search
# A text never has fewer bytes than units.
_LONG_TEXT = re.compile(rb"(<(?:\w+:)?t(?:\s[^<>]*)?>)([^<]{%d,})" % (MAX_CELL_UNITS + 1))
_letters = cache(get_column_letter)
_FORMATS = re.compile(r"(?s)<(\w+:|)cellXfs\b[^>]*>(.*?)</\1cellXfs>")
_SHORT_DATE = 'numFmtId="14" fontId="0" fillId="0" borderId="0" applyNumberFormat="1"'


class CellWriter:
    """For one workbook. There a date is a number with a format, so `styles` gains one."""

    def __init__(self, book: str, styles: str) -> None:
        is_mac = re.search(r"""date1904=["'](1|true)""", book)
        self._epoch = CALENDAR_MAC_1904 if is_mac else CALENDAR_WINDOWS_1900
        self.styles, self._date_style = styles, 0
        self.has_cut = False
        if found := _FORMATS.search(styles):
            prefix, listed = found.groups()
            self._date_style = len(re.findall(rf"<{prefix}xf\b", listed))
            longer = f"{listed}<{prefix}xf {_SHORT_DATE}/></{prefix}cellXfs>"
            self.styles = styles.replace(
                found[0], f'<{prefix}cellXfs count="{self._date_style + 1}">{longer}'
            )

    def row(
        self, number: int, first: int, cells: Sequence[Cell], prefix: str = "", style: str = ""
    ) -> str:
        opening, place = f'<{prefix}c r="', f'{number}"{style}'
        text = f'{place} t="inlineStr"><{prefix}is><{prefix}t xml:space="preserve">'
        text_end, pieces = f"</{prefix}t></{prefix}is></{prefix}c>", []
        for column, cell in enumerate(cells, first):
            value, own = cell, place
            if isinstance(cell, datetime.date):
                value = cell.isoformat()
                if self._date_style and cell.year > self._epoch.year + 1:
                    value, own = (
                        (cell - self._epoch.date()).days,
                        f'{number}" s="{self._date_style}"',
                    )
            if isinstance(value, str):
                if len(value) > _ALWAYS_FITS or _NEEDS_CARE(value):
                    self.has_cut |= is_too_long(value)
                    value = escape(storable(value))
                if value:
                    pieces.append(f"{opening}{_letters(column)}{text}{value}{text_end}")
            elif value is not None:
                pieces.append(
                    f"{opening}{_letters(column)}{own}><{prefix}v>{value}</{prefix}v></{prefix}c>"
                )
        return "".join(pieces)

    def within_limit(self, xml: bytes) -> bytes:
        """The workbook's own XML. Libraries write texts into it that Excel finds too long."""

        def shortened(found: re.Match[bytes]) -> bytes:
            text = unescape(ElementTree.fromstring(b"<t>%s</t>" % found[2]).text or "")
            if not is_too_long(text):
                return found[0]
            self.has_cut = True
            return found[1] + escape(storable(text)).encode()

        return _LONG_TEXT.sub(shortened, xml)

    def sheet(self, namespace: str, rows: Iterable[tuple[int, Sequence[Cell]]]) -> Iterator[str]:
        """From rows with their numbers, in pieces that are worth a write."""
        widths = '<cols><col min="1" max="12" width="24" customWidth="1"/></cols>'
        yield f'<worksheet xmlns="{namespace}">{widths}<sheetData>'
        written = (f'<row r="{n}">{self.row(n, 1, row)}</row>' for n, row in rows)
        while some := "".join(islice(written, 50)):
            yield some
        yield "</sheetData></worksheet>"


def storable(text: str) -> str:
    """Characters that XML forbids get the format's own escapes, which Excel turns back."""
    return _FORBIDDEN.sub(lambda char: f"_x{ord(char[0]):04X}_", cut(text))


def cut(text: str, units: int = MAX_CELL_UNITS) -> str:
    """What fits into so many UTF-16 units. No character is split."""
    if 2 * len(text) <= units:
        return text
    return text[:units].encode("utf-16-le", "replace")[: 2 * units].decode("utf-16-le", "ignore")


def is_too_long(cell: Cell) -> bool:
    return isinstance(cell, str) and len(cell) > _ALWAYS_FITS and len(cut(cell)) < len(cell)
