"""Asks the NVML process for reports, and never waits long for it."""

import json
import os
import select
import subprocess
import sys
import threading
import time
from contextlib import suppress

from seqgpt_webui.diagnostics.gpu import GpuReport

SLOW_CALL_S = 2.0
# A driver's first call sets it up, which can take seconds on a healthy host.
_SLOW_START_S = 10.0
_GIVE_UP_S = 30.0
_RETRY_S = 60.0


class GpuWatch:
    """Linux ends the probe with the thread that started it, so one lasting thread calls `read`."""

    def __init__(self) -> None:
        self._probe: subprocess.Popen[bytes] | None = None
        self._asked_s: float | None = None
        self._retry_at_s = 0.0
        self._patience_s = _SLOW_START_S
        self._latest: GpuReport | None = None
        self._changed = threading.Condition()

    def read(self, wait_s: float) -> GpuReport | None:
        """The newest report. None until the driver has given its first."""
        if self._is_ready_to_ask():
            report = self._ask(wait_s)
            if report:
                with self._changed:
                    self._latest = report
                    self._changed.notify_all()
        return self._latest

    def next_report(self, timeout_s: float) -> GpuReport | None:
        """For other threads: wait for the sampler's next reading, if there are GPUs to read."""
        with self._changed:
            if self._latest and self._latest.state == "ok":
                self._changed.wait(timeout_s)
            return self._latest

    def close(self) -> None:
        self._retry_at_s = time.monotonic() + _RETRY_S
        self._asked_s = None
        if self._probe:
            self._probe.kill()
            for pipe in (self._probe.stdin, self._probe.stdout):
                if pipe:
                    pipe.close()
            with suppress(subprocess.TimeoutExpired):
                self._probe.wait(0.2)

    def _is_ready_to_ask(self) -> bool:
        if not self._retry_at_s and self._probe:
            return True
        # A probe that is stuck in the driver cannot be killed. It gets no company.
        if time.monotonic() < self._retry_at_s or (self._probe and self._probe.poll() is None):
            return False
        command = [sys.executable, "-m", "seqgpt_webui.diagnostics.nvml"]
        self._probe = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._retry_at_s, self._patience_s = 0.0, _SLOW_START_S
        return True

    def _ask(self, wait_s: float) -> GpuReport | None:
        if not (self._probe and self._probe.stdin and self._probe.stdout):
            return None
        if self._asked_s is None:
            self._asked_s = time.monotonic()
            with suppress(BrokenPipeError):  # the read below finds out
                os.write(self._probe.stdin.fileno(), b"\n")
        readable = select.poll()  # select() fails on descriptors above 1023
        readable.register(self._probe.stdout, select.POLLIN)
        if not readable.poll(wait_s * 1000):
            return self._silence(time.monotonic() - self._asked_s)
        line = self._probe.stdout.readline()
        report = (
            GpuReport.from_json(json.loads(line)) if line.endswith(b"\n") else GpuReport("failed")
        )
        self._asked_s, self._patience_s = None, SLOW_CALL_S
        if report.state != "ok":
            self.close()
        return report

    def _silence(self, silent_s: float) -> GpuReport | None:
        if silent_s < self._patience_s:
            return None
        if silent_s > _GIVE_UP_S:
            self.close()
        return GpuReport("hung", call_s=silent_s)
