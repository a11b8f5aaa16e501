"""From a checked random sample: which rows can be accepted unseen, and at what accuracy."""

import math
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seqgpt_webui.evaluation.intervals import Estimate, Floats, running_proportion

MIN_SAMPLE = 20
# The surest shares of the rows that are considered. They are fixed before any row is checked, and
# their bounds share the 5% chance of a miss, so the one that is chosen holds as well.
_SHARES = (1.0, 0.8, 0.6, 0.4, 0.2)
_MISS_CHANCE = 0.05 / len(_SHARES)
_MIN_ROWS_ABOVE = 10


@dataclass(frozen=True)
class Threshold:
    # Accept the unchecked rows whose confidence is at least this.
    certainty: float
    accept: int
    review: int
    accuracy: Estimate
    # The checked rows of the sample that reach it.
    sampled: int
    # Whether the lower bound does.
    reaches_target: bool
    # About how many more random rows would show that it does, if they went as these did. None when
    # they would not, or when there are not so many left.
    more_rows: int | None


def find_threshold(
    confidences: Floats,
    is_checked: NDArray[np.bool_],
    sampled: Floats,
    is_right: NDArray[np.bool_],
    target: float,
) -> Threshold | None:
    """The most rows that are shown to reach the target. Failing that the soonest, or the best.

    The first two arrays have every row, and the next two the checked random ones. A row
    whose confidence is NaN is never accepted.
    """
    if len(sampled) < MIN_SAMPLE or np.isnan(confidences).all():
        return None
    options, unchecked = [], confidences[~is_checked]
    for share in _SHARES:
        cut = float(np.nanquantile(confidences, 1 - share, method="lower"))
        above, accept = is_right[sampled >= cut], int((unchecked >= cut).sum())
        if len(above) >= _MIN_ROWS_ABOVE:
            accuracy = running_proportion(int(above.sum()), len(above), _MISS_CHANCE)
            is_shown = accuracy.low >= target
            more = None if is_shown else _more_rows(accuracy.value, len(above), accept, target)
            # A random row is among these only now and then.
            more = more and math.ceil(more * len(unchecked) / accept)
            options.append(
                Threshold(
                    cut, accept, len(unchecked) - accept, accuracy, len(above), is_shown, more
                )
            )
    shown = (option for option in options if option.reaches_target)
    soonest = min(options, key=lambda o: (o.more_rows or math.inf, -o.accuracy.value), default=None)
    return next(shown, soonest)


def _more_rows(accuracy: float, count: int, left: int, target: float) -> int | None:
    def is_enough(more: int) -> bool:
        return (
            running_proportion(accuracy * (count + more), count + more, _MISS_CHANCE).low >= target
        )

    return bisect_left(range(left), True, key=is_enough) if left and is_enough(left - 1) else None
