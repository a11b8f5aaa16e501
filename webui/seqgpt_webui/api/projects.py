"""Routes for projects."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Request, Response
from pydantic import Field

from seqgpt.codebook.book import Codebook
from seqgpt_webui.api.errors import documented
from seqgpt_webui.api.jobs import CreatedJob, FileForm, calling, own_job, uploaded
from seqgpt_webui.api.schemas import Body
from seqgpt_webui.gateway import while_connected
from seqgpt_webui.jobs.database import writing
from seqgpt_webui.jobs.job import Job
from seqgpt_webui.jobs.manager import Visitor
from seqgpt_webui.jobs.rows import View
from seqgpt_webui.projects.browse import matching_examples
from seqgpt_webui.projects.examples import Example, Given, checked_example
from seqgpt_webui.projects.exchange import ProjectData, checked_examples, exported
from seqgpt_webui.projects.lesson import Gain
from seqgpt_webui.projects.project import Project
from seqgpt_webui.services import Services

_SCHEMA = {"schema": {"$ref": "#/components/schemas/ProjectData"}}
_TAKES_A_PROJECT = {"requestBody": {"required": True, "content": {"application/json": _SCHEMA}}}


@dataclass(frozen=True)
class ProjectStatus:
    id: str
    name: str
    codebook: dict[str, Any]
    # It changes with the codebook.
    stamp: str
    examples: int
    jobs: list[str]
    learns: bool
    skips: bool
    has_link: bool
    # Those who have come in by a link.
    members: int
    # Of the last lesson.
    gains: list[Gain]


@dataclass(frozen=True)
class CreatedProject(ProjectStatus):
    # Send it back as X-Visitor-Key, or keep the cookie, to reach the project.
    visitor_key: str


class ChangeBody(Body):
    name: str | None = None
    codebook: dict[str, Any] | None = None
    learns: bool | None = Field(None, description="False undoes learning. Examples are kept.")
    skips: bool | None = None
    stamp: str | None = Field(None, description="Refuse it if the codebook has changed since.")


class LabelBody(Body):
    question: str
    label: str
    in_place_of: str | None = Field(None, description="Rename this label, or merge it into that.")


class ExamplesBody(Body):
    examples: list[Example] = Field(fail_fast=True)


class AnswersBody(Body):
    answers: dict[str, Given]
    stamp: str = Field(description="The example's, as it was listed.")


class NameBody(Body):
    name: str


class SecretBody(Body):
    secret: str


def own_project(services: Services) -> Any:
    """A dependency: the project that the path names, if the caller may work in it."""

    async def project(project_id: str, caller: Annotated[Visitor, calling(services)]) -> Project:
        return services.projects.get(caller, project_id)

    return Depends(project)


def project_routes(services: Services) -> APIRouter:  # noqa: C901
    router = APIRouter(prefix="/v1", tags=["Projects"], responses=documented(404, 409, 413, 422))
    projects, jobs = services.projects, services.jobs
    Caller = Annotated[Visitor, calling(services)]  # noqa: N806
    Own = Annotated[Project, own_project(services)]  # noqa: N806
    OwnJob = Annotated[Job, own_job(services)]  # noqa: N806

    def status(project: Project) -> ProjectStatus:
        about = project.about
        return ProjectStatus(
            id=project.id,
            name=about.name,
            codebook=about.codebook.to_data(),
            stamp=about.stamp,
            examples=project.count(),
            jobs=[job.id for job in projects.jobs_of(project)],
            learns=about.learns,
            skips=about.skips,
            has_link=bool(about.link),
            members=len(about.members),
            gains=[Gain(**gain) for gain in project.gains()[0]],
        )

    def with_key(project: Project, caller: Visitor) -> CreatedProject:
        return CreatedProject(**vars(status(project)), visitor_key=caller.key)

    @router.post("/projects", status_code=201, openapi_extra=_TAKES_A_PROJECT)
    async def create(caller: Caller, http: Request) -> CreatedProject:
        """A new project, or one that was exported."""
        with writing(), NamedTemporaryFile() as body:
            async for piece in http.stream():
                body.write(piece)
            body.flush()
            project = await while_connected(http, projects.create_from(caller, Path(body.name)))
        return with_key(project, caller)

    @router.get("/projects")
    def list_projects(caller: Caller) -> dict[str, Any]:
        """`projects`, and those that are `damaged`."""
        damaged = [
            {"id": d.id, "name": d.name, "message": d.message} for d in projects.damaged(caller)
        ]
        return {"projects": list(map(status, projects.of(caller))), "damaged": damaged}

    @router.get("/projects/{project_id}")
    def read(project: Own) -> ProjectStatus:
        return status(project)

    @router.patch("/projects/{project_id}")
    def change(project: Own, body: ChangeBody) -> ProjectStatus:
        given = body.model_dump(exclude_none=True)
        if body.codebook is not None:
            given["codebook"] = Codebook.from_data(body.codebook)
        project.change(**given)
        return status(project)

    @router.delete("/projects/{project_id}", status_code=204)
    async def delete(project_id: str, caller: Caller) -> None:
        """With its examples and its jobs."""
        await projects.delete(caller, project_id)

    @router.get("/projects/{project_id}/export", response_model=ProjectData)
    def export(project: Own) -> Response:
        attachment = {"Content-Disposition": 'attachment; filename="seqgpt-project.json"'}
        return Response(exported(project), headers=attachment, media_type="application/json")

    @router.post("/projects/{project_id}/learn")
    async def learn(project: Own, http: Request) -> ProjectStatus:
        """Learn now, which otherwise happens at the next use, and return when that is done."""
        await while_connected(http, projects.learn(project))
        return status(project)

    @router.post("/projects/{project_id}/labels")
    def set_label(project: Own, body: LabelBody) -> ProjectStatus:
        """Add, rename or merge a label. The examples follow."""
        project.set_label(body.question, body.label, body.in_place_of)
        return status(project)

    @router.get("/projects/{project_id}/examples")
    def examples(
        project: Own, search: str = "", offset: int = 0, limit: int = 100
    ) -> dict[str, Any]:
        """The newest first, each with an `id` and a `stamp`."""
        found = list(matching_examples(project, View(search)).items())
        page = ({"id": n, "stamp": e.stamp} | e.to_data() for n, e in found[offset:][:limit])
        return {"examples": list(page), "count": len(found)}

    @router.post("/projects/{project_id}/examples")
    def add_examples(project: Own, body: ExamplesBody, caller: Caller) -> ProjectStatus:
        """Refused if they would replace another visitor's answers."""
        project.remember(checked_examples(project.about.codebook, body.examples), caller.owner)
        return status(project)

    @router.post("/projects/{project_id}/examples/file")
    async def import_known(
        project: Own,
        form: Annotated[FileForm, Form(media_type="multipart/form-data")],
        caller: Caller,
        http: Request,
    ) -> ProjectStatus:
        """From the columns that are named for the questions and fields, or from `known_column`."""
        async with uploaded(services, http, form.file) as path:
            await while_connected(http, projects.import_known(caller, project, path, vars(form)))
        return status(project)

    @router.put("/projects/{project_id}/examples/{number}", status_code=204)
    def change_example(project: Own, number: int, body: AnswersBody, caller: Caller) -> None:
        new = checked_example(
            project.about.codebook, Example(project.example(number).text, body.answers)
        )
        project.remember([new], caller.owner, {new.text: body.stamp})

    @router.delete("/projects/{project_id}/examples/{number}", status_code=204)
    def delete_example(project: Own, number: int, caller: Caller) -> None:
        project.replace_example(project.example(number), {}, caller.owner)

    @router.post("/projects/{project_id}/link")
    def make_link(project: Own) -> SecretBody:
        """A new secret, shown this once. In a browser the link is `/#join=ID.SECRET`."""
        return SecretBody(secret=project.make_link())

    @router.delete("/projects/{project_id}/link", status_code=204)
    def revoke(project: Own, caller: Caller) -> None:
        """All who came in by a link are out again, but for the caller."""
        project.revoke(caller.owner)

    @router.post("/projects/{project_id}/members")
    def join(project_id: str, body: SecretBody, caller: Caller) -> CreatedProject:
        return with_key(projects.join(caller, project_id, body.secret), caller)

    @router.post("/jobs/{job_id}/project", status_code=201)
    async def start_from(job: OwnJob, body: NameBody, caller: Caller) -> CreatedProject:
        """Start a project with this job, its questions and its corrections."""
        return with_key(await projects.start_from(caller, body.name, job.codebook, job), caller)

    @router.post("/jobs/{job_id}/again", status_code=201)
    async def run_again(job: OwnJob, caller: Caller, http: Request) -> CreatedJob:
        """A new job on the same file, with its project's codebook and every correction."""
        new = await while_connected(http, projects.run_again(caller, job))
        return CreatedJob(**vars(jobs.status(new)), visitor_key=caller.key)

    return router
