"""The report stays true where files, questions or answers are uneven."""

import openpyxl
import pytest

from seqgpt import Classification, Codebook
from seqgpt.codebook.answers import Sentiment
from seqgpt_webui.findings.report.blocks import Bullets, Quotes
from seqgpt_webui.findings.report.composing import compose
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.findings.tables import Focus, crossed_table, means_table
from seqgpt_webui.findings.trends import trends
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.groups import Split
from seqgpt_webui.store.repeats import find_repeats
from seqgpt_webui.store.results import store_answers
from seqgpt_webui.workspace.projects import SettingsChange, change_settings, set_label
from tests.support.reviews import answer_reviews, reviews_codebook, reviews_table
from tests.support.store import OWNER, labelled
from tests.support.tables import download


def choices(**labels):
    questions = [{"name": name, "kind": "choice", "labels": some} for name, some in labels.items()]
    return Codebook.from_data({"questions": questions})


def chosen(**labels):
    return Answers({name: Classification(label=x, labels=[x]) for name, x in labels.items()})


def answered(make, cells, answers, *, word="text", **form):
    """A row for each of the cells, which are the column `x`."""
    rows = (f"{cell},{word} {number}" for number, cell in enumerate(cells))
    job = make("\n".join(["x,text", *rows]), column="text", **form)
    store_answers(job, answers, "m", "m")
    return job


def of_project(*jobs):
    return Scope.of_project(jobs[0].project, jobs, find_repeats(jobs))


def main_findings(scope):
    return next(b.items for b in compose(scope, "en").blocks if isinstance(b, Bullets))


def test_a_group_that_every_row_has_leaves_its_labels_means_in_the_workbook(make):
    codebook = choices(label={"a": {"group": "all"}, "b": {"group": "all"}})
    job = answered(make, [1, 5] * 50, [labelled("a"), labelled("b")] * 50, codebook=codebook)
    summary = openpyxl.load_workbook(download(job, "xlsx")).worksheets[-1]
    assert ("b", 50, 5) in [line[:3] for line in summary.values]


def test_a_label_that_is_added_later_hides_no_difference(make):
    job = answer_reviews(make(reviews_table(200), column="text", codebook=reviews_codebook()))
    set_label(OWNER, job.project, "about", "noise")
    for scope in (Scope.of_job(job), of_project(job)):
        found = main_findings(scope)
        assert (
            "“about: waiter” goes with a lower mean of stars: 1.50 with it, 4.50 without." in found
        )
        assert "By day, shop, the answers differ no more than chance would explain." in found


def test_files_that_were_asked_other_labels_are_not_said_to_be_alike(make):
    first = answered(make, "p" * 50, [labelled("a")] * 50, labels="a,b")
    set_label(OWNER, first.project, "label", "c")
    second = answered(make, "p" * 50, [labelled("b")] * 50, word="new", project=first.project)
    assert not any("than chance" in line for line in main_findings(of_project(first, second)))


def test_rows_that_the_model_failed_on_make_no_two_answers_go_together(make):
    codebook = choices(label=["a", "b"], other=["c", "d"])
    said = [chosen(label=x, other=y) for x in "ab" for y in "cd"] * 50
    said += [Answers.failed(codebook, "too long")] * 200
    job = answered(make, "p" * 400, said, codebook=codebook)
    assert trends(Scope.of_job(job), Split(question="other")).change == ""


def test_a_file_that_was_not_asked_a_question_makes_nothing_go_with_it(make):
    first = answered(make, "p" * 200, [labelled("a")] * 200, labels="a,b")
    codebook = choices(label=["a", "b"], other=["c", "d"])
    change_settings(OWNER, first.project, SettingsChange(codebook=codebook))
    said = [chosen(label=x, other=y) for x in "ab" for y in "cd"] * 50
    second = answered(make, "p" * 200, said, word="new", project=first.project)
    assert trends(of_project(first, second), Split(question="other")).change == ""


def test_a_field_is_counted_out_of_the_rows_that_were_asked_for_it(make):
    first = answered(make, "p" * 300, [labelled("a")] * 300, labels="a,b")
    change_settings(OWNER, first.project, SettingsChange(codebook=reviews_codebook()))
    second = answer_reviews(make(reviews_table(200), column="text", project=first.project))
    assert "20 of 200 rows have a value of city." in main_findings(of_project(first, second))


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        (["0.0011", "0.0042"], "0.0011 with it, 0.0042 without"),
        (["100.1", "100.4"], "100.10 with it, 100.40 without"),
        (["1500", "2500"], "1,500 with it, 2,500 without"),
    ],
)
def test_means_that_differ_are_written_differently(make, cells, said):
    job = answered(make, cells * 50, [labelled("a"), labelled("b")] * 50, labels="a,b")
    assert f"“a” goes with a lower mean of x: {said}." in main_findings(Scope.of_job(job))
    line = means_table(trends(Scope.of_job(job), Split("x")).means["label"], "label", "x").shown[1]
    assert line[2].startswith(f"{said.split()[0]} (")


