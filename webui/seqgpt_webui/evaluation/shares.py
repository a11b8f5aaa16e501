"""Shares corrected for the machine's errors, and which differences are beyond chance."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seqgpt_webui.evaluation.intervals import Estimate, Indexes, proportion
from seqgpt_webui.evaluation.threshold import MIN_SAMPLE

FALSE_ALARM = 0.05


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


def differences(
    counts: Indexes, sizes: Indexes, totals: Indexes, rows: int, tables: int = 1
) -> list[Difference]:
    """Each group against all the other `rows`, the clearest first. Groups may overlap.

    `counts` is [series, groups], and `totals` are the series' counts in all rows. Each exact test
    gets an equal part of the 5% that so many `tables` share, so with no real difference the list is
    empty 95 times in 100.
    """
    from scipy.stats import hypergeom

    if not counts.size:
        return []
    have, others = totals[:, None], np.maximum(rows - sizes, 1)
    high = hypergeom.sf(counts - 1, rows, have, sizes)
    low = hypergeom.cdf(counts, rows, have, sizes)
    is_real = 2 * np.minimum(high, low) * counts.size * tables <= FALSE_ALARM
    after, before = counts / sizes, (have - counts) / others
    # By the size of the gap against its noise, since the smallest chances all round to zero.
    spread = np.sqrt(have / rows * (1 - have / rows) * (1 / sizes + 1 / others))
    clearness = abs(after - before) / (spread + 1e-12) + 1e-6 * (after > before)
    places = sorted(map(tuple, np.argwhere(is_real).tolist()), key=lambda at: -clearness[at])
    return [Difference(s, g, float(before[s, g]), float(after[s, g])) for s, g in places]


def changes(counts: Indexes, sizes: Indexes, tables: int = 1) -> list[Difference]:
    """Likewise, of groups that are in order and are cut in two at every place."""
    if len(sizes) < 2:
        return []
    from_each, rows = counts[:, ::-1].cumsum(1)[:, -2::-1], sizes[::-1].cumsum()[-2::-1]
    found = differences(from_each, rows, counts.sum(1), int(sizes.sum()), tables)
    return [change._replace(group=change.group + 1) for change in found]
