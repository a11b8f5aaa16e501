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
from seqgpt_webui.gateway import while_connected
from seqgpt_webui.jobs.answers import Correction
from seqgpt_webui.jobs.columns import needs_certainty
from seqgpt_webui.jobs.job import Job
from seqgpt_webui.jobs.manager import Visitor
from seqgpt_webui.messages import COUNTING
from seqgpt_webui.pages import review_words as words
from seqgpt_webui.pages.forms import Form, Panel
from seqgpt_webui.pages.job_panel import job_news
from seqgpt_webui.pages.page import Page
from seqgpt_webui.pages.project import news
from seqgpt_webui.projects.rescoring import can_learn, unlearn
from seqgpt_webui.projects.review import Order, Review, job_accuracy
from seqgpt_webui.subprocesses import run_in_subprocess

_ROWS_SHOWN = 5


class _Action(BaseModel):
    # The row and its `Answers.stamp`, as the card showed them.
    shown: tuple[Annotated[int, Field(ge=1, le=MAX_LINES)], str] | None = None
    # None takes the row's correction back.
    answer: dict[str, Correction] | None = None
    # The question that gets `value` as a new label.
    adds_to: str = ""
    value: str = ""
    do: Literal["", "keep", "again"] = ""


def build(page: Page, ended: gr.Textbox) -> None:
    """`ended` holds the chosen job's id once it has ended, and is empty otherwise."""
    jobs, projects = page.services.jobs, page.services.projects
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
        return jobs.get(page.services.visitor(request), form["job"])

    async def show_accuracy(form: dict[str, Any], request: HttpRequest) -> str:
        if not form["job"] or (job := job_of(form, request)).spec.known_column is None:
            return ""
        return page.render(
            "accuracy",
            accuracy=await while_connected(
                request, run_in_subprocess(COUNTING(), job_accuracy, job)
            ),
        )

    async def learn_or_undo(form: dict[str, Any], request: HttpRequest) -> str:
        job = job_of(form, request)
        if form.get("undo"):
            await unlearn(job)
            return page.notice("good", words.UNLEARNED())
        return page.render("lesson", lesson=await while_connected(request, projects.rescore(job)))

    of_job = Form(page, "ended", {"job": ended}, unkept=["job"])
    reviewing = Form(
        page, "review", {"job": ended, "order": order, "target": target}, unkept=["job"]
    )
    card.answers(
        reviewing, [ended.change, order.change, target.change], partial(_show_review, page)
    )
    accuracy.answers(of_job, [ended.change], show_accuracy)
    lesson.answers(of_job, [], learn_or_undo)
    lesson.clear_on([ended.change])


async def _act(page: Page, review: Review, visitor: Visitor, action: _Action) -> str:
    """Returns markup that tells the rest of the page."""
    job, projects = review.job, page.services.projects
    if action.shown:
        await asyncio.to_thread(review.record, action.shown[0], action.answer, action.shown[1])
    elif action.adds_to and action.value.strip():
        await asyncio.to_thread(review.add_label, action.adds_to, action.value)
        return news(page, job.spec.project) if job.spec.project else ""
    elif action.do == "keep":
        name = "".join(filter(str.isprintable, Path(job.spec.file_name).stem))[:80]
        return news(page, (await projects.start_from(visitor, name, job.codebook, job)).id)
    elif action.do == "again":
        return job_news(page, (await projects.run_again(visitor, job)).id)
    return ""


async def _show_review(page: Page, form: dict[str, Any], request: HttpRequest) -> str:
    projects = page.services.projects
    visitor, action, problem, told = page.services.visitor(request), _Action(**form), "", ""
    try:
        review = await asyncio.to_thread(
            projects.review, visitor, job := page.services.jobs.get(visitor, form["job"])
        )
    except SeqGPTError:  # it has not ended, or has nothing to review
        return ""
    try:
        told = await _act(page, review, visitor, action)
    except SeqGPTError as error:
        problem = error.message
    project = projects.holding(job)
    # Outside a project a correction mostly mends its own row, so the least sure gain most.
    teaches = project and project.about.learns and job.codebook.of_kind(Choice)
    order: Order = "random" if form["order"] == "random" else "teaching" if teaches else "doubtful"
    share = (form["target"] or 0) / 100

    return told + page.render(
        "review",
        questions=review.questions,
        items=await while_connected(request, projects.waiting(review, order, _ROWS_SHOWN)),
        last=await asyncio.to_thread(review.last_checked),
        evidence=await asyncio.to_thread(review.evidence, share if 0 < share <= 1 else 1.0),
        has_target=0 < share <= 1,
        min_sample=MIN_SAMPLE,
        threshold_column="certainty" if needs_certainty(job.spec.codebook) else "confidence",
        can_learn=can_learn(job),
        is_in_project=bool(project),
        has_changed=bool(action.shown),
        problem=problem,
    )
