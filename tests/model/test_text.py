import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqgpt.codebook.answers import Span
from seqgpt.codebook.names import is_question, split_labels
from seqgpt.text.spans import Found, locate, spans_of
from seqgpt.text.tidy import Tidy
from seqgpt.text.windows import Window, sentence_starts, split_windows


@pytest.mark.parametrize(
    ("typed", "labels"),
    [
        ("财经, 体育、娱乐；科技，", ["财经", "体育", "娱乐", "科技"]),
        ("财经\n体育\r\n\n娱乐,\n科技\n", ["财经", "体育", "娱乐", "科技"]),
        ("food, drink\nsports", ["food, drink", "sports"]),
        ('["food, drink", "sports"]', ["food, drink", "sports"]),
        ('"food, drink", sports', ["food, drink", "sports"]),
        ("person, city, person", ["person", "city"]),
        ('5" screen|Sci/Tech\tnew york', ['5" screen', "Sci/Tech", "new york"]),
        ("[urgent], [later]", ["[urgent]", "[later]"]),
        (" ,, ", []),
    ],
)
def test_labels_are_read_as_typed(typed, labels):
    assert split_labels(typed) == labels


@given(st.text())
def test_any_typed_labels_come_out_distinct_and_trimmed(typed):
    labels = split_labels(typed)
    assert len(set(labels)) == len(labels)
    assert all(label and label == label.strip() for label in labels)


def test_sentences_do_not_end_inside_numbers_or_abbreviations():
    sentences = [
        "It rose 3.5 points, e.g. in Dr. Li's ward. ",
        '"Really?" ',
        "他说：“好。”",
        "Yes\n",
        "End",
    ]
    text = "".join(sentences)
    starts = [0, *sentence_starts(text)]
    assert [text[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)] == sentences


@given(st.text("ab 。.\n好", min_size=1, max_size=600), st.integers(16, 64), st.integers(1, 3))
def test_windows_cover_the_text_and_keep_their_offsets(text, limit, tokens_a_char):
    starts = [at for at in range(len(text)) for _ in range(tokens_a_char)]
    windows = split_windows(text, starts, limit)
    assert (windows[0].start, windows[-1].end) == (0, len(text))
    for window, following in zip(windows, [*windows[1:], None], strict=True):
        assert text[window.start : window.end] == window.text
        assert len(window.text) * tokens_a_char <= limit
        assert following is None or window.start < following.start <= window.end


def test_windows_end_at_sentences_and_overlap():
    text = "Short one. " * 100
    first, second, *_ = split_windows(text, range(len(text)), 200)
    assert first.text.endswith("one. ")
    assert second.text.startswith("Short")
    assert second.start < first.end


@pytest.mark.parametrize(
    ("text", "values", "places"),
    [
        ("Paris, Parisian, Paris.", [("city", "Paris")], [(0, 5), (17, 22)]),
        ("Anna and Anna Weber", [("who", "Anna"), ("who", "Anna Weber")], [(0, 4), (9, 19)]),
        ("买了iPhone15，", [("产品", "iPhone15")], [(2, 10)]),
        ("5 of 3.5 or 55", [("n", "5")], [(0, 1)]),
        ("Jose\u0301 and Jose", [("who", "Jose")], [(10, 14)]),
        ("York Times in York", [("city", "York"), ("firm", "York Times")], [(0, 10), (14, 18)]),
        ("York Times", [("city", "York"), ("firm", "York Times")], [(0, 10), (0, 4)]),
    ],
)
def test_values_are_located(text, values, places):
    found = [Found(field, value, 1.0, Window(0, text)) for field, value in values]
    assert [(span.start, span.end) for span in locate(text, found + found)] == places


@pytest.mark.parametrize(
    ("text", "value", "found"),
    [
        ("We ordered 5 boxes and paid 5,000 dollars.", "5", [(11, 12)]),
        ("1/3 at 3:15 or 3.5, then 3.", "3", [(25, 26)]),
        ("Don't ask Don.", "Don", [(10, 13)]),
        ("1\u202f250 euros, or 250", "250", [(16, 19)]),
        ("甲方为杭州西湖\n科技有限公司。", "杭州西湖科技有限公司", [(3, 14)]),
        ("Acme Inc.\nBerlin", "Acme Inc. Berlin", [(0, 16)]),
        ("Ankara'da", "Ankara", [(0, 6)]),
        ("O'Brien", "Brien", []),
        ("Anna's desk", "Anna", [(0, 4)]),
        ("de l'Italie", "Italie", [(5, 11)]),
        ("to New\u00a0York, New\nYork or New  York", "New York", [(3, 11), (13, 21), (25, 34)]),
        ("1\u202f250 euros", "1 250 euros", [(0, 11)]),
        ("cafe\u0301 or café", "café", [(0, 5), (9, 13)]),
    ],
)
def test_a_value_is_found_whole_however_it_is_spelt(text, value, found):
    spans = spans_of(text, {"field": [value]})
    assert [(span.start, span.end) for span in spans] == found
    assert all(text[span.start : span.end] == span.text for span in spans)


@given(st.text("ae\u0301\u0323é\u1112\u1161\u11ab中 \t\n\u00a0.", max_size=12))
def test_tidying_loses_no_letter_and_leads_back_to_the_text(sent):
    tidy = Tidy(sent)
    assert tidy.text.split() == unicodedata.normalize("NFC", sent).split()
    for word in re.finditer(r"\S+", tidy.text):
        back = tidy.restored(Span("field", word[0], *word.span(), 1.0))
        assert unicodedata.normalize("NFC", sent[back.start : back.end]) == word[0]


def test_a_line_that_ends_in_a_separator_is_a_list():
    assert split_labels("politics, sports,\ncooking") == ["politics", "sports", "cooking"]
    assert split_labels("food, drink\ntravel") == ["food, drink", "travel"]


def test_a_question_needs_no_mark():
    assert all(map(is_question, ["陈某向苏某借了多少钱", "who signed the form", "Price?"]))
    assert not any(map(is_question, ["金额", "WHO region", "how"]))
