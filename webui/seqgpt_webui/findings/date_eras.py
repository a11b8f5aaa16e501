"""Years of other calendars in a date column. They are written with their era, or not read."""

import re
from collections.abc import Collection, Mapping

_MINGUO = "民國"
_MINGUO_ZERO, _BUDDHIST_LEAD = 1911, 543
_ERA_OF = {
    "民": _MINGUO,
    "民国": _MINGUO,
    "中華民國": _MINGUO,
    "R": "令和",
    "H": "平成",
    "S": "昭和",
}
_YEAR_FIRST = re.compile(
    r"""(?<![\w/.-]) (?:(?P<era>中華民國|民[國国]?|令和|平成|昭和|[RHS])[ ]?)? (?P<year>\d{1,3})
        (?: [ ]?年[ ]?(?=\d\d?[ ]?月) | (?P<mark>[-/.])(?=\d\d?(?P=mark)\d) | (?<=\d{3})/(?=\d\d$) )
        (?P<month>\d\d?) (?:[ ]?月[ ]?|[-/.]|$) (?P<day>\d\d?)? (?![-/.]?\d) (?:[ ]?[日號号])?""",
    re.VERBOSE,
)
_PACKED = re.compile(r"(09\d|1[0-2]\d)(0[1-9]|1[0-2])([0-3]\d)(?:[0-2]\d(?:[0-5]\d){2})?(?:\.0+)?")
_NAMED_FOR_MINGUO = re.compile(r"民[國国]|(?<![a-z])(?:roc|minguo)(?![a-z])", re.IGNORECASE)
_FULL_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_SHORT_YEAR_LAST = re.compile(r"\d\d?[-/. ]\S+[-/. ](\d\d)")
# From here on, two digits are no day, and as a year they are not of this century.
_OLD_FROM = 40
_YEARS_AHEAD, _RECENT_YEARS = 5, 10


def unpacked(cells: Collection[str]) -> dict[str, str]:
    """By cell: 1140109 as 114/01/09. Most must be so, since one alone may be a Unix time."""
    packed = {
        cell: "/".join(found.groups()) for cell in cells if (found := _PACKED.fullmatch(cell))
    }
    are_usual = 2 * len(packed) > sum(len(cell) >= 7 and cell[:7].isdigit() for cell in cells)
    return {cell: packed.get(cell, cell) if are_usual else cell for cell in cells}


def with_eras(cells: Collection[str], name: str, this_year: int) -> dict[str, str]:
    """By cell: 114/01/09 as 民國114年01月09日, and nothing where the calendar is in doubt."""
    if _may_be_buddhist(cells, this_year):
        return {cell: "" if _SHORT_YEAR_LAST.fullmatch(cell) else cell for cell in cells}
    dates = {cell: found for cell in cells if (found := _YEAR_FIRST.search(cell))}
    eras = {cell: _era(date, this_year) for cell, date in dates.items()}
    short = {
        cell: int(date["year"])
        for cell, date in dates.items()
        if not eras[cell] and len(date["year"]) < 3
    }
    old = {cell for cell, year in short.items() if year >= _OLD_FROM}
    # 98/03/04 is in 1998 or in 2009, and only the rest of its column can say which.
    doubtful: Collection[str] = ()
    if _NAMED_FOR_MINGUO.search(name):
        eras |= dict.fromkeys(short, _MINGUO)
    elif _MINGUO in eras.values():
        eras |= dict.fromkeys(old, _MINGUO)
        doubtful = short.keys() - old if _are_mostly_minguo(eras) else ()
    elif len(old) == len(short) and not any(map(_FULL_YEAR.search, cells)):
        doubtful = old
    written = {cell: _with_era(dates[cell], era) for cell, era in eras.items() if era}
    return {cell: "" if cell in doubtful else written.get(cell, cell) for cell in cells}


def _era(date: re.Match[str], this_year: int) -> str:
    """Where the cell alone shows it. No other calendar in use has years of about a hundred."""
    if date["era"]:
        return _ERA_OF.get(date["era"], date["era"])
    latest = this_year + _YEARS_AHEAD - _MINGUO_ZERO
    return _MINGUO if len(date["year"]) == 3 and _OLD_FROM <= int(date["year"]) <= latest else ""


def _are_mostly_minguo(eras: Mapping[str, str]) -> bool:
    return 2 * sum(era == _MINGUO for era in eras.values()) >= len(eras)


def _with_era(date: re.Match[str], era: str) -> str:
    day = f"{date['day']}日" if date["day"] else ""
    written = f"{era}{date['year']}年{date['month']}月{day}"
    return date.string[: date.start()] + written + date.string[date.end() :]


def _may_be_buddhist(cells: Collection[str], this_year: int) -> bool:
    """Thailand's 2569 is 2026, so a column of years about 69 is hardly of the 1960s."""
    years = [int(found[1]) for cell in cells if (found := _SHORT_YEAR_LAST.fullmatch(cell))]
    now = (this_year + _BUDDHIST_LEAD) % 100
    return bool(years) and all(now - _RECENT_YEARS <= year <= now + 1 for year in years)
