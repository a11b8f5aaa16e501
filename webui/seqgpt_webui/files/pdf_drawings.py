"""What a PDF's page shows besides its text: pictures, and letters that were turned into curves."""

from collections.abc import Iterator
from dataclasses import dataclass

import pypdfium2
from pypdfium2 import raw

from seqgpt_webui.files.pdf_geometry import Rect

# As a share of the page's height or width. Letterheads and stamps stand there.
_MARGIN = 0.1
# Fewer pixels make a fill or a rule, however far they are stretched.
_FEWEST_PIXELS = 64
_SEGMENTS_OF_A_LETTER = 25
# A circle or a rounded box has fewer.
_FEWEST_SEGMENTS = 19
_THUMBNAIL_PIXELS = 200


@dataclass
class Drawings:
    # The area of all pictures, and of their parts inside the margins, as shares of the page.
    share: float = 0
    share_in_body: float = 0
    # About how many letters are drawn as outlines inside the margins.
    outlines: float = 0


def drawings_of(page: pypdfium2.PdfPage) -> Drawings:
    bounds, drawings = Rect(*page.get_bbox()), Drawings()
    body, area = body_of(bounds), max(bounds.area, 1)
    for drawn, matrix in _pictures_and_paths(page, None, pypdfium2.PdfMatrix()):
        place = Rect(*matrix.on_rect(*drawn.get_bounds()))
        if drawn.type == raw.FPDF_PAGEOBJ_PATH:
            if place.within(body).area:
                drawings.outlines += raw.FPDFPath_CountSegments(drawn) / _SEGMENTS_OF_A_LETTER
            continue
        width, height = drawn.get_px_size()
        if width * height >= _FEWEST_PIXELS:
            drawings.share += place.within(bounds).area / area
            drawings.share_in_body += place.within(body).area / area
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


def _pictures_and_paths(
    page: pypdfium2.PdfPage, form: raw.FPDF_PAGEOBJECT | None, matrix: pypdfium2.PdfMatrix
) -> Iterator[tuple[pypdfium2.PdfObject, pypdfium2.PdfMatrix]]:
    """Each with what puts it on the page. `get_objects` would build an object for every word."""
    if form is None:
        count = raw.FPDFPage_CountObjects(page)
        handles = (raw.FPDFPage_GetObject(page, index) for index in range(count))
    else:
        count = raw.FPDFFormObj_CountObjects(form)
        handles = (raw.FPDFFormObj_GetObject(form, index) for index in range(count))
    for handle in handles:
        kind = raw.FPDFPageObj_GetType(handle)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            inner = pypdfium2.PdfObject(handle, page=page).get_matrix().multiply(matrix)
            yield from _pictures_and_paths(page, handle, inner)
        elif kind == raw.FPDF_PAGEOBJ_IMAGE or (
            kind == raw.FPDF_PAGEOBJ_PATH and _is_outline(handle)
        ):
            yield pypdfium2.PdfObject(handle, page=page), matrix


def _is_outline(path: raw.FPDF_PAGEOBJECT) -> bool:
    """A grid or a barcode has many segments too, but no curves."""
    count = raw.FPDFPath_CountSegments(path)
    if count < _FEWEST_SEGMENTS:
        return False
    segments = (raw.FPDFPath_GetPathSegment(path, index) for index in range(min(count, 100)))
    return raw.FPDF_SEGMENT_BEZIERTO in map(raw.FPDFPathSegment_GetType, segments)
