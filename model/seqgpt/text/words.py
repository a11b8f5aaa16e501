"""Where a value may begin and end."""

import re
import unicodedata
from itertools import pairwise

# Scripts written without spaces: Thai, Lao, Myanmar, Khmer, kana, Han. Korean is spaced, but its
# particles attach to the name before them.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\uf900-\ufaff\U00020000-\U0003ffff]"
)
# Beside a mark between digits, as in 5,000, 1 250, 1/3 or 3:15, or beside the apostrophe of don't
# and O'Brien. But a name stands free in Anna's, and a word in l'Italie.
_INSIDE = re.compile(
    r"(?<=\d)[.,:/'’]\d|(?<=\d[.,:/'’])\d"
    r"|(?<=\d)(?<!\d{4}) \d{3}\b|(?<=\d )(?<!\d{4} )\d{3}\b"
    r"|(?<=[A-Za-z])['’](?i:t)\b|(?<=\b[A-Za-z])['’](?!(?i:s|ll|d|re|ve|m)\b)[A-Za-zÀ-ž]"
    r"|(?<=[A-Za-zÀ-ž]['’])(?<!\b(?i:[cdjlmnst])['’])(?<!qu['’])(?<!ll['’])[A-Za-zÀ-ž]"
)
_JOINER = "\u200d"
_SKIN_TONES = range(0x1F3FB, 0x1F400)


def is_boundary(text: str, at: int) -> bool:
    """Whether a cut before `text[at]` leaves words, numbers and emoji whole."""
    if at <= 0 or at >= len(text):
        return True
    before, after = text[at - 1], text[at]
    if _JOINER in (before, after) or _is_mark(after) or ord(after) in _SKIN_TONES:
        return False
    if _INSIDE.match(text, at):
        return False
    follows_letter = _is_spaced(before) or (_is_mark(before) and _is_spaced(text[max(0, at - 2)]))
    return not (follows_letter and _is_spaced(after))


def is_unspaced(char: str) -> bool:
    """Whether no space stands beside it in running text. Korean has spaces between its words."""
    return char in "，、（）" or bool(_UNSPACED.match(char) and not "가" <= char <= "힣")


def _is_spaced(char: str) -> bool:
    return char.isalnum() and not _UNSPACED.match(char)


def _is_mark(char: str) -> bool:
    return unicodedata.category(char).startswith("M")


def word_places(text: str) -> list[tuple[int, int]]:
    """The start and end of each word, number, mark and Chinese character."""
    places: list[tuple[int, int]] = []
    for run in re.finditer(r"\S+", text):
        start, end = run.span()
        is_plain = run[0].isascii() and run[0].isalnum()
        cuts = [] if is_plain else [at for at in range(start + 1, end) if is_boundary(text, at)]
        places += pairwise([start, *cuts, end])
    return places
