"""Metrics against values worked out by hand, and intervals against simulation."""

import json

import numpy as np
import pytest

from seqgpt.errors import InvalidInputError
from seqgpt_webui.cli.sidecars import read_sidecars
from seqgpt_webui.evaluation import metrics
from seqgpt_webui.evaluation.dataset import read_examples
from seqgpt_webui.evaluation.intervals import proportion
from seqgpt_webui.evaluation.known import known_places
from seqgpt_webui.evaluation.threshold import find_threshold
from seqgpt_webui.projects.learner import Background, Learner, cross_validate, helps


@pytest.mark.parametrize(
    ("hits", "count", "low", "high"),
    [(0, 10, 0, 0.3085), (5, 10, 0.1871, 0.8129), (10, 10, 0.6915, 1)],
)
def test_exact_intervals(hits, count, low, high):
    estimate = proportion(hits, count)
    assert (estimate.low, estimate.high) == pytest.approx((low, high), abs=1e-4)


def test_label_report():
    report = metrics.label_report(list("aaab"), ["a", "a", "b", ""], [0.9, 0.9, 0.9, 0.3])
    assert report.accuracy.value == 0.5
    assert report.macro_f1.value == pytest.approx((0.8 + 0) / 2)
    assert report.calibration_error.value == pytest.approx((0.7 + 0.3) / 4)
    assert report.confusion == {"a": {"a": 2, "b": 1}, "b": {"": 1}}


def test_a_span_counts_only_when_it_is_exact():
    known = [{("city", 0, 4), ("name", 5, 9)}, {("city", 0, 4)}, set()]
    given = [{("city", 0, 4), ("name", 5, 8)}, {("name", 0, 4)}, {("city", 1, 2)}]
    report = metrics.span_report(known, given)
    assert (report.precision.value, report.recall.value, report.f1.value) == pytest.approx(
        (1 / 4, 1 / 3, 2 / 7)
    )
    assert metrics.f1_gain(known, given, known).value == pytest.approx(5 / 7)


def test_intervals_hold_at_the_edges():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(20):
        confidence = rng.uniform(0.5, 1, 100)
        given = np.where(rng.random(100) < confidence, "a", "b").tolist()
        covered += metrics.label_report(["a"] * 100, given, confidence).calibration_error.low == 0
    assert covered >= 17
    five = [{("city", 0, 4)}] * 5
    assert metrics.span_report(five, five).f1.low < 0.5


def test_known_values_of_one_field():
    assert known_places("Oslo; Rome", "Oslo, Oslo", ["city"], 1) == {
        ("city", 0, 4),
        ("city", 6, 10),
        ("city", -1, 0),
    }
    with pytest.raises(InvalidInputError, match="row 7"):
        known_places("Oslo", "Oslo", ["city", "name"], 7)


def test_a_set_is_read_with_the_files_beside_it(tmp_path):
    spans = [{"field": "city", "start": 0, "end": 4}, {"field": "song", "start": 0, "end": 2}]
    (path := tmp_path / "set.jsonl").write_text(json.dumps({"text": "Oslo", "spans": spans}))
    (tmp_path / "set.labels.json").write_text('["song", "city", "time"]')
    intents = {"fields_by_intent": {"Go": ["time", "city"]}, "intent_of_row": ["Go"]}
    (tmp_path / "set.intents.json").write_text(json.dumps(intents))
    _, (example,) = read_examples(path, {}, *read_sidecars(path))
    assert (example.question.fields, example.known) == (("city", "time"), {("city", 0, 4)})


@pytest.mark.parametrize("sample_size", [30, 150])
@pytest.mark.parametrize(
    "chance_of_right",
    [lambda c: c, lambda c: c**3, lambda c: 0.87 + 0 * c],
    ids=["calibrated", "overconfident", "flat"],
)
def test_the_thresholds_interval_holds_although_the_sample_chooses_it(chance_of_right, sample_size):
    rng = np.random.default_rng(0)
    certainties = rng.beta(5, 1.5, 5000)
    is_right = rng.random(5000) < chance_of_right(certainties)
    held = 0
    for _ in range(200):
        drawn = rng.choice(5000, sample_size, replace=False)
        found = find_threshold(certainties, certainties[drawn], is_right[drawn], target=0.9)
        accepted = certainties >= found.certainty
        assert (found.accept, found.review) == (accepted.sum(), (~accepted).sum())
        held += found.accuracy.low <= is_right[accepted].mean() <= found.accuracy.high
    print(f"held in {held} of 200")
    assert held >= 190


def test_a_small_sample_gives_no_threshold():
    assert find_threshold(np.ones(100), np.ones(19), np.ones(19, bool), 0.9) is None


@pytest.mark.parametrize(
    ("signal", "models_skill", "expected"), [(1.0, 0.3, True), (0.0, 3.0, False)]
)
def test_cross_validation_tells_whether_learning_helps(signal, models_skill, expected):
    rng = np.random.default_rng(0)
    truth, centres = rng.integers(3, size=400), rng.normal(size=(3, 32))
    vectors = signal * centres[truth] + rng.normal(size=(400, 32))
    odds = np.exp(models_skill * np.eye(3)[truth] + rng.normal(size=(400, 3)))
    scores = odds / odds.sum(1, keepdims=True)
    background = Background.of(vectors, scores, rng.normal(size=(3, 32)))
    examples = (background, vectors[:100], scores[:100], truth[:100])
    assert helps(scores[:100], cross_validate(*examples), truth[:100]) is expected
    rest = Learner.fit(*examples).predict(vectors[100:], scores[100:])
    assert (rest.argmax(1) == truth[100:]).mean() > 0.9


def learned_accuracy(rng, truth, logits, checked=100):
    """Before and after, on the unchecked rows, with vectors that say nothing of the label."""
    scores = np.exp(logits) / np.exp(logits).sum(1, keepdims=True)
    vectors = rng.normal(size=(len(truth), 384))
    background = Background.of(vectors, scores, rng.normal(size=(logits.shape[1], 384)))
    learner = Learner.fit(background, vectors[:checked], scores[:checked], truth[:checked])
    answers = (scores[checked:], learner.predict(vectors[checked:], scores[checked:]))
    return [(given.argmax(1) == truth[checked:]).mean() for given in answers]


@pytest.mark.parametrize("checked", [100, 2100])
def test_learning_undoes_a_models_liking_for_some_labels(checked):
    rng = np.random.default_rng(0)
    truth = rng.integers(40, size=checked + 1000)
    logits = 4 * np.eye(40)[truth] + rng.normal(size=(len(truth), 40)) + rng.uniform(0, 7, 40)
    before, after = learned_accuracy(rng, truth, logits, checked)
    assert before < 0.6 < 0.85 < after


def test_learning_finds_that_one_label_is_common():
    rng = np.random.default_rng(0)
    truth = rng.choice(4, 1100, p=[0.85, 0.05, 0.05, 0.05])
    before, after = learned_accuracy(rng, truth, np.eye(4)[truth] + rng.normal(size=(1100, 4)))
    assert before < 0.6 < 0.8 < after
