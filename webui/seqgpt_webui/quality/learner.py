"""Combine the model's scores with a small classifier on sentence vectors. Pure numpy.

Three opinions are weighed: the model's log-probabilities, each text's likeness to the labels'
names, and a ridge regression on the checked rows. Their three weights are fitted on what the
regression says of each row when it has not seen that row.
"""

from dataclasses import dataclass

import numpy as np

from seqgpt_webui.quality.intervals import Floats, Indexes

MIN_EXAMPLES = 10
_FOLDS = 10
_RIDGE = 1.0
_LEAST_PROBABILITY = 1e-4
# With few examples the weights stay close to "trust the model alone".
_PRIOR_WEIGHTS = np.array([1.0, 0.0, 0.0])
_PRIOR_STRENGTH = np.array([4.0, 0.05, 0.05])


@dataclass(frozen=True)
class Learner:
    centre: Floats  # [width]
    names: Floats  # [labels, width]
    regression: Floats  # [width, labels]
    weights: Floats  # [3]

    @classmethod
    def fit(
        cls, centre: Floats, names: Floats, vectors: Floats, scores: Floats, truth: Indexes
    ) -> "Learner":
        """`centre` is the mean vector of the job's texts, and `names` has each label's vector."""
        names, texts = _unit(names - names.mean(0)), _unit(vectors - centre)
        # Each name is one more example of its label, which covers labels that no checked row has.
        inputs = np.vstack([texts, names])
        targets = np.eye(len(names))[[*truth, *range(len(names))]] - 1 / len(names)
        solver = np.linalg.solve(inputs.T @ inputs + _RIDGE * np.eye(inputs.shape[1]), inputs.T)
        regression = solver @ targets
        leverage = np.einsum("nd,dn->n", inputs, solver)[:, None]
        held_out = ((inputs @ regression - leverage * targets) / (1 - leverage))[: len(texts)]
        return cls(
            centre,
            names,
            regression,
            _fit_weights(_opinions(scores, texts @ names.T, held_out), truth),
        )

    def predict(self, vectors: Floats, scores: Floats) -> Floats:
        """[rows, labels]: probabilities."""
        texts = _unit(vectors - self.centre)
        return _softmax(
            _opinions(scores, texts @ self.names.T, texts @ self.regression) @ self.weights
        )


def cross_validate(
    centre: Floats, names: Floats, vectors: Floats, scores: Floats, truth: Indexes
) -> Floats:
    """Each checked row's probabilities from a learner that has not seen it."""
    folds = np.random.default_rng(0).permutation(len(truth)) % _FOLDS
    probabilities = np.zeros_like(scores)
    for held in (folds == fold for fold in range(_FOLDS)):
        learner = Learner.fit(centre, names, vectors[~held], scores[~held], truth[~held])
        probabilities[held] = learner.predict(vectors[held], scores[held])
    return probabilities


def helps(before: Floats, after: Floats, truth: Indexes) -> bool:
    """Whether the rows put right outnumber those put wrong by more than chance would have it."""
    was_right, is_right = before.argmax(1) == truth, after.argmax(1) == truth
    gained, lost = int((is_right & ~was_right).sum()), int((was_right & ~is_right).sum())
    return gained - lost > max(1, (gained + lost) ** 0.5)


def _opinions(scores: Floats, likeness: Floats, regressed: Floats) -> Floats:
    """[rows, labels, 3]"""
    return np.stack([np.log(scores + _LEAST_PROBABILITY), likeness, regressed], axis=-1)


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
