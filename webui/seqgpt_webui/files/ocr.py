"""The text of a page that is a picture, found with RapidOCR. Functions are for a child process.

Lines are detected on a smaller copy, which is the quicker, and then read from the full picture.
"""

import math
import os
import statistics
from collections.abc import Sequence
from functools import cache
from importlib import resources
from itertools import pairwise
from typing import Any, NamedTuple

import cv2
import numpy as np
from PIL import Image
from rapidocr import RapidOCR

from seqgpt_webui.files.arrangement import Piece, arrange
from seqgpt_webui.files.pictures import size_within
from seqgpt_webui.files.scans import Box, ScannedPage

# A4 at 300 dots to the inch, and at 150.
READ_PIXELS, _DETECTED_PIXELS = 8_700_000, 2_200_000
_SHORTEST_SIDE = 64
_MAX_THREADS = 4
_MODELS = {"Det": "PP-OCRv6_det_small.onnx", "Rec": "PP-OCRv6_rec_small.onnx"}
# Below the first confidence a line is left out, and below the second it is in doubt.
_LEGIBLE, _SURE = 0.5, 0.85
_DOUBTFUL_SHARE = 0.1
# To find which way is up: so many lines, and so many line heights of each.
_LINES_TO_TRY, _LENGTH_TO_TRY = 4, 10
# A gap of so many line heights parts two cells.
_CELL_GAP = 0.9
# The usual height of a detected line, in heights of its letters.
_LINE_TO_INK = 1.5
_NARROW_FORMS = {code + 0xFEE0: code for code in range(0x21, 0x7F)}

Point = tuple[float, float]


class _Quad(NamedTuple):
    """The corners of a line of text."""

    top_left: Point
    top_right: Point
    bottom_right: Point
    bottom_left: Point

    @property
    def width(self) -> float:
        return math.dist(self.top_left, self.top_right)

    @property
    def height(self) -> float:
        return math.dist(self.top_left, self.bottom_left)

    @property
    def slope(self) -> float:
        """In radians."""
        (left, top), (right, end) = self.top_left, self.top_right
        return math.atan2(end - top, right - left)

    def part(self, start: float, end: float) -> "_Quad":
        """Between two shares of its width."""
        top, bottom = (self.top_left, self.top_right), (self.bottom_left, self.bottom_right)
        return _Quad(
            _along(*top, start), _along(*top, end), _along(*bottom, end), _along(*bottom, start)
        )

    def twice_as_high(self) -> "_Quad":
        left, right = (self.top_left, self.bottom_left), (self.top_right, self.bottom_right)
        return _Quad(
            _along(*left, -0.5), _along(*right, -0.5), _along(*right, 1.5), _along(*left, 1.5)
        )


def _along(a: Point, b: Point, share: float) -> Point:
    return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share


class _Line(NamedTuple):
    text: str
    confidence: float
    quad: _Quad


def recognise(picture: Image.Image) -> ScannedPage:
    quads = _detect(picture)
    if turn := _turn_upright(picture, quads):
        picture = picture.rotate(turn, expand=True)
        quads = _detect(picture)
    lines = [_read_line(picture, cell) for quad in quads for cell in _cells(picture, quad)]
    legible = [line for line in lines if line.text and line.confidence >= _LEGIBLE]
    slope = _slope_of(legible)
    by_piece = {_levelled(line, slope): line for line in legible}
    text, placed = arrange(list(by_piece))
    boxes = [_box(at.start, at.end, by_piece[at.piece].quad, picture) for at in placed]
    return ScannedPage(text, boxes, turn, picture.size, is_doubtful=_is_doubtful(lines))


