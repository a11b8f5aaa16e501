"""Files that other programs write against the rules: quotes, headers and workbooks."""

import io
import re
import shutil
import subprocess
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.worksheet.table import Table as ExcelTable

from seqgpt.errors import InvalidInputError, TooLargeError
from seqgpt_webui.files import table as table_module
from seqgpt_webui.files.layout import guess_text_column
from tests.support.tables import advance, as_csv, as_xlsx, csv_rows, download

MOODS = ("positive", "negative")
ROWS = [["id", "text"], ["1", "I love it"], ["2", "Never again"]]


@pytest.mark.parametrize("separator", ["\t", "|", ";", ","])
@pytest.mark.parametrize(
    "ids",
    [["1", "2", "30", "4"], ["ab12", "x9", "q7z", "k"], ["north", "the coast", "east", "west"]],
)
def test_two_stray_quotes_swallow_no_row(read, separator, ids):
    texts = ['"Best screen I own', "Fine", 'It measures 27"', "Slow"]
    rows = [list(pair) for pair in zip(ids, texts, strict=True)]
    content = "\n".join(map(separator.join, [["shop", "text"], *rows]))
    if separator in ",;":  # here quotes are the rule, so the user must say that they are not
        with pytest.raises(InvalidInputError, match="line 2 holds lines"):
            read(content)
    assert read(content, quotes="none" * (separator in ",;"))[2] == rows


@given(
    st.lists(st.text('ab "', min_size=1, max_size=5).filter(str.strip), min_size=2, max_size=6),
)
def test_a_file_without_quoting_keeps_every_row_or_names_the_way_on(read, texts):
    content = "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts))
    assert [row[1] for row in read(content, quotes="none")[2]] == texts
    try:
        count = len(read(content)[2])
    except InvalidInputError as error:
        count = "--quotes" in error.message and len(texts)
    assert count == len(texts)


def test_a_quoted_text_of_several_lines_stays_one_and_the_user_can_overrule(read):
    assert read('id\ttext\n1\t"Dear all,\nthanks"\n2\tFine\n')[2][0] == ["1", "Dear all,\nthanks"]
    doubtful = 'id,text\n1,"a list:\n2,eggs"\n3,"x, y"\n'
    with pytest.raises(InvalidInputError, match=r"line 2 holds lines.*--quotes standard"):
        read(doubtful)
    assert read(doubtful, quotes="standard")[2] == [["1", "a list:\n2,eggs"], ["3", "x, y"]]


@pytest.mark.parametrize(
    ("line", "row"),
    [
        ('7,"tea, hot"\t', ["7", "tea, hot"]),
        ('"7" ,"tea, hot"', ["7", "tea, hot"]),
        (r'7,"a \"hot\" tea, please"', ["7", 'a "hot" tea, please']),
        ('="007",tea', ["007", "tea"]),
        ('"=""007""",tea', ["007", "tea"]),
        (r'7,"C:\new, D:\old"', ["7", r"C:\new, D:\old"]),
    ],
)
def test_other_ways_of_quoting(read, line, row):
    assert read(f"id,text\n{line}\n8,milk\n")[2] == [row, ["8", "milk"]]


@pytest.mark.parametrize(
    ("header", "header_row", "columns"),
    [
        ([["Column1", "Column2", "Column3"], ["id", "day", "text"]], 2, ["id", "day", "text"]),
        ([["id", "Visit", ""], ["", "day", "text"]], 1, ["id", "day", "text"]),
        (
            [
                ["ResponseId", "EndDate", "Q1"],
                ["Response ID", "End Date", "What should we change?"],
                ['{"ImportId":"_recordId"}', '{"ImportId":"endDate"}', '{"ImportId":"QID1"}'],
            ],
            1,
            ["ResponseId", "EndDate", "Q1"],
        ),
        ([["id", "day", "text"], ["编号", "日期", "评论"]], 1, ["id", "day", "text"]),
        ([["id", "day", "Why?"], ["", "", "Open-Ended Response"]], 1, ["id", "day", "Why?"]),
        (
            [["Nr", "When", question := "Please tell us, in a few words, how was your stay?"]],
            1,
            ["Nr", "When", question],
        ),
    ],
)
def test_no_header_row_is_data(read, header, header_row, columns):
    data = [[str(n), f"2026-01-0{n}", "The room was cold."] for n in (1, 2, 3)]
    assert read(as_csv([*header, *data])) == (header_row, columns, data)
    assert read(as_xlsx(Survey=[*header, *data])) == (header_row, columns, data)


