"""Read labels or fields as people type them."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, get_args

from seqgpt.codebook import limits
from seqgpt.errors import InvalidInputError, TooLargeError
from seqgpt.values.types import ValueType
from seqgpt.wording import messages

SEPARATORS = ",，、;；|\t"
_QUOTED_OR_BARE = re.compile(
    rf'[ ]*(?:"([^"]*)"|“([^“”]*)”)[ ]*(?=[{SEPARATORS}]|\Z)|([^{SEPARATORS}]+)'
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
    if (listed := json_list(typed)) is not None:
        labels = listed
    else:
        labels, goes_on = [], len(lines) == 1
        for line in map(str.strip, lines):
            is_list, goes_on = goes_on or line[-1] in SEPARATORS, line[-1] in SEPARATORS
            labels += (
                map("".join, _QUOTED_OR_BARE.findall(line)) if is_list else [line.strip(SEPARATORS)]
            )
    return list(dict.fromkeys(filter(None, map(str.strip, labels))))


def is_question(field: str) -> bool:
    return bool(_QUESTION.search(field))


def json_list(typed: str) -> list[str] | None:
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


class Entry(NamedTuple):
    """A label or a field."""

    name: str
    definition: str = ""
    type: ValueType = "text"
    # It has at most one value.
    one: bool = False
    # Of a label: the broader theme that charts add it up under.
    group: str = ""


def read_entries(given: object, limit: int) -> list[Entry]:
    """As `read_names` takes them, or as a map to a definition, or to the keys of an `Entry`."""
    if not isinstance(given, Mapping):
        return list(map(Entry, clean_names(read_names(given), limit)))
    names, entries = clean_names(strings(given.keys(), "label or field"), limit), []
    if len(names) < len(given):
        raise InvalidInputError(messages.BLANK_OR_DOUBLED())
    for name, about in zip(names, given.values(), strict=True):
        own: Any = about if isinstance(about, Mapping) else {"definition": about}
        check_keys(own, ["definition", "type", "one", "group"])
        words = own.get("definition") or ""
        kind: Any = own.get("type") or "text"
        if not isinstance(words, str):
            raise InvalidInputError(messages.WRONG_VALUE(key=name, wanted='"…"'))
        if kind not in (kinds := get_args(ValueType)):
            raise InvalidInputError(messages.WRONG_VALUE(key="type", wanted=" / ".join(kinds)))
        one = str(own.get("one") or False).lower()  # YAML's values arrive as text
        if one not in ("true", "yes", "false", "no"):
            raise InvalidInputError(messages.WRONG_VALUE(key="one", wanted="true / false"))
        definition = "".join(clean_names([" ".join(words.split())], 1))
        if not isinstance(group := own.get("group") or "", str):
            raise InvalidInputError(messages.WRONG_VALUE(key="group", wanted='"…"'))
        group = "".join(clean_names([group], 1))
        entries.append(Entry(name, definition, kind, one in ("true", "yes"), group))
    return entries


def check_keys(given: Mapping[Any, Any], known: Sequence[str]) -> None:
    if unknown := [key for key in given if key not in known]:
        raise InvalidInputError(
            messages.UNKNOWN_KEY(key=str(unknown[0])[:80], keys=", ".join(known))
        )


def _is_gap(entry: object) -> bool:
    is_nan = isinstance(entry, float) and math.isnan(entry)
    return is_nan or type(entry).__name__ in ("NoneType", "NAType", "NaTType")


def strings(given: object, what: str) -> list[str]:
    """A gap, which is None, NaN or NA in a column of pandas, is a blank string."""
    if isinstance(given, Iterable) and not isinstance(given, Mapping):
        found = ["" if _is_gap(e) else e for e in given]
        if all(isinstance(entry, str) for entry in found):
            return found
    raise InvalidInputError(f"Give each {what} as a string, alone or in a list.")
