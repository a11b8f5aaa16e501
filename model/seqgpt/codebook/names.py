"""Read labels or fields as people type them."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from seqgpt.codebook import limits
from seqgpt.errors import InvalidInputError, TooLargeError
from seqgpt.wording import messages

_SEPARATORS = ",，、;；|\t"
_QUOTED_OR_BARE = re.compile(
    rf'[ ]*(?:"([^"]*)"|“([^“”]*)”)[ ]*(?=[{_SEPARATORS}]|\Z)|([^{_SEPARATORS}]+)'
)
_QUESTION = re.compile(
    r"[?？吗呢]$|多少|多久|什么|为何|如何|怎么|怎样|哪|谁|"
    r"^(?:what|who|whom|whose|when|where|which|why|how) \S+ \S",
    re.IGNORECASE,
)


def split_labels(typed: str) -> list[str]:
    """The distinct labels in `typed`, in order.

    One line is split at commas, semicolons, 、, bars and tabs, except inside double quotes.
    Several lines are one label each, so a label can hold a comma, but a line that ends in a
    separator is a list that goes on. A JSON list is taken as it is.
    """
    lines = [line for line in typed.splitlines() if line.strip()]
    if (listed := _json_list(typed)) is not None:
        labels = listed
    else:
        labels, goes_on = [], len(lines) == 1
        for line in map(str.strip, lines):
            is_list, goes_on = goes_on or line[-1] in _SEPARATORS, line[-1] in _SEPARATORS
            labels += (
                map("".join, _QUOTED_OR_BARE.findall(line))
                if is_list
                else [line.strip(_SEPARATORS)]
            )
    return list(dict.fromkeys(filter(None, map(str.strip, labels))))


def is_question(field: str) -> bool:
    return bool(_QUESTION.search(field))


def _json_list(typed: str) -> list[str] | None:
    try:
        value = json.loads(typed)
    except (ValueError, RecursionError):
        return None
    is_list = isinstance(value, list) and all(isinstance(entry, str) for entry in value)
    return value if is_list else None


def clean_names(given: Sequence[str], limit: int) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(filter(None, map(str.strip, given))))
    if len(names) > limit:
        raise TooLargeError(messages.TOO_MANY_NAMES(count=len(names), limit=limit))
    for name in names:
        check_unicode(name)
        if len(name) > limits.MAX_LABEL_CHARS:
            raise TooLargeError(
                messages.NAME_TOO_LONG(name=name[:30], limit=limits.MAX_LABEL_CHARS)
            )
        if any(unicodedata.category(char) == "Cc" for char in name):
            raise InvalidInputError(messages.NAME_HAS_CONTROL(name=repr(name)))
    return names


def check_unicode(text: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InvalidInputError(messages.NOT_UNICODE()) from None


def split_each(typed: Iterable[str] | None) -> list[str]:
    """For a flag or a form's field that was given more than once."""
    return [label for own in typed or () for label in split_labels(own)]


def read_names(given: object) -> tuple[str, ...]:
    """Labels or fields, as one typed string or as a list."""
    return tuple(
        split_labels(given) if isinstance(given, str) else strings(given, "label or field")
    )


def strings(given: object, what: str) -> list[str]:
    """A gap, which is None or NaN in a column of pandas, is a blank string."""
    if isinstance(given, Iterable) and not isinstance(given, Mapping):
        found = ["" if e is None or (isinstance(e, float) and math.isnan(e)) else e for e in given]
        if all(isinstance(entry, str) for entry in found):
            return found
    raise InvalidInputError(f"Give each {what} as a string, alone or in a list.")
