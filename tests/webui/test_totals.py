"""A row of totals is no text: it is left out, that is said, and the downloads still have it."""

import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.worksheet.table import Table as ExcelTable

from seqgpt.errors import InvalidInputError
from seqgpt_webui.workspace.visitors import Visitor
from tests.support.jobs import create
from tests.support.tables import advance, as_csv, as_xlsx, csv_rows, download

MOODS = ("positive", "negative")
TEXTS = ["I love it", "Never again", "The lamp came late", "Good value for the price"]
AMOUNTS = ["12.50", "1,200.00", "7.25", "30"]
WITH_IDS = [["id", "comment", "amount"], *map(list, zip("1234", TEXTS, AMOUNTS, strict=True))]
TEXT_FIRST = [row[1:] for row in WITH_IDS]
RATED = [["comment", "rating"], *map(list, zip(TEXTS, "5124", strict=True))]
GRADED = [["grade", "comment"], *map(list, zip(["Good", "Poor"] * 2, TEXTS, strict=True))]
LONE = [[row[0]] for row in RATED]
LEFT_OUT = "Left out: it is below the last row of data."


def lines(text):
    return [line.split("|") if line else [] for line in text.split("\n")]


@pytest.mark.parametrize(
    ("table", "below"),
    [
        (WITH_IDS, "Total||1,249.75"),
        (WITH_IDS, "\nGRAND TOTAL:|-|$999"),
        (WITH_IDS, "Sum|4|1249.75"),
        (WITH_IDS, "|Total|1249.75"),
        (WITH_IDS, "|Total|"),
        (WITH_IDS, "合 计||１２４９.７５"),
        (WITH_IDS, "总计|共4条|1249.75"),
        (WITH_IDS, "5|合计|1249.75"),
        (WITH_IDS, "Gesamtergebnis||1.249,75"),
        (WITH_IDS, "Total|4 comments|1249.75"),
        (WITH_IDS, "Total for March||1249.75"),
        (WITH_IDS, "Total (4 rows)||"),
        (WITH_IDS, "||1249.75"),
        (WITH_IDS, "Subtotal||1249.75\nTax||250\nTotal||1499.75\nAverage||312.44"),
        (WITH_IDS, "Total||1249.75\n\nAll amounts are in euros.||\n|Source: the till|"),
        (WITH_IDS, "合计||1249.75\n制表人：张三|审核：李四|"),
        (WITH_IDS, "Total||=SUM(C2:C5)"),
        (WITH_IDS, "Sum of amount||1249.75"),
        (WITH_IDS, "Total|All shops|1249.75"),
        (WITH_IDS, "合计|壹仟贰佰肆拾玖元柒角伍分|1249.75"),
        (WITH_IDS, "Average||312.44"),
        (WITH_IDS, "Soma||1249.75"),
        (TEXT_FIRST, "Grand total|=SUM(B2:B5)"),
        (TEXT_FIRST, "Total|1249.75"),
        (TEXT_FIRST, "Total amount|1249.75\nAll amounts are in euros.|"),
        (RATED, "Total|12"),
        ([*RATED, ["Fine", "4"]], "Average|3.2"),
        (LONE, "Total: 4"),
        (LONE, "共4条\n导出时间：2026-01-05"),
    ],
)
def test_totals_and_the_notes_below_them_are_left_out(read, table, below):
    rows = [*table, *lines(below)]
    for content in (as_csv(rows), as_xlsx(Data=rows)):
        assert read(content) == (1, table[0], table[1:])
        assert len(read(content, last_row=0)[2]) == sum(map(bool, rows)) - 1


@pytest.mark.parametrize(
    ("table", "below"),
    [
        (WITH_IDS, "5|Total waste of money|1249.75"),
        (WITH_IDS, "|Total waste of money|"),
        (WITH_IDS, "5|total|3"),
        (WITH_IDS, "5|total|"),
        (WITH_IDS, "5||3"),
        (WITH_IDS, "5|总计花了三百元，不值|300"),
        (WITH_IDS, "Total|Their fuel is the cheapest|60"),
        (WITH_IDS, "Total||1249.75\n5|It broke|9"),
        (WITH_IDS, "Total||1249.75\n|It broke|"),
        (WITH_IDS, "Total||1249.75\n5||"),
        (WITH_IDS, "5|total|9\n6|It broke|9"),
        (WITH_IDS, "|Average|"),
        (WITH_IDS, "|Average value|9"),
        (WITH_IDS, "Soma||9"),
        (GRADED, "Average|Average"),
        (GRADED, "Average|"),
        (TEXT_FIRST, "Total disaster|1249.75"),
        (RATED, "total|4"),
        (RATED, "Average|3"),
        (RATED, "total|"),
        (RATED, "|3"),
        (LONE, "Total"),
        (LONE, "Total: 4\nIt broke"),
        (LONE, "Total 100%"),
        ([["id", "text", "stars"], ["1", "Fine", "2"], ["2", "Slow", "3"]], "3||5"),
    ],
)
def test_what_somebody_may_have_written_stays(read, table, below):
    rows = [*table, *lines(below)]
    assert read(as_csv(rows))[2] == read(as_xlsx(Data=rows))[2] == rows[1:]


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["total", "Sum", "合计", "", "Total junk", "ok"]), st.integers(1, 5)
        ),
        min_size=1,
        max_size=30,
    )
)
def test_no_row_with_its_id_and_rating_is_dropped(read, rated):
    rows = [[str(n), text, str(stars)] for n, (text, stars) in enumerate(rated, 1)]
    assert read(as_csv([["id", "text", "stars"], *rows]), header_row=1)[2] == rows


