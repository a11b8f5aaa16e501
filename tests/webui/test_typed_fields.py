"""Types, `one` and answers with no label, from each door to the download and back."""

import json
from dataclasses import replace

import pytest

from seqgpt import Classification, Codebook, Extraction, InvalidInputError, MoneySpan, Span
from seqgpt.codebook.notation import as_listed, read_fields
from seqgpt.codebook.pasted import read_pasted
from seqgpt.codebook.questions import Choice, Values
from seqgpt.results import Results
from seqgpt.text.spans import spans_of
from seqgpt_webui.evaluation.dataset import read_examples
from seqgpt_webui.evaluation.known import Comparison, as_known
from seqgpt_webui.jobs.columns import Columns
from seqgpt_webui.learning.lesson import teaching
from seqgpt_webui.pages import fit
from seqgpt_webui.store.answer_data import AnswerData, as_answer
from seqgpt_webui.workspace.answer_rules import validated
from seqgpt_webui.workspace.known_answers import read_known
from tests.support.store import answers_of, spec_of
from tests.support.tables import advance, as_csv, csv_rows

TOTAL = Values({"total": {"type": "money", "one": True}})
ASPECTS = Choice(("food", "price"), multi_label=True)
# The tiny model knows the field `city`, and with this threshold takes whatever is offered.
PAID = {"fields": ["city [money, one]"], "absent_threshold": 1}


@pytest.mark.parametrize(
    "typed", ["total [money, one], shop", "total [ONE money]\nshop", "total【金额，单值】，shop"]
)
def test_a_type_is_written_in_brackets(typed):
    question = Values(as_listed(read_pasted(typed, of_fields=True)))
    assert question.field_types == {"total": "money", "shop": "text"}
    assert question.single_fields == {"total"}
    assert Values(read_fields([typed])) == question


@pytest.mark.parametrize("typed", ["total [mony, one]", "total (money, one)", "sent [dates], shop"])
def test_a_misspelt_type_is_refused(typed):
    with pytest.raises(InvalidInputError, match="is no type"):
        read_fields([typed])


def test_the_notes_of_a_download_are_about_the_corrected_values(make, answerer):
    job = make(
        as_csv([["text"], ["Ship it to $40"]]), **PAID | {"fields": read_fields(PAID["fields"])}
    )
    (answers,) = answers_of(advance(job, answerer))

    def note(*values):
        given = as_answer(
            job.spec.codebook.questions[0], "", AnswerData(values={"city": [*values]})
        )
        person = {"fields": given} if values else {}
        return Columns(job.spec).cells(replace(answers, person=person), "")[-1]

    assert "which currency" in note()
    assert note("40 USD") == ""
    assert "“about forty” is not understood" in note("about forty")


def test_other_brackets_are_part_of_the_name():
    assert read_fields(["size [cm], [date]"]) == ["size [cm]", "[date]"]
    assert read_fields(['["sent [dates]"]']) == ["sent [dates]"]


def test_money_has_a_column_for_its_currency(make, answerer):
    rows = [["text"], ["Ship it to -€40 mn"], ["Ship it to 12"], ["Ship it to 10多万"]]
    job = make(as_csv(rows), **PAID | {"fields": read_fields(PAID["fields"])})
    header, *found = csv_rows(advance(job, answerer))
    assert header[1:] == ["city", "city_currency", "note"]
    assert [row[1:3] for row in found] == [["-40000000", "EUR"], ["12", ""], ["10多万", ""]]
    assert "10多万" in found[2][3]


def test_a_frame_has_the_amount_and_its_currency(tiny):
    fields = {"city": {"type": "money"}}
    frame = tiny.extract(["Ship it to €40"], fields, absent_threshold=1).to_frame()
    assert (frame.city[0], frame.city_currency[0]) == ([40], ["EUR"])


def test_a_frame_has_the_fields_of_a_project_that_only_the_service_knows():
    spans = [Span("city", "Oslo", 0, 4, 1.0), MoneySpan("paid", "€4", 5, 7, 1.0, 4, "EUR")]
    frame = Results([{"facts": Extraction(spans=spans)}]).to_frame()
    assert frame.iloc[0].to_dict() == {
        "city": ["Oslo"],
        "paid": [4],
        "paid_currency": ["EUR"],
        "note": "",
    }


def test_the_command_and_the_route_take_types(service):
    text = "Ship it to €40 mn"
    done = service.run("extract", text, "--fields", *PAID["fields"], "--absent-threshold", 1)
    assert "= 40000000 EUR" in done.stdout
    fields = {"city": {"type": "money", "one": True}}
    reply = service.post("/v1/extract", text=text, fields=fields, absent_threshold=1).json()
    (span,) = reply["results"][0]["spans"]
    assert (span["text"], span["value"], span["currency"]) == ("€40 mn", 40_000_000, "EUR")


def test_a_person_gives_one_value_too():
    assert validated(TOTAL, AnswerData(values={"total": ["9", " 9"]})).values == {"total": ["9"]}
    with pytest.raises(InvalidInputError, match="one value"):
        validated(TOTAL, AnswerData(values={"total": ["9", "10"]}))


@pytest.mark.parametrize(("answered", "is_right"), [("RM 9.00", True), ("RM 10.00", False)])
def test_a_known_amount_is_met_by_its_whole_value_at_one_place(answered, is_right):
    text = "SOUP 9.00\nTOTAL RM 9.00\nCASH RM 10.00"
    known = as_known(text, [], {"total": ["9.00"]})
    case = Comparison.of(
        TOTAL, text, known, Extraction(spans=spans_of(text, {"total": [answered]}))
    )
    assert (case.known == case.given, len(case.known)) == (is_right, 1)


def test_known_labels_may_be_a_list_and_an_empty_one(tmp_path):
    rows = [
        {"text": "We came at noon.", "labels": []},
        {"text": "Dear soup", "labels": ["price", "food"]},
    ]
    (path := tmp_path / "set.jsonl").write_text("\n".join(map(json.dumps, rows)))
    names, examples = read_examples(path, {"multi_label": True})
    assert (list(names), [e.known for e in examples]) == (["food", "price"], ["", "food; price"])


def test_a_persons_no_label_comes_back_from_a_download_and_is_learnt_from(tmp_path):
    rows = [["text", "label", "source", "model_label"], ["not checked", "", "model", ""]]
    rows += [[f"visit {n}", "", "person", "food"] for n in range(10)]
    (path := tmp_path / "done.csv").write_text(as_csv(rows))
    spec = spec_of(path, path.name, codebook=Codebook((ASPECTS,)), column="text")
    examples = list(read_known(path, spec))
    assert [example.answers["label"].labels for example in examples] == [[]] * 10
    assert len(teaching(ASPECTS, examples)) == 10


def test_the_first_screen_checks_only_what_a_text_is_about():
    topic = Choice(("cooking", "other"))
    assert fit.with_check(topic, "No fit").none == "No fit"
    for question in (ASPECTS, Choice(("a", "b"), ask="Why?"), Choice(("a", "b"), none="c"), TOTAL):
        assert fit.with_check(question, "No fit") == question

    assert not fit.with_check(Choice(("good", "Neutral", "bad")), "No fit").none

    def shown(**scores):
        answer = Classification(label="No fit", labels=["No fit"], scores=scores)
        return fit.with_catch_all_kept(Choice(tuple(scores)), answer, "No fit").labels

    assert shown(cooking=0.9, other=0.1) == ["No fit"]
    assert shown(other=0.9, cooking=0.1) == ["other"]
