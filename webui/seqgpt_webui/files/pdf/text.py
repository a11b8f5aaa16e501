"""A page's glyphs and the entries of its form, as one text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median

from seqgpt_webui.files.arrangement import Piece, arrange
from seqgpt_webui.files.pdf.annotations import Entry
from seqgpt_webui.files.pdf.glyphs import Glyph
from seqgpt_webui.files.pdf.marks import with_marks_attached
from seqgpt_webui.files.pdf.runs import Run, runs_of

# The part of a font's size that lies above the baseline.
_ASCENT = 0.8
_USUAL_SIZE = 10
# In sizes of the page's text.
_WATERMARK_SIZE = 2.5
_MOST_WATERMARKS = 50


def text_of(glyphs: list[Glyph], entries: Sequence[Entry], rotation: int) -> str:
    """The direction with the most text comes first. Watermarks and notes in the margin follow."""
    by_direction = defaultdict(list)
    for glyph in glyphs:
        by_direction[glyph.direction].append(glyph)
    directions = sorted(by_direction, key=lambda way: (way % 90 != 0, -len(by_direction[way])))
    if not directions or directions[0] % 90:
        directions.insert(0, rotation)
    texts = []
    for direction in directions:
        texts += _texts_in(by_direction[direction], entries, direction)
        entries = ()
    return "\n".join(filter(None, texts))


def _texts_in(glyphs: list[Glyph], entries: Sequence[Entry], direction: int) -> list[str]:
    size = median(glyph.size for glyph in glyphs) if glyphs else _USUAL_SIZE
    # A layer from OCR follows its scan, with the skew and with sizes that change word by word.
    is_exact = 2 * sum(glyph.is_visible for glyph in glyphs) >= len(glyphs)
    runs = list(runs_of(glyphs))
    pieces = [_piece(run) for run in (with_marks_attached(runs) if is_exact else runs)]
    watermarks = _watermarks(pieces, size)
    pieces = [piece for piece in pieces if piece not in watermarks]
    pieces += [piece for entry in entries for piece in _written(entry, direction, size)]
    return [arrange(part, is_exact=is_exact)[0] for part in (pieces, sorted(watermarks))]


def _piece(run: Run) -> Piece:
    top = -run.baseline - _ASCENT * run.size
    return Piece(run.text, run.left, top, run.right, top + run.size)


def _watermarks(pieces: list[Piece], size: float) -> set[Piece]:
    """Large letters that lie across other text."""
    large = [piece for piece in pieces if piece.bottom - piece.top > _WATERMARK_SIZE * size]
    return {
        piece
        for piece in large[:_MOST_WATERMARKS]
        if any(_covers(piece, other, size) for other in pieces if other is not piece)
    }


def _covers(large: Piece, other: Piece, size: float) -> bool:
    across = min(large.right, other.right) - max(large.left, other.left)
    baseline = large.top + _ASCENT * (large.bottom - large.top)
    return across > size and large.top < other.top and other.bottom < baseline + size / 2


def _written(entry: Entry, direction: int, size: float) -> Iterator[Piece]:
    """Where a viewer would draw its lines, in the size of the page's text."""
    box, lines = entry.box.upright(direction), entry.text.splitlines()
    spare = box.top - box.bottom - len(lines) * size
    above = min(spare / 2, 0.3 * size) if entry.starts_at_top else spare / 2
    # The inset keeps it from touching its neighbours, which would make one word of them.
    inset = min(0.2 * size, (box.right - box.left) / 4)
    for number, line in enumerate(lines):
        left, top = box.left + inset, -box.top + (above if len(lines) == 1 else max(above, 0))
        right = min(box.right - inset, left + size * max(1, len(line) / 2))
        yield Piece(line.strip(), left, top + number * size, right, top + (number + 1) * size)
