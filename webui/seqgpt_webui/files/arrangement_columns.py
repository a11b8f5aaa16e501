"""Columns of prose are read one after the other. Anything else is read across, as a table is."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain, groupby, pairwise
from statistics import median
from typing import NamedTuple

from seqgpt_webui.files.arrangement_lines import CELL_GAP, Box, Line, lines_of, separators
from seqgpt_webui.files.content import CELL_BREAK

_FEWEST_LINES = 3
# In heights of the text.
_NARROWEST_COLUMN = 7
_BLANK_LINE = 1.0
# These keep the work linear on a page that is all gaps.
_DEEPEST_NESTING = 3
_TRIES_FOR_A_LINE = 8
_HANGING_MARK = re.compile(r"\W|[(\[]?(\d{1,3}(\.\d{1,2})*|[a-zA-Z]|[ivx]+)[.)\]]?")
_PUNCTUATION = re.compile("[，。；、,.;]")


class _Gutter(NamedTuple):
    """White space that runs down the page from the line `start`."""

    left: float
    right: float
    start: int


class _Cell(NamedTuple):
    text: str
    left: float
    right: float


def in_reading_order(boxes: list[Box], depth: int = 0) -> list[list[Line]]:
    """The page's parts, each with its lines."""
    lines = lines_of(boxes)
    if len(lines) < _FEWEST_LINES or depth == _DEEPEST_NESTING:
        return [lines]
    height = median(box.height for box in boxes)
    parts, done = [], 0
    for band, columns in _bands_in_columns(lines, height):
        parts.append(lines[done : band.start])
        for column in columns:
            parts += in_reading_order(column, depth + 1)
        done = band.stop
    return [*parts, lines[done:]]


def _bands_in_columns(lines: list[Line], height: float) -> list[tuple[range, list[list[Box]]]]:
    """The stretches of lines that are set in columns, from the top, each with its columns."""
    found, taken = [], set[int]()
    tries_left = _TRIES_FOR_A_LINE * len(lines)
    beside_gutters = set(_beside_gutters(lines, CELL_GAP * height))
    for stretch in sorted(beside_gutters, key=lambda stretch: (-len(stretch), stretch.start)):
        if len(stretch) < _FEWEST_LINES or tries_left < 0:
            break
        if not taken.isdisjoint(stretch):
            continue
        tries_left -= len(stretch)
        for band in _without_rows(lines, stretch, height):
            if columns := _columns(lines[band.start : band.stop], height):
                found.append((band, columns))
                taken.update(band)
    return sorted(found, key=lambda entry: entry[0].start)


def _beside_gutters(lines: list[Line], width: float) -> Iterator[range]:
    """For each gutter with text on both sides, the lines that it runs past."""
    gutters: list[_Gutter] = []
    for number, line in enumerate(lines):
        going_on, continued, first = [], set(), 0
        for left, right in _spaces(line, width):
            while first < len(gutters) and gutters[first].right <= left:
                first += 1
            inside, at = [], first
            while at < len(gutters) and gutters[at].left < right:
                old = gutters[at]
                narrowed = _Gutter(max(left, old.left), min(right, old.right), old.start)
                if narrowed.right - narrowed.left >= width:
                    inside.append(narrowed)
                    continued.add(old)
                at += 1
            going_on += inside or [_Gutter(left, right, number)]
        ended = (gutter for gutter in gutters if gutter not in continued)
        yield from (_stretch(gutter, lines, number) for gutter in ended if _is_inner(gutter))
        gutters = going_on
    yield from (_stretch(gutter, lines, len(lines)) for gutter in gutters if _is_inner(gutter))


def _stretch(gutter: _Gutter, lines: list[Line], stop: int) -> range:
    """A gutter is noticed late where the first column starts lower than the next."""
    start = gutter.start
    while start > 0 and lines[start - 1][0].left >= gutter.right:
        start -= 1
    return range(start, stop)


def _is_inner(gutter: _Gutter) -> bool:
    return math.isfinite(gutter.right - gutter.left)


def _spaces(line: Line, width: float) -> Iterator[tuple[float, float]]:
    reached = -math.inf
    for box in line:
        if box.left - reached >= width:
            yield reached, box.left
        reached = max(reached, box.right)
    yield reached, math.inf


def _without_rows(lines: list[Line], stretch: range, height: float) -> Iterator[range]:
    """Leaves out running heads, page numbers and tables that happen to spare the gutter."""
    cuts = [
        number
        for number in stretch[1:]
        if min(box.top for box in lines[number]) - max(box.bottom for box in lines[number - 1])
        > _BLANK_LINE * height
    ]
    blocks = [range(*ends) for ends in pairwise([stretch.start, *cuts, stretch.stop])]
    wordy = {n for n in stretch if any(_is_wordy(cell, height) for cell in _cells(lines[n]))}

    def is_in_columns(block: range) -> bool:
        if len(block) == 1:
            return block not in (blocks[0], blocks[-1])
        return not wordy.isdisjoint(block)

    for is_kept, group in groupby(blocks, is_in_columns):
        kept = list(chain(*group))
        if is_kept and not wordy.isdisjoint(kept):
            stop = max(wordy.intersection(kept)) + 1
            if stop <= kept[-1] and any(map(_ends_paragraph, _cells(lines[stop]))):
                stop += 1
            yield range(kept[0], stop)


