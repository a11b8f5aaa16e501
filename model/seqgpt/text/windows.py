"""Split a long text into overlapping windows that keep their offsets."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from seqgpt.text.words import is_boundary

_CLOSERS = "\"'”’）)」』》"
_SENTENCE_END = re.compile(
    rf"(?:[。！？；…]++[{_CLOSERS}]*+|(?<![.!?])[.!?]++[{_CLOSERS}]*+(?=\s|[\u4e00-\u9fff])|\n)\s*"
)
# The first kind leads on to something. The second may close a sentence, and so may an initial.
_ABBREVIATION = re.compile(
    r"(?<![A-Za-z])(?:(?P<leading>Mr|Mrs|Ms|Dr|Prof|Mt|Fig|vs|cf|e\.g|i\.e)"
    r"|(?P<closing>[ap]\.m|[AP]\.M|Sr|Jr|No|Inc|Ltd|Co|Corp|etc)|St|[A-Za-z])\Z"
)
_CAPITAL = re.compile("[\"'“‘(]?[A-Z]")
# After an initial, a name is likelier than a new sentence unless it is one of these.
_OPENER = re.compile(
    r"(?:A|An|The|This|That|These|Those|There|Then|I|You|He|She|It|We|They|My|Our|Your|Please|But|"
    r"And|If|In|On|At|So|Do|Is|Are|Can|What|Why|How|When|Where|Who|Thanks?|However|Now)\b(?!\.)"
)
_OVERLAP_SHARE = 0.125
_LONGEST_WORD_CHARS = 40


@dataclass(frozen=True)
class Window:
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def sentence_starts(text: str) -> list[int]:
    """The offset of every sentence but the first. `3.5` and `e.g.` end none."""
    starts = []
    for match in _SENTENCE_END.finditer(text):
        at = match.start()
        is_full_stop = match.group().strip() == "." and "\n" not in match.group()
        if is_full_stop and (short := _ABBREVIATION.search(text, max(0, at - 5), at)):
            opening = _CAPITAL if short["closing"] else _OPENER
            if short["leading"] or not opening.match(text, match.end()):
                continue
        if match.end() < len(text):
            starts.append(match.end())
    return starts


def split_windows(text: str, token_starts: Sequence[int], max_tokens: int) -> list[Window]:
    """Windows of at most `max_tokens` that cover `text`, cut at sentence ends where there are any.

    `token_starts` is the offset of each of the text's tokens. Neighbours share up to an eighth
    of a window, so a value at a cut is whole in one of them.
    """
    if len(token_starts) <= max_tokens:
        return [Window(0, text)]
    sentences = sentence_starts(text)
    windows = []
    start = 0
    while (first := bisect_left(token_starts, start)) + max_tokens < len(token_starts):
        half = token_starts[first + max_tokens // 2]
        limit = max(token_starts[first + max_tokens], start + 1)
        in_reach = _between(sentences, max(half, start + 1), limit)
        end = in_reach[-1] if in_reach else word_start(text, limit, lowest=start + 1)
        windows.append(Window(start, text[start:end]))

        shared_from = max(first, bisect_left(token_starts, end) - int(max_tokens * _OVERLAP_SHARE))
        earliest = min(max(token_starts[shared_from], start + 1), end)
        shared = _between(sentences, earliest, end - 1)
        start = shared[0] if shared else word_start(text, earliest, lowest=start + 1)
    return [*windows, Window(start, text[start:])]


def _between(offsets: list[int], low: int, high: int) -> list[int]:
    return offsets[bisect_left(offsets, low) : bisect_right(offsets, high)]


def word_start(text: str, at: int, lowest: int) -> int:
    """The last place from `lowest` to `at` where a cut leaves words whole, or else `at`."""
    nearby = range(at, max(lowest, at - _LONGEST_WORD_CHARS) - 1, -1)
    return next((offset for offset in nearby if is_boundary(text, offset)), at)
