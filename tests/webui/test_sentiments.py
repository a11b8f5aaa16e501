"""Sentiments in jobs and projects: stored, reviewed, merged, exported and learnt."""

import json
import re
from dataclasses import replace

import pytest

import seqgpt
from seqgpt import Classification, InvalidInputError, Sentiment, Span
from seqgpt.codebook.questions import Choice, Feeling
from seqgpt.engine.request import Reply, Timing
from seqgpt_webui.learning.lesson_file import lesson_from_bytes, lesson_to_bytes
from seqgpt_webui.learning.rescoring import unlearn
from seqgpt_webui.learning.teacher import Teacher
from seqgpt_webui.store.answer_data import AnswerData
from seqgpt_webui.store.examples import Example
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.search import View
from seqgpt_webui.store.spec import FileChoices
from seqgpt_webui.workspace.answer_rules import CellEdit
from seqgpt_webui.workspace.examples import add_examples
from seqgpt_webui.workspace.exchange import import_project, write_export
from seqgpt_webui.workspace.known_answers import import_known, write_examples
from seqgpt_webui.workspace.projects import name_after_file, set_label
from seqgpt_webui.workspace.review import Review, edit_rows
from tests.support import jobs
from tests.support.store import OWNER, examples_of, new_project
from tests.support.tables import as_csv, download
from tests.support.workspace import choice_of, table_of

BOOK = choice_of("food", "staff", "price", multi_label=True, sentiment=True, none="other")
TEXTS = ("good food; bad staff", "bad food; bad staff; good price", "good staff", "hello")


def table(texts):
    return as_csv([["text"], *([text] for text in texts)])


def scripted(question, text):
    """It finds a label by its name, and any clause without "bad" is positive."""
    if isinstance(question, Feeling):
        labels, scores = [question.about], {}
    else:
        scores = {label: 0.9 if label in text else 0.1 for label in question.labels}
        labels = [label for label in question.labels if label in text]
    sentiments = {}
    for label in labels:
        clause = re.search(f"[^; ][^;]*{label}", text) or re.search(".+", text)
        quote = Span(label, clause[0], *clause.span(), 0.8)
        sentiments[label] = Sentiment("negative" if "bad" in clause[0] else "positive", 0.8, quote)
    labels = labels or [question.none]
    return Classification(label=labels[0], labels=labels, scores=scores, sentiments=sentiments)


@pytest.fixture
def bench(bench):
    """The encoder is the real one."""
    ask_engine = bench.answerer.ask

    async def ask(request):
        (question,) = request.codebook.questions
        if not isinstance(question, Choice | Feeling):
            return await ask_engine(request)
        results = [{question.name: scripted(question, text)} for text in request.texts]
        return Reply("", "", results, Timing.of(0, 0, 0, 0))

    bench.answerer.ask = ask
    return bench


def cells(job):
    return [row["label_sentiment"] for row in table_of(job)]


def indexed(job):
    index = Index(job)
    query = "SELECT text_id, value, field FROM findings WHERE field IS NOT NULL"
    return sorted((n, index.label_name(value), field) for n, value, field in job.select(query))


def record(job, row, labels, **sentiments):
    Review(job, OWNER).record(row, {"label": AnswerData(labels, sentiments=sentiments)})


def test_exports_have_each_labels_sentiment(bench):
    job = bench.job(table(TEXTS), BOOK)
    assert cells(job) == [
        "food: positive; staff: negative",
        "food: negative; staff: negative; price: positive",
        "staff: positive",
        "",
    ]
    first = json.loads(download(job, "jsonl").read_text().splitlines()[0])
    assert first["sentiments"]["label"]["staff"] == {
        "label": "negative",
        "confidence": 0.8,
        "quote": {"field": "staff", "text": "bad staff", "start": 11, "end": 20, "score": 0.8},
        "source": "model",
    }
    assert cells(bench.job(table(["bad food"]), choice_of("food", "x", sentiment=True))) == [
        "negative"
    ]


def test_a_person_corrects_some_and_the_others_stay(bench):
    job = bench.job(table(TEXTS), BOOK)
    record(job, 2, ["food", "staff", "price"], food="neutral")
    first = table_of(job)[0]
    assert first["label_sentiment"] == "food: neutral; staff: negative"
    assert first["model_label_sentiment"] == "food: positive; staff: negative"
    assert first["source"] == "person; model"
    assert indexed(job)[:2] == [(1, "food", "neutral"), (1, "staff", "negative")]

    edit_rows(OWNER, {job: {2: None}}, CellEdit("label", "staff", "positive"))
    edit_rows(OWNER, {job: {2: None}}, CellEdit("label", "", "food; staff"))
    assert (cells(job)[0], table_of(job)[0]["source"]) == (
        "food: neutral; staff: positive",
        "person",
    )
    Review(job, OWNER).take_back(2)
    assert cells(job)[0] == "food: positive; staff: negative"


def test_only_a_chosen_label_takes_a_sentiment(bench):
    job, plain = (
        bench.job(table(TEXTS), BOOK),
        bench.job(table(TEXTS), choice_of("food", "x", none="o")),
    )
    for of, labels, name in (
        (job, ["food"], "staff"),
        (job, ["other"], "other"),
        (plain, ["x"], "x"),
    ):
        with pytest.raises(InvalidInputError, match=f"“{name}” takes no sentiment"):
            record(of, 2, labels, **{name: "positive"})


