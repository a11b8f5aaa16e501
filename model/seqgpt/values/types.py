"""The types that a field may have. A value is whole, or it is None with the reason."""

from functools import lru_cache
from typing import Literal

from seqgpt.values import messages
from seqgpt.values.amounts import find_amounts, read_amount
from seqgpt.values.contacts import find_emails, find_phones, read_email, read_phone
from seqgpt.values.dates import find_dates, read_date
from seqgpt.values.reading import Place, Reading

ValueType = Literal["text", "number", "money", "date", "email", "phone"]

_MAX_CHARS = 320  # of an email address


def find_places(kind: ValueType, text: str, locale: str) -> list[Place]:
    """All that could be a value of this type, in a text that is `Tidy`."""
    match kind:
        case "number" | "money":
            return list(find_amounts(text, locale, is_money=kind == "money"))
        case "date":
            return list(find_dates(text, locale))
        case "email":
            return list(find_emails(text))
        case "phone":
            return list(find_phones(text, locale))
    return []


@lru_cache(maxsize=4096)
def read_value(kind: ValueType, written: str, locale: str) -> Reading:
    """`written` is a place's text, or what a person typed. Nothing around it has a say."""
    written = written.strip()
    if kind != "text" and len(written) > _MAX_CHARS:
        return Reading(note=messages.TOO_LONG(value=written[:40]))
    match kind:
        case "number" | "money":
            return read_amount(written, locale, is_money=kind == "money")
        case "date":
            return read_date(written, locale)
        case "email":
            return read_email(written)
        case "phone":
            return read_phone(written, locale)
    return Reading()
