"""A field gets its own values, and no others."""

from dataclasses import replace

import pytest

from seqgpt.text.claims import one_field_a_value, one_value_a_field
from seqgpt.text.lists import figure_type, listed_with, may_list_names
from seqgpt.text.places import Places
from seqgpt.text.spans import Found, spans_of
from seqgpt.text.tidy import Tidy
from seqgpt.text.windows import Window

RECEIPT = "PIKE HARDWARE\n14 OAK LANE, LEEDS\n07/11/2023\nGLUE 6.20\nTAX 8%\nTOTAL 14.26"


def keepers(text, value, **scores):
    """The fields that keep a value which all of them have claimed."""
    scores = {field.replace("_", " "): score for field, score in scores.items()}
    spans = spans_of(text, {field: [value] for field in scores})
    claims = [replace(span, score=scores[span.field]) for span in spans]
    return {span.field for span in one_field_a_value(text, claims)}


def test_a_value_that_stands_twice_can_belong_to_two_fields():
    twice = "The buyer is Acme Ltd and the goods go to Acme Ltd."
    assert keepers(twice, "Acme Ltd", buyer=0.8, recipient=0.9) == {"buyer", "recipient"}
    assert keepers("The buyer is Acme Ltd.", "Acme Ltd", buyer=0.8, recipient=0.9) == {"buyer"}


@pytest.mark.parametrize(
    ("text", "date", "due_date", "expected"),
    [
        ("Till 3\n4 May 2024\nThank you", 0.8, 0.9, {"date"}),
        ("DATE: 4 May 2024", 0.8, 0.9, {"date"}),
        ("AMOUNT DUE 5.00\n4 May 2024", 0.8, 0.9, {"date"}),
        ("4 May 2024\nTOTAL 5.00\nPRINTED 4 May 2024", 0.8, 0.9, {"date"}),
        ("Due date: 4 May 2024", 0.9, 0.8, {"due date"}),
        ("Payment is due on 4 May 2024", 0.9, 0.8, {"due date"}),
        ("Please pay by 4 May 2024", 0.6, 0.9, {"due date"}),
        ("Date: 4 May 2024\nDue date: 4 May 2024", 0.8, 0.9, {"date", "due date"}),
    ],
)
def test_a_narrower_field_needs_a_reason_to_take_a_value(text, date, due_date, expected):
    assert keepers(text, "4 May 2024", date=date, due_date=due_date) == expected


def test_an_address_and_its_city_both_stay():
    text = "Send it to 12 Main Street, Springfield today"
    spans = spans_of(text, {"address": ["12 Main Street, Springfield"], "city": ["Springfield"]})
    assert [span.field for span in one_field_a_value(text, spans)] == ["address", "city"]


def test_with_one_a_field_keeps_its_surest_value_where_it_is_named():
    text = "Soup 9.00\nTotal 9.00\nCash 10.00\nAnna and Tom"
    spans = spans_of(text, {"total": ["9.00", "10.00"], "guest": ["Anna", "Tom"]})
    spans = [replace(span, score=0.9 if span.text == "9.00" else 0.4) for span in spans]
    kept = one_value_a_field(text, spans, {"total", "absent"})
    assert [(span.text, span.start) for span in kept] == [("9.00", 16), ("Anna", 32), ("Tom", 41)]


@pytest.mark.parametrize(
    ("text", "value", "kind", "others"),
    [
        ("They cost $5, $7 and $9, plus 6% tax.", "7", "money", ["$5", "$9"]),
        ("We meet on 3 May 2024 or 10 May 2024.", "3 May 2024", "date", ["10 May 2024"]),
        ("Write to a@x.org and b@x.org, not c@x.org.", "a@x.org", "email", ["b@x.org"]),
        ("Sizes 8, 10, 12 are left", "12", "number", ["8", "10"]),
        ("In room 3, 20 people waited.", "20", "number", []),
        ("Pay $40 now. Or pay $5 and $7 later.", "$40", "money", []),
        (RECEIPT, "14.26", "money", []),
        ("I paid $45 and one broke.", "$45", "money", []),
        ("It was $45 and 3 items were missing.", "45", "money", []),
        ("I bought 3 and 2 were broken.", "3", "number", []),
        ("It came on 3 May 2024 and today it broke.", "3 May 2024", "date", []),
    ],
)
def test_a_figure_has_more_values_only_in_its_own_list(text, value, kind, others):
    found = Found("field", value, 0.9, Window(0, text))
    assert [item.value for item in listed_with(found, kind, "")] == others


def test_figures_are_told_from_names():
    figures = ["RM 250.00", "9 October 2023", "50 dollars", "55120-K", "17:42"]
    assert all(figure_type(value, "") for value in figures)
    assert not any(figure_type(value, "") for value in ["1997 general election", "Studio 54", "-"])


def test_names_are_sought_again_in_running_text_and_not_in_a_form():
    assert may_list_names("They toured Spain, Portugal and Morocco.")
    assert may_list_names("Present:\nAnna Weber\nTom Becker\nAna Ruiz\nOmar Haddad")
    assert not may_list_names(RECEIPT)


def test_a_value_does_not_run_on_into_a_forms_next_line():
    assert Tidy(RECEIPT).text == RECEIPT
    going_on = RECEIPT.replace(", ", ",\n") + "\nmillion"
    assert Tidy(going_on).text == RECEIPT + " million"
    wrapped = "公司2023年的营业收入达到了三十\n" * 6
    assert "\n" not in Tidy(wrapped).text.strip()


@pytest.mark.parametrize(
    ("text", "field", "expected"),
    [
        (f"{RECEIPT}\nTOTAL QTY 2\nCASH 20.00", "total", {"14.26"}),
        (RECEIPT, "the sum that was paid", {"6.20", "14.26"}),
        (RECEIPT.replace("14.26", "14"), "total", {"14"}),
        ("I paid 40 in cash, and the total was 35.50.", "total", {"40", "35.50"}),
    ],
)
def test_in_a_form_an_amount_is_picked_after_its_fields_name(text, field, expected):
    stretches = Places("money", text, "").stretches(Window(0, text), [field])
    assert {text[start:end] for start, end in stretches} == expected
