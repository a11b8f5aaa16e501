"""A conditional random field that marks values in a text, on the encoder's frozen word vectors.

Besides its own weights each field has a share in common ones, so a rare field learns from the
others where a value begins and ends.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from seqgpt_webui.evaluation.intervals import Floats
from seqgpt_webui.learning.fields.document import Document, Run
from seqgpt_webui.learning.fields.features import WIDTH
from seqgpt_webui.learning.fields.lattice import BEGINS, ENDS, INSIDE, Lattice, Whole, steps_of

# Of the principal components, how many are used of a word, of its neighbours and of its text.
_OWN, _NEIGHBOURS, _TEXT = 128, 64, 32
_VECTOR_WEIGHT, _NEIGHBOUR_WEIGHT, _FEATURE_WEIGHT = 3.0, 0.5, 0.5
_PCA_WORDS = 4_000
_PENALTY, _ITERATIONS = 0.1, 30
# Before anything is learnt, few words begin a value.
_BEGINNING_BIAS = -3.0
# Texts are learnt from in pieces. Past the budget, only some of those with no value are used.
_PIECE_WORDS, _BUDGET_WORDS = 32, 10_000


class Words(NamedTuple):
    """What the tagger reads."""

    dense: Floats
    features: Any


@dataclass(frozen=True)
class Basis:
    """Turns documents into `Words`. It is fitted without any answers, so all folds share it."""

    centre: Floats  # [width]
    components: Floats  # [width, kept]
    # The hashed features that more than one word has.
    features: Whole

    @classmethod
    def fit(cls, documents: Sequence[Document], features: Sequence[Any]) -> "Basis":
        every = max(1, sum(len(document.words) for document in documents) // _PCA_WORDS)
        vectors = np.vstack([document.vectors[::every] for document in documents]).astype("f4")
        centre, spread = vectors.mean(0), vectors.std(0) + 1
        scaled = (vectors - centre) / spread
        variances, axes = np.linalg.eigh(scaled.T @ scaled / len(scaled))
        kept = axes[:, : -_OWN - 1 : -1] / spread[:, None] / np.sqrt(variances[-_OWN:].sum() + 1e-9)
        counts = np.bincount(np.concatenate([rows.indices for rows in features]), minlength=WIDTH)
        return cls(centre, (kept * _VECTOR_WEIGHT).astype("f4"), np.nonzero(counts > 1)[0])

    def words(self, document: Document, features: Any) -> Words:
        own = (document.vectors - self.centre) @ self.components
        near = np.pad(own[:, :_NEIGHBOURS], ((1, 1), (0, 0))) * _NEIGHBOUR_WEIGHT
        text = np.broadcast_to(own[:, :_TEXT].mean(0), own[:, :_TEXT].shape)
        dense = np.hstack([own, near[:-2], near[2:], text, np.ones_like(own[:, :1])])
        columns = np.searchsorted(self.features, features.indices).clip(max=len(self.features) - 1)
        values = (self.features[columns] == features.indices) * np.float32(_FEATURE_WEIGHT)
        known = sparse.csr_matrix(
            (values, columns, features.indptr), (len(own), len(self.features)), copy=True
        )
        known.eliminate_zeros()
        return Words(dense, known)


class Marked(NamedTuple):
    words: Words
    # By the field's place. A field of which the example says nothing is left out.
    runs: Mapping[int, Sequence[Run]]


def train(examples: Sequence[Marked], fields: int) -> Floats:
    """Returns the weights, [dense and sparse features, 3 × (fields + 1)]."""
    due = np.concatenate([_due(example, fields) for example in examples])
    kept, lengths = _pieces(examples, due)
    dense = np.vstack([example.words.dense for example in examples])[kept]
    features = sparse.vstack([example.words.features for example in examples], "csr")[kept]
    is_known = np.repeat(
        [[field in example.runs for field in range(fields)] for example in examples],
        [len(example.words.dense) for example in examples],
        axis=0,
    )[kept, None]
    words, due, steps, by_feature = (
        Words(dense, features),
        due[kept],
        steps_of(lengths),
        features.T.tocsr(),
    )

    # A sparse feature has a weight for a field only where it has been seen in one of its values.
    seen = np.vstack([np.ones((dense.shape[1], fields)), by_feature @ due[:, INSIDE]]) > 0
    is_free = np.tile(np.hstack([seen, np.ones((len(seen), 1), bool)]), 3)
    free, weights = np.flatnonzero(is_free), np.zeros(is_free.shape, "f4")

    def loss(trial: Floats) -> tuple[float, Floats]:
        weights.flat[free] = trial
        scores = np.where(is_known, _scores(words, weights), -np.inf)
        lattice = Lattice(scores, steps)
        excess = lattice.probabilities.astype("f4") - due
        excess = np.concatenate([excess, excess.sum(2, keepdims=True)], 2).reshape(len(due), -1)
        slope = np.vstack([dense.T @ excess, by_feature @ excess]).flat[free]
        value = lattice.log_total - scores[due > 0].sum(dtype=float) + _PENALTY * trial @ trial / 2
        return float(value), slope + _PENALTY * trial

    options: Any = {"maxiter": _ITERATIONS, "maxcor": 5}
    weights.flat[free] = minimize(
        loss, np.zeros(len(free)), jac=True, method="L-BFGS-B", options=options
    ).x
    return weights


def tag(words: Words, weights: Floats) -> Lattice:
    return Lattice(_scores(words, weights), steps_of(np.array([len(words.dense)])))


def _scores(words: Words, weights: Floats) -> Floats:
    """[words, 3, fields]. The last column of each part is the common one."""
    count, width = words.dense.shape
    parts = (words.dense @ weights[:width] + words.features @ weights[width:]).reshape(count, 3, -1)
    scores: Floats = parts[..., :-1] + parts[..., -1:]
    scores[:, BEGINS] += _BEGINNING_BIAS
    return scores


def _due(example: Marked, fields: int) -> Floats:
    """[words, 3, fields]. Where values overlap, the longer is learnt."""
    due = np.zeros((len(example.words.dense), 3, fields), "f4")
    marks = ((run, field) for field, runs in example.runs.items() for run in runs)
    for (first, last), field in sorted(marks, key=lambda mark: mark[0].first - mark[0].last):
        if not due[first : last + 1, INSIDE].any():
            due[first, BEGINS, field] = due[last, ENDS, field] = 1
            due[first : last + 1, INSIDE, field] = 1
    return due


def _pieces(examples: Sequence[Marked], due: Floats) -> tuple[Whole, Whole]:
    """The words that are learnt from, and the lengths of their pieces. No cut is inside a value."""
    has_value = np.asarray(due[:, INSIDE].any(1))
    may_cut = ~has_value | due[:, BEGINS].any(1)
    cuts = [0]
    for end in np.cumsum([len(example.words.dense) for example in examples]):
        for at in np.flatnonzero(may_cut[cuts[-1] : end]) + cuts[-1]:
            if at - cuts[-1] >= _PIECE_WORDS:
                cuts.append(int(at))
        cuts.append(int(end))
    is_valued = np.asarray(np.add.reduceat(has_value, cuts[:-1]) > 0)
    valued, lengths = int(np.diff(cuts)[is_valued].sum()), np.diff(cuts)
    share = max(_BUDGET_WORDS - valued, valued / 2) / max(1, len(due) - valued)
    is_kept = is_valued | (np.random.default_rng(0).random(len(lengths)) < share)
    return np.flatnonzero(np.repeat(is_kept, lengths)), lengths[is_kept]
