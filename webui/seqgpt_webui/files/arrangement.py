"""Pieces of text that lie on a page, put into the order in which a person reads them."""

from collections.abc import Sequence
from typing import NamedTuple

from seqgpt_webui.files.arrangement_columns import in_reading_order
from seqgpt_webui.files.arrangement_lines import (
    Box,
    is_right_to_left,
    separators,
    with_centred_cells,
)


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


def arrange(pieces: Sequence[Piece], *, is_exact: bool = False) -> tuple[str, list[Placed]]:
    """The page's text, and the place in it of each piece that is not blank, in reading order.

    `is_exact` is for boxes that were typeset rather than recognised: the page is level, and pieces
    that touch are parts of one word.
    """
    pieces = [piece for piece in pieces if piece.text.strip()]
    if not pieces:
        return "", []
    slope = 0 if is_exact else _slope(pieces)
    boxes = [_levelled(piece, index, slope) for index, piece in enumerate(pieces)]
    parts, placed, length = [], [], 0
    for lines in in_reading_order(boxes):
        # Loose boxes reach into the next line, so it takes more to be beside one.
        for line in with_centred_cells(lines, least_shared=0.1 if is_exact else 0.4):
            between = separators(line, is_exact=is_exact)
            if is_right_to_left(line):
                line, between = line[::-1], between[::-1]
            for box, separator in zip(line, [*between, "\n"], strict=True):
                placed.append(Placed(length, length + len(box.text), pieces[box.index]))
                parts.append(box.text + separator)
                length += len(parts[-1])
    return "".join(parts)[:-1], placed


def _slope(pieces: Sequence[Piece]) -> float:
    # numpy is slow to load, and most documents do without it.
    from seqgpt_webui.files.arrangement_skew import slope_of

    return slope_of([piece[1:] for piece in pieces])


def _levelled(piece: Piece, index: int, slope: float) -> Box:
    x, y = (piece.left + piece.right) / 2, (piece.top + piece.bottom) / 2
    height = max(piece.bottom - piece.top, 1e-6)
    # The box around a sloping line is taller than its letters.
    height = max(height - abs(slope) * (piece.right - piece.left), height / 3)
    top, shift = y - slope * x - height / 2, slope * y
    return Box(piece.text, piece.left + shift, top, piece.right + shift, top + height, index)
