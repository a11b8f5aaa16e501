"""Definitions, yes or no, none, types and records, and what several questions share."""

import pytest

import seqgpt
from seqgpt import Codebook, InvalidInputError
from seqgpt.codebook.questions import Choice, Records, Values, YesNo
from seqgpt.tasks import choice


def ask(model, text, question):
    return model.analyze(text, Codebook((question,)))[question.name]


def test_the_model_reads_the_definition_and_the_answer_carries_the_name(tiny):
    plain = tiny.classify("I love it", ["positive", "negative"])
    coded = tiny.classify("I love it", {"X1": "positive", "negative": ""})
    assert (coded.label, list(coded.scores.values())) == ("X1", list(plain.scores.values()))
    (span,) = tiny.extract("Ship it to Oslo", {"F7": {"definition": "city"}}).spans
    assert (span.field, span.text) == ("F7", "Oslo")


def test_a_type_limits_what_is_picked_and_gives_the_value(tiny):
    def found(text, kind, **settings):
        answer = ask(tiny, text, Values({"city": {"type": kind}}, 1.0, **settings))
        return [(span.text, span.value) for span in answer.spans], answer.warnings

    assert found("Ship it to Oslo", "number") == ([], [])
    assert found("Ship it to Oslo 12", "number") == ([("12", 12)], [])
    values, warnings = found("Ship it to 03/04/2021", "date")
    assert values == [("03/04/2021", None)]
    assert sum("more than one way" in warning for warning in warnings) == 1
    assert found("Ship it to 03/04/2021", "date", locale="en_GB")[0][0][1] == "2021-04-03"


def test_none_is_given_by_a_second_question_and_the_cut_moves_it(tiny):
    def label(cut):
        question = Choice({"P": "positive", "N": "negative"}, none="other", none_below=cut)
        answer = ask(tiny, "I love it", question)
        assert list(answer.scores) == ["P", "N"]
        return answer.labels

    assert (label(0), label(1)) == (["P"], ["other"])


def test_no_label_is_forced_where_several_may_apply(tiny):
    def labels(text, **settings):
        answer = ask(tiny, text, Choice(("sports", "business"), multi_label=True, **settings))
        assert not answer.warnings
        return answer.label, answer.labels

    assert labels("She scored two goals") == ("sports", ["sports"])
    assert labels("The soup was cold") == (None, [])
    assert labels("The soup was cold", none="other") == ("other", ["other"])
    assert labels("She scored two goals", none="other") == ("sports", ["sports"])


@pytest.mark.parametrize("decoding", ["fast", "reference"])
def test_a_field_with_one_has_one_span(tiny_folder, decoding):
    text = "Omar met Maria in Oslo at 13:30."
    with seqgpt.load(tiny_folder, device="cpu", threads=1, decoding=decoding) as model:
        assert model.extract(text, ["person", "city"]).values("person") == ["Omar", "Maria"]
        answer = model.extract(text, {"person": {"one": True}, "city": {}})
    assert [span.field for span in answer.spans] == ["person", "city"]


def test_questions_share_a_texts_tokens_and_answer_as_they_do_alone(tiny_folder):
    text = "Nothing happened today. " * 30 + "The parcel went to Nairobi."
    questions = (
        Choice(("positive", "negative")),
        Choice(("sports", "business"), ask="What is it about?", name="topic"),
        YesNo(ask="Was it sent?", name="sent"),
        Values(("city",)),
        Values(("person",), name="people"),
    )

    def run(*asked):
        with seqgpt.load(tiny_folder, device="cpu", threads=1) as model:
            before = model._engine.load().pass_tokens
            answers = [model.analyze(text, Codebook(own)) for own in asked]
            tokens = model._engine.load().pass_tokens - before
        return {name: a for own in answers for name, a in own.items()}, tokens

    (shared, few), (alone, many) = run(questions), run(*zip(questions))
    assert few < many / 2
    assert set(shared["sent"].scores) == {"yes", "no"}
    for name, answer in alone.items():
        assert shared[name].confidence == pytest.approx(answer.confidence, abs=1e-3)
    assert shared["fields"].values("city") == ["Nairobi"]


def test_a_fault_in_a_shared_pass_costs_one_text(tiny, monkeypatch):
    weigh = choice._weigh_one

    def failing(reader, text, labels):
        scores = yield from weigh(reader, text, labels)
        assert "bad" not in text
        return scores

    monkeypatch.setattr(choice, "_weigh_one", failing)
    book = Codebook((Choice(("yes", "never")), Values(("city",))))
    bad, good = tiny.analyze(["bad", "Send it to Lima"], book)
    assert [a.answered for a in (*bad.values(), *good.values())] == [False, False, True, True]


