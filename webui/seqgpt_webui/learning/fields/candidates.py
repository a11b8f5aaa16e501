"""The values that the tagger or the model proposes for a text, and how likely each is."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from seqgpt.codebook.answers import Span, weight
from seqgpt_webui.evaluation.intervals import Floats
from seqgpt_webui.learning.fields.document import Document, Fields, value_key
from seqgpt_webui.learning.fields.lattice import Lattice

_LEAST_CHANCE = 1e-4
# Below this only a field's best few are considered.
_FAIR_CHANCE, _BEST_FEW = 0.02, 3
# Of a value's places, those with this share of its best one's chance are marked.
_PLACE_SHARE = 0.2
# For the columns of `opinions`. With few examples it stays near the tagger's own probability,
# and takes the model's value where the tagger sees none, as in a layout that it has not met.
_PRIOR = np.array([1.0, 0, 0, 0, 0, 2.0, 0, 0, 0, 8])
_PRIOR_STRENGTH = np.array([4.0, 4, 1, 1, 0.5, 0.3, 4, 1, 1, 0.3])
_OF_A_FIELD, _FIELD_STRENGTH = 3, 1.5
_NEWTON_STEPS = 12


@dataclass(frozen=True)
class Candidate:
    field: str
    key: str
    # Its places, the likeliest first. Their scores are the tagger's, and are 0 for the model's own.
    spans: list[Span]
    # The sum of those, also for places that are not marked.
    weight: float = 0.0


def proposed(question: Fields, document: Document, lattice: Lattice) -> list[Candidate]:
    """The tagger's. A typed value is widened to all that belongs to it, such as its sign."""
    chances: dict[tuple[str, int, int], float] = defaultdict(float)
    typed_at = {name: _places_by_word(question, document, name) for name in question.fields}
    for at, first, last, chance in lattice.values(_LEAST_CHANCE):
        name, place = question.fields[at], (document.words[first][0], document.words[last][1])
        if (by_word := typed_at[name]) is None:
            chances[name, *place] += chance
        elif typed := by_word.get(last) or by_word.get(first):
            chances[name, *typed] += chance
    places: dict[str, list[tuple[float, int, int]]] = defaultdict(list)
    for (name, start, end), chance in chances.items():
        places[name].append((min(chance, 1.0), start, end))
    return [
        candidate
        for name, found in places.items()
        for candidate in _by_value(question, document, name, sorted(found, reverse=True))
    ]


def with_models(
    question: Fields, tagged: Sequence[Candidate], spans: Sequence[Span]
) -> list[Candidate]:
    known = {(candidate.field, candidate.key) for candidate in tagged}
    more: dict[tuple[str, str], list[Span]] = defaultdict(list)
    for span in spans:
        if (value := (span.field, value_key(question, span.field, span.text))) not in known:
            more[value].append(Span(span.field, span.text, span.start, span.end, 0.0))
    return [*tagged, *(Candidate(*value, places) for value, places in more.items())]


def opinions(question: Fields, candidates: Sequence[Candidate], of_model: Sequence[Span]) -> Floats:
    """[candidates, 10 + 3 × fields]: what is weighed. Each field has three columns of its own."""
    scores = {(s.field, value_key(question, s.field, s.text)): s.score for s in of_model}
    totals, best = defaultdict[str, float](float), defaultdict[str, float](float)
    for candidate in candidates:
        totals[candidate.field] += candidate.weight
        best[candidate.field] = max(best[candidate.field], candidate.weight)
    rows = np.zeros((len(candidates), len(_PRIOR) + _OF_A_FIELD * len(question.fields)))
    for row, candidate in zip(rows, candidates, strict=True):
        name, place = candidate.field, candidate.spans[0]
        score, share = scores.get((name, candidate.key)), candidate.weight / (totals[name] or 1)
        is_named, chance = (name, candidate.key) in scores, weight(place.score)
        rivals = [span for span in of_model if span.field == name and not is_named]
        row[: len(_PRIOR)] = (
            _odds(chance),
            np.log(max(candidate.weight, _LEAST_CHANCE) / max(chance, _LEAST_CHANCE)),
            share,
            candidate.weight == best[name] > 0,
            1,
            is_named,
            0 if score is None else _odds(score),
            bool(rivals),
            any(span.start < place.end and place.start < span.end for span in rivals),
            is_named and best[name] < _FAIR_CHANCE,
        )
        own = len(_PRIOR) + _OF_A_FIELD * question.fields.index(name)
        row[own : own + _OF_A_FIELD] = (1, is_named, share)
    return rows


def fit_weights(rows: Floats, is_right: Floats) -> Floats:
    """A logistic regression, the likeliest under the prior."""
    more = rows.shape[1] - len(_PRIOR)
    prior = np.concatenate([_PRIOR, np.zeros(more)])
    strength = np.concatenate([_PRIOR_STRENGTH, np.full(more, _FIELD_STRENGTH)])

    def loss(weights: Floats) -> float:
        odds = rows @ weights
        return float(
            (np.logaddexp(0, odds) - is_right * odds).sum() + strength @ (weights - prior) ** 2 / 2
        )

    weights = prior
    for _ in range(_NEWTON_STEPS):
        chances = expit(rows @ weights)
        slope = rows.T @ (chances - is_right) + strength * (weights - prior)
        step = np.linalg.solve((rows.T * chances * (1 - chances)) @ rows + np.diag(strength), slope)
        if slope @ step < 1e-3:
            break
        weights = min((weights - step / 4**shorter for shorter in range(3)), key=loss)
    return weights


def _odds(chance: float) -> float:
    return float(logit(min(max(chance, _LEAST_CHANCE), 1 - 10 * _LEAST_CHANCE)))


def _places_by_word(
    question: Fields, document: Document, name: str
) -> dict[int, tuple[int, int]] | None:
    """None for a field with no type."""
    if (kind := question.field_types[name]) == "text":
        return None
    runs = ((p, document.run_over(p.start, p.end)) for p in document.places(kind, question.locale))
    return {at: (p.start, p.end) for p, run in runs for at in range(run.first, run.last + 1)}


def _by_value(
    question: Fields, document: Document, name: str, places: list[tuple[float, int, int]]
) -> list[Candidate]:
    """`places` are the likeliest first."""
    by_key: dict[str, list[tuple[float, int, int]]] = defaultdict(list)
    for chance, start, end in places:
        key = value_key(question, name, document.tidy.text[start:end])
        if key in by_key or chance > _FAIR_CHANCE or len(by_key) < _BEST_FEW:
            by_key[key].append((chance, start, end))
    candidates = []
    for key, found in by_key.items():
        likely = (place for place in found if place[0] >= _PLACE_SHARE * found[0][0])
        spans = [replace(document.span(name, start, end), score=p) for p, start, end in likely]
        same = [span for span in spans if span.text == spans[0].text]
        candidates.append(Candidate(name, key, same, sum(chance for chance, _, _ in found)))
    return candidates
