"""A PDF is read as it looks, and what is not read is said."""

import textwrap

import pytest

from seqgpt.errors import TooLargeError
from seqgpt_webui.files import document_messages, limits
from seqgpt_webui.files.content import Content
from seqgpt_webui.files.pdf import page as pdf_page
from seqgpt_webui.files.pdf.reader import read_pdf
from tests.support.pdfs import UNMAPPED, WIDE, Pdf, lines, outlines, picture, string, text

PROSE = textwrap.wrap(
    "The tenant shall keep the rooms in good repair and shall return them at the end of the term "
    "in the state in which they were found. The landlord may enter on any working day after giving "
    "notice in writing, and must make good whatever damage is done by the visit.",
    40,
)
INVISIBLE = "3 Tr"
DIAGONAL = "0.7 0.7 -0.7 0.7"


@pytest.fixture
def pdf():
    return Pdf()


@pytest.fixture
def read(pdf, tmp_path):
    """Adds a last page, and reads the whole."""

    def read(drawn, *annotations, **options):
        return read_pdf(pdf.page(drawn, *annotations, **options).write(tmp_path / "a.pdf"))

    return read


def page(*rows):
    return Content("\n".join(rows) + "\f")


def test_the_order_of_drawing_does_not_matter(read):
    drawn = text("Bye", y=500) + text("of Leeds.", 159) + text("5.00", 83.12, 550)
    drawn += text("Tools", 131) + text("14", y=550) + text("The buyer is")
    assert read(drawn) == page("The buyer is Tools of Leeds.", "145.00", "Bye")


def test_columns_that_are_drawn_across_are_read_down(read):
    rows = enumerate(zip(PROSE[:4], [*PROSE[4:], ""], strict=False))
    drawn = "".join(text(a, 72, 600 - 13 * n) + text(b, 300, 600 - 13 * n) for n, (a, b) in rows)
    assert read(drawn) == page(*PROSE)


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize("turn", ["0 1 -1 0 700 0", "-1 0 0 -1 612 792", "0 -1 1 0 -200 792"])
def test_turned_text(read, turn, rotation):
    drawn = f"{turn} cm " + text("9.50", 200, 587) + lines("Oak shelf", "Pine") + text("12", 200)
    assert read(drawn, keys=f"/Rotate {rotation}") == page("Oak shelf | 12", "Pine | 9.50")


def test_vertical_chinese_is_read_from_the_right(read):
    columns = ["承租人应当妥善保管房屋", "并在租期届满时返还"]
    drawn = "".join(
        text(character, 300 - 15 * across, 600 - 10 * down, font=WIDE)
        for across, column in enumerate(columns)
        for down, character in enumerate(column)
    )
    assert read(drawn) == page(*columns)


@pytest.mark.parametrize("turn", [DIAGONAL, "1 0 0 1"])
def test_a_watermark_follows_the_text(read, turn):
    drawn = lines(*PROSE[:2]) + text("DRAFT COPY", 80, 550, 50, turn=turn)
    assert read(drawn + lines(*PROSE[2:], y=574)) == page(*PROSE, "DRAFT COPY")


@pytest.mark.parametrize(
    ("drawn", "expected"),
    [
        (text("Oak shelf") + text("12", 200) + text("145.00", 300), "Oak shelf | 12 | 145.00"),
        (text("12") + text("145.00", 86), "12 | 145.00"),
        (text("12 ") + text("145.00", 93), "12 | 145.00"),
        ("BT /F 10 Tf 72 600 Td [(12) -600 (145.00)] TJ ET", "12 | 145.00"),
        (text("Oak     12     145.00"), "Oak | 12 | 145.00"),
        (text("TOTAL..........12.50"), "TOTAL | 12.50"),
        ("".join(text(cell, 72 + 10 * n) for n, cell in enumerate("A123")), "A 1 | 2 | 3"),
        (text("Call 020 7946 0958"), "Call 020 7946 0958"),
        ("BT /F 10 Tf 72 600 Td [(Pay) -330 (10) -170 (000)] TJ ET", "Pay 10 000"),
        (text("and they paid the rent", state="9 Tw"), "and they paid the rent"),
        (text("INVOICE 2025", state="3 Tc"), "INVOICE 2025"),
        (text("长沙青山", font=WIDE, state="3 Tc"), "长沙青山"),
        ("BT /F 10 Tf 1 0 0.3 1 72 600 Tm [(slanted) -280 (words)] TJ ET", "slanted words"),
    ],
)
def test_cells_are_parted_and_words_are_not(read, drawn, expected):
    assert read(drawn) == page(expected)


