"""Numbers and dates: where in a text one may stand, and what it means."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import Any, Literal

from seqgpt.errors import InvalidInputError
from seqgpt.wording import messages

ValueType = Literal["text", "number", "date"]
Parsed = int | float | datetime.date

_MAX_CHARS = 80
_POWERS = {"k": 3, "thousand": 3, "million": 6, "billion": 9, "千": 3, "万": 4, "亿": 8}
_WORD = (
    r"\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|hundred|thousand"
    r"|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)\b"
)
_HAN = "零〇一二两三四五六七八九十百千万亿壹贰叁肆伍陆柒捌玖拾佰仟"
# In each pattern `core` is the least that counts as the value, and the rest may go with it.
_NUMBER = re.compile(
    r"(?:[$€£¥￥] ?|(?:USD|EUR|GBP|RMB|CHF) ?|人民币)?"
    r"(?P<core>(?P<sign>(?<![\w.])[-−][$€£¥]?)?"
    r"(?:(?P<digits>(?:(?<![\w.])\.)?\d+(?:[ '’]\d{3}(?!\d))*(?:[.,]\d+)*)"
    rf"(?![{_HAN}]\d)|(?P<words>{_WORD}(?:[ -](?:and )?{_WORD})*)"
    rf"|(?P<han>[{_HAN}\d]*[{_HAN}][{_HAN}\d]*(?:点[{_HAN}]+)?))"
    r"(?P<power> ?(?:thousand|million|billion)\b|k\b| ?[千万亿]+)?)"
    r"(?: ?(?:[$€£¥%元块]|美元|欧元|(?:euro|dollar|pound|yuan|percent|USD|EUR|GBP)s?\b))?",
    re.IGNORECASE,
)
# Where these are the money, a comma is no decimal mark.
_HAS_POINTS = re.compile("[$£¥￥元块万亿]|dollar|pound|yuan|USD|GBP|RMB", re.IGNORECASE)
_MONTH = (
    r"\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)\b"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
_DATE = re.compile(
    r"(?P<core>\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|\d{1,2}[-/.]\d{1,2}[-/.]\d{2,4}"
    rf"|{_DAY}[ -](?:of )?{_MONTH}(?:\.?,?[ -]\d{{4}})?|{_DAY} (?:de )?[^\W\d]+ (?:de )?\d{{4}}"
    rf"|{_MONTH}\.? (?:{_DAY}(?!\d)(?:,? \d{{4}})?|\d{{4}})"
    rf"|(?:[\d{_HAN}]+ ?年 ?)?[\d{_HAN}]+ ?月(?: ?[\d{_HAN}]+ ?[日号])?|\b(?:19|20)\d\d\b"
    r"|\b(?:yesterday|today|tomorrow|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|(?:last|next|this) (?:week|month|year))\b|[前昨今明后]天|(?:周|星期)[一二三四五六日天])",
    re.IGNORECASE,
)


def check_locale(name: str) -> None:
    try:
        _locale(name)
    except Exception:  # Babel has several kinds of error for one fault
        raise InvalidInputError(messages.NO_SUCH_LOCALE(name=name[:40])) from None


def stretches(kind: ValueType, text: str) -> Iterator[tuple[int, int]]:
    """Every piece of the text that could be a value of this type."""
    for found in (_NUMBER if kind == "number" else _DATE).finditer(text):
        for start in (found.start(), found.start("core")):
            yield from ((start, end) for end in (found.end(), found.end("core")))


@lru_cache(maxsize=4096)
def readings(kind: ValueType, text: str, locale: str) -> frozenset[Parsed]:
    """None where it is no such value, and several where it is ambiguous."""
    text = " ".join(text.split())
    if kind == "text" or len(text) > _MAX_CHARS:
        return frozenset()
    return frozenset((_numbers if kind == "number" else _dates)(text, locale))


def parsed(kind: ValueType, text: str, locale: str) -> Parsed | None:
    found = readings(kind, text, locale)
    return next(iter(found)) if len(found) == 1 else None


def _locale(name: str) -> Any:
    import babel

    return babel.Locale.parse(name.replace("-", "_"))


def _numbers(text: str, locale: str) -> Iterator[int | float]:
    import cn2an
    import number_parser
    from babel.numbers import get_decimal_symbol, parse_decimal

    if not (found := _NUMBER.fullmatch(text)):
        return
    usual = ("en", "en_IN") if _HAS_POINTS.search(text) else ("en", "en_IN", "de")
    said = locale and ("de" if get_decimal_symbol(_locale(locale)) == "," else "en")

    def by(*ways: str) -> list[Any]:
        numbers = []
        for way in filter(None, ways):
            with suppress(ValueError):
                digits = re.sub("[ '’]", "", re.sub(r"^\.", "0.", found["digits"]))
                numbers.append(
                    parse_decimal(
                        digits.lstrip("0").zfill(1) if digits.isdigit() else digits,
                        way,
                        strict=True,
                    )
                )
        return numbers

    bare: list[Any] = []
    with suppress(ValueError, KeyError):
        if found["digits"]:
            bare = by(said) or by(*usual) or by("de")
        elif found["words"]:
            bare = [number_parser.parse_number(found["words"], "en")]
        else:
            bare = [cn2an.cn2an(found["han"], "smart")]
    powers = re.findall("[a-z]+|[千万亿]", (found["power"] or "").lower())
    scale = 10 ** sum(map(_POWERS.__getitem__, powers)) * (-1 if found["sign"] else 1)
    for number in (Decimal(str(own)) * scale for own in bare if own is not None):
        yield int(number) if number == int(number) else float(number)


def _dates(text: str, locale: str) -> Iterator[datetime.date]:
    """Only one with its day, month and year, so the clock never has a say."""
    import cn2an
    import dateparser
    from dateparser.data.languages_info import language_order

    if not _DATE.fullmatch(text):
        return
    with suppress(ValueError, KeyError):
        text = re.sub(
            f"[{_HAN}]+", lambda n: str(int(cn2an.cn2an(n[0], "normal"))), text.replace("〇", "零")
        )
    text = re.sub(r"^(\d{4}) ?年 ?(\d+) ?月 ?(\d+) ?[日号]$", r"\1-\2-\3", text)
    orders, languages = ["DMY", "MDY"], ["en"]
    if locale:
        own = _locale(locale)
        order = "".join(dict.fromkeys(re.findall("[dMy]", own.date_formats["short"].pattern)))
        orders = orders if order[0] == "y" else [order.upper()]
        languages += [own.language] * (own.language in language_order)
    for order in ["YMD"] if re.match(r"\d{4}", text) else orders:
        settings: Any = {"DATE_ORDER": order, "STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
        is_whole = re.search(r"\d{4}|\d+[-/.]\d+[-/.]\d", text)
        if is_whole and (found := dateparser.parse(text, languages=languages, settings=settings)):
            yield found.date()
