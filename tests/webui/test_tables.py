"""Files as people save them, and files that must be refused with their cause."""

import csv
import datetime
import io
import json
import zipfile

import openpyxl
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from seqgpt.errors import InvalidInputError, TooLargeError
from seqgpt_webui.files import workbook
from seqgpt_webui.files.layout import find_column, unique_names
from tests.support.tables import as_csv, as_xlsx


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize(
    ("encoding", "header", "text"),
    [
        ("utf-8", ["编号", "评论"], '便宜, 但是"慢"\r\n不推荐 👍'),
        ("utf-8-sig", ["编号", "评论"], "很好"),
        ("gbk", ["编号", "评论"], '便宜, 但是"慢"\r\n不推荐'),
        ("gb18030", ["id", "text"], "这家店的老板叫𠮷田，服务很好"),
        ("big5", ["編號", "評論"], "便宜，但是速度很慢"),
        ("utf-16", ["编号", "评论"], "很好"),
        ("utf-16-be", ["id", "text"], "fine"),
        ("cp1252", ["n°", "réponse"], "L’élève a payé 5 € à Noël"),
        ("cp1252", ["id", "text"], "It’s 20°C in the room, and I don’t like it"),
        ("cp1250", ["id", "text"], "Příliš pomalé doručení, zboží přišlo poškozené"),
        ("cp1254", ["id", "text"], "Ürün çok geç geldi, kutusu açılmıştı ve değişim istiyorum"),
        ("cp1251", ["id", "text"], "Привет большой мир"),
        ("cp949", ["id", "text"], "배송이 너무 느리고 상자가 찌그러졌어요"),
    ],
)
def test_encodings_separators_and_line_ends(read, encoding, header, text, separator, line_end):
    rows = [["007", text], ["12345678901234567890", "ok"]]
    content = as_csv([header, *rows], delimiter=separator, lineterminator="\0").replace(
        "\0", line_end
    )
    assert read(content.encode(encoding)) == (1, header, rows)


@given(
    st.lists(
        st.text(st.characters(exclude_categories=["Cs", "Cc"]) | st.sampled_from(',;\t"\r\n|')),
        min_size=1,
        max_size=6,
    ),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_texts_are_read_as_written(read, texts, separator, quoting):
    rows = [[f"{n:03}", text] for n, text in enumerate(texts)]
    content = as_csv([["id", "text"], *rows], delimiter=separator, quoting=quoting)
    assert read(content) == (1, ["id", "text"], rows)


ROWS = [["1", "Great"], ["2", "Bad"]]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", "Tickets\n\nid,text\n1,Great\n,\n2,Bad\n", (3, ["id", "text"], ROWS)),
        ("a.csv", "Tickets,\nid,text\n1,Great\n2,Bad", (2, ["id", "text"], ROWS)),
        ("a.csv", "Made on,2024-01-05\n\nid,text\n1,Great\n2,Bad", (3, ["id", "text"], ROWS)),
        ("a.csv", "sep=;\nid;text\n1;Great\n2;Bad\n", (2, ["id", "text"], ROWS)),
        ("a.csv", ",text\n1,Great\n2,Bad", (1, ["", "text"], ROWS)),
        ("a.csv", "1,Great\n2,Bad", (None, ["", ""], ROWS)),
        ("a.csv", "id,text\n1,Great,\n2", (1, ["id", "text"], [ROWS[0], ["2", ""]])),
        ("a.csv", 'id, text\n1, "a, b"\n2, c', (1, ["id", "text"], [["1", "a, b"], ["2", "c"]])),
        ("a.csv", "n;price\n1;2,5\n2;3,5", (1, ["n", "price"], [["1", "2,5"], ["2", "3,5"]])),
        (
            "a.csv",
            "review\nGood, fast\nBad, slow",
            (1, ["review"], [["Good, fast"], ["Bad, slow"]]),
        ),
        ("a.csv", "My export\n\ntext\nGood\nBad", (3, ["text"], [["Good"], ["Bad"]])),
        (
            "a.csv",
            "The soup was cold.\nThe wine was fine.",
            (None, [""], [["The soup was cold."], ["The wine was fine."]]),
        ),
        (
            "a.tsv",
            'id\ttext\n1\t"Wow" he said\n2\t"open',
            (1, ["id", "text"], [["1", '"Wow" he said'], ["2", '"open']]),
        ),
        ("a.txt", 'Good, fast\n\n"Bad", slow', (None, [""], [["Good, fast"], ['"Bad", slow']])),
        ("a.csv", "Remarks?\nGood\nno\nfine", (1, ["Remarks?"], [["Good"], ["no"], ["fine"]])),
        (
            "a.csv",
            "Ref,Kind\nA1,bug\n\nA2,question\nA3,bug",
            (1, ["Ref", "Kind"], [["A1", "bug"], ["A2", "question"], ["A3", "bug"]]),
        ),
        ("a.csv", "评论\n太慢了,差评\n便宜,好用", (1, ["评论"], [["太慢了,差评"], ["便宜,好用"]])),
        ("a.txt", "太慢了,差评\n便宜,好用", (None, [""], [["太慢了,差评"], ["便宜,好用"]])),
        ("a.csv", "T-1,Great\nT-2,Bad", (None, ["", ""], [["T-1", "Great"], ["T-2", "Bad"]])),
        ("a.csv", "No.,Comments.\n1,Great\n2,Bad", (1, ["No.", "Comments."], ROWS)),
        ("a.tsv", 'id\ttext\n1\t"a\n2\tb"', (1, ["id", "text"], [["1", '"a'], ["2", 'b"']])),
        ("a.txt", "id\ttext\n1\tGreat\n2\tBad", (1, ["id", "text"], ROWS)),
        (
            "a.jsonl",
            '{"id": 1.10, "text": "a"}\n\n{"text": "b", "tags": [1, "x"], "id": null}',
            (None, ["id", "text", "tags"], [["1.10", "a", ""], ["", "b", '[1, "x"]']]),
        ),
    ],
)
def test_layouts(read, name, content, expected):
    assert read(content, name) == expected


