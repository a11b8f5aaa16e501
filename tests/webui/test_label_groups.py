"""A label's group goes wherever a codebook goes, and changes no answer."""

from dataclasses import replace

import pytest

from seqgpt import Codebook, InvalidInputError
from seqgpt.codebook.answers import Classification
from seqgpt.codebook.questions import Choice, Values
from seqgpt.engine.cache import AnswerCache
from seqgpt_webui.learning.teacher import scores_source
from seqgpt_webui.pages.draft import Draft
from seqgpt_webui.store.job import store_progress
from seqgpt_webui.store.project import Project
from seqgpt_webui.store.rows import Rows
from seqgpt_webui.workspace.exchange import import_project, write_export
from seqgpt_webui.workspace.projects import SettingsChange, change_settings, set_label
from seqgpt_webui.workspace.runs import Run
from tests.support.store import OWNER, new_project, spec_of

BOOK = Codebook.from_text(
    """
questions:
  - name: label
    kind: choice
    labels:
      late: {definition: a parcel that came late, group: delivery}
      lost: {group: delivery}
      price: what it costs
""",
    "book.yaml",
)
GROUPS = {"late": "delivery", "lost": "delivery"}


def groups_in(codebook):
    return codebook.questions[0].group_of


def test_groups_survive_a_file_the_editor_and_an_exported_project(tmp_path):
    assert groups_in(BOOK) == GROUPS
    assert Codebook.from_data(BOOK.to_data()) == BOOK
    assert Draft.of(BOOK).codebook() == BOOK
    project = new_project(tmp_path, BOOK, "Shop")
    assert Project(project.folder).settings.codebook == BOOK
    write_export(project, tmp_path / "shop.json")
    assert import_project(tmp_path / "shop.json", tmp_path / "new", OWNER).settings.codebook == BOOK


def test_the_editor_has_the_column_only_where_it_is_wanted():
    (plain,) = Draft.of(BOOK.without_groups()).questions.values()
    (grouped,) = Draft.of(BOOK).questions.values()
    assert (plain.shows_groups, grouped.shows_groups) == (False, True)
    grouped.kind = Values.kind
    assert not grouped.shows_groups
    assert grouped.question("fields").fields == ("late", "lost", "price")


def test_a_field_has_no_group():
    with pytest.raises(InvalidInputError, match="group"):
        Values({"city": {"group": "place"}})


@pytest.mark.parametrize(
    ("label", "in_place_of", "groups"),
    [
        ("slow", "late", {"slow": "delivery", "lost": "delivery"}),
        ("price", "late", {"lost": "delivery"}),
        ("lost", "price", GROUPS),
        ("staff", None, GROUPS),
    ],
)
def test_renamed_merged_and_added_labels(tmp_path, label, in_place_of, groups):
    set_label(OWNER, project := new_project(tmp_path, BOOK), "label", label, in_place_of)
    assert groups_in(project.settings.codebook) == groups


def test_the_last_group_can_be_merged_away():
    book = Codebook((Choice({"a": {"group": "g"}, "b": "", "c": ""}),))
    assert book.with_label("label", "b", "a") == Codebook((Choice(("b", "c")),))


def test_a_changed_group_is_no_reason_to_run_or_learn_again(bench):
    job = bench.job("text\nIt came late\n", BOOK.without_groups())
    revision = job.project.current().revision
    change_settings(OWNER, job.project, SettingsChange(codebook=BOOK))
    assert groups_in(job.project.settings.codebook) == GROUPS
    assert not Rows(job).is_outdated
    assert job.project.current().revision == revision
    (question,) = BOOK.questions
    assert scores_source("model", question) == scores_source("model", question.without_groups())


def test_a_changed_group_is_answered_from_the_cache():
    (question,), cache, answer = BOOK.questions, AnswerCache(2), Classification(label="late")
    cache.put("ann", question.without_groups(), "It came late", answer)
    assert cache.get("ann", question, "It came late") == answer


def test_an_unfinished_run_goes_on_with_the_new_groups(bench):
    source, model = bench.file("text\nIt came late\n"), bench.run(bench.answerer.ready_model())
    run, plain = Run(bench.home, ""), spec_of(source, "a.csv", codebook=BOOK.without_groups())
    with run.job(source, plain, model) as first, first.connect() as database:
        store_progress(database, replace(first.progress, model_identity=model.identity))
    with run.job(source, spec_of(source, "a.csv", codebook=BOOK), model) as second:
        assert second.folder == first.folder
        assert groups_in(second.project.settings.codebook) == GROUPS
