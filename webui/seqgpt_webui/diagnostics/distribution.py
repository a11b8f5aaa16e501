"""How long requests took in the last hour, day and week, in a size that does not grow with them.

Each range is cut into slices of time, and each slice counts its times in narrow bins. All of it
is replaced and never changed, so any thread may read it.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from seqgpt.engine.request import STAGES
from seqgpt.serving.protocol import Record
from seqgpt_webui.diagnostics.latency import QUANTILES, Percentiles

Range = Literal["hour", "day", "week"]
RANGES_S: dict[Range, int] = {"hour": 3600, "day": 86_400, "week": 604_800}

_SLICES = 24
# Each bin's upper edge is this many times its lower one.
_BIN_RATIO = 1.1
_LEAST_MS = 0.1
_SLOWEST = 5

# By a bin's number: how many times fell into it, and their sum in milliseconds.
Bins = dict[int, tuple[int, float]]


@dataclass(frozen=True)
class Distribution:
    # By what was timed: a stage, `total`, `web` or `browser`.
    bins: dict[str, Bins] = field(default_factory=dict)
    slowest: list[Record] = field(default_factory=list)

    @classmethod
    def of(
        cls, records: Iterable[Record], web_ms: Iterable[float], browser_ms: Iterable[float]
    ) -> "Distribution":
        """File jobs and probes are left out."""
        clicks = [record for record in records if record.origin == "click" and record.timing_ms]
        bins = {
            stage: _binned(getattr(click.timing_ms, stage) for click in clicks)
            for stage in (*STAGES, "total")
        }
        bins |= {"web": _binned(web_ms), "browser": _binned(browser_ms)}
        return cls({name: found for name, found in bins.items() if found}, _slowest(clicks))

    @classmethod
    def merged(cls, parts: Sequence["Distribution"]) -> "Distribution":
        bins: dict[str, Bins] = defaultdict(dict)
        for part in parts:
            for name, found in part.bins.items():
                for number, (count, sum_ms) in found.items():
                    _add(bins[name], number, count, sum_ms)
        return cls(dict(bins), _slowest(record for part in parts for record in part.slowest))

    def count(self, name: str) -> int:
        return sum(count for count, _ in self.bins.get(name, {}).values())

    def percentiles(self, name: str) -> Percentiles:
        """Each is the mean of the bin that holds its rank."""
        if not (total := self.count(name)):
            return Percentiles(None, None, None)
        return Percentiles(*(self._at_rank(name, math.ceil(q * total)) for q in QUANTILES))

    def shares(self) -> dict[str, float]:
        """Each stage's part of all the time spent."""
        spent = {s: sum(sum_ms for _, sum_ms in self.bins.get(s, {}).values()) for s in STAGES}
        total = sum(spent.values())
        return {stage: ms / total for stage, ms in spent.items()} if total else {}

    def _at_rank(self, name: str, rank: int) -> float | None:
        for _, (count, sum_ms) in sorted(self.bins[name].items()):
            rank -= count
            if rank <= 0:
                return round(sum_ms / count, 2)
        return None


@dataclass(frozen=True)
class Latencies:
    # For each range, its slices by the second at which they begin.
    slices: Mapping[Range, Mapping[int, Distribution]] = field(default_factory=dict)

    def with_added(self, new: Distribution, at: float) -> "Latencies":
        slices = {}
        for name, range_s in RANGES_S.items():
            kept, begins_at = self._within(name, at), int(at - at % (range_s // _SLICES))
            kept[begins_at] = Distribution.merged([kept.get(begins_at, Distribution()), new])
            slices[name] = kept
        return Latencies(slices)

    def over(self, name: Range, now: float) -> Distribution:
        return Distribution.merged(list(self._within(name, now).values()))

    def _within(self, name: Range, now: float) -> dict[int, Distribution]:
        """A slice goes as soon as its beginning is out of the range."""
        slices = self.slices.get(name, {})
        return {at: found for at, found in slices.items() if at > now - RANGES_S[name]}


def _binned(times_ms: Iterable[float]) -> Bins:
    bins: Bins = {}
    for ms in times_ms:
        _add(bins, math.floor(math.log(max(ms, _LEAST_MS), _BIN_RATIO)), 1, ms)
    return bins


def _add(bins: Bins, number: int, count: int, sum_ms: float) -> None:
    count_before, sum_before_ms = bins.get(number, (0, 0.0))
    bins[number] = (count_before + count, round(sum_before_ms + sum_ms, 2))


def _slowest(records: Iterable[Record]) -> list[Record]:
    return sorted(records, key=lambda r: -r.timing_ms.total if r.timing_ms else 0)[:_SLOWEST]
