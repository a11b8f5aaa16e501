"""Browsing and counting a job's rows, and the statistics against simulation."""

import csv
import datetime

import numpy as np
import openpyxl
import pytest

from seqgpt import Classification, InvalidInputError
from seqgpt_webui.evaluation.shares import Stratum, changes, corrected_share, differences
from seqgpt_webui.findings.browse import browse, write_matches
from seqgpt_webui.findings.dates import is_date, read_dates
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.findings.splits import has_dates
from seqgpt_webui.findings.trends import trends
from seqgpt_webui.store.answer_data import AnswerData
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.groups import Split
from seqgpt_webui.store.repeats import find_repeats
from seqgpt_webui.store.results import store_answers
from seqgpt_webui.store.search import View
from seqgpt_webui.workspace.answer_rules import CellEdit
from seqgpt_webui.workspace.downloads import download_job
from seqgpt_webui.workspace.projects import set_label
from seqgpt_webui.workspace.review import Review, edit_rows
from tests.support.store import OWNER, labelled
from tests.support.tables import dealt


@pytest.fixture
def job(make):
    """Rows 2 to 201. A tenth are late in March and half in April, and two have no date."""
    rows, answers = ["day,shop,text"], []
    for n in range(200):
        is_late = n % (10 if n < 100 else 2) == 0
        day = f"{1 + n % 28}/{3 + n // 100}/2021" if n < 198 else "soon"
        rows.append(
            f"{day},{['North', 'north ', 'South'][n % 3]},{'迟到 École' if is_late else '100%'} {n}"
        )
        label = "late" if is_late else "fine"
        scores = {label: 0.5 + n / 500, "fine" if is_late else "late": 0.5 - n / 500}
        answers.append(
            Answers({"label": Classification(label=label, labels=[label], scores=scores)})
        )
    job = make("\n".join(rows), labels="late,fine", column="text")
    store_answers(job, answers, "model", "model")
    return job


def numbers(job, offset=0, **view):
    return [row.number for _, row in browse(Scope.of_job(job), View(**view), offset, 500).rows]


@pytest.mark.parametrize("order", ["least_sure", "surest"])
@pytest.mark.parametrize("view", [{}, {"search": "迟"}, {"question": "label", "label": "late"}])
def test_many_matches_come_in_the_same_order_as_few(job, monkeypatch, order, view):
    few = numbers(job, order=order, **view)
    monkeypatch.setattr("seqgpt_webui.findings.browse.MAX_COUNTED", 5)
    many = browse(Scope.of_job(job), View(order=order, **view), 10, 20)
    assert many.has_more
    assert [row.number for _, row in many.rows] == few[10:30]


def test_rows_are_searched_filtered_sorted_and_downloaded(job, tmp_path):
    late = numbers(job, question="label", label="late")
    assert len(late) == 60
    assert numbers(job, search="迟到") == numbers(job, search="école") == late
    assert (len(numbers(job, search="0%")), numbers(job, search="_")) == (140, [])
    assert numbers(job, below=0.505) == numbers(job, order="least_sure")[:3] == [2, 3, 4]
    assert numbers(job, below=0) == []
    assert numbers(job, order="surest", search="迟")[:2] == [200, 198]
    assert numbers(job, from_row=199) == numbers(job, offset=197) == [199, 200, 201]
    edit_rows(OWNER, {job: {3: None, 4: None}}, CellEdit("label", "", "late"))
    trends(Scope.of_job(job), Split("day", "month"))
    march = {
        "by": "day",
        "period": "month",
        "group": "2021-03",
        "question": "label",
        "label": "late",
    }
    assert (len(numbers(job, **march)), numbers(job, **march, source="person")) == (12, [3, 4])
    write_matches(Scope.of_job(job), View(source="person"), out := tmp_path / "a.csv")
    assert [(r["row"], r["shop"], r["label"]) for r in csv.DictReader(out.open())] == [
        ("3", "north ", "late"),
        ("4", "South", "late"),
    ]