@pytest.mark.parametrize(
    ("before", "mark", "after", "expected"),
    [
        ("rent $7,400", "2", " is due", "rent $7,400 [2] is due"),
        ("in 2019.", "3,4", "", "in 2019. [3,4]"),
        ("pay 5", "m", "", "pay 5 [m]"),
        ("Smith", "1", ", too", "Smith [1], too"),
        ("85 m", "2", " in all", "85 m² in all"),
        ("the 1", "st", " of May", "the 1st of May"),
        ("3 x 10", "6", "", "3 x 10⁶"),
        ("$19", "99", "", "$19⁹⁹"),
        ("500", "*", "", "500*"),
        ("", "2", "12 rooms", "[2] 12 rooms"),
    ],
)
def test_raised_marks(read, before, mark, after, expected):
    raised = f"/F 7 Tf 4 Ts ({mark}) Tj /F 10 Tf 0 Ts"
    assert read(f"BT /F 10 Tf 72 600 Td ({before}) Tj {raised} ({after}) Tj ET") == page(expected)


def test_a_lowered_sign_makes_no_marks_of_its_neighbours(read):
    drawn = "BT /F 10 Tf 72 600 Td (8) Tj -2 Ts (*) Tj 0 Ts (N) Tj ET"
    assert read(drawn) == page("8*N")


