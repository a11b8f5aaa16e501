"""A remote engine without log-probabilities, from a job to its review, findings and lesson."""

import json
from contextlib import closing

import numpy as np
import pytest

from seqgpt import Classification, Codebook
from seqgpt.codebook.questions import Choice, Values
from seqgpt.loading.options import DEFAULT_ENCODER
from seqgpt_webui.evaluation.known import Comparison, judge
from seqgpt_webui.evaluation.threshold import find_threshold
from seqgpt_webui.findings.accuracy import evidence
from seqgpt_webui.learning.lesson import scores_of
from seqgpt_webui.pages import fit
from seqgpt_webui.store import checking
from seqgpt_webui.store.answer_data import AnswerData
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.rows import Rows
from seqgpt_webui.workspace import messages
from seqgpt_webui.workspace.projects import keep_answers
from seqgpt_webui.workspace.reasons import reason_for
from seqgpt_webui.workspace.review import Review
from tests.support.remote import ChatServer, connected, text_in
from tests.support.store import OWNER, answers_of
from tests.support.tables import as_csv, dealt, download
from tests.support.workspace import Bench, choice_of, review, table_of


def answer(prompt):
    text = text_in(prompt)
    if "Find these" in prompt:
        return json.dumps({"city": ["Oslo"] if "slo" in text else []})
    return "I wonder." if "odd" in text else "b" if "bus" in text else "a"


@pytest.fixture
def bench(tmp_path):
    server = ChatServer(structure=False, logprobs=False)
    server.answer = answer
    with (
        connected(server, encoder=DEFAULT_ENCODER) as model,
        closing(Bench(tmp_path, model)) as running,
    ):
        yield running


def table(texts):
    return as_csv([["text"], *([text] for text in texts)])


def test_it_stays_unknown_and_the_review_has_an_order(bench):
    book = Codebook((Choice(("a", "b")), Values(("city",))))
    job = bench.job(table(["In Oslo", "Nowhere", "A slope", "An odd Oslo", "Oslo by bus"]), book)
    assert {answers.confidence for answers in Rows(job).every_answer()} == {None}
    rows = dealt(Review(job, OWNER), "least_sure", 5)
    assert [row.text for row in rows][:3] == ["A slope", "An odd Oslo", "Nowhere"]
    assert "not in the text" in reason_for(book, rows[0].answers)
    assert reason_for(book, rows[-1].answers) == messages.NO_CONFIDENCE()

    Review(job, OWNER).record(rows[1].number, {"label": AnswerData(["b"]), "fields": AnswerData()})
    assert {(row["confidence"], row["certainty"]) for row in table_of(job)} == {("", "")}
    first = json.loads(download(job, "jsonl").read_text().splitlines()[0])
    assert (first["confidence"], first["scores"], first["spans"][0]["score"]) == (None, {}, None)
    assert {confidence for confidence, _ in checking.confidences(Index(job))} == {None}


def test_it_stays_unknown_through_an_archive(bench):
    job = bench.job(table(["In Oslo", "Nowhere"]), Codebook((Values(("city",)),)))
    keep_answers(OWNER, job, "Cities")
    project = bench.run(bench.projects.import_archive(OWNER, bench.archived(job.project)))
    (copy,) = bench.projects.jobs_in(project)
    assert answers_of(copy) == answers_of(job)
    assert [confidence for confidence, _ in checking.confidences(Index(copy))] == [None, None]


def test_no_rows_are_accepted_by_it(bench):
    job = bench.job(table(f"Row {n}" for n in range(24)), choice_of("a", "b"))
    for row in dealt(Review(job, OWNER), "random", 21):
        review(job, row.number, "a")
    found = evidence(Index(job), 0.5)
    assert (found.sampled, found.threshold) == (21, None)

    mixed = np.array([np.nan, 0.9] * 100)
    some = find_threshold(mixed, np.zeros(200, bool), mixed[:60], np.ones(60, bool), 0.5)
    assert (some.accept, some.review) == (100, 100)


def test_calibration_leaves_it_out():
    unknown = [Comparison("a", "a", None), Comparison("a", "b", None)]
    report = judge(unknown).labels
    assert (report.accuracy.value, report.calibration_error, report.calibration) == (0.5, None, [])
    assert [
        part.rows for part in judge([*unknown, Comparison("a", "a", 0.9)]).labels.calibration
    ] == [1]


def test_the_learner_and_the_first_screen_go_by_the_label():
    question = Choice(("a", "b", "other"))
    assert scores_of(question, Classification(label="b", labels=["b"])).argmax() == 1
    unfitted = Classification(label="No fit", labels=["No fit"])
    kept = fit.with_catch_all_kept(question, unfitted, "No fit")
    assert (kept.labels, kept.confidence) == (["other"], None)
    assert fit.with_catch_all_kept(Choice(("a", "b")), unfitted, "No fit") == unfitted
