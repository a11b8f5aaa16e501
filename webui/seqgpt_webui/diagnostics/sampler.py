"""One thread takes a sample every two seconds, for all viewers, and keeps an hour of them."""

import asyncio
import errno
import http.client
import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import urlsplit

from seqgpt.serving.client import WorkerClient
from seqgpt.serving.protocol import Record
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.rpc import Supervisor
from seqgpt_supervisor.settings import Settings
from seqgpt_webui import outcomes, work
from seqgpt_webui.diagnostics.facts import Facts, Running, Sample, Thresholds, Timed
from seqgpt_webui.diagnostics.gpu_rules import holdings
from seqgpt_webui.diagnostics.gpu_watch import GpuWatch
from seqgpt_webui.diagnostics.history import History
from seqgpt_webui.diagnostics.host import Disk, HostReader
from seqgpt_webui.diagnostics.latency_history import LatencyHistory
from seqgpt_webui.diagnostics.probes import Probes
from seqgpt_webui.diagnostics.routes import by_route
from seqgpt_webui.diagnostics.verdict import diagnose

logger = logging.getLogger(__name__)

INTERVAL_S = 2.0
HISTORY_S = 3600.0
_MAX_RECORDS = 20_000
_ANSWER_S = 1.5
# Probes cost the model a pass, so they are rare while nobody looks.
_PROBE_EVERY_S, _PROBE_WHEN_ASKED_S, _PROBE_WAIT_S = 30.0, 3.0, 1.5
_LEAST_SLOW_S = 2.0
_LAG_TICK_S = 0.2


@dataclass(frozen=True)
class Web:
    """What only the web process knows. `seqgpt doctor` samples without it."""

    times: Sequence[Timed] = ()
    # Requests that failed at the door. The sampler takes them out.
    failed: deque[Record] = field(default_factory=deque)
    work: Callable[[], list[Running]] = list
    databases: Callable[[], Sequence[Path]] = list
    damaged: Callable[[], list[str]] = list
    on_records: Callable[[list[Record]], None] = lambda _: None
    on_ready: Callable[[], None] = lambda: None


class Sampler:
    def __init__(self, settings: Settings, web: Web | None = None) -> None:
        # Replaced whole and never changed, so any thread may read it. None before the first sample.
        self.facts: Facts | None = None
        self.gpus = GpuWatch()
        self.round_trips: deque[Timed] = deque(maxlen=2_000)
        self._web = web or Web()
        self._history = History(Home(settings.home))
        self._keeps_history = web is not None
        self._latencies = LatencyHistory(Home(settings.home), may_store=self._keeps_history)
        self._uncounted: list[Record] = []
        self._address = urlsplit(settings.url).netloc
        self._home = Home(settings.home)
        self._thresholds = Thresholds(
            settings.slow_s * 1000,
            min(Thresholds.stuck_s, settings.hung_after_s / 2),
            settings.memory_alarm_share,
        )
        self._host = HostReader(settings.memory_alarm_share)
        self._samples: deque[Sample] = deque(maxlen=int(HISTORY_S / INTERVAL_S))
        self._records: deque[Record] = deque(maxlen=_MAX_RECORDS)
        self._records_after = 0.0
        self._probes = Probes(self._home, self._web.databases)
        self._lag_ms = 0.0
        self._stopping = threading.Event()

    def run(self) -> None:
        """Sample until `stop`. The thread has its own event loop, and so outlives a blocked one."""
        with asyncio.Runner() as runner, closing(self.gpus):
            while not self._stopping.wait(INTERVAL_S if self._samples else 0.2):
                try:
                    runner.run(self.sample())
                except Exception:
                    logger.exception("A sample failed")
                    self._stopping.wait(INTERVAL_S)

    def stop(self) -> None:
        self._stopping.set()
        self._latencies.store()

    async def watch_event_loop(self) -> None:
        """Runs on the web server's loop, and notes how late it wakes and what waits."""
        while True:
            started_s = time.monotonic()
            await asyncio.sleep(_LAG_TICK_S)
            self._lag_ms = max(self._lag_ms, (time.monotonic() - started_s - _LAG_TICK_S) * 1000)
            # A request may be waiting for work that another began, such as learning.
            outcomes.count_time(is_excused=any(not piece.job for piece in work.under_way()))

    async def sample(self) -> Facts:
        try:
            sample = await self._read()
        except OSError as error:
            if error.errno != errno.EMFILE or not self._samples:
                raise
            sample = replace(self._samples[-1], at=time.time(), is_out_of_files=True)
        self._samples.append(sample)
        while self._records and self._records[0].ended_at < sample.at - HISTORY_S:
            self._records.popleft()
        facts = Facts(
            tuple(self._samples),
            tuple(self._records),
            tuple(self._web.times),
            tuple(self.round_trips),
            self._thresholds,
            self._web.work(),
            damaged=self._web.damaged(),
        )
        facts = self._with_outcomes(facts)
        if self._keeps_history:
            self._history.note(facts, diagnose(facts)[0].cause)
        facts = replace(facts, minutes=self._history.minutes, incidents=self._history.incidents)
        uncounted, self._uncounted = self._uncounted, []
        facts = replace(facts, latencies=self._latencies.note(facts, uncounted))
        self.facts = facts
        self._probes.start(_PROBE_EVERY_S)
        return facts

    async def checked(self, facts: Facts) -> Facts:
        """With probes of just now, for somebody who asks."""
        self._probes.start(_PROBE_WHEN_ASKED_S)
        await self._probes.wait(_PROBE_WAIT_S)
        return self._with_outcomes(facts)

    def _with_outcomes(self, facts: Facts) -> Facts:
        now, slow_s = time.time(), max(_LEAST_SLOW_S, self._thresholds.slow_ms / 1000)
        routes = by_route(outcomes.recent(), now, slow_s)
        return replace(facts, paths=self._probes.results, routes=routes, read_at=now)

    async def _read(self) -> Sample:
        programs = Supervisor(self._home).programs()
        worker = await WorkerClient(self._home.worker_socket).status(_ANSWER_S, self._records_after)
        records = [self._web.failed.popleft() for _ in range(len(self._web.failed))]
        if worker and worker.records:
            records += worker.records
            self._records_after = worker.records[-1].ended_at
            worker = replace(worker, records=[])
        self._records += sorted(records, key=lambda record: record.ended_at)
        self._uncounted += records
        self._web.on_records(records)
        if worker and worker.state == "ready":
            self._web.on_ready()
        pids = {name: program.pid for name, program in programs.items() if program.pid}
        host = self._host.read(
            pids | (worker.replicas.pids_here() if worker and worker.replicas else {})
        )
        lag_ms, self._lag_ms = self._lag_ms, 0.0
        loopback_ms = self._ping() if programs else None
        gpu, disk = self.gpus.read(0.5), Disk.of(self._home.path)
        gpu = gpu and gpu.with_holdings(holdings(worker))
        return Sample(time.time(), host, worker, programs, gpu, loopback_ms, lag_ms, disk)

    def _ping(self) -> float | None:
        """Any answer will do, a refusal for want of the access key too."""
        started_s = time.perf_counter()
        connection = http.client.HTTPConnection(self._address, timeout=_ANSWER_S)
        with suppress(OSError, http.client.HTTPException), closing(connection):
            connection.request("GET", "/v1/ping")
            connection.getresponse().read()
            return (time.perf_counter() - started_s) * 1000
        return None
