"""Answers against other answers and numbers. Chance is seldom marked, and every count has rows."""

import numpy as np
import pytest

from seqgpt import InvalidInputError
from seqgpt_webui.evaluation.means import compare_means
from seqgpt_webui.evaluation.shares import differences
from seqgpt_webui.findings.browse import browse
from seqgpt_webui.findings.charted import Wanted, chart
from seqgpt_webui.findings.numbers import read_numbers
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.findings.tables import Focus, counts_table, crossed_table
from seqgpt_webui.findings.trends import trends
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.groups import Split
from seqgpt_webui.store.results import store_answers
from seqgpt_webui.store.search import View
from tests.support.reviews import answer_reviews, reviews_codebook, reviews_table
from tests.support.store import labelled


@pytest.fixture(scope="module")
def scope(make):
    job = make(reviews_table(200), column="text", codebook=reviews_codebook(groups=True))
    return Scope.of_job(answer_reviews(job))


def test_an_answer_is_crossed_with_another_and_each_count_has_its_rows(scope):
    found = trends(scope, scope.split_by("About"))
    cells = {
        (group.name, share.label): (share.rows, share.base, share.differs, group.is_small)
        for group in found.groups
        for share in group.shares["again"]
    }
    assert cells["waiter", "no"] == (40, 40, "more", False)
    assert cells["waiter", "yes"] == (0, 40, "less", False)
    assert cells["pizza", "no"] == (20, 100, None, False)
    assert cells["", "yes"] == (80, 80, None, False)
    assert found.change == (
        "“again: no” is in 100% of the rows where about is “waiter”, against 0% elsewhere."
    )
    for (group, label), (rows, *_) in cells.items():
        view = View(question="again", label=label, by_question="about", group=group)
        assert browse(scope, view, 0, 1).count == rows


def test_a_fields_values_split_the_rows_and_a_small_base_is_flagged(scope):
    found = trends(scope, scope.split_by("city"))
    table = crossed_table(found, Focus("again"), "city")
    assert table.shown[1:] == [
        ["Oslo", "20 †", "0% (0) ▼", "100% (20) ▲"],
        ["(no answer)", "180", "89% (160)", "11% (20)"],
    ]
    assert "Fewer than 30 rows" in table.note
    view = View(by_question="facts", by_field="city", group="")
    assert browse(scope, view, 0, 1).count == 180
    with pytest.raises(InvalidInputError, match="order_id, day, shop, stars, about, again, city"):
        scope.split_by("town")


def test_a_column_comes_before_a_question_of_its_name(make):
    scope = Scope.of_job(make("label,text\nx,Hello there", labels="a,b", column="text"))
    assert scope.split_by("label") == Split("label")
    assert scope.split_by("", question="label") == Split(question="label")


def test_groups_of_labels_count_a_row_once_and_open_into_their_labels(scope):
    found = trends(scope, Split())
    assert [line[:2] + line[3:5] for line in counts_table(found, "about").plain[1:]] == [
        ["food", 100, None, None],
        ["food › pizza", 100, 100, 0],
        ["food › salad", 50, 50, 0],
        ["waiter", 40, 0, 40],
        ["price", 0, 0, 0],
        ["No label", 80, None, None],
    ]
    view = View(question="about", label="waiter", sentiment="negative")
    assert browse(scope, view, 0, 1).count == 40


def test_a_rating_is_compared_with_and_without_each_label(scope):
    means = trends(scope, Split("stars")).means["about"]
    waiter, pizza = (next(m for m in means if m.label == name) for name in ("waiter", "pizza"))
    assert (waiter.rows, waiter.with_it.value, waiter.without_it.value) == (40, 1.5, 4.5)
    assert (waiter.with_it.low, waiter.with_it.high) == pytest.approx((1.338, 1.662), abs=1e-3)
    assert (waiter.differs, pizza.differs) == ("less", None)
    assert trends(scope, Split("shop")).means == {}