def test_guesses_can_be_overruled(read):
    assert read("a:b\nc:d", header_row=0, separator=":") == (
        None,
        ["", ""],
        [["a", "b"], ["c", "d"]],
    )
    assert read("x\nПривет".encode("cp1251"), encoding="cp1251")[2] == [["Привет"]]


def test_a_workbook_with_an_empty_first_sheet_and_a_table_away_from_the_corner(read):
    day = datetime.datetime(2024, 1, 5)
    rows = [
        [None, "Report"],
        [],
        [None, "id", "zip", "day", "text"],
        [None, "007", 31001.0, day, "好"],
    ]
    assert read(as_xlsx(empty=[], data=rows), "misnamed.csv") == (
        3,
        ["", "id", "zip", "day", "text"],
        [["", "007", "31001", "2024-01-05", "好"]],
    )


def test_a_side_note_does_not_move_the_header_and_a_long_number_stays_digits(read):
    rows = [["Complaint"], ["Late"], ["Cold", 62220212345678900], ["Slow"], ["Rude"]]
    header_row, _, found = read(as_xlsx(data=rows))
    assert (header_row, len(found), found[1][1]) == (1, 4, "62220212345678900")


def test_columns_match_whatever_their_case_or_spacing():
    columns = ["ID", "Review Text", "", "note", "Note"]
    assert [
        find_column(columns, name)
        for name in ("reviewtext", " REVIEW_TEXT", "column 3", "3", "Note")
    ] == [1, 1, 2, 2, 4]
    with pytest.raises(InvalidInputError, match=r"one of: note \(column 4\), Note \(column 5\)"):
        find_column(columns, "NOTE")
    with pytest.raises(InvalidInputError, match="The columns are: ID, Review Text, column 3"):
        find_column(columns, "body")
    assert len(set(unique_names(["a", "a", "", "column 3"]))) == 4


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("a.csv", b"", "no rows"),
        ("a.csv", b"id,text\n", "no rows"),
        ("a.csv", b'id,text\n1,"open\n2,next\n3,last\n', "line 2 has a quote"),
        ("a.csv", b"id,text\n1,a\n2,one,two\n3,b\n", "Row 3 has 3 cells"),
        (
            "a.csv",
            "id,text\n1,服务很好很快\n".encode() + b"2,\xff\n",
            "encoding is not clear",
        ),
        ("a.jsonl", b'{"text": "a"}\n{"text": \n', "Line 2 is not a JSON object"),
        ("a.xls", b"<html><table></table></html>", "web page"),
        ("a.csv", b"%PDF-1.7", "not a CSV"),
        ("a.csv", bytes(range(256)) * 8, "not a CSV"),
        ("a.xlsx", as_xlsx(a=[["text"], ["a"]])[:900], "damaged"),
        ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(600), "damaged or protected"),
        ("a.csv", b"," * 3000 + b"a\n", "more than 2,000 columns"),
        ("a.txt", b"a" * 4_000_001, "Line 1 is longer"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_names_its_cause(read, name, content, says):
    with pytest.raises(InvalidInputError, match=says):
        read(content, name)


def test_limits(read, monkeypatch):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["XFD1048576"] = "text", "far away"
    book.save(data)
    with pytest.raises(TooLargeError, match="spans more than"):
        read(data.getvalue())

    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 2**20)
    with zipfile.ZipFile(data, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(2**21))
    with pytest.raises(TooLargeError, match="unpacks to more than 1 MB"):
        read(data.getvalue())
    monkeypatch.setattr("seqgpt_webui.files.formats.MAX_FILE_BYTES", 2**20)
    with pytest.raises(TooLargeError, match="larger than 1 MB"):
        read(b"a" * (2**20 + 1))