def test_a_mark_that_is_drawn_last_finds_its_number(read):
    assert read(lines("400", "Next") + text("2", 88.7, 604, 7)) == page("400 [2]", "Next")


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("the agree-", "ment ends", "the agreement ends"),
        ("the land-", "lord", "the landlord"),
        ("THE AGREE-", "MENT", "THE AGREEMENT"),
        ("der Miet-", "vertrag", "der Mietvertrag"),
        ("a well-", "known firm", "a well-known firm"),
        ("twenty-", "five days", "twenty-five days"),
        ("Anna Meier-", "Schmidt", "Anna Meier-Schmidt"),
        ("to sales-", "man@example.org", "to sales-man@example.org"),
        ("order INV-", "2041", "order INV-2041"),
        ("on 2025-03-", "14", "on 2025-03-14"),
        ("re-sign or re-", "sign", "re-sign or re-sign"),
        ("pre-", "and post-war", "pre- and post-war"),
        ("12.50-", "3.00", "12.50-\n3.00"),
        ("Grade     A-", "Bob     B", "Grade | A-\nBob | B"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line(read, first, second, expected):
    assert read(lines(first, second)) == page(expected)


def test_radicals_and_ligatures_become_ordinary_characters(read):
    drawn = lines("\u2ed3沙\u2ed8\u2f2d\u2ee2\uf90a，①㎡", "o\ufb03ce,sta\ufb00", font=WIDE)
    assert read(drawn) == page("长沙青山马金，①㎡", "office,staff")


def test_an_accent_that_is_drawn_apart_joins_its_letter(read):
    assert read("BT /F 10 Tf 72 600 Td [(Jos) -110 (\\264) 440 (e)] TJ ET") == page("José")


def test_text_that_is_printed_twice_is_read_once(read):
    rows = ["Bill 1100", *PROSE]
    assert read(lines(*rows) + lines(*rows, x=72.3, y=600.2)) == page(*rows)


def test_text_that_does_not_show_is_left_out(read):
    drawn = text("Pay 600") + text("or 900", 120, state=INVISIBLE) + text("Outside", 700)
    assert read(drawn) == page("Pay 600")


def test_form_values_stand_beside_their_labels(pdf, read):
    shown = pdf.form(text("15%", 2, 4))
    fields = [
        ("Buyer: " + "_" * 40, f"/FT/Tx/V{string('单小雨')}"),
        ("Branch:", "/FT/Ch/Ff 131072/V(d)/Opt[[(c)(Cardiff)][(d)(Dundee)]]"),
        ("Rate:", f"/FT/Tx/V(0.15)/AP<</N {shown}>>/AA<</F<</S/JavaScript/JS(percent)>>>>"),
        ("Code:", f"/FT/Tx/Ff {1 << 24}/MaxLen 4/V(2041)"),
        ("Hidden:", "/FT/Tx/F 2/V(secret)"),
        ("Password:", f"/FT/Tx/Ff {1 << 13}/V(secret)"),
        ("Witness:", "/FT/Tx"),
    ]
    drawn = "".join(text(label, y=600 - 20 * n) for n, (label, _) in enumerate(fields))
    widgets = [pdf.field(keys, y=596 - 20 * n) for n, (_, keys) in enumerate(fields)]
    widgets.append(pdf.field("/FT/Tx/Ff 4096/V(1 High St\\rLeeds)", y=400, height=50))
    assert read(drawn + text("Address:", y=440), *reversed(widgets)) == page(
        "Buyer: | 单小雨",
        "Branch: | Dundee",
        "Rate: | 15%",
        "Code: | 2041",
        "Hidden:",
        "Password:",
        "Witness:",
        "Address: | 1 High St",
        "Leeds",
    )


def test_fields_that_have_lost_their_form(pdf, read):
    name = pdf.annotation("Widget", "/FT/Tx/V(Lena)")
    tick = pdf.annotation("Widget", "/FT/Btn/AS/Yes", x=72, y=579, width=10, height=10)
    assert read(text("Buyer:") + text("Paid", 88, 580), name, tick) == page(
        "Buyer: | Lena", "☒ Paid"
    )


def test_a_field_on_a_turned_page(pdf, read):
    field = pdf.field("/FT/Tx/V(Lena)", x=88, y=150, width=16, height=200)
    drawn = "0 1 -1 0 700 0 cm " + lines("Buyer:", "Seller:")
    assert read(drawn, field, keys="/Rotate 90") == page("Buyer: | Lena", "Seller:")


@pytest.mark.parametrize("flags", [0, 1 << 15], ids=["boxes", "radio buttons"])
@pytest.mark.parametrize("has_printed_box", [False, True])
def test_ticks_of_a_form(pdf, read, flags, has_printed_box):
    looks = f"/AP<</N<</On {pdf.form(text('4', 1, 1))}/Off {pdf.form('')}>>>>"
    boxes = [
        pdf.field(f"/FT/Btn/Ff {flags}/V/{state}/AS/{state}{looks}", x=x, y=599, width=9, height=9)
        for x, state in ((72, "Off"), (150, "On"))
    ]
    drawn = text("Yes", 86) + text("No", 164)
    if has_printed_box:
        drawn += text("☐", 72, font=WIDE) + text("☐", 150, font=WIDE)
    assert read(drawn, *boxes) == page("☐ Yes | ☒ No")


@pytest.mark.parametrize(
    "boxes",
    [
        "72 599 9 9 re S 150 599 9 9 re S 150 599 m 159 608 l 150 608 m 159 599 l S ",
        "72 599 9 9 re S 150 599 9 9 re B ",
        "72 599 9 9 re S 150 599 9 9 re S " + text("X", 151),
        text("\xa8", 72, font="S") + text("\xfe", 150, font="S"),
        text("☐", 72, font=WIDE) + text("☐", 150, font=WIDE) + text("X", 151),
    ],
    ids=["crossed", "filled", "typed", "Wingdings", "typed on a character"],
)
def test_ticks_of_a_printed_form(read, boxes):
    assert read(boxes + text("Yes", 86) + text("No", 164)) == page("☐ Yes | ☒ No")


def test_a_key_and_a_grid_are_no_ticks(read):
    grid = "".join(f"{150 + 12 * number} 577 12 12 re S " for number in range(4))
    drawn = f"72 599 9 9 re f {grid}" + text("Sales", 86) + text("Code", y=580)
    assert read(drawn) == page("Sales", "Code")


@pytest.mark.parametrize("is_drawn", [True, False])
def test_text_that_is_typed_onto_the_page(pdf, read, is_drawn):
    look = f"/AP<</N {pdf.form(text('Noor', 2, 4))}>>" if is_drawn else ""
    typed = pdf.annotation("FreeText", f"/Contents(Noor){look}")
    assert read(lines("Tenant:", "Date:"), typed) == page("Tenant: | Noor", "Date:")


def test_all_that_was_not_read_is_said(pdf, tmp_path):
    file = pdf.add(f"<</Type/Filespec/F(a.txt)/EF<</F {pdf.stream('a')}>>>>")
    annotations = [
        pdf.annotation("Text", "/Contents(Too high)"),
        pdf.annotation("StrikeOut"),
        pdf.annotation("Highlight"),
        pdf.annotation("Link"),
        pdf.annotation("FileAttachment", f"/FS {file}"),
    ]
    pdf.page(lines(*PROSE) + picture(72, 700, 150, 60), *annotations)
    pdf.page(lines(*PROSE) + picture(72, 200, 400, 200))
    pdf.page(lines(*PROSE) + text("\ue123", y=400, font=WIDE))
    content = read_pdf(
        pdf.write(tmp_path / "a.pdf", f"/Names<</EmbeddedFiles<</Names[(a){file}]>>>>")
    )
    assert content.note == " ".join(
        [
            document_messages.PICTURES_ON_PAGES(pages="2"),
            document_messages.CHARACTERS_NOT_READ(pages="3"),
            document_messages.COMMENTS_NOT_READ(count=2),
            document_messages.EMBEDDED_NOT_READ(count=2),
        ]
    )
    assert content.scans == ()


def test_a_dynamic_form(pdf, tmp_path):
    pdf.page(text("Please wait..."))
    path = pdf.write(tmp_path / "a.pdf", "/NeedsRendering true", f"/XFA {pdf.stream('<xdp/>')}")
    assert read_pdf(path) == Content(note=document_messages.DYNAMIC_FORM())


def test_a_dynamic_form_that_has_only_its_flag_and_a_blank_page(pdf, tmp_path):
    path = pdf.page("").write(tmp_path / "a.pdf", "/NeedsRendering true")
    assert read_pdf(path) == Content(note=document_messages.DYNAMIC_FORM())


SCANS = {
    "bare": picture(),
    "stamped": picture() + text("Scanned with an app", y=20) + text("2", 300, 770),
    "watermarked": picture() + text("COPY " * 15, 100, 100, turn=DIAGONAL),
    "strips": "".join(picture(y=8 * n, height=8) for n in range(99)) + text("Page 2", y=20),
    "pasted photo": picture(200, 300, 200, 400) + text("Page 2", y=20),
    "outlines": outlines(20),
    "numbered outlines": outlines(200) + text("Page 2", y=20),
    "garbled": lines(*PROSE, font=UNMAPPED),
    "garbled amount": lines(*PROSE) + text("1250", y=400, font=UNMAPPED),
    "private letters": text("\ue001\ue002\ue003\ue004", font=WIDE),
}


@pytest.mark.parametrize("drawn", SCANS.values(), ids=SCANS)
def test_a_scan_among_pages_of_text(pdf, read, drawn):
    pdf.page(text("Signed below"))
    assert read(drawn) == Content("Signed below\f\f", scans=(2,))


def test_a_scan_that_is_nested_and_typed_on(pdf, read):
    scan = pdf.form(picture(width=1, height=1), width=1, height=1)
    typed = pdf.annotation("FreeText", f"/AP<</N {pdf.form(lines(*PROSE, x=0, y=90), 200, 99)}>>")
    drawn = "q 612 0 0 792 0 0 cm /Scan Do Q " + text("Page 1", y=20)
    assert read(drawn, typed, forms=f"/Scan {scan}") == Content("\f", scans=(1,))


@pytest.mark.parametrize("rows", [PROSE, ["Paid"]])
@pytest.mark.parametrize("turn", ["1 0 0 1", "1 0.02 -0.02 1"])
def test_a_layer_from_ocr_is_text(read, rows, turn):
    assert read(f"{picture()} {turn} 0 0 cm {lines(*rows, state=INVISIBLE)}") == page(*rows)


def test_a_letter_on_printed_paper_is_no_scan(read):
    content = read(picture() + lines(*PROSE))
    assert (content.text, content.scans) == (page(*PROSE).text, ())


def test_bullets_and_barcodes_are_no_outlines(read):
    bullet = "0 2 m 0 3 1 4 2 4 c 3 4 4 3 4 2 c 4 1 3 0 2 0 c 1 0 0 1 0 2 c f"
    drawn = "".join(f"q 1 0 0 1 {100 + n} 300 cm {bullet} Q " for n in range(400))
    drawn += "".join(f"{100 + 2 * n} 200 1 30 re " for n in range(200)) + "f "
    assert read(drawn + text("Ticket")) == page("Ticket")


def test_blank_pages_are_no_scans(pdf, read):
    assert read("") == Content(note=document_messages.NO_TEXT())
    assert read("1 g 0 0 612 792 re f") == Content(note=document_messages.NO_TEXT())
    assert read(text("End")) == Content("\f\fEnd\f")


def test_reading_stops_past_the_limit(pdf, read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DOCUMENT_CHARS", 300)
    seen, drawings_of = [], pdf_page.drawings_of
    monkeypatch.setattr(pdf_page, "drawings_of", lambda at: seen.append(at) or drawings_of(at))
    for _ in range(9):
        pdf.page(lines(*PROSE))
    with pytest.raises(TooLargeError, match="more than 300 characters"):
        read("")
    assert len(seen) == 2
