"""What the tagger sees of a word besides its vector: its spelling, its neighbours and its place."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any

from sklearn.feature_extraction import FeatureHasher

from seqgpt.values.types import ValueType, read_value
from seqgpt_webui.learning.fields.document import Document

# Features are hashed, so a lesson holds none of anybody's words.
WIDTH = 2**20
_HASHER = FeatureHasher(WIDTH, input_type="string", alternate_sign=False)
_TYPES: tuple[ValueType, ...] = ("money", "date")
# A figure is told by the words before it, which may stand on the line above.
_CUES_BEFORE, _CUES_AFTER, _CUE_REACH = 5, 3, 25
_LINE_BANDS = 6


def features_of(document: Document, locale: str) -> Any:
    """A sparse matrix, [words, WIDTH]."""
    described = [*_spellings(document)]
    for features, more in zip(described, _layout(document), strict=False):
        features += more
    for at, feature in _types(document, locale):
        described[at].append(feature)
    return _HASHER.transform(described)


def _spellings(document: Document) -> Iterator[list[str]]:
    words = ["^", "^", *map(_plain, document.written), "$", "$"]
    shapes = ["^", "^", *map(_shape, document.written), "$", "$"]
    for at in range(2, len(words) - 2):
        word, shape = words[at], shapes[at]
        yield [
            f"word {word}",
            f"shape {shape}",
            f"begins {word[:3]}",
            f"ends {word[-3:]}",
            f"ends short {word[-2:]}",
            *(f"word {step} {words[at + step]}" for step in (-2, -1, 1, 2)),
            *(f"shape {step} {shapes[at + step]}" for step in (-1, 1)),
            f"after {words[at - 1]} {word}",
            f"before {word} {words[at + 1]}",
            f"shape after {shapes[at - 1]} {shape}",
            f"shape before {shape} {shapes[at + 1]}",
        ]


def _layout(document: Document) -> Iterator[list[str]]:
    """Nothing for a text of one line."""
    text, written = document.tidy.text, document.written
    breaks = ("\n" in text[before[1] : after[0]] for before, after in pairwise(document.words))
    lines = list(accumulate(breaks, initial=0))
    copies = Counter(written)
    for at, word in enumerate(written if lines[-1] else ()):
        line = lines[at]
        features = [
            f"opens a line {at == 0 or lines[at - 1] < line}",
            f"closes a line {at == len(lines) - 1 or lines[at + 1] > line}",
            f"line {min(line, 5)}",
            f"band {line * _LINE_BANDS // (lines[-1] + 1)}",
            f"copies {min(copies[word], 4)}",
        ]
        if any(map(str.isdigit, word)):
            for side, reach, count in (
                ("cue before", range(at - 1, max(-1, at - _CUE_REACH), -1), _CUES_BEFORE),
                ("cue after", range(at + 1, min(len(lines), at + _CUE_REACH)), _CUES_AFTER),
            ):
                cues = [near for near in reach if written[near].isalpha()][:count]
                features += (
                    f"{side} {_plain(written[n])}" for n in cues if lines[n] == lines[cues[0]]
                )
        yield features


def _types(document: Document, locale: str) -> Iterator[tuple[int, str]]:
    """Which words are a date or an amount, and how an amount stands among the others."""
    amounts: dict[range, float] = {}
    for kind in _TYPES:
        for place in document.places(kind, locale):
            first, last = document.run_over(place.start, place.end)
            yield from ((at, f"{kind} {at == first} {at == last}") for at in range(first, last + 1))
            value = read_value(kind, document.tidy.text[place.start : place.end], locale).value
            if isinstance(value, int | float):
                amounts[range(first, last + 1)] = value
    copies = Counter(amounts.values())
    ranks = {value: rank for rank, value in enumerate(sorted(copies, reverse=True))}
    for words, value in amounts.items():
        for at in words:
            yield at, f"amount's rank {min(ranks[value], 4)}"
            yield at, f"amount's copies {min(copies[value], 4)}"


@lru_cache(maxsize=50_000)
def _plain(word: str) -> str:
    return re.sub(r"\d", "0", word.casefold())


@lru_cache(maxsize=50_000)
def _shape(word: str) -> str:
    """`Oslo` is `Aaa`, and `9.00` is `0.00`."""
    return re.sub(r"(.)\1\1+", r"\1\1", "".join(map(_kind_of, word)))


def _kind_of(char: str) -> str:
    if char.isdigit():
        return "0"
    if char.isalpha():
        return "A" if char.isupper() else "a" if char.islower() else "H"
    return char
