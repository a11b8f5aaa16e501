"""Passages into themes, by their vectors."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from sklearn.neighbors import kneighbors_graph

from seqgpt_webui.evaluation.intervals import Floats
from seqgpt_webui.findings.naming import Namer, Theme
from seqgpt_webui.findings.passages import Passages, unit

_COUNTS = (2, 3, 4, 5, 6, 8, 10, 12, 15, 20)
_LEAST_USUAL_SIZE = 4
# Of the numbers of groups that part the texts nearly as well as the best, the smallest is taken.
_NEARLY = 0.95
_NEIGHBOURS = 10
# Finding neighbours takes time with the square of their number.
_MAX_FITTED = 3_000
# A leftover joins a group if it is closer to it than this share of its members are.
_OUTERMOST = 0.05
# How much a theme's definition counts, beside its members, in where a passage goes.
_WORDS_WEIGHT = 2
# Definitions follow their members, and members their definitions, this many times.
_ROUNDS = 2
# A passage has no theme if it is this much less close to its definition than is usual.
_STRAY = 0.4
# In a theme under this share, passages must be this much closer to its name than to any other.
_MINOR, _LEAST_LEAD = 0.08, 0.02
# Groups that are this alike are one theme, whatever they would be called.
_ALIKE = 0.45
# With fewer distinct passages a group, such as one on "pizza", joins another of its subject.
_SMALL = 10


def find_themes(passages: Passages, count: int | None) -> list[Theme]:
    """Always the same. With None, as many as have a subject of their own."""
    everything = list(range(len(passages.texts)))
    namer = Namer(passages, is_broad=not count or count <= _COUNTS[-1])
    if count:
        groups = _divided(passages, everything, count)
        if count <= _COUNTS[-1]:
            groups = _refined(namer, groups)
    else:
        groups = _divided(passages, everything, _fine_count(passages.vectors))
        groups = _joined(namer, _without_unnamed(namer, groups))
        for _ in range(_ROUNDS):
            groups = _joined(namer, _without_unnamed(namer, _refined(namer, groups)))
        groups = _without_strays(namer, _without_misnamed(namer, groups))
    return namer.with_groups(namer.themes(groups))


def split_theme(passages: Passages, theme: Theme, taken: Collection[str]) -> list[Theme]:
    """Into two parts of it, whose names are unlike those that are taken."""
    halves, group = _divided(passages, theme.members, 2), theme.group or theme.name
    parts = Namer(passages, is_broad=False).themes(halves, [*taken, group])
    return [replace(part, group=group) for part in parts]


def _fine_count(vectors: Floats) -> int:
    """Rather too many, since groups with one subject are then joined."""
    least = min(math.isqrt(len(vectors) // 2), _COUNTS[-1])
    counts = [n for n in _COUNTS if least <= n <= len(vectors) / _LEAST_USUAL_SIZE]
    if len(counts) < 2:
        return max(counts, default=1)
    points = _centred(vectors)[_spread(len(vectors))]
    marks = [
        silhouette_score(points, _labels(points, n, 2), sample_size=1500, random_state=0)
        for n in counts
    ]
    enough = min(max(marks), _NEARLY * max(marks))
    return next(n for n, mark in zip(counts, marks, strict=True) if mark >= enough)


def _divided(passages: Passages, members: list[int], count: int) -> list[list[int]]:
    if count == 1:
        return [members]
    points = _centred(passages.vectors[members])
    fitted = points[_spread(len(points))]
    labels = _labels(fitted, count, 10)
    if len(fitted) < len(points):
        centres = np.array([fitted[labels == label].mean(0) for label in np.unique(labels)])
        labels = (points @ unit(centres).T).argmax(1)
    return [np.array(members)[labels == label].tolist() for label in np.unique(labels)]


def _spread(count: int) -> slice:
    return slice(None, None, math.ceil(count / _MAX_FITTED))


def _labels(points: Floats, count: int, tries: int) -> Floats:
    """k-means, after each text has moved towards its neighbours, which evens out its own noise."""
    near = max(1, min(_NEIGHBOURS, len(points) // count // 2))
    moved = unit(points + kneighbors_graph(points, near) @ points / near)
    return np.asarray(KMeans(count, n_init=tries, random_state=0).fit_predict(moved))


def _without_unnamed(namer: Namer, groups: list[list[int]]) -> list[list[int]]:
    """A group that nothing names is leftovers. Those at home in another group go there."""
    named = list(filter(namer.has_name_for, groups))
    left = [at for group in groups if group not in named for at in group]
    points = _centred(namer.passages.vectors)
    if not left or 2 * len(left) > len(points):
        return groups
    closeness = points @ unit(np.array([points[group].mean(0) for group in named])).T
    for at, group in enumerate(named):
        least = np.quantile(closeness[group, at], _OUTERMOST)
        group += [n for n in left if closeness[n].argmax() == at and closeness[n, at] >= least]
    return named


def _without_misnamed(namer: Namer, groups: list[list[int]]) -> list[list[int]]:
    """A small group whose passages are as close to others' names as to its own goes to those."""
    if len(groups) < 2:
        return groups
    names = np.array(list(map(namer.name_of, namer.themes(groups))))
    vectors = namer.passages.vectors
    kept, loose = [], []
    for at, group in enumerate(groups):
        cosines = vectors[group] @ names.T
        lead = np.mean(cosines[:, at] - np.delete(cosines, at, 1).max(1))
        if lead < _LEAST_LEAD and len(group) < _MINOR * len(vectors):
            loose += group
        else:
            kept.append(group)
    return _refined(namer, kept, loose) if loose and len(kept) > 1 else groups


