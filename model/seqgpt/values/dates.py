"""Dates, for a field's values and for a chart's column alike. The clock never has a say."""

import datetime
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import product
from typing import Literal, NamedTuple

from seqgpt.values import figures, messages
from seqgpt.values.locales import any_of, common_locales, load_locale, territory_of
from seqgpt.values.reading import Place, Reading

Order = Literal["dmy", "mdy", "ymd"]
ORDERS: tuple[Order, ...] = ("dmy", "mdy", "ymd")

_FLAGS = re.IGNORECASE | re.VERBOSE
# Outside these a year is taken to be of another calendar, such as the Hijri or the Buddhist.
_YEARS = range(1600, 2200)
# The year before each era's first.
_ERAS = {"民国": 1911, "民國": 1911, "令和": 2018, "平成": 1988, "昭和": 1925}
_HAN_NUMBER = rf"(?:\d{{1,4}}|[{figures.HAN_DIGITS}十拾佰廿元○]{{1,6}})"
_ORDINAL = r"""(?:(?:twenty|thirty)[ -])?(?:first|second|third|(?:four|fif|six|seven|eigh|nin|ten
    |eleven|twelf|(?:thir|four|fif|six|seven|eigh|nine)teen|twentie|thirtie)th)\b"""
_DAY = rf"(?:\d\d?(?!\d|:\d)(?:st|nd|rd|th|er|º|\.)?|\b{_ORDINAL})"
# After a space, two digits are a year only where they can be no count and no time of day.
_YEAR = r"""(?:\d{4}(?!\d) | (?<=[-/'’a-z])\d\d(?!\d)
    | (?<=[a-z][ ])\d\d(?![\d:%]|[.,/-]\d|[ ]?[ap]\.?m\b|[ ]?(?-i:[a-z])))"""
_NUMERIC = r"""(?<!\d[-/.])
    (?P<first>\d{1,4}) \u200f?(?P<mark>[-/.])[ ]? (?P<second>\d\d?) \u200f?(?P=mark)[ ]?
    (?P<third>\d{4}|\d\d?) (?!\d|(?P=mark)\d)"""
_PACKED = r"(?P<year>(?:19|20)\d\d)(?P<month>0[1-9]|1[0-2])(?P<day>[0-3]\d)(?:\d{6})?(?!\d)"
_CJK = rf"""
    (?: (?P<era>{any_of(_ERAS)})?[ ]? (?P<year>{_HAN_NUMBER})[ ]?[年년][ ]? )?
    (?P<month>{_HAN_NUMBER})[ ]?[月월] (?: [ ]?(?P<day>{_HAN_NUMBER})[ ]?(?:[日号號일]|$) )?"""
_YEAR_AND_MONTH = r"(?P<year>(?:19|20)\d\d)[-/.](?P<month>\d\d?)(?![-/.]?\d)"
_MONTH_AND_YEAR = r"(?P<month>\d\d?)[-/.](?P<year>(?:19|20)\d\d)(?![-/.]?\d)"
# A model may pick these, but they have no value.
_VAGUE = r"""(?:19|20)\d\d(?![.,]?\d) | \d\d?/\d\d?(?![/\d])
    | [前昨今明后]天 | (?:周|星期)[一二三四五六日天]
    | \b(?:yesterday|today|tomorrow|(?:mon|tues|wednes|thurs|fri|satur|sun)day
    | (?:last|next|this)[ ](?:week|month|year))\b"""


class Day(NamedTuple):
    date: datetime.date
    # False for a month alone, which has its first day here.
    is_whole: bool


def find_dates(text: str, locale: str) -> Iterator[Place]:
    for found in _finder(locale).finditer(text):
        start = found.start() + found[0].startswith(" ")
        yield Place(start, found.end(), max(start, found.start("date")))


def read_date(written: str, locale: str) -> Reading:
    dates = {day.date for day in readings(written, locale) if day.is_whole}
    if len(dates) == 1:
        return Reading(dates.pop())
    return Reading(note=(messages.AMBIGUOUS if dates else messages.NO_WHOLE_DATE)(value=written))


def readings(written: str, locale: str = "", order: Order | None = None) -> set[Day]:
    """Every way to read it. `order` is that of a date in digits, in place of the locale's."""
    text = " ".join(unicodedata.normalize("NFKC", written).split())
    if found := re.fullmatch(_NUMERIC, text, _FLAGS):
        return _numeric(found, locale, order or _order_of(locale))
    for form in _forms(locale):
        if found := re.fullmatch(form, text, _FLAGS):
            return _named(found.groupdict(), locale)
    return set()


def _numeric(found: re.Match[str], locale: str, order: Order | None) -> set[Day]:
    parts = found["first"], found["second"], found["third"]

    def in_orders(orders: Sequence[Order]) -> set[Day]:
        named = (dict(zip(letters, parts, strict=True)) for letters in orders)
        return {
            day
            for part in named
            if len(part["d"]) <= 2
            for day in _days(_years(part["y"], locale), {int(part["m"])}, int(part["d"]))
        }

    if len(parts[0]) > 2:
        return in_orders(["ymd"])
    expected = in_orders([order] if order else ORDERS)
    # With its year in full, a date that is foreign to the locale can still be told.
    return expected or (in_orders(ORDERS) if locale and len(parts[2]) == 4 else set())


