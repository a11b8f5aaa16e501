"""Where the rows are in a file that holds one JSON object, such as the reply of an API."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from seqgpt.errors import InvalidInputError
from seqgpt_webui.files import json_stream, layout, messages
from seqgpt_webui.files.json_rows import dotted
from seqgpt_webui.files.json_stream import Cursor, KeyPath
from seqgpt_webui.files.limits import MAX_COLUMNS

_MAX_DEPTH = 20
# "success" and "OK" are what a reply says of itself. A text is longer.
_LEAST_TEXT_BYTES = 12


@dataclass(frozen=True)
class _List:
    path: KeyPath
    length: int
    # Of its first entry.
    kind: type
    # Whether an entry has a key such as `text` or `comment`.
    has_texts: bool


@dataclass
class _Outline:
    """What an object holds, in itself and in its nested objects."""

    lists: list[_List] = field(default_factory=list)
    # Objects whose members are objects of one kind, as rows by their ids would be.
    keyed: list[KeyPath] = field(default_factory=list)
    # Keys such as `text`, outside every list, that have a text.
    texts: list[KeyPath] = field(default_factory=list)
    members: int = 0


def is_one_object(path: Path, encoding: str) -> bool:
    """JSON Lines has more after its first object."""
    with json_stream.opened(path, encoding) as cursor:
        if cursor.peek() != "{":
            return False
        try:
            cursor.skip()
        except RecursionError:
            raise cursor.damaged() from None
        return not cursor.peek()


def lists_of_rows(path: Path, encoding: str, *, is_named_lines: bool) -> list[KeyPath]:
    """The lists that could be the rows. There are none if the object is a row itself.

    `is_named_lines` says that the file's name promises one row a line.
    """
    outline = _Outline()
    with json_stream.opened(path, encoding) as cursor:
        _walk(cursor, (), outline)
    of_objects = [found for found in outline.lists if found.kind is dict]
    own_text = next((text for text in outline.texts if not _is_within(text, outline.keyed)), None)
    if is_named_lines and (own_text or not of_objects):
        return []
    if own_text and of_objects and not any(found.has_texts for found in of_objects):
        raise InvalidInputError(
            messages.JSON_ROW_OR_LIST(text=_named(own_text), key=_named(of_objects[0].path))
        )
    if not own_text and _is_keyed(outline, of_objects):
        raise InvalidInputError(messages.JSON_KEYED())
    if of_objects:
        return [found.path for found in of_objects]
    return [] if own_text else _lists_of_texts(outline.lists)


def _is_keyed(outline: _Outline, of_objects: list[_List]) -> bool:
    """Lists inside such objects are parts of the rows, unless it is they that have the texts."""
    return bool(outline.keyed) and all(
        _is_within(found.path, outline.keyed) and not found.has_texts for found in of_objects
    )


def _lists_of_texts(lists: list[_List]) -> list[KeyPath]:
    if any(found.kind is list for found in lists):
        raise InvalidInputError(messages.JSON_LISTS_IN_LIST())
    lengths = {found.length for found in lists}
    if lengths == {0}:
        raise InvalidInputError(messages.JSON_NO_LIST())
    if len(lists) > 1 and len(lengths) == 1:
        names = ", ".join(_named(found.path) for found in lists)
        raise InvalidInputError(messages.JSON_COLUMNS(names=names[:600]))
    return [found.path for found in lists if found.kind is str]


def _walk(cursor: Cursor, path: KeyPath, outline: _Outline) -> frozenset[str]:
    """Notes what the object at the cursor holds, and gives its keys."""
    keys, kinds = [], Counter[frozenset[str]]()
    for key in cursor.members():
        keys.append(key)
        outline.members += 1
        if outline.members > MAX_COLUMNS:
            raise InvalidInputError(messages.JSON_KEYED())
        if cursor.peek() == "{" and len(path) < _MAX_DEPTH:
            kinds[_walk(cursor, (*path, key), outline)] += 1
        elif cursor.peek() == "[":
            outline.lists.append(_list_at(cursor, (*path, key)))
        elif _is_text(key, cursor.value()[0]):
            outline.texts.append((*path, key))
    if len(keys) == kinds.total() > 1 and frozenset.intersection(*kinds):
        outline.keyed.append(path)
    return frozenset(keys)


def _list_at(cursor: Cursor, path: KeyPath) -> _List:
    first, length = None, 0
    for entry, _ in cursor.entries():
        first = entry if first is None else first
        length += 1
    has_texts = isinstance(first, dict) and any(map(layout.is_text_name, first))
    return _List(path, length, type(first), has_texts)


def _is_text(key: str, value: object) -> bool:
    if type(value) is not str or not layout.is_text_name(key):
        return False
    return key == "text" or len(value.encode(errors="replace")) >= _LEAST_TEXT_BYTES


def _is_within(path: KeyPath, objects: list[KeyPath]) -> bool:
    return any(path[: len(outer)] == outer for outer in objects)


def _named(path: KeyPath) -> str:
    return dotted(path)[:80]
