"""Themes that are suggested for a sample of texts, and an analyst's changes to them."""

import asyncio
import random
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self, cast

import numpy as np

from seqgpt.codebook.names import Entry
from seqgpt.codebook.notation import as_listed
from seqgpt.codebook.questions import Choice
from seqgpt.errors import InvalidInputError
from seqgpt_webui import work
from seqgpt_webui.evaluation.intervals import Floats
from seqgpt_webui.findings import messages
from seqgpt_webui.findings.clauses import clauses_of, is_non_answer
from seqgpt_webui.findings.naming import Namer, Theme
from seqgpt_webui.findings.passages import Meanings, Passages, cut
from seqgpt_webui.findings.subjects import language_of
from seqgpt_webui.learning.vectors import ENCODED_AT_ONCE, Send, encode, unpacked
from seqgpt_webui.messages import ENCODING, GROUPING, PREPARING
from seqgpt_webui.subprocesses import run_in_subprocess

MAX_TEXTS, MAX_THEMES = 3_000, 100
# The opening of a text has its theme, and the encoder's time goes with the length.
READ_CHARS = 400
_MIN_TEXTS, _MIN_TO_SPLIT = 12, 4
# A new problem is worth noticing early.
MIN_UNFITTED = 4
# The mean vector of texts that all say the same is nearly as long as each of theirs.
_ALL_ALIKE = 0.96
# Several labels cost a prompt each, so they are allowed where this share of texts has several.
_SEVERAL = 0.12
# At the usual threshold, many rows of a theme would be said to fit none.
NONE_BELOW = 0.02
_EXAMPLES = 3
# In cosines. Moving on less evidence lowers the agreement with known classes.
_CLEARLY_BETTER = 0.1


