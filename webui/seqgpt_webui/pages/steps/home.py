"""The list of a visitor's projects and recent files, and of what they have deleted."""

import asyncio
import math
import time
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from seqgpt_webui.pages import project_words as words
from seqgpt_webui.pages.panel import Call, Reply
from seqgpt_webui.pages.steps import identity
from seqgpt_webui.pages.steps.place import Place
from seqgpt_webui.pages.steps.uploaded import address_of
from seqgpt_webui.store.folders import Damaged
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.project import Project

_FILES_LISTED = 10
_DAY_S = 86_400


class Listing(BaseModel):
    # Whether every file is listed, and not the recent ones alone.
    every: bool = False


class _Action(BaseModel):
    do: Literal[
        "", "restore", "remove", "discard", "delete_job", "delete_project", "link", "name"
    ] = ""
    id: str = ""


@dataclass(frozen=True)
class _File:
    job: Job
    state: str
    began: str
    link: str


async def act_and_show(call: Call) -> Reply:
    services, visitor, action = call.services, call.visitor, call.action(_Action)
    match action.do:
        case "link":
            return Reply(notice=identity.personal_link(call))
        case "name":
            return await identity.choose_name(call)
        case "remove":
            await services.trash.remove(visitor, action.id)
        case "discard":
            await asyncio.to_thread(services.uploads.discard, visitor.id, action.id)
        case "delete_job":
            await services.delete_job(call.request, services.jobs.find(visitor, action.id))
        case "delete_project":
            await services.trash.delete(visitor, services.projects.find(visitor, action.id))
        case "restore":
            await services.trash.restore(visitor, action.id)
            return call.says("good", words.RESTORED(), await asyncio.to_thread(_listed, call))
    return Reply(await asyncio.to_thread(_listed, call))


def _listed(call: Call) -> str:
    page, services, visitor = call.page, call.services, call.visitor
    every = services.jobs.of(visitor)
    jobs = [job for job in every if isinstance(job, Job)]
    shown = jobs if call.address(Listing).every else jobs[:_FILES_LISTED]
    return page.render(
        "home",
        projects=[
            (project, _way_into(call, project), sum(job.project is project for job in jobs))
            for project in services.projects.of(visitor)
        ],
        uploads=[
            (key, path.name, Place(upload=key).link("questions"))
            for key, path in services.uploads.of(visitor.id).items()
        ],
        files=[_file(call, job) for job in shown],
        more_files=len(jobs) - len(shown),
        damaged=[
            *(("project", project) for project in services.projects.damaged(visitor)),
            *(("job", job) for job in every if isinstance(job, Damaged)),
        ],
        deleted=[
            (item, math.ceil((item.gone_at - time.time()) / _DAY_S))
            for item in services.trash.of(visitor)
        ],
        visitor=visitor,
    )


def _file(call: Call, job: Job) -> _File:
    state: str = job.progress.state
    if job.progress.is_waiting:
        state = "waiting"
    elif call.services.jobs.is_held(job):
        state = "held"
    began = call.page.time_of(job, call.request)
    return _File(job, state, began, address_of(job, _step_for(job)))


def _way_into(call: Call, project: Project) -> str:
    """An owner mostly comes with the next file, and a reviewer to check."""
    return Place(project=project.id).link("data" if call.visitor.owns(project) else "check")


def _step_for(job: Job) -> str:
    return "findings" if job.progress.has_ended else "check"
