"""What a PDF's page shows besides its text: pictures, letters turned into curves, and boxes."""

import cmath
import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import pypdfium2
from pypdfium2 import raw

from seqgpt_webui.files.pdf.geometry import Rect

# As a share of the page's height or width. Letterheads and stamps stand there.
_MARGIN = 0.1
# Fewer pixels make a fill or a rule, however far they are stretched.
_FEWEST_PIXELS = 64
_SEGMENTS_OF_A_LETTER = 25
_SEGMENTS_LOOKED_AT = 100
# The side of a box to tick, in points.
_SMALLEST_BOX, _LARGEST_BOX = 6, 18
_THUMBNAIL_PIXELS = 200


@dataclass
class Drawings:
    # The area of all pictures, and of their parts inside the margins, as shares of the page.
    share: float = 0
    share_in_body: float = 0
    # About how many letters are drawn as outlines inside the margins.
    outlines: float = 0
    # Squares and circles of the size that is ticked.
    boxes: list[Rect] = field(default_factory=list)


def drawings_of(page: pypdfium2.PdfPage) -> Drawings:
    bounds, drawings = Rect(*page.get_bbox()), Drawings()
    body, area = body_of(bounds), max(bounds.area, 1)
    # A chart repeats one shape thousands of times.
    are_letters: dict[tuple[int, int], bool] = {}
    for drawn, place in objects_of(page, (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH)):
        if raw.FPDFPageObj_GetType(drawn) == raw.FPDF_PAGEOBJ_IMAGE:
            width, height = pypdfium2.PdfObject(drawn, page=page).get_px_size()
            if width * height >= _FEWEST_PIXELS:
                drawings.share += place.within(bounds).area / area
                drawings.share_in_body += place.within(body).area / area
            continue
        if (segments := raw.FPDFPath_CountSegments(drawn)) < 4:
            continue
        if (shape := (segments, round(10 * place.area))) not in are_letters:
            are_letters[shape] = _is_like_letters(drawn)
        if not are_letters[shape]:
            drawings.boxes += [place] if _is_like_box(place) else []
        elif place.within(body).area:
            drawings.outlines += segments / _SEGMENTS_OF_A_LETTER
    return drawings


def body_of(bounds: Rect) -> Rect:
    across = _MARGIN * (bounds.right - bounds.left)
    down = _MARGIN * (bounds.top - bounds.bottom)
    return Rect(
        bounds.left + across, bounds.bottom + down, bounds.right - across, bounds.top - down
    )


def is_blank(page: pypdfium2.PdfPage) -> bool:
    """Judged by its look, since a blank page may well be painted white."""
    if not raw.FPDFPage_CountObjects(page):
        return True
    scale = _THUMBNAIL_PIXELS / max(page.get_size())
    thumbnail = page.render(scale, draw_annots=False, may_draw_forms=False, grayscale=True)
    # The outermost pixels lie partly beyond the page.
    picture = thumbnail.to_pil()
    inner = picture.crop((1, 1, max(2, picture.width - 1), max(2, picture.height - 1)))
    darkest, lightest = inner.getextrema()
    return bool(lightest - darkest < 8)


def objects_of(
    page: pypdfium2.PdfPage,
    kinds: tuple[int, ...],
    form: raw.FPDF_PAGEOBJECT | None = None,
) -> Iterator[tuple[raw.FPDF_PAGEOBJECT, Rect]]:
    """Each with its place. `get_objects` is slower, and leaves places relative to their group."""
    if form is None:
        count = raw.FPDFPage_CountObjects(page)
        handles = (raw.FPDFPage_GetObject(page.raw, index) for index in range(count))
    else:
        count = raw.FPDFFormObj_CountObjects(form)
        handles = (raw.FPDFFormObj_GetObject(form, index) for index in range(count))
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    for handle in handles:
        kind = raw.FPDFPageObj_GetType(handle)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            matrix = pypdfium2.PdfObject(handle, page=page).get_matrix()
            for inner, place in objects_of(page, kinds, handle):
                yield inner, Rect(*matrix.on_rect(*place))
        elif kind in kinds:
            raw.FPDFPageObj_GetBounds(handle, left, bottom, right, top)
            yield handle, Rect(left.value, bottom.value, right.value, top.value)


def _is_like_box(place: Rect) -> bool:
    short, long = sorted((place.right - place.left, place.top - place.bottom))
    return _SMALLEST_BOX <= short <= long <= min(_LARGEST_BOX, 1.2 * short)


def _is_like_letters(path: raw.FPDF_PAGEOBJECT) -> bool:
    """Letters curve, which grids and barcodes do not, and bend both ways, which bullets do not."""
    count = min(raw.FPDFPath_CountSegments(path), _SEGMENTS_LOOKED_AT)
    segments = [raw.FPDFPath_GetPathSegment(path, index) for index in range(count)]
    kinds = [raw.FPDFPathSegment_GetType(segment) for segment in segments]
    if raw.FPDF_SEGMENT_BEZIERTO not in kinds:
        return False
    contours: list[list[complex]] = [[]]
    x, y = ctypes.c_float(), ctypes.c_float()
    for segment, kind in zip(segments, kinds, strict=True):
        if kind == raw.FPDF_SEGMENT_MOVETO:
            contours.append([])
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        contours[-1].append(complex(x.value, y.value))
    return any(map(_bends_both_ways, contours))


def _bends_both_ways(points: list[complex]) -> bool:
    steps = [end - start for start, end in pairwise(points) if end != start]
    turns = [cmath.phase(after / before) for before, after in pairwise(steps)]
    # Rounded coordinates wobble a little.
    return min(turns, default=0) < -0.3 and max(turns, default=0) > 0.3
