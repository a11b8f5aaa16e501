"""Routes that look at the rows of a job, or of all the jobs of a project."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from seqgpt.codebook.answers import Source
from seqgpt.values.dates import Order
from seqgpt_webui.api.dependencies import TheJob, TheProject
from seqgpt_webui.api.errors import documented
from seqgpt_webui.api.schemas import Signed
from seqgpt_webui.api.transfers import as_download
from seqgpt_webui.files.limits import MAX_LINES
from seqgpt_webui.findings.browse import browse, write_matches
from seqgpt_webui.findings.report.writing import ReportFormat, write_report
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.findings.trends import Trends, trends
from seqgpt_webui.gateway import while_connected
from seqgpt_webui.languages import ENGLISH, Language
from seqgpt_webui.messages import COUNTING
from seqgpt_webui.services import Services
from seqgpt_webui.store.answer_data import AnswerData, answerable, as_data
from seqgpt_webui.store.groups import Period
from seqgpt_webui.store.rows import Row, Rows
from seqgpt_webui.store.search import View
from seqgpt_webui.store.spec import plain_name
from seqgpt_webui.subprocesses import run_in_subprocess


class Paging(BaseModel):
    offset: int = Field(0, ge=0, le=MAX_LINES)
    limit: int = Field(50, ge=1, le=500)
    format: Literal["json", "csv"] = Field("json", description="csv has every match.")


class ReportQuery(BaseModel):
    format: ReportFormat = "html"
    language: Language | None = Field(None, description="Default: the job's.")
    by: list[str] = Field([], max_length=10, description="Further columns, questions or fields.")


@dataclass(frozen=True)
class ListedRow:
    job: str
    row: int
    text: str
    # The best there are, by the questions' names.
    answers: dict[str, AnswerData]
    source: Source
    # Null where it is unknown.
    confidence: float | None
    # For the questions that a person has answered.
    given_by: dict[str, Signed]
    # For changing it in the review.
    stamp: str

    @classmethod
    def of(cls, rows: Rows, row: Row) -> "ListedRow":
        answers = row.answers
        best = {q.name: as_data(answers.best(q)) for q in answerable(rows.codebook)}
        signed = {name: by for name, by in Signed.of(row.example).items() if name in answers.person}
        about = (answers.source, answers.confidence, signed, row.stamp)
        return cls(rows.job.id, row.number, row.text, best, *about)


@dataclass(frozen=True)
class RowPage:
    rows: list[ListedRow]
    count: int
    # Whether there are more than were counted.
    has_more: bool
    # Of a project: rows that an older job has too, and that are listed once.
    repeats: int


def _report_name(scope: Scope, kind: ReportFormat) -> str:
    is_projects = scope.project and scope.project.state.settings.name
    stem = scope.name.replace("/", " ") if is_projects else Path(scope.name).stem
    return plain_name(f"{stem}.report.{kind}")


def finding_routes(services: Services) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["Rows and trends"], responses=documented(404, 409, 422))

    async def of_job(job: TheJob) -> Scope:
        return Scope.of_job(job)

    async def of_project(project: TheProject, http: Request) -> Scope:
        return await while_connected(http, services.projects.scope(project))

    def add_routes(prefix: str, scoping: Callable[..., Awaitable[Scope]]) -> None:
        @router.get(f"{prefix}/rows", response_model=RowPage)
        async def rows(
            scope: Annotated[Scope, Depends(scoping)],
            view: Annotated[View, Depends()],
            paging: Annotated[Paging, Depends()],
            http: Request,
        ) -> RowPage | FileResponse:
            """The answered rows that match."""
            split = await asyncio.to_thread(scope.split_by, view.by, view.period)
            if split.question:
                view = replace(view, by="", by_question=split.question, by_field=split.field)
            elif split.column:
                await while_connected(http, run_in_subprocess(COUNTING(), scope.prepare, split))
            if paging.format == "csv":
                return await as_download(
                    http, "seqgpt-rows.csv", partial(write_matches, scope, view)
                )
            found = await asyncio.to_thread(browse, scope, view, paging.offset, paging.limit)
            listed = [ListedRow.of(*row) for row in found.rows]
            return RowPage(listed, found.count, found.has_more, scope.repeated_rows)

        @router.get(f"{prefix}/trends")
        async def counted(
            scope: Annotated[Scope, Depends(scoping)],
            http: Request,
            by: Annotated[str, Query(description="A column, or else a question or a field.")] = "",
            by_question: Annotated[str, Query(description="Even if a column has its name.")] = "",
            period: Annotated[Period | None, Query(description="For a column of dates.")] = None,
            by_job: bool = False,
            field: Annotated[str, Query(description="Counts its values in labels' place.")] = "",
            day_first: Annotated[bool | None, Query(description="Settles 03/04/2021.")] = None,
            year_first: Annotated[bool, Query(description="Settles 25/03/14.")] = False,
        ) -> Trends:
            """Each label's count and share in each group, and what differs beyond chance."""
            split = await asyncio.to_thread(scope.split_by, by, period, by_question)
            of_field = await asyncio.to_thread(scope.field_named, field) if field else None
            order: Order | None = "ymd" if year_first else None
            if day_first is not None and not year_first:
                order = "dmy" if day_first else "mdy"
            counting = run_in_subprocess(
                COUNTING(), trends, scope, split, by_job=by_job, order=order, of_field=of_field
            )
            return await while_connected(http, counting)

        @router.get(f"{prefix}/report", response_class=FileResponse)
        async def report(
            scope: Annotated[Scope, Depends(scoping)],
            asked: Annotated[ReportQuery, Query()],
            http: Request,
        ) -> FileResponse:
            """The main findings, charts, tables and quotes, and how they were made."""
            language = asked.language or next((j.spec.language for j in scope.jobs), ENGLISH)
            write = partial(write_report, scope, asked.format, language, asked.by)
            return await as_download(http, _report_name(scope, asked.format), write)

    add_routes("/jobs/{job_id}", of_job)
    add_routes("/projects/{project_id}", of_project)
    return router
