"""Learning one choice: the model's scores, combined with a small classifier on the examples.

Four opinions are weighed: the model's scores, how much it favours each label whatever the text,
each text's likeness to the labels' wording, and a kernel ridge regression on sentence vectors and
character n-grams. The weights are fitted on what the regression says of each example when it has
not seen it. No network is changed.

One word can tell one of several labels, and a sentence vector blurs that. So several labels are
learnt from pooled word vectors, with a linear kernel.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack
from scipy.optimize import minimize
from scipy.special import expit, logit, softmax
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.model_selection import KFold
from sklearn.preprocessing import normalize

from seqgpt_webui.evaluation.intervals import Floats
from seqgpt_webui.store.keys import key_of

_FOLDS = 10
_RIDGE = 0.3
# Unrelated texts are still a little alike, so the regression can learn how common a label is.
_KERNEL_GAMMA, _LINEAR_CONSTANT = 2.0, 0.1
_GRAM_WEIGHT, _GRAM_WIDTH, _GRAM_CHARS = 0.5, 4096, 1_000
_LEAST_PROBABILITY = 1e-4
# For the four opinions and a constant. With few examples it stays near "trust the model alone".
_PRIOR_WEIGHTS = np.array([1.0, 0.0, 0.0, 0.0, 0.0])
_PRIOR_STRENGTH = np.array([4.0, 4.0, 0.05, 0.05, 0.05])
# Leaving an example out tilts the regression against its label, which a negative weight would use.
_BOUNDS = [(0, None), (None, None), (0, None), (0, None), (None, None)]
# Leaving the model out may cost this share of right answers, shown on at least so many examples.
_SKIP_COST, _SKIP_EXAMPLES = 0.01, 50
_HAN = "\u3400-\u9fff"


@dataclass(frozen=True)
class Texts:
    texts: Sequence[str]
    vectors: Floats  # [texts, width]


@dataclass(frozen=True)
class Regression:
    is_linear: bool
    centre: Floats  # [width]
    spread: Floats  # [width]
    names: Floats  # [labels, width]
    examples: Floats  # [examples and labels, width]
    of_examples: Floats  # [examples and labels, labels]
    rarity: Floats  # [grams]
    of_grams: Floats  # [grams, labels]
    # For each example's key, what it says without that example.
    unseen: dict[bytes, Floats]

    @classmethod
    def fit(cls, known: Texts, truth: Floats, labels: Texts, *, is_linear: bool) -> "Regression":
        """Each label's wording is one more example of it, which covers those that have no other."""
        centre, count = known.vectors.mean(0), len(labels.texts)
        spread = known.vectors.std(0) + 1 if is_linear else np.ones_like(centre)
        names = normalize((labels.vectors - labels.vectors.mean(0)) / spread)
        examples = np.vstack([normalize((known.vectors - centre) / spread), names]).astype("f4")
        grams = _grams([*known.texts, *labels.texts])
        rarity = np.log((1 + len(examples)) / (1 + grams.getnnz(0))) + 1
        weighed = _weighed(grams, rarity)
        kernel = _alike(examples, examples, is_linear=is_linear)
        kernel += weighed @ weighed.T
        kernel[np.diag_indices_from(kernel)] += _RIDGE
        # With the inverse of its Cholesky factor, every left-out prediction comes at once.
        factor = lapack.spotrf(kernel.T, overwrite_a=True)[0]
        inverse = lapack.strtri(factor, overwrite_c=True)[0]
        targets = (np.vstack([truth, np.eye(count)]) - 1 / count).astype(np.float32)
        solved = inverse @ (inverse.T @ targets)
        left_out = targets - solved / np.einsum("ij,ij->i", inverse, inverse)[:, None]
        unseen = dict(zip(map(key_of, known.texts), left_out, strict=False))
        return cls(
            is_linear, centre, spread, names, examples, solved, rarity, weighed.T @ solved, unseen
        )

    def opinions(self, asked: Texts) -> Floats:
        """[texts, labels, 2]. An example is judged as if unseen, so a test on it is fair."""
        vectors = normalize((asked.vectors - self.centre) / self.spread).astype(np.float32)
        regressed = _alike(vectors, self.examples, is_linear=self.is_linear) @ self.of_examples
        regressed += _weighed(_grams(asked.texts), self.rarity) @ self.of_grams
        fair = [
            self.unseen.get(key_of(text), row)
            for text, row in zip(asked.texts, regressed, strict=True)
        ]
        return np.stack([vectors @ self.names.T, np.array(fair)], axis=-1)


