"""Routes for file jobs."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Header, Request, UploadFile
from fastapi.responses import FileResponse
from pydantic import Field
from starlette.types import Receive, Scope, Send

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.names import split_each
from seqgpt.codebook.notation import read_fields
from seqgpt.codebook.questions import KINDS
from seqgpt.wording.phrase import Language
from seqgpt_webui.api.errors import documented
from seqgpt_webui.api.schemas import Body, with_settings_of
from seqgpt_webui.api.visitors import HEADER
from seqgpt_webui.files.documents import Named
from seqgpt_webui.gateway import while_connected
from seqgpt_webui.jobs.database import writing
from seqgpt_webui.jobs.export import SUFFIXES, Output, natural_output
from seqgpt_webui.jobs.job import Job, JobState
from seqgpt_webui.jobs.manager import JobStatus, Visitor
from seqgpt_webui.messages import WRITING
from seqgpt_webui.projects.trends import export_with_trends
from seqgpt_webui.services import Services
from seqgpt_webui.subprocesses import run_in_subprocess

_CHANGES: dict[str, JobState] = {"pause": "paused", "resume": "running", "cancel": "cancelled"}


class FileForm(Body):
    file: list[UploadFile] = Field(description="A table, or documents, or a zip of documents.")
    known_column: str | None = Field(None, description="The column of right answers.")
    column: str | None = Field(None, description="The text column. Guessed when left out.")
    sheet: str | None = None
    header_row: int | None = Field(None, ge=0, description="From 1. 0 says that there is none.")
    first_row: int | None = Field(None, ge=1, description="Where the data begins.")
    encoding: str | None = None
    separator: str | None = None
    quotes: str | None = Field(None, description="standard, backslash or none.")


@with_settings_of(*KINDS.values())
class JobForm(FileForm):
    labels: list[str] = Field([], description="With any usual separator, or a JSON list.")
    fields: list[str] = Field([])
    codebook: str = Field("", description="Further questions, as JSON or YAML.")
    target: str = Field("", description="Translate into this language.")
    source: str = "auto"
    project: str = Field("", description="A project's id, in place of any questions.")
    language: Language = Field("en", description="Of the notes and the summary.")


@dataclass(frozen=True, kw_only=True)
class CreatedJob(JobStatus):
    # Send it back as X-Visitor-Key, or keep the cookie, to reach the job.
    visitor_key: str


def calling(services: Services) -> Any:
    async def visitor(
        request: Request, _: Annotated[str | None, Header(alias=HEADER)] = None
    ) -> Visitor:
        return services.visitor(request)

    return Depends(visitor)


def own_job(services: Services) -> Any:
    """A dependency: the job that the path names, if it is the caller's."""

    async def job(job_id: str, caller: Annotated[Visitor, calling(services)]) -> Job:
        return services.jobs.get(caller, job_id)

    return Depends(job)


def job_routes(services: Services) -> APIRouter:
    router = APIRouter(
        prefix="/v1/jobs", tags=["File jobs"], responses=documented(404, 409, 413, 422, 507)
    )
    jobs = services.jobs

    Caller = Annotated[Visitor, calling(services)]  # noqa: N806
    OwnJob = Annotated[Job, own_job(services)]  # noqa: N806

    @router.post("", status_code=201)
    async def create(
        form: Annotated[JobForm, Form(media_type="multipart/form-data")],
        caller: Caller,
        http: Request,
    ) -> CreatedJob:
        """Upload a file and start on it."""
        said = vars(form) | {"labels": split_each(form.labels), "fields": read_fields(form.fields)}
        if form.codebook:
            said["codebook"] = await asyncio.to_thread(
                Codebook.from_text, form.codebook, "codebook"
            )
        if form.project:
            said = services.projects.get(caller, form.project).in_form(said)
        async with uploaded(services, http, form.file) as path:
            job = await while_connected(http, jobs.create(caller, path, path.name, said))
        return CreatedJob(**vars(jobs.status(job)), visitor_key=caller.key)

    @router.get("")
    async def list_jobs(caller: Caller) -> dict[str, list[JobStatus]]:
        """The caller's jobs, the newest first."""
        return {
            "jobs": [*map(jobs.status, jobs.of(caller)), *map(jobs.status, jobs.damaged(caller))]
        }

    @router.get("/{job_id}")
    async def progress(job_id: str, caller: Caller) -> JobStatus:
        return jobs.status(jobs.find(caller, job_id))

    def add_change(verb: str, state: JobState) -> None:
        @router.post(f"/{{job_id}}/{verb}", name=verb)
        async def change(job: OwnJob, http: Request) -> JobStatus:
            await services.change_job(http, job, state)
            return jobs.status(job)

    for verb, state in _CHANGES.items():
        add_change(verb, state)

    @router.post("/{job_id}/retry")
    async def retry(job: OwnJob, http: Request) -> JobStatus:
        """Run the failed rows of a job that has ended again, and no others."""
        await services.retry_job(http, job)
        return jobs.status(job)

    @router.get("/{job_id}/download", response_class=FileResponse)
    async def download(job: OwnJob, http: Request, format: Output | None = None) -> FileResponse:
        """The table with the results so far. By default it is of the kind that was uploaded."""
        output = format or natural_output(job)
        ending = "seqgpt" if job.progress.state == "done" else "seqgpt-partial"
        stem = "".join(filter(str.isprintable, Path(job.spec.file_name).stem))
        name = f"{stem}.{ending}{SUFFIXES[output]}"
        return await as_download(http, name, export_with_trends, job, output)

    @router.delete("/{job_id}", status_code=204)
    async def delete(job_id: str, caller: Caller, http: Request) -> None:
        """Remove the job, its answers and its copy of the file."""
        await services.change_job(http, jobs.find(caller, job_id), "deleted")

    return router


@asynccontextmanager
async def uploaded(
    services: Services, http: Request, files: list[UploadFile]
) -> AsyncIterator[Path]:
    """As one table, for the length of the request."""

    def save(folder: str) -> list[Named]:
        named = [(Path(folder, str(n)), file.filename or "") for n, file in enumerate(files)]
        for (path, _), upload in zip(named, files, strict=True):
            with writing(), path.open("wb") as copy:
                shutil.copyfileobj(upload.file, copy)
        return named

    uploads, caller = services.jobs.uploads, services.visitor(http)
    with writing(), TemporaryDirectory() as folder:
        named = await asyncio.to_thread(save, folder)
        key = await while_connected(http, uploads.add(caller.owner, named))
    path = uploads.get(caller.owner, key)
    try:
        yield path
    finally:
        shutil.rmtree(path.parent, ignore_errors=True)


async def as_download(
    http: Request, name: str, write: Callable[..., None], *arguments: object
) -> FileResponse:
    """`write` gets the path last. It is stopped if the caller leaves."""
    with writing():
        path = Path(mkdtemp()) / "download"
    try:
        await while_connected(http, run_in_subprocess(WRITING(), write, *arguments, path))
    except BaseException:
        shutil.rmtree(path.parent, ignore_errors=True)
        raise
    return _Download(path, filename=name)


class _Download(FileResponse):
    """Removes its folder afterwards, also when the caller leaves halfway."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            shutil.rmtree(Path(self.path).parent, ignore_errors=True)