def test_blank_texts_make_no_two_answers_go_together(make):
    rows = (f"{n},{f'text {n}' * (n < 100)}" for n in range(400))
    choices = [
        {"name": name, "kind": "choice", "labels": ["a", "b"]} for name in ("label", "other")
    ]
    codebook = reviews_codebook().from_data({"questions": choices})
    job = make("\n".join(["id,text", *rows]), column="text", codebook=codebook)
    said = [
        Answers(labelled("ab"[n % 2]).model | {"other": labelled("ab"[n // 50]).model["label"]})
        for n in range(100)
    ]
    store_answers(job, said + [Answers.failed(codebook, "blank")] * 300, "m", "m")
    assert trends(Scope.of_job(job), Split(question="other")).change == ""


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["4", "4.5", "4,5", "n/a"], [4, 4.5, 4.5]),
        (["1 star", "5 - Very satisfied", "3/5", "4 out of 5", "2星"], [1, 5, 3, 4, 2]),
        (["$1,200.50", "-3", "0.125"], [1200.5, -3, 0.125]),
        (["007", "008"], []),
        (["2026-01-15", "2026-02-15"], []),
        (["18-24", "25-34", "65+"], []),
        (["North", "South", "3"], []),
    ],
)
def test_numbers_as_they_are_exported(cells, numbers):
    assert list(read_numbers(dict.fromkeys(cells, 1)).values()) == numbers


@pytest.mark.parametrize("rows", [200, 3_000])
def test_a_table_of_overlapping_answers_is_seldom_marked_by_chance(rows):
    rng, shares = np.random.default_rng(0), [0.5, 0.3, 0.2, 0.1, 0.05, 0.02]

    def marked(is_linked):
        first, second = (rng.random((rows, 6)) < shares for _ in range(2))
        if is_linked:  # in the third group, the second label's 30% are 65%
            first[:, 1] |= second[:, 2] & (rng.random(rows) < 0.5)
        second = second[:, second.any(0)]
        found = differences(first.T @ second.astype(int), second.sum(0), first.sum(0), rows)
        return [difference[:2] for difference in found]

    false = sum(bool(marked(False)) for _ in range(200))
    found = sum((1, 2) in marked(True) for _ in range(100))
    print(f"{rows} rows: false in {false} of 200, found in {found} of 100")
    assert (false <= 10, found >= 60) == (True, True)


@pytest.mark.parametrize("kind", ["ratings", "amounts"])
def test_means_are_seldom_marked_by_chance_and_their_intervals_hold(kind):
    rng, shares = np.random.default_rng(0), [0.5, 0.3, 0.2, 0.1, 0.05, 0.04]
    truth = 4.2 if kind == "ratings" else np.exp(3.5)

    def compared(is_linked):
        labels = rng.random((300, 6)) < shares
        numbers = np.round(rng.lognormal(3, 1, 300), 1)
        if kind == "ratings":
            numbers = rng.choice([1.0, 2, 3, 4, 5], 300, p=[0.08, 0.04, 0.08, 0.2, 0.6])
        if is_linked:
            numbers = np.where(labels[:, 2], np.ceil(numbers * 0.5), numbers)
        values, places, every = np.unique(numbers, return_inverse=True, return_counts=True)
        counts = (np.bincount(places[label], minlength=len(values)) for label in labels.T)
        return [compare_means(values, having, every, len(shares)) for having in counts]

    level = [compared(False) for _ in range(1_000)]
    false = sum(any(means and means.is_real for means in table) for table in level)
    covered = sum(table[1].having.low <= truth <= table[1].having.high for table in level)
    found = sum(compared(True)[2].is_real for _ in range(100))
    print(f"{kind}: false in {false} of 1,000, covered in {covered}, found in {found} of 100")
    assert (false <= 50, covered >= 900, found >= 90) == (True, True, True)


def test_a_fields_values_are_crossed_with_a_column_and_with_a_number(scope):
    city = scope.field_named("City")
    by_shop = trends(scope, Split("shop"), of_field=city).groups
    assert [(g.name, s.label, s.rows, s.base) for g in by_shop for s in g.shares["city"]] == [
        ("North", "Oslo", 7, 67),
        ("South", "Oslo", 7, 67),
        ("East", "Oslo", 6, 66),
    ]
    (mean,) = trends(scope, Split("stars"), of_field=city).means["city"]
    assert (mean.label, mean.rows, mean.with_it.value, mean.differs) == ("Oslo", 20, 1.5, "less")
    assert trends(scope, city, of_field=scope.field_named("facts.city")).change == ""
    with pytest.raises(InvalidInputError, match=r"There are: facts\.city"):
        scope.field_named("shop")


def test_the_sentence_is_about_what_the_chart_is_narrowed_to(scope):
    def said(by, **narrowed):
        focus = Focus("about", **narrowed)
        wanted = Wanted(scope.split_by(by), False, None, focus, True, by, "en", 600)
        return [sentence.split("”")[0] for sentence in chart(scope, wanted).sentences]

    assert said("again") == ["“about: waiter"]
    assert said("again", sentiment="negative") == ["“about: waiter (negative)"]
    assert said("stars", sentiment="negative") == ["“about: waiter (negative)"]
    assert said("again", sentiment="positive") == said("again", within="food") == []
