"""A name, a definition and a broader group for each group of passages."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from seqgpt.codebook.limits import MAX_LABEL_CHARS
from seqgpt.text.words import is_unspaced
from seqgpt_webui.evaluation.intervals import Floats
from seqgpt_webui.findings.passages import Passages, plain, unit
from seqgpt_webui.findings.subjects import Subject

_KEYWORDS, _DEFINING_CUES, _DEFINING_WORDS = 6, 2, 5
# A term may name a group if it is found in this share of it. In news, "minister" is not.
_SUBJECT_SHARE, _PHRASE_SHARE, _MOST = 0.2, 0.35, 0.5
# How much it counts against a name that it is close to the other passages too.
_CONTRAST = 0.6
# And for it, that it is found in all of the group, and that all of it spell a subject's cues.
_FOUND, _SPELT = 0.15, 0.2
_ALIKE = 0.8
_MARKING = 0.2
# Marks lie between -2 and 2, so this outweighs any of them.
_LAST_RESORT = 4


@dataclass(frozen=True)
class Theme:
    name: str
    keywords: list[str]
    # What its definition has after its name.
    defining: list[str]
    # Places among the passages, the most typical first.
    members: list[int]
    # The broad theme that it is a part of, if any.
    group: str = ""

    @property
    def definition(self) -> str:
        """With "or", since a model takes a bare list to ask for all of it."""
        *first, last = dict.fromkeys([self.name, *self.defining])
        if any(map(is_unspaced, self.name)) or not first:
            return "、".join([*first, last])[:MAX_LABEL_CHARS]
        return f"{', '.join(first)} or {last}"[:MAX_LABEL_CHARS]


class Namer:
    """It chooses among the passages' terms, which it knows by their places."""

    def __init__(self, passages: Passages, *, is_broad: bool = True) -> None:
        """A broad theme is called "service" where a narrow one may be called "waiters"."""
        self.passages, self._terms = passages, passages.terms
        self._total = passages.vectors.sum(0)
        self._is_general = np.array([bool(term.subject) for term in self._terms])
        self._is_too_narrow = np.array([term.is_cue and is_broad for term in self._terms])

    def best_term(self, members: Sequence[int]) -> int:
        return int(self._marks(members).argmax())

    def has_name_for(self, members: Sequence[int]) -> bool:
        return bool(self._may_name(self._shares(members)).any())

    def subject_of(self, members: Sequence[int]) -> Subject | None:
        """The general one that fits best, if most of them are near it."""
        shares = self._shares(members)
        marks = np.where(self._is_general & (shares > _MOST), self._marks(members), -np.inf)
        return self._terms[marks.argmax()].subject if marks.max() > -np.inf else None

    def are_alike(self, first: int, second: int) -> bool:
        """Also as "card" and "bank cards" are."""
        short, long = sorted((plain(self._terms[at].words) for at in (first, second)), key=len)
        return long.endswith(f" {short}") or bool(self._like(self._terms[first].words)[second])

    def _distinct_terms(self, groups: Sequence[Sequence[int]], taken: Collection[str]) -> list[int]:
        """One for each group. Of two that want like names, the one that it fits better has it."""
        marks, chosen = np.array(list(map(self._marks, groups))), [0] * len(groups)
        for name in taken:
            marks -= 4 * _LAST_RESORT * self._like(name)
        for _ in groups:
            group, term = map(int, np.unravel_index(marks.argmax(), marks.shape))
            chosen[group], marks[group], marks[:, term] = term, -np.inf, -np.inf
            marks -= 4 * _LAST_RESORT * self._like(self._terms[term].words)
        return chosen

    def themes(self, groups: Sequence[Sequence[int]], taken: Collection[str] = ()) -> list[Theme]:
        terms = self._distinct_terms(groups, taken)
        return [self._theme(term, members) for term, members in zip(terms, groups, strict=True)]

    def meaning_of(self, theme: Theme) -> Floats:
        """Close to its definition's vector, with nothing more to encode."""
        words = (theme.name, *theme.keywords[:_DEFINING_WORDS])
        places = [at for at, term in enumerate(self._terms) if term.words in words]
        weights = [2 if self._terms[at].words == theme.name else 1 for at in places]
        return unit(weights @ self.passages.term_vectors[places])

    def with_groups(self, themes: Sequence[Theme]) -> list[Theme]:
        """Those whose subjects share a heading become its parts, unless that is all of them."""
        headings = list(map(self._heading, themes))
        sizes = Counter(headings)
        return [
            replace(theme, group=heading) if 1 < sizes[heading] < len(themes) else theme
            for theme, heading in zip(themes, headings, strict=True)
        ]

    def _heading(self, theme: Theme) -> str:
        """That of its name, or else of the subject that most of its passages are near."""
        named = (term.subject for term in self._terms if term.words == theme.name)
        subject = next(named, None) or self.subject_of(theme.members)
        return subject.group if subject else ""

    def _theme(self, term: int, members: Sequence[int]) -> Theme:
        name, subject = self._terms[term].words, self._terms[term].subject
        keywords = self._keywords(members)
        cues = subject.cues[:_DEFINING_CUES] if subject else []
        defining = _distinct([name, *cues, *keywords])[1 : 1 + _DEFINING_WORDS]
        points = unit(self.passages.vectors[members] - self._total / len(self.passages.texts))
        order = np.argsort(-points @ points.mean(0), kind="stable")
        return Theme(name, keywords, defining, [members[at] for at in order])

    def _keywords(self, members: Sequence[int]) -> list[str]:
        (inside, outside), shares = self._closeness(members), self._shares(members)
        overall = self._shares(range(len(self.passages.texts)))
        size = len(members) / len(self.passages.texts)
        # The group has more of its uses than any group of this size would.
        marks_out = shares * size >= overall * (size + (1 - size) * _MARKING)
        marks = (inside - outside) * np.sqrt(shares) * (marks_out & ~self._is_general)
        best = np.argsort(-marks, kind="stable")[: 4 * _KEYWORDS]
        return _distinct([self._terms[at].words for at in best if marks[at] > 0])[:_KEYWORDS]

    def _marks(self, members: Sequence[int]) -> Floats:
        """How well each term would name them. Where none may, a subject is the lesser evil."""
        (inside, outside), shares = self._closeness(members), self._shares(members)
        penalty = _LAST_RESORT * ~self._may_name(shares) * np.where(self._is_general, 1, 2)
        places = set(members)
        spelt = np.array([len(term.spelt_in & places) for term in self._terms]) / len(places)
        bonus = _FOUND * shares + _SPELT * spelt * self._is_general
        return np.asarray(inside - _CONTRAST * outside + bonus - penalty)

    def _may_name(self, shares: Floats) -> NDArray[np.bool_]:
        is_found = shares >= np.where(self._is_general, _SUBJECT_SHARE, _PHRASE_SHARE)
        return np.asarray(is_found & ~self._is_too_narrow)

    def _closeness(self, members: Sequence[int]) -> tuple[Floats, Floats]:
        """Each term's mean cosine with these passages, and with the others."""
        total, terms = self.passages.vectors[members].sum(0), self.passages.term_vectors
        others = max(1, len(self.passages.texts) - len(members))
        return terms @ total / len(members), terms @ (self._total - total) / others

    def _shares(self, members: Sequence[int]) -> Floats:
        places = set(members)
        return np.array([len(term.found_in & places) / len(places) for term in self._terms])

    def _like(self, name: str) -> NDArray[np.bool_]:
        """Which terms are spelt as this name is, or mean nearly the same."""
        vectors = self.passages.term_vectors
        same = [at for at, term in enumerate(self._terms) if plain(term.words) == plain(name)]
        return np.asarray((vectors @ vectors[same].T > _ALIKE).any(1))


def _distinct(phrases: Sequence[str]) -> list[str]:
    """Without those that only repeat an earlier one."""
    kept: list[str] = []
    for phrase in phrases:
        if not any(plain(phrase) in plain(old) or plain(old) in plain(phrase) for old in kept):
            kept.append(phrase)
    return kept
