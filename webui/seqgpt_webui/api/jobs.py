"""Routes for file jobs."""

import asyncio
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Form, Request
from fastapi.responses import FileResponse, Response
from pydantic import Field

from seqgpt.codebook.book import Codebook, questions_of
from seqgpt.codebook.names import split_each
from seqgpt.codebook.notation import read_fields
from seqgpt.codebook.questions import KINDS, Question
from seqgpt_webui.api.dependencies import TheJob, TheVisitor
from seqgpt_webui.api.errors import documented
from seqgpt_webui.api.schemas import with_settings_of
from seqgpt_webui.api.transfers import FileForm, as_download, uploaded
from seqgpt_webui.files.scanning import scan_as_jpeg
from seqgpt_webui.gateway import while_connected
from seqgpt_webui.jobs.export import SUFFIXES, Output, natural_output
from seqgpt_webui.languages import Language
from seqgpt_webui.messages import READING
from seqgpt_webui.services import Services
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.progress import JobState
from seqgpt_webui.subprocesses import run_in_subprocess
from seqgpt_webui.workspace.downloads import download_job
from seqgpt_webui.workspace.status import JobStatus
from seqgpt_webui.workspace.visitors import Visitor

_CHANGES: dict[str, JobState] = {"pause": "paused", "resume": "running", "cancel": "cancelled"}
_PICTURE_KEPT_S = 300


@with_settings_of(*KINDS.values())
class JobForm(FileForm):
    labels: list[str] = Field([], description="With any usual separator, or a JSON list.")
    fields: list[str] = Field([])
    codebook: str = Field("", description="Further questions, as JSON or YAML.")
    target: str = Field("", description="Translate into this language.")
    source: str = "auto"
    project: str = Field("", description="A project's id, in place of any questions.")
    language: Language = Field("en", description="Of the notes and the summary.")

    def questions(self) -> tuple[Question, ...]:
        read = {
            "labels": split_each(self.labels),
            "fields": read_fields(self.fields),
            "codebook": Codebook.from_text(self.codebook, "codebook") if self.codebook else None,
        }
        return questions_of(vars(self) | read)


@dataclass(frozen=True, kw_only=True)
class CreatedJob(JobStatus):
    # Send it back as X-Visitor-Key, or keep the cookie, to reach the job.
    visitor_key: str


class _Picture(Response):
    media_type = "image/jpeg"


def job_routes(services: Services) -> APIRouter:
    router = APIRouter(
        prefix="/v1/jobs", tags=["File jobs"], responses=documented(403, 404, 409, 413, 422, 507)
    )
    jobs = services.jobs

    async def created(job: Job, visitor: Visitor) -> CreatedJob:
        return CreatedJob(
            **vars(await asyncio.to_thread(jobs.status, job)), visitor_key=visitor.key
        )

    @router.post("", status_code=201)
    async def create(
        form: Annotated[JobForm, Form(media_type="multipart/form-data")],
        visitor: TheVisitor,
        http: Request,
    ) -> CreatedJob:
        """Upload a file and start on it."""
        questions = await asyncio.to_thread(form.questions)
        project = services.projects.get(visitor, form.project) if form.project else None
        async with uploaded(services, http, form.file) as path:
            starting = jobs.start(visitor, path, form.choices(form.language), questions, project)
            return await created(await while_connected(http, starting), visitor)

    @router.get("")
    def list_jobs(visitor: TheVisitor) -> dict[str, list[JobStatus]]:
        """The caller's jobs, the newest first."""
        return {"jobs": jobs.statuses(visitor)}

    @router.get("/{job_id}")
    def progress(job_id: str, visitor: TheVisitor) -> JobStatus:
        return jobs.status(jobs.find(visitor, job_id))

    def add_change(verb: str, state: JobState) -> None:
        @router.post(f"/{{job_id}}/{verb}", name=verb)
        async def change(job: TheJob, http: Request) -> JobStatus:
            await services.change_job(http, job, state)
            return await asyncio.to_thread(jobs.status, job)

    for verb, state in _CHANGES.items():
        add_change(verb, state)

    @router.post("/{job_id}/retry")
    async def retry(job: TheJob, http: Request) -> JobStatus:
        """Run the failed rows of a job that has ended again, and no others."""
        await services.retry_job(http, job)
        return await asyncio.to_thread(jobs.status, job)

    @router.post("/{job_id}/again", status_code=201)
    async def run_again(job: TheJob, visitor: TheVisitor, http: Request) -> CreatedJob:
        """A new job on the same file, with its project's codebook and every correction."""
        return await created(await while_connected(http, jobs.run_again(visitor, job)), visitor)

    @router.get("/{job_id}/download", response_class=FileResponse)
    async def download(job: TheJob, http: Request, format: Output | None = None) -> FileResponse:
        """The table with the results so far. By default it is of the kind that was uploaded."""
        output = format or natural_output(job)
        ending = "seqgpt" if job.progress.state == "done" else "seqgpt-partial"
        name = f"{Path(job.spec.file_name).stem}.{ending}{SUFFIXES[output]}"
        return await as_download(http, name, partial(download_job, job, output))

    @router.get("/{job_id}/rows/{row}/pages/{page}", response_class=_Picture)
    async def scanned_page(job: TheJob, row: int, page: int, http: Request) -> Response:
        """A scanned page of the row's document, set upright."""
        drawing = run_in_subprocess(READING(), scan_as_jpeg, job.table.path, row, page)
        headers = {"Cache-Control": f"private, max-age={_PICTURE_KEPT_S}"}
        return _Picture(await while_connected(http, drawing), headers=headers)

    @router.delete("/{job_id}", status_code=204)
    async def delete(job_id: str, visitor: TheVisitor, http: Request) -> None:
        """It can be restored for 7 days. Then its answers and its copy of the file are removed."""
        await services.delete_job(http, jobs.find(visitor, job_id))

    return router
