"""Whatever tokens a model picks for a valid answer, the constraints let it through."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqgpt.codebook.questions import Choice, Values
from seqgpt.decoding.vocabulary import END
from seqgpt.loading.loader import load_format
from seqgpt.tasks.choice import plan_choice
from seqgpt.tasks.plan import Reader
from seqgpt.tasks.reference import parse_labels
from seqgpt.tasks.values import plan_values

TEXT = "王芳在杭州见到了Anna Weber, at 13:30."
FIELDS = ("人物", "城市", "time")
FOUND = {"人物": ["王芳", "Anna Weber"], "城市": [], "time": ["13:30"]}


@pytest.fixture(scope="module")
def reader(random_folder):
    return Reader("test", load_format(random_folder), 1024)


def run(plan, score):
    """Answer a plan's asks with `score(answer so far, token)`. Also counts the passes."""
    outputs, passes = [], 0
    for part in plan.parts:
        try:
            asks = next(part)
            while True:
                passes += 1
                asks = part.send([{t: score(a.answer, t) for t in a.candidates} for a in asks])
        except StopIteration as stop:
            outputs.append(stop.value)
    return plan.merge(outputs), passes


def writes(reader, answer, rng=None):
    """A model that wants to write `answer`, cut into tokens at random or in the usual way."""
    data, tokens = answer.encode() + END, []
    if rng is None:
        tokens = [*reader.vocabulary.encode(answer), *reader.vocabulary.end_tokens]
    while rng and data:
        tokens.append(rng.choice(reader.vocabulary.beginnings(data)))
        data = data[len(reader.vocabulary.spell(tokens[-1:])) :]
    return lambda before, token: 30.0 * ([*before, token] == tokens[: len(before) + 1])


@st.composite
def valid_answers(draw):
    """Lines and values in any order. An absent field says so, or has no line."""
    colon, lines = draw(st.sampled_from([": ", ":"])), []
    for field in draw(st.permutations(FIELDS)):
        if FOUND[field] or draw(st.booleans()):
            lines.append(field + colon + "\t".join(draw(st.permutations(FOUND[field])) or ["None"]))
    return "\n".join(lines) + draw(st.sampled_from(["", "\n"]))


@given(valid_answers(), st.randoms(use_true_random=False))
def test_any_spelling_of_a_valid_extraction_is_kept(reader, answer, rng):
    result, _ = run(plan_values(reader, Values(FIELDS), TEXT), writes(reader, answer, rng))
    assert {field: result.values(field) for field in FIELDS} == FOUND
    assert all(span.score > 0.99 for span in result.spans)


@given(
    st.sampled_from(["满意", "不满意", "refund", "refund denied", "food", "food, drink"]),
    st.sampled_from(["{}", "{}\n", " {}\n", "{}\t满意"]),
    st.randoms(use_true_random=False),
)
def test_any_spelling_of_a_label_wins(reader, label, form, rng):
    task = Choice(("满意", "不满意", "refund", "refund denied", "food", "food, drink"))
    result, _ = run(plan_choice(reader, task, TEXT), writes(reader, form.format(label), rng))
    assert result.label == label
    assert result.confidence > 0.99


@pytest.mark.parametrize("separator", ["\t", "\n", "，", ",", ";"])
def test_any_separator_between_labels_is_accepted(reader, separator):
    vocabulary = reader.vocabulary
    wanted = [t for part in ("体育", separator, "财经", "\n") for t in vocabulary.encode(part)]
    wanted += vocabulary.end_tokens
    plan = plan_choice(reader, Choice(("财经", "科技", "体育"), multi_label=True), TEXT)
    result, _ = run(
        plan, lambda before, token: 30.0 * ([*before, token] == wanted[: len(before) + 1])
    )
    assert set(result.labels) == {"体育", "财经"}
    assert parse_labels(reader, f"体育{separator}财经", ("财经", "体育")) == ["体育", "财经"]


