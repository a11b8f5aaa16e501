"""What the editor and the card of Check make of their boxes."""

import pytest

from seqgpt import InvalidInputError
from seqgpt.codebook.questions import KINDS, Choice, Generate, Records, Values, settings_of
from seqgpt_webui.pages.draft import Draft, EntryDraft, QuestionDraft
from seqgpt_webui.pages.page import PHRASES
from seqgpt_webui.pages.steps.card import Boxes
from seqgpt_webui.pages.steps.changes import changes_to
from seqgpt_webui.store.answer_data import AnswerData
from seqgpt_webui.store.rows import Rows
from seqgpt_webui.workspace.answer_rules import CellEdit
from seqgpt_webui.workspace.projects import Rename, SettingsChange, change_settings
from seqgpt_webui.workspace.review import Review, edit_rows
from seqgpt_webui.workspace.sharing import add_link, join
from seqgpt_webui.workspace.visitors import Visitor
from tests.support.store import COLLEAGUE, OWNER
from tests.support.workspace import choice_of, review, table_of


def renamed(project, *names):
    """The draft of its codebook with these names in the table, and what saving it would do."""
    draft = Draft.of(project.settings.codebook, project.settings.stamp)
    (question,) = draft.questions.values()
    for row, name in zip(question.entries.values(), names, strict=True):
        row.name = name
    return draft.codebook(), changes_to(project.current(), draft, draft.codebook())


def test_every_setting_has_its_words():
    names = {
        f"SETTING_{setting.name.upper()}" for setting in settings_of(*KINDS.values(), Generate)
    }
    assert names - PHRASES.keys() == set()


def test_an_empty_question_is_left_out_and_takes_no_name():
    draft = Draft.blank("choice", "choice", "choice", "values")
    draft.questions["k1"].typed, draft.questions["k2"].typed = "a, b", "c = see, d"
    with pytest.raises(InvalidInputError, match=r"Question label_2: .*two"):
        draft.codebook()
    draft.questions["k2"].typed = "c, d"
    assert [question.name for question in draft.codebook().questions] == ["label", "label_2"]


@pytest.mark.parametrize("rows", [[("a", ""), ("a", "x")], [("a", ""), ("b", ""), ("", "x")]])
def test_a_doubled_or_nameless_row_is_refused(rows):
    entries = {f"k{n}": EntryDraft(name=a, definition=b) for n, (a, b) in enumerate(rows)}
    with pytest.raises(InvalidInputError, match="blank, or is given twice"):
        QuestionDraft(entries=entries).question("label")


def test_a_pasted_name_that_is_in_the_table_adds_to_its_row():
    row = EntryDraft(name="Total", type="money", one=True)
    draft = QuestionDraft(kind="values", entries={"k0": row}, typed="total = the sum")
    assert draft.question("fields") == Values(
        {"Total": {"definition": "the sum", "type": "money", "one": True}}
    )


def test_a_setting_of_another_kind_is_left_behind():
    draft = QuestionDraft(kind="yes_no", typed="a, b", settings={"ask": "Is it?", "none": "x"})
    assert draft.question("q").outcomes == ("yes", "no")
    assert QuestionDraft(typed="a, b", settings={"min_confidence": ".5"}).question("label") == (
        Choice(("a", "b"), min_confidence=0.5)
    )


def test_a_chain_of_renames_keeps_each_labels_answers(bench):
    job = bench.job("text\nI love it\nNever again\n", choice_of("a", "b", "c"))
    review(job, 2, "a")
    review(job, 3, "b")
    codebook, changes = renamed(job.project, "b", "x", "c")
    assert (len(changes.renames), changes.merges, changes.dropped) == (2, [], [])
    change_settings(OWNER, job.project, SettingsChange(codebook=codebook, renames=changes.renames))
    assert [row["label"] for row in table_of(job)] == ["b", "x"]
    assert not Rows(job).is_outdated

    codebook, changes = renamed(job.project, "x", "b", "c")
    with pytest.raises(InvalidInputError, match="swaps its name"):
        change_settings(
            OWNER, job.project, SettingsChange(codebook=codebook, renames=changes.renames)
        )
    assert [row["label"] for row in table_of(job)] == ["b", "x"]


def test_a_name_that_is_or_was_anothers_is_a_merge(bench):
    job = bench.job("text\nI love it\n", choice_of("a", "b", "c", "d"))
    assert renamed(job.project, "a", "a", "c", "d")[1].merges == [Rename("label", "b", "a")]
    assert renamed(job.project, "x", "x", "c", "d")[1].merges == [Rename("label", "b", "x")]
    codebook, changes = renamed(job.project, "a", "b", "c", "")
    assert changes.dropped == ["d"]
    change_settings(OWNER, job.project, SettingsChange(codebook=codebook))
    assert Rows(job).is_outdated
    assert renamed(job.project, "a", "b", "d")[1].merges == [Rename("label", "c", "d")]


def test_undo_takes_back_ones_own_answers_whatever_others_gave_the_row(bench):
    asked = Draft(questions={"k0": QuestionDraft(typed="a, b"), "k1": QuestionDraft(typed="c, d")})
    job = bench.job("text\nI love it\n", asked.codebook())
    join(COLLEAGUE, job.project, add_link(OWNER, job.project, "reviewer").secret)
    edit_rows(OWNER, {job: {2: None}}, CellEdit("label", "", "b"))
    edit_rows(COLLEAGUE, {job: {2: None}}, CellEdit("label_2", "", "d"))
    assert Review(job, COLLEAGUE).undo(2) == {"label_2": AnswerData(["d"])}
    assert Review(job, COLLEAGUE).undo(2) == {}
    assert Rows(job).numbered([2])[0].answers.person.keys() == {"label"}


@pytest.mark.parametrize(
    ("before", "selected", "after"),
    [
        ([], "Oslo", ["Oslo"]),
        (["Lima"], "Oslo", ["Oslo"]),
        (["York", "Lima"], "New York", ["New York", "Lima"]),
        (["York", "Lima"], "Oslo", ["York", "Lima", "Oslo"]),
    ],
)
def test_a_selection_corrects_the_value_that_it_means(before, selected, after):
    question = Values(("city",))
    boxes = Boxes.of(question, AnswerData(values={"city": before}))
    boxes.put(question, 0, selected, None)
    assert boxes.data(question).values == {"city": after}


def test_records_stay_in_line_as_they_come_and_go():
    question = Records(("person", "city"))
    boxes = Boxes.of(question, AnswerData(records=[{"person": "Tom"}, {"person": "Omar"}]))
    boxes.put(question, 1, "Oslo", boxes.add(question, 0))
    boxes.put(question, 1, "Lima", 1)
    boxes.remove(question, 0, 0)
    assert boxes.data(question).records == [{"person": "Omar", "city": "Lima"}, {"city": "Oslo"}]


def test_a_chosen_name_cannot_pass_for_anothers():
    ann, other = Visitor.with_key("a", " Ann\n"), Visitor.with_key("b", "Ann")
    assert (ann.chosen_name, other.chosen_name, OWNER.chosen_name) == ("Ann", "Ann", "")
    assert ann.name != other.name
    assert ann.id == Visitor.with_key("a").id
