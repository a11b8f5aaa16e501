"""The long-lived parts of the web process, which the API and the pages share."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from starlette.requests import Request

from seqgpt.serving.protocol import Status
from seqgpt_supervisor.settings import Settings
from seqgpt_webui.diagnostics.admin import Admin
from seqgpt_webui.diagnostics.monitor import Monitor
from seqgpt_webui.gateway import Gateway
from seqgpt_webui.jobs.manager import Jobs, Visitor
from seqgpt_webui.projects.label_sets import LabelSets


class Services:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.gateway = Gateway(settings)
        self.monitor = Monitor(settings, self.gateway)
        self.admin = Admin(settings, self.monitor)
        self.jobs = Jobs(settings.home / "jobs", self.gateway, settings.retention_days)
        self.label_sets = LabelSets(settings.home / "label-sets.sqlite3")

    @asynccontextmanager
    async def running(self, _: object) -> AsyncIterator[None]:
        async with self.monitor.running(), self.jobs.running():
            yield

    def visitor(self, request: Request) -> Visitor:
        return Visitor(request.state.visitor_key, self.admin.is_admin(request))

    async def status(self) -> Status:
        """The worker's state. A restart from here counts as loading until it has answered."""
        status = await self.gateway.status()
        if self.admin.restarting and not status.replicas:  # replicas go on answering
            return replace(status, state="loading", detail=self.admin.restart_progress)
        return status
