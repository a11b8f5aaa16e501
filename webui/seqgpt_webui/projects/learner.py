"""Combine the model's scores with a small classifier on sentence vectors.

Four opinions are weighed: the model's log-probabilities, how much it favours each label whatever
the text, each text's likeness to the labels' names, and a kernel ridge regression on the checked
rows. The four weights are fitted on what the regression says of each row when it has not seen it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import KFold
from sklearn.preprocessing import normalize

from seqgpt_webui.evaluation.intervals import Floats, Indexes

_FOLDS = 10
_RIDGE = 0.3
# Unrelated texts are still a little alike, so the regression can learn how common a label is.
_KERNEL_GAMMA = 1.0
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
    mean_scores: Floats  # [labels]: the mean of the model's scores
    names: Floats  # [labels, width]

    @classmethod
    def of(cls, vectors: Floats, scores: Floats, names: Floats) -> "Background":
        return cls(vectors.mean(0), scores.mean(0), normalize(names - names.mean(0)))

    def centred(self, vectors: Floats) -> Floats:
        return np.asarray(normalize(vectors - self.centre))

    def opinions(self, texts: Floats, scores: Floats, regressed: Floats) -> Floats:
        """[rows, labels, 4]"""
        logs = (np.log(each + _LEAST_PROBABILITY) for each in (scores, self.mean_scores))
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
        # The inverse gives every left-out prediction at once, which KernelRidge does not.
        inverse = np.linalg.inv(
            rbf_kernel(examples, gamma=_KERNEL_GAMMA) + _RIDGE * np.eye(len(examples))
        )
        regression = inverse @ targets
        held_out = targets - regression / np.diag(inverse)[:, None]
        opinions = background.opinions(texts, scores[used], held_out[: len(texts)])
        return cls(background, examples, regression, _fit_weights(opinions, truth[used]))

    def predict(self, vectors: Floats, scores: Floats) -> Floats:
        """[rows, labels]: probabilities."""
        texts = self.background.centred(vectors)
        regressed = rbf_kernel(texts, self.examples, _KERNEL_GAMMA) @ self.regression
        return np.asarray(
            softmax(self.background.opinions(texts, scores, regressed) @ self.weights, 1)
        )


def cross_validate(
    background: Background, vectors: Floats, scores: Floats, truth: Indexes
) -> Floats:
    """Each checked row's probabilities from a learner that has not seen it."""
    probabilities = np.zeros_like(scores)
    for seen, held in KFold(_FOLDS, shuffle=True, random_state=0).split(truth):
        learner = Learner.fit(background, vectors[seen], scores[seen], truth[seen])
        probabilities[held] = learner.predict(vectors[held], scores[held])
    return probabilities


def helps(before: Floats, after: Floats, truth: Indexes) -> bool:
    """Whether the rows put right outnumber those put wrong by more than chance would have it."""
    was_right, is_right = before.argmax(1) == truth, after.argmax(1) == truth
    gained, lost = int((is_right & ~was_right).sum()), int((was_right & ~is_right).sum())
    return gained - lost > max(1, (gained + lost) ** 0.5)


def _fit_weights(opinions: Floats, truth: Indexes) -> Floats:
    """The likeliest, under a prior."""

    def loss(weights: Floats) -> float:
        prior = _PRIOR_STRENGTH @ (weights - _PRIOR_WEIGHTS) ** 2 / 2
        return float(prior - log_softmax(opinions @ weights, 1)[range(len(truth)), truth].sum())

    return np.asarray(minimize(loss, _PRIOR_WEIGHTS, method="L-BFGS-B").x)
