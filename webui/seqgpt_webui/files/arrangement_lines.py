"""Boxes of text into lines, and what stands between two neighbours on a line."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from seqgpt_webui.files.content import CELL_BREAK

# Chinese and Japanese, with their punctuation, are written without spaces.
UNSPACED = re.compile("[\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uff65\U00020000-\U0003ffff]")
# Gaps are in heights of the text. A space is about a quarter of one.
CELL_GAP = 0.75
TOUCHING_GAP = 0.12
_WIDEST_SPACE = 4
_WIDEST_PAUSE = 1.5
_BULLETS = frozenset("•◦▪■●○·☒☐☑")
_LIST_NUMBER = re.compile(r"\(?(\d{1,2}|[a-z]|[ivx]+)[.)]")
_ENDS_IN_NUMBER = re.compile(r"\d[.,]?$")
_STARTS_WITH_NUMBER = re.compile(r"[-−+.,]?\d")


@dataclass(frozen=True, slots=True)
class Box:
    """A piece on the levelled page, and its place among the pieces that were given."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    index: int

    @property
    def height(self) -> float:
        return self.bottom - self.top


# From left to right.
Line = list[Box]


def lines_of(boxes: Iterable[Box]) -> list[Line]:
    lines: list[Line] = []
    # A line is measured by its lowest box, or a tall one would gather the lines beside it.
    lowest = None
    for box in sorted(boxes, key=lambda box: (box.top + box.bottom, box.left)):
        if lowest and shared_height(lowest, box) > 0.55:
            lines[-1].append(box)
            lowest = box if box.height < lowest.height else lowest
        else:
            lines.append([box])
            lowest = box
    return [sorted(line, key=lambda box: box.left) for line in lines]


def shared_height(one: Box, other: Box) -> float:
    """How much of the lower box is level with the other."""
    shared = min(one.bottom, other.bottom) - max(one.top, other.top)
    return shared / min(one.height, other.height)


def with_centred_cells(lines: list[Line], least_shared: float) -> list[Line]:
    """A cell that is centred beside one of two lines goes with the first of them."""
    merged = lines[:1]
    for above, line in pairwise(lines):
        if merged[-1] is above and shared_height(above[0], line[0]) > least_shared:
            both = sorted(above + line, key=lambda box: box.left)
            if all(one.right <= other.left for one, other in pairwise(both)):
                merged[-1] = both
                continue
        merged.append(line)
    return merged


def separators(line: Line, *, is_exact: bool) -> list[str]:
    """What stands between each box and the next."""
    gaps = [
        (other.left - one.right) / min(one.height, other.height) for one, other in pairwise(line)
    ]
    found = [
        _separator(one.text, other.text, gap, cell_gap, is_exact)
        for (one, other), gap, cell_gap in zip(
            pairwise(line), gaps, _cell_gaps(line, gaps), strict=True
        )
    ]
    if gaps and gaps[0] < _WIDEST_SPACE and _opens_list_item(line):
        found[0] = found[0] and " "
    return found


def is_right_to_left(line: Line) -> bool:
    kinds = [unicodedata.bidirectional(box.text[len(box.text) // 2]) for box in line]
    return kinds.count("R") + kinds.count("AL") > kinds.count("L")


def _separator(before: str, after: str, gap: float, cell_gap: float, is_exact: bool) -> str:
    if is_exact and abs(gap) < TOUCHING_GAP:
        return ""
    if gap < _WIDEST_PAUSE and _is_pause(before, after):
        return " "
    if gap >= cell_gap or (
        _ENDS_IN_NUMBER.search(before[-2:]) and _STARTS_WITH_NUMBER.match(after)
    ):
        return CELL_BREAK
    return "" if UNSPACED.match(before[-1]) and UNSPACED.match(after) else " "


def _is_pause(before: str, after: str) -> bool:
    """Typists and TeX leave more room after a sentence."""
    is_after_stop = before[-1] in ".,;?!" and before[-2:-1].isalpha() and after[0].isalpha()
    return is_after_stop and before.count(" ") + after.count(" ") >= 6


def _cell_gaps(line: Line, gaps: list[float]) -> Iterator[float]:
    """How wide each gap must be to part two cells.

    Justifying widens all the spaces of a sentence alike, whereas the gaps of a table differ.
    """
    start = 0
    for stop in range(1, len(gaps) + 1):
        if stop < len(gaps) and math.isclose(gaps[stop], gaps[start], rel_tol=0.1):
            continue
        words = line[start : stop + 1]
        is_sentence = 2 * sum(box.text[0].islower() for box in words) > len(words) > 2
        yield from [_WIDEST_SPACE if is_sentence else CELL_GAP] * (stop - start)
        start = stop


def _opens_list_item(line: Line) -> bool:
    mark, item = line[0].text, line[1].text
    return mark in _BULLETS or (bool(_LIST_NUMBER.fullmatch(mark)) and item[0].isalpha())