def _columns(lines: list[Line], height: float) -> list[list[Box]]:
    """None unless all are prose: a single column of amounts makes it a table."""
    strips = _strips(lines, CELL_GAP * height)
    if len(strips) < 2:
        return []
    *first, last = [[_main_cell(line) for line in lines_of(strip)] for strip in strips]
    if not all(_is_prose(cells, height) for cells in first):
        return []
    if _is_prose(last, height) or _is_end_of_prose(last, first[-1], height):
        return _row_by_row(strips, height)
    return []


def _row_by_row(strips: list[list[Box]], height: float) -> list[list[Box]]:
    """A table of paragraphs shows itself where one cell ends early, and waits for the next row."""
    starts = [list(_paragraph_starts(strip, height)) for strip in strips]
    cuts, waits = [], 0
    for top, gap in starts[0]:
        gaps = [gap]
        for others in starts[1:]:
            at = bisect_left(others, (top - height / 2, 0))
            gaps += [wide for start, wide in others[at : at + 1] if start < top + height / 2]
        if len(gaps) == len(strips):
            cuts.append(top)
            waits += max(gaps) - min(gaps) > 1.5 * height
    if not waits or 2 * len(cuts) <= max(map(len, starts)):
        return strips
    cells: list[list[Box]] = [[] for _ in range(len(strips) * (len(cuts) + 1))]
    for number, strip in enumerate(strips):
        for box in strip:
            cells[len(strips) * bisect_left(cuts, box.bottom - height / 4) + number].append(box)
    return cells


def _paragraph_starts(strip: list[Box], height: float) -> Iterator[tuple[float, float]]:
    """The top of each but the first, and the white space above it."""
    lines = lines_of(strip)
    gaps = [line[0].top - above[0].bottom for above, line in pairwise(lines)]
    usual = median(gaps) if gaps else 0
    for line, gap in zip(lines[1:], gaps, strict=True):
        if gap > usual + 0.3 * height and not line[0].text[0].islower():
            yield line[0].top, gap


def _strips(lines: list[Line], width: float) -> list[list[Box]]:
    """The boxes between gutters. Numbers that hang before their clauses stay with them."""
    strips: list[list[Box]] = []
    reached = -math.inf
    for box in sorted(chain(*lines), key=lambda box: box.left):
        if box.left - reached >= width and not (strips and _are_marks(strips[-1])):
            strips.append([])
        strips[-1].append(box)
        reached = max(reached, box.right)
    return strips


def _are_marks(strip: list[Box]) -> bool:
    return all(_HANGING_MARK.fullmatch(box.text) for box in strip)


def _cells(line: Line) -> list[_Cell]:
    between = separators(line, is_exact=False)
    cuts = [at for at, separator in enumerate(between, 1) if separator == CELL_BREAK]
    groups = [line[start:stop] for start, stop in pairwise([0, *cuts, len(line)])]
    return [
        _Cell(" ".join(box.text for box in group), group[0].left, group[-1].right)
        for group in groups
    ]


def _main_cell(line: Line) -> _Cell:
    cells = _cells(line)
    return cells[1] if len(cells) > 1 and _HANGING_MARK.fullmatch(cells[0].text) else cells[0]


def _is_wordy(cell: _Cell, height: float) -> bool:
    is_wide = cell.right - cell.left >= _NARROWEST_COLUMN * height
    return is_wide and 2 * sum(map(str.isalpha, cell.text)) > len(cell.text)


def _goes_on(cell: _Cell) -> bool:
    """True when it can continue a sentence, as any line can in a script without capitals."""
    return cell.text[0].isalpha() and not cell.text[0].isupper()


def _ends_paragraph(cell: _Cell) -> bool:
    return cell.text[0].islower() or cell.text.endswith((".", "。"))


def _is_prose(cells: list[_Cell], height: float) -> bool:
    """True when many lines fill the column, and their sentences go on in the next."""
    wordy = [cell for cell in cells if _is_wordy(cell, height)]
    if len(wordy) < 2:
        return False
    edge = sorted(cell.right for cell in wordy)[len(wordy) * 3 // 4]
    has_capitals = 2 * sum(cell.text.lower() != cell.text.upper() for cell in wordy) > len(wordy)
    has_capitals &= any(cell.text[0].islower() for cell in wordy)
    if not has_capitals and 4 * sum(bool(_PUNCTUATION.search(c.text)) for c in wordy) < len(wordy):
        return False
    # Chinese breaks at any character, so its lines are full. Words leave a ragged edge.
    slack = (5 if has_capitals else 2) * height
    wrapped = sum(
        _is_wordy(cell, height) and cell.right > edge - slack and _goes_on(below)
        for cell, below in pairwise(cells)
    )
    return wrapped >= max(2, 0.3 * len(cells))


def _is_end_of_prose(last: list[_Cell], before: list[_Cell], height: float) -> bool:
    """A text's last column may be too short to tell by itself."""
    if 2 * len(last) > len(before) or not _is_wordy(last[0], height):
        return False
    return any(cell.text[0].islower() for cell in last[:2]) or last[-1].text.endswith("。")
