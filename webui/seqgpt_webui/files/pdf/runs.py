"""Glyphs into runs: words that follow each other on one line, in one size."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from seqgpt_webui.files.arrangement_lines import CELL_GAP, UNSPACED
from seqgpt_webui.files.pdf.glyphs import Glyph

# In sizes of the font.
_NARROWEST_SPACE = 0.14
_WIDEST_SPACE_IN_NUMBER = 0.4
_SHIFTED = 0.15
# How many in a row make a line to write on, or one that leads the eye to the next cell.
_LEADERS = {"_": 3, "＿": 2, ".": 5, "·": 5, "…": 3}
# TeX draws an accent and then its letter.
_ACCENTS = dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        strict=True,
    )
)


@dataclass(slots=True)
class Run:
    text: str
    left: float
    right: float
    baseline: float
    size: float


def runs_of(glyphs: list[Glyph]) -> Iterator[Run]:
    """The glyphs are of one direction."""
    stretch: list[Glyph] = []
    for glyph in _without_leaders(glyphs):
        if stretch and _takes_accent(stretch[-1], glyph):
            accent = stretch.pop()
            letter = glyph.text.replace("ı", "i")
            glyph.text = unicodedata.normalize("NFC", letter + _ACCENTS[accent.text])
            glyph.follows_space = accent.follows_space
        if stretch and not _follows(stretch, glyph):
            yield from _runs_in(stretch)
            stretch = []
        stretch.append(glyph)
    if stretch:
        yield from _runs_in(stretch)


def _without_leaders(glyphs: list[Glyph]) -> Iterator[Glyph]:
    """What is written on such a line would be parted from its label, or start with its dots."""
    for (text, _), group in groupby(glyphs, lambda glyph: (glyph.text, round(glyph.baseline))):
        repeated = list(group)
        if text not in _LEADERS or len(repeated) < _LEADERS[text]:
            yield from repeated


def _takes_accent(accent: Glyph, glyph: Glyph) -> bool:
    if accent.text not in _ACCENTS or abs(accent.baseline - glyph.baseline) > glyph.size / 2:
        return False
    return glyph.left < (accent.left + accent.right) / 2 < glyph.right and glyph.text.isalpha()


def _follows(stretch: list[Glyph], glyph: Glyph) -> bool:
    before = stretch[-1]
    if abs(glyph.baseline - before.baseline) > _SHIFTED * before.size:
        return False
    if abs(glyph.size - before.size) > 0.1 * before.size:
        return False
    if glyph.left < before.left - 0.3 * before.size and not _is_right_to_left(before, glyph):
        return False
    gap = _gap(before, glyph)
    if gap >= CELL_GAP and len(stretch) > 3:
        # Between spaced-out letters, a space is spaced out on both of its sides.
        gap -= 2 * max(0, min(_gap(*pair) for pair in pairwise(stretch[-4:])))
    return gap < CELL_GAP


def _is_right_to_left(*glyphs: Glyph) -> bool:
    return any(unicodedata.bidirectional(glyph.text[0]) in ("R", "AL") for glyph in glyphs)


def _gap(before: Glyph, glyph: Glyph) -> float:
    return max(glyph.left - before.right, before.left - glyph.right) / before.size


def _runs_in(stretch: list[Glyph]) -> Iterator[Run]:
    gaps = [_gap(before, glyph) for before, glyph in pairwise(stretch)]
    spacing = _letter_spacing(stretch, gaps)
    start, text = 0, stretch[0].text
    for at, (before, glyph) in enumerate(pairwise(stretch), 1):
        gap = gaps[at - 1] - spacing
        if _parts_two_numbers(before, glyph, gap):
            yield _run(text, stretch[start:at])
            start, text = at, ""
        elif _is_space(before, glyph, gap):
            text += " "
        text += glyph.text
    yield _run(text, stretch[start:])


def _letter_spacing(stretch: list[Glyph], gaps: list[float]) -> float:
    """The gap that is left after every letter of a spaced-out heading."""
    if len(gaps) < 3 or min(gaps) <= 0:
        return 0
    # Single digits in narrow cells look just the same.
    is_row = min(gaps) > 0.2 and sum(glyph.text.isalpha() for glyph in stretch) < 3
    return 0 if is_row else sorted(gaps)[len(gaps) // 2]


def _parts_two_numbers(before: Glyph, glyph: Glyph, gap: float) -> bool:
    """Narrow cells are no further apart than words, but each is drawn by itself."""
    if glyph.follows_space or not (before.text[-1].isdigit() and glyph.text[0].isdigit()):
        return False
    if before.stroke == glyph.stroke:
        return gap > _WIDEST_SPACE_IN_NUMBER
    return gap > _NARROWEST_SPACE or gap < -0.3


def _is_space(before: Glyph, glyph: Glyph, gap: float) -> bool:
    # A letter that leans into the space hides it. pdfium goes by the pen's advance, and sees it.
    may_lean = before.is_slanted or before.text[-1] == "f"
    is_apart = gap > _NARROWEST_SPACE or (glyph.follows_gap and may_lean)
    if not (is_apart or glyph.follows_space):
        return False
    unspaced = [bool(UNSPACED.match(text)) for text in (before.text[-1], glyph.text)]
    # Typesetters leave a little room between Chinese and digits or Latin letters.
    return not all(unspaced) and (glyph.follows_space or not any(unspaced) or gap > 0.4)


def _run(text: str, glyphs: list[Glyph]) -> Run:
    return Run(
        text,
        left=min(glyph.left for glyph in glyphs),
        right=max(glyph.right for glyph in glyphs),
        baseline=glyphs[len(glyphs) // 2].baseline,
        size=glyphs[0].size,
    )
