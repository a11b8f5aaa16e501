"""Labels and fields written in a box or a flag: `paid = the amount paid [money, one]`."""

import json
import re
from collections.abc import Iterable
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
_BRACKETS = re.compile(rf"[\[【] *({_WORDS}) *[\]】]", re.IGNORECASE)
_THIRD_COLUMN = re.compile(rf"([^\t]*\t[^\t]*)\t({_WORDS})", re.IGNORECASE)


def read_typed(typed: str) -> Listed:
    """One a line, each may have a definition. A tab does as well as ` = `, for pasted columns."""
    lines = [line.strip() for line in typed.splitlines() if line.strip()]
    is_defined = any(map(_BEFORE_DEFINITION.search, lines))
    if is_defined and (len(lines) > 1 or ("\t" not in lines[0] and _BRACKETS.search(lines[0]))):
        lines = [_with_brackets(line) for line in lines]
        return _as_map(lines, has_definitions=True)
    return read_fields([typed])


def read_fields(typed: Iterable[str] | None) -> Listed:
    """For a flag or a form's field, which may be given more than once. It has no definitions."""
    names = [name for text in typed or () for name in _split(text)]
    is_typed = any(_without_brackets(name)[1] for name in names)
    return _as_map(names, has_definitions=False) if is_typed else names


def as_typed(question: Choice | Values | Records) -> str:
    """The plainest form that is read back as its labels or fields."""
    names = list(question.wording)
    lines = [_as_line(question, name) for name in names]
    if lines != names:
        return "\n".join(lines)
    forms = (", ".join(names), "\n".join(names), json.dumps(names, ensure_ascii=False))
    return next((form for form in forms if read_typed(form) == names), forms[-1])


def _as_line(question: Choice | Values | Records, name: str) -> str:
    wording = question.wording[name]
    line = name if wording == name else f"{name} = {wording}"
    if isinstance(question, Choice):
        return line
    words: list[str] = [kind for kind in [question.field_types[name]] if kind != "text"]
    if name in question.single_fields:
        words.append("one")
    return f"{line} [{', '.join(words)}]" if words else line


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
