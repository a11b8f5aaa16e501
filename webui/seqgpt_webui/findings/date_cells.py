"""A cell of a date column, rid of what exports add to a date and a field's value does not have."""

import datetime
import re
import unicodedata
from decimal import Decimal

_FLAGS = re.IGNORECASE | re.VERBOSE
_MAX_CHARS = 80
_ZONE = re.compile(r"[ ]?\b(?:Etc/)?(?:GMT|UTC)[ ]?[-+−]\d\d?(?::?\d\d)?", _FLAGS)
# With its zone. It may stand before the year, as in "Tue Jan 07 09:12:00 +0000 2025".
_TIME = re.compile(
    r"""(?:[T:_]|[ ,]*(?:at[ ]|[上下中]午|[早晚]上)?[ ]?) (?<!\d)\d\d?
        (?: (?::|[ ]?h[ ]?)\d\d(?::\d\d(?:[.,:]\d+)?)? | [时時点點][\d分秒半]*
          | 시(?:[ ]?\d+[분초])* | (?=[ ]?[ap]\.?m\b) | \d\d[ ]?hrs?\b )
        (?:[ ]?[ap]\.?m\b\.?)? (?-i:[ ]?Z\b|[ ][A-Z]{2,5}\b(?![ ]\d\d?\b))?
        (?:[ ]?[-+−]\d\d?(?::?\d\d)?)?""",
    _FLAGS,
)
# Without colons, a time can be told only by coming after a whole date.
_AFTER_A_DATE = re.compile(
    r"""(?P<date> \d{1,4}(?P<mark>[-/.])\w+(?P=mark)\d{1,4} | ^\d{7,8} | \b\d{4}(?=[ ]\d\d?\.\d) )
        (?:[-_T]|,?[ ](?:[^\W\d]+\.?[ ])?) (?:\d\d?(?:[-.]\d\d){1,2}|\d{4}|\d{6}) (?:[.,]\d{3,})?
        (?![-./:]?\d) (?:[ ]?[ap]m\b)? (?:[ ]?(?:Z\b|[-+]\d\d:?\d\d))?""",
    _FLAGS,
)
# 20250109, with a time to the minute, second or millisecond, or as pandas writes a number.
_PACKED = re.compile(
    r"((?:19|20)\d\d[01]\d[0-3]\d)(?:[0-2]\d[0-5]\d(?:[0-5]\d(?:\d{3})?)?)?(?:\.0+)?"
)

# Excel counts days, and programs seconds or parts of one.
_EXCEL_DAYS = re.compile(r"[2-5]\d{4}(?:[.,]\d+)?")
_UNIX_TIME = re.compile(r"(?:/Date\()?(1\d{9})(?:\d{3}){0,3}(?:[.,]\d+)?(?:(?:[-+]\d{4})?\)/)?")
# As a spreadsheet saves a long number. With fewer digits the day is lost.
_ROUNDED = re.compile(r"1[.,]\d{5,}E\+?(?:0?9|12|15|18)", re.IGNORECASE)


def without_time(cell: str) -> str:
    visible = "".join(char for char in cell[:_MAX_CHARS] if unicodedata.category(char) != "Cf")
    text = " ".join(unicodedata.normalize("NFKC", visible).split())
    if packed := _PACKED.fullmatch(text):
        return packed[1]
    return _TIME.sub("", _AFTER_A_DATE.sub(r"\g<date>", _ZONE.sub("", text))).strip()


def counted_day(cell: str) -> datetime.date | None:
    """A ZIP code or an id looks the same."""
    if _EXCEL_DAYS.fullmatch(cell):
        return datetime.date(1899, 12, 30) + datetime.timedelta(int(cell[:5]))
    if _ROUNDED.fullmatch(cell):
        cell = str(int(Decimal(cell.replace(",", "."))))
    if found := _UNIX_TIME.fullmatch(cell):
        return datetime.datetime.fromtimestamp(int(found[1]), datetime.UTC).date()
    return None
