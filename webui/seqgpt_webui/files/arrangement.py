"""Pieces of text that lie on a page, put into the order in which a person reads them."""

from collections.abc import Sequence
from typing import NamedTuple


class Piece(NamedTuple):
    """A word or a run of words on one line. The unit is free, and y grows downwards."""

    text: str
    left: float
    top: float
    right: float
    bottom: float


class Placed(NamedTuple):
    """Where a piece stands in the page's text."""

    start: int
    end: int
    piece: Piece


def arrange(pieces: Sequence[Piece]) -> tuple[str, list[Placed]]:
    text, placed = "", []
    for piece in sorted(pieces, key=lambda piece: (piece.top, piece.left)):
        placed.append(Placed(len(text), len(text) + len(piece.text), piece))
        text += piece.text + "\n"
    return text.rstrip("\n"), placed