def test_a_table_says_that_it_leaves_out_labels_that_its_first_group_lacks(make):
    labels = list("abcdefghijkl")
    said = list(map(labelled, ["a"] * 30 + labels))
    job = answered(make, "p" * 30 + "q" * 12, said, labels=labels)
    table = crossed_table(trends(Scope.of_job(job), Split("x")), Focus("label"), "x")
    assert "These are the 8 commonest labels." in table.note


def test_no_label_is_called_the_commonest_in_a_tie(make):
    job = answered(make, "p" * 50, list(map(labelled, "aabbc" * 10)), labels="a,b,c")
    assert main_findings(Scope.of_job(job))[0] == (
        "“a” is among the commonest, in 20 of 50 rows (40%). Next: “b” (40%), “c” (20%)."
    )


def test_a_group_is_told_from_a_label_of_its_name(make):
    codebook = choices(label={"food": {"group": "food"}, "pizza": {"group": "food"}, "staff": {}})
    said = list(map(labelled, ["food", "pizza", "staff"] * 40))
    job = answered(make, [3, 1, 5] * 40, said, codebook=codebook)
    means = trends(Scope.of_job(job), Split("x")).means["label"]
    assert [line[:3] for line in means_table(means, "label", "x").plain[1:]] == [
        ["pizza", 40, 1],
        ["food (group)", 80, 2],
        ["food", 40, 3],
        ["staff", 40, 5],
    ]


def test_a_file_from_before_sentiments_is_not_taken_to_have_no_complaints(make):
    data = reviews_codebook().to_data()
    data["questions"] = [data["questions"][0] | {"sentiment": False}]
    codebook = Codebook.from_data(data)
    first = answered(make, "p" * 600, [chosen(about="waiter")] * 600, codebook=codebook)
    change_settings(OWNER, first.project, SettingsChange(codebook=reviews_codebook()))
    second = answer_reviews(make(reviews_table(200), column="text", project=first.project))
    found = trends(scope := of_project(first, second), Split(), by_job=True)
    table = crossed_table(found, Focus("about", sentiment="negative"), "file")
    assert [line[1:] for line in table.shown[1:]] == [["0 †", "–"], ["200", "20% (40)"]]
    assert main_findings(scope)[0].endswith(
        "Sentiments are of the files that were asked for them. "
        "“pizza” is mostly spoken well of: 100 of its 100 rows are positive. "
        "“waiter” is mostly spoken ill of: 40 of its 40 rows are negative."
    )
    assert "Differences are sought only among files that were asked alike." in main_findings(scope)


def test_a_question_that_no_file_was_asked_has_no_findings(make):
    job = answered(make, "pq" * 10, [labelled("a")] * 20, labels="a,b")
    questions = (*job.spec.codebook.questions, *reviews_codebook().questions)
    change_settings(OWNER, job.project, SettingsChange(codebook=Codebook(questions)))
    assert main_findings(of_project(job))[:3] == [
        "label: “a” is the commonest, in 20 of 20 rows (100%).",
        "By x, the answers differ no more than chance would explain.",
        "Some files were asked other questions than the project has now: a.csv.",
    ]


def test_the_headlines_name_most_complaints_and_keep_other_and_a_lone_group_out(make):
    def said(label, polarity, count):
        sentiments = {label: Sentiment(polarity, 0.9)} if polarity else {}
        answer = Classification(
            label=label, labels=[label], sentiments=sentiments, warnings=["Guessed."]
        )
        return [Answers({"label": answer})] * count

    labels = {"room": {"group": "premises"}, "price": {}}
    question = {"name": "label", "kind": "choice", "labels": labels, "none": "other"}
    codebook = Codebook.from_data({"questions": [question | {"sentiment": True}]})
    answers = said("other", "", 60) + said("room", "positive", 30) + said("room", "negative", 15)
    answers += said("price", "positive", 6) + said("price", "negative", 4)
    job = make("\n".join(["text", *(f"text {n}" for n in range(115))]), codebook=codebook)
    store_answers(job, answers, "m", "m")
    assert main_findings(Scope.of_job(job))[:4] == [
        "“room” is the commonest, in 45 of 115 rows (39%). Next: “price” (9%). "
        "Rows that fit no label, and are called “other”: 60.",
        "“room” is mostly spoken well of: 30 of its 45 rows are positive.",
        "“room” draws the most complaints: 15 of its 45 rows are negative.",
        "Many rows have this note: Guessed.",
    ]


def test_two_files_of_one_name_are_told_apart(make):
    first = answered(make, "p" * 5, [labelled("a", a=0.9)] * 5, labels="a,b")
    second = answered(make, "p" * 5, [labelled("b", b=0.9)] * 5, word="new", project=first.project)
    scope = of_project(first, second)
    titles = [group.title for group in trends(scope, Split(), by_job=True).groups]
    quoted = [b.quotes[0].source for b in compose(scope, "en").blocks if isinstance(b, Quotes)]
    assert len(set(titles)) == 2
    assert [source.split(", ")[0] for source in quoted] == titles
