"""Which bytes an extraction answer may hold next.

A grammar is a table of rules. Each rule lists its alternatives: fixed bytes, a piece copied from
the text, or another rule. Working on bytes lets the model spell an answer with any tokens it likes.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from seqgpt.decoding.vocabulary import END, Tokens, Vocabulary
from seqgpt.text.windows import Window
from seqgpt.text.words import is_boundary

Stretches = Iterable[tuple[int, int]]

START = "start"
DONE = "done"

_VALUE_ENDS = b"\t\n\r"
_CLAUSE = re.compile("[^,.;!?，。；！？、\t\n\r]*")
_DRAFT_BYTES = 48


class WindowBytes:
    """A window's bytes, with the offsets at which a value may start and stop."""

    def __init__(self, text: str, window: Window, only: Stretches | None) -> None:
        """`only` has the pieces of the window's text that a value may be, if not all may."""
        pieces = list(only or ())
        firsts, ends = {start for start, _ in pieces}, {end for _, end in pieces}
        inside = {at for start, end in pieces for at in range(start, end)}
        barred: set[int] = set()
        self.data = window.text.encode()
        self.starts: list[int] = []
        self.stops: set[int] = set()
        offset = 0
        for at, char in enumerate(window.text, window.start):
            size = len(char.encode())
            own = at - window.start
            if only is not None and own not in inside:
                barred.add(offset)
            elif not char.isspace():
                if is_boundary(text, at) if only is None else own in firsts:
                    self.starts.append(offset)
                if is_boundary(text, at + 1) if only is None else own + 1 in ends:
                    self.stops.add(offset + size)
            offset += size
        # The bytes from which a stop can still be reached on their line. Any other, such as a space
        # before a line break or a word cut by the window's edge, would be a dead end.
        self.passable: set[int] = set()
        for offset in reversed(range(len(self.data))):
            leads_on = offset + 1 in self.stops or offset + 1 in self.passable
            if leads_on and self.data[offset] not in _VALUE_ENDS and offset not in barred:
                self.passable.add(offset)


class Match:
    """All the places in a source where the value written so far could be. Grown on demand."""

    def __init__(self, source: WindowBytes, offsets: list[int], *, is_empty: bool) -> None:
        self._source = source
        self._offsets = offsets
        self.is_empty = is_empty
        self.may_stop = not is_empty and not source.stops.isdisjoint(offsets)

    @classmethod
    def anywhere_in(cls, text: str, window: Window, only: Stretches | None = None) -> "Match":
        source = WindowBytes(text, window, only)
        return cls(source, source.starts, is_empty=True)

    @cached_property
    def children(self) -> dict[bytes, "Match"]:
        data = self._source.data
        following = defaultdict(list)
        for offset in self._offsets:
            if offset in self._source.passable:
                following[data[offset : offset + 1]].append(offset + 1)
        return {byte: Match(self._source, at, is_empty=False) for byte, at in following.items()}

    def rest_of_clause(self) -> bytes:
        """What follows the first of these places, up to the next punctuation."""
        ahead = self._source.data[self._offsets[0] :][:_DRAFT_BYTES]
        clause = _CLAUSE.findall(ahead.decode(errors="surrogateescape"))[0]
        return str(clause).rstrip().encode(errors="surrogateescape")


class Fixed(NamedTuple):
    data: bytes
    then: str
    # An answer that ends in its place leaves that field out.
    begins_a_field: bool = False


class Copy(NamedTuple):
    match: Match
    then: str


Node = Fixed | Copy
Rules = Mapping[str, Sequence[Node | str]]
# Every way to read the answer so far, the most usual first. Empty once the answer has ended.
Readings = tuple[Node, ...]

FINISH = Fixed(END, DONE)


class Grammar:
    def __init__(self, rules: Rules, vocabulary: Vocabulary) -> None:
        self._rules = rules
        self._vocabulary = vocabulary
        self._expanded: dict[str, Readings] = {DONE: ()}
        self._allowed: dict[Node, list[int]] = {}
        self.start = self.expand(START)

    def expand(self, rule: str) -> Readings:
        if rule not in self._expanded:
            self._expanded[rule] = tuple(
                node
                for option in self._rules[rule]
                for node in (self.expand(option) if isinstance(option, str) else (option,))
            )
        return self._expanded[rule]

    def after(self, state: Readings, token: int) -> Readings:
        for byte in self._vocabulary.spell([token]):
            following = (node for old in state for node in self._step(old, bytes([byte])))
            state = tuple(dict.fromkeys(following))
        return state

    def allowed(self, state: Readings) -> Tokens:
        """Every token whose bytes keep the answer valid."""
        for node in state:
            if node not in self._allowed:
                self._allowed[node] = self._search(node)
        return tuple(dict.fromkeys(token for node in state for token in self._allowed[node]))

    def _search(self, start: Node) -> list[int]:
        tokens: list[int] = []
        stack = [(b"", start)]
        while stack:
            spelled, node = stack.pop()
            for byte in self._next_bytes(node):
                if (exact := self._vocabulary.lookup(spelled + byte)) is not None:
                    tokens += exact
                    stack += [(spelled + byte, following) for following in self._step(node, byte)]
        return tokens

    def _next_bytes(self, node: Node) -> Iterator[bytes]:
        return iter([node.data[:1]] if isinstance(node, Fixed) else node.match.children)

    def _step(self, node: Node, byte: bytes) -> Readings:
        if isinstance(node, Fixed):
            if node.data[:1] != byte:
                return ()
            rest = node.data[1:]
            return (Fixed(rest, node.then),) if rest else self.expand(node.then)
        if (match := node.match.children.get(byte)) is None:
            return ()
        return (Copy(match, node.then), *(self.expand(node.then) if match.may_stop else ()))
