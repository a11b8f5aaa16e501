"""Excel's 32,767 characters are UTF-16 units, and an emoji is two of them."""

import openpyxl
import pytest

from seqgpt_webui.files.xlsx_writer import Addition, add_to_workbook, write_plain
from tests.support.tables import advance, as_csv, as_xlsx, csv_rows, download

LONG, CUT = "<&" + "😀" * 20_000, "<&" + "😀" * 16_382
FULL = "a" + "😀" * 16_383


@pytest.mark.parametrize("as_file", [as_csv, lambda rows: as_xlsx(Data=rows, Other=[[LONG]])])
def test_a_long_cell_is_cut_between_characters_with_a_note(make, answerer, as_file):
    rows = [["text", "log"], ["I love it", LONG], ["Never again", FULL]]
    job = advance(make(as_file(rows), column="text", labels=("positive", "negative")), answerer)
    data, *others, summary = openpyxl.load_workbook(download(job, "xlsx")).worksheets
    _, first, second = data.values
    assert (first[1], second[1], second[-1]) == (CUT, FULL, None)
    assert "was cut" in first[-1]
    assert all(sheet["A1"].value == CUT for sheet in others)
    assert "were cut" in list(summary.values)[-1][0]
    assert csv_rows(job)[1][1] == LONG


def test_new_workbooks_sheets_and_their_names_keep_to_the_limits(tmp_path):
    write_plain(plain := tmp_path / "plain.xlsx", {"Data": [[LONG]]})
    assert openpyxl.load_workbook(plain).active["A1"].value == CUT
    addition = Addition("Data", 1, None, [], iter([(1, [LONG])]))
    add_to_workbook(plain, out := tmp_path / "out.xlsx", addition, [("😀" * 20, [[LONG]])])
    book = openpyxl.load_workbook(out)
    assert (book["Data"]["B1"].value, book["😀" * 13]["A1"].value) == (CUT, CUT)
