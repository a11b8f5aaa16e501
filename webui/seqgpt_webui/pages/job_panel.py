"""A visitor's jobs: progress, the distribution of labels, downloads, and the buttons."""

import asyncio
import secrets
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import gradio as gr

from seqgpt.errors import SeqGPTError
from seqgpt.wording.phrase import Phrase
from seqgpt_webui import units
from seqgpt_webui.jobs.export import natural_output
from seqgpt_webui.jobs.summary import Summaries
from seqgpt_webui.pages import file_words as words
from seqgpt_webui.pages.forms import Form, dropdown
from seqgpt_webui.pages.page import Page, carrier, http_request, local_time
from seqgpt_webui.store.database import DamagedError
from seqgpt_webui.store.folders import Damaged
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.progress import JobState
from seqgpt_webui.workspace.registry import whole

_REFRESH_S = 1.5


class JobPanel:
    def __init__(self, page: Page, opened: list[Any], left: list[Any], replaced: list[Any]) -> None:
        """`replaced` fires with a new upload, to which the job on screen does not belong."""
        self._page, self._jobs = page, page.services.jobs
        self._summaries = Summaries()
        self.chosen = dropdown(page, words.YOUR_JOBS, "jobs", visible=False)
        card = gr.HTML(elem_id="job", elem_classes="live")
        # The chosen job's id once it has ended.
        self.ended = carrier()
        with gr.Row(elem_classes="chips"):
            retry, pause, resume, cancel, delete = buttons = [
                gr.Button(page.say(label), size="sm", visible=False, elem_id=f"{name}-job")
                for name, label in (
                    ("retry", words.RETRY_ROW),
                    ("pause", words.PAUSE),
                    ("resume", words.RESUME),
                    ("cancel", words.CANCEL_JOB),
                    ("delete", words.DELETE),
                )
            ]

        changed = [
            *page.on([retry.click], self._retry, [self.chosen], []),
            *self._on_click(pause, "paused"),
            *self._on_click(resume, "running"),
            *self._on_click(cancel, "cancelled", words.CONFIRM_CANCEL),
        ]
        self.deleted = self._on_click(delete, None, words.CONFIRM_DELETE)

        timer = gr.Timer(_REFRESH_S, active=False)
        page.on(opened, lambda: gr.Timer(active=True), [], [timer])
        page.on(left, lambda: gr.Timer(active=False), [], [timer])
        # The id of a job to list and show, and then anything that makes it a change.
        self.news = carrier("job-news")
        page.on([self.news.change], self._relist, [self.news], [self.chosen], js="seqgpt.showJob")
        Form(page, "jobs", {"job": self.chosen})
        page.on(replaced, None, [], [self.chosen], js="() => ''")
        listed = page.on([*opened, *self.deleted], self._relist, [self.chosen], [self.chosen])
        page.on(
            [timer.tick, self.chosen.change, *listed, *changed],
            self._show,
            [self.chosen],
            [card, self.ended, *buttons],
            trigger_mode="always_last",
        )

    async def _relist(self, job_id: str | None, call: gr.Request) -> Any:
        """The visitor's jobs, with the given one chosen, or else the newest. "" chooses none."""
        visitor = self._page.visitor(call)
        jobs = await asyncio.to_thread(self._jobs.of, visitor)
        names = {job.id: _title(job, call) for job in jobs}
        return gr.update(
            choices=[(name, key) for key, name in names.items()],
            value=job_id if job_id in (*names, "") else next(iter(names), None),
            visible=bool(names),
        )

    async def _show(self, job_id: str | None, call: gr.Request) -> tuple[Any, ...]:
        page, visitor = self._page, self._page.visitor(call)
        try:
            job = whole(self._jobs.find(visitor, job_id))
            status = await asyncio.to_thread(self._jobs.status, job)
            summary = await asyncio.to_thread(self._summaries.of, job)
        except DamagedError as error:
            only_delete = [*[gr.update(visible=False)] * 4, gr.update(visible=True)]
            return page.notice("bad", error.message), "", *only_delete
        except SeqGPTError:
            empty = page.render("empty", message=page.say(words.NO_JOBS))
            return empty, "", *[gr.update(visible=False)] * 5
        html = page.render(
            "job",
            job=status,
            summary=summary,
            caveats=await page.caveats(job.spec.codebook),
            natural=natural_output(job),
        )
        may_change = visitor.may_change(job)
        shown = (
            may_change and status.state == "running",
            may_change and status.state == "paused",
            may_change and status.state in ("running", "paused"),
            may_change,
        )
        ended = job.id if status.state in ("done", "cancelled") else ""
        label = words.RETRY_ROW if status.rows_failed == 1 else words.RETRY_ROWS
        retry = gr.update(
            value=page.say(label, count=units.number(status.rows_failed)),
            visible=bool(ended and status.rows_failed),
        )
        return html, ended, retry, *(gr.update(visible=is_shown) for is_shown in shown)

    async def _retry(self, job_id: str | None, call: gr.Request) -> None:
        with suppress(SeqGPTError):  # it has gone meanwhile, as the card will show
            job = self._jobs.use(self._page.visitor(call), job_id)
            await self._page.services.retry_job(http_request(call), job)

    def _on_click(
        self, button: gr.Button, state: JobState | None, question: Phrase | None = None
    ) -> list[Any]:
        """Change the job's state, or with None delete it. A question is asked first."""

        async def act(job_id: str | None, call: gr.Request) -> None:
            with suppress(SeqGPTError):  # it has ended or gone meanwhile, as the card will show
                job = self._jobs.find(self._page.visitor(call), job_id)
                if state:
                    await self._page.services.change_job(http_request(call), whole(job), state)
                else:
                    await self._page.services.delete_job(http_request(call), job)

        ask = self._page.confirming(question) if question else None
        return self._page.on([button.click], act, [self.chosen], [], js=ask)


def job_news(page: Page, job_id: str) -> str:
    """Markup that has the page list the jobs again, and show this one."""
    return page.render("fill", box="job-news", value=f"{job_id} {secrets.token_hex(4)}")


def _title(job: Job | Damaged, call: gr.Request) -> str:
    if isinstance(job, Damaged):
        return f"⚠ {job.card.name}"
    began = local_time(datetime.fromtimestamp(job.progress.created_at, UTC), call)
    return f"{job.spec.file_name} · {began}"