def test_months_are_counted_and_a_change_is_named(job, tmp_path):
    assert (has_dates(job, "day"), has_dates(job, "shop")) == (True, False)
    found = trends(Scope.of_job(job), Split("day", "month"))
    assert [(g.name, g.rows, g.shares["label"][0].rows) for g in found.groups] == [
        ("2021-03", 100, 10),
        ("2021-04", 98, 49),
        ("", 2, 1),
    ]
    assert (found.change, found.unreadable) == ("“late” rose from 10% to 50%, from 2021-04 on.", 2)
    shops = trends(Scope.of_job(job), Split("SHOP"))
    assert ([(g.name, g.rows) for g in shops.groups], shops.change) == (
        [("North", 134), ("South", 66)],
        "",
    )
    download_job(job, "xlsx", out := tmp_path / "a.xlsx")
    summary = [row[:4] for row in openpyxl.load_workbook(out).worksheets[-1].values]
    assert ("2021-04", "late", 49, 0.5) in summary


def test_only_a_random_sample_corrects_the_shares(job):
    def late():
        return trends(Scope.of_job(job), Split()).groups[0].shares["label"][0]

    review = Review(job, OWNER)
    for order, is_corrected in (("doubtful", False), ("random", True)):
        for item in dealt(review, order, 10 if order == "doubtful" else 60):
            review.record(item.number, {"label": AnswerData(["late"])})  # in truth they all are
        assert bool(late().corrected) is is_corrected
    assert late().share < 0.7 < late().corrected.value <= late().corrected.high


@pytest.mark.parametrize(
    "cell",
    [
        "2021-04-03",
        "2021/4/3 09:15",
        "2021-04-03T23:10:00+08:00",
        "20210403",
        "3.4.2021",
        "03/04/21",
        "3 April 2021",
        "2021年4月3日 下午3:05",
        "Apr 3, 2021 5:00 PM",
        "Sat, 03 Apr 2021",
        "44289",
        "1617444000",
        "1617444000.25",
        "03/Apr/21 9:12 AM",
        "民國110年4月3日",
        "Saturday, April 3, 2021",
        "2021年4月3日 星期六",
        "2021年4月3日 10时30分",
        "2021-04-03 10:30:00.123456+00",
        "2021/04/03 3:30:00 PM GMT+8",
        "2021-04-03T103000",
        "3 April 2021 at 3pm",
        "3.4.2021 10.30",
    ],
)
def test_dates_as_people_save_them(cell):
    assert charted([cell, "25/04/2021"])[0] == "2021-04-03"


def test_a_plain_number_is_a_date_only_in_a_column_that_is_named_for_dates():
    named = ["Order date", "createdAt", "created_utc", "orderdate", "Time", "下单日期"]
    others = ["zip", "candidate_id", "monthly_salary", "lifetime value", "created_by", "日均销量"]
    assert [name for name in named + others if is_date("45123", name)] == named


def charted(cells, name="date", order=None):
    days = read_dates(cells, name, order, today=datetime.date(2026, 1, 1))
    return [days[cell] and days[cell].date.isoformat() for cell in cells]


def test_a_column_settles_the_order_of_day_and_month_or_is_asked_about():
    assert charted(["03/04/2021", "04/25/2021"])[0] == "2021-03-04"
    assert charted(["25/01/09", "25/02/17"]) == ["2025-01-09", "2025-02-17"]
    assert charted(["03/04/05"], order="ymd") == ["2003-04-05"]
    for unclear in (["03/04/2021", "05/04/2021"], ["25/03/14", "24/04/15", "23/05/16"]):
        with pytest.raises(InvalidInputError, match="the day, the month or the year"):
            charted(unclear)
    assert charted(["", "n/a", "12", "2021-13-45", "yesterday"], order="dmy") == [None] * 5


@pytest.mark.parametrize("cell", ["45201", "1617444000", "A-2021-04-03-7"])
def test_a_zip_code_or_an_id_is_no_date(cell):
    assert not is_date(cell, "zip")
    assert charted([cell], "customer") == [None]


