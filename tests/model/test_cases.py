"""Faults that users of similar tools report, on a tiny model that has really been trained."""

import random

import pytest

import seqgpt
from seqgpt.codebook import limits
from seqgpt.codebook.questions import Choice
from seqgpt.tasks.choice import decide
from tests.support import examples


@pytest.mark.parametrize(
    ("text", "fields", "spans"),
    [
        (
            "我昨天在杭州西湖店买了iPhone15，店员很热情。",
            ["城市", "产品"],
            [("城市", "杭州", 4, 6), ("产品", "iPhone15", 11, 19)],
        ),
        (
            "👍🏽🎉 Thanks Maria, see you in Lisbon",
            ["person", "city"],
            [("person", "Maria", 11, 16), ("city", "Lisbon", 29, 35)],
        ),
        (
            "Paris was sunny, so we stayed in Paris.",
            ["city"],
            [("city", "Paris", 0, 5), ("city", "Paris", 33, 38)],
        ),
        (
            "Anna called. Later Anna Weber signed the form.",
            ["person"],
            [("person", "Anna", 0, 4), ("person", "Anna Weber", 19, 29)],
        ),
        ("The call is at 13:30 today", ["person", "time"], [("time", "13:30", 15, 20)]),
        ("Tom smiled.", ["person", "city", "person"], [("person", "Tom", 0, 3)]),
    ],
)
def test_spans(tiny, text, fields, spans):
    result = tiny.extract(text, fields)
    assert [(s.field, s.text, s.start, s.end) for s in result.spans] == spans
    assert all(0 < span.score <= 1 for span in result.spans)


def test_long_text_is_read_to_its_end(tiny_folder):
    with seqgpt.load(tiny_folder, context_tokens=96) as model:
        result = model.extract(
            "Nothing happened today. " * 300 + "The parcel went to Nairobi.", "city"
        )
    assert [(s.text, s.start, s.end) for s in result.spans] == [("Nairobi", 7219, 7226)]
    assert "overlapping parts" in result.warnings[0]


@pytest.mark.parametrize("precision", ["full", "int8"])
def test_a_batch_answers_as_single_requests_do(tiny_folder, precision):
    texts = ["After a long wait at the gate we finally landed in Victoria.", "Victoria smiled."]

    def spans(batches):
        with seqgpt.load(tiny_folder, device="cpu", precision=precision) as model:  # an empty cache
            results = [r for batch in batches for r in model.extract(batch, ["person", "city"])]
        return sorted((s.start, s.field, s.text, s.score) for r in results for s in r.spans)

    alone = spans([texts[:1], texts[1:]])
    assert (51, "city", "Victoria") in [span[:3] for span in alone]
    rounding = 1e-4 if precision == "full" else 0.02
    for together in (spans([texts]), spans([texts[::-1]])):
        assert [span[:3] for span in together] == [span[:3] for span in alone]
        assert [span[3] for span in together] == pytest.approx([s[3] for s in alone], abs=rounding)


def test_a_blank_text_does_not_break_the_batch(tiny):
    results = tiny.extract(["Ship it to Oslo", "", "   ", "Send it to Lima"], ["city"])
    assert [result.values("city") for result in results] == [["Oslo"], [], [], ["Lima"]]
    assert [result.warnings for result in results[1:3]] == [["The text is blank."]] * 2
    assert [result.answered for result in results] == [True, False, False, True]


def test_one_bad_row_loses_no_other(tiny):
    texts = ["Great service", "slow " * 20_000, "x" * 2_000_000, "\ud800", "Never again"]
    good, long, huge, broken, bad = tiny.classify(texts, ["positive", "negative"])
    assert (good.label, bad.label) == ("positive", "negative")
    assert long.label in ("positive", "negative")
    assert "limit" in huge.warnings[0]
    assert "broken character" in broken.warnings[0]


def test_no_label_is_invented(tiny):
    result = tiny.classify("Is it going to rain?", ["billing", "delivery"])
    assert result.label in ("billing", "delivery")
    assert sum(result.scores.values()) == pytest.approx(1)
    assert result.confidence == result.scores[result.label]


def test_under_the_minimum_confidence_the_answer_is_none(tiny):
    result = tiny.classify("服务很好", ["满意", "不满意"], min_confidence=1.0)
    assert (result.label, result.labels) == (None, [])
    assert list(result.scores) == ["满意", "不满意"]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "texts",
    [
        {"满意": "服务很好", "不满意": "服务太差"},
        {"refund": "I want my money back", "refund denied": "They will not pay me back"},
        {"food, drink": "The soup was cold", "sports": "The team won the final"},
    ],
)
def test_labels_inside_others_or_with_commas_win_as_themselves(tiny, texts, order):
    labels = list(texts)[::order]
    assert [result.label for result in tiny.classify(list(texts.values()), labels)] == list(texts)


def test_several_labels(tiny):
    labels = ["财经", "体育", "科技"]
    both, one = tiny.classify(
        ["苹果公司发布iPhone; 股市今天大涨", "公牛队赢得比赛"], labels, multi_label=True
    )
    assert (set(both.labels), one.labels) == ({"科技", "财经"}, ["体育"])
    assert both.scores["体育"] < 0.5


