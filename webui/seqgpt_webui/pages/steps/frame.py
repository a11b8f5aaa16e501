"""What stands above each step: the project's name, its steps with what was done, and its file."""

import asyncio

from seqgpt.errors import SeqGPTError
from seqgpt_webui.errors import NotFoundError
from seqgpt_webui.jobs.export import natural_output
from seqgpt_webui.pages import project_words as words
from seqgpt_webui.pages.panel import Call, Reply
from seqgpt_webui.pages.steps import identity
from seqgpt_webui.pages.steps.data import JobAction, act_on_job
from seqgpt_webui.pages.steps.place import STEPS, Place, open_if_any
from seqgpt_webui.pages.steps.uploaded import Uploaded, address_of
from seqgpt_webui.store.messages import NO_SUCH_PROJECT
from seqgpt_webui.store.rows import Rows


class Framed(Place):
    screen: str = ""
    of: str = ""


async def show_frame(uploaded: Uploaded, call: Call) -> Reply | str:
    """It looks again and again, so it also tells somebody who has been put out of the project."""
    page, place, services = call.page, call.address(Framed), call.services
    if call.action(JobAction).do == "name":
        return await identity.choose_name(call)
    if reply := await act_on_job(call):
        return reply
    try:
        opened = await open_if_any(call)
        upload = services.uploads.get(call.visitor.id, place.upload) if place.upload else None
    except SeqGPTError as error:
        return _lost(uploaded, call, error)
    project = status = is_outdated = None
    if opened:
        project = await asyncio.to_thread(services.projects.status, call.visitor, opened.project)
    if opened and opened.job:
        status = await asyncio.to_thread(services.jobs.status, opened.job)
        is_outdated = (await asyncio.to_thread(Rows, opened.job)).is_outdated
    jobs = opened.jobs if opened else []
    return page.render(
        "frame",
        place=place,
        steps=STEPS,
        title=opened.title if opened else upload.name if upload else page.say(words.NEW_PROJECT),
        upload=upload,
        project=project,
        questions=len(opened.project.settings.codebook.questions) if opened else 0,
        files=[(job.id, page.title_of(job, call.request)) for job in reversed(jobs)],
        file_count=len({job.spec.file_name for job in jobs}),
        visitor=call.visitor,
        job=status,
        is_outdated=is_outdated,
        natural=natural_output(opened.job) if opened and opened.job else "",
    )


def _lost(uploaded: Uploaded, call: Call, error: SeqGPTError) -> str:
    place, message, way_on = call.address(Place), error.message, ""
    if NO_SUCH_PROJECT.matches(message):
        message = words.NOT_A_MEMBER()
    elif job := uploaded.job_of(call):
        message, way_on = words.ALREADY_RUN(), address_of(job)
    elif place.project and isinstance(error, NotFoundError):
        way_on = Place(project=place.project).link("data")
    return call.page.render("lost", message=message, way_on=way_on)
