"""A file as a table: where its header and its data are, and its rows as text."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

from seqgpt.errors import InvalidInputError, TooLargeError
from seqgpt_webui.files import (
    document_table,
    json_rows,
    json_stream,
    layout,
    messages,
    textfile,
    totals,
    workbook,
)
from seqgpt_webui.files.formats import GUESS, Format, Reading, format_of
from seqgpt_webui.files.json_stream import KeyPath
from seqgpt_webui.files.limits import (
    MAX_COLUMNS,
    MAX_LINE_CHARS,
    MAX_LINES,
    MAX_ROWS,
    MAX_SHEET_CHARS,
)

# Files of text have one sheet, with this name.
ONLY_SHEET = "Sheet1"
_HEAD_ROWS = 200
_PREVIEW_ROWS, _PREVIEW_CHARS = 20, 500
_COVER = re.compile(
    "readme|cover(page|sheet)?|about|info|instructions|contents|.*[说說]明|封面|目[录錄]"
)


class NoSuchRowError(InvalidInputError):
    """What was said of the rows does not fit this sheet. It may fit another."""


@dataclass(frozen=True)
class Layout:
    """Rows count from 1, blank ones too. A quoted line break does not begin a row."""

    sheet: str
    header_row: int | None
    first_row: int
    # As in the file, trimmed. An unnamed column is "".
    columns: list[str]
    # Only where rows that are not blank come after it.
    last_row: int | None = None
    # Where those begin, if they were found to be totals and notes.
    totals_row: int | None = None


@dataclass(frozen=True)
class Sheet:
    layout: Layout
    # Those below the header that are not blank.
    rows: int
    preview: list[tuple[int, list[str]]]
    # The last row of data that is not blank.
    last_row: int = 0
    # The first of the rows after it that are not blank.
    left_out: list[tuple[int, list[str]]] = field(default_factory=list)
    # The name of the JSON's list that the rows are from.
    rows_under: str = ""

    @property
    def text_column(self) -> int:
        if self.layout.columns == document_table.COLUMNS:
            return 1
        return layout.guess_text_column(self.layout.columns, [row for _, row in self.preview])


@dataclass(frozen=True)
class Table:
    path: Path
    format: Format

    @classmethod
    def open(cls, path: Path, name: str, said: Reading = GUESS) -> "Table":
        return cls(path, format_of(path, name, said))

    @property
    def is_json(self) -> bool:
        return self.format.kind in ("jsonl", "documents")

    @property
    def is_workbook(self) -> bool:
        return self.format.kind in ("xlsx", "xls")

    def sheet_names(self) -> list[str]:
        return workbook.sheet_names(self.path) if self.is_workbook else [ONLY_SHEET]

    def choices(self) -> list[str]:
        """What the user can name as the sheet."""
        return self.sheet_names() if self.is_workbook else list(self.format.lists)

    def sheet(self, said: Reading = GUESS) -> Sheet:
        """The named sheet, or else the first that has data, the header row and the column."""
        names, name, with_column = self.sheet_names(), said.sheet, said.column
        if name and self.is_workbook:
            alike = [known for known in names if layout.fold(known) == layout.fold(name)]
            if not alike:
                raise InvalidInputError(
                    messages.NO_SUCH_SHEET(sheet=name[:80], names=", ".join(names))
                )
            if not (found := self.scan(name if name in alike else alike[0], said)).rows:
                raise InvalidInputError(messages.EMPTY_SHEET(sheet=name))
            return found
        first, refusal = None, InvalidInputError(messages.NO_ROWS())
        for candidate in names:
            try:
                found = self.scan(candidate, said)
            except NoSuchRowError as error:  # such as on a cover sheet
                refusal = error
                continue
            folded = map(layout.fold, found.layout.columns)
            is_slight = len(found.layout.columns) < 2 and found.rows < 10
            is_cover = is_slight and (said.header_row or _COVER.fullmatch(layout.fold(candidate)))
            if found.rows and (layout.fold(with_column) in folded if with_column else not is_cover):
                return found
            first = first or (found if found.rows else None)
        if first is None:
            raise refusal
        return first

    def scan(self, name: str, said: Reading = GUESS) -> Sheet:
        """Read a whole sheet once, so that whatever is wrong with it shows before a job starts."""
        if self.format.lists and not self.format.rows_under:
            raise InvalidInputError(messages.JSON_LISTS(names=", ".join(self.format.lists)[:600]))
        keys = self._keys()
        rows = self._rows(name, keys)
        head = list(islice(rows, _HEAD_ROWS))
        found = Layout(name, None, 1, list(map(json_rows.dotted, keys)))
        if self._has_header_rows:
            found = self._find_layout(name, head, said)
        if said.last_row and self.format.kind != "documents":
            if said.last_row < found.first_row:
                raise NoSuchRowError(
                    messages.BAD_LAST_ROW(row=said.last_row, first=found.first_row)
                )
            found = replace(found, last_row=said.last_row)
        sheet, tail = self._count(found, chain(head, rows))
        if found.last_row:
            left_out = _shown(self.left_out(found))
            found = replace(found, last_row=found.last_row if left_out else None)
            return replace(sheet, layout=found, left_out=left_out)
        if said.last_row is None and self._has_header_rows and sheet.rows:
            return self._without_totals(sheet, tail)
        return sheet

    def records(self, found: Layout) -> Iterator[tuple[int, list[str]]]:
        """Each row of data with its number, blank ones too, one cell for each column."""
        return self._records(found, self._rows(found.sheet, self._keys()))

    def left_out(self, found: Layout) -> Iterator[tuple[int, list[str]]]:
        """The rows after the last row of data that are not blank, however wide they are."""
        if found.last_row:
            rows = enumerate(self._rows(found.sheet, self._keys()), 1)
            yield from ((n, r) for n, r in rows if n > found.last_row and not layout.is_blank(r))

    def lines(self) -> Iterator[str]:
        if self.format.kind == "documents":
            return document_table.lines(self.path)
        if self.format.is_array:
            return json_stream.array_lines(self.path, self.format.encoding, self.format.rows_under)
        return textfile.lines(self.path, self.format.encoding, keeps_ctrl_z=self.format.edition < 2)

    @property
    def _has_header_rows(self) -> bool:
        """Whether it is laid out for people, and not by a program that names its columns."""
        return not self.is_json and self.format.kind != "parquet"

    def _count(
        self, found: Layout, rows: Iterator[list[str]]
    ) -> tuple[Sheet, list[tuple[int, list[str]]]]:
        """With it come the last rows that are not blank."""
        count, first = 0, []
        last = deque[tuple[int, list[str]]](maxlen=totals.TAIL_ROWS + 1)
        for number, row in self._records(found, rows):
            if not layout.is_blank(row):
                if (count := count + 1) > MAX_ROWS:
                    raise TooLargeError(messages.TOO_MANY_ROWS(limit=f"{MAX_ROWS:,}"))
                if count <= _PREVIEW_ROWS:
                    first += _shown([(number, row)])
                last.append((number, row))
        under = json_rows.dotted(self.format.rows_under)
        return Sheet(found, count, first, last[-1][0] if last else 0, [], under), list(last)

    def _without_totals(self, sheet: Sheet, tail: list[tuple[int, list[str]]]) -> Sheet:
        found, is_xlsx = sheet.layout, self.format.kind == "xlsx"
        totals_row = totals.find_totals(
            totals.Ends(sheet.preview, tail[1:], sheet.text_column),
            partial(self.records, found),
            workbook.totals_rows(self.path, found.sheet) if is_xlsx else (),
        )
        if totals_row is None:
            return sheet
        left_out = [(number, row) for number, row in tail if number >= totals_row]
        last_row = max(number for number, _ in tail if number < totals_row)
        return Sheet(
            replace(found, last_row=last_row, totals_row=totals_row),
            sheet.rows - len(left_out),
            [(number, row) for number, row in sheet.preview if number < totals_row],
            last_row,
            _shown(left_out),
        )

    def _keys(self) -> list[KeyPath]:
        """The columns of a file that names them itself."""
        if self.format.kind == "jsonl":
            return json_rows.find_columns(self.lines(), flattens=self.format.flattens)
        if self.format.kind == "parquet":
            from seqgpt_webui.files import parquet

            return [(name,) for name in parquet.column_names(self.path)]
        return [(name,) for name in document_table.COLUMNS] if self.is_json else []

    def _rows(self, sheet: str, keys: list[KeyPath]) -> Iterator[list[str]]:
        rows: Iterator[list[str]]
        if self.is_workbook:
            values = workbook.value_rows(self.path, sheet)
            if self.format.keeps_errors:
                values = workbook.with_errors(values, self.path, sheet)
            rows = (list(map(workbook.cell_text, row)) for row in values)
        elif self.is_json:
            rows = json_rows.rows(self.lines(), keys)
        elif self.format.kind == "parquet":
            from seqgpt_webui.files import parquet

            rows = parquet.rows(self.path)
        else:
            rows = textfile.separated_rows(self.lines(), self.format.dialect)
        chars, is_packed = 0, self.is_workbook or self.format.kind == "parquet"
        for number, row in enumerate(rows, 1):
            if is_packed and (chars := chars + sum(map(len, row))) > MAX_SHEET_CHARS:
                raise TooLargeError(messages.TOO_MUCH_TEXT(limit=f"{MAX_SHEET_CHARS:,}"))
            if number > MAX_LINES:
                raise TooLargeError(messages.TOO_MANY_ROWS(limit=f"{MAX_ROWS:,}"))
            if len(row) > MAX_COLUMNS:
                raise TooLargeError(messages.TOO_MANY_COLUMNS(limit=f"{MAX_COLUMNS:,}"))
            yield row

    def _find_layout(self, name: str, head: list[list[str]], said: Reading) -> Layout:
        header_row = said.header_row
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
            raise NoSuchRowError(messages.NO_SUCH_HEADER(row=header_row, limit=len(head)))
        widths = Counter(len(row) for row in head[first:] if not layout.is_blank(row))
        header, taken = layout.join_header(head[first:]) if has_header else ([], 0)
        if sum(map(len, header)) > MAX_LINE_CHARS:
            raise TooLargeError(messages.TOO_MUCH_TEXT(limit=f"{MAX_LINE_CHARS:,}"))
        if said.first_row and said.first_row != first + 1 + taken:
            if said.first_row <= first + has_header:
                raise NoSuchRowError(messages.BAD_FIRST_ROW(row=said.first_row))
            taken = said.first_row - first - 1
            header = [cell.strip() for cell in head[first]] if has_header and taken == 1 else header
        # A header may lack its last names. A few rows that are wider than the rest are a fault.
        usual = max(widths, key=lambda width: (widths[width], -width), default=0)
        columns = header + [""] * (usual - len(header))
        return Layout(name, first + 1 if has_header else None, first + 1 + taken, columns)

    def _records(self, found: Layout, rows: Iterator[list[str]]) -> Iterator[tuple[int, list[str]]]:
        width = len(found.columns)
        for number, row in islice(enumerate(rows, 1), found.first_row - 1, found.last_row):
            if len(row) == width:
                yield number, row
            elif layout.is_blank(row[width:]):
                yield number, (row + [""] * width)[:width]
            else:
                raise InvalidInputError(
                    messages.EXTRA_CELLS(row=number, count=len(row), width=width)
                )


def _shown(rows: Iterable[tuple[int, list[str]]]) -> list[tuple[int, list[str]]]:
    return [(n, [cell[:_PREVIEW_CHARS] for cell in row]) for n, row in islice(rows, _PREVIEW_ROWS)]
