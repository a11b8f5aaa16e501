"""Runs of text in a row, written so that what is raised or struck out stays apart from the rest."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from seqgpt_webui.files.raised import CONTEXT_CHARS, as_attached, as_reference
from seqgpt_webui.files.word.styles import Position

_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_ENDS_IN_NUMBER = re.compile(r"\d[.,]?$")
_BEGINS_WITH_NUMBER = re.compile(r"[.,]?\d")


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
    if not (core := text.strip()) or (position == "line" and not is_struck):
        return text
    lead, _, trail = text.partition(core)
    before = (pieces[at - 1].text[-CONTEXT_CHARS:] if at else "") + lead
    after = trail + (pieces[at + 1].text[:CONTEXT_CHARS] if at + 1 < len(pieces) else "")
    if is_struck:
        shown = _apart(f"~~{core}~~", before, after)
    else:
        shown = _off_the_line(core, position, before, after)
    return lead + shown + trail


def _off_the_line(text: str, position: Position, before: str, after: str) -> str:
    precedes_number = bool(_BEGINS_WITH_NUMBER.match(after))
    touches_number = precedes_number or bool(_ENDS_IN_NUMBER.search(before))
    if position == "note":
        return _apart(text, before, after)
    if position != "superscript" and not touches_number:
        return text
    if position == "subscript" and text.isdigit():
        return text.translate(_LOWERED)
    if attached := as_attached(text, before):
        return attached + " " * precedes_number
    if not touches_number and not any(map(str.isdigit, text)):
        return text
    return _apart(as_reference(text), before, after)


def _apart(text: str, before: str, after: str) -> str:
    left = " " if before and not before[-1].isspace() else ""
    right = " " if after[:1].isalnum() else ""
    return left + text + right
