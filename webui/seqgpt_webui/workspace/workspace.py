"""Puts the web process's operations together, and keeps its jobs running and its disk tidy."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from seqgpt_supervisor.settings import Settings
from seqgpt_webui.jobs.quota import Quota
from seqgpt_webui.jobs.runner import Answerer, Answering
from seqgpt_webui.jobs.running import RunningJobs
from seqgpt_webui.jobs.uploads import Uploads
from seqgpt_webui.learning.answering import JobAnswering
from seqgpt_webui.store.job import Job
from seqgpt_webui.workspace.jobs import Jobs
from seqgpt_webui.workspace.projects import Projects
from seqgpt_webui.workspace.registry import Registry
from seqgpt_webui.workspace.reviews import Reviews
from seqgpt_webui.workspace.teachers import Teachers
from seqgpt_webui.workspace.trash import Trash

logger = logging.getLogger(__name__)

_AWAITING_EVERY_S = 1.0
_SWEEP_EVERY_S = 30.0


class Workspace:
    def __init__(self, settings: Settings, answerer: Answerer, for_runners: Answerer) -> None:
        """`for_runners` waits for the model as long as it takes, where `answerer` gives up."""
        self._registry = registry = Registry(settings.home)
        teachers = Teachers(answerer)

        def answering_for(job: Job) -> Answering:
            return JobAnswering(job, teachers.of(job.project), for_runners.ask)

        self._running = RunningJobs(for_runners, answering_for)
        self.quota = Quota(settings)
        self.uploads = Uploads(settings.home / "uploads")
        self.jobs = Jobs(registry, self._running, teachers, self.quota, answerer, for_runners)
        self.projects = Projects(registry, teachers, self.quota)
        self.reviews = Reviews(teachers, answerer)
        self.trash = Trash(registry, self._running, teachers, settings.retention_days)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Resumes what was running when this process last ended, however it ended."""
        await asyncio.to_thread(self._registry.load)
        await self.trash.remove_orphans()
        for job in self._registry.jobs.values():
            if isinstance(job, Job) and not self._registry.is_deleted(job):
                self._running.start(job)
        chores = [asyncio.create_task(self._sweep()), asyncio.create_task(self._answer_awaiting())]
        try:
            yield
        finally:
            for chore in chores:
                chore.cancel()
            self._running.stop_all()

    async def _answer_awaiting(self) -> None:
        """Examples come by many doors, and from other processes too."""
        while True:
            await asyncio.sleep(_AWAITING_EVERY_S)
            try:
                await self.jobs.answer_awaiting()
            except OSError:
                logger.exception("Looking at the jobs that wait for examples failed")

    async def _sweep(self) -> None:
        while True:
            try:
                await self.trash.sweep()
                await asyncio.to_thread(self.uploads.remove)
                await asyncio.to_thread(self.quota.sweep)
            except OSError:
                logger.exception("Tidying the disk failed, and will be tried again")
            await asyncio.sleep(_SWEEP_EVERY_S)
