"""Time in which this process stood still, which a pass would otherwise count as its work."""

import time
from dataclasses import dataclass, field

from seqgpt.engine.request import Timing

_LEAST_S = 1.5


@dataclass
class Pauses:
    _total_s: float = 0.0
    _seen_s: float = field(default_factory=time.monotonic)
    _cpu_s: float = field(default_factory=time.process_time)

    def total_s(self) -> float:
        """So far. It must be asked at least once a second, since a longer gap is the sign."""
        now_s, cpu_s = time.monotonic(), time.process_time()
        # In a gap that it used the CPU for it was working, and only its event loop was late.
        still_s = (now_s - self._seen_s) - (cpu_s - self._cpu_s)
        if still_s > _LEAST_S:
            self._total_s += still_s
        self._seen_s, self._cpu_s = now_s, cpu_s
        return self._total_s


def with_waiting(timing: Timing, total_ms: float, paused_ms: float) -> Timing:
    """The engine's timing, with all else of the total, and any pause, as time in the queue."""
    stages = (timing.tokenize, timing.generate, timing.decode)
    most_ms = max(0.0, timing.total - paused_ms)
    scale = most_ms / sum(stages) if sum(stages) > most_ms else 1.0
    return Timing.of(max(total_ms, timing.total), *(scale * ms for ms in stages))
