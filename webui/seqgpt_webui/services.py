"""The long-lived parts of the web process, which the API and the pages share."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any, Literal

from starlette.requests import Request

from seqgpt.engine.request import STAGES, Reply, Timing, new_request_id
from seqgpt.engine.request import Request as Asked
from seqgpt.serving.protocol import Status
from seqgpt_supervisor.settings import Settings
from seqgpt_webui.diagnostics.admin import Admin
from seqgpt_webui.diagnostics.monitor import Monitor
from seqgpt_webui.gateway import Gateway
from seqgpt_webui.jobs.folders import Damaged
from seqgpt_webui.jobs.job import Job, JobState
from seqgpt_webui.jobs.manager import Jobs, Visitor
from seqgpt_webui.jobs.messages import CANCELLED_BY_ADMIN, PAUSED_BY_ADMIN
from seqgpt_webui.projects.manager import Projects


class Services:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.gateway = Gateway(settings)
        self.jobs = Jobs(settings, self.gateway, self.gateway.for_runners)
        self.monitor = Monitor(settings, self.gateway, self.jobs)
        self.admin = Admin(settings, self.monitor)
        self.projects = Projects(settings.home / "projects", self.jobs)

    @asynccontextmanager
    async def running(self, _: object) -> AsyncIterator[None]:
        await asyncio.to_thread(self.projects.load)
        async with self.monitor.running(), self.jobs.running():
            yield

    def visitor(self, request: Request) -> Visitor:
        return Visitor(request.state.visitor_key, self.admin.is_admin(request))

    async def change_job(
        self, request: Request, job: Job | Damaged, state: JobState | Literal["deleted"]
    ) -> None:
        """What an admin does to somebody else's job is audited, and the job says so."""
        is_own = self._is_own(request, job)
        if state == "deleted":
            await self.jobs.delete(job)
        elif isinstance(job, Job):
            say = {"paused": PAUSED_BY_ADMIN, "cancelled": CANCELLED_BY_ADMIN}.get(state)
            await self.jobs.change(job, state, say() if say and not is_own else "")
        if not is_own:
            self.admin.authorize(request).changed_job(job.id, state)

    async def retry_job(self, request: Request, job: Job) -> None:
        """An admin's retry of somebody else's job is audited too."""
        await self.jobs.retry(job)
        if not self._is_own(request, job):
            self.admin.authorize(request).changed_job(job.id, "retried")

    def _is_own(self, request: Request, job: Job | Damaged) -> bool:
        visitor = replace(self.visitor(request), is_admin=False)
        return job in (*self.jobs.of(visitor), *self.jobs.damaged(visitor))

    async def answer(self, visitor: Visitor, project_id: str, texts: Any, **options: Any) -> Reply:
        """As the project would: from memory, or by the model with what was learnt."""
        project, replies = self.projects.get(visitor, project_id), list[Reply]()
        started_s = time.perf_counter()

        async def send(request: Asked) -> Reply:
            replies.append(await self.gateway.infer(request))
            return replies[-1]

        asked = Asked.of(project.about.codebook, texts, **options)
        found = await self.projects.teacher(project).answering(send)(asked)
        results = [{q.name: own.suggestion(q) for q in asked.codebook.questions} for own in found]
        stages = (sum(getattr(r.timing_ms, stage) for r in replies) for stage in STAGES[1:])
        timing = Timing.of((time.perf_counter() - started_s) * 1000, *stages)
        model = (await self.gateway.status()).model
        return Reply(new_request_id(), model.name if model else "", results, timing)

    async def status(self) -> Status:
        """The worker's state. A restart from here counts as loading until it has answered."""
        status = await self.gateway.status()
        if self.admin.restarting and not status.replicas:  # replicas go on answering
            return replace(status, state="loading", detail=self.admin.restart_progress)
        return status