def test_what_could_not_be_written_out_again_is_refused(read):
    with pytest.raises(InvalidInputError, match="Line 1"):
        read('{"text": ' + "[" * 700 + "]" * 700 + "}", "a.jsonl")
    with pytest.raises(InvalidInputError, match="utf-7"):
        read("text\n+2AA-abc", encoding="utf-7")
    assert read(json.dumps({"text": "[" * 700}), "a.jsonl")[2] == [["[" * 700]]


@given(
    st.binary(max_size=200) | st.text(',;\t"\r\n{}:a1 好', max_size=60).map(str.encode),
    st.sampled_from([".csv", ".txt", ".jsonl"]),
)
def test_any_bytes_are_read_or_refused_clearly(read, content, suffix):
    try:
        _, columns, rows = read(content, f"a{suffix}")
    except InvalidInputError as error:
        assert str(error).endswith(".")  # noqa: PT017
    else:
        assert {len(row) for row in rows} == {len(columns)}
        json.dumps(rows, ensure_ascii=False).encode()


def test_the_telling_bytes_may_come_late(read):
    content = "id,text\n" + "1,plain text\n" * 30_000 + "2,这家店的服务很好，下次还会再来\n"
    assert read(content.encode("gbk"))[2][-1] == ["2", "这家店的服务很好，下次还会再来"]


def test_an_old_excel_workbook(read):
    book, data = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("工单")
    for row, cells in enumerate(
        [["编号", "评论", "分数"], ["007", "很好", 4.5], ["008", "太慢", 2]]
    ):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(data)
    assert read(data.getvalue(), "a.xls") == (
        1,
        ["编号", "评论", "分数"],
        [["007", "很好", "4.5"], ["008", "太慢", "2"]],
    )


def test_a_damaged_line_is_named_once_the_encoding_is_known(read):
    with pytest.raises(InvalidInputError, match="Line 3 is not valid utf-8"):
        read("id,text\n1,很好\n".encode() + b"2,\xff\n", encoding="utf-8")


@pytest.mark.parametrize("text", ["it’s fine", "20°C, naïve", "£5 off", "café", "a\0b"])
def test_one_odd_cell_in_a_long_western_file(read, text):
    content = "id,text\n" + "1,plain text\n" * 500 + f'2,"{text}"\n'
    assert read(content.encode("cp1252"))[2][-1] == ["2", text]


@pytest.mark.parametrize("text", ["Paid £5", "Mañana", "Così è, però"])
def test_a_few_western_words_are_too_little_to_guess_by(read, text):
    content = f'id,text\n1,"{text}"\n2,ok'.encode("cp1252")
    with pytest.raises(InvalidInputError, match="encoding is not clear"):
        read(content)
    assert read(content, encoding="cp1252")[2][0] == ["1", text]


def test_the_mark_that_dos_ends_a_file_with_is_no_row(read):
    assert (
        read("id,text\n" + "1,Great\n" * 20 + "\x1a", encoding="utf-8")[2] == [["1", "Great"]] * 20
    )
