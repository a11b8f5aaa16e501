import json

import pytest

import seqgpt
from seqgpt import Codebook
from seqgpt.codebook.questions import Choice, Translate, Values

YAML = """
version: 1
questions:
  - name: mood
    kind: choice
    labels: [no, 007, positive, negative]
    min_confidence: 0.25
    shortlist: false
  - {name: facts, kind: values, fields: [person, city], absent_threshold: null}
  - {name: norwegian, kind: translation, target: no}
"""
BOOK = Codebook(
    (
        Choice(
            ("no", "007", "positive", "negative"), min_confidence=0.25, shortlist=False, name="mood"
        ),
        Values(("person", "city"), name="facts"),
        Translate("no", name="norwegian"),
    )
)
CHOICE = {"name": "mood", "kind": "choice", "labels": ["a", "b"]}


def test_yaml_stays_what_was_typed_and_json_gives_the_same(tmp_path):
    (tmp_path / "a.yaml").write_text(YAML)
    (tmp_path / "a.json").write_text(json.dumps(BOOK.to_data()))
    assert Codebook.load(tmp_path / "a.yaml") == Codebook.load(tmp_path / "a.json") == BOOK


@pytest.mark.parametrize(
    ("data", "says"),
    [
        ([CHOICE], "has a list of `questions`"),
        ({"version": 2, "questions": [CHOICE]}, "has version 2"),
        ({"questions": [CHOICE], "other": 1}, "no key `other`"),
        ({"questions": [CHOICE | {"colour": "red"}]}, "Question mood: There is no key `colour`"),
        ({"questions": [CHOICE | {"kind": "poem"}]}, "Question mood: `kind` takes"),
        ({"questions": [{"kind": "values", "fields": ["a"]}]}, "Question 1: `name` is missing"),
        ({"questions": [CHOICE | {"labels": ["a"]}]}, "Question mood: Give at least two"),
        ({"questions": [CHOICE | {"labels": [1, 2]}]}, "Question mood: .* as a string"),
        (
            {"questions": [CHOICE | {"labels": 5}]},
            "Question mood: .* as a string",
        ),
        ({"questions": [CHOICE | {"multi_label": "maybe"}]}, "`multi_label` takes"),
        ({"questions": [CHOICE | {"min_confidence": 7}]}, "must be from 0 to 1"),
        ({"questions": [CHOICE | {"min_confidence": "[" * 5000}]}, "`min_confidence` takes"),
        ({"questions": [CHOICE, CHOICE]}, "a name of its own"),
        ({"questions": [CHOICE | {"name": f"q{n}"} for n in range(51)]}, "at most 50"),
    ],
)
def test_a_bad_codebook_names_the_question_the_key_and_the_cause(data, says):
    with pytest.raises(seqgpt.InvalidInputError, match=says):
        Codebook.from_data(data)


@pytest.mark.parametrize(
    ("text", "says"), [("a: &x [1]\nb: *x", "aliases"), ("a: [", "Cannot read")]
)
def test_bad_yaml_is_refused(tmp_path, text, says):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(seqgpt.InvalidInputError, match=says):
        Codebook.load(tmp_path / "a.yaml")


def test_answers_come_back_by_name_as_if_each_was_asked_alone(tiny):
    mood = Choice(("positive", "negative"), name="mood")
    book = Codebook((mood, Choice(("财经", "科技"), name="topic"), Values(("city",), name="facts")))
    first, blank, last = tiny.analyze(["Ship it to Oslo", " ", "股市今天大涨"], book)
    assert (first["facts"].values("city"), last["topic"].label) == (["Oslo"], "财经")
    assert first["facts"].confidence == first["facts"].spans[0].score
    assert first["mood"].scores == pytest.approx(
        tiny.classify("Ship it to Oslo", mood.labels).scores, abs=1e-4
    )
    assert [answer.answered for answer in blank.values()] == [False] * 3
    assert list(tiny.analyze("Never again", book)) == ["mood", "topic", "facts"]
    with pytest.raises(seqgpt.InvalidInputError, match="cannot translate"):
        tiny.analyze("Hello", BOOK)