@dataclass(frozen=True)
class Learner:
    regression: Regression
    is_multi: bool
    mean_scores: Floats  # [labels]
    weights: Floats
    weights_alone: Floats
    # The shares of the tested examples that the model and the learner get right.
    before: float = 0.0
    after: float = 0.0
    # Whether it is clearly better than the model.
    helps: bool = False
    # From this confidence on it does as well without the model, which was so for this share.
    alone_from: float = np.inf
    alone_share: float = 0.0

    @classmethod
    def fit(
        cls, known: Texts, truth: Floats, labels: Texts, scores: Floats, *, is_multi: bool
    ) -> "Learner":
        """`truth` is [examples, labels]. The first examples have `scores`, and are the test."""
        regression, tested = Regression.fit(known, truth, labels, is_linear=is_multi), len(scores)
        blank = cls(regression, is_multi, scores.mean(0), _PRIOR_WEIGHTS, _PRIOR_WEIGHTS)
        first, truth = Texts(known.texts[:tested], known.vectors[:tested]), truth[:tested]
        (weights, together), (weights_alone, alone) = (
            blank._fit_weights(blank._opinions(first, given), truth) for given in (scores, None)
        )
        was_right, is_right = (blank._is_right(given, truth) for given in (scores, together))
        saved = blank._errors(scores, truth) - blank._errors(together, truth)
        is_clear = saved.sum() > max(0 if is_multi else 1, (saved @ saved) ** 0.5)  # beyond chance
        helps = bool(is_clear and is_right.sum() >= was_right.sum())
        alone_from = blank._sure_enough(alone, together if helps else scores, truth)
        return replace(
            blank,
            weights=weights,
            weights_alone=weights_alone,
            before=float(was_right.mean()),
            after=float(is_right.mean()),
            helps=helps,
            alone_from=alone_from,
            alone_share=float((blank.confidence(alone) >= alone_from).mean()),
        )

    @classmethod
    def accuracy_from(
        cls,
        count: int,
        known: Texts,
        truth: Floats,
        labels: Texts,
        scores: Floats,
        *,
        is_multi: bool,
    ) -> float:
        """On the tested examples, had there been only the first `count` to learn from."""
        some, tested = (Texts(known.texts[:n], known.vectors[:n]) for n in (count, len(scores)))
        learner = cls.fit(some, truth[:count], labels, scores[:count], is_multi=is_multi)
        return float(
            learner._is_right(learner.predict(tested, scores), truth[: len(scores)]).mean()
        )

    def predict(self, asked: Texts, scores: Floats | None) -> Floats:
        """[texts, labels]: probabilities, with the model's scores or without the model."""
        weights = self.weights_alone if scores is None else self.weights
        return self._probabilities(self._opinions(asked, scores) @ weights)

    def confidence(self, probabilities: Floats) -> Floats:
        sure = np.maximum(probabilities, 1 - probabilities)
        return np.asarray(sure.min(1) if self.is_multi else probabilities.max(1))

    def _opinions(self, asked: Texts, scores: Floats | None) -> Floats:
        """[texts, labels, 5]"""
        regressed = self.regression.opinions(asked)
        models = np.zeros_like(regressed)
        for at, shares in enumerate(() if scores is None else (scores, self.mean_scores)):
            bounded = np.clip(shares, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
            models[..., at] = logit(bounded) if self.is_multi else np.log(bounded)
        constant = np.ones_like(regressed[..., :1])
        return np.concatenate([models, regressed, constant], axis=-1, dtype=float)

    def _probabilities(self, logits: Floats) -> Floats:
        return np.asarray(expit(logits) if self.is_multi else softmax(logits, 1))

    def _fit_weights(self, opinions: Floats, truth: Floats) -> tuple[Floats, Floats]:
        """The likeliest under a prior, and each example's probabilities by cross-validation."""

        def fitted(seen: Floats, due: Floats) -> Floats:
            def loss(weights: Floats) -> tuple[float, Floats]:
                given, pull = self._probabilities(seen @ weights), weights - _PRIOR_WEIGHTS
                chances = np.where(due, given, 1 - given if self.is_multi else 1)
                value = _PRIOR_STRENGTH @ pull**2 / 2 - np.log(chances + 1e-300).sum()
                return float(value), _PRIOR_STRENGTH * pull + np.tensordot(given - due, seen, 2)

            weights = np.asarray(minimize(loss, _PRIOR_WEIGHTS, jac=True, bounds=_BOUNDS).x)
            if self.is_multi:  # as many labels are chosen as are due, or a chart would show too few
                weights[-1] -= np.quantile(seen @ weights, 1 - due.mean()).clip(-1, 1)
            return weights

        held_out = np.zeros(truth.shape)
        for seen, held in KFold(_FOLDS, shuffle=True, random_state=0).split(truth):
            held_out[held] = self._probabilities(
                opinions[held] @ fitted(opinions[seen], truth[seen])
            )
        return fitted(opinions, truth), held_out

    def _chosen(self, probabilities: Floats) -> NDArray[np.bool_]:
        if self.is_multi:
            return probabilities >= 0.5
        return np.asarray(np.eye(probabilities.shape[1], dtype=bool)[probabilities.argmax(1)])

    def _is_right(self, probabilities: Floats, truth: Floats) -> NDArray[np.bool_]:
        return np.asarray((self._chosen(probabilities) == truth).all(1))

    def _errors(self, probabilities: Floats, truth: Floats) -> Floats:
        """For each example. Of several labels it is the Brier score, which shows a gain sooner."""
        if self.is_multi:
            return np.asarray(((probabilities - truth) ** 2).sum(1))
        return np.asarray(~self._is_right(probabilities, truth), float)

    def _sure_enough(self, alone: Floats, usual: Floats, truth: Floats) -> float:
        """The lowest confidence down to which the cost, with its noise, stays small.

        A few hundred examples show the loss of a point only by luck, so each answer that differs
        counts against it, whether or not it happened to be right.
        """
        differs = (self._chosen(alone) != self._chosen(usual)).any(1)
        costs = self._is_right(usual, truth).astype(float) - self._is_right(alone, truth)
        order = np.argsort(-(confidence := self.confidence(alone)))
        spent = (np.cumsum(costs[order]).clip(0) + np.cumsum(differs[order]) ** 0.5) / len(order)
        (cheap,) = np.nonzero(spent <= _SKIP_COST)
        if len(order) < _SKIP_EXAMPLES or not len(cheap) or cheap[-1] < _SKIP_EXAMPLES / 5:
            return np.inf
        return float(confidence[order[cheap[-1]]])


def _pieces(text: str) -> list[str]:
    """Chinese by one and two characters, and other words by three to five."""
    text = text[:_GRAM_CHARS].casefold()
    runs = [(run, (1, 2)) for run in re.findall(f"[{_HAN}]+", text)]
    words = [(f" {word} ", (3, 4, 5)) for word in re.findall(rf"[^\W{_HAN}]+", text)]
    return [
        w[at : at + n]
        for w, sizes in (*runs, *words)
        for n in sizes
        for at in range(len(w) - n + 1)
    ]


_grams = HashingVectorizer(analyzer=_pieces, n_features=_GRAM_WIDTH, norm=None).transform


def _weighed(grams: Any, rarity: Floats) -> Floats:
    damped = grams.sign().multiply(abs(grams).log1p()).multiply(rarity).tocsr()
    return np.asarray((normalize(damped) * _GRAM_WEIGHT**0.5).astype(np.float32).toarray())


def _alike(these: Floats, those: Floats, *, is_linear: bool) -> Floats:
    """The linear or the Gaussian kernel of unit vectors, made in place."""
    kernel = these @ those.T
    if is_linear:
        kernel += _LINEAR_CONSTANT
        return np.asarray(kernel)
    kernel -= 1
    kernel *= _KERNEL_GAMMA
    return np.asarray(np.exp(kernel, out=kernel))
