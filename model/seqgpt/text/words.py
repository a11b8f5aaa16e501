"""Where a value may begin and end."""

import re
import unicodedata

# Scripts written without spaces: Thai, Lao, Myanmar, Khmer, kana, Han. Korean is spaced, but its
# particles attach to the name before them.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\uf900-\ufaff\U00020000-\U0003ffff]"
)
_JOINER = "\u200d"
_SKIN_TONES = range(0x1F3FB, 0x1F400)


def is_boundary(text: str, at: int) -> bool:
    """Whether a cut before `text[at]` leaves words, decimals and emoji whole."""
    if at <= 0 or at >= len(text):
        return True
    before, after = text[at - 1], text[at]
    if _JOINER in (before, after) or _is_mark(after) or ord(after) in _SKIN_TONES:
        return False
    if (before == "." and _is_decimal_point(text, at - 1)) or _is_decimal_point(text, at):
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


def _is_decimal_point(text: str, at: int) -> bool:
    return text[at] == "." and at > 0 and text[at - 1].isdigit() and text[at + 1 : at + 2].isdigit()
