"""Cells and new sheets as XML."""

import datetime
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from xml.sax.saxutils import escape

from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900

Cell = str | float | datetime.date | None

MAX_CELL_CHARS = 32_767
_FORBIDDEN = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_NEEDS_CARE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff<>&]|_x").search
_letters = cache(get_column_letter)
_FORMATS = re.compile(r"(?s)<(\w+:|)cellXfs\b[^>]*>(.*?)</\1cellXfs>")
_SHORT_DATE = 'numFmtId="14" fontId="0" fillId="0" borderId="0" applyNumberFormat="1"'


class CellWriter:
    """For one workbook. There a date is a number with a format, so `styles` gains one."""

    def __init__(self, book: str, styles: str) -> None:
        is_mac = re.search(r"""date1904=["'](1|true)""", book)
        self._epoch = CALENDAR_MAC_1904 if is_mac else CALENDAR_WINDOWS_1900
        self.styles, self._date_style = styles, 0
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
                if len(value) > MAX_CELL_CHARS or _NEEDS_CARE(value):
                    value = escape(storable(value))
                if value:
                    pieces.append(f"{opening}{_letters(column)}{text}{value}{text_end}")
            elif value is not None:
                pieces.append(
                    f"{opening}{_letters(column)}{own}><{prefix}v>{value}</{prefix}v></{prefix}c>"
                )
        return "".join(pieces)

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
    return _FORBIDDEN.sub(lambda char: f"_x{ord(char[0]):04X}_", text[:MAX_CELL_CHARS])