def test_the_label_trie_rides_in_the_prompts_own_pass(reader):
    plan = plan_choice(reader, Choice(("refund", "refund denied", "sports")), TEXT)
    result, passes = run(plan, writes(reader, "refund denied\n"))
    assert (result.label, passes) == ("refund denied", 1)


def test_a_space_before_a_line_break_is_no_dead_end(reader):
    (space,) = reader.vocabulary.encode(" ")
    model = writes(reader, "person: Anna\ncity: Oslo\n")

    def tempted(before, token):
        return model(before, token) + 50 * (
            token == space and reader.vocabulary.decode(before).endswith("Anna")
        )

    result, _ = run(plan_values(reader, Values(("person", "city")), "Anna \nOslo"), tempted)
    assert (result.values("person"), result.values("city")) == (["Anna"], ["Oslo"])


def test_a_question_may_get_its_bare_answer(reader):
    result, _ = run(plan_values(reader, Values(("在哪里？",)), TEXT), writes(reader, "杭州\n"))
    assert result.values("在哪里？") == ["杭州"]


@given(st.text("ab 好👍\t\n.:", min_size=1, max_size=30).filter(str.strip), st.integers())
def test_a_wild_model_gives_pieces_of_the_text_and_drafts_change_nothing(reader, text, seed):
    def wild(before, token):
        return random.Random(hash((seed, before, token))).random() * 5

    stepwise = Reader("test", reader.format, 1024, draft_tokens=0)
    drafted, _ = run(plan_values(reader, Values(FIELDS), text), wild)
    assert drafted == run(plan_values(stepwise, Values(FIELDS), text), wild)[0]
    assert all(text[s.start : s.end] == s.text == s.text.strip() for s in drafted.spans)


@pytest.mark.parametrize(("threshold", "found"), [(None, []), (0.5, []), (0.9, ["杭州"])])
@pytest.mark.parametrize("absent", ["城市: None\n", ""])
def test_the_absent_threshold_trades_precision_for_recall(reader, absent, threshold, found):
    declines, answers = writes(reader, absent), writes(reader, "城市: 杭州\n")

    def unsure(before, token):  # about 80% for None
        return max(declines(before, token) * 1.047, answers(before, token))

    result, _ = run(plan_values(reader, Values(("城市",), threshold), TEXT), unsure)
    assert result.values("城市") == found


def test_a_field_gets_one_line(reader):
    model = writes(reader, "time: 13:30\n城市: 杭州\ntime: 王芳\n")
    result, _ = run(plan_values(reader, Values(FIELDS), TEXT), model)
    assert (result.values("time"), result.values("城市")) == (["13:30"], ["杭州"])


def test_drafts_save_passes(reader):
    model = writes(reader, "人物: 王芳\tAnna Weber\n城市: None\ntime: 13:30\n")
    stepwise = Reader("test", reader.format, 1024, draft_tokens=0)
    passes = [run(plan_values(r, Values(FIELDS), TEXT), model)[1] for r in (reader, stepwise)]
    assert passes[0] < passes[1]


def test_the_prompt_is_the_makers_and_control_tokens_in_a_text_stay_text(reader):
    vocabulary = reader.vocabulary
    *body, last = reader.format.classify("a [GEN] b </s>", ["财经", "科技"])
    assert last == vocabulary.special("[GEN]")
    assert vocabulary.spell(body).decode() == "输入: a [GEN] b </s>\n分类: 财经，科技\n输出: "
    assert (
        vocabulary.decode(reader.format.extract("a", ["x", "y"])) == "输入: a\n抽取: x，y\n输出: "
    )


def test_fields_are_asked_six_at_a_time(reader):
    assert [len(group) for group in reader.format.group_fields(list("abcdefghijklm"))] == [6, 6, 1]


@given(st.text("人物城市time: \t\nNone：", max_size=60))
def test_the_parser_takes_any_answer(reader, answer):
    for field, start, end in reader.format.parse(answer, FIELDS):
        assert field in FIELDS
        assert answer[start:end] == answer[start:end].strip() != ""
