"""Reading and drawing the scans of a table of documents. Functions are for a child process."""

import io
from pathlib import Path

from PIL import Image, UnidentifiedImageError

from seqgpt_webui.errors import NotFoundError
from seqgpt_webui.files import document_messages, document_table, pictures
from seqgpt_webui.files.scans import ScannedPage

_SHOWN_PIXELS = 2_200_000


def read_scan(table: Path, row: int, page: int) -> ScannedPage:
    from seqgpt_webui.files import ocr

    original = document_table.original(table, row)
    try:
        picture = _draw(original, page, ocr.READ_PIXELS)
    except Exception:  # a damaged file fails in many ways, deep inside other libraries
        return ScannedPage()
    return ocr.recognise(picture)


def scan_as_jpeg(table: Path, row: int, page: int) -> bytes:
    """Of a page that has been read."""
    scanned = document_table.scanned_pages(table, row).get(page)
    if not (scanned and scanned.size):
        raise NotFoundError(document_messages.NO_SUCH_SCAN())
    picture = _draw(document_table.original(table, row), page, _SHOWN_PIXELS)
    picture.rotate(scanned.turn, expand=True).save(saved := io.BytesIO(), "JPEG", quality=80)
    return saved.getvalue()


def _draw(original: bytes, page: int, max_pixels: int) -> Image.Image:
    try:
        return pictures.page_of_picture(original, page, max_pixels)
    except UnidentifiedImageError:
        return pictures.page_of_pdf(original, page, max_pixels)
