"""The history charts, as points for small SVG drawings."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain

from seqgpt_webui import units
from seqgpt_webui.diagnostics.facts import Facts, Sample
from seqgpt_webui.diagnostics.gpu import Gpu

WIDTH, HEIGHT = 240, 48
_BUCKETS = 60
_MIN_SPAN_S = 300

Points = Iterable[tuple[float, float | None]]


@dataclass(frozen=True)
class Chart:
    # Left edge and height of each bar. A time without a reading has none.
    bars: list[tuple[int, float]]
    bar_width: int
    top: str
    restarts: list[float]
    span_s: float


def history_charts(facts: Facts, most_s: float) -> dict[str, Chart]:
    """Each bar is the peak of its slice of time. The span grows from five minutes to `most_s`."""
    firsts = (*(own.at for own in facts.minutes[:1]), *(r.ended_at for r in facts.records[:1]))
    first_at = min([facts.samples[0].at, *firsts, *(own.at for own in facts.incidents[:1])])
    span_s = min(most_s, max(_MIN_SPAN_S, facts.now.at - first_at))
    start = facts.now.at - span_s
    ends = [incident.at for incident in facts.incidents]
    restarts = [round((at - start) / span_s * WIDTH, 1) for at in ends if at >= start]

    def chart(points: Points, label: Callable[[float], str], least_top: float) -> Chart:
        peaks: dict[int, float] = defaultdict(float)
        for at, value in points:
            if value is not None and at >= start:
                bucket = min(_BUCKETS - 1, int((at - start) / span_s * _BUCKETS))
                peaks[bucket] = max(peaks[bucket], value)
        top, width = max([least_top, *peaks.values()]), WIDTH // _BUCKETS
        bars = [(n * width, round(max(1, peak / top * HEIGHT), 1)) for n, peak in peaks.items()]
        return Chart(bars, width - 1, label(top), restarts, span_s)

    def sampled(read: Callable[[Sample], float | None]) -> Points:
        return ((sample.at, read(sample)) for sample in facts.samples)

    def of_gpu(label: str) -> list[tuple[float, Gpu]]:
        return [(s.at, g) for s in facts.samples if s.gpu for g in s.gpu.gpus if g.label == label]

    def kept(name: str, fresh: Points) -> Points:
        return chain(((minute.at, getattr(minute, name)) for minute in facts.minutes), fresh)

    clicks = (
        (r.ended_at, r.timing_ms.total)
        for r in facts.records
        if r.timing_ms and r.origin == "click"
    )
    waiting = sampled(lambda s: s.worker.load.waiting if s.worker and s.worker.load else None)
    charts = {
        "latency": chart(kept("latency_ms", clicks), units.duration, 100),
        "queue": chart(kept("waiting", waiting), "{:.0f}".format, 5),
        "cpu": chart(kept("cpu", sampled(lambda s: s.host.cpu.busy_share)), units.percent, 1),
        "memory": chart(kept("memory", sampled(lambda s: s.host.memory.share)), units.percent, 1),
    }
    for gpu in facts.now.gpu.gpus if facts.now.gpu else []:
        series = of_gpu(gpu.label)
        charts[f"busy {gpu.label}"] = chart(
            ((at, g.busy_share) for at, g in series), units.percent, 1
        )
        charts[f"memory {gpu.label}"] = chart(
            ((at, g.memory_share) for at, g in series), units.percent, 1
        )
    return charts
