"""What many routes need first: the visitor, and the job or the project that the path names."""

from typing import Annotated

from fastapi import Depends, Header, Request

from seqgpt_webui.api.visitors import HEADER
from seqgpt_webui.services import Services
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.project import Project
from seqgpt_webui.workspace.visitors import Visitor


def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


async def _visitor(
    request: Request, _: Annotated[str | None, Header(alias=HEADER)] = None
) -> Visitor:
    return _services(request).visitor(request)


TheVisitor = Annotated[Visitor, Depends(_visitor)]


def _job(job_id: str, visitor: TheVisitor, request: Request) -> Job:
    return _services(request).jobs.use(visitor, job_id)


async def _project(project_id: str, visitor: TheVisitor, request: Request) -> Project:
    return _services(request).projects.get(visitor, project_id)


TheJob = Annotated[Job, Depends(_job)]
TheProject = Annotated[Project, Depends(_project)]