def _named(parts: dict[str, str | None], locale: str) -> set[Day]:
    """Of a form in which each part's meaning is plain."""
    year, month, day = (parts.get(name) for name in ("year", "month", "day"))
    if not (year and month):
        return set()
    if era := parts.get("era"):
        years = {_ERAS[era] + _number(year)}
    else:
        years = _years(year if year.isdigit() else str(_number(year)), locale)
    months = _months(locale).get(month.lower()) or {_number(month)}
    return _days(years, months, _number(day) if day else None)


def _days(years: set[int], months: set[int], day: int | None) -> set[Day]:
    days = set()
    for year, month in product(years, months):
        with suppress(ValueError):
            days.add(Day(datetime.date(year, month, 1 if day is None else day), day is not None))
    return days


def _years(digits: str, locale: str) -> set[int]:
    year, territory = int(digits), territory_of(locale)
    if len(digits) == 4:
        return {year} if year in _YEARS else set()
    years = {_ERAS["民國"] + year} if territory == "TW" and year < 200 else set()
    if len(digits) == 2 and territory not in ("TH", "IR"):  # these count other years
        years |= {century + year for century in (1900, 2000) if 1940 <= century + year < 2069}
    return years


def _number(written: str) -> int:
    """0, which no part of a date is, where it is not understood."""
    import number_parser

    if digits := re.match(r"\d+", written):
        return int(digits[0])
    if written.isascii():
        return int(number_parser.parse_ordinal(written, "en") or 0)
    numeral = written.replace("元", "一").replace("○", "〇")
    return int(min(figures.read_han(numeral), default=0))


def _order_of(locale: str) -> Order | None:
    """A language alone, such as `en`, is written in several orders."""
    if not locale or (load_locale(locale).language == "en" and not territory_of(locale)):
        return None
    pattern = load_locale(locale).date_formats["short"].pattern
    letters = "".join(dict.fromkeys(re.findall("[dMy]", pattern))).lower()
    return next((order for order in ORDERS if order == letters), None)


@lru_cache(maxsize=16)
def _months(locale: str) -> dict[str, set[int]]:
    """By name. A few names are different months in different languages."""
    months = defaultdict(set, {"sept": {9}})
    for language in [load_locale("en"), load_locale(locale)] if locale else common_locales():
        for context, width in product(("format", "stand-alone"), ("wide", "abbreviated")):
            for number, name in language.months[context][width].items():
                if not re.search(r"[\d月]", name) and len(name := name.rstrip(".")) > 2:
                    months[name.lower()].add(number)
    return dict(months)


@lru_cache(maxsize=16)
def _forms(locale: str) -> list[str]:
    """Patterns with the groups `year`, `month` and `day`, the more complete ones first."""
    english = "|".join([*load_locale("en").months["format"]["wide"].values(), "sept"])
    english += "|" + "|".join(load_locale("en").months["format"]["abbreviated"].values())
    month = rf"(?<![^\W\d])(?P<month>{any_of(_months(locale))})(?![^\W\d])\.?"
    english_month = rf"\b(?P<month>{english})\b\.?"
    day, year = f"(?P<day>{_DAY})", f"(?P<year>{_YEAR})"
    day_first = rf"{day} (?:[ ]day)? (?:[ ](?:of|de)[ ]|[-/ ])?"
    no_range = r"(?!\w+\.?[ ]\w+\.?[-/]\d\d(?!\d))"  # "March 10-12" and "10 May-12 June"
    return [
        rf"{no_range} {day_first} {month} (?:,?[ ](?:de[ ]|of[ ])?['’]?|[-/,])? {year}",
        rf"{no_range} {month} (?:[ ]the[ ]|[-/ ]) {day} (?:,?[ ]['’]?|[-/,]) {year}",
        rf"(?P<year>\d{{4}}) \.?[-/ ] {month} [-/ ] {day}",
        _PACKED,
        _CJK,
        rf"{english_month} (?:,?[ ]|[-/]) (?P<year>\d{{4}})(?!\d)",
        _YEAR_AND_MONTH,
        _MONTH_AND_YEAR,
        rf"{day_first} {english_month}",
        rf"{english_month} [ ](?:the[ ])? {day}",
    ]


@lru_cache(maxsize=16)
def _finder(locale: str) -> re.Pattern[str]:
    unnamed = (re.sub(r"\(\?P<(?!mark)\w+>", "(?:", form) for form in (_NUMERIC, *_forms(locale)))
    # In "3-5 May 2021" and "5月3日至5日" the one date that is written out is not the value.
    return re.compile(
        rf"""(?<![\dA-Za-z])(?<!\d[.,:])
        (?:\d\d?(?:st|nd|rd|th)?(?:[-–]|[ ](?:[-–]|to)[ ])(?=\d\d?(?:st|nd|rd|th)?[ ][^\W\d]))?
        (?P<date>{"|".join(unnamed)}|{_VAGUE})
        (?:(?<=[日号號])[-–~至到]{_HAN_NUMBER}[日号號])?(?<![.])""",
        _FLAGS,
    )
