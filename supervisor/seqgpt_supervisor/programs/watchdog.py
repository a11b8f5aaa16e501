"""The program `seqgpt-watchdog`: restarts a worker that is alive but makes no progress."""

import asyncio
import logging
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import psutil

from seqgpt.engine.status import Stall
from seqgpt.serving.client import WorkerClient
from seqgpt.serving.protocol import Status
from seqgpt_supervisor import audit, messages
from seqgpt_supervisor.errors import ServiceError
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.programs.child import begin
from seqgpt_supervisor.rpc import WORKER, Supervisor
from seqgpt_supervisor.settings import Settings

logger = logging.getLogger(__name__)

_INTERVAL_S = 2.0
_MAX_BACKOFF_S = 600.0
_NO_STALL = Stall(0.0, 0.0)
_FROZEN = (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP, psutil.STATUS_DISK_SLEEP)


@dataclass
class Watch:
    """Decides when to restart."""

    hung_after_s: float
    stall: Stall = _NO_STALL
    _silent_since_s: float | None = None
    _cpu_s: float = 0.0
    _busy_at_s: float = 0.0
    _restarted_s: float = float("-inf")
    _backoff_s: float = 0.0

    def should_restart(self, now_s: float, status: Status | None, cpu_s: float = 0.0) -> bool:
        """A silent worker has no `status`, and is judged by its process's CPU time."""
        if status is None:
            self.stall = self._silence(now_s, cpu_s)
        else:
            self._silent_since_s = None
            self.stall = status.load.stall if status.load else _NO_STALL

        since_restart_s = now_s - self._restarted_s
        if not self.stall.is_hung(self.hung_after_s) or since_restart_s < self._backoff_s:
            return False
        is_relapse = since_restart_s < 2 * _MAX_BACKOFF_S
        self._backoff_s = min(
            _MAX_BACKOFF_S, 2 * (self._backoff_s if is_relapse else self.hung_after_s)
        )
        self._restarted_s, self._silent_since_s = now_s, None
        return True

    def _silence(self, now_s: float, cpu_s: float) -> Stall:
        if self._silent_since_s is None:
            self._silent_since_s = self._busy_at_s = now_s
        if cpu_s != self._cpu_s:
            self._cpu_s, self._busy_at_s = cpu_s, now_s
        return Stall(now_s - self._silent_since_s, now_s - self._busy_at_s)


@dataclass(frozen=True)
class WorkerProcess:
    """The worker as the system sees it."""

    cpu_s: float
    # By a signal, a debugger or a disk that does not answer, none of which a text can cause.
    is_frozen: bool

    @classmethod
    def find(cls, home: Home) -> Self | None:
        with suppress(psutil.Error, ServiceError):
            program = Supervisor(home).programs().get(WORKER)
            if program and program.pid:
                process = psutil.Process(program.pid)
                times = process.cpu_times()
                return cls(times.user + times.system, process.status() in _FROZEN)
        return None


async def watch(settings: Settings) -> None:
    home = Home(settings.home)
    worker = WorkerClient(home.worker_socket)
    decision = Watch(settings.hung_after_s)
    while True:
        await asyncio.sleep(_INTERVAL_S)
        status = await worker.status(timeout_s=_INTERVAL_S)
        process = None if status and status.state != "stopped" else WorkerProcess.find(home)
        if process:  # it runs, so not listening is silence too
            status = None
        if decision.should_restart(time.monotonic(), status, process.cpu_s if process else 0.0):
            if process and process.is_frozen:
                worker.excuse_requests()
            _restart(home, decision.stall)


def _restart(home: Home, stall: Stall) -> None:
    outcome: str = messages.NO_PROGRESS(seconds=f"{stall.seconds:.0f}")
    logger.warning("Restarting %s: %s", WORKER, outcome)
    try:
        Supervisor(home).restart(WORKER, messages.WATCHDOG())
    except ServiceError as error:
        outcome = error.message
    audit.record(home, messages.WATCHDOG(), messages.RESTART(program=WORKER), outcome)


if __name__ == "__main__":
    asyncio.run(watch(begin()))
