"""The values in a model's JSON, with their places. It may be cut off, or have words around it."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

_PIECE = re.compile(
    r'"(?P<string>(?:[^"\\]|\\.)*+)"(?P<colon>\s*:)?'
    r"|(?P<bare>-?\d[\d.]*+|true|false)(?=\s*[,\]}])"
    r'|(?P<mark>[{}"])',
    re.DOTALL,
)


class Entry(NamedTuple):
    """A value under its nearest key. The offsets are of its spelling, inside any quotes."""

    key: str
    value: str
    start: int
    end: int


def entries(answer: str) -> Iterator[Entry]:
    """Of the first object. A list gives one for each of its values, and null gives none."""
    key, depth = "", 0
    for piece in _PIECE.finditer(answer, answer.find("{") if "{" in answer else len(answer)):
        if mark := piece["mark"]:
            depth += 1 if mark == "{" else -1
            if mark == '"' or not depth:  # a string that was cut off, or the object's end
                return
        elif piece["bare"]:
            yield Entry(key, piece["bare"], *piece.span("bare"))
        elif piece["colon"]:
            key = _unescaped(piece["string"])
        else:
            yield Entry(key, _unescaped(piece["string"]), *piece.span("string"))


def _unescaped(spelling: str) -> str:
    try:
        return str(json.loads(f'"{spelling}"', strict=False)).encode(errors="replace").decode()
    except ValueError:
        return spelling
