"""A column of dates. All its cells together settle what one alone leaves open."""

import datetime
import re
from collections.abc import Collection, Iterable, Mapping

from seqgpt.errors import InvalidInputError
from seqgpt.values.dates import ORDERS, Day, Order, find_dates, readings
from seqgpt_webui.findings import messages

# With its zone. It may stand before the year, as in "Tue Jan 07 09:12:00 +0000 2025".
_TIME = re.compile(
    r"""(?: (?:[T:_]|[ ,]*(?:at[ ]|[上下中]午|[早晚]上)?[ ]?) (?<!\d)\d\d?
            (?: [:h]\d\d(?::\d\d(?:[.,]\d+)?)? | [时時点點][\d分秒半]* | (?=[ ]?[ap]\.?m\b) )
          | (?<=\d)T\d{4,6} | (?<=\d{4}[ ])\d\d?\.\d\d(?:\.\d\d)?(?![.\d]) )
        (?:[ ]?[ap]\.?m\b\.?)? (?-i:[ ]?Z\b|[ ][A-Z]{2,5}\b)? (?:[ ]?[-+]\d\d?(?::?\d\d)?)?""",
    re.IGNORECASE | re.VERBOSE,
)
_WEEKDAY = re.compile(r"[a-z]+day|(?:周|星期).", re.IGNORECASE)
# Excel counts days, and programs seconds or parts of one. A ZIP code or an id looks the same, so
# these are dates only in a column that is named for dates.
_EXCEL_DAYS = re.compile(r"[2-5]\d{4}(?:\.\d+)?")
_UNIX_TIME = re.compile(r"1\d{9}(?:\.\d+|(?:\d{3}){0,3})")
_NAMED_FOR_DATES = re.compile(
    r"""\b(?:dates?|datetime|timestamp|epoch|unix|unixtime|datum|fecha)\b | (?<![ip])(?<!man)date$
    | \b(?:time|day|week|month|when|ts|dt|at|on|utc|sent|start|end)$
    | \b(?:created|modified|updated|posted|submitted)$ | ^received$ | 日期 | 时间 | 時間 | 日$""",
    re.IGNORECASE | re.VERBOSE,
)
_RECENT_YEARS, _SCATTERED_YEARS = 10, 5


def read_dates(
    cells: Iterable[str],
    name: str,
    order: Order | None = None,
    *,
    today: datetime.date | None = None,
) -> dict[str, Day | None]:
    """By cell, for the column of that `name`. It is refused where its `order` cannot be told."""
    days = {cell: _without_time(cell) for cell in cells}
    found = {day: _by_order(day, name) for day in set(days.values())}
    order = order or _usual_order(found, today or datetime.date.today())
    return {cell: found[day].get(order) or _only(found[day]) for cell, day in days.items()}


def is_date(cell: str, name: str) -> bool:
    return bool(_by_order(_without_time(cell), name))


def _without_time(cell: str) -> str:
    return _TIME.sub("", " ".join(cell[:80].split()))


def _by_order(cell: str, name: str) -> dict[Order, Day]:
    """What a cell is in each order that can read it."""
    if (counted := _counted(cell)) and _is_named_for_dates(name):
        return dict.fromkeys(ORDERS, Day(counted, is_whole=True))
    dates = [cell[place.start : place.end] for place in find_dates(cell, "")]
    dates = [date for date in dates if not _WEEKDAY.fullmatch(date)]
    written = dates[0] if len(dates) == 1 else ""
    if sum(map(str.isdigit, cell)) > sum(map(str.isdigit, written)):  # it is part of something else
        return {}
    if written.isdigit() and written != cell:
        return {}
    found = {order: readings(written, order=order) for order in ORDERS}
    return {order: days.pop() for order, days in found.items() if len(days) == 1}


def _is_named_for_dates(name: str) -> bool:
    """By whole words, since `candidate_id` and `monthly_salary` are not."""
    words = re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name))
    return bool(_NAMED_FOR_DATES.search(" ".join(words)))


def _counted(cell: str) -> datetime.date | None:
    if _EXCEL_DAYS.fullmatch(cell):
        return datetime.date(1899, 12, 30) + datetime.timedelta(int(cell[:5]))
    if _UNIX_TIME.fullmatch(cell):
        return datetime.datetime.fromtimestamp(int(cell[:10]), datetime.UTC).date()
    return None


def _only(by_order: Mapping[Order, Day]) -> Day | None:
    days = set(by_order.values())
    return days.pop() if len(days) == 1 else None


def _usual_order(found: Mapping[str, Mapping[Order, Day]], today: datetime.date) -> Order:
    unsettled = [by_order for by_order in found.values() if by_order and not _only(by_order)]
    if not unsettled:
        return ORDERS[0]
    readable = [by_order for by_order in found.values() if by_order]
    orders = [order for order in ORDERS if all(order in by_order for by_order in readable)]
    if "dmy" in orders and any(re.search(r"\d\. ?\d\d?\.", cell) for cell in found):
        orders = [order for order in orders if order != "mdy"]  # as 3.4.2021 is written
    likely = [order for order in orders if not _is_unlikely(unsettled, order, today)] or orders
    if not _agree(unsettled, likely):
        raise InvalidInputError(messages.DAY_OR_MONTH())
    return likely[0]


def _is_unlikely(cells: Iterable[Mapping[Order, Day]], order: Order, today: datetime.date) -> bool:
    """Days that are taken for years lie in the future, or far apart and long ago."""
    years = [by_order[order].date.year for by_order in cells]
    is_scattered = max(years) - min(years) > _SCATTERED_YEARS
    return max(years) > today.year + 1 or (is_scattered and min(years) < today.year - _RECENT_YEARS)


def _agree(cells: Collection[Mapping[Order, Day]], orders: Collection[Order]) -> bool:
    return all(len({by_order[order] for order in orders}) == 1 for by_order in cells)
