"""Reviewing a finished job. The card's keys and buttons are in `static/review.js`."""

import asyncio
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import gradio as gr
from pydantic import BaseModel, Field
from starlette.requests import Request as HttpRequest

from seqgpt.codebook.questions import Choice
from seqgpt.errors import SeqGPTError
from seqgpt_webui.evaluation.threshold import MIN_SAMPLE
from seqgpt_webui.files.limits import MAX_LINES
from seqgpt_webui.findings.accuracy import against_known
from seqgpt_webui.gateway import while_connected
from seqgpt_webui.jobs.columns import needs_certainty
from seqgpt_webui.learning.rescoring import can_learn, unlearn
from seqgpt_webui.messages import COUNTING
from seqgpt_webui.pages import review_words as words
from seqgpt_webui.pages.forms import Form, Panel
from seqgpt_webui.pages.job_panel import job_news
from seqgpt_webui.pages.page import Page
from seqgpt_webui.pages.project import news
from seqgpt_webui.store.answer_data import AnswerData
from seqgpt_webui.store.job import Job
from seqgpt_webui.subprocesses import run_in_subprocess
from seqgpt_webui.workspace.projects import keep_answers, set_label
from seqgpt_webui.workspace.review import Review
from seqgpt_webui.workspace.reviews import Order

_ROWS_SHOWN = 5


class _Sent(BaseModel):
    """The review's form, and what was done on its card."""

    job: str | None = None
    order: str | None = None
    # The accuracy that is needed, in percent.
    target: float | None = None
    do: Literal["", "record", "take_back", "add_label", "keep", "again"] = ""
    # The row and its stamp, as the card showed them.
    shown: tuple[Annotated[int, Field(ge=1, le=MAX_LINES)], str] = (1, "")
    answer: dict[str, AnswerData] = {}
    # For a new label: its question, and the label.
    question: str = ""
    value: str = ""


def build(page: Page, ended: gr.Textbox) -> None:
    """`ended` holds the chosen job's id once it has ended, and is empty otherwise."""
    jobs, reviews = page.services.jobs, page.services.reviews
    with gr.Column(elem_id="reviewing"):
        accuracy = Panel(page, "accuracy", can_stop=False)
        with gr.Row(elem_id="review-settings"):
            orders = [
                (page.say(words.DOUBTFUL_FIRST), "doubtful"),
                (page.say(words.RANDOM_SAMPLE), "random"),
            ]
            order = gr.Radio(
                orders, value="doubtful", label=page.say(words.REVIEW), scale=2, min_width=260
            )
            target = gr.Number(90, label=page.say(words.TARGET), elem_id="target", min_width=170)
        card = Panel(page, "review")
        lesson = Panel(page, "lesson")

    def job_of(form: dict[str, Any], request: HttpRequest) -> Job:
        return jobs.use(page.services.visitor(request), form["job"])

    async def show_accuracy(form: dict[str, Any], request: HttpRequest) -> str:
        if not form["job"] or (job := job_of(form, request)).spec.known_column is None:
            return ""
        counting = run_in_subprocess(COUNTING(), against_known, job)
        return page.render("accuracy", accuracy=await while_connected(request, counting))

    async def learn_or_undo(form: dict[str, Any], request: HttpRequest) -> str:
        job = job_of(form, request)
        if form.get("undo"):
            await unlearn(job)
            return page.notice("good", words.UNLEARNED())
        return page.render("lesson", lesson=await while_connected(request, reviews.rescore(job)))

    of_job = Form(page, "ended", {"job": ended}, unkept=["job"])
    reviewing = Form(
        page, "review", {"job": ended, "order": order, "target": target}, unkept=["job"]
    )
    card.serve(reviewing, [ended.change, order.change, target.change], partial(_act_and_show, page))
    accuracy.serve(of_job, [ended.change], show_accuracy)
    lesson.serve(of_job, [], learn_or_undo)
    lesson.clear_on([ended.change])


async def _act(page: Page, review: Review, sent: _Sent) -> str:
    """Returns markup that tells the rest of the page."""
    job, visitor, (row, stamp) = review.job, review.visitor, sent.shown
    match sent.do:
        case "record":
            await asyncio.to_thread(review.record, row, sent.answer, stamp)
        case "take_back":
            await asyncio.to_thread(review.take_back, row, stamp)
        case "add_label" if label := sent.value.strip():
            await asyncio.to_thread(set_label, visitor, job.project, sent.question, label)
            return news(page, job.project.id) if job.project.settings.name else ""
        case "keep":
            name = "".join(filter(str.isprintable, Path(job.spec.file_name).stem))[:80]
            return news(page, (await asyncio.to_thread(keep_answers, visitor, job, name)).id)
        case "again":
            return job_news(page, (await page.services.jobs.run_again(visitor, job)).id)
    return ""


def _order_for(job: Job, chosen: str | None) -> Order:
    """For a file by itself a correction mostly mends its own row, so the least sure gain most."""
    if chosen == "random":
        return "random"
    settings = job.project.settings
    teaches = settings.name and settings.learns and job.spec.codebook.of_kind(Choice)
    return "teaching" if teaches else "doubtful"


async def _act_and_show(page: Page, form: dict[str, Any], request: HttpRequest) -> str:
    visitor, sent, reviews = page.services.visitor(request), _Sent(**form), page.services.reviews
    try:
        job = page.services.jobs.use(visitor, sent.job)
        review = await asyncio.to_thread(Review, job, visitor)
    except SeqGPTError:  # it has not ended, or has nothing to review
        return ""
    problem = told = ""
    try:
        told = await _act(page, review, sent)
    except SeqGPTError as error:
        problem = error.message
    review = await asyncio.to_thread(Review, job, visitor)  # with a label that has just been added
    order, share = _order_for(job, sent.order), (sent.target or 0) / 100
    items = await while_connected(request, reviews.deal(review, order, _ROWS_SHOWN))
    evidence = await reviews.evidence(review, share if 0 < share <= 1 else 1.0)
    return told + page.render(
        "review",
        questions=review.questions,
        items=items,
        is_with_others=evidence.unchecked > 0 and reviews.has_others(review),
        last=await asyncio.to_thread(review.last_checked),
        evidence=evidence,
        has_target=0 < share <= 1,
        min_sample=MIN_SAMPLE,
        threshold_column="certainty" if needs_certainty(job.spec.codebook) else "confidence",
        can_learn=can_learn(job),
        is_named=bool(job.project.settings.name),
        is_owner=visitor.owns(job.project),
        has_changed=sent.do in ("record", "take_back", "add_label"),
        problem=problem,
    )
