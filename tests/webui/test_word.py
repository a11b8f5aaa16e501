"""A Word file is read as it looks, and what was not read of it is said."""

import base64
import zipfile
from contextlib import closing

import pytest

from seqgpt.errors import TooLargeError
from seqgpt.values.types import find_places, read_value
from seqgpt.wording.phrase import joined
from seqgpt_webui.files import document_messages as said
from seqgpt_webui.files import limits
from seqgpt_webui.files.parsers import Parser
from seqgpt_webui.files.word.numerals import numeral
from seqgpt_webui.files.word.reader import read_docx
from tests.support.words import (
    cell,
    control,
    definition,
    field,
    field_code,
    field_mark,
    in_list,
    item,
    level,
    paragraph,
    row,
    run,
    style,
    table,
    tag,
    word_list,
    write_word,
)

HIDDEN = "<w:vanish/>"
RAISED = tag("vertAlign", "superscript")
PICTURE = run("<w:drawing><wp:inline><pic:pic><a:blip/></pic:pic></wp:inline></w:drawing>")
OUTLINE = definition(0, level(0, "%1."), level(1, "%1.%2"), level(2, "(%3)", "lowerLetter"))


@pytest.fixture
def read(tmp_path):
    return lambda *body, **parts: read_docx(write_word(tmp_path / "a.docx", "".join(body), **parts))


@pytest.fixture
def blocks(read):
    def read_whole(*body, **parts):
        content = read(*body, **parts)
        assert content.note == ""
        return content.text.split("\n\n")

    return read_whole


def box(*paragraphs):
    """As Word saves one: a second time, for old readers."""
    content = f"<w:txbxContent>{''.join(paragraphs)}</w:txbxContent>"
    return run(
        f'<mc:AlternateContent><mc:Choice Requires="wps"><w:drawing><wp:anchor><wps:txbx>{content}'
        "</wps:txbx></wp:anchor></w:drawing></mc:Choice><mc:Fallback><w:pict><v:shape><v:textbox>"
        f"{content}</v:textbox></v:shape></w:pict></mc:Fallback></mc:AlternateContent>"
    )


def test_a_text_box_is_read_once_and_after_its_paragraph(blocks):
    found = blocks(
        paragraph("Due: $6", box(paragraph("12 Mill Lane"), paragraph("Leeds")), "40"),
        table(row(cell(paragraph("75", box(paragraph("80")))), "net")),
    )
    assert found == ["Due: $640", "12 Mill Lane", "Leeds", "75\n80 | net"]


def test_word_art_is_read_and_a_hidden_shape_is_not(blocks):
    art = '<w:pict><v:shape style="{}"><v:textpath string="{}"/></v:shape></w:pict>'
    shapes = run(art.format("", "PAID")), run(art.format("visibility:hidden", "VOID"))
    assert blocks(paragraph("Bill", *shapes)) == ["Bill", "PAID"]


def test_hidden_text_is_left_out_by_run_or_by_style(blocks):
    styles = (
        style("Secret", f"<w:rPr>{HIDDEN}</w:rPr>", "character")
        + style("Draft", f"<w:rPr>{HIDDEN}</w:rPr>")
        + style("Aside", tag("basedOn", "Draft"))
        + style("Ring", tag("basedOn", "Ring"))
    )
    secret, aside = tag("rStyle", "Secret"), tag("pStyle", "Aside")
    found = blocks(
        paragraph("$", run("9", HIDDEN), run("8", secret), run("600", tag("vanish", "false"))),
        paragraph("For the drafter", PICTURE, properties=aside),
        paragraph(run("Shown", tag("vanish", 0)), run(" twice hidden", secret), properties=aside),
        paragraph(run(" in print", "<w:webHidden/>"), properties=tag("pStyle", "Ring")),
        styles=styles,
    )
    assert found == ["$600", "Shown twice hidden in print"]


