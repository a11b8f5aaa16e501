from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqgpt.codebook.value_types import parsed, readings, stretches


@pytest.mark.parametrize(
    ("text", "locale", "value"),
    [
        ("1,250.50", "", 1250.5),
        ("1.250,50 €", "", 1250.5),
        ("1\u202f250,5 euros", "", 1250.5),
        ("CHF 1'250.50", "", 1250.5),
        ("三万五千元", "", 35_000),
        ("3万5千", "", 35_000),
        ("1.2亿", "", 120_000_000),
        ("$1.5 million", "", 1_500_000),
        ("twenty-one", "", 21),
        ("-3,5", "", -3.5),
        ("0.125", "", 0.125),
        ("007", "", 7),
        ("5,000 dollars", "", 5000),
        ("1,250", "", None),
        ("1,250", "en_US", 1250),
        ("1,250", "fr-FR", 1.25),
        ("1,250.50", "de_DE", 1250.5),
        ("many", "", None),
    ],
)
def test_numbers(text, locale, value):
    assert parsed("number", text, locale) == value


@pytest.mark.parametrize(
    ("text", "locale", "value"),
    [
        *(
            (text, "", date(2021, 5, 3))
            for text in ("2021年5月3日", "二〇二一年五月三日", "2021-05-03")
        ),
        *((text, "en_US", date(2021, 5, 3)) for text in ("3 May 2021", "May 3rd, 2021", "5/3/21")),
        ("3. Mai 2021", "de_DE", date(2021, 5, 3)),
        ("03/04/2021", "en_GB", date(2021, 4, 3)),
        ("13/04/2021", "", date(2021, 4, 13)),
        ("03/04/2021", "", None),
        ("03/04/2021", "zh_CN", None),
        *((text, "", None) for text in ("yesterday", "昨天", "May 3", "May 2021", "31/02/2021")),
    ],
)
def test_dates(text, locale, value):
    assert parsed("date", text, locale) == value


def test_what_a_model_may_pick():
    text = "Order 7 cost $1,250.50 on 3 May 2021, 共三万五千元"
    assert {text[a:b] for a, b in stretches("date", text)} == {"3 May 2021"}
    numbers = {text[a:b] for a, b in stretches("number", text)}
    assert numbers == {"7", "$1,250.50", "1,250.50", "3", "2021", "三万五千", "三万五千元"}


@given(st.text("0123９.,/- 年月日三万点〇k$", max_size=12), st.sampled_from(["number", "date"]))
def test_anything_has_at_most_two_readings(text, kind):
    assert len(readings(kind, text, "")) <= 2
