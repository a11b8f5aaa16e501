"""A few typical texts for a label."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from seqgpt.codebook.answers import Classification
from seqgpt.text.words import word_places
from seqgpt_webui.findings.report import messages
from seqgpt_webui.findings.report.blocks import Quote
from seqgpt_webui.store.groups import Series
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.repeats import Repeats
from seqgpt_webui.store.search import surest_texts

_CANDIDATES = 24
_MAX_CHARS, _LEAST_WORDS = 240, 5
# Of the words of two quotes, so many in common make one of them a repeat.
_ALIKE = 0.5


class _Candidate(NamedTuple):
    quote: Quote
    words: frozenset[str]
    is_checked: bool
    sureness: float


def typical_quotes(
    indexes: Sequence[tuple[Index, Repeats]], series: Series, count: int, files: Mapping[str, str]
) -> list[Quote]:
    """Of those that surely have the label, the ones whose words the others have too.

    `files` has the titles that a quote names its file by, by the job's id.
    """
    found: list[_Candidate] = []
    for index, repeats in reversed(indexes):
        if (wanted := _CANDIDATES - len(found)) > 0:
            numbers = surest_texts(index, series, repeats, wanted)
            found += _candidates(index, series, numbers, files.get(index.job.id, ""))
    usual = Counter(word for candidate in found for word in candidate.words)

    def rank(candidate: _Candidate) -> tuple[bool, bool, float]:
        words = candidate.words
        shared = sum(math.log(usual[word]) for word in words) / max(1, len(words)) ** 0.7
        return len(words) >= _LEAST_WORDS, candidate.is_checked, shared * candidate.sureness**4

    kept: list[_Candidate] = []
    for candidate in sorted(found, key=rank, reverse=True):
        if not any(_are_alike(candidate.words, other.words) for other in kept):
            kept.append(candidate)
    return [candidate.quote for candidate in kept[:count]]


def _candidates(
    index: Index, series: Series, numbers: Sequence[int], file: str
) -> list[_Candidate]:
    found = []
    for row in index.rows.numbered(numbers):
        answer = row.answers.find(series.question)
        if not (isinstance(answer, Classification) and row.text.strip()):
            continue
        felt = answer.sentiments.get(series.label)
        # Where no confidence is known, the words alone decide.
        sureness = answer.scores.get(series.label, 0.0) if answer.scores else 1.0
        if felt and series.sentiment and felt.confidence is not None:
            sureness *= felt.confidence
        text = _excerpt(row.text, felt.quote.start if felt and felt.quote else 0)
        source: str = messages.ROW(row=row.number)
        if file:
            source = messages.ROW_OF(file=file, row=row.number)
        is_checked = answer.source == "person"
        quote = Quote(text, messages.CHECKED_ROW(row=source) if is_checked else source)
        words = frozenset(text[start:end].casefold() for start, end in word_places(text))
        found.append(_Candidate(quote, words, is_checked, sureness))
    return found


def _excerpt(text: str, start: int) -> str:
    """Of a long text, the part from the words that gave its sentiment."""
    start = start if len(text) > _MAX_CHARS else 0
    part = " ".join(text[start : start + _MAX_CHARS].split())
    if is_cut := start + _MAX_CHARS < len(text.rstrip()):
        part = part[:-20] + part[-20:].rsplit(" ", 1)[0]
    return f"{'…' if start else ''}{part}{'…' if is_cut else ''}"


def _are_alike(one: frozenset[str], other: frozenset[str]) -> bool:
    return len(one & other) >= _ALIKE * len(one | other)
