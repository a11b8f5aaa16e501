"""A picture's text is read as it looks, however the picture was taken or saved."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from seqgpt.codebook.answers import Span
from seqgpt_webui.files import limits, ocr
from seqgpt_webui.files.content import Content
from seqgpt_webui.files.pictures import page_of_picture
from seqgpt_webui.files.scans import ScannedPage, with_scans
from seqgpt_webui.pages.highlight import marked_pages
from tests.support.scans import LINE_HEIGHT, MARGIN, picture_of

RECEIPT = picture_of(
    "Harbour Tools Limited",
    [(0, "Oak shelf"), (300, "12"), (365, "145.00")],
    [(0, "Total to pay"), (365, "1,740.00")],
)
TEXT = "Harbour Tools Limited\nOak shelf | 12 | 145.00\nTotal to pay | 1,740.00"


def read(picture, kind="PNG", **options):
    picture.save(saved := io.BytesIO(), kind, **options)
    return ocr.recognise(page_of_picture(saved.getvalue(), 1, ocr.READ_PIXELS))


@pytest.mark.parametrize("degrees", [0, 90, 180, 270, 4, -3])
def test_a_turned_or_crooked_page_keeps_its_lines_and_cells(degrees):
    page = read(RECEIPT.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white"))
    assert (page.text, page.is_doubtful) == (TEXT, False)
    assert (page.turn + round(degrees / 90) * 90) % 360 == 0


def ruled(rows, cell_width):
    """A table whose cells are all of one width."""
    right, bottom = MARGIN + cell_width * len(rows[0]), MARGIN + LINE_HEIGHT * len(rows)
    picture = Image.new("RGB", (right + MARGIN, bottom + MARGIN), "white")
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(28)
    for top, row in zip(range(MARGIN, bottom, LINE_HEIGHT), rows, strict=True):
        for left, cell in zip(range(MARGIN, right, cell_width), row, strict=True):
            pen.rectangle((left, top, left + cell_width, top + LINE_HEIGHT), outline="black")
            pen.text((left + cell_width / 2, top + LINE_HEIGHT / 2), cell, "black", font, "mm")
    return picture


def test_a_rule_parts_numbers_that_nearly_touch():
    rows = [["120", "145", "174"], ["300", "200", "600"], ["100", "250", "250"]]
    assert read(ruled(rows, 52)).text == "\n".join(map(" | ".join, rows))


def test_digits_in_boxes_that_were_detected_as_one_line_stay_one():
    top, right, bottom = MARGIN + 6, MARGIN + 8 * 26, MARGIN + LINE_HEIGHT - 6
    line = ocr._Quad((MARGIN, top), (right, top), (right, bottom), (MARGIN, bottom))
    assert ocr._cells(ruled(["20240315"], 26), line) == [line]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
def test_exif_is_obeyed_even_where_it_mirrors(kind):
    (exif := Image.Exif())[0x0112] = 5
    page = read(RECEIPT.transpose(Image.Transpose.TRANSPOSE), kind, exif=exif)
    assert (page.text, page.turn, page.size) == (TEXT, 0, RECEIPT.size)


@pytest.mark.parametrize("height", [13_050, 14_700])
def test_the_end_of_a_very_long_screenshot_is_read_as_well_as_its_start(height):
    long = Image.new("RGB", (RECEIPT.width, height), "white")
    long.paste(RECEIPT)
    long.paste(RECEIPT, (0, long.height - RECEIPT.height))
    assert read(long).text == f"{TEXT}\n{TEXT}"


def test_damaged_exif_costs_no_picture():
    assert read(RECEIPT, exif=b"Exif\0\0no directory").text == TEXT


def test_transparent_deep_and_faxed_pictures_look_as_in_a_viewer():
    grey = RECEIPT.convert("L")
    clear = Image.new("RGBA", grey.size)
    clear.putalpha(grey.point(lambda level: 255 - level))
    deep = Image.fromarray(np.asarray(grey).astype("uint16") * 200 + 5_000)
    fax = grey.resize((grey.width, grey.height // 2)).point(lambda level: 255 * (level > 150), "1")
    assert read(clear).text == read(deep, "TIFF").text == TEXT
    assert read(fax, "TIFF", dpi=(200, 100), compression="group4").size == grey.size


def test_a_value_is_marked_where_it_stands_on_its_page():
    page = read(RECEIPT.rotate(90, expand=True))
    text = with_scans(Content("Cover\f\f", scans=(2,)), {2: page}).text
    start = text.index("pay")
    (marked,) = marked_pages(text, {2: page}, [Span("verb", "pay", start, start + 3, 1.0)])
    ((field, box),) = marked.marks
    width, height = marked.size
    assert (marked.number, field) == (2, "verb")
    assert box.left * width == pytest.approx(MARGIN + 100, abs=15)
    assert box.top * height == pytest.approx(MARGIN + 2 * LINE_HEIGHT, abs=10)


def test_pages_that_gave_no_sure_text_are_named():
    blurred = read(picture_of("Harbour Tools Limited", "xq zjv wkq").filter(ImageFilter.BoxBlur(5)))
    pages = {1: read(RECEIPT), 2: read(picture_of("")), 3: ScannedPage(), 4: blurred}
    assert with_scans(Content("\f" * 4, scans=(1, 2, 3, 4)), pages).note == (
        "These scanned pages are damaged or too large, and were not read: 3. "
        "No text was found on these scanned pages: 2. "
        "These scanned pages are hard to read, so words may be wrong or missing: 4."
    )


def test_scans_count_against_a_documents_limit():
    long = ScannedPage("a" * limits.MAX_DOCUMENT_CHARS, size=(1, 1))
    found = with_scans(Content("\f", scans=(1,)), {1: long})
    assert (found.text, found.note[:26]) == ("", "The document has more than")
