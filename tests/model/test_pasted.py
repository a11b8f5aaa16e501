import csv
import io

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from seqgpt import InvalidInputError
from seqgpt.codebook.names import Entry
from seqgpt.codebook.pasted import read_pasted

DEFINED = [Entry("PAY", "a charge, or a refund"), Entry("SHP", "a late parcel")]


@pytest.mark.parametrize(
    "typed",
    [
        "PAY = a charge, or a refund\nSHP = a late parcel",
        "PAY=a charge, or a refund\nSHP=a late parcel",
        "PAY: a charge, or a refund\r\n\r\nSHP: a late parcel\r\n",
        "PAY：a charge, or a refund\nSHP＝a late parcel",
        "PAY - a charge, or a refund\nSHP – a late parcel",
        "PAY = a charge, or a refund; SHP = a late parcel",
        "PAY: a charge, or a refund, SHP: a late parcel",
        "1. PAY: a charge, or a refund;\n2. SHP: a late parcel",
        "Our codes:\n- **PAY** = a charge, or a refund\n- **SHP** = a late parcel",
        "PAY\ta charge, or a refund\nSHP\ta late parcel\n\t\n",
        "Label\tDefinition\nPAY\ta charge, or a refund\nSHP\ta late parcel",
        "Code\tWhen to use it\nPAY\ta charge, or a refund\nSHP\ta late parcel",
        "标签\t说明\nPAY\ta charge, or a refund\nSHP\ta late parcel",
        "No.\tDESCRIPTION\tName\n1\ta charge, or a refund\tPAY\n2\ta late parcel\tSHP",
        "Code\tLabel\nPAY\ta charge, or a refund\nSHP\ta late parcel",
        "1\tPAY\ta charge, or a refund\n2\tSHP\ta late parcel",
        'PAY\t"a charge,\nor a refund"\nSHP\ta late parcel',
        'label,definition\nPAY,"a charge, or a refund"\nSHP,a late parcel',
        "| Label | Meaning |\n|---|---|\n| PAY | a charge, or a refund |\n| SHP | a late parcel |",
        "Intent\tDescription\nPAY\ta charge, or a refund\nSHP\ta late parcel",
        "Theme\tCode\tDefinition\nx\tPAY\ta charge, or a refund\nx\tSHP\ta late parcel",
        "| Intent | Use |\n|---|---|\n| PAY | a charge, or a refund |\n| SHP | a late parcel |",
        "Label,Definition\nPAY,a charge, or a refund\nSHP,a late parcel",
        "Reasons:\n1. **PAY:** a charge, or a refund\n2. **SHP:** a late parcel",
        "PAY:\n  a charge, or a refund\nSHP:\n  a late parcel",
        "PAY:a charge, or a refund\nSHP:a late parcel",
        "•\tPAY: a charge, or a refund\n•\tSHP: a late parcel",
    ],
)
def test_definitions_are_read_however_they_are_written(typed):
    assert read_pasted(typed, of_fields=False) == DEFINED


@pytest.mark.parametrize(
    "typed",
    [
        "late parcel, price",
        "late parcel\tprice",
        "Labels: late parcel, price",
        "Category\nlate parcel\nprice",
        "1. late parcel\n2. price",
        "1) late parcel, 2) price",
        "1.\tlate parcel\n2.\tprice",
        "(a) late parcel\n(b) price",
        "1、late parcel\n2、price",
        "1、late parcel 2、price",
        "Reasons for leaving\n1. late parcel\n2. price",
        "1. late parcel\n2. price\nprice",
        "['late parcel', 'price']",
        "一、late parcel；\n二、price",
        "① late parcel\n② price",
        "• late parcel\n\t* price",
        '"late\nparcel"\nprice',
        '["late parcel", "price"]',
        "late parcel,\nprice, late parcel",
    ],
)
def test_headers_numbers_and_bullets_are_no_part_of_a_name(typed):
    assert read_pasted(typed, of_fields=False) == [Entry("late parcel"), Entry("price")]


@pytest.mark.parametrize(
    "names",
    [
        ["1 star", "2.5 stars"],
        ["18 - 24", "25 - 34"],
        ["-1", "+1"],
        ["code", "docs", "tests"],
        ["stars=4", "stars=5"],
        ["<=5", ">=6"],
        ["before 10:30", "after 10:30"],
        ["hardware: screen", "hardware: battery"],
        ["delivery - late", "delivery - lost"],
        ["J. Smith", "others"],
        ['"good" news', "bad, or worse"],
        ["price", "topic", "size [number]"],
    ],
)
def test_names_that_only_look_marked_stay_whole(names):
    assert read_pasted("\n".join(names), of_fields=False) == list(map(Entry, names))


def test_one_line_is_one_definition_and_a_code_may_be_a_number():
    assert read_pasted("PAY = a charge, or a refund", of_fields=False) == DEFINED[:1]
    assert read_pasted("PAY\ta charge, or a refund", of_fields=False) == DEFINED[:1]
    assert read_pasted("a - b\nc - 2 days late", of_fields=False)[1] == Entry("c", "2 days late")
    assert read_pasted("1\tpoor\n2\tgood", of_fields=False) == [
        Entry("1", "poor"),
        Entry("2", "good"),
    ]
    assert read_pasted("PAY = a charge, or a refund\nother", of_fields=False)[1] == Entry("other")


@pytest.mark.parametrize(
    "typed",
    [
        "paid = the amount [money, one]\nname",
        "paid = the amount [money, one], name",
        "paid [money, one]: the amount\nname",
        "paid\tthe amount\tMoney, one\nname",
        "Field\tType\tDescription\npaid\tmoney one\tthe amount\nname\ttext\t",
    ],
)
def test_a_field_has_its_type_in_brackets_or_in_a_column(typed):
    assert read_pasted(typed, of_fields=True) == [
        Entry("paid", "the amount", "money", one=True),
        Entry("name"),
    ]


@pytest.mark.parametrize("typed", ["name\ncategory\ntype", "name, description,\ntype"])
def test_fields_may_be_called_what_a_header_is(typed):
    assert len(read_pasted(typed, of_fields=True)) == 3


def test_a_column_of_types_has_only_types():
    with pytest.raises(InvalidInputError, match="currency"):
        read_pasted("Field\tType\ntotal\tcurrency", of_fields=True)


WORDS = st.text('bcd ,;"\n:=中', min_size=1, max_size=12).map(lambda rest: f"x{rest}x")


@given(st.dictionaries(WORDS.map(lambda w: " ".join(w.split())), WORDS, min_size=2, max_size=5))
def test_any_two_columns_of_a_spreadsheet_come_back(cells):
    csv.writer(copied := io.StringIO(), delimiter="\t").writerows(cells.items())
    assert read_pasted(copied.getvalue(), of_fields=False) == [
        Entry(name, " ".join(words.split())) for name, words in cells.items()
    ]


@example("---\n---", False)
@example('"\n"', False)
@settings(max_examples=1000)
@given(st.text('ab1.-•=:\t\n\r,|"[] ', max_size=30), st.booleans())
def test_anything_is_read_or_refused(typed, of_fields):
    try:
        entries = read_pasted(typed, of_fields=of_fields)
    except InvalidInputError:
        return
    assert all("\n" not in entry.name and "\t" not in entry.name for entry in entries)
