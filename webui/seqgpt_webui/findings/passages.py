"""Texts as passages of one subject each, beside the words that could name those subjects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from seqgpt_webui.evaluation.intervals import Floats
from seqgpt_webui.findings.clauses import clauses_of
from seqgpt_webui.findings.subjects import (
    BLAME,
    PRAISE,
    REMARKS,
    VAGUE,
    Language,
    Subject,
    subjects_in,
)

Vectors = Mapping[str, Floats]

# Cosines with the closest subject. From the second on a remark is no rival: "the food was superb"
# is close to both.
_ON_A_SUBJECT, _SURELY_ON_A_SUBJECT = 0.3, 0.5
# And with the closest remark. "The soup was awful" stays under it.
_A_REMARK = 0.6
# Clauses that are this alike, beside the file's others, are about the same thing.
_SAME_THING = 0.2
# A subject is found in a passage if it is one of the few closest.
_CLOSEST_SUBJECTS = 3
# A text is cut where two clauses are this close to subjects, and those are less alike than this.
_CLEARLY_ON_A_SUBJECT, _UNRELATED = 0.33, 0.5
_FEW_CUT = 1.1


class Meanings:
    """The encoder's vectors, with praise and blame taken out so that they part no subject."""

    def __init__(self, vectors: Vectors, language: Language) -> None:
        self._vectors, self.language = vectors, language
        mood = self._encoded(PRAISE).mean(0) - self._encoded(BLAME).mean(0)
        self._mood = unit(mood)
        subjects = subjects_in(language)
        described = self.of([subject.described for subject in subjects])
        self._vague = unit(self.of(VAGUE).mean(0))
        named = self.of([subject.name for subject in subjects])
        self.subjects = _without(self._vague, described + named)
        self._spellings = [subject.spelling for subject in subjects]
        self._remarks = self.of(REMARKS)

    @staticmethod
    def needs(language: Language) -> list[str]:
        """What must be encoded beside the texts."""
        subjects = subjects_in(language)
        return [*REMARKS, *VAGUE, *(s.name for s in subjects), *(s.described for s in subjects)]

    def of(self, texts: Sequence[str]) -> Floats:
        vectors = self._encoded(texts).reshape(-1, len(self._mood))
        return _without(self._mood, vectors)

    def is_remark(self, text: str) -> bool:
        return self._closest(text)[1] > _A_REMARK and not self.has_subject(text)

    def has_subject(self, clause: str) -> bool:
        """It spells one that it is close to, or is closer to one than to saying nothing."""
        (vector,) = self.of([clause])
        subject, remark = self._closest(clause)
        if remark > _A_REMARK:
            return subject > _SURELY_ON_A_SUBJECT
        near = np.flatnonzero(self.subjects @ vector > _ON_A_SUBJECT)
        if any(self._spellings[at].search(clause) for at in near):
            return True
        return subject > max(_ON_A_SUBJECT, float(vector @ self._vague))

    def are_unrelated(self, clauses: Sequence[str]) -> bool:
        """True if two of them are clearly on subjects that have little to do with each other."""
        cosines = self.of(clauses) @ self.subjects.T
        closest = cosines.argmax(1)[cosines.max(1) > _CLEARLY_ON_A_SUBJECT]
        return bool((_cosines(self.subjects[closest]) < _UNRELATED).any())

    def near_each_subject(self, vectors: Floats) -> list[frozenset[int]]:
        """The places of the vectors that it is among the closest subjects of."""
        cosines = vectors @ self.subjects.T
        least = np.sort(cosines)[:, [-_CLOSEST_SUBJECTS]]
        return [frozenset(np.flatnonzero(near).tolist()) for near in (cosines >= least).T]

    def _closest(self, text: str) -> tuple[float, float]:
        """Its cosines with the closest subject, and with the closest remark."""
        (vector,) = self.of([text])
        return float(max(self.subjects @ vector)), float(max(self._remarks @ vector))

    def _encoded(self, texts: Sequence[str]) -> Floats:
        return np.array([self._vectors[text] for text in texts])


