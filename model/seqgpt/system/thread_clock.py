"""Whether another thread of this process is using the CPU."""

import sys
import threading
import time
from contextlib import suppress


class ThreadClock:
    """Made in the thread that it watches. Where threads have no clock, it watches the process."""

    def __init__(self) -> None:
        self._clock = time.CLOCK_PROCESS_CPUTIME_ID
        if sys.platform == "linux":
            self._clock = time.pthread_getcpuclockid(threading.get_ident())
        self._cpu_s = self._busy_at_s = 0.0

    def last_busy_s(self) -> float:
        """The monotonic time of the last call that found the thread's CPU time grown."""
        with suppress(OSError):  # the thread has ended
            if (cpu_s := time.clock_gettime(self._clock)) > self._cpu_s:
                self._cpu_s, self._busy_at_s = cpu_s, time.monotonic()
        return self._busy_at_s
