"""Suggested themes, with the real encoder in the real service."""

import asyncio
import json

import pytest

from seqgpt import Codebook, InvalidInputError
from seqgpt.codebook.questions import Choice
from seqgpt.tasks.helped import is_helped
from seqgpt_supervisor.settings import Settings
from seqgpt_webui.findings.clauses import clauses_of, is_non_answer
from seqgpt_webui.findings.grouping import find_themes
from seqgpt_webui.findings.phrases import noun_phrases
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.findings.subjects import language_of, subjects_in
from seqgpt_webui.findings.themes import ThemeSample
from seqgpt_webui.findings.unfitted import find_unfitted
from seqgpt_webui.gateway import Gateway
from seqgpt_webui.pages.draft import Draft
from seqgpt_webui.pages.fit import with_check
from seqgpt_webui.pages.steps.themes import add_themes
from tests.support.workspace import choice_of, review

DISHES = ("pizza", "soup", "steak", "pasta", "salad", "curry")
FOOD = [f"The {dish} was {how}." for dish in DISHES for how in ("delicious", "awful")]
DRINKS = [f"The {d} was {how}." for d in ("wine", "beer", "cocktail") for how in ("good", "bad")]
SERVICE = [
    f"The {who} was {how}."
    for who in ("waiter", "waitress", "service", "staff")
    for how in ("friendly", "rude", "attentive")
]
BOTH = [f"Great {dish}, but a very rude waiter." for dish in DISHES]
REMARKS, NOTHING = ["Absolutely loved it!", "Never again."], ["n/a", "N/A", "-", "没有"]
PARKING = [f"The car park was {how}." for how in ("full", "dark", "closed", "tiny", "far away")]


def suggested(service, texts, **more):
    async def suggest():
        send = Gateway(Settings.read(home=service.home.path)).ask
        return await (await ThemeSample.of(send, texts, **more)).divided(None)

    return asyncio.run(suggest())


def names_of(sample, text):
    return {sample.themes[at].name for at in sample.themes_of[text]}


def place_of(sample, name):
    return [theme.name for theme in sample.themes].index(name)


@pytest.fixture(scope="module")
def reviews(service):
    return suggested(service, [*FOOD, *DRINKS, *SERVICE, *BOTH, *REMARKS, *NOTHING, ""])


@pytest.mark.parametrize(
    "text",
    [
        *("n/a", "N.A.", "none", "None!", "-", "...", "?", "nothing to add", "No comments."),
        *("I don’t know", "没有", "无。", "暂无", "没什么意见", "不知道", "ＮＡ"),
    ],
)
def test_non_answers(text):
    assert is_non_answer(text)


@pytest.mark.parametrize(
    "text", ["", " ", "none of it works", "no wifi", "nothing arrived", "没有热水", "ok", "5", "👍"]
)
def test_answers_that_only_look_like_none(text):
    assert not is_non_answer(text)


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        ("Great pizza, poor service", ["Great pizza", "poor service"]),
        ("It came late and the box was dented.", ["It came late", "the box was dented"]),
        ("The soup was late and it was cold.", ["The soup was late and it was cold."]),
        ("房间很干净但是早餐太少。", ["房间很干净", "早餐太少"]),
        ("It cost $1,250.50.", ["It cost $1,250.50."]),
    ],
)
def test_clauses(text, clauses):
    assert clauses_of(text) == clauses


def test_phrases_are_nouns():
    texts = ["The exchange rate is the worst.", "My exchange rate has gone up", "前台很热情"]
    phrases = noun_phrases(texts, is_english=True)
    assert phrases["exchange rate"] == {0, 1}
    assert "前台" in phrases
    assert not {"worst", "gone", "exchange"} & phrases.keys()


def test_each_language_has_distinct_subjects_under_distinct_headings():
    for language in ("en", "zh"):
        names = [subject.name for subject in subjects_in(language)]
        assert len(set(names)) == len(names)
        assert not set(names) & {subject.group for subject in subjects_in(language)}
    found = map(language_of, (FOOD, ["房间很大"], ["部屋が広い"], ["La soupe était froide"]))
    assert list(found) == ["en", "zh", "", ""]


def test_themes_are_named_for_subjects_whatever_the_mood(reviews):
    for texts, name in ((FOOD, "food"), (DRINKS, "drinks"), (SERVICE, "service")):
        assert [names_of(reviews, text) for text in texts] == [{name}] * len(texts)
    assert len(reviews.themes) == 3


def test_the_same_texts_give_the_same_themes(reviews):
    first, second = (find_themes(reviews.passages, None) for _ in range(2))
    assert first == second
    assert {theme.name for theme in first} == {theme.name for theme in reviews.themes}


def test_a_comment_with_two_subjects_counts_for_both(reviews):
    assert [names_of(reviews, text) for text in BOTH] == [{"food", "service"}] * len(BOTH)
    assert reviews.size(reviews.themes[place_of(reviews, "food")]) == len(FOOD + BOTH)
    assert reviews.question().multi_label


