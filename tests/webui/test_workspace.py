"""No change of labels, second reviewer, archive or deletion loses a person's answer."""

import json
import os
import shutil
import threading
import time
import zipfile
from contextlib import closing
from functools import partial

import numpy as np
import pytest

from seqgpt import Codebook, InvalidInputError
from seqgpt.codebook.questions import Choice, Records, Values
from seqgpt_webui.child import Child
from seqgpt_webui.errors import ConflictError, ForbiddenError, NotFoundError
from seqgpt_webui.files.documents import as_table
from seqgpt_webui.learning.lesson import Lesson, teach, teaching
from seqgpt_webui.learning.lesson_file import lesson_from_bytes, lesson_to_bytes
from seqgpt_webui.store import folders
from seqgpt_webui.store.answer_data import AnswerData
from seqgpt_webui.store.database import DamagedError
from seqgpt_webui.store.examples import Example, changing_examples
from seqgpt_webui.store.rows import Rows
from seqgpt_webui.store.search import View
from seqgpt_webui.store.spec import FileChoices
from seqgpt_webui.workspace import known_answers, reviews, sharing
from seqgpt_webui.workspace.answer_rules import CellEdit
from seqgpt_webui.workspace.examples import add_examples, delete_examples
from seqgpt_webui.workspace.exchange import write_export
from seqgpt_webui.workspace.known_answers import import_known, write_examples
from seqgpt_webui.workspace.projects import SettingsChange, change_settings, keep_answers, set_label
from seqgpt_webui.workspace.review import Review, edit_rows
from seqgpt_webui.workspace.visitors import Visitor
from tests.support.documents import write_pdf
from tests.support.store import COLLEAGUE, OWNER, examples_of
from tests.support.tables import advance, download
from tests.support.workspace import Bench, choice_of, review, table_of

MOODS, CITY = choice_of("positive", "negative"), Codebook((Values(("city",)),))
DAY_S = 86_400


def texts(count):
    return "\n".join(["text", *(f"I love it {n}" for n in range(count))])


def labels_of(project):
    return [example.answers["label"].labels for example in examples_of(project)]


@pytest.fixture
def project(bench):
    return bench.projects.create(OWNER, "Shop", MOODS)


def invite(project, visitor=COLLEAGUE, role="reviewer"):
    link = sharing.add_link(OWNER, project, role)
    sharing.join(visitor, project, link.secret)
    return link


def exported(bench, project):
    write_export(project, path := bench.file("", "a.json"))
    return path


def test_answers_whose_label_or_question_has_gone_are_exported_and_count_again(bench, project):
    job = bench.job(texts(20), project)
    for row in range(2, 22):
        review(job, row, "negative" if row > 5 else "positive")
    for codebook in (choice_of("positive", "unhappy"), CITY):
        change_settings(OWNER, project, SettingsChange(codebook=codebook))
        copy = bench.run(bench.projects.import_export(OWNER, exported(bench, project)))
        assert labels_of(copy) == [["positive"]] * 4 + [["negative"]] * 16
    change_settings(OWNER, copy, SettingsChange(codebook=MOODS, learns=False))
    assert bench.job(texts(20), copy).progress.rows_remembered == 20


def test_a_rename_during_reviews_leaves_no_answer_under_the_old_name(bench, project):
    job = bench.job(texts(30), project)
    begun = Review(job, OWNER)
    renaming = threading.Thread(target=set_label, args=(OWNER, project, "label", "bad", "negative"))
    for row in range(2, 31):
        if row == 10:
            renaming.start()
        review(job, row, "negative")
    renaming.join()
    begun.record(31, {"label": AnswerData(["negative"])})
    assert labels_of(project) == [["bad"]] * 30
    assert {row["label"] for row in table_of(job)} == {"bad"}


def test_an_import_keeps_the_labels_that_it_began_with(bench, project, monkeypatch):
    def swapped_meanwhile(*arguments, store=known_answers.store_examples):
        set_label(OWNER, project, "label", "bad", in_place_of="negative")
        set_label(OWNER, project, "label", "negative")
        store(*arguments)

    monkeypatch.setattr(known_answers, "store_examples", swapped_meanwhile)
    import_known(OWNER, project, bench.file("text,label\nNever again,negative\n"), FileChoices())
    assert labels_of(project) == [["bad"]]


