"""Boxes to tick that are only drawn or printed, as in a form that was printed to a PDF."""

import ctypes
import math
from contextlib import closing
from typing import Literal

import pypdfium2
from pypdfium2 import raw

from seqgpt_webui.files.pdf.annotations import Entry
from seqgpt_webui.files.pdf.geometry import Rect
from seqgpt_webui.files.pdf.glyphs import Glyph
from seqgpt_webui.files.word.symbols import TICKED, UNTICKED

# More than this are a chart's dots.
_MOST_BOXES = 400
_MARKS = frozenset("xX×✓✔✕✖✗✘√●•")
_PRINTED_BOXES = frozenset("☐□❏❑")
# A box is drawn this many pixels wide, and judged by the disc in its middle.
_SIDE = 24
_INSIDE = [
    row * _SIDE + column
    for row in range(_SIDE)
    for column in range(_SIDE)
    if math.dist((row + 0.5, column + 0.5), (_SIDE / 2, _SIDE / 2)) < _SIDE / 3
]
# In levels of grey, of 255.
_CONTRAST = 40

# What is `filled` may as well be an icon, a bullet or the key of a chart.
_Look = Literal["empty", "ticked", "filled"]


def with_printed_boxes_ticked(glyphs: list[Glyph], entries: list[Entry]) -> list[Glyph]:
    """A box that is a character gives way to the field or the mark that lies on it."""
    boxes = [glyph for glyph in glyphs if glyph.text in _PRINTED_BOXES and glyph.direction == 0]
    if not 0 < len(boxes) <= _MOST_BOXES:
        return glyphs
    marks, covered = [glyph for glyph in glyphs if glyph.text in _MARKS], set()
    for box in boxes:
        place = Rect(
            box.left, box.baseline - 0.2 * box.size, box.right, box.baseline + 0.8 * box.size
        )
        if any(place.within(entry.box).area > place.area / 3 for entry in entries):
            covered.add(id(box))
        elif on_it := [id(mark) for mark in marks if _is_inside(mark, place)]:
            box.text = TICKED
            covered.update(on_it)
    return [glyph for glyph in glyphs if id(glyph) not in covered]


def read_ticks(
    page: pypdfium2.PdfPage, shapes: list[Rect], glyphs: list[Glyph], entries: list[Entry]
) -> tuple[list[Glyph], list[Entry]]:
    """The glyphs without those that tick a box, and an entry for each box."""
    if not 0 < len(shapes) <= _MOST_BOXES:
        return glyphs, []
    looks: dict[Rect, _Look] = {}
    marks: set[int] = set()
    for box in _free_standing(shapes, [entry.box for entry in entries]):
        level = [glyph for glyph in glyphs if _is_level(glyph, box)]
        inside = [glyph for glyph in level if _is_inside(glyph, box)]
        is_labelled = len(level) > len(inside) and all(glyph.text in _MARKS for glyph in inside)
        if is_labelled and (look := _look(page, box)):
            looks[box] = "ticked" if inside else look
            marks.update(map(id, inside))
    has_empty = "empty" in looks.values()
    ticks = [
        Entry(UNTICKED if look == "empty" else TICKED, box, starts_at_top=False)
        for box, look in looks.items()
        if look != "filled" or has_empty
    ]
    return [glyph for glyph in glyphs if id(glyph) not in marks], ticks


def _free_standing(shapes: list[Rect], taken: list[Rect]) -> list[Rect]:
    """One for each place, and none of those in a grid or under a form's own field."""
    boxes: list[Rect] = []
    for shape in sorted(shapes, key=lambda shape: -shape.area):
        if all(shape.within(other).area < shape.area / 2 for other in boxes):
            boxes.append(shape)

    def stands_free(box: Rect) -> bool:
        wider = box._replace(left=box.left - 2, right=box.right + 2)
        is_in_grid = any(wider.within(other).area > 2 and _is_beside(box, other) for other in boxes)
        return not is_in_grid and all(box.within(other).area < box.area / 4 for other in taken)

    return list(filter(stands_free, boxes))


def _is_beside(box: Rect, other: Rect) -> bool:
    return other is not box and abs(box.top - other.top) < 2


def _is_level(glyph: Glyph, box: Rect) -> bool:
    x, y = glyph.origin
    if glyph.direction % 180:
        return box.left - glyph.size / 2 < x < box.right + glyph.size / 2
    return box.bottom - glyph.size / 2 < y < box.top


def _is_inside(glyph: Glyph, box: Rect) -> bool:
    middle = (glyph.left + glyph.right) / 2, glyph.baseline + 0.3 * glyph.size
    return box.upright(glyph.direction).holds(*middle)


def _look(page: pypdfium2.PdfPage, box: Rect) -> _Look | None:
    pixels = _pixels(page, box)
    inside = sorted(pixels[at] for at in _INSIDE)
    across, down = pixels[_SIDE * _SIDE // 2 :][:_SIDE], pixels[_SIDE // 2 :: _SIDE]
    sides = (across[:4], across[-4:], down[:4], down[-4:])
    paper = max(inside[-1], 200)
    if any(min(side) > paper - _CONTRAST for side in sides):
        return None
    if inside[2] > paper - _CONTRAST:
        return "empty"
    is_square = min(pixels[row * _SIDE + row] for row in range(3)) < paper - _CONTRAST
    return "ticked" if is_square and inside[len(inside) * 2 // 3] > paper - _CONTRAST else "filled"


def _pixels(page: pypdfium2.PdfPage, box: Rect) -> bytes:
    """The box as it looks, row by row, in grey."""
    scale = _SIDE / max(box.right - box.left, box.top - box.bottom)
    width, height = (round(length * scale) for length in page.get_size())
    x, y = ctypes.c_int(), ctypes.c_int()
    middle = (box.left + box.right) / 2, (box.bottom + box.top) / 2
    raw.FPDF_PageToDevice(page, 0, 0, width, height, 0, *middle, x, y)
    with closing(pypdfium2.PdfBitmap.new_native(_SIDE, _SIDE, raw.FPDFBitmap_Gray)) as bitmap:
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, _SIDE, _SIDE)
        left, top = _SIDE // 2 - x.value, _SIDE // 2 - y.value
        raw.FPDF_RenderPageBitmap(bitmap, page, left, top, width, height, 0, 0)
        return bytes(bitmap.buffer)
