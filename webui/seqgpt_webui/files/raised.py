"""Raised marks. Read as plain digits, a footnote's mark would change the number beside it."""

import re

_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_EXPONENT = re.compile(r"[-−–+]?[0-9]+")
_TAKES_POWER = re.compile(r"(?:(?<![^\W\d])(?:[kcdmµμ]?m|ft|yd|[b-z])|米|(?<![\d.,$€£¥])10)$")
_WHOLE_PRICE = re.compile(r"[$€£¥] ?[\d,]+$")
_ORDINAL_ENDING = re.compile(r"st|nd|rd|th|er|è?re|[eè]me|[eo]s?|[ºª]", re.IGNORECASE)
# As much of the text before a mark as these patterns look at.
CONTEXT_CHARS = 20


def as_attached(mark: str, before: str) -> str | None:
    """How a mark is written that belongs to the word before it. None for any other."""
    before = before[-CONTEXT_CHARS:]
    # Two digits after a price may be its cents, so neither reading may pass for certain.
    may_be_cents = len(mark) == 2 and _WHOLE_PRICE.search(before)
    if _EXPONENT.fullmatch(mark) and (may_be_cents or _TAKES_POWER.search(before)):
        return mark.translate(_RAISED)
    if _ORDINAL_ENDING.fullmatch(mark) or not any(map(str.isalnum, mark)):
        return mark
    return "™" if mark == "TM" else None


def as_reference(mark: str) -> str:
    """Bare, the mark in "5 m" would be a unit or a million."""
    return f"[{mark.strip('[]()')}]"