def test_tracked_changes_are_read_as_accepted(blocks):
    gone = f"<w:del>{run('<w:delText>5</w:delText>')}{run('<w:tab/>')}</w:del>"
    deleted_end = "<w:rPr><w:del/></w:rPr>"
    found = blocks(
        item("First"),
        paragraph(gone, properties=in_list() + deleted_end),
        paragraph("Pay $", gone, f"<w:ins>{run('7')}</w:ins>", properties=in_list() + deleted_end),
        item("00 now"),
        paragraph(f"<w:moveFrom>{run('old')}</w:moveFrom><w:moveTo>{run('new')}</w:moveTo>"),
        table(row("<w:trPr><w:del/></w:trPr>", "Gone"), row("Kept")),
        paragraph(run("Seen", f"<w:rPrChange><w:rPr>{HIDDEN}</w:rPr></w:rPrChange>")),
        item("Last"),
        numbering=OUTLINE + word_list(1, 0),
    )
    assert found == ["1. First", "2. Pay $700 now", "new", "Kept", "Seen", "3. Last"]


def test_struck_out_text_is_marked(blocks):
    assert blocks(paragraph(run("500", "<w:strike/>"), "600")) == ["~~500~~ 600"]


def test_a_field_gives_its_result_and_never_its_code(blocks):
    nested = (
        *(
            field_mark("begin"),
            field_code("IF "),
            field("MERGEFIELD sex", "F"),
            field_code('= "F"'),
        ),
        *(field_mark("separate"), run("Ms"), field_mark("end")),
    )
    found = blocks(
        paragraph(*nested, " ", field("MERGEFIELD name", "Lee"), field('XE "index"')),
        paragraph(f'<w:fldSimple w:instr="DATE">{run("4 May")}</w:fldSimple>'),
        paragraph("Open", field_mark("begin"), field_code("TOC")),
        paragraph("Still read", field_mark("end")),
    )
    assert found == ["Ms Lee", "4 May", "Open", "Still read"]


def old_box(state):
    return field("FORMCHECKBOX", form=f"<w:checkBox>{state}</w:checkBox>")


def new_box(state, content):
    return control(f'<w14:checkbox><w14:checked w14:val="{state}"/></w14:checkbox>', content)


def sign(font, code):
    return run(f'<w:sym w:font="{font}" w:char="{code}"/>')


@pytest.mark.parametrize(
    ("xml", "shown"),
    [
        (old_box(tag("default", 0)), "☐"),
        (old_box(tag("default", 1)), "☒"),
        (old_box(tag("default", 0) + "<w:checked/>"), "☒"),
        (old_box(tag("default", 1) + tag("checked", 0)), "☐"),
        (new_box(1, run("☒")), "☒"),
        (new_box(0, sign("Wingdings 2", "F0A3")), "☐"),
        (new_box("true", ""), "☒"),
        (sign("Wingdings", "F0FE"), "☒"),
        (sign("Wingdings", "00A8"), "☐"),
        (sign("Wingdings 2", "0052"), "☒"),
        (sign("Wingdings", "F0FC"), "✓"),
        (sign("Symbol", "F0B1"), "±"),
        (sign("Unknown", "F0B1"), "•"),
        (run("þo\uf0fd", '<w:rFonts w:ascii="Wingdings"/>'), "☒☐☒"),
        (field('SYMBOL 254 \\f "Wingdings" \\s 10'), "☒"),
        (field("eq \\o\\ac(□,√)"), "☒"),
    ],
)
def test_ticks_and_symbols(blocks, xml, shown):
    assert blocks(paragraph(xml, " Yes")) == [f"{shown} Yes"]


def test_a_drop_down_gives_its_choice_and_a_placeholder_gives_nothing(blocks):
    entries = "".join(tag("listEntry", city) for city in ("Oslo", "Lima", "Bern"))
    choices = '<w:dropDownList w:lastValue="2"><w:listItem w:displayText="Lima" w:value="2"/>'
    choices += '<w:listItem w:displayText="Bern" w:value="3"/></w:dropDownList>'
    unfilled = "<w:showingPlcHdr/>"
    found = blocks(
        *(
            paragraph(field("FORMDROPDOWN", saved, f"<w:ddList>{chosen}{entries}</w:ddList>"))
            for chosen, saved in (("", ""), (tag("default", 1), ""), (tag("result", 2), "Bern"))
        ),
        paragraph(control(choices, run("Lima")), "/", control(choices, "")),
        paragraph("City:", control(unfilled + choices, run("Choose an item."))),
        control(unfilled, paragraph("Click here to enter text.")),
        table(row("Name", control(unfilled, cell("Your name")), new_box(1, cell("x")))),
    )
    assert found == ["Oslo", "Lima", "Bern", "Lima/Lima", "City:", "Name |  | ☒"]


