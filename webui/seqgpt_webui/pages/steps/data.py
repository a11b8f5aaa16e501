"""The step Data: how a dropped file is read, and the project's files with their jobs."""

import asyncio
from typing import Literal

from pydantic import BaseModel, Field

from seqgpt.errors import SeqGPTError
from seqgpt_webui.files.layout import unique_names
from seqgpt_webui.files.table import Sheet
from seqgpt_webui.jobs.export import natural_output
from seqgpt_webui.messages import READING
from seqgpt_webui.pages import project_words as words
from seqgpt_webui.pages.panel import Call, Reply
from seqgpt_webui.pages.steps.place import Opened, Place, open_if_any, open_project
from seqgpt_webui.pages.steps.uploaded import Uploaded, address_of
from seqgpt_webui.store.job import Job
from seqgpt_webui.subprocesses import run_in_subprocess
from seqgpt_webui.workspace.known_answers import import_known
from seqgpt_webui.workspace.registry import whole

_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "gb18030": "GB18030",
    "cp950": "Big5",
    "cp932": "Shift JIS",
    "cp949": "EUC-KR",
    **{f"cp{page}": f"Windows-{page}" for page in range(1250, 1259)},
}
_PREVIEW_ROWS, _JOBS_A_PAGE = 5, 10


class Paged(Place):
    # How many of the newest jobs are passed over.
    older: int = Field(0, ge=0)


class _OnUpload(BaseModel):
    do: Literal["", "run", "known"] = ""


class JobAction(BaseModel):
    # Others are for whoever shows the job.
    do: str = ""
    job: str = ""


async def show_upload(uploaded: Uploaded, call: Call) -> Reply | str:
    place, action = call.address(Place), call.action(_OnUpload)
    if not place.upload:
        return ""
    opened = await open_if_any(call)
    if action.do == "run" and opened:
        return Reply(go=address_of(await uploaded.run(call, opened)))
    upload = await uploaded.read(call, opened)
    if action.do == "known" and opened:
        importing = run_in_subprocess(
            READING(), import_known, call.visitor, opened.project, upload.path, upload.choices
        )
        counts = await call.while_wanted(importing)
        said = {effect: f"{counts[effect]:,}" for effect in ("new", "replaced", "same")}
        return call.says("warn" if counts["replaced"] else "good", words.ADDED_KNOWN(**said))
    sheet = upload.found if isinstance(upload.found, Sheet) else None
    return call.page.render(
        "preview",
        place=place,
        name=upload.path.name,
        sheets=upload.sheets,
        sheet=sheet,
        gaps=upload.gaps,
        problem=upload.found.message if isinstance(upload.found, SeqGPTError) else "",
        names=unique_names(sheet.layout.columns) if sheet else [],
        chosen=upload.choices.reading.column,
        encodings=list(_ENCODINGS.items()),
        count=_PREVIEW_ROWS,
    )


async def show_files(call: Call) -> Reply | str:
    place = call.address(Paged)
    if not place.project:
        return ""
    if reply := await act_on_job(call):
        return reply
    opened = await open_project(call)
    return await asyncio.to_thread(_render_files, call, opened)


async def act_on_job(call: Call) -> Reply | None:
    """The buttons of a job's card. It has a reply only where the page must go elsewhere."""
    services, action, place = call.services, call.action(JobAction), call.address(Place)
    if not action.job:
        return None
    job = services.jobs.find(call.visitor, action.job)
    match action.do:
        case "paused" | "running" | "cancelled" as state:
            await services.change_job(call.request, whole(job), state)
        case "retry":
            await services.retry_job(call.request, whole(job))
        case "again":
            return Reply(go=address_of(await services.jobs.run_again(call.visitor, whole(job))))
        case "delete":
            await services.delete_job(call.request, job)
            project = services.projects.get(call.visitor, place.project)
            if not (project.settings.name or services.projects.jobs_in(project)):
                return Reply(go="#projects")
            if place.job == job.id:
                return Reply(go=place.link("data", job=""))
    return None


def render_job(call: Call, job: Job, **more: object) -> str:
    """It blocks."""
    return call.page.render("job", **_about(call, job), **more)


def _render_files(call: Call, opened: Opened) -> str:
    place = call.address(Paged)
    shown = opened.jobs[::-1][place.older : place.older + _JOBS_A_PAGE]
    return call.page.render(
        "files",
        place=place,
        cards=[_about(call, job) for job in shown],
        damaged=call.services.projects.damaged_jobs_in(opened.project),
        count=len(opened.jobs),
        size=_JOBS_A_PAGE,
    )


def _about(call: Call, job: Job) -> dict[str, object]:
    return {
        "job": call.services.jobs.status(job),
        "began": call.page.time_of(job, call.request),
        "link": address_of(job),
        "natural": natural_output(job),
        "may_change": call.visitor.may_change(job),
    }