@cache
def _engine() -> Any:
    """The models are named by their files, so that RapidOCR never tries to download one."""
    folder = resources.files("rapidocr") / "models"
    threads = min(_MAX_THREADS, len(os.sched_getaffinity(0)))
    cv2.setNumThreads(1)
    return RapidOCR(
        params={
            **{f"{step}.model_path": str(folder / name) for step, name in _MODELS.items()},
            "EngineConfig.onnxruntime.intra_op_num_threads": threads,
            "Global.log_level": "error",
            "Global.use_preprocess_img": False,
            "Global.use_vertical_padding": False,
            "Det.limit_side_len": 32,
            "Det.max_candidates": 5_000,
        }
    )


def _detect(picture: Image.Image) -> list[_Quad]:
    small = picture.resize(size_within(picture, _DETECTED_PIXELS), Image.Resampling.BOX)
    if min(small.size) < 8:
        return []
    # The detector misses text that touches the edge, as in a cropped screenshot.
    margin = _SHORTEST_SIDE // 2
    pixels = np.pad(_as_bgr(small), ((margin, margin), (margin, margin), (0, 0)), "median")
    found = _engine()(pixels, use_det=True, use_cls=False, use_rec=False)
    if getattr(found, "boxes", None) is None:
        return []
    # Each side by its own scale: the rounding of a short side would add up along a long one.
    corners = (found.boxes - margin) * np.divide(picture.size, small.size)
    return [_Quad(*map(tuple, quad)) for quad in corners.tolist()]


def _turn_upright(picture: Image.Image, quads: Sequence[_Quad]) -> int:
    """Degrees, counterclockwise. The lines' shapes leave two ways, and one of them reads better."""
    across = [quad for quad in quads if quad.width > 2 * quad.height]
    down = [quad for quad in quads if quad.height > 2 * quad.width]
    is_sideways = sum(quad.height for quad in down) > sum(quad.width for quad in across)
    longest = sorted(down if is_sideways else across, key=lambda q: -max(q.width, q.height))
    crops = [_crop(picture, quad) for quad in longest[:_LINES_TO_TRY]]
    crops = [_shortened(crop) for crop in crops]

    def legibility(turn: int) -> float:
        readings = (_read(crop.rotate(turn, expand=True)) for crop in crops)
        return sum(len(text) * confidence**4 for text, confidence in readings)

    return max((90, 270) if is_sideways else (0, 180), key=legibility)


def _shortened(line: Image.Image) -> Image.Image:
    length = _LENGTH_TO_TRY * min(line.size)
    return line.crop((0, 0, min(line.width, length), min(line.height, length)))


def _cells(picture: Image.Image, quad: _Quad) -> list[_Quad]:
    """The detector may take neighbouring cells for one line, whose numbers would run together."""
    return [cell for part in _between_rules(picture, quad) for cell in _between_gaps(picture, part)]