def test_renames_and_merges_keep_rows_and_index_alike(bench):
    job = bench.job(table([*TEXTS, "good price", "good food; good staff"]), BOOK)
    record(job, 7, ["food", "staff"], food="neutral", staff="negative")
    indexed(job)
    set_label(OWNER, job.project, "label", "meal", "food")
    assert cells(job)[0] == "meal: positive; staff: negative"
    set_label(OWNER, job.project, "label", "meal", "staff")
    assert cells(job) == [
        "",
        "meal: negative; price: positive",
        "meal: positive",
        "",
        "price: positive",
        "meal: negative",
    ]
    assert indexed(job) == [
        (2, "meal", "negative"),
        (2, "price", "positive"),
        (3, "meal", "positive"),
        (5, "price", "positive"),
        (6, "meal", "negative"),
    ]


def test_files_of_examples_keep_them_also_when_they_are_no_longer_asked(bench):
    project = new_project(bench.home, BOOK, "Aspects")
    known = {"text": "a", "labels": ["food", "price"], "sentiment": {"price": "Negative"}}
    import_known(OWNER, project, bench.file(json.dumps(known), "a.jsonl"), FileChoices())
    due = [{"label": AnswerData(["food", "price"], sentiments={"price": "negative"})}]
    assert [example.answers for example in examples_of(project)] == due

    write_examples(project, View(), path := bench.file(""))
    import_known(OWNER, other := new_project(bench.home, BOOK), path, FileChoices())
    assert [example.answers for example in examples_of(other)] == due

    with project.changing() as changing:
        without = choice_of("food", "staff", multi_label=True)
        changing.set_settings(replace(project.settings, codebook=without))
    write_export(project, path := bench.file("", "a.json"))
    imported = import_project(path, bench.home / "projects" / "imported", OWNER)
    assert [example.answers for example in examples_of(imported)] == due


def test_an_archive_keeps_them(bench):
    job = bench.job(table(TEXTS), BOOK)
    record(job, 2, ["food"], food="neutral")
    name_after_file(OWNER, job)
    project = bench.run(bench.projects.import_archive(OWNER, bench.archived(job.project)))
    (restored,) = bench.projects.jobs_in(project)
    assert cells(restored) == ["food: neutral", *cells(job)[1:]]


def test_a_remembered_label_gets_the_models_sentiment(bench):
    project = bench.job(table(TEXTS), BOOK).project
    add_examples(OWNER, project, [Example("bad soup", {"label": AnswerData(["food"])})])
    job = bench.job(table(["bad soup"]), project)
    assert (table_of(job)[0]["label"], cells(job)) == ("food", ["food: negative"])


@pytest.mark.outside
def test_learning_improves_sentiments_and_a_label_that_it_adds_has_one(bench):
    """The scripted model knows neither that soup is food nor that "awful" is negative."""
    made = [
        (f"{word} {thing} {number}", label, polarity)
        for number in range(16)
        for word, polarity in (("lovely", "positive"), ("awful", "negative"))
        for thing, label in (("soup", "food"), ("waiter", "staff"))
    ]
    texts = [text for text, _, _ in made]
    job = bench.job(table(texts), choice_of("food", "staff", sentiment=True, none="other"))
    for row, (_, label, polarity) in enumerate(made[:60], 2):
        record(job, row, [label], **{label: polarity})
    gains = {gain.question: gain for gain in bench.run(bench.reviews.rescore(job)).gains}
    gain = gains["label_sentiment"]
    assert (gain.before, gain.after, gain.helped) == (0.5, 1.0, True)
    due = [(label, polarity) for _, label, polarity in made[60:]]
    assert [(row["label"], row["label_sentiment"]) for row in table_of(job)[60:]] == due
    bench.run(unlearn(job))
    assert cells(job)[60:] == [""] * 4

    later = bench.job(table(texts[60:]), job.project)
    assert later.progress.rows_skipped
    assert [(row["label"], row["label_sentiment"]) for row in table_of(later)] == due
    lesson = bench.run(Teacher(job.project, bench.answerer).lesson())
    kept = lesson_from_bytes(lesson_to_bytes(lesson), lesson.codebook)
    assert (kept.of_sentiments["label"].weights == lesson.of_sentiments["label"].weights).all()


def test_the_routes_and_the_client(service):
    with seqgpt.connect(service.url) as client:
        answer = client.classify("I love it", ["sports", "business"], sentiment=True)
    assert answer.sentiments[answer.label].quote.text == "I love it"

    job = jobs.create(service, b"text\nI love it", labels="sports,business", sentiment=True).json()
    jobs.wait_for_state(service, job, "done")
    address = f"/v1/jobs/{job['id']}/review/2"
    for polarity, status in (("fine", 422), ("neutral", 204)):
        body = {"labels": ["sports"], "sentiments": {"sports": polarity}}
        assert service.http.put(address, json=body).status_code == status
    assert jobs.downloaded(service, job)[0]["label_sentiment"] == "neutral"
