"""Diagnostics inside the web process: runs the sampler, and hands out what it knows."""

import asyncio
import logging
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial

from seqgpt.errors import NotReadyError
from seqgpt_supervisor.settings import Settings
from seqgpt_webui import work
from seqgpt_webui.diagnostics.distribution import Range
from seqgpt_webui.diagnostics.facts import Facts, Running
from seqgpt_webui.diagnostics.metrics import Metrics
from seqgpt_webui.diagnostics.overview import Overview, overview
from seqgpt_webui.diagnostics.sampler import Sampler, Web
from seqgpt_webui.gateway import Gateway
from seqgpt_webui.messages import JOB
from seqgpt_webui.outcomes import ChoreFailures
from seqgpt_webui.store.job import Job
from seqgpt_webui.workspace.jobs import Jobs

_DIGEST_CHARS = 64
_PAUSED_LISTED = 30


class Monitor:
    def __init__(self, settings: Settings, gateway: Gateway, jobs: Jobs) -> None:
        self.metrics = Metrics()
        self.work = partial(_work, jobs)
        on_ready = partial(setattr, gateway, "was_ready", True)
        web = Web(
            gateway.web_times,
            gateway.failed,
            self.work,
            jobs.databases,
            jobs.damaged,
            self.metrics.count,
            on_ready,
        )
        self.sampler = Sampler(settings, web)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        threading.Thread(target=self.sampler.run, name="seqgpt-sampler", daemon=True).start()
        watching = asyncio.create_task(self.sampler.watch_event_loop())
        logging.getLogger("seqgpt_webui").addHandler(failures := ChoreFailures(logging.ERROR))
        try:
            yield
        finally:
            logging.getLogger("seqgpt_webui").removeHandler(failures)
            watching.cancel()
            self.sampler.stop()

    async def facts(self) -> Facts:
        """Waits only in the first moments after a start."""
        for _ in range(100):
            if self.sampler.facts:
                return await self.sampler.checked(self.sampler.facts)
            await asyncio.sleep(0.1)
        raise NotReadyError("No readings could be taken. See: seqgpt logs seqgpt-web")

    async def overview(self, *, is_admin: bool, over: Range = "hour") -> Overview:
        return overview(await self.facts(), is_admin=is_admin, over=over)


def _work(jobs: Jobs) -> list[Running]:
    running = _running(jobs)
    listed = {piece.job for piece in running}
    return running + [
        _of_job(Running(JOB(), _short(job.progress.owner), _since(job.progress.created_at)), job)
        for job in jobs.paused()[:_PAUSED_LISTED]
        if job.id not in listed
    ]


def _running(jobs: Jobs) -> list[Running]:
    """The heaviest first. All who share a pass are charged for it, so shares are scaled."""
    shares = {piece: piece.model_share for piece in work.under_way()}
    scale, found = max(1.0, sum(filter(None, shares.values()))), []
    for piece, share in shares.items():
        owner, seconds = _short(piece.owner), _since(piece.began_at)
        listed = Running(piece.title, owner, seconds, model_share=share and share / scale)
        if job := jobs.known(piece.job):
            listed = replace(_of_job(listed, job), is_held=jobs.is_held(job))
        found.append(listed)
    return sorted(found, key=lambda listed: -(listed.model_share or 0))


def _of_job(listed: Running, job: Job) -> Running:
    return replace(
        listed,
        job=job.id,
        state=job.progress.state,
        file_name=job.spec.file_name,
        rows=job.progress.rows,
        rows_done=job.progress.rows_done,
    )


def _short(owner: str) -> str:
    return owner[:6] if len(owner) == _DIGEST_CHARS else owner


def _since(at: float) -> float:
    return time.time() - at