@pytest.mark.parametrize(
    ("text", "fields", "expected"),
    [
        (
            "Omar lives in Oslo and Maria lives in Paris.",
            ("person", "city"),
            [["Omar", "Oslo"], ["Maria", "Paris"]],
        ),
        (
            "Omar lives in Paris and Maria lives in Oslo.",
            ("person", "city"),
            [["Omar", "Paris"], ["Maria", "Oslo"]],
        ),
        ("Maria flew to Lisbon.", ("Travel event", "city"), [["flew", "Lisbon"]]),
    ],
)
def test_each_value_of_the_first_field_begins_a_record(tiny, text, fields, expected):
    records = ask(tiny, text, Records(fields)).records
    assert [[record[field].text for field in fields] for record in records] == expected


def test_yes_or_no_none_and_a_relation_in_the_makers_forms(tiny):
    def labels(question, *texts):
        return [ask(tiny, text, question).label for text in texts]

    assert labels(YesNo(ask="Is it positive?"), "I love it", "Never again") == ["yes", "no"]
    topic = Choice(("sports", "business"), none="other", none_below=0.4)
    assert labels(topic, "The team won the final", "The soup was cold") == ["sports", "other"]
    relation = Choice(("home", "visit"), ask="How is Tom related to Oslo?")
    assert labels(relation, "Tom lives in Oslo.", "Tom flew to Oslo.") == ["home", "visit"]


@pytest.mark.outside
def test_on_the_fallback_records_several_values_yes_or_no_and_none():
    with seqgpt.load("google/flan-t5-base", device="cpu") as model:
        text = "Nadia lives in Porto and Omar lives in Lima."
        records = ask(model, text, Records(("person", "city"))).records
        assert [[span.text for span in record.values()] for record in records] == [
            ["Nadia", "Porto"],
            ["Omar", "Lima"],
        ]
        found = model.extract("They toured Spain, Portugal and Morocco.", "country")
        assert found.values("country") == ["Spain", "Portugal", "Morocco"]
        refund = YesNo(ask="Does the customer want their money back?")
        texts = ("The kettle leaks. Please refund me.", "Thanks, the kettle works well.")
        assert [ask(model, text, refund).label for text in texts] == ["yes", "no"]
        topic = Choice(("sports", "cooking"), none="other")
        texts = ("She scored two goals in the final.", "The bank raised its interest rates.")
        assert [ask(model, text, topic).label for text in texts] == ["sports", "other"]
        aspects = Choice(("room", "staff", "breakfast"), multi_label=True)
        texts = ("Our room was tiny.", "We were in town for a wedding.")
        assert [ask(model, text, aspects).labels for text in texts] == [["room"], []]

        # The encoder stands in, and takes each clause by itself.
        aspects = Choice(("房间", "早餐", "价格", "停车", "酒店"), multi_label=True)
        answer = ask(model, "这间客房很宽敞，早饭种类太少了，车位很难找。", aspects)
        assert set(answer.labels) == {"房间", "早餐", "停车"}

        prices = model.extract("The tickets cost $5, $7 and $9.", {"price": {"type": "money"}})
        assert [span.value for span in prices.spans] == [5, 7, 9]
        receipt = (
            "HOLM PHARMACY\nREG 55120-K\nDATE 28/02/2022\nPLASTERS 3.90\nASPIRIN 5.00\n"
            "TOTAL 8.90\nGST 6% 0.50\nPRINTED 28/02/2022 09:10"
        )
        fields = ("date", "due date", "total")
        found = model.extract(receipt, fields)
        assert list(map(found.values, fields)) == [["28/02/2022"], [], ["8.90"]]


@pytest.mark.parametrize(
    ("entry", "says"),
    [
        ({"kind": "yes_no"}, "`ask`"),
        ({"kind": "yes_no", "ask": "So?", "labels": ["a", "b"]}, "no key `labels`"),
        ({"kind": "choice", "labels": {"a": "same", "b": "same"}}, "both be read as “same”"),
        ({"kind": "choice", "labels": ["a", "b"], "none": "b"}, "leave it out"),
        ({"kind": "choice", "labels": {"a": {"type": "date"}, "b": ""}}, "no key `type`"),
        ({"kind": "values", "fields": {"a": {"type": "size"}}}, "text / number / money"),
        ({"kind": "values", "fields": {"a": {"one": "maybe"}}}, "true / false"),
        ({"kind": "choice", "labels": {"a": {"one": True}, "b": ""}}, "no key `one`"),
        ({"kind": "values", "fields": {"a": {"about": "x"}}}, "no key `about`"),
        ({"kind": "values", "fields": ["a"], "locale": "xx_nowhere"}, "no locale"),
        ({"kind": "records", "fields": ["a"]}, "two fields"),
    ],
)
def test_a_bad_question_is_named_with_its_cause(entry, says):
    with pytest.raises(InvalidInputError, match=f"Question q: .*{says}"):
        Codebook.from_data({"questions": [entry | {"name": "q"}]})