def test_a_label_that_is_added_after_it_was_merged_away_is_a_new_one(bench, project):
    set_label(OWNER, project, "label", "angry")
    review(job := bench.job(texts(2), project), 2, "angry")
    set_label(OWNER, project, "label", "negative", in_place_of="angry")
    set_label(OWNER, project, "label", "angry")
    review(job, 3, "angry")
    assert [row["label"] for row in table_of(job)] == ["negative", "angry"]


def test_a_correction_stays_in_its_job_when_a_label_that_was_added_is_retired(bench, project):
    job = bench.job(texts(1), project)
    set_label(OWNER, project, "label", "mixed")
    review(job, 2, "mixed")
    change_settings(OWNER, project, SettingsChange(codebook=MOODS))
    later = bench.job(texts(1), project)
    assert [table_of(shown)[0]["label"] for shown in (job, later)] == ["mixed", "positive"]


def test_a_text_with_a_nul_keeps_its_correction_through_an_archive(bench, project):
    review(bench.job(bench.file('{"text": "I love\\u0000 it"}', "a.jsonl"), project), 1, "negative")
    copy = bench.run(bench.projects.import_archive(OWNER, bench.archived(project)))
    assert [example.text for example in examples_of(copy)] == ["I love\0 it"]
    assert table_of(*bench.projects.jobs_in(copy))[0]["label"] == "negative"


def test_a_child_stays_in_step_after_a_call_or_a_reply_that_cannot_be_unpickled(project):
    with closing(Child(2**30)) as child:
        child.call(partial(exec, "import builtins; builtins.kept = kept", {"kept": project}))
        shutil.rmtree(project.folder)
        for call in (partial(repr, project), partial(eval, "kept", {})):
            with pytest.raises(DamagedError):
                child.call(call)
            assert child.call(partial(abs, -2)) == 2


def test_a_row_whose_remembered_answer_is_deleted_has_failed_until_it_is_run_again(bench, project):
    add_examples(OWNER, project, [Example("I love it", {"label": AnswerData(["negative"])})])
    job = bench.job("text\nI love it\n", project)
    delete_examples(OWNER, project, {examples_of(project)[0].id: None})
    assert (bench.jobs.status(job).rows_failed, table_of(job)[0]["label"]) == (1, "")
    assert "has been deleted" in table_of(job)[0]["note"]
    bench.run(bench.jobs.retry(job))
    assert table_of(bench.finished(job))[0]["label"] == "positive"
    assert bench.jobs.status(job).rows_failed == 0


def test_json_lines_have_a_corrections_spans(bench):
    job = bench.job("text\nShip it to Oslo or Bergen\n", CITY)
    Review(job, OWNER).record(2, {"fields": AnswerData(values={"city": ["Bergen", "Rome"]})})
    spans = json.loads(download(job, "jsonl").read_text())["spans"]
    assert [(s["text"], s["start"], s["end"]) for s in spans] == [
        ("Rome", 0, 0),
        ("Bergen", 19, 25),
    ]


def test_an_answer_to_fewer_fields_leaves_the_others(bench):
    old = bench.job("text\nTom is in Oslo\n", CITY)
    both = Codebook((Values(("city", "person")),))
    change_settings(OWNER, old.project, SettingsChange(codebook=both))
    new = bench.job("text\nTom is in Oslo\n", old.project)
    Review(new, OWNER).record(2, {"fields": AnswerData(values={"person": ["Tom"]})})
    Review(old, OWNER).record(2, {"fields": AnswerData(values={"city": ["Oslo"]})})
    assert [(row["city"], row["person"]) for row in table_of(new)] == [("Oslo", "Tom")]


def test_a_value_typed_for_one_unread_document_is_that_documents_alone(bench, tmp_path):
    (folder := tmp_path / "scans").mkdir()
    for name, text in (("a.pdf", ""), ("b.pdf", ""), ("c.pdf", "Ship it to Oslo")):
        write_pdf(folder / name, text)
    with as_table([(folder, "scans")]) as (table, _):
        job = bench.job(table, CITY)
    edit_rows(OWNER, {job: {2: None}}, CellEdit("fields", "city", "Lima"))
    keep_answers(OWNER, job, "Scans")
    copy = bench.run(bench.projects.import_archive(OWNER, bench.archived(job.project)))
    again = bench.finished(bench.run(bench.jobs.run_again(OWNER, job)))
    for shown in (job, again, *bench.projects.jobs_in(copy)):
        assert [row["city"] for row in table_of(shown)] == ["", "Lima", "Oslo"]


