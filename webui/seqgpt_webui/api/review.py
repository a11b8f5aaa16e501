"""Routes for checking a job's rows, and for what follows from that."""

from dataclasses import dataclass
from typing import Annotated, cast

from fastapi import APIRouter, Depends, Path, Query, Request
from pydantic import Field

from seqgpt.codebook.answers import Polarity
from seqgpt_webui.api.dependencies import TheJob, TheVisitor
from seqgpt_webui.api.errors import documented
from seqgpt_webui.api.schemas import AnyAnswer, Body
from seqgpt_webui.evaluation.known import Accuracy
from seqgpt_webui.files.limits import MAX_LINES
from seqgpt_webui.findings.accuracy import Evidence, against_known
from seqgpt_webui.gateway import while_connected
from seqgpt_webui.learning.rescoring import Rescored, unlearn
from seqgpt_webui.messages import COUNTING
from seqgpt_webui.services import Services
from seqgpt_webui.store.answer_data import AnswerData
from seqgpt_webui.subprocesses import run_in_subprocess
from seqgpt_webui.workspace.review import Review
from seqgpt_webui.workspace.reviews import Dealt, Order


def _review(job: TheJob, visitor: TheVisitor) -> Review:
    return Review(job, visitor)


TheReview = Annotated[Review, Depends(_review)]
RowNumber = Annotated[int, Path(ge=1, le=MAX_LINES, description="The row's number in the file.")]


class ReviewBody(Body):
    """The whole answer: `labels` if the job has labels, and `values` if it has fields."""

    labels: list[str] | None = Field(None, description="Empty says that no label fits.")
    sentiments: dict[str, Polarity] | None = Field(
        None, description="Of those labels. One that is left out keeps the sentiment that it has."
    )
    values: dict[str, list[str]] | None = Field(None, description="A field left out has none.")
    answers: dict[str, AnswerData] | None = Field(
        None, description="In their place, for a codebook: each question's, by its name."
    )
    stamp: str | None = Field(
        None, description="As listed. Refuse it if the row has changed since."
    )


@dataclass(frozen=True)
class WaitingRow:
    row: int
    text: str
    reason: str
    # The model's, by the questions' names.
    answers: dict[str, AnyAnswer]
    # The best there are. Each has its `source`.
    best: dict[str, AnyAnswer]
    stamp: str

    @classmethod
    def of(cls, dealt: Dealt) -> "WaitingRow":
        row = dealt.row
        of_model = cast(dict[str, AnyAnswer], row.answers.model)
        best = cast(dict[str, AnyAnswer], row.answers.by_question)
        return cls(row.number, row.text, dealt.reason, of_model, best, row.stamp)


def review_routes(services: Services) -> APIRouter:
    router = APIRouter(
        prefix="/v1/jobs/{job_id}", tags=["Review"], responses=documented(404, 409, 413, 422, 503)
    )
    reviews = services.reviews

    @router.get("/review")
    async def waiting(
        review: TheReview,
        http: Request,
        order: Order = "doubtful",
        limit: Annotated[int, Query(ge=1, le=500)] = 20,
    ) -> dict[str, list[WaitingRow]]:
        """Rows that nobody has checked, and that no other reviewer has just been given."""
        dealt = await while_connected(http, reviews.deal(review, order, limit))
        return {"rows": [WaitingRow.of(item) for item in dealt]}

    @router.put("/review/{row}", status_code=204)
    def record(review: TheReview, row: RowNumber, body: ReviewBody) -> None:
        """Store a person's answer for a row, and so for the project's rows with the same text."""
        given = body.answers
        if given is None:
            given = review.by_kind(body.labels, body.values, body.sentiments)
        review.record(row, given, body.stamp)

    @router.delete("/review/{row}", status_code=204)
    def take_back(review: TheReview, row: RowNumber) -> None:
        review.take_back(row)

    @router.get("/threshold")
    async def threshold(
        review: TheReview, target: Annotated[float, Query(gt=0, le=1)] = 0.9
    ) -> Evidence:
        """Which rows can be accepted unseen, judged by the random rows checked so far."""
        return await reviews.evidence(review, target)

    @router.post("/learn")
    async def learn_from_corrections(job: TheJob, http: Request) -> Rescored:
        """Score the rows again, if cross-validation says that it helps."""
        return await while_connected(http, reviews.rescore(job))

    @router.delete("/learn", status_code=204)
    async def undo_learning(job: TheJob) -> None:
        await unlearn(job)

    @router.get("/accuracy")
    async def accuracy(job: TheJob, http: Request) -> Accuracy:
        """Against the job's column of known answers."""
        return await while_connected(http, run_in_subprocess(COUNTING(), against_known, job))

    return router