def test_levels_count_and_start_again(blocks):
    found = blocks(
        *(item("x", at) for at in (1, 0, 1, 2, 2, 1, 2)), numbering=OUTLINE + word_list(1, 0)
    )
    assert found == ["1.1 x", "2. x", "2.1 x", "(a) x", "(b) x", "2.2 x", "(a) x"]


def test_a_list_goes_on_from_its_like_unless_it_is_restarted(blocks):
    lists = word_list(1, 0) + word_list(2, 0) + word_list(3, 0, {0: tag("startOverride", 7)})
    lists += word_list(4, 0, {0: level(0, "Part %1", "upperRoman")})
    found = blocks(
        *(item("x", key=key) for key in (1, 2, 3, 3, 4, 0, 9)), numbering=OUTLINE + lists
    )
    assert found == ["1. x", "2. x", "7. x", "8. x", "Part IX x", "x", "x"]


def test_legal_numbers_and_a_level_that_never_restarts(blocks):
    levels = (
        level(0, "第%1条", "chineseCountingThousand", 11, tag("suff", "nothing")),
        level(1, "%1.%2", more=tag("lvlRestart", 0) + "<w:isLgl/>"),
    )
    items = item("付款"), item("甲", 1), item("交货"), item("乙", 1)
    found = blocks(*items, numbering=definition(0, *levels) + word_list(1, 0))
    assert found == ["第十一条付款", "11.1 甲", "第十二条交货", "12.2 乙"]


def test_numbers_that_come_through_styles(blocks):
    levels = level(0, "Article %1"), level(1, "%1.%2", "decimalZero", more=tag("pStyle", "Sub"))
    numbering = definition(0, tag("styleLink", "Legal"), *levels)
    numbering += definition(1, tag("numStyleLink", "Legal")) + word_list(1, 0) + word_list(2, 1)
    styles = (
        style("Head", f"<w:pPr><w:numPr>{tag('numId', 2)}</w:numPr></w:pPr>")
        + style("Sub", tag("basedOn", "Head"))
        + style("Legal", f"<w:pPr>{in_list(1)}</w:pPr>", "numbering")
    )
    found = blocks(
        paragraph("Terms", properties=tag("pStyle", "Head")),
        paragraph("Rent", properties=tag("pStyle", "Sub")),
        paragraph("Plain", properties=tag("pStyle", "Head") + in_list(0)),
        item("Notice"),
        styles=styles,
        numbering=numbering,
    )
    assert found == ["Article 1 Terms", "1.01 Rent", "Plain", "Article 2 Notice"]


def numbers_in(text):
    places = find_places("number", text, "")
    return [read_value("number", text[place.start : place.end], "").value for place in places]


def test_neither_a_number_nor_a_bullet_changes_the_figure_after_it(blocks):
    numbering = definition(0, level(0, "%1"), level(1, "-", "bullet")) + word_list(1, 0)
    first, second, third = blocks(
        item("500 bolts"),
        item("40 nuts", 1),
        table(row(cell(item("")), "Glue")),
        numbering=numbering,
    )
    assert (numbers_in(first), second, third) == ([1, 500], "• 40 nuts", "2 | Glue")


@pytest.mark.parametrize(
    ("number", "number_format", "written"),
    [
        (28, "lowerLetter", "bb"),
        (1994, "upperRoman", "MCMXCIV"),
        (112, "ordinal", "112th"),
        (23, "ordinal", "23rd"),
        (42, "cardinalText", "Forty-two"),
        (30, "ordinalText", "Thirtieth"),
        (10, "chineseCounting", "十"),
        (105, "chineseCountingThousand", "一百零五"),
        (12, "chineseLegalSimplified", "壹拾贰"),
        (3, "ideographTraditional", "丙"),
        (2, "decimalEnclosedCircle", "②"),
        (21, "decimalEnclosedCircle", "21"),
        (7, "001, 002, 003, ...", "007"),
        (2**31, "lowerLetter", "2147483648"),
        (4, "unheardOf", "4"),
    ],
)
def test_formats_of_numbers(number, number_format, written):
    assert numeral(number, number_format) == written


