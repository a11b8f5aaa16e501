"""Routes for checking a job's rows, and for what follows from that."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Query, Request
from pydantic import Field

from seqgpt.codebook.answers import Classification, Extraction, Translation
from seqgpt.codebook.questions import Choice, Translate, Values
from seqgpt.errors import InvalidInputError
from seqgpt_webui.api.errors import documented
from seqgpt_webui.api.jobs import calling, own_job
from seqgpt_webui.api.schemas import AnyAnswer, Body
from seqgpt_webui.evaluation.known import Accuracy
from seqgpt_webui.files.limits import MAX_LINES
from seqgpt_webui.gateway import while_connected
from seqgpt_webui.jobs.answers import Correction
from seqgpt_webui.jobs.job import Job
from seqgpt_webui.jobs.manager import Visitor
from seqgpt_webui.messages import COUNTING
from seqgpt_webui.projects.rescoring import Rescored, unlearn
from seqgpt_webui.projects.review import Evidence, Item, Order, Review, job_accuracy
from seqgpt_webui.services import Services
from seqgpt_webui.subprocesses import run_in_subprocess

Row = Annotated[int, Path(ge=1, le=MAX_LINES, description="The row's number in the file.")]


class CorrectionBody(Body):
    """The whole answer: `labels` if the job has labels, and `values` if it has fields."""

    labels: list[str] | None = Field(None, description="Empty says that no label fits.")
    values: dict[str, list[str]] | None = Field(None, description="A field left out has none.")
    answers: dict[str, Correction] | None = Field(
        None, description="In their place, for a codebook: each question's, by its name."
    )
    stamp: str | None = Field(
        None, description="As listed. Refuse it if the row has changed since."
    )


@dataclass(frozen=True)
class Slots:
    """A row's answers by their kind, for programs that know a job as labels and fields."""

    classification: Classification | None
    extraction: Extraction | None
    translation: Translation | None
    learned: Classification | None
    correction: Correction | None = None


@dataclass(frozen=True)
class WaitingRow:
    row: int
    text: str
    reason: str
    answer: Slots
    # The model's, by the questions' names.
    answers: dict[str, AnyAnswer]
    stamp: str

    @classmethod
    def of(cls, item: Item) -> "WaitingRow":
        model: Any = item.answers.model
        learned: Any = item.answers.learned.get(Choice.name)
        by_kind: Any = (
            next((a for a in model.values() if isinstance(a, kind.answer_type)), None)
            for kind in (Choice, Values, Translate)
        )
        return cls(item.row, item.text, item.reason, Slots(*[*by_kind, learned]), model, item.stamp)


def review_routes(services: Services) -> APIRouter:
    router = APIRouter(
        prefix="/v1/jobs/{job_id}", tags=["Review"], responses=documented(404, 409, 422, 503)
    )
    projects = services.projects
    OwnJob = Annotated[Job, own_job(services)]  # noqa: N806

    def reviewing(job: OwnJob, caller: Annotated[Visitor, calling(services)]) -> Review:
        return projects.review(caller, job)

    Reviewing = Annotated[Review, Depends(reviewing)]  # noqa: N806

    @router.get("/review")
    async def waiting(
        review: Reviewing,
        http: Request,
        order: Order = "doubtful",
        limit: Annotated[int, Query(ge=1, le=500)] = 20,
    ) -> dict[str, list[WaitingRow]]:
        """Rows that nobody has checked, each with its reason."""
        items = await while_connected(http, projects.waiting(review, order, limit))
        return {"rows": list(map(WaitingRow.of, items))}

    @router.put("/review/{row}", status_code=204)
    def check(review: Reviewing, row: Row, body: CorrectionBody) -> None:
        """Store a person's answer for a row, and for every row with the same text."""
        if body.answers is not None:
            return review.record(row, body.answers, body.stamp)
        for name, kind in (("labels", Choice), ("values", Values)):
            if review.job.codebook.of_kind(kind) and getattr(body, name) is None:
                raise InvalidInputError(f"A correction is the whole answer, so give {name} too.")
        given = review.by_kind(Correction(body.labels or [], body.values or {}))
        return review.record(row, given, body.stamp)

    @router.delete("/review/{row}", status_code=204)
    def take_back(review: Reviewing, row: Row) -> None:
        review.record(row, None)

    @router.get("/threshold")
    def threshold(review: Reviewing, target: Annotated[float, Query(gt=0, le=1)] = 0.9) -> Evidence:
        """Which rows can be accepted unseen, judged by the random rows checked so far."""
        return review.evidence(target)

    @router.post("/learn")
    async def learn_from_corrections(job: OwnJob, http: Request) -> Rescored:
        """Score the rows again, if cross-validation says that it helps."""
        return await while_connected(http, projects.rescore(job))

    @router.delete("/learn", status_code=204)
    async def undo_learning(job: OwnJob) -> None:
        await unlearn(job)

    @router.get("/accuracy")
    async def accuracy(job: OwnJob, http: Request) -> Accuracy:
        """Against the job's column of known answers."""
        return await while_connected(http, run_in_subprocess(COUNTING(), job_accuracy, job))

    return router
