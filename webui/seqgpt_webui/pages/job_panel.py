"""A visitor's jobs: progress, the distribution of labels, downloads, and the buttons."""

import asyncio
import json
import time
from contextlib import suppress
from typing import Any

import gradio as gr

from seqgpt.errors import SeqGPTError
from seqgpt.wording.phrase import Phrase
from seqgpt_webui.jobs.export import natural_output
from seqgpt_webui.jobs.job import Job, JobState
from seqgpt_webui.jobs.summary import Summaries
from seqgpt_webui.pages import file_words as words
from seqgpt_webui.pages.page import Page, carrier

_REFRESH_S = 1.5


class JobPanel:
    def __init__(self, page: Page, opened: list[Any], left: list[Any]) -> None:
        self._page, self._jobs = page, page.services.jobs
        self._summaries = Summaries()
        self.chosen = gr.Dropdown(
            [],
            label=page.say(words.YOUR_JOBS),
            elem_id="jobs",
            visible=False,
            allow_custom_value=True,
        )
        card = gr.HTML(elem_id="job", elem_classes="live")
        # The chosen job's id once it has ended.
        self.ended = carrier()
        with gr.Row(elem_classes="chips"):
            pause, resume, cancel, delete = buttons = [
                gr.Button(page.say(label), size="sm", visible=False, elem_id=f"{name}-job")
                for name, label in (
                    ("pause", words.PAUSE),
                    ("resume", words.RESUME),
                    ("cancel", words.CANCEL_JOB),
                    ("delete", words.DELETE),
                )
            ]

        changed = [
            *self._on_click(pause, "paused"),
            *self._on_click(resume, "running"),
            *self._on_click(cancel, "cancelled", words.CONFIRM_CANCEL),
        ]
        deleted = self._on_click(delete, None, words.CONFIRM_DELETE)

        async def relist(job_id: str | None, call: gr.Request) -> Any:
            return self.choices(call, job_id)

        timer = gr.Timer(_REFRESH_S, active=False)
        page.on(opened, lambda: gr.Timer(active=True), [], [timer])
        page.on(left, lambda: gr.Timer(active=False), [], [timer])
        listed = page.on([*opened, *deleted], relist, [self.chosen], [self.chosen])
        page.on(
            [timer.tick, self.chosen.change, *listed, *changed],
            self._show,
            [self.chosen],
            [card, self.ended, *buttons],
        )

    def choices(self, call: gr.Request, job_id: str | None) -> Any:
        """The visitor's jobs, with the given one chosen, or else the newest."""
        jobs = self._jobs.of(self._page.visitor(call))
        names = {job.id: _title(job) for job in jobs}
        return gr.update(
            choices=[(name, key) for key, name in names.items()],
            value=job_id if job_id in names else next(iter(names), None),
            visible=bool(jobs),
        )

    async def _show(self, job_id: str | None, call: gr.Request) -> tuple[Any, ...]:
        page = self._page
        try:
            job = self._jobs.get(page.visitor(call), job_id)
            summary = await asyncio.to_thread(self._summaries.of, job)
        except SeqGPTError:
            empty = page.render("empty", message=page.say(words.NO_JOBS))
            return empty, "", *[gr.update(visible=False)] * 4
        status = self._jobs.status(job)
        html = page.render("job", job=status, summary=summary, natural=natural_output(job))
        shown = (
            status.state == "running",
            status.state == "paused",
            status.state in ("running", "paused"),
            True,
        )
        ended = job.id if status.state in ("done", "cancelled") else ""
        return html, ended, *(gr.update(visible=is_shown) for is_shown in shown)

    def _on_click(
        self, button: gr.Button, state: JobState | None, question: Phrase | None = None
    ) -> list[Any]:
        """Change the job's state, or with None delete it. A question is asked first."""

        async def act(job_id: str | None, call: gr.Request) -> None:
            with suppress(SeqGPTError):  # it has ended or gone meanwhile, as the card will show
                job = self._jobs.get(self._page.visitor(call), job_id)
                await (self._jobs.change(job, state) if state else self._jobs.delete(job))

        ask = (
            f"(id) => confirm({json.dumps(self._page.say(question))}) ? id : null"
            if question
            else None
        )
        return self._page.on([button.click], act, [self.chosen], [], js=ask)


def _title(job: Job) -> str:
    began = time.strftime("%m-%d %H:%M:%S", time.localtime(job.progress.created_at))
    return f"{job.spec.file_name} · {began}"