@pytest.mark.parametrize(
    ("runs", "shown", "numbers"),
    [
        (("Rent $7,400", run("2", RAISED), " a year"), "Rent $7,400 [2] a year", [7400, 2]),
        (("Rent $740.", run("1", RAISED), run("2", RAISED)), "Rent $740. [12]", [740, 12]),
        ((run("3", RAISED), "500 bolts"), "[3] 500 bolts", [3, 500]),
        (("$5", run("m", RAISED)), "$5 [m]", [5]),
        (("$60", run("1", tag("position", 8))), "$60 [1]", [60, 1]),
        (("$60", run("1 ", tag("rStyle", "Mark")), "net"), "$60 [1] net", [60, 1]),
        (("$", run("60", tag("position", 8))), "$60", [60]),
        (("12", run("2", tag("vertAlign", "subscript"))), "12₂", [12]),
        (("Area in m", run("2", RAISED)), "Area in m²", []),
        (("10", run("6", RAISED)), "10⁶", [None]),
        (("$19", run("99", RAISED)), "$19⁹⁹", [None]),
    ],
)
def test_a_raised_mark_never_joins_a_number(blocks, runs, shown, numbers):
    styles = style("Mark", f"<w:rPr>{RAISED}</w:rPr>", "character")
    assert (blocks(paragraph(*runs), styles=styles), numbers_in(shown)) == ([shown], numbers)


def test_an_ordinals_ending_stays_with_its_number(blocks):
    assert blocks(paragraph("21", run("s", RAISED), run("t", RAISED), " May")) == ["21st May"]


def test_an_equations_parts_stay_apart(blocks):
    def part(name, text):
        return f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>"

    fraction = f"<m:f><m:fPr/>{part('num', '1')}{part('den', 'n+2')}</m:f>"
    power = f"<m:sSup>{part('e', '10')}{part('sup', '3')}</m:sSup>"
    assert blocks(paragraph(f"<m:oMath>{fraction}{power}</m:oMath>")) == ["1/(n+2) 10^3"]


def note(kind, key, text):
    return f'<w:{kind} w:id="{key}">{paragraph(run(f"<w:{kind}Ref/>", RAISED), text)}</w:{kind}>'


def refer(kind, key):
    return run(f'<w:{kind}Reference w:id="{key}"/>')


def test_footnotes_and_endnotes_are_numbered_as_the_text_refers_to_them(blocks):
    texts = {2: "Unused", 5: " 30 days", 9: " Net of tax."}
    found = blocks(
        paragraph("$740", refer("footnote", 9), " due", refer("footnote", 5)),
        paragraph("Signed", refer("endnote", 1), f"<w:del>{refer('footnote', 2)}</w:del>"),
        footnotes="".join(note("footnote", *pair) for pair in texts.items()),
        endnotes=note("endnote", 1, " In Oslo."),
    )
    assert found == [
        "$740 [1] due [2]",
        "Signed [i]",
        "[1] Net of tax.",
        "[2] 30 days",
        "[i] In Oslo.",
    ]


def test_phonetic_guides_are_left_out(blocks):
    ruby = f"<w:ruby><w:rt>{run('zhāng')}</w:rt><w:rubyBase>{run('张')}</w:rubyBase></w:ruby>"
    as_field = field('EQ \\* jc2 \\* "Font:宋体" \\* hps10 \\o\\ad(\\s\\up 9(wěi),伟)')
    assert blocks(paragraph("我是", run(ruby), as_field, "。")) == ["我是张伟。"]


def test_merged_and_nested_cells_are_read_once(blocks):
    inner = table(row("1", "200"), row("3", "400")) + paragraph()
    found = blocks(
        table(
            row(cell("Rent", tag("vMerge", "restart")), cell("2025", tag("gridSpan", 2))),
            row(cell("Rent", "<w:vMerge/>"), "May", "500"),
            row(cell("Sum", tag("hMerge", "restart")), cell("", "<w:hMerge/>"), cell(inner)),
        )
    )
    assert found == ["Rent | 2025", " | May | 500", "Sum | 1 | 200\n3 | 400"]


PAGE = """<html><head><title>No</title><style>p {}</style></head><body><!-- no --><p>Café
  $21<sup>1</sup><span style="display: none">9</span><ol start=3 type=a><li>One<li><p>Two</ol>
  <table><tr><td>1<td>200<tr><td><input type=checkbox checked><td>a<br>b</table>"""
PAGE_BLOCKS = ["Café $21 [1]", "c. One", "d. Two", "1 | 200", "☒ | a\nb"]
SAVED_PAGE = f"""MIME-Version: 1.0
Content-Type: multipart/related; boundary="cut"

--cut
Content-Type: text/html; charset="windows-1252"
Content-Transfer-Encoding: base64

{base64.b64encode(PAGE.encode("cp1252")).decode()}
--cut--
"""