def test_the_examples_own_table_is_imported_as_it_was(bench):
    codebook = Codebook(
        (
            Choice(("a; b", "=c"), multi_label=True),
            Choice(("x", "y"), name="city"),
            Values({"city": {}, "text": {}, "paid": {"type": "money"}}),
            Records(("person", "home")),
        )
    )
    answers = [
        {"label": AnswerData(["a; b", "=c"]), "city": AnswerData()},
        {"label": AnswerData(), "fields": AnswerData(values={"city": ["A; B", "C"]})},
        {"fields": AnswerData(values={"paid": ["-€1.250,50"], "text": ["a long piece of words"]})},
        {"fields": AnswerData(), "records": AnswerData(records=[{"person": "Tom"}])},
        {"label": AnswerData(["a; b"]), "records": AnswerData()},
    ]
    examples = [Example(f'=Text "{n}",\nmore', given) for n, given in enumerate(answers)]
    first, second = (bench.projects.create(OWNER, name, codebook) for name in "ab")
    add_examples(OWNER, first, examples)
    write_examples(first, View(), path := bench.file(""))
    assert import_known(OWNER, second, path, FileChoices()) == {"new": 5}
    assert {e.text: e.answers for e in examples_of(second)} == {e.text: e.answers for e in examples}
    add_examples(OWNER, second, [Example(examples[0].text, {"city": AnswerData(["x"])})])
    assert import_known(OWNER, second, path, FileChoices()) == {"replaced": 1, "same": 4}


def test_an_archive_has_all_but_the_members_and_links(bench, project):
    link = invite(project)
    job = bench.job(texts(3), project)
    review(job, 2, "negative", by=COLLEAGUE)
    order = [
        item.row.number for item in bench.run(bench.reviews.deal(Review(job, OWNER), "random", 3))
    ]
    stranger = Visitor.with_key("stranger")
    copy = bench.run(bench.projects.import_archive(stranger, bench.archived(project)))
    (copied,) = bench.projects.jobs_in(copy)
    assert (table_of(copied), copied.progress.created_at) == (
        table_of(job),
        job.progress.created_at,
    )
    assert examples_of(copy)[0].signatures["label"].name == COLLEAGUE.name
    dealt = bench.run(bench.reviews.deal(Review(copied, stranger), "random", 3))
    assert [item.row.number for item in dealt] == order
    assert (OWNER.role_in(copy), COLLEAGUE.role_in(copy)) == (None, None)
    with pytest.raises(NotFoundError):
        sharing.join(COLLEAGUE, copy, link.secret)


@pytest.mark.parametrize(
    ("member", "content", "says"),
    [
        ("archive.json", b'{"version": 2}', "newer release"),
        ("archive.json", b"[]", "cannot be read as a project's archive"),
        ("jobs/2/source", b"text\nAnother file\n", "row 2"),
        ("jobs/2/answers.jsonl", b"{}", "row Field required"),
    ],
)
def test_a_bad_archive_is_refused_and_leaves_nothing(bench, project, member, content, says):
    for count in (1, 2):
        bench.job(texts(count), project)
    with (
        zipfile.ZipFile(bench.archived(project)) as good,
        zipfile.ZipFile(bad := bench.file(""), "w") as archive,
    ):
        for name in good.namelist():
            archive.writestr(name, content if name == member else good.read(name))
    before = [*bench.home.glob("jobs/*"), *bench.home.glob("projects/*")]
    with pytest.raises(InvalidInputError, match=says):
        bench.run(bench.projects.import_archive(OWNER, bad))
    assert [*bench.home.glob("jobs/*"), *bench.home.glob("projects/*")] == before


