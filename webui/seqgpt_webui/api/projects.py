"""Routes for projects: making, changing, sharing and archiving them."""

import asyncio
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile

from fastapi import APIRouter, Request, UploadFile
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from seqgpt.codebook.book import Codebook
from seqgpt_webui.api.dependencies import TheJob, TheProject, TheVisitor
from seqgpt_webui.api.errors import documented
from seqgpt_webui.api.schemas import Body
from seqgpt_webui.api.transfers import as_download, saved
from seqgpt_webui.gateway import while_connected
from seqgpt_webui.services import Services
from seqgpt_webui.store.database import writing
from seqgpt_webui.store.project import Project, Role
from seqgpt_webui.store.spec import plain_name
from seqgpt_webui.workspace import sharing
from seqgpt_webui.workspace.archive import write_archive
from seqgpt_webui.workspace.exchange import ProjectData, write_export
from seqgpt_webui.workspace.projects import SettingsChange, change_settings, keep_answers, set_label
from seqgpt_webui.workspace.status import ProjectStatus
from seqgpt_webui.workspace.visitors import Visitor

_SCHEMA = {"schema": {"$ref": "#/components/schemas/ProjectData"}}
_TAKES_A_PROJECT = {"requestBody": {"required": True, "content": {"application/json": _SCHEMA}}}
_ERRORS = documented(403, 404, 409, 413, 422, 507)


@dataclass(frozen=True)
class CreatedProject(ProjectStatus):
    # Send it back as X-Visitor-Key, or keep the cookie, to reach the project.
    visitor_key: str


@dataclass(frozen=True)
class DamagedProject:
    id: str
    name: str
    message: str


@dataclass(frozen=True)
class ProjectList:
    projects: list[ProjectStatus]
    damaged: list[DamagedProject]


class ChangeBody(Body):
    name: str | None = None
    codebook: dict[str, object] | None = None
    learns: bool | None = Field(None, description="False undoes learning. Examples are kept.")
    skips: bool | None = None
    stamp: str | None = Field(None, description="Refuse it if the codebook has changed since.")


class LabelBody(Body):
    question: str
    label: str
    in_place_of: str | None = Field(None, description="Rename this label, or merge it into that.")


class NameBody(Body):
    name: str


class LinkBody(Body):
    role: Role = "reviewer"


class SecretBody(BaseModel):
    """The reply that made the link will do as it is."""

    secret: str


def project_routes(services: Services) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["Projects"], responses=_ERRORS)
    projects = services.projects

    @router.post("/projects", status_code=201, openapi_extra=_TAKES_A_PROJECT)
    async def create(visitor: TheVisitor, http: Request) -> CreatedProject:
        """A new project, or one that was exported."""
        with writing(), NamedTemporaryFile() as body:
            async for piece in http.stream():
                body.write(piece)
            body.flush()
            project = await while_connected(http, projects.import_export(visitor, Path(body.name)))
        return await _created(services, visitor, project)

    @router.post("/projects/archive", status_code=201)
    async def restore(file: UploadFile, visitor: TheVisitor, http: Request) -> CreatedProject:
        """A new project from an archive, with its examples and its jobs."""
        async with saved([file]) as ((path, _),):
            project = await while_connected(http, projects.import_archive(visitor, path))
        return await _created(services, visitor, project)

    @router.post("/jobs/{job_id}/project", status_code=201)
    async def keep(job: TheJob, body: NameBody, visitor: TheVisitor) -> CreatedProject:
        """Keep this job, its questions and its corrections as a project with a name."""
        project = await asyncio.to_thread(keep_answers, visitor, job, body.name)
        return await _created(services, visitor, project)

    @router.get("/projects")
    def list_projects(visitor: TheVisitor) -> ProjectList:
        damaged = [DamagedProject(p.id, p.card.name, p.message) for p in projects.damaged(visitor)]
        return ProjectList(projects.statuses(visitor), damaged)

    @router.get("/projects/{project_id}")
    def read(project: TheProject, visitor: TheVisitor) -> ProjectStatus:
        return projects.status(visitor, project)

    @router.patch("/projects/{project_id}")
    def change(project: TheProject, body: ChangeBody, visitor: TheVisitor) -> ProjectStatus:
        """A label that leaves the codebook is retired. Its answers count again if it returns."""
        codebook = None if body.codebook is None else Codebook.from_data(body.codebook)
        wanted = SettingsChange(body.name, codebook, body.learns, body.skips, body.stamp)
        change_settings(visitor, project, wanted)
        return projects.status(visitor, project)

    @router.delete("/projects/{project_id}", status_code=204)
    async def delete(project_id: str, visitor: TheVisitor) -> None:
        """With its examples and its jobs. It can be restored for 7 days."""
        await services.trash.delete(visitor, projects.find(visitor, project_id))

    @router.get("/projects/{project_id}/export", response_model=ProjectData)
    async def export(project: TheProject, http: Request) -> FileResponse:
        return await as_download(http, _file_name(project, ".json"), partial(write_export, project))

    @router.get("/projects/{project_id}/archive", response_class=FileResponse)
    async def archive(project: TheProject, http: Request) -> FileResponse:
        """A zip of the codebook, the examples, the jobs and their files."""
        jobs = await asyncio.to_thread(projects.jobs_to_archive, project)
        write = partial(write_archive, project, jobs)
        return await as_download(http, _file_name(project, ".zip"), write)

    @router.post("/projects/{project_id}/learn")
    async def learn(project: TheProject, visitor: TheVisitor, http: Request) -> ProjectStatus:
        """Learn now, which otherwise happens at the next use, and return when that is done."""
        await while_connected(http, projects.learn(visitor, project))
        return await asyncio.to_thread(projects.status, visitor, project)

    @router.post("/projects/{project_id}/labels")
    def change_label(project: TheProject, body: LabelBody, visitor: TheVisitor) -> ProjectStatus:
        """Add, rename or merge a label. The examples and the jobs follow."""
        set_label(visitor, project, body.question, body.label, body.in_place_of)
        return projects.status(visitor, project)

    return router


def sharing_routes(services: Services) -> APIRouter:
    router = APIRouter(prefix="/v1/projects/{project_id}", tags=["Projects"], responses=_ERRORS)

    @router.post("/link")
    def add_link(
        project: TheProject, visitor: TheVisitor, body: LinkBody | None = None
    ) -> sharing.NewLink:
        """One more link, whose secret is shown this once. In a browser it is `/#join=ID.SECRET`."""
        return sharing.add_link(visitor, project, body.role if body else "reviewer")

    @router.delete("/link", status_code=204)
    def revoke_all(project: TheProject, visitor: TheVisitor) -> None:
        """All who came in by a link are out again, but for the caller."""
        sharing.revoke(visitor, project, None)

    @router.delete("/link/{link_id}", status_code=204)
    def revoke(project: TheProject, link_id: int, visitor: TheVisitor) -> None:
        """Likewise, for one link."""
        sharing.revoke(visitor, project, link_id)

    @router.post("/members")
    async def join(project_id: str, body: SecretBody, visitor: TheVisitor) -> CreatedProject:
        project = services.projects.to_join(project_id)
        joined = await asyncio.to_thread(sharing.join, visitor, project, body.secret)
        return await _created(services, visitor, joined)

    return router


def _file_name(project: Project, suffix: str) -> str:
    return plain_name(f"{project.settings.name.replace('/', ' ')}.seqgpt{suffix}")


async def _created(services: Services, visitor: Visitor, project: Project) -> CreatedProject:
    status = await asyncio.to_thread(services.projects.status, visitor, project)
    return CreatedProject(**vars(status), visitor_key=visitor.key)
