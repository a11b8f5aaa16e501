"""Rows from text files: separated values, JSON Lines, and one text a line."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from seqgpt.errors import InvalidInputError, TooLargeError
from seqgpt_webui.files import messages
from seqgpt_webui.files.limits import MAX_COLUMNS, MAX_LINE_CHARS, MAX_ROWS

# For one quoted column: a separator that no text holds, being half a surrogate pair.
_NO_SEPARATOR = "\udfff"
EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')
_ESCAPED = re.compile(r'\\(["\\])')
_WRAPPED = re.compile(r'\A="([^"]*)"\Z')
_BETWEEN = re.compile(r"\s*(\S)\s*")
_MAX_DEPTH = 100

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


def lines(path: Path, encoding: str) -> Iterator[str]:
    """With their line ends, which may be CR, LF or both."""
    with path.open(encoding=encoding, newline="") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARS + 1), ""), 1):
            if len(line) > MAX_LINE_CHARS:
                raise TooLargeError(
                    messages.LINE_TOO_LONG(line=number, limit=f"{MAX_LINE_CHARS:,}")
                )
            # A mark may survive a named encoding, and DOS ends a file with Ctrl-Z.
            yield "" if line == "\x1a" else line.lstrip("\ufeff") if number == 1 else line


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


def array_lines(path: Path, encoding: str) -> Iterator[str]:
    """The entries of one JSON array, each as the line that JSON Lines would have."""
    text = path.read_text(encoding).lstrip("\ufeff").strip()
    at, before = 0, "["
    try:
        while (
            (gap := _BETWEEN.match(text, at))
            and gap[1] == before
            and not text.startswith("]", gap.end())
        ):
            at, before = _JSON.raw_decode(text, gap.end())[1], ","
            yield re.sub(r"\s*\n\s*", " ", text[gap.end() : at])
    except (ValueError, RecursionError):
        gap = None
    if not gap or text[gap.end() if gap[1] == "[" else gap.start(1) :] != "]":
        raise InvalidInputError(messages.BAD_JSON_ARRAY(line=1 + text.count("\n", 0, at)))


def json_objects(source: Iterable[str]) -> Iterator[dict[str, Any]]:
    """Numbers stay as they were typed. A blank line is an empty object, and a string its `text`."""
    for number, line in enumerate(source, 1):
        value = None
        with suppress(ValueError, RecursionError):
            value = _JSON.decode(line) if line.strip() else {}
        if type(value) is str:
            value = {"text": value}
        if not isinstance(value, dict) or _is_too_deep(line, value):
            raise InvalidInputError(messages.BAD_JSON(line=number))
        yield value


def json_keys(source: Iterable[str]) -> list[str]:
    keys: dict[str, Any] = {}
    for found in islice(json_objects(source), MAX_ROWS):
        keys |= found
        if len(keys) > MAX_COLUMNS:
            raise TooLargeError(messages.TOO_MANY_COLUMNS(limit=f"{MAX_COLUMNS:,}"))
    return list(keys)


def json_cell(value: Any) -> str:
    text = "" if value is None else value if isinstance(value, str) else _as_json(value)
    return text.encode(errors="replace").decode()  # JSON can spell half a surrogate pair


class _Number(str):
    __slots__ = ()


_JSON = json.JSONDecoder(parse_int=_Number, parse_float=_Number)


def _is_too_deep(line: str, value: Any) -> bool:
    """The parser can go deeper than the code that writes a value out again."""
    if line.count("[") + line.count("{") <= _MAX_DEPTH:
        return False
    level = [value]
    for _ in range(_MAX_DEPTH):
        nested = (
            v.values() if isinstance(v, dict) else v for v in level if type(v) in (dict, list)
        )
        level = list(chain.from_iterable(nested))
    return bool(level)


def _as_json(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_as_json, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_as_json(k)}: {_as_json(v)}' for k, v in value.items())}}}"
    return value if isinstance(value, _Number) else json.dumps(value, ensure_ascii=False)
