"""Percentiles and shares of the requests' times."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from seqgpt.engine.request import STAGES, Timing

QUANTILES = (0.5, 0.9, 0.99)


@dataclass(frozen=True)
class Percentiles:
    p50: float | None
    p90: float | None
    p99: float | None

    @classmethod
    def of(cls, values: Iterable[float]) -> "Percentiles":
        """By nearest rank, so each is a time that some request really took."""
        ordered = sorted(values)
        if not ordered:
            return cls(None, None, None)
        return cls(*(round(ordered[math.ceil(q * len(ordered)) - 1], 2) for q in QUANTILES))


def by_stage(timings: Sequence[Timing]) -> dict[str, Percentiles]:
    return {s: Percentiles.of(getattr(t, s) for t in timings) for s in (*STAGES, "total")}


def shares(timings: Sequence[Timing]) -> dict[str, float]:
    """Each stage's part of all the time spent, which is the most that fixing it could gain."""
    spent = {stage: sum(getattr(timing, stage) for timing in timings) for stage in STAGES}
    total = sum(spent.values())
    return {stage: ms / total for stage, ms in spent.items()} if total else {}