class Term(NamedTuple):
    """A general subject, or a phrase of the texts."""

    words: str
    # The places of the passages that spell it, or a word that suggests it.
    spelt_in: frozenset[int]
    # Those, and the ones that it is among the closest subjects of.
    found_in: frozenset[int]
    # None for a phrase.
    subject: Subject | None = None
    # A phrase such as "waiters", which leaves a theme to the subject that it suggests.
    is_cue: bool = False


@dataclass(frozen=True)
class Passages:
    """Whole texts, and the clauses of those that raise several subjects."""

    language: Language
    texts: list[str]
    # For each, the place of the text that it is from. A text's main passage comes first.
    sources: list[int]
    vectors: Floats = field(repr=False)
    terms: list[Term] = field(repr=False)
    term_vectors: Floats = field(repr=False)

    @property
    def are_cut(self) -> bool:
        """True if more than a few texts were cut into clauses."""
        return len(self.texts) > _FEW_CUT * len(set(self.sources))

    @classmethod
    def of(
        cls, cuts: Sequence[list[str]], phrases: Mapping[str, frozenset[int]], meanings: Meanings
    ) -> Self:
        texts = [passage for of_text in cuts for passage in of_text]
        sources = [at for at, of_text in enumerate(cuts) for _ in of_text]
        vectors, subjects = meanings.of(texts), subjects_in(meanings.language)
        terms = []
        for subject, near in zip(subjects, meanings.near_each_subject(vectors), strict=True):
            spelling = subject.spelling
            spelt = frozenset(at for at, text in enumerate(texts) if spelling.search(text))
            terms.append(Term(subject.name, spelt, near | spelt, subject))
        names = {subject.name for subject in subjects}
        cues = {plain(word) for subject in subjects for word in subject.cues}
        own = [words for words in phrases if words not in names]
        terms += (Term(p, phrases[p], phrases[p], is_cue=plain(p) in cues) for p in own)
        term_vectors = np.concatenate([meanings.subjects, meanings.of(own)])
        return cls(meanings.language, texts, sources, vectors, terms, term_vectors)


def plain(words: str) -> str:
    """The same for "Top-ups" and "top up"."""
    return words.casefold().replace("-", " ").removesuffix("s")


def unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9))


def _without(direction: Floats, vectors: Floats) -> Floats:
    return unit(vectors - np.outer(vectors @ direction, direction))


def cut(texts: Sequence[str], meanings: Meanings) -> list[list[str]]:
    """Each text's passages, the main one first. A mere remark, such as "Loved it!", has none."""
    clauses = [clauses_of(text) for text in texts]
    may_cut = not _keep_to_one_thing(clauses, meanings)
    passages = []
    for text, of_text in zip(texts, clauses, strict=True):
        found = list(filter(meanings.has_subject, of_text))
        if may_cut and meanings.are_unrelated(found):
            closeness = meanings.of(found) @ meanings.of([text])[0]
            passages.append([found[at] for at in np.argsort(-closeness, kind="stable")])
        else:
            passages.append(found[:1] if meanings.is_remark(text) else [text])
    return passages


def _keep_to_one_thing(clauses: Sequence[list[str]], meanings: Meanings) -> bool:
    """True for texts such as news, whose clauses only seem to be about different things."""
    vectors = [meanings.of(of_text) for of_text in clauses]
    centre = np.concatenate(vectors).mean(0)
    likeness = [_cosines(unit(of_text - centre)).mean() for of_text in vectors if len(of_text) > 1]
    return 2 * len(likeness) > len(clauses) and bool(np.mean(likeness) > _SAME_THING)


def _cosines(points: Floats) -> Floats:
    """Of each pair."""
    return np.asarray((points @ points.T)[np.triu_indices(len(points), 1)])
