"""A page of a picture or of a PDF, as pixels. Functions are for a child process."""

import io
import math
from contextlib import closing, suppress
from pathlib import Path
from typing import IO

from PIL import Image, ImageOps, ImageSequence

from seqgpt.errors import TooLargeError
from seqgpt.text.pages import PAGE_BREAK
from seqgpt_webui.files import document_messages, limits
from seqgpt_webui.files.content import Content

SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp")
_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP")


def read_picture(path: Path) -> Content:
    """Its headers only. The pixels are read with the job's other scans."""
    with _open(path) as picture:
        # A photo's further frames are previews and depth maps.
        frames = ImageSequence.Iterator(picture) if picture.format == "TIFF" else [picture]
        for count, frame in enumerate(frames, 1):
            _check_size(frame)
            if count > limits.MAX_PAGES:
                raise TooLargeError(document_messages.TOO_MANY_SCANS(limit=f"{limits.MAX_PAGES:,}"))
    return Content(PAGE_BREAK * count, scans=tuple(range(1, count + 1)))


def page_of_picture(data: bytes, number: int, max_pixels: int) -> Image.Image:
    """As a viewer shows it: turned as its EXIF says, on white, and with square pixels."""
    with _open(io.BytesIO(data)) as stored:
        stored.seek(number - 1)
        _check_size(stored)
        stored.draft(None, size_within(stored, max_pixels))  # a JPEG is then decoded smaller
        picture = _with_square_pixels(_on_white(stored))
        picture = picture.resize(size_within(picture, max_pixels), Image.Resampling.LANCZOS)
    with suppress(SyntaxError):  # as Pillow says that the EXIF is damaged, which viewers ignore
        ImageOps.exif_transpose(picture, in_place=True)
    return picture.convert("RGB")


def page_of_pdf(data: bytes, number: int, max_pixels: int) -> Image.Image:
    import pypdfium2

    with closing(pypdfium2.PdfDocument(data)) as document:
        document.init_forms()
        page = document[number - 1]
        width, height = page.get_size()
        drawn: Image.Image = page.render(math.sqrt(max_pixels / (width * height))).to_pil()
        return drawn.convert("RGB")


def size_within(picture: Image.Image, max_pixels: int) -> tuple[int, int]:
    scale = min(1.0, math.sqrt(max_pixels / (picture.width * picture.height)))
    return max(1, round(picture.width * scale)), max(1, round(picture.height * scale))


def _open(file: Path | IO[bytes]) -> Image.Image:
    try:
        return Image.open(file, formats=_FORMATS)
    except Image.DecompressionBombError:
        raise _too_many_pixels() from None


def _check_size(picture: Image.Image) -> None:
    if picture.width * picture.height > limits.MAX_PIXELS:
        raise _too_many_pixels()


def _too_many_pixels() -> TooLargeError:
    return TooLargeError(document_messages.TOO_MANY_PIXELS(limit=limits.MAX_PIXELS // 10**6))


def _on_white(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith("I;16"):  # `convert` would clip all but the darkest grey to white
        picture = picture.convert("I").point(lambda level: level / 256)
    if not picture.has_transparency_data:
        return picture.convert("L" if picture.mode in ("1", "L", "I") else "RGB")
    layer = picture.convert("RGBA")
    white = Image.new("RGB", picture.size, "white")
    white.paste(layer, mask=layer)
    white.info = picture.info
    return white


def _with_square_pixels(picture: Image.Image) -> Image.Image:
    """A fax has about half as many lines as dots to the inch."""
    across, down = map(float, picture.info.get("dpi", (1, 1)))
    if not (down and 1.5 < across / down < 2.5):
        return picture
    return picture.resize((picture.width, round(picture.height * across / down)))
