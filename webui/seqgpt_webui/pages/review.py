"""Reviewing a finished job. The card's keys and buttons are in `static/review.js`."""

import asyncio
from typing import Annotated, Any

import gradio as gr
from pydantic import BaseModel, Field
from starlette.requests import Request as HttpRequest

from seqgpt.errors import SeqGPTError
from seqgpt_webui.evaluation.threshold import MIN_SAMPLE
from seqgpt_webui.files.limits import MAX_LINES
from seqgpt_webui.gateway import while_connected
from seqgpt_webui.jobs.answers import Correction
from seqgpt_webui.jobs.columns import needs_certainty
from seqgpt_webui.jobs.job import Job
from seqgpt_webui.jobs.revisions import Revisions
from seqgpt_webui.pages import review_words as words
from seqgpt_webui.pages.forms import Form, Panel
from seqgpt_webui.pages.page import Page
from seqgpt_webui.projects.learning import learn, learnable
from seqgpt_webui.projects.review import Review, job_accuracy

_ROWS_SHOWN = 5


class _Action(BaseModel):
    # The row and its `Answers.stamp`, as the card showed them.
    shown: tuple[Annotated[int, Field(ge=1, le=MAX_LINES)], str] | None = None
    # None takes the row's correction back.
    answer: dict[str, Correction] | None = None


def build(page: Page, ended: gr.Textbox) -> None:
    """`ended` holds the chosen job's id once it has ended, and is empty otherwise."""
    jobs = page.services.jobs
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
        card = Panel(page, "review", can_stop=False)
        lesson = Panel(page, "lesson")

    def job_of(form: dict[str, Any], request: HttpRequest) -> Job:
        return jobs.get(page.services.visitor(request), form["job"])

    def act_and_show(form: dict[str, Any], request: HttpRequest) -> str:
        try:
            review, problem = Review(job := job_of(form, request)), ""
        except SeqGPTError:  # it has not ended, or has nothing to review
            return ""
        try:
            if (action := _Action.model_validate(form)).shown:
                review.record(action.shown[0], action.answer, stamp=action.shown[1])
        except SeqGPTError as error:
            problem = error.message
        share = (form["target"] or 0) / 100
        return page.render(
            "review",
            questions=review.questions,
            items=review.waiting(
                "random" if form["order"] == "random" else "doubtful", _ROWS_SHOWN
            ),
            last=review.revisions.last_checked(),
            evidence=review.evidence(share) if 0 < share <= 1 else review.evidence(1.0),
            has_target=0 < share <= 1,
            min_sample=MIN_SAMPLE,
            threshold_column="certainty" if needs_certainty(job.spec.codebook) else "confidence",
            can_learn=bool(learnable(job)),
            problem=problem,
        )

    async def show_review(form: dict[str, Any], request: HttpRequest) -> str:
        return await asyncio.to_thread(act_and_show, form, request)

    async def show_accuracy(form: dict[str, Any], request: HttpRequest) -> str:
        if not form["job"] or (job := job_of(form, request)).spec.known_column is None:
            return ""
        return page.render("accuracy", accuracy=await asyncio.to_thread(job_accuracy, job))

    async def learn_or_undo(form: dict[str, Any], request: HttpRequest) -> str:
        job = job_of(form, request)
        if form.get("undo"):
            await asyncio.to_thread(Revisions(job).relearn, None)
            return page.notice("good", words.UNLEARNED())
        return page.render(
            "lesson", lesson=await while_connected(request, learn(job, jobs.answerer))
        )

    of_job = Form(page, "ended", {"job": ended}, unkept=["job"])
    reviewing = Form(
        page, "review", {"job": ended, "order": order, "target": target}, unkept=["job"]
    )
    card.answers(reviewing, [ended.change, order.change, target.change], show_review)
    accuracy.answers(of_job, [ended.change], show_accuracy)
    lesson.answers(of_job, [], learn_or_undo)
    lesson.clear_on([ended.change])
