"""A column of dates, as people and programs save them."""

import datetime
import re
from collections.abc import Callable, Iterable
from functools import cache

from seqgpt.codebook.value_types import readings, stretches
from seqgpt.errors import InvalidInputError
from seqgpt_webui.jobs import messages

Date = datetime.date

_TIME = re.compile(r"[ T,]+(?:at |[上下]午)? ?\d{1,2}:\d\d.*")
_YEAR_FIRST = re.compile(r"((?:19|20)\d\d) ?[-/.年] ?(\d\d?) ?(?:[-/.月] ?(\d\d?)[日号]?|月)?")
_PACKED = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:\d{6})?")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)")
_MONTH_ALONE = re.compile(r"[^\W\d]{3,9}\.?,? \d{4}")
# Excel counts days, and programs seconds or milliseconds. Only recent ones are taken for dates.
_EXCEL_DAYS, _UNIX_TIME = re.compile(r"[345]\d{4}(\.\d+)?"), re.compile(r"1\d{9}(\d{3})?")


def date_reader(
    cells: Iterable[str], *, day_first: bool | None = None
) -> Callable[[str], Date | None]:
    """The whole column settles whether 03/04/2021 begins with its day."""
    pairs = {
        (int(m[1]), int(m[2]), "." in m[0]) for c in cells if (m := _YEAR_LAST.fullmatch(_day(c)))
    }
    if day_first is None and pairs:
        days = any(first > 12 or is_dotted for first, _, is_dotted in pairs)
        months = any(second > 12 for _, second, _ in pairs)
        if days == months and any(a != b and max(a, b) <= 12 for a, b, _ in pairs):
            raise InvalidInputError(messages.DAY_OR_MONTH())
        day_first = days
    read = cache(lambda day: _read(day, bool(day_first)))
    return lambda cell: read(_day(cell))


def _day(cell: str) -> str:
    return _TIME.sub("", cell.strip()[:80])


def _read(day: str, is_day_first: bool) -> Date | None:
    try:
        if found := _YEAR_FIRST.fullmatch(day) or _PACKED.fullmatch(day):
            return Date(*(int(part or 1) for part in found.groups()))
        if found := _YEAR_LAST.fullmatch(day):
            first, second, year = map(int, found.groups())
            is_day_first = first > 12 or (is_day_first and second <= 12)
            year += 0 if year > 99 else 2000 if year < 70 else 1900
            return Date(year, second, first) if is_day_first else Date(year, first, second)
    except ValueError:
        return None
    if _EXCEL_DAYS.fullmatch(day):
        return Date(1899, 12, 30) + datetime.timedelta(int(day[:5]))
    if _UNIX_TIME.fullmatch(day):
        return datetime.datetime.fromtimestamp(int(day[:10]), datetime.UTC).date()
    day = f"1 {day}" if _MONTH_ALONE.fullmatch(day) else day
    worded = {date for a, b in stretches("date", day) for date in readings("date", day[a:b], "")}
    return next((date for date in worded if isinstance(date, Date) and len(worded) == 1), None)
