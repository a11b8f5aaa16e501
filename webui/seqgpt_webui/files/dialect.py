"""How a text file separates and quotes its cells: a few readings are tried against its shape."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import dropwhile, islice, pairwise

from seqgpt.errors import InvalidInputError, TooLargeError
from seqgpt_webui.files import layout, messages
from seqgpt_webui.files.limits import MAX_LINES
from seqgpt_webui.files.textfile import EXCEL_HINT, Dialect, separated_rows

Lines = Callable[[], Iterator[str]]

# On a tie the earlier one wins, being less likely to stand in a text by chance.
_SEPARATORS = "\t;|,"
# Many programs write these, or one column, with no quoting, so that a quote is just a character.
_OFTEN_BARE = ("\t", "|", None)
_BROKEN = (0, False)
_WRAPPED = re.compile(r'(?:^|[,;\t|])"?="')
_SAMPLE_LINES = 500
_SAMPLE_CHARS = 2_000_000


def guess_dialect(
    lines: Lines, separator: str | None, quotes: str | None, *, is_prose: bool
) -> Dialect:
    """`is_prose` is for a .txt file, which is one text a line unless it is clearly a table."""
    sample = _sample(lines())
    if not separator and sample and (hint := EXCEL_HINT.fullmatch(sample[0])):
        separator = hint[1]
    if not separator:
        fits = {mark: _fit(sample, mark, is_prose=is_prose) for mark in _SEPARATORS}
        best = max(fits, key=fits.__getitem__)
        separator = best if fits[best] > (0, 0) else None
    if separator is None and is_prose and not quotes:
        return Dialect(is_quoted=False)
    standard = replace(_with_spacing(sample, separator), unwraps=any(map(_WRAPPED.search, sample)))
    if separator and _is_spaced(sample, separator):
        standard = replace(standard, skips_spaces=True)
    bare, escaped = replace(standard, is_quoted=False), replace(standard, has_backslashes=True)
    quoted = [standard, replace(standard, pads_quotes=True)]
    is_even = cache(partial(_is_even, lines, bare))
    doubt = partial(_doubt, lines, is_even)
    if quotes:
        named = {"standard": quoted, "backslash": [escaped], "none": [bare]}
        if quotes not in named:
            raise InvalidInputError(messages.BAD_QUOTES_OPTION())
        return next((d for d in named[quotes] if doubt(d) != _BROKEN), named[quotes][0])

    # Without its quotes, a file whose whole lines are quoted is not as it was meant.
    quotes_lines = separator is None and any(re.fullmatch(r'"[^"]*"\s*', line) for line in sample)
    may_be_bare = separator in _OFTEN_BARE and not quotes_lines
    for dialect in (*quoted, escaped):
        if (held := doubt(dialect)) is None:
            return dialect
        if held != _BROKEN:
            line, is_clear = held
            if may_be_bare and is_clear and is_even():
                return bare
            raise InvalidInputError(messages.QUOTES_HOLD_ROWS(line=line))
    return bare if may_be_bare and is_even() else standard  # which names the line when it is read


def _doubt(lines: Lines, is_even: Callable[[], bool], dialect: Dialect) -> tuple[int, bool] | None:
    """None if all of the file reads well this way, or else the first line that may hold rows.

    With it comes whether they clearly are: they look alike, or a whole one lies between the quotes.
    """
    record: list[str] = []

    def noted() -> Iterator[str]:
        for line in lines():
            record.append(line)
            yield line

    number = 1
    try:
        for row in islice(separated_rows(noted(), dialect), MAX_LINES):
            if len(record) > 1 and _may_be_rows(record, len(row), dialect.separator, is_even):
                return number, len(record) > 2 or _have_alike_numbers(record, dialect.separator)
            number += len(record)
            record.clear()
    except TooLargeError:
        raise
    except InvalidInputError:
        return _BROKEN
    return None


def _may_be_rows(
    record: list[str], width: int, separator: str | None, is_even: Callable[[], bool]
) -> bool:
    """Whether the lines of one record have the table's shape by themselves."""
    cut = [line.rstrip("\r\n").split(separator) for line in record if line.strip()]
    whole = [cells for cells in cut if len(cells) == width]
    if separator is None or width < 2 or len(whole) < 2:
        return False
    if separator == "\t":  # which texts seldom hold
        return True
    if len(whole) < len(cut):
        return False
    # In prose a space follows a comma.
    is_tight = len(cut) > 2 and f"{separator} " not in "".join(record)
    return _have_alike_numbers(record, separator) or (is_tight and is_even())


def _have_alike_numbers(record: list[str], separator: str | None) -> bool:
    """Such as ids, dates or amounts, in one column."""
    columns = zip(*(line.strip().split(separator) for line in record if line.strip()), strict=False)
    shapes = (set(map(layout.shape, column)) for column in columns)
    return any(len(own) == 1 and "0" in min(own) for own in shapes)


def _is_even(lines: Lines, bare: Dialect) -> bool:
    """Whether all rows are equally wide, apart from a title of one cell."""
    rows = islice(separated_rows(lines(), bare), MAX_LINES)
    widths = dropwhile(
        lambda width: width == 1, (len(row) for row in rows if not layout.is_blank(row))
    )
    return all(before == after for before, after in pairwise(widths))


def _sample(source: Iterable[str]) -> list[str]:
    sample, chars = [], 0
    for line in islice(source, _SAMPLE_LINES):
        sample.append(line)
        if (chars := chars + len(line)) > _SAMPLE_CHARS:
            break
    return sample


def _with_spacing(sample: list[str], separator: str | None) -> Dialect:
    """In `a, "b, c"` the quotes count only if the space before them is skipped."""
    if separator is None or separator.isspace():
        return Dialect(separator)
    spaced = re.compile(f'{re.escape(separator)} +"')
    is_tight = any(
        len(row) > 1 and row[1][:1].strip() for row in _sample_rows(sample, Dialect(separator))
    )
    return Dialect(separator, skips_spaces=not is_tight and any(map(spaced.search, sample)))


def _is_spaced(sample: list[str], separator: str) -> bool:
    """Whether a space follows each separator of the first row, and most of the others."""
    rows = [row[1:] for row in _sample_rows(sample, Dialect(separator)) if any(row[1:])]
    spaced = [[cell.startswith(" ") for cell in row if cell] for row in rows]
    is_usual = 2 * sum(map(sum, spaced)) > sum(map(len, spaced))
    return separator != " " and is_usual and all(spaced[0])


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