def _without_strays(namer: Namer, groups: list[list[int]]) -> list[list[int]]:
    """Every passage has a closest theme, even one that is about none of them."""
    meanings = map(namer.meaning_of, namer.themes(groups))
    cosines = [namer.passages.vectors[g] @ m for g, m in zip(groups, meanings, strict=True)]
    least = _STRAY * np.median(np.concatenate(cosines))
    kept = (np.array(g)[c >= least].tolist() for g, c in zip(groups, cosines, strict=True))
    return list(filter(None, kept))


def _joined(namer: Namer, groups: list[list[int]]) -> list[list[int]]:
    """The two that are most alike become one, for as long as they are alike or named alike."""
    names, points = list(map(namer.best_term, groups)), _centred(namer.passages.vectors)
    subjects = list(map(namer.subject_of, groups))
    sizes = [len({namer.passages.texts[at] for at in group}) for group in groups]

    def are_named_alike(a: int, b: int) -> bool:
        is_small = min(sizes[a], sizes[b]) < _SMALL
        return namer.are_alike(names[a], names[b]) or bool(
            is_small and subjects[a] and subjects[a] == subjects[b]
        )

    likeness = {
        (a, b): _likeness(points[groups[a]], points[groups[b]]) + 2 * are_named_alike(a, b)
        for a, b in combinations(range(len(groups)), 2)
    }
    pair = max(likeness, key=likeness.__getitem__, default=None)
    if not pair or likeness[pair] < _ALIKE:
        return groups
    others = [group for at, group in enumerate(groups) if at not in pair]
    return _joined(namer, [*others, groups[pair[0]] + groups[pair[1]]])


def _likeness(first: Floats, second: Floats) -> float:
    """The mean cosine between two groups, as a share of that within them."""

    def within(points: Floats) -> float:
        count, total = len(points), points.sum(0)
        return max(float(total @ total - count) / (count**2 - count), 0.05) if count > 1 else 1.0

    return float(first.mean(0) @ second.mean(0)) / math.sqrt(within(first) * within(second))


def _centred(vectors: Floats) -> Floats:
    return unit(vectors - vectors.mean(0))


def _refined(namer: Namer, groups: list[list[int]], loose: Sequence[int] = ()) -> list[list[int]]:
    """Each passage goes where both the members and the definition are closest.

    A label is judged by its words, so a theme should hold what those say.
    """
    members = np.array([at for group in (*groups, loose) for at in group])
    vectors = namer.passages.vectors
    centre = vectors[members].mean(0)
    of_members = unit(np.array([vectors[group].mean(0) for group in groups]) - centre)
    of_words = np.array(list(map(namer.meaning_of, namer.themes(groups))))
    points = unit(vectors[members] - centre)
    of_both = of_members + _WORDS_WEIGHT * unit(of_words - of_words.mean(0))
    closest = (points @ of_both.T).argmax(1)
    refined = [members[closest == at].tolist() for at in range(len(groups))]
    return refined if all(refined) else groups