@pytest.mark.long
@pytest.mark.parametrize("multi_label", [False, True])
def test_more_labels_than_fit_in_a_prompt(tiny, multi_label):
    labels = [f"category number {n}" for n in range(200)]
    result = tiny.classify("Great service", labels, multi_label=multi_label, shortlist=False)
    assert set(result.scores) == set(labels)
    assert "groups" in result.warnings[0]
    assert multi_label or sum(result.scores.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("text", "labels", "error", "says"),
    [
        ("The soup was cold", ["sports"], seqgpt.InvalidInputError, "two different labels"),
        ("a", ["x", " x "], seqgpt.InvalidInputError, "two different labels"),
        (" ", ["x", "y"], seqgpt.InvalidInputError, "blank"),
        ("a", ["x\ny", "z"], seqgpt.InvalidInputError, "line break"),
        ("a", ["x" * 201, "z"], seqgpt.TooLargeError, "longer than 200"),
        ("a", list(map(str, range(501))), seqgpt.TooLargeError, "limit is 500"),
    ],
)
def test_bad_input_names_its_cause(tiny, text, labels, error, says):
    with pytest.raises(error, match=says):
        tiny.classify(text, labels)


def test_the_library_takes_more_texts_than_one_request_does(tiny):
    results = tiny.classify(["I love it"] * (limits.MAX_TEXTS + 1), "positive, negative")
    assert [result.label for result in results] == ["positive"] * (limits.MAX_TEXTS + 1)


def test_a_free_prompt_is_never_cut_silently(tiny):
    with pytest.raises(seqgpt.TooLargeError, match="at most 1024"):
        tiny.generate("好 " * 2000)
    prompt = examples.prompt("Tom smiled.", "抽取", ["person", "city"])
    assert "limit of 2 tokens" in tiny.generate(prompt, max_new_tokens=2).warnings[0]


@pytest.mark.long
def test_constrained_answers_equal_free_ones_that_are_valid(tiny):
    rng = random.Random(7)
    compared, reordered, shortened = 0, 0, 0
    for _ in range(100):
        text, fields, _ = examples.extraction(rng)
        free = tiny.generate(examples.prompt(text, "抽取", fields)).text
        lines = dict(line.partition(": ")[::2] for line in free.splitlines())
        values = {field: set(line.split("\t")) - {"None"} for field, line in lines.items()}
        is_valid = set(lines) <= set(fields) and len(lines) == len(free.splitlines())
        if is_valid and all(v in text for found in values.values() for v in found):
            result = tiny.extract(text, fields)
            for field in fields:
                assert set(result.values(field)) == values.get(field, set())
            compared += 1
            reordered += list(lines) != [field for field in fields if field in lines]
            shortened += len(lines) < len(fields)

        text, labels, _ = examples.classification(rng)
        free = tiny.generate(examples.prompt(text, "分类", labels)).text.split("\t")
        if set(free) <= set(labels):
            assert tiny.classify(text, labels).label == free[0]
            assert set(tiny.classify(text, labels, multi_label=True).labels) == set(free)
            compared += 1
    assert compared > 180
    assert min(reordered, shortened) > 10


@pytest.mark.long
@pytest.mark.parametrize("options", [{"decoding": "reference"}, {"precision": "int8"}])
def test_other_modes_give_the_same_answers(tiny, tiny_folder, options):
    rng = random.Random(3)
    with seqgpt.load(tiny_folder, device="cpu", **options) as other:
        for _ in range(15):
            text, fields, _ = examples.extraction(rng)
            places = [
                [(s.field, s.start, s.end) for s in model.extract(text, fields).spans]
                for model in (tiny, other)
            ]
            assert places[0] == places[1]
            text, labels, _ = examples.classification(rng)
            assert other.classify(text, labels).label == tiny.classify(text, labels).label


def test_a_gap_in_a_list_is_blank_and_what_is_no_string_is_refused(tiny):
    results = tiny.classify(["I love it", float("nan"), None], "positive,negative")
    assert [result.label for result in results] == ["positive", None, None]
    for text, labels in ((None, "a,b"), ([7], "a,b"), ("a", [1, 2]), ("a", None)):
        with pytest.raises(seqgpt.InvalidInputError, match="as a string"):
            tiny.classify(text, labels)


def test_of_several_labels_the_least_sure_decision_sets_the_confidence():
    scores = {"a": 0.99, "b": 0.51, "c": 0.47, "d": 0.01}

    def decided(floor):
        answer = decide(Choice(tuple(scores), multi_label=True, min_confidence=floor), scores, [])
        return "".join(answer.labels), round(answer.confidence, 2)

    assert [decided(floor) for floor in (None, 0.9, 0)] == [
        ("ab", 0.51),
        ("a", 0.49),
        ("abcd", 0.01),
    ]


@pytest.mark.parametrize("space", ["\u00a0", "\t", "  ", "\r\n", "\u3000"])
def test_white_space_of_any_kind_gives_the_same_values(tiny, space):
    (plain,) = tiny.extract("Ship it to Oslo", ["city"]).spans
    (odd,) = tiny.extract(text := space.join(["Ship", "it", "to", "Oslo"]), ["city"]).spans
    assert (odd.text, text[odd.start : odd.end]) == ("Oslo", "Oslo")
    assert odd.score == pytest.approx(plain.score, abs=1e-4)


def test_composed_and_decomposed_letters_get_the_same_answer(tiny):
    composed, decomposed = tiny.classify(["I love café", "I love cafe\u0301"], ["good", "bad"])
    assert composed.scores == pytest.approx(decomposed.scores, abs=1e-6)


def test_a_label_with_the_prompts_separator_stays_one(tiny):
    labels, prompt_format = ["衣服，鞋子", "食品"], tiny._engine._planner.reader.format
    assert prompt_format.classify("好", labels) != prompt_format.classify(
        "好", ["衣服", "鞋子", "食品"]
    )
    assert set(tiny.classify("服务很好", labels).scores) == set(labels)
