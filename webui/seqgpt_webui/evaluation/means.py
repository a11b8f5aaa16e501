"""A number's mean in the rows with a label and in those without, from counts of its values."""

import math
from typing import NamedTuple

import numpy as np

from seqgpt_webui.evaluation.intervals import Estimate, Floats, Indexes
from seqgpt_webui.evaluation.shares import FALSE_ALARM

# With fewer rows on a side, the rank test's curve is too rough.
LEAST_TESTED = 10
# With fewer rows, their own spread may be small by luck.
_LEAST_FOR_OWN_SPREAD = 30


class Means(NamedTuple):
    having: Estimate
    lacking: Estimate
    is_real: bool


def compare_means(values: Floats, having: Indexes, every: Indexes, tests: int) -> Means | None:
    """For `values` in rising order, the rows that have the label and all rows. None without two
    rows on each side.

    The test is Mann and Whitney's, which one huge value cannot sway. So many `tests` share the 5%.
    """
    lacking = every - having
    if min(having.sum(), lacking.sum()) < 2:
        return None
    overall = _variance(values, every)
    first, second = (_mean(values, counts, overall) for counts in (having, lacking))
    if min(having.sum(), lacking.sum()) < LEAST_TESTED:
        return Means(first, second, is_real=False)
    chance = _rank_chance(having, every, is_higher=first.value > second.value)
    return Means(first, second, is_real=2 * chance * tests <= FALSE_ALARM)


def _mean(values: Floats, counts: Indexes, overall_variance: float) -> Estimate:
    """With Student's 95% interval, within the values that there are."""
    from scipy.special import stdtrit

    rows, mean = int(counts.sum()), float(np.average(values, weights=counts))
    variance = _variance(values, counts)
    if rows < _LEAST_FOR_OWN_SPREAD:
        variance = max(variance, overall_variance)
    margin = float(stdtrit(rows - 1, 0.975)) * math.sqrt(variance / rows)
    return Estimate(
        mean, max(float(values[0]), mean - margin), min(float(values[-1]), mean + margin)
    )


def _variance(values: Floats, counts: Indexes) -> float:
    squares = counts @ (values - np.average(values, weights=counts)) ** 2
    return float(squares / (counts.sum() - 1))


def _rank_chance(having: Indexes, every: Indexes, *, is_higher: bool) -> float:
    """Of ranks so high, or so low. Equal values share their mean rank.

    Where most rows have one value, as with five stars, the sum of a few ranks is skewed, and the
    normal curve would raise false alarms. Pearson's type III allows for that.
    """
    from scipy.stats import pearson3

    rows, some = int(every.sum()), int(having.sum())
    ranks = (every.cumsum() - every / 2 - rows / 2) * (1 if is_higher else -1)
    if not (variance := _variance(ranks, every)):
        return 1.0
    spread = math.sqrt(some * (rows - some) / rows)
    skew = float(every @ ranks**3) / rows / variance**1.5 * (1 - 2 * some / rows) / spread
    z = float(having @ ranks) / math.sqrt(variance) / spread
    # On its short side that curve ends too soon.
    return float(pearson3.sf(z, max(0.0, skew)))
