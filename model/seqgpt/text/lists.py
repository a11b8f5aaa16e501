"""Where a text may hold more values of a field than the one that a model has named."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from seqgpt.text.spans import Found, occurrences
from seqgpt.text.tidy import is_form
from seqgpt.text.windows import Window
from seqgpt.values.reading import Place
from seqgpt.values.types import ValueType, find_places

# A text without any of these is one clause, and has no list.
_JOINS = re.compile(r"[,;&/\n]|[.!?] \S|\b(?:and|or|but)\b")
_BETWEEN_ITEMS = re.compile(r" ?[,;，、] ?|(?P<last>,? (?:and|or|&) |[和及或])")
_FIGURES: tuple[ValueType, ...] = ("date", "money", "number")


def may_list_names(text: str) -> bool:
    return bool(_JOINS.search(text)) and not is_form(text)


def figure_type(value: str, locale: str) -> ValueType | None:
    """For the value of a field that has no type. A serial number counts as a number."""
    for kind in _FIGURES:
        if any(p.end - p.start == len(value) for p in find_places(kind, value, locale)):
            return kind
    digits = sum(map(str.isdigit, value))
    return "number" if digits and digits >= sum(map(str.isalpha, value)) else None


def listed_with(found: Found, kind: ValueType, locale: str) -> list[Found]:
    """The other items of a list such as "$5, $7 and $9", of which `found` is one."""
    text = found.window.text
    starts = list(occurrences(text, found.value, Window(0, text)))
    others = []
    for items in _lists(text, kind, find_places(kind, text, locale)):
        named = [item for item in items if any(item.start <= at < item.end for at in starts)]
        if named:
            others += [text[item.start : item.end] for item in items if item not in named]
    return [Found(found.field, value, found.score, found.window) for value in dict.fromkeys(others)]


def _lists(text: str, kind: ValueType, places: Sequence[Place]) -> Iterator[list[Place]]:
    """Items are written alike, or "I paid $45 and one broke" would be a list."""
    items = list(places[:1])
    for before, place in pairwise(places):
        between = _BETWEEN_ITEMS.fullmatch(text, before.end, place.start)
        shape = _shape(text, place)
        if not between or (kind in _FIGURES and shape != _shape(text, before)):
            items = [place]
            continue
        items = [*items, place]
        # Two are no list in "in room 3, 20 people came", or in "I bought 3 and 2 were broken".
        goes_on = len(shape) == 1 and text[place.end : place.end + 1] == " "
        if len(items) > 2 or (between["last"] and not goes_on):
            yield items


def _shape(text: str, place: Place) -> str:
    """`$0` for $1,250.50, and `0 a 0` for 3 May 2024."""
    written = re.sub(r"[^\W\d]+", "a", text[place.start : place.end])
    return re.sub(r"\d[\d.,]*", "0", written)