def test_scraps_of_sentences_make_no_theme(service):
    scraps = ("From the beginning", "The other day", "My friends", "As I said", "Believe me")
    texts = [f"{scrap}, great {dish}, but a rude waiter." for scrap in scraps for dish in DISHES]
    sample = suggested(service, texts + FOOD)
    assert {theme.name for theme in sample.themes} == {"food", "service"}
    assert not set(scraps) & set(sample.passages.texts)


def test_remarks_and_non_answers_are_counted_apart(reviews):
    assert (reviews.without_theme, reviews.non_answers) == (len(REMARKS), len(NOTHING))


def test_parts_of_a_broad_theme_become_labels_with_a_group(reviews):
    question = reviews.question()
    assert question.group_of == {"food": "food and drink", "drinks": "food and drink"}
    assert question.wording["food"] == "food"
    alone = reviews.labels(are_several=False)[place_of(reviews, "drinks")]
    assert alone.definition == "drinks, beer, wine or cocktails"
    merged = reviews.merged([place_of(reviews, "food"), place_of(reviews, "drinks")])
    assert (set(merged.question().labels), merged.question().groups) == ({"food", "service"}, ())
    split = asyncio.run(reviews.split(place_of(reviews, "service"))).question()
    assert list(split.group_of.values()).count("service") == 2
    assert "service" not in split.labels


def test_chinese_themes_have_chinese_names(service):
    late = [
        f"快递{how}" for how in ("太慢了", "很快就到了", "三天才到", "送错了地址", "态度好", "丢了")
    ]
    dear = [f"价格{how}" for how in ("太贵了", "很便宜", "有点高", "很实惠", "涨了不少", "合理")]
    sample = suggested(service, late + dear)
    assert [names_of(sample, text) for text in late + dear] == [{"物流配送"}] * 6 + [{"价格"}] * 6
    assert (sample.question().none, sample.question().multi_label) == ("其他", False)


def test_the_command_gives_each_row_its_themes(service, tmp_path):
    texts = [*FOOD, *SERVICE, BOTH[0], *NOTHING]
    (source := tmp_path / "a.csv").write_text("\n".join(["text", *(f'"{t}"' for t in texts)]))
    found = json.loads(service.run("themes", source, "--json").stdout)
    food, served = found["rows"][0], found["rows"][len(FOOD)]
    assert found["row_themes"][:24] == [[food]] * 12 + [[served]] * 12
    assert sorted(found["row_themes"][24]) == [0, 1]
    assert found["rows"][24:] == [found["row_themes"][24][0], None, None, None, None]
    assert found["non_answers"] == [25, 26, 27, 28]
    assert [theme["size"] for theme in found["themes"]] == [13, 13]
    (question,) = Codebook.from_data(found["codebook"]).questions
    assert question.wording == {theme["name"]: theme["definition"] for theme in found["themes"]}


def test_a_new_question_takes_the_suggested_settings(reviews):
    add_themes(draft := Draft.blank("choice", "values"), reviews, [])
    assert draft.codebook().questions == (reviews.question(),)


def test_the_first_screens_check_gives_the_encoder_no_vote_that_a_job_lacks():
    few, many = (Choice(tuple(f"label {n}" for n in range(count))) for count in (6, 40))
    assert [is_helped(with_check(q, "other")) for q in (few, many)] == [False, True]


def test_new_themes_leave_the_other_labels_as_they_are(service, reviews):
    with pytest.raises(InvalidInputError, match="too few"):
        suggested(service, PARKING)
    topic = Choice({"Food": {"definition": "a meal", "group": "menu"}, "price": ""}, name="topic")
    draft = Draft.of(Codebook((Choice(("good", "bad")), topic)))
    add_themes(draft, suggested(service, PARKING, are_unfitted=True), [], "topic")
    add_themes(draft, reviews, [place_of(reviews, "food")], "topic")
    mood, grown = draft.codebook().questions
    assert (mood.labels, grown.labels) == (("good", "bad"), ("Food", "price", "parking"))
    assert (grown.wording["Food"], grown.group_of) == ("a meal", {"Food": "menu"})
    assert (grown.none, grown.multi_label) == ("", False)


def test_rows_that_fit_no_label_are_found_without_non_answers(bench):
    texts = [*PARKING[:3], "n/a", FOOD[0]]
    book = choice_of("food", "price", none="other", none_below=0.0)
    job = bench.job("\n".join(["id,text", *(f"1,{text}" for text in texts), "2,"]), book)
    for row, labels in ((2, ["other"]), (3, ["other"]), (4, []), (5, ["other"]), (6, ["food"])):
        review(job, row, *labels)
    unfitted = find_unfitted(Scope.of_job(job), book.questions[0], 100)
    assert (sorted(unfitted.texts), unfitted.has_more) == (sorted(PARKING[:3]), False)
    assert find_unfitted(Scope.of_job(job), book.questions[0], 2).has_more
