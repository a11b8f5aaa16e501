"""The long-lived parts of the web process, which the API and the pages share."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from starlette.requests import Request

from seqgpt.engine.request import STAGES, Reply, Timing, new_request_id
from seqgpt.engine.request import Request as Asked
from seqgpt.serving.protocol import Status
from seqgpt_supervisor.settings import Settings
from seqgpt_webui.diagnostics.admin import Admin
from seqgpt_webui.diagnostics.monitor import Monitor
from seqgpt_webui.gateway import Gateway
from seqgpt_webui.store.answers import in_text_order
from seqgpt_webui.store.folders import Damaged
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.messages import CANCELLED_BY_ADMIN, PAUSED_BY_ADMIN
from seqgpt_webui.store.progress import JobState
from seqgpt_webui.workspace.visitors import Visitor
from seqgpt_webui.workspace.workspace import Workspace


class Services:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.gateway = Gateway(settings)
        self._workspace = workspace = Workspace(settings, self.gateway, self.gateway.for_runners)
        self.jobs, self.projects, self.reviews = (
            workspace.jobs,
            workspace.projects,
            workspace.reviews,
        )
        self.trash, self.uploads, self.quota = workspace.trash, workspace.uploads, workspace.quota
        self.monitor = Monitor(settings, self.gateway, self.jobs)
        self.admin = Admin(settings, self.monitor)

    @asynccontextmanager
    async def running(self, _: object) -> AsyncIterator[None]:
        async with self.monitor.running(), self._workspace.running():
            yield

    def visitor(self, request: Request) -> Visitor:
        visitor: Visitor = request.state.visitor
        return replace(visitor, is_admin=self.admin.is_admin(request))

    async def change_job(self, request: Request, job: Job, state: JobState) -> None:
        """Where an admin does it to somebody else's job, the job says so."""
        visitor, why = self.visitor(request), ""
        if not self.jobs.is_visitors(visitor, job) and state != "running":
            why = PAUSED_BY_ADMIN() if state == "paused" else CANCELLED_BY_ADMIN()
        await self.jobs.change(visitor, job, state, why)
        self._audit(request, job, state)

    async def retry_job(self, request: Request, job: Job) -> None:
        await self.jobs.retry(job)
        self._audit(request, job, "retried")

    async def delete_job(self, request: Request, job: Job | Damaged) -> None:
        await self.trash.delete(self.visitor(request), job)
        self._audit(request, job, "deleted")

    def _audit(self, request: Request, job: Job | Damaged, done: str) -> None:
        """What an admin does to somebody else's job."""
        visitor = self.visitor(request)
        if visitor.is_admin and not self.jobs.is_visitors(visitor, job):
            self.admin.authorize(request).changed_job(job.id, done)

    async def answer(
        self, visitor: Visitor, project_id: str, texts: str | list[str], *, use_cache: bool = True
    ) -> Reply:
        """As the project would: from memory, or by the model with what was learnt."""
        project, replies = self.projects.get(visitor, project_id), list[Reply]()
        started_s = time.perf_counter()

        async def send(request: Asked) -> Reply:
            replies.append(await self.gateway.infer(request))
            return replies[-1]

        asked = Asked.of(project.settings.codebook, texts, use_cache=use_cache)
        results = [
            {q.name: in_text_order(answers.best(q)) for q in asked.codebook.questions}
            for answers in await self.projects.answering(project, send)(asked)
        ]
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