@pytest.mark.parametrize("order", ["doubtful", "random"])
def test_two_reviewers_are_dealt_different_rows(bench, project, order, monkeypatch):
    invite(project)
    job = bench.job(texts(8), project)

    def hand(visitor):
        return {
            item.row.number
            for item in bench.run(bench.reviews.deal(Review(job, visitor), order, 5))
        }

    first, second = hand(OWNER), hand(COLLEAGUE)
    assert (len(first), first | second, first & second) == (5, set(range(2, 10)), set())
    assert hand(OWNER) == first
    monkeypatch.setattr(reviews, "HELD_S", 0)
    assert hand(COLLEAGUE) == first


def test_anothers_answer_is_changed_only_by_one_who_saw_it_and_comes_back(bench, project):
    invite(project)
    ours, theirs = bench.job(texts(1), project), bench.job(texts(2), project)
    (unseen,) = Rows(theirs).numbered([2])
    review(ours, 2, "negative")
    set_label(OWNER, project, "label", "bad", in_place_of="negative")
    for stamp in (None, unseen.stamp):
        with pytest.raises(ConflictError):
            review(theirs, 2, "positive", by=COLLEAGUE, stamp=stamp)
    review(theirs, 2, "positive", by=COLLEAGUE, stamp=Rows(theirs).numbered([2])[0].stamp)
    assert Review(ours, OWNER).last_checked() is None
    with pytest.raises(ConflictError, match="in the meantime"):
        Review(theirs, OWNER).take_back(2)
    Review(theirs, COLLEAGUE).take_back(2)
    with pytest.raises(ConflictError, match="not given in this job's review"):
        Review(theirs, COLLEAGUE).take_back(2)
    (example,) = examples_of(project)
    assert (example.answers["label"].labels, example.signatures["label"].name) == (
        ["bad"],
        OWNER.name,
    )


def test_a_reviewer_reviews_and_runs_files_and_no_more(bench, project):
    invite(project)
    ours, theirs = bench.job(texts(1), project), bench.job(texts(2), project, COLLEAGUE)
    review(ours, 2, "negative", by=COLLEAGUE)
    review(theirs, 3, "negative")
    for forbidden in (
        lambda: bench.run(bench.trash.delete(COLLEAGUE, project)),
        lambda: bench.run(bench.trash.delete(COLLEAGUE, ours)),
        lambda: bench.run(bench.jobs.change(COLLEAGUE, ours, "cancelled")),
        lambda: change_settings(COLLEAGUE, project, SettingsChange(name="Mine")),
        lambda: set_label(COLLEAGUE, project, "label", "bad", in_place_of="negative"),
        lambda: delete_examples(COLLEAGUE, project, {examples_of(project)[0].id: None}),
        lambda: Review(theirs, COLLEAGUE).take_back(3, Rows(theirs).numbered([3])[0].stamp),
        lambda: sharing.add_link(COLLEAGUE, project, "owner"),
        lambda: sharing.revoke(COLLEAGUE, project, None),
    ):
        with pytest.raises(ForbiddenError):
            forbidden()
    bench.run(bench.trash.delete(COLLEAGUE, theirs))
    assert bench.projects.jobs_in(project) == [ours]


def test_links_are_revoked_one_by_one_and_never_lock_the_maker_out(project):
    partner = Visitor.with_key("partner")
    first, second = invite(project), invite(project, partner, "owner")
    assert [v.role_in(project) for v in (COLLEAGUE, partner)] == ["reviewer", "owner"]
    sharing.revoke(partner, project, first.id)
    assert COLLEAGUE.role_in(project) is None
    sharing.join(COLLEAGUE, project, second.secret)
    sharing.revoke(partner, project, None)
    assert [v.role_in(project) for v in (OWNER, partner, COLLEAGUE)] == ["owner", "owner", None]
    (left,) = sharing.links_of(project.state)
    with pytest.raises(NotFoundError):
        sharing.join(COLLEAGUE, project, "")
    sharing.revoke(OWNER, project, left.id)
    assert (left.members, partner.role_in(project)) == ([partner.name], None)


def on_disk(bench, word):
    return [path for path in bench.home.glob("[jp]*/*/*") if word in path.read_bytes()]