@dataclass(frozen=True)
class ThemeSample:
    texts: list[str]
    passages: Passages = field(repr=False)
    # The number of distinct texts that these were drawn from.
    total: int
    # The number of rows that say "n/a" or the like. They are not among the texts.
    non_answers: int
    send: Send = field(repr=False)
    # The largest first, with the parts of a broad theme together.
    themes: list[Theme] = field(default_factory=list)

    @classmethod
    async def of(cls, send: Send, rows: Sequence[str], *, are_unfitted: bool = False) -> Self:
        """Rows that fit no label may be few, and all about one thing."""
        answers = [text for text in map(as_read, rows) if not is_non_answer(text)]
        distinct = sorted(set(filter(None, answers)))
        least = MIN_UNFITTED if are_unfitted else _MIN_TEXTS
        if len(distinct) < least:
            raise InvalidInputError(messages.TOO_FEW_TEXTS(count=len(distinct), least=least))
        texts = sorted(random.Random(0).sample(distinct, min(len(distinct), MAX_TEXTS)), key=len)
        language = language_of(texts)
        clauses = [clause for text in texts for clause in clauses_of(text)]
        vectors = await _encoded(send, [*texts, *clauses, *Meanings.needs(language)])
        mean = np.mean([vectors[text] for text in texts], 0)
        if np.linalg.norm(mean) > _ALL_ALIKE and not are_unfitted:
            raise InvalidInputError(messages.ALL_ALIKE())
        meanings = Meanings(vectors, language)
        cuts, phrases = await run_in_subprocess(_grouping(texts), _cut, texts, meanings)
        if sum(map(len, cuts)) < _MIN_TO_SPLIT:
            raise InvalidInputError(messages.NO_SUBJECTS())
        vectors |= await _encoded(send, phrases.keys() - vectors.keys())
        passages = await asyncio.to_thread(Passages.of, cuts, phrases, meanings)
        return cls(texts, passages, len(distinct), len(rows) - len(answers), send)

    @property
    def note(self) -> str:
        sizes = {"count": f"{len(self.texts):,}", "total": f"{self.total:,}"}
        return messages.SAMPLED(**sizes) if self.total > len(self.texts) else ""

    @cached_property
    def themes_of(self) -> dict[str, list[int]]:
        """For each text, the places of its themes. The main one comes first."""
        theme_of = {at: n for n, theme in enumerate(self.themes) for at in theme.members}
        found: dict[str, list[int]] = {text: [] for text in self.texts}
        for at in sorted(theme_of):
            if theme_of[at] not in (of_text := found[self.texts[self.passages.sources[at]]]):
                of_text.append(theme_of[at])
        return found

    @property
    def without_theme(self) -> int:
        return sum(not themes for themes in self.themes_of.values())

    @property
    def allows_several(self) -> bool:
        several = sum(len(themes) > 1 for themes in self.themes_of.values())
        return several >= _SEVERAL * len(self.texts)

    @property
    def label_for_the_rest(self) -> str:
        """Where non-answers go, and in a later file a new subject."""
        return "其他" if self.passages.language == "zh" else "other"

    def size(self, theme: Theme) -> int:
        """In texts."""
        return len({self.passages.sources[at] for at in theme.members})

    def examples(self, theme: Theme) -> list[str]:
        return list(dict.fromkeys(self.passages.texts[at] for at in theme.members))[:_EXAMPLES]

    def labels(self, *, are_several: bool) -> list[Entry]:
        """Where each label is judged by itself, every word after its name makes it fit less."""
        if len({theme.name.casefold() for theme in self.themes}) < len(self.themes):
            raise InvalidInputError(messages.SAME_THEME_NAME())
        return [
            Entry(theme.name, "" if are_several else theme.definition, group=theme.group)
            for theme in self.themes
        ]

    def question(self) -> Choice:
        several = self.allows_several
        labels = cast(tuple[str, ...], as_listed(self.labels(are_several=several)))
        return Choice(
            labels, multi_label=several, none=self.label_for_the_rest, none_below=NONE_BELOW
        )

    async def divided(self, count: int | None) -> Self:
        """Afresh. With None, into as many themes as have a subject of their own."""
        count = count and max(2, min(count, MAX_THEMES, len(self.passages.texts) // 2))
        title = _grouping(self.texts)
        found = self._with(await run_in_subprocess(title, _find, self.passages, count))
        return found if count or found.allows_several else await found._as_defined()

    async def _as_defined(self) -> Self:
        """A passage that another theme's definition clearly describes better goes there."""
        vectors = await _encoded(self.send, (theme.definition for theme in self.themes))
        cosines = self.passages.vectors @ np.array([vectors[t.definition] for t in self.themes]).T
        stayed, came = ([list[int]() for _ in self.themes] for _ in range(2))
        for home, theme in enumerate(self.themes):
            for at in theme.members:
                if cosines[at].max() > cosines[at, home] + _CLEARLY_BETTER:
                    came[cosines[at].argmax()].append(at)
                else:
                    stayed[home].append(at)
        moved = zip(self.themes, stayed, came, strict=True)
        return self._with([replace(theme, members=a + b) for theme, a, b in moved if a])

    async def split(self, at: int) -> Self:
        theme, kept = self.themes[at], self.without([at])
        if (count := len(theme.members)) < _MIN_TO_SPLIT:
            raise InvalidInputError(messages.TOO_FEW_TEXTS(count=count, least=_MIN_TO_SPLIT))
        title = _grouping(theme.members)
        parts = await run_in_subprocess(title, _split, self.passages, theme, kept._names)
        return self._with([*kept.themes, *parts])

    def merged(self, chosen: Sequence[int]) -> Self:
        """It stays in their group, if they share one with a theme that is kept. It blocks."""
        members = [member for at in chosen for member in self.themes[at].members]
        kept, groups = self.without(chosen), {self.themes[at].group for at in chosen}
        (theme,) = Namer(self.passages).themes([members], kept._names)
        if len(groups) == 1 and groups <= {other.group for other in kept.themes}:
            theme = replace(theme, group=groups.pop())
        return self._with([*kept.themes, theme])

    def without(self, chosen: Sequence[int]) -> Self:
        return replace(self, themes=[t for at, t in enumerate(self.themes) if at not in chosen])

    @property
    def _names(self) -> list[str]:
        return [theme.name for theme in self.themes]

    def _with(self, themes: Sequence[Theme]) -> Self:
        broad: dict[str, list[Theme]] = {}
        for theme in sorted(themes, key=self.size, reverse=True):
            broad.setdefault(theme.group or theme.name, []).append(theme)
        ordered = sorted(broad.values(), key=lambda parts: -sum(map(self.size, parts)))
        return replace(self, themes=[theme for parts in ordered for theme in parts])


def as_read(text: str) -> str:
    return " ".join(text[:READ_CHARS].split()).encode(errors="replace").decode()


async def _encoded(send: Send, texts: Iterable[str]) -> dict[str, Floats]:
    """Those of one length share a pass best."""
    ordered, vectors = sorted(set(texts), key=lambda text: (len(text), text)), list[bytes]()
    with work.running(PREPARING()) as preparing:
        for start in range(0, len(ordered), ENCODED_AT_ONCE):
            preparing.title = ENCODING(done=f"{start:,}", count=f"{len(ordered):,}")
            vectors += await encode(send, ordered[start : start + ENCODED_AT_ONCE])
    return dict(zip(ordered, map(unpacked, vectors), strict=True))


def _grouping(texts: Collection[object]) -> str:
    return GROUPING(count=f"{len(texts):,}")


# These run in a child, so that only a child needs scikit-learn and jieba.


def _cut(texts: list[str], meanings: Meanings) -> tuple[list[list[str]], dict[str, frozenset[int]]]:
    from seqgpt_webui.findings.phrases import noun_phrases

    cuts = cut(texts, meanings)
    passages = [passage for of_text in cuts for passage in of_text]
    return cuts, noun_phrases(passages, is_english=meanings.language == "en")


def _find(passages: Passages, count: int | None) -> list[Theme]:
    from seqgpt_webui.findings.grouping import find_themes

    return find_themes(passages, count)


def _split(passages: Passages, theme: Theme, taken: list[str]) -> list[Theme]:
    from seqgpt_webui.findings.grouping import split_theme

    return split_theme(passages, theme, taken)
