"""What an address names: a project, one of its jobs, and a file that has not been run yet."""

import asyncio
from dataclasses import dataclass
from typing import Annotated, Literal
from urllib.parse import urlencode

from pydantic import BaseModel

from seqgpt_webui.errors import NotFoundError
from seqgpt_webui.pages.panel import Blank, Call
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.messages import NO_SUCH_JOB
from seqgpt_webui.store.project import Project

STEPS = ("data", "questions", "check", "findings")


class Place(BaseModel):
    project: str = ""
    # Empty for the project's newest.
    job: str = ""
    upload: str = ""
    # What has been said of the upload. The rest is guessed.
    encoding: str = ""
    separator: str = ""
    quotes: str = ""
    sheet: str = ""
    header_row: Annotated[int | None, Blank] = None
    first_row: Annotated[int | None, Blank] = None
    last_row: Annotated[int | None, Blank] = None
    column: str = ""
    known: str = ""
    # Of Check: which rows come first, and the accuracy that is needed, in percent.
    order: Literal["", "random"] = ""
    target: Annotated[float | None, Blank] = None

    def link(self, screen: str, **changes: object) -> str:
        """The address of a screen at this place."""
        keys = {key: getattr(self, key) for key in Place.model_fields} | changes
        query = urlencode({key: value for key, value in keys.items() if value not in ("", None)})
        return f"#{screen}?{query}" if query else f"#{screen}"


@dataclass(frozen=True)
class Opened:
    project: Project
    # The oldest first.
    jobs: list[Job]
    job: Job | None

    @property
    def title(self) -> str:
        """A project with no name goes by its file."""
        return self.project.settings.name or (self.jobs[0].spec.file_name if self.jobs else "")


async def open_project(call: Call) -> Opened:
    place, projects = call.address(Place), call.services.projects
    project = projects.get(call.visitor, place.project)
    jobs = await asyncio.to_thread(projects.jobs_in, project)
    job_id = place.job or (jobs[-1].id if jobs else "")
    job = call.services.jobs.use(call.visitor, job_id) if job_id else None
    if job and job.project is not project:
        raise NotFoundError(NO_SUCH_JOB())
    return Opened(project, jobs, job)


async def open_if_any(call: Call) -> Opened | None:
    """A file that has just been dropped is in no project yet."""
    return await open_project(call) if call.address(Place).project else None
