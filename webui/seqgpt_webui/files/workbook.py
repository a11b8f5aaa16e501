"""Rows from any workbook that calamine reads."""

import datetime
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from seqgpt.errors import InvalidInputError, SeqGPTError, TooLargeError, first_line
from seqgpt_webui.files import messages
from seqgpt_webui.files.limits import MAX_SHEET_CELLS, MAX_UNPACKED_BYTES
from seqgpt_webui.files.xlsx_archive import Archive
from seqgpt_webui.files.xlsx_parts import error_cells, extent, find_parts
from seqgpt_webui.files.xlsx_ranges import table_parts, totals_row

_DAMAGE = (CalamineError, BadZipFile, ParseError, zlib.error, EOFError, RuntimeError, ValueError)


def is_plain_xlsx(path: Path) -> bool:
    """Whether we know its parts. Refuses what would not fit in memory before the reader tries."""
    with _readable(), Archive(path) as archive:
        if archive.unpacked_bytes > MAX_UNPACKED_BYTES:
            raise TooLargeError(
                messages.UNPACKS_TOO_LARGE(limit=f"{MAX_UNPACKED_BYTES // 2**20:,}")
            )
        try:
            extents = {
                name: extent(archive, part) for name, part in find_parts(archive).sheets.items()
            }
        except (KeyError, StopIteration, ParseError, BadZipFile):
            return False
    for name, (rows, columns) in extents.items():
        if rows * columns > MAX_SHEET_CELLS:
            raise TooLargeError(messages.TOO_MANY_CELLS(sheet=name, limit=f"{MAX_SHEET_CELLS:,}"))
    return bool(extents)


def with_errors(rows: Iterable[list[Any]], path: Path, name: str) -> Iterator[list[Any]]:
    """The rows of a plain xlsx, with its error cells put back."""
    with _readable(), Archive(path) as archive:
        errors = error_cells(archive, find_parts(archive).sheets[name])
    for number, row in enumerate(rows, 1):
        own = errors.get(number)
        yield [own.get(column, cell) for column, cell in enumerate(row, 1)] if own else row


def totals_rows(path: Path, name: str) -> list[int]:
    """Those of the Excel tables on a sheet of a plain xlsx."""
    with _readable(), Archive(path) as archive:
        parts = table_parts(archive, find_parts(archive).sheets[name])
        return [row for part in parts if part in archive and (row := totals_row(archive, part))]


def sheet_names(path: Path) -> list[str]:
    """Worksheets only, and hidden ones last."""
    with _readable(), _open(path) as book:
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return [s.name for s in sorted(sheets, key=lambda s: s.visible != SheetVisibleEnum.Visible)]


def value_rows(path: Path, name: str) -> Iterator[list[Any]]:
    """From cell A1 on, so that positions are those that Excel shows."""
    with _readable(), _open(path) as book:
        sheet = book.get_sheet_by_name(name)
    if sheet.start:
        margin = [""] * sheet.start[1]
        for row in sheet.iter_rows():
            yield margin + row


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        # Excel keeps 15 digits. A long id must not turn into a power of ten.
        digits = f"{value:.15g}"
        return f"{Decimal(digits):f}" if 1 <= abs(value) < 1e30 else digits
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return str(value)


def _open(path: Path) -> CalamineWorkbook:
    # By its content: the name of an upload says little.
    with path.open("rb") as file:
        return CalamineWorkbook.from_filelike(file)


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except SeqGPTError:
        raise
    except BaseException as error:
        # The reader is in Rust, and its panics are no `Exception`.
        if not isinstance(error, _DAMAGE) and type(error).__name__ != "PanicException":
            raise
        raise InvalidInputError(messages.BAD_WORKBOOK(cause=first_line(error))) from None
