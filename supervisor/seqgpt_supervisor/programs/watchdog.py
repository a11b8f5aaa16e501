"""The program `seqgpt-watchdog`: restarts a worker that is alive but makes no progress."""

import asyncio
import logging
import time
from dataclasses import dataclass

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


@dataclass
class Watch:
    """Decides when to restart. A busy worker finishes passes, so it is never taken for hung."""

    hung_after_s: float
    _silent_since_s: float | None = None
    _restarted_s: float = float("-inf")
    _backoff_s: float = 0.0

    def should_restart(self, now_s: float, status: Status | None) -> bool:
        if status is not None:
            self._silent_since_s = None
            stalled_s = status.load.stalled_s if status.load else 0.0
        else:
            if self._silent_since_s is None:
                self._silent_since_s = now_s
            stalled_s = now_s - self._silent_since_s

        since_restart_s = now_s - self._restarted_s
        if stalled_s < self.hung_after_s or since_restart_s < self._backoff_s:
            return False
        is_relapse = since_restart_s < 2 * _MAX_BACKOFF_S
        self._backoff_s = min(
            _MAX_BACKOFF_S, 2 * (self._backoff_s if is_relapse else self.hung_after_s)
        )
        self._restarted_s, self._silent_since_s = now_s, None
        return True


async def watch(settings: Settings) -> None:
    home = Home(settings.home)
    worker = WorkerClient(home.worker_socket)
    decision = Watch(settings.hung_after_s)
    while True:
        await asyncio.sleep(_INTERVAL_S)
        status = await worker.status(timeout_s=_INTERVAL_S)
        if decision.should_restart(time.monotonic(), status):
            outcome: str = messages.NO_PROGRESS(seconds=f"{settings.hung_after_s:g}")
            logger.warning("Restarting %s: %s", WORKER, outcome)
            try:
                Supervisor(home).restart(WORKER)
            except ServiceError as error:
                outcome = error.message
            audit.record(home, messages.WATCHDOG(), messages.RESTART(program=WORKER), outcome)


if __name__ == "__main__":
    asyncio.run(watch(begin()))
