"""Metrics against values worked out by hand, and intervals against simulation."""

import json
import os
from bisect import bisect_left

import numpy as np
import pytest

from seqgpt.errors import InvalidInputError
from seqgpt_webui.cli.sidecars import read_sidecars
from seqgpt_webui.evaluation import metrics
from seqgpt_webui.evaluation.dataset import read_examples
from seqgpt_webui.evaluation.intervals import proportion, running_proportion
from seqgpt_webui.evaluation.known import known_places
from seqgpt_webui.evaluation.threshold import find_threshold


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


def looks(rng, confidences, is_right, target, most=400):
    """What somebody sees who looks again after every 20 random rows."""
    order = rng.permutation(len(confidences))
    for count in range(20, most + 1, 20):
        drawn, is_checked = order[:count], np.zeros(len(order), bool)
        is_checked[drawn] = True
        yield (
            count,
            find_threshold(confidences, is_checked, confidences[drawn], is_right[drawn], target),
        )


@pytest.mark.long
@pytest.mark.parametrize(
    "chance_of_right",
    [lambda c: 0.8 + 0 * c, lambda c: 0.89 + 0 * c, lambda c: c],
    ids=["80%", "just under", "calibrated"],
)
def test_a_false_accept_is_rare_also_for_somebody_who_keeps_looking(chance_of_right):
    rng, draws, false = np.random.default_rng(0), int(os.environ.get("DRAWS", 40)), 0
    confidences = rng.beta(5, 1.5, 3000)
    is_right = rng.random(3000) < chance_of_right(confidences)
    for _ in range(draws):
        false += any(
            found.reaches_target and is_right[confidences >= found.certainty].mean() < 0.9
            for _, found in looks(rng, confidences, is_right, 0.9)
        )
    print(f"false in {false} of {draws}")
    assert false <= 0.05 * draws


def test_a_running_bound_is_seldom_passed_and_an_exact_one_would_be():
    hits = (np.random.default_rng(0).random((2000, 300)) < 0.9).cumsum(1)

    def passed(bound):
        least = [
            bisect_left(range(n + 1), True, key=lambda k, n=n: bound(k, n).low > 0.9)
            for n in range(1, 301)
        ]
        return (hits >= least).any(1).mean()

    assert passed(lambda k, n: running_proportion(k, n, 0.025)) <= 0.025 < passed(proportion)


def test_a_good_model_is_accepted_after_about_as_many_rows_as_was_said():
    seen = dict(looks(np.random.default_rng(0), np.ones(1000), np.ones(1000, bool), 0.9, most=100))
    assert [count for count, found in seen.items() if found.reaches_target] == [80, 100]
    assert 60 < 20 + seen[20].more_rows == 60 + seen[60].more_rows <= 80
    assert (seen[100].accept, seen[100].review) == (900, 0)


def test_no_more_rows_are_asked_for_than_there_are():
    ((_, found),) = looks(np.random.default_rng(0), np.ones(30), np.ones(30, bool), 0.9, most=20)
    assert (found.reaches_target, found.more_rows) == (False, None)
    assert (
        find_threshold(np.ones(99), np.zeros(99, bool), np.ones(19), np.ones(19, bool), 0.9) is None
    )
