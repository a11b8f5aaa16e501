"""Rows from text files: separated values, JSON Lines, and one text a line."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from seqgpt.errors import InvalidInputError, TooLargeError
from seqgpt_webui.files import layout, messages
from seqgpt_webui.files.limits import MAX_COLUMNS, MAX_LINE_CHARS, MAX_ROWS

# On a tie the earlier one wins, being less likely to stand in a text by chance.
_SEPARATORS = "\t;|,"
# For one quoted column: a separator that no text holds, being half a surrogate pair.
_NO_SEPARATOR = "\udfff"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')
_MAX_DEPTH = 100
_SAMPLE_LINES = 500
_SAMPLE_CHARS = 2_000_000

csv.field_size_limit(MAX_LINE_CHARS)


@dataclass(frozen=True)
class Dialect:
    # None when the file has one column.
    separator: str | None = None
    is_quoted: bool = True
    skips_spaces: bool = False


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

    def bounded() -> Iterator[str]:
        """Quoted line breaks can make one row of a whole file. An open quote is found sooner."""
        nonlocal row_chars
        for text in source:
            if (row_chars := row_chars + len(text)) > 2 * MAX_LINE_CHARS:
                raise TooLargeError(messages.LINE_TOO_LONG(line=line, limit=f"{MAX_LINE_CHARS:,}"))
            yield text

    reader = csv.reader(
        bounded(),
        delimiter=dialect.separator or _NO_SEPARATOR,
        quoting=csv.QUOTE_MINIMAL if dialect.is_quoted else csv.QUOTE_NONE,
        skipinitialspace=dialect.skips_spaces,
        strict=True,  # a lenient reader lets one open quote swallow the rows after it
    )
    try:
        for row in reader:
            yield (
                []
                if line == 1 and _EXCEL_HINT.fullmatch((dialect.separator or "").join(row))
                else row
            )
            line, row_chars = reader.line_num + 1, 0
    except csv.Error:
        raise InvalidInputError(messages.BAD_QUOTES(line=line)) from None


def guess_dialect(path: Path, encoding: str, separator: str | None, *, is_prose: bool) -> Dialect:
    """`is_prose` is for a .txt file, which is one text a line unless it is clearly a table."""
    sample = _sample(lines(path, encoding))
    if not separator and sample and (hint := _EXCEL_HINT.fullmatch(sample[0])):
        separator = hint[1]
    if not separator:
        fits = {mark: _fit(sample, mark, is_prose=is_prose) for mark in _SEPARATORS}
        best = max(fits, key=fits.__getitem__)
        separator = best if fits[best] > (0, 0) else None
    if separator is None and is_prose:
        return Dialect(is_quoted=False)
    dialect = _with_spacing(sample, separator)

    # Many programs write tabs, or one column, with no quoting, so that a quote is just a character.
    counts = {line.count(separator or _NO_SEPARATOR) for line in sample if line.strip()}
    quotes_lines = separator is None and any(re.fullmatch(r'"[^"]*"\s*', line) for line in sample)
    may_be_bare = separator in ("\t", "|", None) and len(counts) == 1 and not quotes_lines
    if may_be_bare and (_is_a_row_a_line(sample, dialect) or not _parses(path, encoding, dialect)):
        return replace(dialect, is_quoted=False)
    return dialect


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


def _sample(source: Iterable[str]) -> list[str]:
    sample, chars = [], 0
    for line in islice(source, _SAMPLE_LINES):
        sample.append(line)
        if (chars := chars + len(line)) > _SAMPLE_CHARS:
            break
    return sample


def _is_a_row_a_line(sample: list[str], dialect: Dialect) -> bool:
    """Two stray quotes would swallow the rows between them, though each begins with a like id."""
    written = [line for line in sample if line.strip()]
    if not dialect.separator or len(_sample_rows(sample, dialect)) == len(written):
        return False
    shapes = {layout.shape(line.partition(dialect.separator)[0]) for line in written[1:]}
    return len(shapes) == 1 and '"' not in min(shapes)


def _parses(path: Path, encoding: str, dialect: Dialect) -> bool:
    try:
        for _ in islice(separated_rows(lines(path, encoding), dialect), MAX_ROWS):
            pass
    except InvalidInputError:
        return False
    return True


def _with_spacing(sample: list[str], separator: str | None) -> Dialect:
    """In `a, "b, c"` the quotes count only if the space before them is skipped."""
    if separator is None or separator.isspace():
        return Dialect(separator)
    spaced = re.compile(f'{re.escape(separator)} +"')
    is_tight = any(
        len(row) > 1 and row[1][:1].strip() for row in _sample_rows(sample, Dialect(separator))
    )
    return Dialect(separator, skips_spaces=not is_tight and any(map(spaced.search, sample)))


def _sample_rows(sample: list[str], dialect: Dialect) -> list[list[str]]:
    """Leniently, because the sample may end inside a quoted cell."""
    reader = csv.reader(
        sample, delimiter=dialect.separator or ",", skipinitialspace=dialect.skips_spaces
    )
    with suppress(csv.Error):
        return [row for row in reader if len(row) > 1 or "".join(row).strip()]
    return []


def _fit(sample: list[str], separator: str, *, is_prose: bool) -> tuple[float, int]:
    """How many rows a separator cuts alike, and into how many cells. Zeros for no table."""
    rows = _sample_rows(sample, _with_spacing(sample, separator))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0, 0
    width = max(widths, key=lambda count: (widths[count], count))
    start = next(n for n, row in enumerate(rows) if len(row) >= (width if n else 2))
    alike = widths[width] + sum(1 < len(row) != width for row in rows[start:]) / 2
    share = alike / (len(rows) - start)
    # In prose a comma has a space after it, and the lines before it are no title.
    reads_as_prose = separator != "\t" and rows[start][1].startswith(" ")
    if is_prose:
        is_plain = separator == "\t" or (start == 0 and layout.looks_like_table(rows))
        is_table = share >= 0.95 and not reads_as_prose and is_plain
    elif start == 0:
        is_table = share >= 0.9 or not reads_as_prose
    else:
        has_one_name = layout.is_text_name(rows[0][0]) and not layout.looks_like_table(rows[start:])
        is_table = share >= 0.6 and widths[width] > 1 and not (reads_as_prose or has_one_name)
    return (alike, width) if is_table else (0, 0)
