"""Fields written with their types, in a box or a flag: `total [money, one], shop`."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from typing import get_args

from seqgpt.codebook.names import Entry, split_labels
from seqgpt.errors import InvalidInputError
from seqgpt.values.types import ValueType
from seqgpt.wording import messages

# Bare names, or the map that a codebook has.
Listed = list[str] | dict[str, dict[str, str | bool]]

_TYPES: dict[str, ValueType] = {kind: kind for kind in get_args(ValueType)} | {
    "文本": "text",
    "数字": "number",
    "金额": "money",
    "日期": "date",
    "邮箱": "email",
    "电话": "phone",
}
_ONE = ("one", "单值")
_WORD = "|".join((*_TYPES, *_ONE))
# What may stand in the brackets.
TYPE_WORDS = re.compile(rf"(?:{_WORD})(?:[,，、 ]+(?:{_WORD}))?", re.IGNORECASE)
_BRACKETS = re.compile(rf"[\[【［] *({TYPE_WORDS.pattern}) *[\]】］]", re.IGNORECASE)
_ANY_BRACKETS = re.compile(
    r"(?<=\S) ?(?:[\[【［]([^\[\]]{1,40})[\]】］]|\(([^()]{1,40},[^()]{1,40})\))"
)


def read_fields(typed: Iterable[str] | None) -> Listed:
    """For a flag or a form's field, which may be given more than once. It has no definitions."""
    names = []
    for text in typed or ():
        refuse_misspelt_types(text)
        names += split_labels(without_commas_in_types(text))
    return as_listed([with_type(name) for name in names])


def as_listed(entries: list[Entry]) -> Listed:
    """As a question takes them."""
    if all(entry == Entry(entry.name) for entry in entries):
        return [entry.name for entry in entries]
    if len({entry.name for entry in entries}) < len(entries):
        raise InvalidInputError(messages.BLANK_OR_DOUBLED())
    return {
        name: {"definition": definition, "type": kind, "one": one, "group": group}
        for name, definition, kind, one, group in entries
    }


def with_type(written: str) -> Entry:
    """Its name is all that stands before any type at its end."""
    for found in _BRACKETS.finditer(written):
        if found.start() and found.end() == len(written):
            name, words = written[: found.start()].strip(), re.split("[,，、 ]+", found[1].lower())
            kind, *others = {_TYPES[word] for word in words if word in _TYPES} or {_TYPES["text"]}
            if others:
                wanted = " / ".join(get_args(ValueType))
                raise InvalidInputError(messages.WRONG_VALUE(key=name, wanted=wanted))
            return Entry(name, type=kind, one=any(word in _ONE for word in words))
    return Entry(written)


def refuse_misspelt_types(typed: str) -> None:
    """`total [mony, one]` would be the two fields `total [mony` and `one]`."""
    if typed.lstrip().startswith('["'):  # a JSON list, in which any name can be given
        return
    for found in _ANY_BRACKETS.finditer(typed):
        words = re.split("[,，、 ]+", (found[1] or found[2]).strip().lower())
        is_meant = all(get_close_matches(word, [*_TYPES, *_ONE], cutoff=0.75) for word in words)
        if is_meant and not _BRACKETS.search(found[0]):
            kinds = ", ".join(get_args(ValueType))
            raise InvalidInputError(messages.NO_SUCH_TYPE(written=found[0].strip(), types=kinds))


def without_commas_in_types(typed: str) -> str:
    """A comma between brackets does not end a field."""
    return _BRACKETS.sub(lambda found: re.sub("[,，、] *", " ", found[0]), typed)
