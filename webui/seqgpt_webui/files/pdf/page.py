"""One page of a PDF: its text, or that it is a scan."""

from contextlib import closing
from dataclasses import dataclass

import pypdfium2

from seqgpt.errors import TooLargeError
from seqgpt_webui.files import limits
from seqgpt_webui.files.content import too_long
from seqgpt_webui.files.pdf.annotations import Annotations, read_annotations
from seqgpt_webui.files.pdf.characters import UNKNOWN
from seqgpt_webui.files.pdf.drawings import Drawings, body_of, drawings_of, is_blank
from seqgpt_webui.files.pdf.geometry import Rect
from seqgpt_webui.files.pdf.glyphs import Glyph, glyphs_of, text_layer
from seqgpt_webui.files.pdf.text import text_of
from seqgpt_webui.files.pdf.ticks import read_ticks, with_printed_boxes_ticked

# As shares of the page. A logo takes less than the first.
_PICTURE_THAT_MATTERS = 0.04
_PICTURE_OF_A_PAGE = 0.5
# In characters: what a scanner app, a fax or a signing service stamps on a page, and how much of
# that may lie inside the margins.
_LONGEST_STAMP = 300
_LONGEST_STAMP_IN_BODY = 60
_OUTLINES_THAT_MATTER = 150


@dataclass(frozen=True)
class Page:
    text: str = ""
    is_scan: bool = False
    # What was not read.
    has_pictures: bool = False
    comments: int = 0
    embedded: int = 0


def read_pages(document: pypdfium2.PdfDocument) -> list[Page]:
    pages, length = [], 0
    for index in range(len(document)):
        pages.append(page := _read_page(document, index))
        # Not counting the hyphens and line breaks that may yet be taken out.
        length += len(page.text) - 2 * page.text.count("-\n")
        if length > limits.MAX_DOCUMENT_CHARS:
            raise TooLargeError(too_long())
    return pages


def _read_page(document: pypdfium2.PdfDocument, index: int) -> Page:
    try:
        page = document[index]
    except pypdfium2.PdfiumError:  # whoever draws the scans reports it as damaged
        return Page(is_scan=True)
    with closing(page):
        annotations = read_annotations(page)
        read = _as_drawn(page, annotations)
        # Judged before flattening, since what was typed onto a scan does not make it less of one.
        if not annotations.need_flattening or (read.is_scan and not is_blank(page)):
            return read
        pypdfium2.raw.FPDFPage_Flatten(page, pypdfium2.raw.FLAT_NORMALDISPLAY)
    with closing(document[index]) as flattened:
        return _as_drawn(flattened, annotations)


def _as_drawn(page: pypdfium2.PdfPage, annotations: Annotations) -> Page:
    bounds, drawings = Rect(*page.get_bbox()), drawings_of(page)
    with closing(text_layer(page)) as layer:
        # With room for text that is printed twice, and for the spaces that pdfium adds.
        if layer.count_chars() > 3 * limits.MAX_DOCUMENT_CHARS:
            raise TooLargeError(too_long())
        glyphs = glyphs_of(layer, bounds)
    has_pictures = (
        drawings.share_in_body >= _PICTURE_THAT_MATTERS
        or drawings.outlines >= _OUTLINES_THAT_MATTER
    )
    if not has_pictures:  # invisible text stands for a picture's words, or else it is hidden
        glyphs = [glyph for glyph in glyphs if glyph.is_visible] or glyphs
    comments, embedded = annotations.comments, annotations.embedded
    if glyphs:
        is_scan = _is_garbled(glyphs) or _is_stamp(glyphs, drawings, bounds)
    else:
        is_scan = has_pictures or not (annotations.entries or is_blank(page))
    if is_scan:
        return Page(is_scan=True, comments=comments, embedded=embedded)
    glyphs = with_printed_boxes_ticked(glyphs, annotations.entries)
    glyphs, ticks = read_ticks(page, drawings.boxes, glyphs, annotations.entries)
    return Page(
        text_of(glyphs, annotations.entries + ticks, page.get_rotation()),
        has_pictures=has_pictures and not _is_recognised(glyphs),
        comments=comments,
        embedded=embedded,
    )


def _is_garbled(glyphs: list[Glyph]) -> bool:
    """True when words, and not just a few symbols, are in a font that does not name its letters."""
    drawn = "".join(" " * glyph.follows_space + glyph.text for glyph in glyphs)
    return UNKNOWN * 3 in drawn or drawn.count(UNKNOWN) > 0.2 * len(glyphs)


def _is_recognised(glyphs: list[Glyph]) -> bool:
    """True when it has an invisible layer from OCR."""
    invisible = sum(not glyph.is_visible for glyph in glyphs)
    return invisible > min(_LONGEST_STAMP_IN_BODY, len(glyphs) / 2)


def _is_stamp(glyphs: list[Glyph], drawings: Drawings, bounds: Rect) -> bool:
    """True when this text was only added to a page whose own words are drawn."""
    if _is_recognised(glyphs):
        return False
    level = [glyph for glyph in glyphs if glyph.direction % 90 == 0]  # without a watermark
    if drawings.outlines > max(len(level), _OUTLINES_THAT_MATTER / 5):
        return True
    body = body_of(bounds)
    in_body = sum(body.holds(*glyph.origin) for glyph in level)
    if drawings.share >= _PICTURE_OF_A_PAGE:
        return len(level) <= _LONGEST_STAMP and in_body <= _LONGEST_STAMP_IN_BODY
    # Such as a receipt's photo, pasted under a heading.
    is_mainly_picture = drawings.share_in_body >= 3 * _PICTURE_THAT_MATTERS
    return is_mainly_picture and not in_body and len(level) <= _LONGEST_STAMP_IN_BODY
