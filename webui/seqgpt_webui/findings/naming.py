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

_KEYWORDS, _DEFINING_CUES, _DEFINING_WORDS = 6, 3, 5
# A defining word is found in this share of its group, and brings the definition this much closer.
_DEFINING_SHARE, _LEAST_GAIN = 0.08, 0.005
# A subject that next to none of a group spell must be near this share of it.
_HARDLY_SPELT, _UNSPELT_SHARE = 0.02, 0.7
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
        self._place = {term.words: at for at, term in enumerate(self._terms)}
        self._total = passages.vectors.sum(0)
        # A short clause can be near a subject by chance. Cues exist in the two languages only.
        self._doubts_unspelt = passages.are_cut and bool(passages.language)
        self._is_general = np.array([bool(term.subject) for term in self._terms])
        self._is_too_narrow = np.array([term.is_cue and is_broad for term in self._terms])

    def best_term(self, members: Sequence[int]) -> int:
        return int(self._marks(members).argmax())

    def has_name_for(self, members: Sequence[int]) -> bool:
        return bool(self._may_name(members).any())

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

    def name_of(self, theme: Theme) -> Floats:
        return self._meaning([self._place[theme.name]])

    def meaning_of(self, theme: Theme) -> Floats:
        """Close to its definition's vector, with nothing more to encode."""
        words = (theme.name, *theme.defining)
        return self._meaning([self._place[term] for term in words if term in self._place])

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
        points = unit(self.passages.vectors[members] - self._total / len(self.passages.texts))
        order = np.argsort(-points @ points.mean(0), kind="stable")
        defining = self._defining(term, members, unit(points.mean(0)))
        typical = [members[at] for at in order]
        return Theme(self._terms[term].words, self._keywords(members), defining, typical)

    def _defining(self, name: int, members: Sequence[int], direction: Floats) -> list[str]:
        """One by one, the words that turn the definition most towards what sets the group apart."""
        least = max(2 / len(members), _DEFINING_SHARE)
        is_usual = self._spelt_shares(members) >= least
        left = np.flatnonzero(is_usual & self._marks_out(members)).tolist()
        chosen = [name]

        def closeness(*more: int) -> float:
            return float(self._meaning([*chosen, *more]) @ direction)

        while len(chosen) <= _DEFINING_WORDS:
            last = self._terms[chosen[-1]].words
            left = [at for at in left if not _repeat(last, self._terms[at].words)]
            best = max(left, key=closeness, default=None)
            if best is None or closeness(best) < closeness() + _LEAST_GAIN:
                break
            chosen.append(best)
        words = [self._terms[at].words for at in chosen]
        return _distinct([*words, *self._spelt_cues(name, members)])[1 : 1 + _DEFINING_WORDS]

    def _spelt_cues(self, name: int, members: Sequence[int]) -> list[str]:
        """A model passes over a bare name where the other labels have many words."""
        subject = self._terms[name].subject
        said = " ".join(self.passages.texts[at] for at in members).casefold()
        spelt = (cue for cue in (subject.cues if subject else ()) if plain(cue) in said)
        return list(spelt)[:_DEFINING_CUES]

    def _meaning(self, terms: Sequence[int]) -> Floats:
        """The first is the name, which counts double."""
        return unit(self.passages.term_vectors[[terms[0], *terms]].sum(0))

    def _marks_out(self, members: Sequence[int]) -> NDArray[np.bool_]:
        """The terms that the group has more of the uses of than any group of its size would."""
        overall = self._shares(range(len(self.passages.texts)))
        size = len(members) / len(self.passages.texts)
        return np.asarray(self._shares(members) * size >= overall * (size + (1 - size) * _MARKING))

    def _keywords(self, members: Sequence[int]) -> list[str]:
        (inside, outside), shares = self._closeness(members), self._shares(members)
        marks = (
            (inside - outside) * np.sqrt(shares) * (self._marks_out(members) & ~self._is_general)
        )
        best = np.argsort(-marks, kind="stable")[: 4 * _KEYWORDS]
        return _distinct([self._terms[at].words for at in best if marks[at] > 0])[:_KEYWORDS]

    def _marks(self, members: Sequence[int]) -> Floats:
        """How well each term would name them. Where none may, a subject is the lesser evil."""
        (inside, outside), shares = self._closeness(members), self._shares(members)
        penalty = _LAST_RESORT * ~self._may_name(members) * np.where(self._is_general, 1, 2)
        bonus = _FOUND * shares + _SPELT * self._spelt_shares(members) * self._is_general
        return np.asarray(inside - _CONTRAST * outside + bonus - penalty)

    def _may_name(self, members: Sequence[int]) -> NDArray[np.bool_]:
        is_doubted = (self._spelt_shares(members) <= _HARDLY_SPELT) & self._doubts_unspelt
        of_subject = np.where(is_doubted, _UNSPELT_SHARE, _SUBJECT_SHARE)
        is_found = self._shares(members) >= np.where(self._is_general, of_subject, _PHRASE_SHARE)
        return np.asarray(is_found & ~self._is_too_narrow)

    def _spelt_shares(self, members: Sequence[int]) -> Floats:
        places = set(members)
        return np.array([len(term.spelt_in & places) / len(places) for term in self._terms])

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
        if not any(_repeat(phrase, old) for old in kept):
            kept.append(phrase)
    return kept


def _repeat(first: str, second: str) -> bool:
    return plain(first) in plain(second) or plain(second) in plain(first)
