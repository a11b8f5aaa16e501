"""A figure with the interval that chance leaves around it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Indexes = NDArray[np.integer]

_TINY = 1e-9
_RESAMPLES = 1_000
# Resampling more rows than this takes long and narrows nothing that matters.
_RESAMPLED_CELLS = 20_000_000


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.1%} ({self.low:.1%} to {self.high:.1%})"


def proportion(hits: int, count: int) -> Estimate:
    """Clopper and Pearson's interval, which holds however small the sample is."""
    from scipy.special import betaincinv  # here, so that the web process starts without scipy

    def lower_bound(successes: int) -> float:
        return float(betaincinv(successes, count - successes + 1, 0.025)) if successes else 0.0

    return Estimate(hits / count, lower_bound(hits), 1 - lower_bound(count - hits))


def running_proportion(hits: float, count: int, miss_chance: float) -> Estimate:
    """Bounds that each hold however often one looks as the sample grows.

    A bound is the share against which a bet on "it is more", spread evenly over all higher shares,
    has won 1 / `miss_chance` times its stake. By Ville's inequality a fair bet so seldom ever does.
    """
    from scipy.optimize import brentq
    from scipy.special import betainc, betaln

    def lower_bound(right: float) -> float:
        def log_winnings(share: float) -> float:
            wrong = count - right
            spread = betaln(right + 1, wrong + 1) + np.log(betainc(wrong + 1, right + 1, 1 - share))
            fair = right * np.log(share) + (wrong + 1) * np.log1p(-share)
            return float(spread - fair + np.log(miss_chance))

        top = min(right / count, 1 - _TINY)
        return float(brentq(log_winnings, _TINY, top)) if log_winnings(_TINY) > 0 else 0.0

    return Estimate(hits / count, lower_bound(hits), 1 - lower_bound(count - hits))


def resample(count: int, statistic: Callable[[Indexes], float]) -> list[float]:
    """A statistic of the rows drawn again and again. It is given their indexes."""
    rng = np.random.default_rng(0)
    resamples = max(100, min(_RESAMPLES, _RESAMPLED_CELLS // count))
    return [statistic(rng.integers(count, size=count)) for _ in range(resamples)]


def bootstrap(count: int, statistic: Callable[[Indexes], float], least: float = 0.0) -> Estimate:
    """A 95% interval for a statistic that lies between `least` and 1."""
    value = float(statistic(np.arange(count)))
    low, high = np.quantile(resample(count, statistic), [0.025, 0.975]).tolist()
    if low == high:  # rows that all agree say nothing of how many unseen ones would differ
        unseen = proportion(0, count).high
        low, high = max(least, value - unseen), min(1.0, value + unseen)
    return Estimate(value, low, high)
