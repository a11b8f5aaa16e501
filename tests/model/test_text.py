import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqgpt.codebook.names import split_labels
from seqgpt.text.spans import Found, locate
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
