"""Learning and choosing rows, on made-up vectors."""

import numpy as np
import pytest
from scipy.special import expit, softmax

from seqgpt_webui.learning.learner import Learner, Texts
from seqgpt_webui.learning.picking import pick


def fit(rng, truth, scores, signal=0.0, checked=100, words=None):
    """The learner, and the texts that it has not seen. `truth` is [texts, labels]."""
    labels = truth.shape[1]
    vectors = signal * truth @ rng.normal(size=(labels, 64)) + rng.normal(size=(len(truth), 64))
    texts = words or [f"{n:x}" for n in rng.integers(2**40, size=len(truth))]
    known, rest = (Texts(texts[at], vectors[at]) for at in (slice(checked), slice(checked, None)))
    names = Texts([f"label {n}" for n in range(labels)], rng.normal(size=(labels, 64)))
    is_multi = bool((truth.sum(1) > 1).any())
    return Learner.fit(known, truth[:checked], names, scores[:checked], is_multi=is_multi), rest


def right(scores, truth):
    return (scores.argmax(1) == truth.argmax(1)).mean()


@pytest.mark.parametrize(("signal", "skill", "helps"), [(1.0, 0.3, True), (0.0, 3.0, False)])
def test_cross_validation_tells_whether_it_helps_and_whether_the_model_is_needed(
    signal, skill, helps
):
    rng = np.random.default_rng(0)
    truth = np.eye(3, dtype=bool)[rng.integers(3, size=400)]
    scores = softmax(skill * truth + rng.normal(size=(400, 3)), 1)
    learner, rest = fit(rng, truth, scores, signal)
    assert (learner.helps, learner.alone_share > 0.5) == (helps, helps)
    assert right(learner.predict(rest, scores[100:]), truth[100:]) > 0.9


def test_noise_is_seldom_taken_for_a_gain():
    rng, helped = np.random.default_rng(0), 0
    for _ in range(20):
        truth = np.eye(2, dtype=bool)[rng.integers(2, size=41)]
        helped += fit(rng, truth, softmax(2 * truth + rng.normal(size=(41, 2)), 1), 0, 40)[0].helps
    assert helped <= 2


@pytest.mark.parametrize("is_liked", [True, False], ids=["a model's liking", "a common label"])
def test_it_corrects_how_often_each_label_is_given(is_liked):
    rng = np.random.default_rng(0)
    count, chances = (40, None) if is_liked else (4, [0.85, 0.05, 0.05, 0.05])
    truth = np.eye(count, dtype=bool)[rng.choice(count, 1100, p=chances)]
    liking = 3 * truth + rng.uniform(0, 7, count) if is_liked else 0
    scores = softmax(truth + liking + rng.normal(size=truth.shape), 1)
    learner, rest = fit(rng, truth, scores)
    after = right(learner.predict(rest, scores[100:]), truth[100:])
    assert right(scores[100:], truth[100:]) < 0.6 < 0.8 < after


def test_it_learns_words_that_the_encoder_does_not_know():
    rng = np.random.default_rng(0)
    truth = np.eye(2, dtype=bool)[np.arange(200) % 2]
    words = [f"{['SKU-zorp', '型号甲乙'][n % 2]} {n}" for n in range(200)]
    learner, rest = fit(rng, truth, np.full((200, 2), 0.5), words=words)
    assert right(learner.predict(rest, None), truth[100:]) > 0.95


def test_several_labels_a_text():
    rng = np.random.default_rng(0)
    truth = rng.random((400, 3)) < 0.5
    truth[~truth.any(1), 0] = True
    scores = expit(truth + rng.normal(size=truth.shape))
    learner, rest = fit(rng, truth, scores, 1.5, checked=200)
    assert (
        learner.before
        < 0.5
        < 0.9
        < ((learner.predict(rest, scores[200:]) > 0.5) == truth[200:]).all(1).mean()
    )


def test_an_example_is_judged_as_if_it_had_not_been_seen():
    rng = np.random.default_rng(0)
    truth, vectors = np.eye(2, dtype=bool)[rng.integers(2, size=200)], rng.normal(size=(200, 64))
    known = Texts([f"{n:x}" for n in rng.integers(2**40, size=200)], vectors)
    names = Texts(["a", "b"], rng.normal(size=(2, 64)))
    learner = Learner.fit(known, truth, names, np.full((200, 2), 0.5), is_multi=False)
    assert right(learner.regression.opinions(known)[..., 1], truth) < 0.65


def clusters(rng, count, size):
    kinds = np.repeat(np.arange(count), size)
    return kinds, 2 * rng.normal(size=(count, 32))[kinds] + rng.normal(size=(len(kinds), 32))


def test_picked_rows_are_unlike_each_other_and_unlike_those_checked():
    kinds, vectors = clusters(np.random.default_rng(0), 4, 30)
    confidences = np.where(kinds == 0, 0.4, 0.7)  # the least sure are all of one kind
    chosen = pick(vectors, confidences, np.arange(120) == 119, 3)
    assert sorted(kinds[chosen]) == [0, 1, 2]
