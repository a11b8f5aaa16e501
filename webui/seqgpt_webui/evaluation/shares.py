"""Shares corrected for the machine's errors, and which differences are beyond chance."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seqgpt_webui.evaluation.intervals import Estimate, Indexes, proportion
from seqgpt_webui.evaluation.threshold import MIN_SAMPLE

_FALSE_ALARM = 0.05


class Stratum(NamedTuple):
    """Rows from which one random sample was drawn, as to one label."""

    rows: int
    # Those that the machine gave the label.
    given: int
    sampled: int
    # Of the sample, those that the machine should have given it, and those that it should not.
    missed: int
    false: int


class Difference(NamedTuple):
    series: int
    group: int
    # Before the group and from it on, or else outside it and inside.
    before: float
    after: float


def corrected_share(strata: Sequence[Stratum]) -> Estimate | None:
    """Prediction-powered inference: the machine's share of all rows, less its bias on the sample.

    Exact bounds on the two kinds of error are combined by squares, so it holds on small samples.
    """
    if any(stratum.sampled < min(MIN_SAMPLE, stratum.rows) for stratum in strata):
        return None
    rows = sum(stratum.rows for stratum in strata)
    value, below, above = 0.0, [], []
    for stratum in strata:
        missed, false = (
            proportion(count, stratum.sampled) for count in (stratum.missed, stratum.false)
        )
        value += (stratum.given + stratum.rows * (missed.value - false.value)) / rows
        weight = stratum.rows / rows if stratum.sampled < stratum.rows else 0.0
        below += [weight * (missed.value - missed.low), weight * (false.high - false.value)]
        above += [weight * (missed.high - missed.value), weight * (false.value - false.low)]
    bounds = (value, value - math.hypot(*below), value + math.hypot(*above))
    return Estimate(*(min(1.0, max(0.0, bound)) for bound in bounds))


def clearest_difference(
    counts: Indexes, sizes: Indexes, *, in_order: bool, tables: int = 1
) -> Difference | None:
    """`counts` is [series, groups]. With no real difference it is None 95 times in 100.

    Groups in order are cut in two at every place, and others are each set against the rest. Every
    one of those exact tests gets an equal part of the 5%, which so many `tables` share.
    """
    from scipy.stats import hypergeom

    if len(sizes) < 2 or not len(counts):
        return None
    inside, rows, total = counts, sizes, sizes.sum()
    if in_order:
        inside, rows = counts[:, ::-1].cumsum(1)[:, -2::-1], sizes[::-1].cumsum()[-2::-1]
    have = counts.sum(1, keepdims=True)
    high, low = (
        hypergeom.sf(inside - 1, total, have, rows),
        hypergeom.cdf(inside, total, have, rows),
    )
    chances = 2 * np.minimum(high, low)
    after, before = inside / rows, (have - inside) / np.maximum(total - rows, 1)
    if not (is_real := chances * chances.size * tables <= _FALSE_ALARM).any():
        return None
    # By the size of the gap against its noise, since the smallest chances all round to zero.
    spread = np.sqrt(
        have / total * (1 - have / total) * (1 / rows + 1 / np.maximum(total - rows, 1))
    )
    clearness = is_real * (abs(after - before) / (spread + 1e-12) + 1e-6 * (after > before))
    at = np.unravel_index(clearness.argmax(), clearness.shape)
    return Difference(int(at[0]), int(at[1]) + in_order, float(before[at]), float(after[at]))
