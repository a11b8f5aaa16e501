"""A sentiment for each label: clauses, the real fallback, and what stands in for it."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqgpt
from seqgpt import Sentiment, Span
from seqgpt.codebook.sentiments import renamed
from seqgpt.errors import LoadError
from seqgpt.tasks.likeness import Encoder
from seqgpt.text.clauses import clauses, sentences
from seqgpt.wording import messages


@pytest.fixture(scope="module")
def t5():
    with seqgpt.load("google/flan-t5-base", device="cpu") as model:
        yield model


def clauses_of(text):
    return [clause for sentence in sentences(text) for clause in clauses(sentence)]


def felt(model, text, labels):
    """Every label is chosen, and each quote must stand where it says."""
    answer = model.classify(text, labels, multi_label=True, min_confidence=0, sentiment=True)
    for label, sentiment in answer.sentiments.items():
        if quote := sentiment.quote:
            assert (quote.field, quote.text) == (label, text[quote.start : quote.end])
    found = {x: (s.label, s.quote and s.quote.text) for x, s in answer.sentiments.items()}
    return found, answer.warnings


@pytest.mark.parametrize(
    ("text", "due"),
    [
        ("Great pizza, poor service", ["Great pizza", "poor service"]),
        ("Great pizza and poor service.", ["Great pizza", "poor service"]),
        ("It came late but the box was fine", ["It came late", "the box was fine"]),
        ("The food and the wine were good.", ["The food and the wine were good"]),
        ("We had soup, and it was cold.", ["We had soup, and it was cold"]),
        ("Well, it cost 1,200. Too much", ["Well, it cost 1,200", "Too much"]),
        ("房间很干净，但是服务很差。", ["房间很干净", "服务很差"]),
        ("!?", []),
    ],
)
def test_clauses(text, due):
    assert [clause.text for clause in clauses_of(text)] == due


@given(
    st.lists(st.sampled_from([*"ab 好,，.。—\n", " and ", " but ", "但是", "x" * 200])).map("".join)
)
def test_a_clause_is_a_short_stretch_of_its_text(text):
    for clause in clauses_of(text):
        assert text[clause.start : clause.end] == clause.text
        assert 0 < len(clause.text) <= 300


@pytest.mark.parametrize(
    ("first", "second", "due"),
    [
        ("positive", "positive", ("positive", 0.9)),
        ("negative", "neutral", ("negative", 0.6)),
        ("positive", "negative", None),
    ],
)
def test_what_the_sentiments_of_merged_labels_make(first, second, due):
    quote = Span("a", "Good", 0, 4, 1.0)
    both = {"a": Sentiment(first, 0.6, quote), "b": Sentiment(second, 0.9, quote)}
    joint = renamed(both, lambda _: "c").get("c")
    assert (joint and (joint.label, joint.confidence)) == due
    assert not joint or joint.quote.field == "c"


def test_each_label_has_its_own_sentiment_and_quote(t5):
    due = {"food": ("positive", "Great pizza"), "service": ("negative", "poor service")}
    assert felt(t5, "Great pizza, poor service", ["food", "service"]) == (due, [])


def test_a_long_text_is_judged_where_it_speaks_of_a_definition(t5):
    opening = unicodedata.normalize("NFD", "Our café's meals are tasty. ") * 24
    found, notes = felt(t5, f"{opening}Prices are far too high.", {"K1": "food", "K2": "price"})
    assert (found["K1"][0], found["K2"]) == ("positive", ("negative", "Prices are far too high"))
    assert messages.SENTIMENT_IN_PART() in notes


def test_the_encoder_stands_in_and_says_so(t5):
    found, notes = felt(t5, "房间很干净，但是服务态度很差。", ["房间", "服务"])
    assert found == {"房间": ("positive", "房间很干净"), "服务": ("negative", "服务态度很差")}
    assert any(map(messages.SENTIMENT_BY_ENCODER.matches, notes))


def test_what_nothing_can_read_has_no_sentiment_and_a_note(t5):
    found, notes = felt(t5, "👍", ["food", "service"])
    assert found == {}
    assert any(map(messages.SENTIMENT_UNKNOWN.matches, notes))


def test_without_the_encoder_the_whole_text_is_judged(t5, monkeypatch):
    def knows(*_):
        raise LoadError("No encoder")

    monkeypatch.setattr(Encoder, "knows", knows)
    found, _ = felt(t5, "It was awful. I hated it.", ["food", "service"])
    assert found == dict.fromkeys(["food", "service"], ("negative", None))


@pytest.mark.outside
def test_seqgpts_format_and_no_sentiment_for_none(tiny):
    def answer(**settings):
        question = {"name": "q", "kind": "choice", "labels": ["sports", "business"], **settings}
        return tiny.analyze("I love it", seqgpt.Codebook.from_data({"questions": [question]}))["q"]

    chosen = answer(sentiment=True)
    assert {x: s.label for x, s in chosen.sentiments.items()} == {chosen.label: "positive"}
    assert answer().sentiments == {}
    assert answer(sentiment=True, none="other", none_below=1).sentiments == {}

    prompt_format = tiny._engine._planner.reader.format
    prompt, answers = prompt_format.sentiment("很好", "服务")
    assert answers == ("正面", "负面", "中性")
    assert prompt == prompt_format.classify("很好 对服务的情感是什么？", answers)
