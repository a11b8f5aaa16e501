"""Hugging Face's zero-shot task, through its own client."""

import huggingface_hub
import pytest
from huggingface_hub.errors import HfHubHTTPError

from seqgpt.codebook.answers import Classification
from seqgpt.errors import InvalidInputError
from seqgpt_webui.api.hugging_face import ZeroShot, ZeroShotParameters

ROUTE = "/hf/zero-shot-classification"
TEXT, LABELS = "I love it", ["negative", "positive"]


@pytest.fixture
def classify(service):
    def scores(labels, text=TEXT, headers=None, **parameters):
        client = huggingface_hub.InferenceClient(service.url + ROUTE, token="none", headers=headers)
        found = client.zero_shot_classification(text, labels, **parameters)
        assert [x.score for x in found] == sorted((x.score for x in found), reverse=True)
        return {x.label: x.score for x in found}

    return scores


def our_scores(service, **question):
    codebook = {"version": 1, "questions": [{"name": "it", **question}]}
    (result,) = service.post("/v1/analyze", text=TEXT, codebook=codebook).json()["results"]
    return result["answers"]["it"]["scores"]


def test_labels_come_back_as_they_were_sent_and_add_up_to_one(classify):
    scores = classify(["negative ", " positive"])
    assert list(scores) == [" positive", "negative "]
    assert sum(scores.values()) == pytest.approx(1)


def test_the_model_reads_the_template_in_each_labels_place(classify, service):
    scores = classify(LABELS, hypothesis_template="It is {}.")
    defined = {label: f"It is {label}." for label in LABELS}
    assert scores == pytest.approx(our_scores(service, kind="choice", labels=defined), abs=1e-4)
    assert scores != pytest.approx(classify(LABELS), abs=1e-4)


@pytest.mark.parametrize("multi_label", [False, True])
def test_one_label_gets_the_probability_that_it_applies(classify, service, multi_label):
    scores = classify(["good"], hypothesis_template="It is {}.", multi_label=multi_label)
    yes = our_scores(service, kind="yes_no", ask="It is good.")["yes"]
    assert scores == pytest.approx({"good": yes}, abs=1e-4)
    assert 0 < classify(["good"], multi_label=multi_label)["good"] < 1


def test_several_labels_may_apply():
    parameters = ZeroShotParameters(candidate_labels=LABELS, multi_label=True)
    assert ZeroShot.of(parameters).question.multi_label


@pytest.mark.parametrize(
    ("template", "read"), [("{0}!", "a{}!"), ("{{x}} {}", "{x} a{}"), ("It\nis {}", "It is a{}")]
)
def test_a_template_is_filled_as_python_would(template, read):
    parameters = ZeroShotParameters(candidate_labels=["a{}", "b"], hypothesis_template=template)
    assert ZeroShot.of(parameters).question.wording["a{}"] == read


@pytest.mark.parametrize("template", ["", "No gap", "{", "{} {}", "{x}", "{0.upper}", "{:>999}"])
def test_a_template_has_one_plain_gap(template):
    with pytest.raises(InvalidInputError, match="hypothesis_template needs"):
        ZeroShot.of(ZeroShotParameters(candidate_labels=LABELS, hypothesis_template=template))


def test_scores_that_are_unknown_are_not_made_up():
    task = ZeroShot.of(ZeroShotParameters(candidate_labels=LABELS))
    with pytest.raises(InvalidInputError, match="no scores"):
        task.scores(Classification(label="positive", labels=["positive"]))


@pytest.mark.parametrize(
    ("sent", "status", "kind", "beginning"),
    [
        ({"labels": []}, 422, "invalid_request", "candidate_labels needs"),
        ({"labels": [1, 2]}, 422, "invalid_request", "parameters.candidate_labels.0: "),
        ({"labels": LABELS, "hypothesis_template": "x" * 200 + "{}"}, 413, "too_large", ""),
        ({"labels": LABELS, "headers": {"Origin": "null"}}, 403, "forbidden", "Requests from"),
    ],
)
def test_the_client_can_read_an_errors_message(classify, sent, status, kind, beginning):
    with pytest.raises(HfHubHTTPError) as caught:
        classify(**sent)
    response, message = caught.value.response, caught.value.server_message
    assert message.startswith(beginning)
    assert response.status_code == status
    assert response.json() == {"error": message, "error_type": kind}