def chunk(name):
    return f'<w:altChunk r:id="{name}"/>'


@pytest.mark.parametrize(
    ("name", "data", "shown"),
    [
        ("a.html", PAGE, PAGE_BLOCKS),
        ("afchunk.dat", PAGE.encode("utf-16"), PAGE_BLOCKS),
        ("a.mht", SAVED_PAGE, PAGE_BLOCKS),
        ("a.htm", '<meta charset="gbk"><p>锅炉漏水'.encode("gbk"), ["锅炉漏水"]),
        ("a.htm", "", []),
        ("a.txt", "a < b\r\n\r\nc", ["a < b", "c"]),
    ],
    ids=lambda given: str(given)[:12],
)
def test_an_embedded_body_is_read_in_its_place(blocks, name, data, shown):
    found = blocks(paragraph("Before"), chunk(name), paragraph("After"), chunks={name: data})
    assert found == ["Before", *shown, "After"]


def test_a_document_inside_another_is_read_and_counts_towards_the_limit(
    read, tmp_path, monkeypatch
):
    inner = write_word(tmp_path / "inner.docx", paragraph("Annex", PICTURE) + " " * 50_000)
    chunks = {"inner.docx": inner.read_bytes()}
    monkeypatch.setattr(limits, "MAX_DOCX_UNPACKED_BYTES", 100_000)
    content = read(chunk("inner.docx"), chunks=chunks)
    assert (content.text, content.note) == ("Annex", said.PICTURES_NOT_READ(count=1))
    with pytest.raises(TooLargeError, match="unpacks"):
        read(chunk("inner.docx") * 2, chunks=chunks)


def test_all_that_was_not_read_is_said(read):
    sheet = run("<w:object><v:shape><v:imagedata/></v:shape></w:object>")
    chart = run("<w:drawing><wp:inline><c:chart/></wp:inline></w:drawing>")
    content = read(
        paragraph("Report", PICTURE, box(paragraph(PICTURE)), sheet, chart, refer("footnote", 1)),
        chunk("a.rtf") + chunk("b.docx"),
        chunks={"a.rtf": r"{\rtf1 Leak}", "b.docx": "PK and no more"},
        comments=f"<w:comment>{paragraph('Is it?')}</w:comment>",
    )
    assert content.text == "Report [1]"
    assert content.note == joined(
        [
            said.PICTURES_NOT_READ(count=2),
            said.EMBEDDED_NOT_READ(count=4),
            said.PARTS_MISSING(count=1),
            said.COMMENTS_NOT_READ(count=1),
        ]
    )


def test_a_document_of_pictures_says_that_it_has_no_text(read):
    assert read(paragraph()).note == said.NO_TEXT()
    assert read(paragraph(PICTURE)).note == joined(
        [said.NO_TEXT(), said.PICTURES_NOT_READ(count=1)]
    )


@pytest.mark.parametrize("is_strict", [False, True])
def test_strict_files_and_dangling_links_open(blocks, is_strict):
    found = blocks(
        item("Buyer"),
        is_strict=is_strict,
        dangling=("image", "styles", "footnotes"),
        numbering=OUTLINE + word_list(1, 0),
        header=paragraph("No. 17"),
        footer=paragraph("No. 17"),
    )
    assert found == ["1. Buyer", "No. 17"]


def test_a_missing_page_header_is_said(read):
    section = '<w:sectPr><w:headerReference r:id="header"/></w:sectPr>'
    content = read(paragraph("Buyer"), section, dangling=["header"])
    assert (content.text, content.note) == ("Buyer", said.PARTS_MISSING(count=1))


def test_what_is_no_docx_is_named(tmp_path):
    (tmp_path / "old").write_bytes(b"\xd0\xcf\x11\xe0" + "WordDocument".encode("utf-16-le"))
    with zipfile.ZipFile(tmp_path / "other", "w") as archive:
        archive.writestr("content.xml", "<a/>")
    write_word(tmp_path / "cut", "<w:p>")
    with closing(Parser()) as parser:
        notes = [parser.read(".docx", tmp_path / name).note for name in ("old", "other", "cut")]
    assert notes == [said.OLD_WORD(), said.NOT_WORD(), said.DAMAGED(cause="ParseError")]
