"""Cells and new sheets as XML."""

import datetime
import re
from collections.abc import Iterable, Iterator, Sequence
from xml.sax.saxutils import escape

from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900

Cell = str | float | datetime.date | None

MAX_CELL_CHARS = 32_767
_FORBIDDEN = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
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
        pieces = []
        for column, cell in enumerate(cells, first):
            value, own_style = cell, style
            if isinstance(cell, datetime.date):
                value = cell.isoformat()
                if self._date_style and cell.year > self._epoch.year + 1:
                    value, own_style = (cell - self._epoch.date()).days, f' s="{self._date_style}"'
            opening = f'<{prefix}c r="{get_column_letter(column)}{number}"{own_style}'
            if isinstance(value, str) and value:
                text = f'<{prefix}t xml:space="preserve">{escape(storable(value))}</{prefix}t>'
                pieces.append(
                    f'{opening} t="inlineStr"><{prefix}is>{text}</{prefix}is></{prefix}c>'
                )
            elif isinstance(value, int | float):
                pieces.append(f"{opening}><{prefix}v>{value}</{prefix}v></{prefix}c>")
        return "".join(pieces)

    def sheet(self, namespace: str, rows: Iterable[Sequence[Cell]]) -> Iterator[str]:
        widths = '<cols><col min="1" max="12" width="24" customWidth="1"/></cols>'
        yield f'<worksheet xmlns="{namespace}">{widths}<sheetData>'
        yield from (f'<row r="{n}">{self.row(n, 1, row)}</row>' for n, row in enumerate(rows, 1))
        yield "</sheetData></worksheet>"


def storable(text: str) -> str:
    """Characters that XML forbids get the format's own escapes, which Excel turns back."""
    return _FORBIDDEN.sub(lambda char: f"_x{ord(char[0]):04X}_", text[:MAX_CELL_CHARS])
