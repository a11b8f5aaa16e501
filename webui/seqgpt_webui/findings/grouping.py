"""Texts into groups by their vectors, and the phrases that mark each group out."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import rjieba
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.metrics import silhouette_score
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

from seqgpt_webui.evaluation.intervals import Floats

_COUNTS = (3, 4, 5, 6, 8, 10, 12, 15, 20)
_USUAL_SIZE = 8
# Of the numbers of groups that part the texts nearly as well as the best, the smallest is taken.
_NEARLY = 0.95
_NEIGHBOURS = 10
_PHRASES_A_GROUP, _PHRASE_WORDS, _PHRASE_CHARS = 12, 3, 30
_RUN = re.compile(r"[\u3400-\u9fff]+|(?<![#&\w'’])[^\W\d_\u3400-\u9fff]{2,}(?:['’-][^\W\d_]+)*")
_FILLERS = ENGLISH_STOP_WORDS | {"did", "does", "just", "said", "says", "got", "like", "really"}


def centred(vectors: Floats) -> Floats:
    return np.asarray(normalize(vectors - vectors.mean(0)))


def divide(vectors: Floats, count: int | None) -> list[list[int]]:
    """The largest group first, and in each the most typical text first. Always the same."""
    points = centred(vectors)
    if count is None:
        counts = [n for n in _COUNTS if n * _USUAL_SIZE <= len(points)] or [2]
        marks = [
            silhouette_score(points, _labels(points, n, 2), sample_size=1500, random_state=0)
            for n in counts
        ]
        count = next(
            n
            for n, mark in zip(counts, marks, strict=True)
            if mark >= min(max(marks), _NEARLY * max(marks))
        )
    labels = _labels(points, count, 10)
    groups = [np.flatnonzero(labels == label).tolist() for label in np.unique(labels)]
    return sorted((by_typicality(points, group) for group in groups), key=lambda g: -len(g))


def by_typicality(points: Floats, group: Sequence[int]) -> list[int]:
    members = points[list(group)]
    return [group[at] for at in np.argsort(-members @ members.mean(0), kind="stable")]


def marking_phrases(
    texts: Sequence[str], groups: Sequence[Sequence[int]]
) -> list[dict[str, float]]:
    """For each group, phrases that many of its texts have and few others do, with that weight."""
    phrases = [dict(_phrases(text)) for text in texts]
    overall = Counter(key for of_text in phrases for key in of_text)
    marked = []
    for group in groups:
        inside = Counter(key for at in group for key in phrases[at])
        spelt = Counter(pair for at in group for pair in phrases[at].items())
        usual = dict(pair for pair, _ in spelt.most_common()[::-1])
        weights = {
            key: n
            / len(group)
            * math.log(1 + (n / len(group)) / ((overall[key] - n + 1) / len(texts)))
            for key, n in inside.items()
        }
        best = sorted(weights, key=lambda key: (-weights[key], key))[:_PHRASES_A_GROUP]
        marked.append({usual[key]: weights[key] for key in best})
    return marked


def _labels(points: Floats, count: int, tries: int) -> Floats:
    """k-means, after each text has moved towards its neighbours, which evens out its own noise."""
    near = max(1, min(_NEIGHBOURS, len(points) // count // 2))
    moved = normalize(points + kneighbors_graph(points, near) @ points / near)
    return np.asarray(KMeans(count, n_init=tries, random_state=0).fit_predict(moved))


def _phrases(text: str) -> Iterator[tuple[str, str]]:
    """Each in lower case and as written. It is whole words, with no filler at either end."""
    words = list(_words(text))
    for first, (start, _, can_end) in enumerate(words):
        for last in range(first, min(first + _PHRASE_WORDS, len(words))) if can_end else ():
            if last > first and text[words[last - 1][1] : words[last][0]] not in ("", " "):
                break
            if words[last][2] and len(phrase := text[start : words[last][1]]) <= _PHRASE_CHARS:
                yield phrase.casefold(), phrase


def _words(text: str) -> Iterator[tuple[int, int, bool]]:
    """Start, end, and whether it means something by itself."""
    for run in _RUN.finditer(text):
        if not "\u3400" <= run[0][0] <= "\u9fff":
            yield *run.span(), run[0].lower() not in _FILLERS and not {"'", "’"} & set(run[0])
            continue
        at = run.start()
        for word, kind in rjieba.tag(run[0]):  # nouns, verbs, adjectives, idioms and short forms
            yield at, at + len(word), len(word) > 1 and kind[0] in "nvaijl"
            at += len(word)
