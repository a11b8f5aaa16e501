"""Routes for checking a job's rows, and for what follows from that."""

import asyncio
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query
from pydantic import Field

from seqgpt.codebook.answers import Classification, Extraction, Translation
from seqgpt.codebook.questions import Choice, Translate, Values
from seqgpt.errors import InvalidInputError
from seqgpt_webui.api.errors import documented
from seqgpt_webui.api.jobs import own_job
from seqgpt_webui.api.schemas import AnyAnswer, Body
from seqgpt_webui.evaluation.known import Accuracy
from seqgpt_webui.files.limits import MAX_LINES
from seqgpt_webui.jobs.answers import Correction
from seqgpt_webui.jobs.job import Job
from seqgpt_webui.jobs.revisions import Order, Revisions
from seqgpt_webui.projects.learning import Lesson, learn
from seqgpt_webui.projects.review import Evidence, Item, Review, job_accuracy
from seqgpt_webui.services import Services

Row = Annotated[int, Path(ge=1, le=MAX_LINES, description="The row's number in the file.")]


class CorrectionBody(Body):
    """The whole answer: `labels` if the job has labels, and `values` if it has fields."""

    labels: list[str] | None = Field(None, description="Empty says that no label fits.")
    values: dict[str, list[str]] | None = Field(None, description="A field left out has none.")
    answers: dict[str, Correction] | None = Field(
        None, description="In their place, for a codebook: each question's, by its name."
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

    @classmethod
    def of(cls, item: Item) -> "WaitingRow":
        model: Any = item.answers.model
        learned: Any = item.answers.learned.get(Choice.name)
        by_kind: Any = (
            next((a for a in model.values() if isinstance(a, kind.answer_type)), None)
            for kind in (Choice, Values, Translate)
        )
        return cls(item.row, item.text, item.reason, Slots(*[*by_kind, learned]), model)


def review_routes(services: Services) -> APIRouter:
    router = APIRouter(
        prefix="/v1/jobs/{job_id}", tags=["Review"], responses=documented(404, 409, 422, 503)
    )
    jobs = services.jobs
    OwnJob = Annotated[Job, own_job(services)]  # noqa: N806

    @router.get("/review")
    def waiting(
        job: OwnJob, order: Order = "doubtful", limit: Annotated[int, Query(ge=1, le=500)] = 20
    ) -> dict[str, list[WaitingRow]]:
        """Rows that nobody has checked, each with its reason."""
        return {"rows": list(map(WaitingRow.of, Review(job).waiting(order, limit)))}

    @router.put("/review/{row}", status_code=204)
    def check(job: OwnJob, row: Row, body: CorrectionBody) -> None:
        """Store a person's answer for a row, and for every row with the same text."""
        review = Review(job)
        if body.answers is not None:
            return review.record(row, body.answers)
        for name, kind in (("labels", Choice), ("values", Values)):
            if job.spec.codebook.of_kind(kind) and getattr(body, name) is None:
                raise InvalidInputError(f"A correction is the whole answer, so give {name} too.")
        return review.record(row, review.by_kind(Correction(body.labels or [], body.values or {})))

    @router.delete("/review/{row}", status_code=204)
    def take_back(job: OwnJob, row: Row) -> None:
        Review(job).record(row, None)

    @router.get("/threshold")
    def threshold(job: OwnJob, target: Annotated[float, Query(gt=0, le=1)] = 0.9) -> Evidence:
        """Which rows can be accepted unseen, judged by the random rows checked so far."""
        return Review(job).evidence(target)

    @router.post("/learn")
    async def learn_from_corrections(job: OwnJob) -> Lesson:
        """Score the rows again, if cross-validation says that it helps."""
        return await learn(job, jobs.answerer)

    @router.delete("/learn", status_code=204)
    def undo_learning(job: OwnJob) -> None:
        Revisions(job).relearn(None)

    @router.get("/accuracy")
    async def accuracy(job: OwnJob) -> Accuracy:
        """Against the job's column of known answers."""
        async with jobs.file_work:
            return await asyncio.to_thread(job_accuracy, job)

    return router
