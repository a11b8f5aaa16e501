"""Browsing and counting a job's rows, and the statistics against simulation."""

import csv
import datetime

import numpy as np
import openpyxl
import pytest

from seqgpt import Classification, InvalidInputError
from seqgpt_webui.evaluation.shares import Stratum, clearest_difference, corrected_share
from seqgpt_webui.jobs.answers import Answers, Correction
from seqgpt_webui.jobs.dates import is_date, read_dates
from seqgpt_webui.jobs.rows import View
from seqgpt_webui.jobs.splits import Split, has_dates
from seqgpt_webui.projects.browse import browse, write_matches
from seqgpt_webui.projects.project import About, Project
from seqgpt_webui.projects.review import Review
from seqgpt_webui.projects.scope import Scope
from seqgpt_webui.projects.trends import export_with_trends, trends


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
    job.add_answers(answers, "model", "model")
    return job


def numbers(job, offset=0, **view):
    return [row.number for _, row in browse(Scope([job]), View(**view), offset, 500).rows]


@pytest.mark.parametrize("order", ["least_sure", "surest"])
@pytest.mark.parametrize("view", [{}, {"search": "迟"}, {"question": "label", "label": "late"}])
def test_many_matches_come_in_the_same_order_as_few(job, monkeypatch, order, view):
    few = numbers(job, order=order, **view)
    monkeypatch.setattr("seqgpt_webui.projects.browse.MAX_COUNTED", 5)
    many = browse(Scope([job]), View(order=order, **view), 10, 20)
    assert many.has_more
    assert [row.number for _, row in many.rows] == few[10:30]


def test_rows_are_searched_filtered_sorted_and_downloaded(job, tmp_path):
    late = numbers(job, question="label", label="late")
    assert len(late) == 60
    assert numbers(job, search="迟到") == numbers(job, search="école") == late
    assert (len(numbers(job, search="0%")), numbers(job, search="_")) == (140, [])
    assert numbers(job, below=0.505) == numbers(job, order="least_sure")[:3] == [2, 3, 4]
    assert numbers(job, order="surest", search="迟")[:2] == [200, 198]
    assert numbers(job, from_row=199) == numbers(job, offset=197) == [199, 200, 201]
    Review(job).record_each({3: None, 4: None}, {"label": Correction(["late"])})
    trends(Scope([job]), Split("day", "month"))
    march = {
        "by": "day",
        "period": "month",
        "group": "2021-03",
        "question": "label",
        "label": "late",
    }
    assert (len(numbers(job, **march)), numbers(job, **march, source="person")) == (12, [3, 4])
    write_matches(Scope([job]), View(source="person"), out := tmp_path / "a.csv")
    assert [(r["row"], r["shop"], r["label"]) for r in csv.DictReader(out.open())] == [
        ("3", "north ", "late"),
        ("4", "South", "late"),
    ]


def test_months_are_counted_and_a_change_is_named(job, tmp_path):
    assert (has_dates(job, "day"), has_dates(job, "shop")) == (True, False)
    found = trends(Scope([job]), Split("day", "month"))
    assert [(g.name, g.rows, g.shares["label"][0].rows) for g in found.groups] == [
        ("2021-03", 100, 10),
        ("2021-04", 98, 49),
        ("", 2, 1),
    ]
    assert (found.change, found.unreadable) == ("“late” rose from 10% to 50%, from 2021-04 on.", 2)
    shops = trends(Scope([job]), Split("SHOP"))
    assert ([(g.name, g.rows) for g in shops.groups], shops.change) == (
        [("North", 134), ("South", 66)],
        "",
    )
    export_with_trends(job, "xlsx", out := tmp_path / "a.xlsx")
    summary = [row[:4] for row in openpyxl.load_workbook(out).worksheets[-1].values]
    assert ("2021-04", "late", 49, 0.5) in summary


def test_only_a_random_sample_corrects_the_shares(job):
    def late():
        return trends(Scope([job]), Split()).groups[0].shares["label"][0]

    review = Review(job)
    for order, is_corrected in (("doubtful", False), ("random", True)):
        for item in review.waiting(order, 10 if order == "doubtful" else 60):
            review.record(item.row, {"label": Correction(["late"])})  # in truth they all are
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
        return clearest_difference(counts, sizes, in_order=in_order)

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
    job.add_answers([said] * 40 + [Answers.failed(job.codebook, "blank")], "model", "model")
    review = Review(job)
    for number, item in enumerate(review.waiting("random", 30)):
        review.record(item.row, {"label": Correction(["ab"[number % 2]])})
    shares = trends(Scope([job]), Split()).groups[0].shares["label"]
    assert [own.corrected.value for own in shares] == pytest.approx([0.2, 0.2, 0.6])


def test_jobs_with_other_labels_are_not_compared_and_merged_labels_count_once(make, tmp_path):
    def answered(labels, given, count):
        job = make(
            "\n".join(["text", *map("text {}".format, range(count))]),
            labels=labels,
            multi_label=True,
        )
        job.add_answers(
            [Answers({"label": Classification(label=given[0], labels=given)})] * count, "m", "m"
        )
        return job

    jobs = [answered("a,b,c", ["a", "b"], 50), answered("a,b,c,d", ["d"], 60)]
    project = Project.create(tmp_path / "p", About("p", jobs[1].codebook, ""))
    project.set_label("label", "a", in_place_of="b")
    found = trends(Scope.of_project(project, jobs), Split(), by_job=True)
    assert (found.groups[0].shares["label"][0].share, found.change) == (1, "")


def test_taking_back_undoes_only_ones_own_answer(make, tmp_path):
    jobs = [make("text\nA dog\n", labels="a,b") for _ in range(2)]
    project = Project.create(tmp_path / "p", About("p", jobs[0].codebook, ""))
    for job in jobs:
        job.add_answers(
            [Answers({"label": Classification(label="a", labels=["a"], scores={"a": 1})})], "m", "m"
        )
    first, second = (Review(job, project, who) for job, who in zip(jobs, "AB", strict=True))
    first.record(2, {"label": Correction(["b"])})
    project.set_label("label", "bee", in_place_of="b")
    (item,) = second.waiting("doubtful", 1)
    assert (item.answers.person["label"].labels, "has got this answer" in item.reason) == (
        ["b"],
        True,
    )
    second.record(2, {"label": Correction(["a"])}, item.stamp)
    assert Review(jobs[1], project, "A").last_checked() is None
    second.record(2, None)
    assert [own.answers["label"].labels for own in project.examples().values()] == [["bee"]]
