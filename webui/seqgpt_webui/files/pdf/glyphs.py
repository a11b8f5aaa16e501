"""The glyphs of a PDF's page, in the order in which pdfium gives them."""

import cmath
import ctypes
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from seqgpt_webui.files.arrangement_lines import UNSPACED
from seqgpt_webui.files.pdf.characters import UNKNOWN, character
from seqgpt_webui.files.pdf.drawings import objects_of
from seqgpt_webui.files.pdf.geometry import Rect, upright

# Text within this many degrees of a side of the page runs along it.
_SKEW_DEGREES = 5
# In sizes of the font. The narrowest letters stand further apart.
_OVERPRINT = 0.12
_DOWNWARDS = 270


@dataclass(slots=True)
class Glyph:
    text: str
    origin: tuple[float, float]
    direction: int
    # On the page turned upright for this direction.
    left: float
    right: float
    baseline: float
    size: float
    is_visible: bool
    # Whether it is tilted, so that `right` lies too far out.
    is_slanted: bool
    # The instruction that drew it.
    stroke: int
    # A space that is in the file, and one that pdfium infers.
    follows_space: bool
    follows_gap: bool


class _Style(NamedTuple):
    font: str
    size: float
    direction: int
    is_visible: bool
    is_slanted: bool


def text_layer(page: pypdfium2.PdfPage) -> pypdfium2.PdfTextPage:
    """pdfium passes over what leaves no ink: a lone space, or a character whose font is missing.

    An outline gives it a width, once moving it by nothing has had it measured again.
    """
    for drawn, place in objects_of(page, (raw.FPDF_PAGEOBJ_TEXT,)):
        if place.right - place.left < 0.01:
            raw.FPDFTextObj_SetTextRenderMode(drawn, raw.FPDF_TEXTRENDERMODE_STROKE)
            raw.FPDFPageObj_SetStrokeWidth(drawn, 0.1)
            raw.FPDFPageObj_Transform(drawn, 1, 0, 0, 1, 0, 0)
    return page.get_textpage()


def glyphs_of(layer: pypdfium2.PdfTextPage, bounds: Rect) -> list[Glyph]:
    glyphs = _printed_once(_with_true_sizes(list(_drawn(layer, bounds))))
    if _is_set_vertically(glyphs):
        for glyph in glyphs:
            if glyph.direction == 0 and UNSPACED.match(glyph.text):
                _turn_downwards(glyph)
    return glyphs


def _drawn(layer: pypdfium2.PdfTextPage, bounds: Rect) -> Iterator[Glyph]:
    handle, styles = layer.raw, dict[int, _Style]()
    x, y, box = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF()
    last: Glyph | None = None
    follows_space = follows_gap = False
    for index, code in _codes(layer):
        if code in (10, 13, 32) and raw.FPDFText_IsGenerated(handle, index):
            follows_gap = True
            continue
        drawn = raw.FPDFText_GetTextObject(handle, index)
        stroke = ctypes.addressof(drawn.contents) if drawn else 0
        if stroke not in styles:
            styles[stroke] = _style_at(handle, index, drawn)
        style = styles[stroke]
        text = character(code, style.font, not raw.FPDFText_HasUnicodeMapError(handle, index))
        if text in ("", " "):
            follows_space |= text == " "
            continue
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        place, origin = Rect(box.left, box.bottom, box.right, box.top), (x.value, y.value)
        if not _shows(place, bounds):
            continue
        left, baseline = upright(*origin, style.direction)
        right = place.upright(style.direction).right
        if last and last.stroke == stroke and last.origin == origin:  # as a ligature's letters are
            last.text += " " * follows_space + text
            last.right = max(last.right, right)
        else:
            last = Glyph(
                text=text,
                origin=origin,
                direction=style.direction,
                left=left,
                right=right,
                baseline=baseline,
                size=style.size,
                is_visible=style.is_visible,
                is_slanted=style.is_slanted,
                stroke=stroke,
                follows_space=follows_space,
                follows_gap=follows_gap,
            )
            yield last
        follows_space = follows_gap = False