def _between_rules(picture: Image.Image, quad: _Quad) -> list[_Quad]:
    """Unlike a letter's stroke, a table's rule goes on above or below the line."""
    if quad.width < 1.5 * quad.height:
        return [quad]
    ink = _ink(picture, quad.twice_as_high())
    (height, width), line_height = ink.shape, quad.height
    # Widened, since a rule is seldom quite square to the line.
    ink = cv2.dilate(ink.astype(np.uint8), np.ones((1, 3), np.uint8)).astype(bool)
    upwards, downwards = ink[height // 8 : 2 * height // 3], ink[height // 3 : 7 * height // 8]
    is_ruled = upwards.all(axis=0) | downwards.all(axis=0)
    changes = np.flatnonzero(np.diff(is_ruled, prepend=False, append=False))
    rules = [(a, b) for a, b in changes.reshape(-1, 2).tolist() if b - a < line_height / 3]
    cells = list(zip([0, *(b for _, b in rules)], [*(a for a, _ in rules), width], strict=True))
    cells = [(a, b) for a, b in cells if b - a > line_height / 3]
    # A form's boxes for one character each hold one value together.
    are_boxes = len(cells) > 2 and statistics.median(b - a for a, b in cells) < line_height
    if len(cells) < 2 or are_boxes:
        return [quad]
    return [quad.part(a / width, b / width) for a, b in cells]


def _between_gaps(picture: Image.Image, quad: _Quad) -> list[_Quad]:
    if quad.width < 3 * quad.height:
        return [quad]
    ink = _ink(picture, quad)
    height, width = ink.shape
    inked = np.flatnonzero(ink[height // 6 : height - height // 6].any(axis=0))
    # A line that was detected on a much smaller copy has a loose frame.
    line_height = np.clip(_LINE_TO_INK * ink.any(axis=1).sum(), 0.7 * height, height)
    edges = [0]
    for before, after in pairwise(inked.tolist()):
        if after - before > _CELL_GAP * line_height:
            edges += [before + height // 4, after - height // 4]
    edges.append(width)
    return [quad.part(a / width, b / width) for a, b in zip(edges[::2], edges[1::2], strict=True)]


def _ink(picture: Image.Image, quad: _Quad) -> np.ndarray:
    """True for each pixel that is unlike the paper, whether that is light or dark."""
    grey = np.asarray(_crop(picture, quad).convert("L"))
    _, light = cv2.threshold(grey, 0, 1, cv2.THRESH_BINARY + cv2.THRESH_OTSU)
    return np.asarray(light != round(light.mean()))


def _read_line(picture: Image.Image, quad: _Quad) -> _Line:
    crop = _crop(picture, quad)
    turns = (90, 270) if quad.height > 3 * quad.width else (0,)
    readings = [_read(crop.rotate(turn, expand=True)) for turn in turns]
    return _Line(*max(readings, key=lambda reading: reading[1]), quad)


def _read(crop: Image.Image) -> tuple[str, float]:
    found = _engine()(_as_bgr(crop), use_det=False, use_cls=False, use_rec=True)
    if not found.txts:
        return "", 0.0
    text = " ".join(found.txts[0].split())
    # The model now and then takes a bracket or a comma of Western print for a Chinese one.
    narrow = text.translate(_NARROW_FORMS)
    return narrow if narrow.isascii() else text, found.scores[0]


def _crop(picture: Image.Image, quad: _Quad) -> Image.Image:
    size = (max(1, round(quad.width)), max(1, round(quad.height)))
    corners = (*quad.top_left, *quad.bottom_left, *quad.bottom_right, *quad.top_right)
    return picture.transform(
        size, Image.Transform.QUAD, corners, Image.Resampling.BICUBIC, fillcolor="white"
    )


def _as_bgr(picture: Image.Image) -> np.ndarray:
    return np.ascontiguousarray(np.asarray(picture)[:, :, ::-1])


def _slope_of(lines: Sequence[_Line]) -> float:
    long = [line.quad.slope for line in lines if line.quad.width > 5 * line.quad.height]
    return statistics.median(long) if long else 0.0


def _levelled(line: _Line, slope: float) -> Piece:
    """Where it would lie had the page been put straight on the glass."""
    quad = line.quad
    x, y = (statistics.fmean(corner[axis] for corner in quad) for axis in (0, 1))
    x, y = x * math.cos(slope) + y * math.sin(slope), y * math.cos(slope) - x * math.sin(slope)
    across, down = quad.width / 2, quad.height / 2
    return Piece(line.text, x - across, y - down, x + across, y + down)


def _box(start: int, end: int, quad: _Quad, picture: Image.Image) -> Box:
    xs = [round(x / picture.width, 4) for x, _ in quad]
    ys = [round(y / picture.height, 4) for _, y in quad]
    return Box(start, end, min(xs), min(ys), max(xs), max(ys))


def _is_doubtful(lines: Sequence[_Line]) -> bool:
    """By the lines' lengths, so that a speck or a logo does not count for much."""
    unsure = sum(line.quad.width for line in lines if line.confidence < _SURE)
    return unsure > _DOUBTFUL_SHARE * sum(line.quad.width for line in lines)
