"""Which field a value belongs to, where several claim it or a field has room for only one."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping

from seqgpt.codebook.answers import Span, weight
from seqgpt.codebook.names import is_question

# How far before a value its field's name may stand, as in "Payment is due no later than".
_CUE_CHARS = 32
# What one word of a name counts for, beside a score from 0 to 1. From benchmarks/dev_set.py.
_WORD_WEIGHT = 0.2

Claim = tuple[str, str]  # a field and a value


def one_field_a_value(text: str, spans: list[Span]) -> list[Span]:
    """Where fields claim the same words, the strongest claim keeps them. A question is no rival.

    A model that is asked for `due date` gives any date, about as surely as it does for `date`. So
    the words before a value count as well, and a field that narrows another has more to prove.
    """
    contested = [span for span in spans if not is_question(span.field)]
    strength = {span: weight(span.score) + _WORD_WEIGHT * _cues(text, span) for span in contested}
    unproven = _unproven(text, contested)
    for span in unproven:
        strength[span] -= _WORD_WEIGHT

    places: dict[Claim, list[Span]] = defaultdict(list)
    for span in sorted(contested, key=lambda span: -strength[span]):
        places[span.field, span.text].append(span)
    # For each character that is taken, the value that has it.
    taken: dict[int, str] = {}
    lost = set()
    for claim, rivals in places.items():
        free = [span for span in rivals if _is_free(span, taken)]
        if len(free) < len(rivals):  # a value that stands twice can belong to two fields
            free = [span for span in free if span not in unproven]
        if free:
            taken |= dict.fromkeys(range(free[0].start, free[0].end), free[0].text)
        else:
            lost.add(claim)
    return [span for span in spans if (span.field, span.text) not in lost]


def one_value_a_field(text: str, spans: list[Span], fields: Collection[str]) -> list[Span]:
    """Each of `fields` keeps its surest value, where it is written in full or is named."""

    def rank(span: Span) -> tuple[float, int, int]:
        return weight(span.score), len(span.text), _cues(text, span)

    best = [max((s for s in spans if s.field == f), key=rank, default=None) for f in fields]
    return [span for span in spans if span.field not in fields or span in best]


def follows_its_name(text: str, field: str, start: int) -> bool:
    name = _words(field)
    return bool(name) and name <= _words_before(text, start)


def _is_free(span: Span, taken: Mapping[int, str]) -> bool:
    """A value is no rival of its parts between commas, such as an address and its city."""
    rivals = {taken[at] for at in range(span.start, span.end) if at in taken}
    return all(rival in _parts(span.text) or span.text in _parts(rival) for rival in rivals)


def _parts(value: str) -> list[str]:
    return value.split(", ") if ", " in value else []


def _unproven(text: str, spans: list[Span]) -> set[Span]:
    """Those whose place a broader field claims too, while nothing before them says `due`."""
    names = {span.field: _words(span.field) for span in spans}
    # For each character, the spans over it, by their place in `spans`.
    over: dict[int, list[int]] = defaultdict(list)
    for number, span in enumerate(spans):
        for at in range(span.start, span.end):
            over[at].append(number)
    unproven = set()
    for span in spans:
        name = names[span.field]
        rivals = sorted({number for at in range(span.start, span.end) for number in over[at]})
        rival_names = (names[spans[number].field] for number in rivals)
        broader = next((other for other in rival_names if other and other < name), None)
        if broader and _words_before(text, span.start).isdisjoint(name - broader):
            unproven.add(span)
    return unproven


def _cues(text: str, span: Span) -> int:
    return len(_words(span.field) & _words_before(text, span.start))


def _words_before(text: str, start: int) -> set[str]:
    """Back to the last figure, since what stands before that is about another value."""
    before = text[max(0, start - _CUE_CHARS) : start]
    return _words(re.split(r"\d", before)[-1])


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]{3,}", text.casefold())) - {"the", "and", "for"}