def _codes(layer: pypdfium2.PdfTextPage) -> Iterator[tuple[int, int]]:
    """Each character's index and code point. pdfium gives the rarer ones in UTF-16's two halves."""
    units = [raw.FPDFText_GetUnicode(layer.raw, index) for index in range(layer.count_chars())]
    is_second_half = False
    for index, (unit, following) in enumerate(pairwise([*units, 0])):
        if is_second_half:
            is_second_half = False
        elif 0xD800 <= unit < 0xDC00 <= following < 0xE000:
            is_second_half = True
            yield index, 0x10000 + ((unit - 0xD800) << 10) + following - 0xDC00
        else:
            yield index, unit


def _shows(place: Rect, bounds: Rect) -> bool:
    is_across = place.right >= bounds.left and place.left <= bounds.right
    return is_across and place.top >= bounds.bottom and place.bottom <= bounds.top


def _style_at(layer: raw.FPDF_TEXTPAGE, index: int, drawn: raw.FPDF_PAGEOBJECT) -> _Style:
    matrix, name = raw.FS_MATRIX(), ctypes.create_string_buffer(128)
    raw.FPDFText_GetMatrix(layer, index, matrix)
    raw.FPDFText_GetFontInfo(layer, index, name, len(name), None)
    size, mode = raw.FPDFText_GetFontSize(layer, index), raw.FPDFTextObj_GetTextRenderMode(drawn)
    return _style(
        name.value, mode, size * complex(matrix.a, matrix.b), size * complex(matrix.c, matrix.d)
    )


@lru_cache(maxsize=1_000)  # some producers draw every character by itself
def _style(font: bytes, mode: int, across: complex, up: complex) -> _Style:
    """`across` and `up` are the sides of the font's square, as they lie on the page."""
    degrees = math.degrees(cmath.phase(across))
    is_diagonal = abs(math.remainder(degrees, 90)) > _SKEW_DEGREES
    stem = up * cmath.rect(1, -cmath.phase(across))
    return _Style(
        font=font.decode(errors="replace"),
        size=max(abs(stem.imag), 0.01),
        direction=(round(degrees) if is_diagonal else 90 * round(degrees / 90)) % 360,
        is_visible=mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE,
        is_slanted=is_diagonal or abs(stem.real) > 0.05 * abs(stem.imag),
    )


def _with_true_sizes(glyphs: list[Glyph]) -> list[Glyph]:
    """A Type 3 font has a scale of its own, so its stated size may be far from how it looks."""
    by_size = defaultdict(list)
    for glyph in glyphs:
        by_size[glyph.size].append(glyph)
    for size, alike in by_size.items():
        width = median(glyph.right - glyph.left for glyph in alike)
        if width > 3 * size or 0 < width < size / 10:
            for glyph in alike:
                glyph.size = 2 * width
    return glyphs


def _printed_once(glyphs: list[Glyph]) -> list[Glyph]:
    """Bold type and shadows are faked by printing the text again, a little to the side."""
    kept, seen = [], dict[tuple[str, int, int], tuple[float, float]]()
    for glyph in glyphs:
        (x, y), reach = glyph.origin, _OVERPRINT * glyph.size
        # Whatever is within reach lies in one of the four nearest squares of this grid.
        column, row, text = round(x / (2 * reach)), round(y / (2 * reach)), glyph.text
        near = [
            seen.get((text, column - 1, row - 1)),
            seen.get((text, column - 1, row)),
            seen.get((text, column, row - 1)),
            seen.get((text, column, row)),
        ]
        is_again = any(near) and any(at and math.dist(at, (x, y)) < reach for at in near)
        if text == UNKNOWN or not is_again:
            seen[text, math.floor(x / (2 * reach)), math.floor(y / (2 * reach))] = x, y
            kept.append(glyph)
    return kept


def _is_set_vertically(glyphs: list[Glyph]) -> bool:
    """True when most Chinese or Japanese characters stand right below the one before."""
    stacked = sum(
        abs(one.left - other.left) < 0.2 * one.size
        and 0.8 < (one.baseline - other.baseline) / one.size < 1.15
        and bool(UNSPACED.match(other.text))
        for one, other in pairwise(glyphs)
    )
    return stacked > max(10, 0.6 * sum(bool(UNSPACED.match(glyph.text)) for glyph in glyphs))


def _turn_downwards(glyph: Glyph) -> None:
    x, y = glyph.origin
    # Such a character is a square, an eighth of which lies below its baseline.
    glyph.left, glyph.baseline = upright(x + glyph.size / 8, y + 7 * glyph.size / 8, _DOWNWARDS)
    glyph.right, glyph.direction = glyph.left + glyph.size, _DOWNWARDS