def test_what_is_deleted_can_be_restored_for_a_week_and_then_is_gone(bench, project, monkeypatch):
    alone, kept = bench.job("text\nzebra\n", MOODS), bench.job("text\nyak\n", project)
    for job in (alone, kept):
        review(job, 2, "negative")
    for _ in range(2):
        for stored in (alone, project):
            bench.run(bench.trash.delete(OWNER, stored))
        bench.restart()
        assert (bench.jobs.of(OWNER), bench.projects.of(OWNER), bench.trash.of(COLLEAGUE)) == (
            [],
            [],
            [],
        )
        assert [(item.kind, item.name) for item in bench.trash.of(OWNER)] == [
            ("project", "Shop"),
            ("job", "a.csv"),
        ]
        with pytest.raises(NotFoundError):
            bench.run(bench.trash.restore(COLLEAGUE, project.id))
        alone, project = (bench.run(bench.trash.restore(OWNER, x.id)) for x in (alone, project))
        assert [table_of(job)[0]["label"] for job in bench.jobs.of(OWNER)] == ["negative"] * 2

    for stored in (alone, project):
        bench.run(bench.trash.delete(OWNER, stored))
    now = time.time()
    for days, is_there in ((6.9, True), (7.1, False)):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * DAY_S)
        bench.run(bench.trash.sweep())
        assert [bool(on_disk(bench, word)) for word in (b"zebra", b"yak")] == [is_there] * 2
    assert [*bench.home.glob("jobs/*"), *bench.home.glob("projects/*")] == []


def test_retention_counts_from_the_last_use(tiny, tmp_path, monkeypatch):
    with closing(Bench(tmp_path, tiny, retention_days=2)) as bench:
        used, idle = (bench.job(texts(count), MOODS) for count in (1, 2))
        later = time.time() + 3 * DAY_S
        os.utime(used.folder / "card.json", (0, 0))
        bench.jobs.use(OWNER, used.id)
        assert folders.last_used_at(used.folder) > used.progress.created_at
        os.utime(used.folder / "card.json", (later - DAY_S,) * 2)
        monkeypatch.setattr(time, "time", lambda: later)
        bench.run(bench.trash.sweep())
        assert (bench.jobs.of(OWNER), idle.project.folder.exists()) == ([used], False)


def test_one_project_never_waits_for_another(bench, project):
    job = bench.job(texts(1), MOODS)
    with changing_examples(project):
        review(job, 2, "negative")
        set_label(OWNER, job.project, "label", "bad", in_place_of="negative")
    assert labels_of(job.project) == [["bad"]]


def test_a_resumed_job_keeps_the_lesson_that_it_began_with(make, answerer):
    def teach_that(city):
        answers = {"fields": AnswerData(values={"city": [city]})}
        examples = [Example(f"Atlantis or Narnia {n}", answers) for n in range(100, 112)]
        add_examples(OWNER, job.project, examples)

    rows = (f"Atlantis or Narnia {n}" for n in range(8))
    job = make("\n".join(["text", *rows]), fields="city")
    teach_that("Atlantis")
    advance(job, answerer, chunks=1)
    teach_that("Narnia")
    assert job.progress.rows_done == 4
    found = [row["city"].split("; ") for row in table_of(advance(job, answerer))]
    assert {("Atlantis" in cities, "Narnia" in cities) for cities in found} == {(True, False)}


def test_a_lesson_gives_the_same_answers_after_it_was_kept():
    rng, (question,) = np.random.default_rng(0), MOODS.questions
    names = question.labels
    examples = [Example(f"text {n}", {"label": AnswerData([names[n % 2]])}) for n in range(80)]
    vectors = {e.text: rng.normal(size=8) + 4 * np.eye(8)[n % 2] for n, e in enumerate(examples)}
    vectors |= dict(zip(names, np.eye(8), strict=False))
    scores = {"label": rng.dirichlet([1, 1], len(teaching(question, examples)))}
    by_use = {(False, text): vector for text, vector in vectors.items()}
    lesson = teach(Lesson(MOODS, "encoder"), examples, by_use, scores)
    asked = (["text 1", "new", "other"], 4 * np.eye(8)[[1, 0, 1]])
    kept = lesson_from_bytes(lesson_to_bytes(lesson), MOODS)
    assert any(lesson.alone(*asked))
    assert kept.alone(*asked) == lesson.alone(*asked)


def test_no_key_stands_for_a_name():
    assert (
        len(
            {
                Visitor.named("ann").id,
                *(Visitor.with_key(k).id for k in ("ann", "\xffann", "\udcffann")),
            }
        )
        == 4
    )
