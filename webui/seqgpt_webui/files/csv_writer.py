"""CSV that opens correctly in Excel, Chinese Excel too."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_HARMLESS = re.compile(r"\s*(?:[-+]?[\d.,]+(?:[eE][-+]?\d+)?%?|[-+]*)\s*")


def write_csv(path: Path, rows: Iterable[Sequence[object]], separator: str = ",") -> None:
    # Without the byte order mark Excel reads the file in the system's code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([_defused(c) for c in row] for row in rows)


def separated(rows: Iterable[Sequence[object]], separator: str) -> str:
    """The same as text, such as for the clipboard."""
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([_defused(c) for c in row] for row in rows)
    return text.getvalue()


def undefused(cell: str) -> str:
    """The text of a cell that was written here."""
    return cell[1:] if cell.startswith("'") and _defused(cell[1:]) == cell else cell


def _defused(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from running the text. Numbers need none."""
    is_formula = isinstance(cell, str) and _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell)
    return f"'{cell}" if is_formula else cell
