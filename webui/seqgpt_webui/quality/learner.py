"""Combine the model's scores with a small classifier on sentence vectors. Pure numpy.

Four opinions are weighed: the model's log-probabilities, how much it favours each label whatever
the text, each text's likeness to the labels' names, and a kernel ridge regression on the checked
rows. The four weights are fitted on what the regression says of each row when it has not seen it.
"""

from dataclasses import dataclass

import numpy as np

from seqgpt_webui.quality.intervals import Floats, Indexes

MIN_EXAMPLES = 10
_FOLDS = 10
_RIDGE = 0.3
# Unrelated texts are still a little alike, so the regression can learn how common a label is.
_KERNEL_SHARPNESS = 2.0
# The regression takes time with the cube of its examples.
_MAX_EXAMPLES = 2_000
_LEAST_PROBABILITY = 1e-4
# With few examples the weights stay close to "trust the model alone".
_PRIOR_WEIGHTS = np.array([1.0, 0.0, 0.0, 0.0])
_PRIOR_STRENGTH = np.array([4.0, 4.0, 0.05, 0.05])


@dataclass(frozen=True)
class Background:
    """What is known of a job before any row is checked."""

    centre: Floats  # [width]: the mean vector of its texts
    habit: Floats  # [labels]: the mean of the model's scores
    names: Floats  # [labels, width]

    @classmethod
    def of(cls, vectors: Floats, scores: Floats, names: Floats) -> "Background":
        return cls(vectors.mean(0), scores.mean(0), _unit(names - names.mean(0)))

    def centred(self, vectors: Floats) -> Floats:
        return _unit(vectors - self.centre)

    def opinions(self, texts: Floats, scores: Floats, regressed: Floats) -> Floats:
        """[rows, labels, 4]"""
        logs = (np.log(each + _LEAST_PROBABILITY) for each in (scores, self.habit))
        return np.stack(np.broadcast_arrays(*logs, texts @ self.names.T, regressed), axis=-1)


@dataclass(frozen=True)
class Learner:
    background: Background
    examples: Floats  # [examples, width]
    regression: Floats  # [examples, labels]
    weights: Floats  # [4]

    @classmethod
    def fit(
        cls, background: Background, vectors: Floats, scores: Floats, truth: Indexes
    ) -> "Learner":
        used = np.random.default_rng(0).permutation(len(truth))[:_MAX_EXAMPLES]
        texts, count = background.centred(vectors[used]), len(background.names)
        # Each name is one more example of its label, which covers labels that no checked row has.
        examples = np.vstack([texts, background.names])
        targets = np.eye(count)[[*truth[used], *range(count)]] - 1 / count
        inverse = np.linalg.inv(_kernel(examples, examples) + _RIDGE * np.eye(len(examples)))
        regression = inverse @ targets
        held_out = targets - regression / np.diag(inverse)[:, None]
        opinions = background.opinions(texts, scores[used], held_out[: len(texts)])
        return cls(background, examples, regression, _fit_weights(opinions, truth[used]))

    def predict(self, vectors: Floats, scores: Floats) -> Floats:
        """[rows, labels]: probabilities."""
        texts = self.background.centred(vectors)
        regressed = _kernel(texts, self.examples) @ self.regression
        return _softmax(self.background.opinions(texts, scores, regressed) @ self.weights)


def cross_validate(
    background: Background, vectors: Floats, scores: Floats, truth: Indexes
) -> Floats:
    """Each checked row's probabilities from a learner that has not seen it."""
    folds = np.random.default_rng(0).permutation(len(truth)) % _FOLDS
    probabilities = np.zeros_like(scores)
    for held in (folds == fold for fold in range(_FOLDS)):
        learner = Learner.fit(background, vectors[~held], scores[~held], truth[~held])
        probabilities[held] = learner.predict(vectors[held], scores[held])
    return probabilities


def helps(before: Floats, after: Floats, truth: Indexes) -> bool:
    """Whether the rows put right outnumber those put wrong by more than chance would have it."""
    was_right, is_right = before.argmax(1) == truth, after.argmax(1) == truth
    gained, lost = int((is_right & ~was_right).sum()), int((was_right & ~is_right).sum())
    return gained - lost > max(1, (gained + lost) ** 0.5)


def _kernel(first: Floats, second: Floats) -> Floats:
    """A Gaussian one, for unit vectors."""
    return np.exp(_KERNEL_SHARPNESS * (first @ second.T - 1))


def _fit_weights(opinions: Floats, truth: Indexes) -> Floats:
    """Newton's method on the log-likelihood, with a step that is halved until it helps."""
    rows = np.arange(len(truth))

    def loss(weights: Floats) -> float:
        prior = _PRIOR_STRENGTH @ (weights - _PRIOR_WEIGHTS) ** 2 / 2
        return float(prior - np.log(_softmax(opinions @ weights)[rows, truth] + 1e-300).sum())

    weights = _PRIOR_WEIGHTS
    for _ in range(20):
        probabilities = _softmax(opinions @ weights)
        spread = opinions - np.einsum("nk,nkf->nf", probabilities, opinions)[:, None]
        slope = _PRIOR_STRENGTH * (weights - _PRIOR_WEIGHTS) - spread[rows, truth].sum(0)
        curve = np.einsum("nk,nkf,nkg->fg", probabilities, spread, spread) + np.diag(
            _PRIOR_STRENGTH
        )
        step = np.linalg.solve(curve, slope)
        if np.abs(step).max() < 1e-3:
            break
        weights = min((weights - step / 2**halved for halved in range(8)), key=loss)
    return weights


def _softmax(logits: Floats) -> Floats:
    weights = np.exp(logits - logits.max(1, keepdims=True))
    result: Floats = weights / weights.sum(1, keepdims=True)
    return result


def _unit(vectors: Floats) -> Floats:
    result: Floats = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)
    return result
