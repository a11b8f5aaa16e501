"""Themes that are suggested for a sample of texts, and an analyst's changes to them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from seqgpt.codebook.limits import MAX_LABEL_CHARS
from seqgpt.codebook.questions import Choice
from seqgpt.errors import InvalidInputError
from seqgpt.text.words import is_unspaced
from seqgpt_webui import work
from seqgpt_webui.evaluation.intervals import Floats
from seqgpt_webui.findings import messages
from seqgpt_webui.learning.vectors import ENCODED_AT_ONCE, Send, encode, unpacked
from seqgpt_webui.messages import ENCODING, GROUPING, PREPARING
from seqgpt_webui.subprocesses import run_in_subprocess

MAX_TEXTS, MAX_THEMES = 3_000, 100
# The opening of a text has its theme, and the encoder's time goes with the length.
READ_CHARS = 400
_MIN_TEXTS = 12
# The mean vector of texts that all say the same is nearly as long as each of theirs.
_ALL_ALIKE = 0.96
_KEYWORDS, _DEFINING_KEYWORDS, _EXAMPLES = 6, 5, 3


@dataclass(frozen=True)
class Theme:
    # A phrase of its texts, until somebody renames it.
    name: str
    keywords: list[str]
    # Places among the sample's texts, the most typical first.
    members: list[int]

    @property
    def definition(self) -> str:
        words = list(dict.fromkeys([self.name, *self.keywords]))[:_DEFINING_KEYWORDS]
        return ("、" if any(map(is_unspaced, self.name)) else ", ").join(words)[:MAX_LABEL_CHARS]


@dataclass(frozen=True)
class ThemeSample:
    texts: list[str]
    vectors: Floats = field(repr=False)
    # The number of distinct texts that these were drawn from.
    total: int
    themes: list[Theme] = field(default_factory=list)

    @classmethod
    async def of(cls, send: Send, texts: Sequence[str], total: int = 0) -> "ThemeSample":
        distinct = list(dict.fromkeys(filter(None, map(as_read, texts))))
        if len(distinct) < _MIN_TEXTS:
            raise InvalidInputError(messages.TOO_FEW_TEXTS(count=len(distinct), least=_MIN_TEXTS))
        drawn = random.Random(0).sample(sorted(distinct), min(len(distinct), MAX_TEXTS))
        drawn.sort(key=len)  # those of one length share a pass best
        vectors: list[bytes] = []
        with work.running(PREPARING()) as preparing:
            for start in range(0, len(drawn), ENCODED_AT_ONCE):
                preparing.title = ENCODING(done=f"{start:,}", count=f"{len(drawn):,}")
                vectors += await encode(send, drawn[start : start + ENCODED_AT_ONCE])
        sample = cls(drawn, np.array(list(map(unpacked, vectors))), max(total, len(distinct)))
        if np.linalg.norm(sample.vectors.mean(0)) > _ALL_ALIKE:
            raise InvalidInputError(messages.ALL_ALIKE())
        return sample

    @property
    def note(self) -> str:
        sizes = {"count": f"{len(self.texts):,}", "total": f"{self.total:,}"}
        return messages.SAMPLED(**sizes) if self.total > len(self.texts) else ""

    def examples(self, theme: Theme) -> list[str]:
        return [self.texts[at] for at in theme.members[:_EXAMPLES]]

    def question(self) -> Choice:
        if len({theme.name for theme in self.themes}) < len(self.themes):
            raise InvalidInputError(messages.SAME_THEME_NAME())
        definitions = {theme.name: theme.definition for theme in self.themes}
        return Choice(cast(tuple[str, ...], definitions))

    async def divided(self, send: Send, count: int | None) -> "ThemeSample":
        """Afresh. With None, into the number of themes that parts the texts best."""
        count = count and max(2, min(count, MAX_THEMES, len(self.texts) // 2))
        return await self._regrouped(send, [], list(range(len(self.texts))), count)

    async def split(self, send: Send, at: int) -> "ThemeSample":
        if len(members := self.themes[at].members) < 4:
            raise InvalidInputError(messages.TOO_FEW_TEXTS(count=len(members), least=4))
        return await self._regrouped(send, self.without([at]).themes, members, 2)

    async def merged(self, send: Send, chosen: Sequence[int]) -> "ThemeSample":
        members = [member for at in chosen for member in self.themes[at].members]
        return await self._regrouped(send, self.without(chosen).themes, members, 1)

    def without(self, chosen: Sequence[int]) -> "ThemeSample":
        return replace(self, themes=[t for at, t in enumerate(self.themes) if at not in chosen])

    async def _regrouped(
        self, send: Send, kept: list[Theme], members: list[int], count: int | None
    ) -> "ThemeSample":
        """The encoder chooses each name, among the phrases that mark its theme out."""
        groups, phrases = await run_in_subprocess(
            GROUPING(count=f"{len(members):,}"), _group, self, members, count
        )
        centre, themes = self.vectors.mean(0), list(kept)
        for group, weights in zip(groups, phrases, strict=True):
            weights = weights or {self.texts[group[0]].split()[0][:30]: 1.0}
            meanings = np.array(list(map(unpacked, await encode(send, list(weights)))))
            likeness = meanings @ (self.vectors[group].mean(0) - centre)
            marks = dict(zip(weights, likeness * np.sqrt(list(weights.values())), strict=True))
            keywords = _distinct(sorted(marks, key=lambda phrase: -marks[phrase]))
            taken = {theme.name.casefold() for theme in themes}
            names = (*keywords, *(" / ".join(keywords[:n]) for n in range(2, _KEYWORDS)))
            name = next(
                (n for n in names if n.casefold() not in taken), f"{names[0]} {len(themes)}"
            )
            themes.append(Theme(name, keywords, group))
        return replace(self, themes=sorted(themes, key=lambda theme: -len(theme.members)))


def as_read(text: str) -> str:
    return " ".join(text[:READ_CHARS].split()).encode(errors="replace").decode()


def _group(
    sample: ThemeSample, members: list[int], count: int | None
) -> tuple[list[list[int]], list[dict[str, float]]]:
    from seqgpt_webui.findings import grouping  # only a child needs scikit-learn

    parts = grouping.divide(sample.vectors[members], count) if count != 1 else [range(len(members))]
    points = grouping.centred(sample.vectors)
    groups = [grouping.by_typicality(points, [members[at] for at in part]) for part in parts]
    return groups, grouping.marking_phrases(sample.texts, groups)


def _distinct(phrases: Sequence[str]) -> list[str]:
    """Without those that only repeat a better one."""
    kept: list[str] = []
    for phrase in phrases:
        if not any(
            a.casefold() in b.casefold() for k in kept for a, b in ((k, phrase), (phrase, k))
        ):
            kept.append(phrase)
    return kept[:_KEYWORDS]
