"""Labels and fields written in a box or a flag: `paid = the amount paid [money, one]`."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from difflib import get_close_matches
from typing import get_args

from seqgpt.codebook.names import split_labels
from seqgpt.codebook.questions import Choice, Records, Values
from seqgpt.errors import InvalidInputError
from seqgpt.values.types import ValueType
from seqgpt.wording import messages

# Bare names, or the map that a codebook has.
Listed = list[str] | dict[str, dict[str, str | bool]]

_BEFORE_DEFINITION = re.compile(r"\t| =(?: |$)|＝")
_TYPES: dict[str, str] = {kind: kind for kind in get_args(ValueType)} | {
    "文本": "text",
    "数字": "number",
    "金额": "money",
    "日期": "date",
    "邮箱": "email",
    "电话": "phone",
}
_ONE = ("one", "单值")
_WORD = "|".join((*_TYPES, *_ONE))
_WORDS = rf"(?:{_WORD})(?:[,，、 ]+(?:{_WORD}))?"
_BRACKETS = re.compile(rf"[\[【［] *({_WORDS}) *[\]】］]", re.IGNORECASE)
_ANY_BRACKETS = re.compile(
    r"(?<=\S) ?(?:[\[【［]([^\[\]]{1,40})[\]】］]|\(([^()]{1,40},[^()]{1,40})\))"
)
_THIRD_COLUMN = re.compile(rf"([^\t]*\t[^\t]*)\t({_WORDS})", re.IGNORECASE)


def read_typed(typed: str) -> Listed:
    """One a line, each may have a definition. A tab does as well as ` = `, for pasted columns."""
    lines = [line.strip() for line in typed.splitlines() if line.strip()]
    is_defined = any(map(_BEFORE_DEFINITION.search, lines))
    if is_defined and (len(lines) > 1 or ("\t" not in lines[0] and _BRACKETS.search(lines[0]))):
        _refuse_misspelt_types(typed)
        lines = [_with_brackets(line) for line in lines]
        return _as_map(lines, has_definitions=True)
    return read_fields([typed])


def read_fields(typed: Iterable[str] | None) -> Listed:
    """For a flag or a form's field, which may be given more than once. It has no definitions."""
    names = []
    for text in typed or ():
        _refuse_misspelt_types(text)
        names += _split(text)
    is_typed = any(_without_brackets(name)[1] for name in names)
    return _as_map(names, has_definitions=False) if is_typed else names


def as_understood(typed: str) -> list[str]:
    """Each name, with any type that it was given."""
    listed = read_typed(typed)
    if isinstance(listed, list):
        return listed
    return [
        " · ".join([name, *_marks(str(entry["type"]), is_single="one" in entry)])
        for name, entry in listed.items()
    ]


def as_typed(question: Choice | Values | Records) -> str:
    """The plainest form that is read back as its labels or fields."""
    names = list(question.wording)
    lines = [_as_line(question, name) for name in names]
    if lines != names:
        return "\n".join(lines)
    forms = (", ".join(names), "\n".join(names), json.dumps(names, ensure_ascii=False))
    for form in forms:
        with suppress(InvalidInputError):
            if read_typed(form) == names:
                return form
    return forms[-1]


def _as_line(question: Choice | Values | Records, name: str) -> str:
    wording = question.wording[name]
    line = name if wording == name else f"{name} = {wording}"
    if isinstance(question, Choice):
        return line
    words = _marks(question.field_types[name], is_single=name in question.single_fields)
    return f"{line} [{', '.join(words)}]" if words else line


def _marks(kind: str, *, is_single: bool) -> list[str]:
    words = [] if kind == "text" else [kind]
    return [*words, "one"] if is_single else words


def _refuse_misspelt_types(typed: str) -> None:
    """`total [mony, one]` would be the two fields `total [mony` and `one]`."""
    if typed.lstrip().startswith('["'):  # a JSON list, in which any name can be given
        return
    for found in _ANY_BRACKETS.finditer(typed):
        words = re.split("[,，、 ]+", (found[1] or found[2]).strip().lower())
        is_meant = all(get_close_matches(word, [*_TYPES, *_ONE], cutoff=0.75) for word in words)
        if is_meant and not _BRACKETS.search(found[0]):
            kinds = ", ".join(get_args(ValueType))
            raise InvalidInputError(messages.NO_SUCH_TYPE(written=found[0].strip(), types=kinds))


def _split(typed: str) -> list[str]:
    """A comma between brackets does not end a field."""
    return split_labels(_BRACKETS.sub(lambda found: re.sub("[,，、] *", " ", found[0]), typed))


def _with_brackets(line: str) -> str:
    columns = _THIRD_COLUMN.fullmatch(line)
    return f"{columns[1]} [{columns[2]}]" if columns else line


def _without_brackets(line: str) -> tuple[str, list[str]]:
    """The line, and the words that stood in brackets at its end."""
    for found in _BRACKETS.finditer(line):
        if found.start() and found.end() == len(line):
            return line[: found.start()].strip(), re.split("[,，、 ]+", found[1].lower())
    return line, []


def _as_map(lines: list[str], *, has_definitions: bool) -> Listed:
    entries: dict[str, dict[str, str | bool]] = {}
    for line in lines:
        rest, words = _without_brackets(line)
        parts = _BEFORE_DEFINITION.split(rest, maxsplit=1) if has_definitions else [rest]
        name, *definition = map(str.strip, parts)
        kinds = {_TYPES[word] for word in words if word in _TYPES}
        if name in entries:
            raise InvalidInputError(messages.BLANK_OR_DOUBLED())
        if len(kinds) > 1:
            wanted = " / ".join(get_args(ValueType))
            raise InvalidInputError(messages.WRONG_VALUE(key=name, wanted=wanted))
        entries[name] = {"definition": "".join(definition), "type": min(kinds, default="text")}
        if any(word in _ONE for word in words):
            entries[name]["one"] = True
    return entries
