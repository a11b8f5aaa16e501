"""A column of dates. All its cells together settle what one alone leaves open."""

import datetime
import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from seqgpt.errors import InvalidInputError
from seqgpt.values.dates import ORDERS, Day, Order, find_dates, readings
from seqgpt_webui.findings import messages
from seqgpt_webui.findings.date_cells import counted_day, without_time
from seqgpt_webui.findings.date_eras import unpacked, with_eras

# What a cell is in each order that can read it.
Readings = Mapping[Order, Day]

_WEEKDAY = re.compile(r"[a-z]+day|(?:周|星期).", re.IGNORECASE)
# A bare number is a date only in a column that is named for dates.
_NAMED_FOR_DATES = re.compile(
    r"""\b(?:dates?|datetime|timestamp|epoch|unix|unixtime|datum|fecha)\b | (?<![ip])(?<!man)date$
    | \b(?:time|day|week|month|when|ts|dt|at|on|utc|sent|start|end)$
    | \b(?:created|modified|updated|posted|submitted)$ | ^received$ | 日期 | 时间 | 時間 | 日$""",
    re.IGNORECASE | re.VERBOSE,
)
# These too, which might be of Taiwan's or Japan's calendar.
_VERSION = re.compile(r"(?:[RHS]\d\d?|\d{3})\.\d+\.\d+")
_LONG_YEAR = re.compile(r"\d{3}")
_DOTTED = re.compile(r"\d\. ?\d\d?\.")
# Nearly everybody writes 07-Jan-25 with the day first, but not quite.
_MONTH_IN_THE_MIDDLE = re.compile(r"(?<!\d)(\d\d)([-/][^\W\d]+[-/])(\d\d)(?!\d)")
# Where databases, spreadsheets and programs begin to count. They write it for "no date".
_ZERO_DAYS = {
    *("1601-01-01", "1753-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "1904-01-01"),
    *("1969-12-31", "1970-01-01"),
}
_YEARS_AHEAD, _LATEST_YEARS, _RECENT_YEARS = 5, 3, 10
_SCATTERED_YEARS, _MANY_DAYS = 5, 10


def read_dates(
    cells: Iterable[str],
    name: str,
    order: Order | None = None,
    *,
    today: datetime.date | None = None,
) -> dict[str, Day | None]:
    """By cell, for the column of that `name`. It is refused where its `order` cannot be told."""
    this_year = (today or datetime.date.today()).year
    days = _plain_days(cells, name, this_year)
    found = {day: _by_order(day, name) for day in set(days.values())}
    order = order or _usual_order({day: read for day, read in found.items() if read}, this_year)
    read = {day: _in_order(day, by_order, order) for day, by_order in found.items()}
    sound = {day: one for day, one in read.items() if one and _is_sound(day, one, this_year)}
    return {cell: sound.get(day) for cell, day in days.items()}


def is_date(cell: str, name: str) -> bool:
    """Also where its century or its calendar is in doubt."""
    day = _plain_days([cell], name, datetime.date.today().year)[cell] or without_time(cell)
    return bool(_by_order(day, name))


def _plain_days(cells: Iterable[str], name: str, this_year: int) -> dict[str, str]:
    """By cell, its day in a form that a field's value might have."""
    days = {cell: without_time(cell) for cell in cells}
    if _is_named_for_dates(name):
        spaced = unpacked(set(days.values()))
        days = {cell: spaced[day] for cell, day in days.items()}
    else:
        days = {cell: "" if _VERSION.fullmatch(cell) else day for cell, day in days.items()}
    written = with_eras(set(days.values()), name, this_year)
    return {cell: written[day] for cell, day in days.items()}


def _by_order(cell: str, name: str) -> Readings:
    if (counted := counted_day(cell)) and _is_named_for_dates(name):
        return dict.fromkeys(ORDERS, Day(counted, is_whole=True))
    dates = [cell[place.start : place.end] for place in find_dates(cell, "")]
    dates = [date for date in dates if not _WEEKDAY.fullmatch(date)]
    written = dates[0] if len(dates) == 1 else ""
    if sum(map(str.isdigit, cell)) > sum(map(str.isdigit, written)):  # it is part of something else
        return {}
    if written.isdigit() and written != cell:
        return {}
    turned = _MONTH_IN_THE_MIDDLE.sub(r"\3\2\1", written)
    found = {
        order: readings(turned if order == "ymd" else written, order=order) for order in ORDERS
    }
    return {order: days.pop() for order, days in found.items() if len(days) == 1}


def _is_named_for_dates(name: str) -> bool:
    """By whole words, since `candidate_id` and `monthly_salary` are not."""
    words = re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name))
    return bool(_NAMED_FOR_DATES.search(" ".join(words)))


