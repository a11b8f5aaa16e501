"""Reviewing a finished job. The card's keys and buttons call the API, in `static/review.js`."""

import asyncio
import secrets
from contextlib import suppress
from typing import Any

import gradio as gr

from seqgpt.errors import SeqGPTError
from seqgpt_webui.evaluation.threshold import MIN_SAMPLE
from seqgpt_webui.jobs.revisions import Revisions
from seqgpt_webui.pages import review_words as words
from seqgpt_webui.pages.page import Page
from seqgpt_webui.projects.learning import learn, learnable
from seqgpt_webui.projects.review import Review, job_accuracy

_ROWS_SHOWN = 5


def build(page: Page, chosen: gr.Dropdown, ended: gr.Textbox) -> None:
    """`ended` holds the chosen job's id once it has ended, and is empty otherwise."""
    jobs = page.services.jobs
    with gr.Column(visible=False) as panel:
        accuracy = gr.HTML(elem_id="accuracy", elem_classes="optional")
        with gr.Row():
            orders = [
                (page.say(words.DOUBTFUL_FIRST), "doubtful"),
                (page.say(words.RANDOM_SAMPLE), "random"),
            ]
            order = gr.Radio(
                orders, value="doubtful", label=page.say(words.REVIEW), scale=2, min_width=330
            )
            target = gr.Number(90, label=page.say(words.TARGET), elem_id="target", min_width=170)
        card = gr.HTML(elem_id="review", elem_classes="live")
        with gr.Row(elem_classes="chips"):
            learn_button = gr.Button(page.say(words.LEARN), size="sm", elem_id="learn")
            undo_button = gr.Button(page.say(words.UNLEARN), size="sm", elem_id="unlearn")
        lesson = gr.HTML(elem_id="lesson")
        refresh = gr.Button(elem_id="review-refresh", elem_classes="unseen")

    def show_review(
        job_id: str, wanted: Any, percent: float | None, call: gr.Request
    ) -> tuple[Any, ...]:
        try:
            job = jobs.get(page.visitor(call), job_id)
            review = Review(job)
            evidence = review.evidence((percent or 0) / 100)
            html = page.render(
                "review",
                job=job,
                questions=review.questions,
                items=review.waiting(wanted, _ROWS_SHOWN),
                last_row=review.revisions.last_checked_row(),
                evidence=evidence,
                min_sample=MIN_SAMPLE,
                token=secrets.token_hex(4),
            )
        except SeqGPTError:
            return gr.update(visible=False), "", gr.skip(), gr.skip()
        return (
            gr.update(visible=True),
            html,
            gr.update(visible=bool(learnable(job))),
            gr.update(visible=evidence.is_learned),
        )

    def show_accuracy(job_id: str, call: gr.Request) -> str:
        with suppress(SeqGPTError):
            job = jobs.get(page.visitor(call), job_id)
            if job.spec.known_column is not None:
                try:
                    return page.render("accuracy", accuracy=job_accuracy(job))
                except SeqGPTError as error:
                    return page.notice("warn", error.message)
        return ""

    async def learn_now(job_id: str, call: gr.Request) -> str:
        try:
            result = await learn(jobs.get(page.visitor(call), job_id), jobs.answerer)
        except SeqGPTError as error:
            return page.notice("bad", error.message)
        return page.notice("good" if result.helped else "warn", result.message)

    async def unlearn(job_id: str, call: gr.Request) -> str:
        try:
            await asyncio.to_thread(Revisions(jobs.get(page.visitor(call), job_id)).relearn, None)
        except SeqGPTError as error:
            return page.notice("bad", error.message)
        return page.notice("good", page.say(words.UNLEARNED))

    revised = [
        *page.on([learn_button.click], learn_now, [chosen], [lesson], show_progress="minimal"),
        *page.on([undo_button.click], unlearn, [chosen], [lesson]),
    ]
    page.on([ended.change], lambda: "", [], [lesson])
    page.on([ended.change, *revised], show_accuracy, [ended], [accuracy])
    page.on(
        [ended.change, order.input, target.input, refresh.click, *revised],
        show_review,
        [ended, order, target],
        [panel, card, learn_button, undo_button],
        trigger_mode="always_last",
    )
