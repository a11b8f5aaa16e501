"""Routes for file jobs."""

import asyncio
import shutil
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Header, Request, UploadFile
from fastapi.responses import FileResponse
from pydantic import Field
from starlette.types import Receive, Scope, Send

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.names import split_each
from seqgpt.codebook.questions import KINDS
from seqgpt.wording.phrase import Language
from seqgpt_webui.api.errors import documented
from seqgpt_webui.api.schemas import Body, with_settings_of
from seqgpt_webui.api.visitors import HEADER
from seqgpt_webui.files.documents import Named, as_table
from seqgpt_webui.jobs.database import writing
from seqgpt_webui.jobs.export import SUFFIXES, Output, export, natural_output
from seqgpt_webui.jobs.job import Job, JobState
from seqgpt_webui.jobs.manager import JobStatus, Visitor
from seqgpt_webui.services import Services

_CHANGES: dict[str, JobState] = {"pause": "paused", "resume": "running", "cancel": "cancelled"}


@with_settings_of(*KINDS.values())
class JobForm(Body):
    file: list[UploadFile] = Field(description="A table, or documents, or a zip of documents.")
    labels: list[str] = Field([], description="With any usual separator, or a JSON list.")
    fields: list[str] = Field([])
    codebook: str = Field("", description="Further questions, as JSON or YAML.")
    target: str = Field("", description="Translate into this language.")
    source: str = "auto"
    known_column: str | None = Field(None, description="Right answers, to measure accuracy.")
    column: str | None = Field(None, description="The text column. Guessed when left out.")
    sheet: str | None = None
    header_row: int | None = Field(None, ge=0, description="From 1. 0 says that there is none.")
    first_row: int | None = Field(None, ge=1, description="Where the data begins.")
    encoding: str | None = None
    separator: str | None = None
    quotes: str | None = Field(None, description="standard, backslash or none.")
    language: Language = Field("en", description="Of the notes and the summary.")


@dataclass(frozen=True)
class CreatedJob(JobStatus):
    # Send it back as X-Visitor-Key, or keep the cookie, to reach the job.
    visitor_key: str


def _caller(services: Services) -> Any:
    async def visitor(
        request: Request, _: Annotated[str | None, Header(alias=HEADER)] = None
    ) -> Visitor:
        return services.visitor(request)

    return Depends(visitor)


def own_job(services: Services) -> Any:
    """A dependency: the job that the path names, if it is the caller's."""

    async def job(job_id: str, caller: Annotated[Visitor, _caller(services)]) -> Job:
        return services.jobs.get(caller, job_id)

    return Depends(job)


def job_routes(services: Services) -> APIRouter:
    router = APIRouter(
        prefix="/v1/jobs", tags=["File jobs"], responses=documented(404, 409, 413, 422, 507)
    )
    jobs = services.jobs

    Caller = Annotated[Visitor, _caller(services)]  # noqa: N806
    OwnJob = Annotated[Job, own_job(services)]  # noqa: N806

    @router.post("", status_code=201)
    async def create(
        form: Annotated[JobForm, Form(media_type="multipart/form-data")], caller: Caller
    ) -> CreatedJob:
        """Upload a file and start on it."""
        said = vars(form) | {"labels": split_each(form.labels), "fields": split_each(form.fields)}
        if form.codebook:
            said["codebook"] = await asyncio.to_thread(
                Codebook.from_text, form.codebook, "codebook"
            )
        with writing(), ExitStack() as kept:
            async with jobs.file_work:
                path, name = await asyncio.to_thread(_as_one_table, form.file, kept)
            job = await jobs.create(caller, path, name, said)
        return CreatedJob(**vars(jobs.status(job)), visitor_key=caller.key)

    @router.get("")
    async def list_jobs(caller: Caller) -> dict[str, list[JobStatus]]:
        """The caller's jobs, the newest first."""
        return {"jobs": [jobs.status(job) for job in jobs.of(caller)]}

    @router.get("/{job_id}")
    async def progress(job: OwnJob) -> JobStatus:
        return jobs.status(job)

    def add_change(verb: str, state: JobState) -> None:
        @router.post(f"/{{job_id}}/{verb}", name=verb)
        async def change(job: OwnJob) -> JobStatus:
            await jobs.change(job, state)
            return jobs.status(job)

    for verb, state in _CHANGES.items():
        add_change(verb, state)

    @router.get("/{job_id}/download", response_class=FileResponse)
    async def download(job: OwnJob, format: Output | None = None) -> FileResponse:
        """The table with the results so far. By default it is of the kind that was uploaded."""
        output = format or natural_output(job)
        ending = "seqgpt" if job.progress.state == "done" else "seqgpt-partial"
        with writing(), NamedTemporaryFile() as reserved:
            path = Path(f"{reserved.name}.download")
        async with jobs.file_work:
            await asyncio.to_thread(export, job, output, path)
        stem = "".join(filter(str.isprintable, Path(job.spec.file_name).stem))
        name = f"{stem}.{ending}{SUFFIXES[output]}"
        return _Download(path, filename=name)

    @router.delete("/{job_id}", status_code=204)
    async def delete(job: OwnJob) -> None:
        """Remove the job, its answers and its copy of the file."""
        await jobs.delete(job)

    return router


def _as_one_table(uploads: list[UploadFile], kept: ExitStack) -> Named:
    folder, files = Path(kept.enter_context(TemporaryDirectory())), []
    for number, upload in enumerate(uploads):
        files.append((folder / str(number), upload.filename or ""))
        with files[-1][0].open("wb") as copy:
            shutil.copyfileobj(upload.file, copy)
    return kept.enter_context(as_table(files))


class _Download(FileResponse):
    """Removes its file afterwards, also when the caller leaves halfway."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            Path(self.path).unlink()
