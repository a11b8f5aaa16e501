"""Lines from text files, and their rows: separated values, or one text a line."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from seqgpt.errors import InvalidInputError, TooLargeError
from seqgpt_webui.files import messages
from seqgpt_webui.files.limits import MAX_LINE_CHARS

# For one quoted column: a separator that no text holds, being half a surrogate pair.
_NO_SEPARATOR = "\udfff"
EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')
_ESCAPED = re.compile(r'\\(["\\])')
_WRAPPED = re.compile(r'\A="([^"]*)"\Z')

csv.field_size_limit(MAX_LINE_CHARS)


@dataclass(frozen=True)
class Dialect:
    # None when the file has one column.
    separator: str | None = None
    is_quoted: bool = True
    skips_spaces: bool = False
    # A quote inside a cell is written \", as databases do.
    has_backslashes: bool = False
    # Spaces or tabs follow a closing quote.
    pads_quotes: bool = False
    # ="007" stands for 007.
    unwraps: bool = False


def lines(path: Path, encoding: str, *, keeps_ctrl_z: bool = False) -> Iterator[str]:
    """With their line ends, which may be CR, LF or both. DOS ends the last one with Ctrl-Z."""
    with path.open(encoding=encoding, newline="") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARS + 1), ""), 1):
            if len(line) > MAX_LINE_CHARS:
                raise TooLargeError(
                    messages.LINE_TOO_LONG(line=number, limit=f"{MAX_LINE_CHARS:,}")
                )
            if line == "\x1a" or not keeps_ctrl_z:
                line = line.rstrip("\x1a")
            yield line.lstrip("\ufeff") if number == 1 else line  # it survives a named encoding


def separated_rows(source: Iterable[str], dialect: Dialect) -> Iterator[list[str]]:
    line, row_chars = 1, 0
    mark = re.escape(dialect.separator or _NO_SEPARATOR)
    padding = re.compile(rf'"(?:(?!{mark})[ \t])+(?={mark}|[\r\n]|\Z)')

    def bounded() -> Iterator[str]:
        """Quoted line breaks can make one row of a whole file. An open quote is found sooner."""
        nonlocal row_chars
        for text in source:
            if (row_chars := row_chars + len(text)) > 2 * MAX_LINE_CHARS:
                raise TooLargeError(messages.LINE_TOO_LONG(line=line, limit=f"{MAX_LINE_CHARS:,}"))
            if dialect.has_backslashes:
                text = _ESCAPED.sub(lambda found: '""' if found[1] == '"' else "\\", text)
            yield padding.sub('"', text) if dialect.pads_quotes else text

    reader = csv.reader(
        bounded(),
        delimiter=dialect.separator or _NO_SEPARATOR,
        quoting=csv.QUOTE_MINIMAL if dialect.is_quoted else csv.QUOTE_NONE,
        skipinitialspace=dialect.skips_spaces,
        strict=True,  # a lenient reader lets one open quote swallow the rows after it
    )
    try:
        for row in reader:
            if dialect.unwraps:
                row = [_WRAPPED.sub(r"\1", cell) for cell in row]
            yield (
                []
                if line == 1 and EXCEL_HINT.fullmatch((dialect.separator or "").join(row))
                else row
            )
            line, row_chars = reader.line_num + 1, 0
    except csv.Error:
        raise InvalidInputError(messages.BAD_QUOTES(line=line)) from None