@pytest.mark.parametrize(
    "content",
    [
        "name,city,comment,\nAnna,,Too slow,call back\nBob,Rome,Good,\nCy,Oslo,Bad,",
        "type,text\nresponse,Thanks.\nrequest,Where is it?\nresponse,On its way.",
        "id,text,zip,order\nanon,Late,none,n/a\n1,Fine,100,A1\n2,Slow,200,A2",
        "Column1,Column2\nAnna,too slow\nBob,very good\nCy,bad",
        "时间戳记,您对我们的服务有什么建议，请详细说明\n2026-01-01,好\n2026-01-02,慢\n2026-01-03,贵",
    ],
)
def test_an_odd_first_row_is_still_data(read, content):
    header_row, _, rows = read(content)
    assert (header_row, len(rows)) == (1, 3)


def test_the_user_says_where_header_and_data_begin_even_behind_a_cover_sheet(read):
    book = as_xlsx(Cover=[["Report"]], Data=[["Title"], ["By us"], *ROWS])
    assert read(book, header_row=3) == (3, ROWS[0], ROWS[1:])
    long_cover = as_xlsx(Cover=[["A"], ["B"], ["C"], ["D"]], Data=[["Title"], ["By us"], *ROWS])
    assert read(long_cover, header_row=3) == read(book, header_row=3)
    assert read(book, header_row=3, first_row=5)[2] == ROWS[2:]


def test_links_are_never_the_text():
    rows = [[f"https://example.com/a-very-long-address/of-page-{n}", "Good"] for n in "abc"]
    assert guess_text_column(["content", "remark"], rows) == 1


@pytest.mark.parametrize(
    ("columns", "row"),
    [
        (["id", "answer"], ["ticket-alpha", "ok"]),
        (["ResponseId", "Q1"], ["R_abcdefghijkl", "no"]),
        (["ref", "answer"], ["3f2b8c1e-aaaa-bbbb-cccc-deadbeef0001", "slow"]),
        (["id", "comment"], ["7", ""]),
        (["tags", "data.body"], ['[{"name": "billing", "colour": "red"}]', "Late"]),
        (["en", "id"], ["Late", "Paket saya datang terlambat"]),
    ],
)
def test_ids_and_lists_are_not_the_text(columns, row):
    assert guess_text_column(columns, [row]) == 1


ANSWERS = ["Too slow", "The room was cold.", "no comment", "Good"]


@pytest.mark.parametrize(
    "top",
    [
        ["Customer feedback", "Comment"],
        ["Hotel Rex", "", "Complaint"],
        ["Results of the survey of all our guests in March 2026", "Exported 2026-04-01", "Answers"],
        ["# Source: the till", "# Rows: 4", "review_text"],
        ["Guest survey", "", "How was your stay?"],
        ["2026年第一季度客户意见汇总", "客户意见"],
        ["门店顾客留言", "评论内容"],
    ],
)
def test_a_title_above_one_column_is_not_its_header(read, top):
    rows = [[cell] if cell else [] for cell in (*top, *ANSWERS)]
    expected = (len(top), top[-1:], [[answer] for answer in ANSWERS])
    assert read(as_csv(rows)) == read(as_xlsx(Data=rows)) == read(as_csv(rows), "a.txt") == expected


@pytest.mark.parametrize(
    "cells",
    [
        ["Customer feedback", "Excellent", *ANSWERS],
        ["Survey 2026", "", "Excellent", *ANSWERS],
        ["Customer feedback", "Great review", *ANSWERS],
        ["Customer feedback", "Why is it so slow?", *ANSWERS],
        ["Hotel Rex", "Rude staff", "feedback", *ANSWERS],
        ["Category", "question", *ANSWERS],
    ],
)
def test_no_answer_is_taken_for_the_header_of_one_column(read, cells):
    assert read(as_csv([[cell] if cell else [] for cell in cells]))[2] == [
        [cell] for cell in cells[1:] if cell
    ]


@pytest.mark.parametrize("end", [b"\r\n\x1a", b"\x1a", b"\r\n\x1a\x1a"])
def test_a_final_ctrl_z_is_no_part_of_the_file(read, end):
    content = 'id,text\r\n1,It’s fine\r\n2,"The café was cold"'.encode("cp1252") + end
    assert read(content)[2] == [["1", "It’s fine"], ["2", "The café was cold"]]


