"""Runs of text in a row, written so that what is raised or struck out stays apart from the rest."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from seqgpt_webui.files.word_styles import Position

_RAISED = str.maketrans("0123456789+-−–()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_FIGURES = re.compile(r"[-−–+(), ]*[0-9][-−–+(), 0-9]*")
_ORDINAL_ENDING = re.compile(r"st|nd|rd|th|er|re|[eè]me|[eo]s?|[ºª°]", re.IGNORECASE)
_ENDS_IN_NUMBER = re.compile(r"\d[.,]?$")
_BEGINS_WITH_NUMBER = re.compile(r"[.,]?\d")
_ENDS_IN_TEN = re.compile(r"(?<![\d.,$£€¥])10$")
# As much of a neighbour as these patterns look at.
_CONTEXT_CHARS = 4


class Piece(NamedTuple):
    text: str
    position: Position = "line"
    is_struck: bool = False


def as_line(pieces: Iterable[Piece]) -> str:
    alike = groupby((piece for piece in pieces if piece.text), key=lambda piece: piece[1:])
    merged = [Piece("".join(piece.text for piece in group), *look) for look, group in alike]
    return "".join(_written(merged, at) for at in range(len(merged)))


def _written(pieces: Sequence[Piece], at: int) -> str:
    text, position, is_struck = pieces[at]
    if not text.strip() or (position == "line" and not is_struck):
        return text
    before = pieces[at - 1].text[-_CONTEXT_CHARS:] if at else ""
    after = pieces[at + 1].text[:_CONTEXT_CHARS] if at + 1 < len(pieces) else ""
    if is_struck:
        return _spaced(text.replace(text.strip(), f"~~{text.strip()}~~"), before, after)
    follows_number = bool(_ENDS_IN_NUMBER.search(before)) and not text[0].isspace()
    precedes_number = bool(_BEGINS_WITH_NUMBER.match(after)) and not text[-1].isspace()
    if position in ("subscript", "shifted") and not (follows_number or precedes_number):
        return text
    if position == "superscript" and _ENDS_IN_TEN.search(before) and _FIGURES.fullmatch(text):
        return text.translate(_RAISED)  # it may be a power, which has no value as a number
    if position != "note" and follows_number and _ORDINAL_ENDING.fullmatch(text.strip()):
        return text + " " * precedes_number
    return " " * follows_number + _as_mark(text, position, follows_number) + " " * precedes_number


def _as_mark(text: str, position: Position, follows_number: bool) -> str:
    if _FIGURES.fullmatch(text):
        return text.translate(_LOWERED if position == "subscript" else _RAISED)
    # Bare, the mark in "5 m" would be a unit or a million.
    is_unclear = (follows_number or position == "note") and text[0].isalnum()
    return f"[{text}]" if is_unclear else text


def _spaced(text: str, before: str, after: str) -> str:
    left = " " if before[-1:].isalnum() and not text[0].isspace() else ""
    right = " " if after[:1].isalnum() and not text[-1].isspace() else ""
    return left + text + right
