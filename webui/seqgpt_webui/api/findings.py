"""Routes that look at the rows of a job, or of all the jobs of a project."""

import asyncio
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel, Field

from seqgpt.codebook.answers import Source
from seqgpt.values.dates import Order
from seqgpt_webui.api.errors import documented
from seqgpt_webui.api.jobs import as_download, own_job
from seqgpt_webui.api.projects import own_project
from seqgpt_webui.files.limits import MAX_LINES
from seqgpt_webui.gateway import while_connected
from seqgpt_webui.jobs.answers import Correction, checked_questions
from seqgpt_webui.jobs.job import Job
from seqgpt_webui.jobs.rows import View
from seqgpt_webui.jobs.splits import Period, Split
from seqgpt_webui.messages import COUNTING
from seqgpt_webui.projects.browse import browse, write_examples, write_matches
from seqgpt_webui.projects.project import Project
from seqgpt_webui.projects.scope import Scope
from seqgpt_webui.projects.trends import Trends, trends
from seqgpt_webui.services import Services
from seqgpt_webui.subprocesses import run_in_subprocess


class Paging(BaseModel):
    offset: int = Field(0, ge=0, le=MAX_LINES)
    limit: int = Field(50, ge=1, le=500)
    format: Literal["json", "csv"] = Field("json", description="csv has every match.")


@dataclass(frozen=True)
class ListedRow:
    job: str
    row: int
    text: str
    # The best there are, by the questions' names.
    answers: dict[str, Correction]
    source: Source
    confidence: float


@dataclass(frozen=True)
class RowPage:
    rows: list[ListedRow]
    count: int
    # Whether there are more than were counted.
    has_more: bool


def finding_routes(services: Services) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["Rows and trends"], responses=documented(404, 409, 422))
    OwnProject = Annotated[Project, own_project(services)]  # noqa: N806
    Viewed = Annotated[View, Depends()]  # noqa: N806

    def of_job(job: Annotated[Job, own_job(services)]) -> Scope:
        return Scope([job])

    def of_project(project: OwnProject) -> Scope:
        return services.projects.scope(project)

    def add_routes(prefix: str, scoping: Any) -> None:
        @router.get(f"{prefix}/rows", response_model=RowPage)
        async def rows(
            scope: Annotated[Scope, Depends(scoping)],
            view: Viewed,
            paging: Annotated[Paging, Depends()],
            http: Request,
        ) -> Any:
            """The answered rows that match."""
            if view.by:
                await while_connected(
                    http, run_in_subprocess(COUNTING(), scope.prepare, Split(view.by, view.period))
                )
            if paging.format == "csv":
                return await as_download(http, "seqgpt-rows.csv", write_matches, scope, view)
            found = await asyncio.to_thread(browse, scope, view, paging.offset, paging.limit)
            listed = []
            for job, (number, text, own) in found.rows:
                best = {q.name: own.as_correction(q) for q in checked_questions(job.codebook)}
                listed.append(ListedRow(job.id, number, text, best, own.source, own.confidence))
            return RowPage(listed, found.count, found.has_more)

        @router.get(f"{prefix}/trends")
        async def counted(
            scope: Annotated[Scope, Depends(scoping)],
            http: Request,
            by: Annotated[str, Query(description="A column of the file.")] = "",
            period: Annotated[Period | None, Query(description="For a column of dates.")] = None,
            by_job: bool = False,
            day_first: Annotated[bool | None, Query(description="Settles 03/04/2021.")] = None,
            year_first: Annotated[bool, Query(description="Settles 25/03/14.")] = False,
        ) -> Trends:
            """Each label's count and share in each group, and what differs beyond chance."""
            split = Split(by, period if by else None)
            order: Order | None = "ymd" if year_first else None
            if day_first is not None and not year_first:
                order = "dmy" if day_first else "mdy"
            return await while_connected(
                http,
                run_in_subprocess(COUNTING(), trends, scope, split, by_job=by_job, order=order),
            )

    add_routes("/jobs/{job_id}", of_job)
    add_routes("/projects/{project_id}", of_project)

    @router.get("/projects/{project_id}/examples.csv", include_in_schema=False)
    async def examples(project: OwnProject, view: Viewed, http: Request) -> Any:
        return await as_download(http, "seqgpt-examples.csv", write_examples, project, view)

    return router
