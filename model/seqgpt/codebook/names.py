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


def split_labels(typed: str) -> list[str]:
    """The distinct labels in `typed`, in order.

    One line is split at commas, semicolons, 、, bars and tabs, except inside double quotes.
    Several lines are one label each, so a label can hold a comma. A JSON list is taken as it is.
    """
    lines = [line for line in typed.splitlines() if line.strip()]
    if (listed := _json_list(typed)) is not None:
        labels = listed
    elif len(lines) > 1:
        labels = [line.strip().strip(_SEPARATORS) for line in lines]
    else:
        labels = ["".join(groups) for groups in _QUOTED_OR_BARE.findall("".join(lines))]
    return list(dict.fromkeys(filter(None, map(str.strip, labels))))


def is_question(field: str) -> bool:
    return field.endswith(("?", "？"))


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
