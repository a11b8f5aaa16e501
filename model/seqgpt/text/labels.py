"""Read labels or fields as people type them."""

import json
import re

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
