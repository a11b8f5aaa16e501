"""From a checked random sample: which rows can be accepted unseen, and at what accuracy."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seqgpt_webui.evaluation.intervals import Estimate, Floats, proportion

MIN_SAMPLE = 20
# The surest shares of the rows that are considered. They are fixed before any row is checked, and
# their intervals share the 5% chance of a miss, so the one that is chosen holds as well.
_SHARES = (1.0, 0.8, 0.6, 0.4, 0.2)
_MIN_ROWS_ABOVE = 10


@dataclass(frozen=True)
class Threshold:
    # Accept the rows whose certainty is at least this.
    certainty: float
    accept: int
    review: int
    accuracy: Estimate
    # The checked rows among those accepted.
    sampled: int
    reaches_target: bool


def find_threshold(
    certainties: Floats, sampled: Floats, is_right: NDArray[np.bool_], target: float
) -> Threshold | None:
    """The most rows whose sample reaches the target, or failing that the most accurate choice.

    `certainties` has every row's, and `sampled` those of the checked random rows.
    """
    if len(sampled) < MIN_SAMPLE:
        return None
    options = []
    for share in _SHARES:
        # Rounded down to what an export shows, so that filtering there gives the same rows.
        cut = float(np.floor(np.quantile(certainties, 1 - share, method="lower") * 1e4) / 1e4)
        above, accept = is_right[sampled >= cut], int((certainties >= cut).sum())
        if len(above) >= _MIN_ROWS_ABOVE:
            accuracy = proportion(int(above.sum()), len(above), 0.05 / len(_SHARES))
            review = len(certainties) - accept
            options.append(
                Threshold(cut, accept, review, accuracy, len(above), accuracy.value >= target)
            )
    reaching = (option for option in options if option.reaches_target)
    return next(reaching, max(options, key=lambda option: option.accuracy.value))
