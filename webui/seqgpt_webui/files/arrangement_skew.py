"""How far a scanned page is turned, judged by the boxes of its text."""

import math

import numpy as np
from numpy.typing import NDArray

# Up to three degrees each way. The first of equally good ones is taken, so the least come first.
_SLOPES = [math.tan(math.radians(tenths / 10)) for tenths in sorted(range(-30, 31), key=abs)]
# In heights of the text. The wide one bears loose boxes, and the narrow one sharpens the result.
_TOLERANCES = np.array([[0.1], [0.2], [0.4]])
# Any two boxes line up at some slope, so a turn must line up several more than no turn does.
_LEAST_GAIN = 2 * len(_TOLERANCES)


def slope_of(edges: list[tuple[float, float, float, float]]) -> float:
    """How far a line sinks for each unit to the right, given each left, top, right and bottom.

    Rows alone would also line up with their neighbours' cells. The margins tell those apart.
    """
    left, top, right, bottom = np.array(edges, dtype=float).T
    x, y = (left + right) / 2, (top + bottom) / 2
    tolerances = _TOLERANCES * np.percentile(bottom - top, 25)

    def pairs_in_line(slope: float) -> int:
        places = (y - slope * x, left + slope * y, right + slope * y)
        return sum(_close_pairs(values, tolerances) for values in places)

    best = max(_SLOPES, key=pairs_in_line)
    return best if pairs_in_line(best) - pairs_in_line(0) > _LEAST_GAIN else 0


def _close_pairs(values: NDArray[np.float64], tolerances: NDArray[np.float64]) -> int:
    """With a surplus that depends only on the number of values."""
    values = np.sort(values)
    return int(np.searchsorted(values, values + tolerances).sum())