@pytest.mark.parametrize(("share", "sampled"), [(0.3, 20), (0.3, 200), (0.03, 50)])
def test_corrected_shares_cover_the_truth_where_the_models_own_do_not(share, sampled):
    rng, covered = np.random.default_rng(0), 0
    truth = rng.random(5000) < share
    given = np.where(truth, rng.random(5000) < 0.9, rng.random(5000) < 0.25)
    for _ in range(300):
        drawn = rng.choice(5000, sampled, replace=False)
        due, said = truth[drawn], given[drawn]
        errors = (int((due & ~said).sum()), int((said & ~due).sum()))
        found = corrected_share([Stratum(5000, int(given.sum()), sampled, *errors)])
        covered += found.low <= truth.mean() <= found.high
    print(f"covered in {covered} of 300; the model is off by {given.mean() - truth.mean():.0%}")
    assert covered >= 285
    assert sampled < 200 or found.high < given.mean()


@pytest.mark.parametrize("in_order", [True, False])
def test_chance_is_seldom_named_and_a_real_change_is(in_order):
    rng, sizes = np.random.default_rng(0), np.full(12, 150)
    usual, changed = np.array([0.3, 0.3, 0.2, 0.1, 0.1]), np.array([0.25, 0.25, 0.15, 0.1, 0.25])

    def named(last):
        counts = np.array([rng.multinomial(150, own) for own in [usual] * 11 + [last]]).T
        if in_order:
            return next(iter(changes(counts, sizes)), None)
        return next(iter(differences(counts, sizes, counts.sum(1), sizes.sum())), None)

    false = sum(bool(named(usual)) for _ in range(200))
    found = sum(bool(own) and own[:2] == (4, 11) for own in (named(changed) for _ in range(100)))
    print(f"false in {false} of 200, found in {found} of 100")
    assert (false <= 10, found >= 70) == (True, True)


def test_blank_texts_do_not_bend_a_corrected_share(make):
    job = make(
        "\n".join(["id,text", *(f"{n},{f'text {n}' * (n < 40)}" for n in range(100))]),
        labels="a,b",
        column="text",
    )
    said = Answers({"label": Classification(label="a", labels=["a"], scores={"a": 0.9, "b": 0.1})})
    store_answers(
        job, [said] * 40 + [Answers.failed(job.spec.codebook, "blank")] * 60, "model", "model"
    )
    review = Review(job, OWNER)
    for number, item in enumerate(dealt(review, "random", 30)):
        review.record(item.number, {"label": AnswerData(["ab"[number % 2]])})
    shares = trends(Scope.of_job(job), Split()).groups[0].shares["label"]
    assert [own.corrected.value for own in shares] == pytest.approx([0.2, 0.2, 0.6])


def of_project(*jobs):
    return Scope.of_project(jobs[0].project, jobs, find_repeats(jobs))


def test_jobs_with_other_labels_are_not_compared_and_merged_labels_count_once(make):
    def texts(word, count):
        return "\n".join(["text", *(f"{word} {n}" for n in range(count))])

    first = make(texts("old", 50), labels="a,b,c", multi_label=True)
    store_answers(first, [labelled("a", "b")] * 50, "m", "m")
    trends(Scope.of_job(first), Split())
    set_label(OWNER, first.project, "label", "d")
    second = make(texts("new", 60), project=first.project)
    store_answers(second, [labelled("d")] * 60, "m", "m")
    set_label(OWNER, first.project, "label", "a", in_place_of="b")
    found = trends(of_project(first, second), Split(), by_job=True)
    assert (found.groups[0].shares["label"][0].share, found.change) == (1, "")


def test_a_row_that_two_files_have_is_counted_once(make):
    first = make(
        "id,day,text\n1,Mon,Late\n2,Tue,Late\n,Tue,Fine\n,Tue,Fine\n", labels="a,b", column="text"
    )
    second = make(
        "Text;ID;Day\nLate ;2;Tue\nFine;;Tue\nLate;3;Wed\n", project=first.project, column="text"
    )
    store_answers(first, [labelled("a"), labelled("b")], "m", "m")
    store_answers(second, [labelled("a")], "m", "m")
    assert of_project(first, second).repeated_rows == 1  # until the newer job has answered it
    store_answers(second, [labelled("b"), labelled("a")], "m", "m")
    scope = of_project(first, second)
    found = trends(scope, Split())
    assert ([share.rows for share in found.groups[0].shares["label"]], found.repeats) == ([3, 2], 2)
    listed = [(rows.job, row.number) for rows, row in browse(scope, View(), 0, 9).rows]
    assert listed == [(second, 2), (second, 3), (second, 4), (first, 2), (first, 5)]