def _only(by_order: Readings) -> Day | None:
    days = set(by_order.values())
    return days.pop() if len(days) == 1 else None


def _in_order(cell: str, by_order: Readings, order: Order) -> Day | None:
    """One that is not in the column's order is read in its own, unless its year would move."""
    if order in by_order:
        return by_order[order]
    if _LONG_YEAR.search(cell):
        return _only(by_order)
    return None if order == "ymd" else by_order.get("dmy") or by_order.get("mdy")


def _is_sound(cell: str, day: Day, this_year: int) -> bool:
    """A year of two digits that lies far ahead may as well be a birth's in the last century."""
    if day.is_whole and day.date.isoformat() in _ZERO_DAYS:
        return False
    return day.date.year <= this_year + _YEARS_AHEAD or bool(_LONG_YEAR.search(cell))


def _usual_order(found: Mapping[str, Readings], this_year: int) -> Order:
    unsettled = [by_order for by_order in found.values() if not _only(by_order)]
    if not unsettled:
        return max(ORDERS, key=lambda order: sum(order in read for read in found.values()))
    orders = _possible_orders(found)
    likely = [order for order in orders if _is_plausible(unsettled, order, this_year)] or orders
    if not _agree(unsettled, likely):
        raise InvalidInputError(messages.DAY_OR_MONTH())
    chosen = likely[0]
    rivals: Sequence[Order] = ("dmy", "mdy") if chosen == "ymd" else ("ymd",)
    if any(rival in orders for rival in rivals):
        # Only likelihood has ruled out an order with other years.
        is_safe = likely == orders or _is_convincing(unsettled, chosen, this_year)
    else:
        # A mistyped cell, or custom, may have ruled out the right one.
        is_safe = not _is_suspect(unsettled, chosen, this_year) or not any(
            _is_plausible(unsettled, rival, this_year) for rival in rivals
        )
    if not is_safe:
        raise InvalidInputError(messages.DAY_OR_MONTH())
    return chosen


def _possible_orders(found: Mapping[str, Readings]) -> list[Order]:
    """Those that read every cell, and in which people write such cells."""
    orders = [order for order in ORDERS if all(order in read for read in found.values())]
    if "dmy" in orders and any(map(_DOTTED.search, found)):
        orders = [order for order in orders if order != "mdy"]
    if "dmy" in orders and any(map(_MONTH_IN_THE_MIDDLE.search, found)):
        orders = [order for order in orders if order != "ymd"]
    return orders


def _dates(cells: Iterable[Readings], order: Order) -> list[datetime.date]:
    return [by_order[order].date for by_order in cells if order in by_order]


def _is_plausible(cells: Collection[Readings], order: Order, this_year: int) -> bool:
    """Days that are taken for years lie in the future, or far apart and long ago."""
    years = [date.year for date in _dates(cells, order)]
    if 2 * len(years) <= len(cells) or max(years) > this_year + 1:
        return False
    return max(years) - min(years) <= _SCATTERED_YEARS or min(years) >= this_year - _RECENT_YEARS


def _is_suspect(cells: Collection[Readings], order: Order, this_year: int) -> bool:
    dates = _dates(cells, order)
    has_more_years_than_days = len({date.year for date in dates}) > len(
        {date.day for date in dates}
    )
    return has_more_years_than_days or not _is_plausible(cells, order, this_year)


def _is_convincing(cells: Collection[Readings], order: Order, this_year: int) -> bool:
    """The first of each month over many years would pass for the year 2001, were it not so old."""
    dates = _dates(cells, order)
    if max(dates).year >= this_year - _LATEST_YEARS:
        return True
    return order != "ymd" and len({date.day for date in dates}) >= _MANY_DAYS


def _agree(cells: Collection[Readings], orders: Collection[Order]) -> bool:
    return all(len({by_order[order] for order in orders}) == 1 for by_order in cells)
