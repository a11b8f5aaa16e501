"""A small real request through each path that users depend on."""

import asyncio
import math
import os
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import psutil

from seqgpt.codebook.answers import Classification, Embedding
from seqgpt.codebook.questions import Embed
from seqgpt.engine.probes import tiny_probe
from seqgpt.engine.request import Request
from seqgpt.errors import NotReadyError, SeqGPTError, first_line
from seqgpt.serving.client import WorkerClient
from seqgpt.serving.protocol import Status
from seqgpt.wording.messages import WORKER_SILENT
from seqgpt_supervisor.home import Home
from seqgpt_webui import subprocesses, units
from seqgpt_webui.child import Child, ChildDiedError
from seqgpt_webui.diagnostics import messages as say
from seqgpt_webui.diagnostics.facts import PathName, Probed
from seqgpt_webui.store import probe as store_probe

# A probe that has taken this long is late, and a reading that is this old says nothing of now.
_LATE_S, _STALE_S = 4.0, 10.0
_GIVE_UP_S = 15
_STALLED_S = 3.0
_LOADING_POLL_S = 0.5
# Far more than rounding moves a score.
_DRIFT = 0.05
_MAX_DATABASES = 200

# It raises what is wrong. It returns the milliseconds that count, or None for an unused path.
Check = Callable[[], float | None]


class Probe:
    """Each try has a thread of its own, so a path that hangs holds up nothing else."""

    def __init__(self, name: PathName, check: Check) -> None:
        self._check = check
        self._last = Probed(name, "unchecked")
        self._began_at: float | None = None
        self._lock = threading.Lock()

    def start(self, older_than_s: float) -> None:
        """One that has not passed is tried again at once."""
        with self._lock:
            last, now = self._last, time.time()
            is_recent = last.state in ("passed", "unused") and now - (last.at or 0) < older_than_s
            if self._began_at or is_recent:
                return
            self._began_at = now
        try:
            threading.Thread(target=self._try, name="seqgpt-probe", daemon=True).start()
        except RuntimeError as error:  # there may be no more threads
            self._end(self._failed(error))

    @property
    def running_s(self) -> float | None:
        return (began_at := self._began_at) and time.time() - began_at

    @property
    def result(self) -> Probed:
        last, began_at, now = self._last, self._began_at, time.time()
        if not began_at or last.state == "failed":
            return last
        if now - began_at > _LATE_S:
            return replace(last, state="late", since=last.since or began_at)
        return last if now - (last.at or 0) < _STALE_S else replace(last, state="unchecked")

    def _try(self) -> None:
        try:
            ms = self._check()
        except Exception as error:
            self._end(self._failed(error))
            return
        passed = Probed(self._last.name, "unused" if ms is None else "passed", time.time(), ms)
        if (self.running_s or 0) > _LATE_S:
            passed = replace(passed, state="late", since=self._last.since or self._began_at)
        self._end(passed)

    def _failed(self, error: Exception) -> Probed:
        """One failure may be a restart's, so only the second in a row counts."""
        last = self._last
        return Probed(
            last.name,
            "failed" if last.error else "unchecked",
            time.time(),
            since=last.since or self._began_at,
            # A probe holds no user's text, so neither does its error.
            error=error.message if isinstance(error, SeqGPTError) else first_line(error),
        )

    def _end(self, result: Probed) -> None:
        with self._lock:
            self._last, self._began_at = result, None


class Probes:
    def __init__(self, home: Home, databases: Callable[[], Sequence[Path]]) -> None:
        """`databases` gives those that are in use, the newest first."""
        self._home, self._databases = home, databases
        self._first_scores: tuple[int | None, dict[str, float]] = (None, {})
        self._probes = [
            Probe("model", self._ask_model),
            Probe("encoder", self._ask_encoder),
            Probe("database", _timed(self._write)),
            Probe("child", _timed(_start_child)),
        ]

    def start(self, older_than_s: float) -> None:
        for probe in self._probes:
            probe.start(older_than_s)

    async def wait(self, most_s: float) -> None:
        """For those that began less than so long ago."""
        while any((probe.running_s or math.inf) < most_s for probe in self._probes):
            await asyncio.sleep(0.02)

    @property
    def results(self) -> list[Probed]:
        return [probe.result for probe in self._probes]

    def _ask_model(self) -> float:
        status = self._status()
        if status.state != "ready" or not status.model:
            raise NotReadyError(status.detail)
        reply = asyncio.run(self._worker.infer(tiny_probe(status.model), _GIVE_UP_S))
        if isinstance(answer := reply.answers[0], Classification):
            if self._first_scores[0] != status.pid:
                self._first_scores = (status.pid, answer.scores)
            first = self._first_scores[1]
            if not all(abs(answer.scores.get(x, math.nan) - first[x]) < _DRIFT for x in first):
                raise SeqGPTError(say.ANSWER_CHANGED())
        if not answer.answered:
            raise SeqGPTError(next(iter(answer.warnings), say.ANSWER_CHANGED()))
        return reply.timing_ms.total - reply.timing_ms.queue

    def _ask_encoder(self) -> float | None:
        """It is a download, so it is left alone until somebody has needed it."""
        while (encoder := self._status().encoder) and encoder.state == "loading":
            time.sleep(_LOADING_POLL_S)  # as long as users do, so that it shows as late
        if not encoder or encoder.state == "unloaded":
            return None
        request = Request.of(Embed(), "Hello", origin="probe", use_cache=False)
        reply = asyncio.run(self._worker.infer(request, _GIVE_UP_S))
        answer = reply.answers[0]
        if not (isinstance(answer, Embedding) and math.isfinite(sum(answer.vector or [math.nan]))):
            raise SeqGPTError(next(iter(answer.warnings), say.ANSWER_CHANGED()))
        return reply.timing_ms.total - reply.timing_ms.queue

    def _write(self) -> None:
        parents = [self._home.path / name for name in ("jobs", "projects", "uploads")]
        for parent in {parent if parent.exists() else self._home.path for parent in parents}:
            store_probe.write_new(parent)
        our_pids = {os.getpid(), *(child.pid for child in psutil.Process().children(True))}
        for path in self._databases()[:_MAX_DATABASES]:
            store_probe.take_lock(path, our_pids)

    @property
    def _worker(self) -> WorkerClient:
        return WorkerClient(self._home.worker_socket)

    def _status(self) -> Status:
        if not (status := asyncio.run(self._worker.status(_GIVE_UP_S))):
            raise NotReadyError(WORKER_SILENT())
        return status


def _start_child() -> None:
    """A new one, with a scratch folder, as reading any file needs. Those at work must move."""
    if (stalled_s := subprocesses.stalled_s()) > _STALLED_S:
        raise SeqGPTError(say.CHILD_STALLED(time=units.duration(stalled_s * 1000)))
    with tempfile.TemporaryDirectory(), closing(Child(subprocesses.MEMORY_BYTES)) as child:
        try:
            child.call(os.getpid, _GIVE_UP_S)
        except ChildDiedError:
            raise SeqGPTError(say.CHILD_DIES()) from None


def _timed(check: Callable[[], None]) -> Check:
    def timed() -> float:
        started_s = time.perf_counter()
        check()
        return (time.perf_counter() - started_s) * 1000

    return timed
