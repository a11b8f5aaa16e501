"""One JSON document, walked piece by piece so that a large one is never held whole."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from seqgpt.errors import InvalidInputError, TooLargeError
from seqgpt_webui.files import messages
from seqgpt_webui.files.limits import MAX_LINES, MAX_ROWS

# The keys that lead to a value, from the outside in.
KeyPath = tuple[str, ...]

_BLOCK_CHARS = 2**18
_SPACE = re.compile(r"\s*")
_LINE_BREAK = re.compile(r"(?<!\s)\s*\n\s*")
# No number or word of JSON that was cut off is longer, as far as the parser has taken it.
_CUT_OFF_CHARS = 16


class Number(str):
    """As it was typed, so that 1.10 and an id of twenty digits stay what they are."""

    __slots__ = ()


DECODER = json.JSONDecoder(parse_int=Number, parse_float=Number)


class Cursor:
    """The standard parser reads each value. This finds the way between the values."""

    def __init__(self, file: IO[str]) -> None:
        self._file = file
        self._text, self._at = file.read(_BLOCK_CHARS).lstrip("\ufeff"), 0
        self._lines_before = 0
        # Where the last whole value ends, which is what a message can vouch for.
        self._sound_to = 0

    def peek(self) -> str:
        """The next character that is no space. It is empty at the end of the file."""
        while True:
            space = _SPACE.match(self._text, self._at)
            self._at = space.end() if space else self._at
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def value(self) -> tuple[Any, str]:
        """The next value, and its text as it was written."""
        self.peek()
        while True:
            try:
                value, end = DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                is_open = error.msg.startswith("Unterminated string")
                if (is_open or self._is_near_end(error.pos)) and self._read_more():
                    continue
                raise self.damaged() from None
            except RecursionError:
                raise self.damaged() from None
            if not (self._is_near_end(end) and self._read_more()):
                written = self._text[self._at : end]
                self._at = self._sound_to = end
                return value, written

    def entries(self) -> Iterator[tuple[Any, str]]:
        """Of the array that comes next."""
        return (self.value() for _ in self._items("[", "]"))

    def members(self) -> Iterator[str]:
        """The keys of the object that comes next. The caller reads the value after each."""
        for _ in self._items("{", "}"):
            if self.peek() != '"':
                raise self.damaged()
            key = self.value()[0]
            self._take(":")
            yield key

    def skip(self) -> None:
        """Pass over the next value."""
        if self.peek() == "{":
            for _ in self.members():
                self.skip()
        elif self.peek() == "[":
            for _ in self.entries():
                pass
        else:
            self.value()

    def damaged(self) -> InvalidInputError:
        line = 1 + self._lines_before + self._text.count("\n", 0, self._sound_to)
        return InvalidInputError(messages.BAD_JSON_ARRAY(line=line))

    def _items(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        if self.peek() != closing:
            yield
            count = 1
            while self.peek() == ",":
                self._take(",")
                if (count := count + 1) > MAX_LINES:
                    raise TooLargeError(messages.TOO_MANY_ROWS(limit=f"{MAX_ROWS:,}"))
                yield
        self._take(closing)

    def _take(self, mark: str) -> None:
        if self.peek() != mark:
            raise self.damaged()
        self._at += 1

    def _is_near_end(self, position: int) -> bool:
        return position + _CUT_OFF_CHARS >= len(self._text)

    def _read_more(self) -> bool:
        """As much again as is held, so that a long value is parsed only a few times."""
        if not (more := self._file.read(max(_BLOCK_CHARS, len(self._text) - self._sound_to))):
            return False
        self._lines_before += self._text.count("\n", 0, self._sound_to)
        self._text = self._text[self._sound_to :] + more
        self._at, self._sound_to = self._at - self._sound_to, 0
        return True


@contextmanager
def opened(path: Path, encoding: str) -> Iterator[Cursor]:
    with path.open(encoding=encoding) as file:
        yield Cursor(file)


def array_lines(path: Path, encoding: str, under: KeyPath = ()) -> Iterator[str]:
    """The entries of one array, each as the line that JSON Lines would have."""
    with opened(path, encoding) as cursor:
        for _, written in _entries_under(cursor, under):
            yield _LINE_BREAK.sub(" ", written) if "\n" in written else written
        if cursor.peek():
            raise cursor.damaged()


def _entries_under(cursor: Cursor, under: KeyPath) -> Iterator[tuple[Any, str]]:
    if not under:
        yield from cursor.entries()
        return
    for key in cursor.members():
        if key == under[0]:
            yield from _entries_under(cursor, under[1:])
        else:
            cursor.skip()