def test_sums_are_of_the_whole_column_and_not_of_its_subtotals(read):
    rows = [[f"Remark {n}", str(n)] for n in range(300)]
    rows.insert(100, ["Subtotal", "4950"])
    assert read(as_csv([["text", "cost"], *rows, ["Total", "44850"]]))[2] == rows


def test_the_user_says_where_the_data_ends(read):
    content = as_csv([*WITH_IDS, ["Total", "", "1249.75"], ["a", "wide", "odd", "note"]])
    assert read(content, last_row=3)[2] == WITH_IDS[1:3]
    assert read(content, last_row=6)[2][-1] == ["Total", "", "1249.75"]
    assert len(read('{"text": "a"}\n{"text": "b"}', "a.jsonl", last_row=1)[2]) == 1
    with pytest.raises(InvalidInputError, match="cannot end in row 1, since it begins in row 2"):
        read(content, last_row=1)


def test_an_excel_table_comes_back_with_its_own_totals_row_as_it_was(make, answerer):
    totals = ["All shops", "Everything we heard", "=SUBTOTAL(109,[amount])"]
    book = openpyxl.load_workbook(io.BytesIO(as_xlsx(Data=[*WITH_IDS, totals])))
    book.active.add_table(ExcelTable(displayName="Sales", ref="A1:C6", totalsRowCount=1))
    book.save(saved := io.BytesIO())
    job = advance(make(saved.getvalue(), "a.xlsx", labels=MOODS), answerer)
    assert sorted(answerer.asked) == sorted(TEXTS)
    result = openpyxl.load_workbook(download(job, "xlsx"))
    assert [cell.value for cell in result["Data"][6]] == [*totals, None, None, None]
    assert result["Data"].tables["Sales"].ref == "A1:F6"
    summary = [row[:2] for row in result["SeqGPT summary"].values]
    assert ("Left out: the rows below row", 5) in summary


def test_downloads_for_people_keep_the_totals_and_those_for_programs_do_not(make, answerer):
    rows = [["Sales"], *WITH_IDS, [], ["Total", "", "1249.75"], ["Source: the till"]]
    job = advance(make(as_csv(rows), labels=MOODS), answerer)
    assert job.progress.rows == 4
    assert csv_rows(job)[5:] == [
        [],
        ["Total", "", "1249.75", "", "", LEFT_OUT],
        ["Source: the till", "", "", "", "", LEFT_OUT],
    ]
    sheet = openpyxl.load_workbook(download(job, "xlsx")).worksheets[0]
    assert [cell.value for cell in sheet[7]] == ["Total", None, "1249.75", None, None, LEFT_OUT]
    assert len(download(job, "jsonl").read_text().splitlines()) == 4
    assert make(download(job, "csv").read_bytes(), labels=MOODS).progress.rows == 4


def test_commands_say_what_is_left_out_and_take_the_last_row(service, tmp_path):
    (file := tmp_path / "a.csv").write_text(as_csv([*WITH_IDS, ["Total", "", "1249.75"]]))
    assert "totals from row 6 on left out" in service.run("inspect", file).stdout
    (sheet,) = json.loads(service.run("inspect", file, "--json").stdout)["sheets"]
    assert (sheet["rows"], sheet["last_row"], sheet["totals_row"]) == (4, 5, 6)
    words = ("run", file, "--labels", "positive,negative", "--out", tmp_path / "out.parquet")
    done = service.run(*words)
    assert "totals from row 6 on left out" in done.stderr.splitlines()[0]
    assert "Wrote 4 rows" in done.stdout
    assert "Wrote 5 rows" in service.run(*words, "--last-row", 6).stdout
    assert create(service, file.read_bytes(), last_row=3).json()["rows"] == 2


def test_the_preview_says_what_is_not_read(service):
    def preview(name, content, **address):
        key = name.replace(".", "")
        folder = service.home.path / "uploads" / f"{Visitor.with_key('k' * 32).id}-{key}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
        sent = {"address": {"upload": key, **address}}
        headers = {"X-Visitor-Key": "k" * 32}
        return service.http.post("/page/en/panels/preview", json=sent, headers=headers).json()[
            "html"
        ]

    content = as_csv([*WITH_IDS, ["Total", "", "1249.75"]])
    shown = preview("a.csv", content)
    assert "Row 6 looks like totals" in shown
    assert 'id="pick-last_row" value="5"' in shown
    assert "left out" not in preview("a.csv", content, last_row="0")
    assert "The rows below row 3 are left out" in preview("a.csv", content, last_row="3")

    content = json.dumps({"tickets": [{"text": "Late"}], "users": [{"name": "Ann"}]})
    assert '<option value="users"' in preview("a.json", content)
    assert "those of the list “tickets”" in preview("a.json", content, sheet="tickets")
