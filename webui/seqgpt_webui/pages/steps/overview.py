"""The top of the step Findings, and how the answers compare with known ones."""

import asyncio
from urllib.parse import urlencode

from seqgpt_webui.files.layout import unique_names
from seqgpt_webui.findings.accuracy import against_known
from seqgpt_webui.jobs.summary import Summaries
from seqgpt_webui.messages import COUNTING
from seqgpt_webui.pages.panel import Call
from seqgpt_webui.pages.steps.place import Opened, open_project
from seqgpt_webui.pages.steps.view import Scoped, is_growing
from seqgpt_webui.store.answer_data import answerable
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.rows import Rows
from seqgpt_webui.subprocesses import run_in_subprocess


class Reported(Scoped):
    # What the chart is split by, which the report then is too.
    by: str = ""


async def show_overview(summaries: Summaries, call: Call) -> str:
    opened, at = await open_project(call), call.address(Reported)
    will_grow = is_growing(call, opened)
    job, codebook = opened.job, opened.project.settings.codebook
    status = await asyncio.to_thread(call.services.projects.status, call.visitor, opened.project)
    has_fields = job and at.of == "job" and any(q.kind == "values" for q in codebook.questions)
    return call.page.render(
        "overview",
        place=at,
        job=job,
        is_growing=will_grow,
        report=_report_address(call, opened),
        files=len(opened.jobs),
        outdated=await asyncio.to_thread(_outdated, opened.jobs) if at.of == "project" else [],
        checked=status.examples,
        can_check=bool(answerable(codebook)),
        summary=await asyncio.to_thread(summaries.of, job) if job and has_fields else None,
        caveats=await call.page.caveats(job.spec.codebook) if job else [],
    )


def _report_address(call: Call, opened: Opened) -> str:
    """Without its format. Empty while there is nothing to report."""
    at = call.address(Reported)
    jobs = [opened.job] if opened.job and at.of == "job" else opened.jobs
    if at.of == "examples" or not any(job.progress.rows_done for job in jobs):
        return ""
    of = f"jobs/{jobs[0].id}" if at.of == "job" else f"projects/{opened.project.id}"
    is_column = any(at.by in unique_names(job.spec.layout.columns) for job in jobs)
    query = {"language": call.page.language} | ({"by": at.by} if is_column else {})
    return f"v1/{of}/report?{urlencode(query)}"


def _outdated(jobs: list[Job]) -> list[str]:
    """The files whose last run asked other questions than the project now does."""
    latest = {job.spec.file_name: job for job in jobs}
    return [name for name, job in latest.items() if Rows(job, job.project.state).is_outdated]


async def show_accuracy(call: Call) -> str:
    job = (await open_project(call)).job
    if not job or job.spec.known_column is None or call.address(Scoped).of != "job":
        return ""
    if not job.progress.has_ended:
        return call.page.render("waiting")
    counting = run_in_subprocess(COUNTING(), against_known, job)
    return call.page.render("accuracy", accuracy=await call.while_wanted(counting))