def test_a_space_after_every_separator_is_no_part_of_the_cells(read):
    assert read("id, text\n1, I love it\n2, Never again")[2] == ROWS[1:]
    assert read('id, text\n1,"Late, sadly"\n2, Fine')[2] == [["1", "Late, sadly"], ["2", "Fine"]]
    assert read("id,text\n1, indented\n2, too")[2] == [["1", " indented"], ["2", " too"]]


def test_a_row_of_units_belongs_to_the_header(read):
    data = [["1", "Fine", "3.50"], ["2", "Slow", "4"]]
    header = ["id", "text", "cost"]
    assert read(as_csv([header, ["", "", "(EUR)"], *data])) == (1, header, data)
    assert len(read(as_csv([header, ["", "(none)", ""], *data]))[2]) == 3


def test_a_read_me_sheet_is_passed_over(read):
    cover = {"Read me": [["Exported from the till"], ["The data is on the next sheet"]]}
    assert read(as_xlsx(**cover, Data=ROWS))[2] == ROWS[1:]


def test_a_json_array_is_its_objects(read):
    content = '[\n {"id": 1, "text": "I love it"},\n {"id": 2,\n  "text": "Never again"}\n]\n'
    assert read(content, "a.json") == (None, ROWS[0], ROWS[1:])
    with pytest.raises(InvalidInputError, match="after line 2"):
        read(content[:45], "a.json")


def test_the_header_does_not_count_against_the_rows(read, monkeypatch):
    monkeypatch.setattr(table_module, "MAX_ROWS", 2)
    assert read(as_csv(ROWS))[2] == ROWS[1:]
    with pytest.raises(TooLargeError):
        read(as_csv([*ROWS, ["3", "More"]]))


def repacked(book, name=str, content=bytes):
    with zipfile.ZipFile(io.BytesIO(book)) as old, zipfile.ZipFile(new := io.BytesIO(), "w") as out:
        for own in old.namelist():
            out.writestr(name(own), content(old.read(own)))
    return new.getvalue()


def with_table():
    book = openpyxl.load_workbook(io.BytesIO(as_xlsx(Data=[*ROWS, ["#N/A", "I love it"]])))
    book.active.add_table(ExcelTable(displayName="Tickets", ref="A1:B4"))
    book.save(saved := io.BytesIO())
    return saved.getvalue()


PLAIN = b"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"
MACROS = b"application/vnd.ms-excel.sheet.macroEnabled.main+xml"
WORKBOOKS = {
    "plain": {},
    "backslashes": {"name": lambda name: name.replace("/", "\\")},
    "letter case": {"name": lambda name: name.replace("sheet1", "Sheet1").replace("shar", "Shar")},
    "macros": {"content": lambda xml: xml.replace(PLAIN, MACROS)},
    "query": {"content": lambda xml: xml.replace(b"<table ", b'<table tableType="queryTable" ')},
}


@pytest.mark.parametrize("kind", WORKBOOKS)
def test_a_workbook_comes_back_sound_with_its_errors(make, answerer, kind):
    job = advance(make(repacked(with_table(), **WORKBOOKS[kind]), "a.xlsm", labels=MOODS), answerer)
    assert csv_rows(job)[3][:3] == ["#N/A", "I love it", "positive"]
    assert '"#N/A"' in download(job, "jsonl").read_text()
    with zipfile.ZipFile(result := download(job, "xlsx")) as archive:
        assert PLAIN in archive.read("[Content_Types].xml")
        last = re.search(rb'ref="A1:(\w)4"', archive.read("xl/tables/table1.xml"))[1]
    assert last == (b"B" if kind == "query" else b"E")
    assert csv_rows(advance(make(result.read_bytes(), labels=MOODS), answerer))[3][2] == "positive"


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_libreoffice_opens_what_we_write_and_we_read_what_it_writes(make, answerer, tmp_path):
    def convert(kind, *paths):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", kind, "--outdir", tmp_path]
        subprocess.run([*command, *paths], check=True, timeout=180, capture_output=True)

    sources = {kind: repacked(with_table(), **changes) for kind, changes in WORKBOOKS.items()}
    (first := tmp_path / "first.xlsx").write_bytes(with_table())
    convert("ods", first)
    sources |= {"ods": first.with_suffix(".ods").read_bytes(), "csv": as_csv(ROWS)}
    for kind, content in sources.items():
        job = advance(make(content, labels=MOODS), answerer)
        shutil.copy(download(job, "xlsx"), tmp_path / f"{kind}.xlsx")
    convert("csv", *(tmp_path / f"{kind}.xlsx" for kind in sources))
    for kind in sources:
        assert "2,Never again,negative," in (tmp_path / f"{kind}.csv").read_text(), kind
