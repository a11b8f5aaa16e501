"""Lines of JSON as rows. The values of nested objects get columns such as `data.text`."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from seqgpt.errors import InvalidInputError, TooLargeError
from seqgpt_webui.files import messages
from seqgpt_webui.files.json_stream import DECODER, KeyPath, Number
from seqgpt_webui.files.limits import MAX_COLUMNS, MAX_ROWS

_MAX_DEPTH = 100


def find_columns(lines: Iterable[str], *, flattens: bool) -> list[KeyPath]:
    """In the order in which they first appear.

    Where there would be too many, as when an object's keys are ids, the widest stays one column.
    """
    has_values: dict[KeyPath, bool] = {}
    kept_whole: set[str] = set()
    for found in islice(_objects(lines), MAX_ROWS):
        for path, value in _values(found, kept_whole if flattens else found).items():
            if not has_values.get(path):
                has_values[path] = value not in (None, "", {}, [])
        while len(has_values) > MAX_COLUMNS:
            ((widest, count),) = Counter(path[0] for path in has_values).most_common(1)
            if count == 1:
                raise TooLargeError(messages.TOO_MANY_COLUMNS(limit=f"{MAX_COLUMNS:,}"))
            kept_whole.add(widest)
            has_values = {
                (path[:1] if path[0] == widest else path): has or path[0] == widest
                for path, has in has_values.items()
            }
    # An object that is null in some rows needs no empty column beside those of its values.
    parents = _parents(has_values)
    return [path for path, has in has_values.items() if has or path not in parents]


def rows(lines: Iterable[str], columns: list[KeyPath]) -> Iterator[list[str]]:
    parents = _parents(columns)
    kept_whole = {path[0] for path in columns if path[:1] not in parents}
    if not parents:  # most files, and much the faster way
        return ([_cell(found.get(key)) for (key,) in columns] for found in _objects(lines))
    flat = (_values(found, kept_whole) for found in _objects(lines))
    return ([_cell(values.get(path)) for path in columns] for values in flat)


def dotted(path: KeyPath) -> str:
    return _cell(".".join(path))


def _objects(lines: Iterable[str]) -> Iterator[dict[str, Any]]:
    """A blank line is an empty object, and a string is its `text`."""
    for number, line in enumerate(lines, 1):
        value = None
        with suppress(ValueError, RecursionError):
            value = DECODER.decode(line) if line.strip() else {}
        if type(value) is str:
            value = {"text": value}
        if isinstance(value, list) and not _is_too_deep(line, value):
            raise InvalidInputError(messages.JSON_ROW_IS_LIST(row=number))
        if not isinstance(value, dict) or _is_too_deep(line, value):
            raise InvalidInputError(messages.BAD_JSON(line=number))
        yield value


def _values(
    found: dict[str, Any], kept_whole: Collection[str], outer: KeyPath = ()
) -> dict[KeyPath, Any]:
    values: dict[KeyPath, Any] = {}
    for key, value in found.items():
        if value and isinstance(value, dict) and key not in kept_whole:
            values |= _values(value, (), (*outer, key))
        else:
            values[(*outer, key)] = value
    return values


def _parents(paths: Iterable[KeyPath]) -> set[KeyPath]:
    return {path[:end] for path in paths for end in range(1, len(path))}


def _cell(value: Any) -> str:
    text = "" if value is None else value if isinstance(value, str) else _as_json(value)
    return text.encode(errors="replace").decode()  # JSON can spell half a surrogate pair


def _is_too_deep(line: str, value: Any) -> bool:
    """The parser can go deeper than the code that writes a value out again."""
    if line.count("[") + line.count("{") <= _MAX_DEPTH:
        return False
    level = [value]
    for _ in range(_MAX_DEPTH):
        nested = (
            v.values() if isinstance(v, dict) else v for v in level if type(v) in (dict, list)
        )
        level = list(chain.from_iterable(nested))
    return bool(level)


def _as_json(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_as_json, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_as_json(k)}: {_as_json(v)}' for k, v in value.items())}}}"
    return value if isinstance(value, Number) else json.dumps(value, ensure_ascii=False)
