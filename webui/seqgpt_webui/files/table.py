"""A file as a table: what kind it is, where its header is, and its rows as text."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Literal

from seqgpt.errors import InvalidInputError, TooLargeError
from seqgpt_webui.files import layout, messages, textfile, workbook
from seqgpt_webui.files.encoding import encoding_of
from seqgpt_webui.files.limits import MAX_COLUMNS, MAX_FILE_BYTES, MAX_ROWS
from seqgpt_webui.files.textfile import Dialect

Kind = Literal["csv", "lines", "jsonl", "xlsx", "xls"]

# Files of text have one sheet, with this name.
ONLY_SHEET = "Sheet1"
_HEAD_ROWS = 200
_PREVIEW_ROWS = 20
_WORKBOOKS: dict[bytes, Kind] = {b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xls"}


@dataclass(frozen=True)
class Format:
    """How to read a file. A job stores it, so that no later guess can differ from the first."""

    kind: Kind
    encoding: str = ""
    dialect: Dialect = field(default_factory=Dialect)


@dataclass(frozen=True)
class Layout:
    """Rows count from 1, blank ones too. A quoted line break does not begin a row."""

    sheet: str
    header_row: int | None
    first_row: int
    # As in the file, trimmed. An unnamed column is "".
    columns: list[str]


@dataclass(frozen=True)
class Sheet:
    layout: Layout
    # Those below the header that are not blank.
    rows: int
    preview: list[tuple[int, list[str]]]

    @property
    def text_column(self) -> int:
        return layout.guess_text_column(self.layout.columns, [row for _, row in self.preview])


@dataclass(frozen=True)
class Table:
    path: Path
    format: Format

    @classmethod
    def open(
        cls, path: Path, name: str, encoding: str | None = None, separator: str | None = None
    ) -> "Table":
        """The content decides the kind of file. `name` only settles what that leaves open."""
        if path.stat().st_size > MAX_FILE_BYTES:
            raise TooLargeError(messages.FILE_TOO_LARGE(limit=MAX_FILE_BYTES // 2**20))
        with path.open("rb") as file:
            magic = file.read(4)
        if kind := _WORKBOOKS.get(magic):
            if kind == "xlsx":
                workbook.check_xlsx(path)
            return cls(path, Format(kind))
        if magic == b"%PDF":
            raise InvalidInputError(messages.NOT_A_TABLE())
        encoding = encoding_of(path, encoding)
        return cls(path, _text_format(path, Path(name).suffix.lower(), encoding, separator))

    @property
    def is_workbook(self) -> bool:
        return self.format.kind in ("xlsx", "xls")

    def sheet_names(self) -> list[str]:
        return workbook.sheet_names(self.path) if self.is_workbook else [ONLY_SHEET]

    def sheet(
        self, name: str | None = None, header_row: int | None = None, with_column: str | None = None
    ) -> Sheet:
        """The named sheet, or else the first that has data and the column. Header row 0 is none."""
        names = self.sheet_names()
        if name and self.is_workbook:
            alike = [known for known in names if layout.fold(known) == layout.fold(name)]
            if not alike:
                raise InvalidInputError(
                    messages.NO_SUCH_SHEET(sheet=name[:80], names=", ".join(names))
                )
            if not (found := self.scan(name if name in alike else alike[0], header_row)).rows:
                raise InvalidInputError(messages.EMPTY_SHEET(sheet=name))
            return found
        first = None
        for found in (self.scan(candidate, header_row) for candidate in names):
            folded = map(layout.fold, found.layout.columns)
            if found.rows and (not with_column or layout.fold(with_column) in folded):
                return found
            first = first or (found if found.rows else None)
        if first is None:
            raise InvalidInputError(messages.NO_ROWS())
        return first

    def scan(self, name: str, header_row: int | None = None) -> Sheet:
        """Read a whole sheet once, so that whatever is wrong with it shows before a job starts."""
        keys = self._json_keys() if self.format.kind == "jsonl" else []
        rows = self._rows(name, keys)
        head = list(islice(rows, _HEAD_ROWS))
        found = Layout(name, None, 1, list(map(textfile.json_cell, keys)))
        if self.format.kind != "jsonl":
            found = self._find_layout(name, head, header_row)
        count, preview = 0, []
        for number, row in self._records(found, chain(head, rows)):
            if not layout.is_blank(row):
                count += 1
                if count <= _PREVIEW_ROWS:
                    preview.append((number, row))
        return Sheet(found, count, preview)

    def records(self, found: Layout) -> Iterator[tuple[int, list[str]]]:
        """Each row below the header with its number, blank ones too, one cell for each column."""
        keys = self._json_keys() if self.format.kind == "jsonl" else []
        return self._records(found, self._rows(found.sheet, keys))

    def lines(self) -> Iterator[str]:
        return textfile.lines(self.path, self.format.encoding)

    def _json_keys(self) -> list[str]:
        return textfile.json_keys(self.lines())

    def _rows(self, sheet: str, keys: list[str]) -> Iterator[list[str]]:
        rows: Iterator[list[str]]
        if self.is_workbook:
            rows = (list(map(workbook.cell_text, r)) for r in workbook.value_rows(self.path, sheet))
        elif self.format.kind == "jsonl":
            objects = textfile.json_objects(self.lines())
            rows = ([textfile.json_cell(found.get(key)) for key in keys] for found in objects)
        else:
            rows = textfile.separated_rows(self.lines(), self.format.dialect)
        for number, row in enumerate(rows, 1):
            if number > MAX_ROWS:
                raise TooLargeError(messages.TOO_MANY_ROWS(limit=f"{MAX_ROWS:,}"))
            if len(row) > MAX_COLUMNS:
                raise TooLargeError(messages.TOO_MANY_COLUMNS(limit=f"{MAX_COLUMNS:,}"))
            yield row

    def _find_layout(self, name: str, head: list[list[str]], header_row: int | None) -> Layout:
        if header_row is None:
            first, has_header = layout.guess_header(head, is_prose=self.format.kind == "lines")
        elif header_row == 0:
            first, has_header = (
                next((n for n, r in enumerate(head) if not layout.is_blank(r)), 0),
                False,
            )
        elif 0 < header_row <= len(head) and not layout.is_blank(head[header_row - 1]):
            first, has_header = header_row - 1, True
        elif not head:
            first, has_header = 0, False
        else:
            raise InvalidInputError(messages.NO_SUCH_HEADER(row=header_row, limit=len(head)))
        widths = Counter(len(row) for row in head[first:] if not layout.is_blank(row))
        header = [cell.strip() for cell in head[first]] if has_header else []
        # A header may lack its last names. A few rows that are wider than the rest are a fault.
        usual = max(widths, key=lambda width: (widths[width], -width), default=0)
        columns = header + [""] * (usual - len(header))
        return Layout(name, first + 1 if has_header else None, first + 1 + has_header, columns)

    def _records(self, found: Layout, rows: Iterator[list[str]]) -> Iterator[tuple[int, list[str]]]:
        width = len(found.columns)
        for number, row in islice(enumerate(rows, 1), found.first_row - 1, None):
            if len(row) == width:
                yield number, row
            elif layout.is_blank(row[width:]):
                yield number, (row + [""] * width)[:width]
            else:
                raise InvalidInputError(
                    messages.EXTRA_CELLS(row=number, count=len(row), width=width)
                )


def _text_format(path: Path, suffix: str, encoding: str, separator: str | None) -> Format:
    separator = "\t" if separator in ("tab", "\\t") else separator
    if separator and (len(separator) != 1 or separator in '"\r\n'):
        raise InvalidInputError(messages.BAD_SEPARATOR())
    first = next(
        (line.strip() for line in islice(textfile.lines(path, encoding), 100) if line.strip()), ""
    )
    if first.lower().startswith(("<!doctype", "<html", "<?xml", "<table", "<meta")):
        raise InvalidInputError(messages.WEB_PAGE())
    is_object = first.startswith('{"') and first.endswith("}")
    if suffix in (".jsonl", ".ndjson", ".json") or (is_object and suffix != ".csv"):
        if any(True for _ in islice(textfile.lines(path, encoding), MAX_ROWS, None)):
            raise TooLargeError(messages.TOO_MANY_ROWS(limit=f"{MAX_ROWS:,}"))
        return Format("jsonl", encoding)
    is_prose = suffix in (".txt", ".text")
    dialect = textfile.guess_dialect(path, encoding, separator, is_prose=is_prose)
    return Format("lines" if is_prose and not dialect.separator else "csv", encoding, dialect)
