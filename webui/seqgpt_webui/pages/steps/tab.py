"""The Projects tab: which panels each of its screens has, and the boxes that take files."""

import asyncio
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import is_zipfile

import gradio as gr

from seqgpt.errors import SeqGPTError
from seqgpt_webui.files.formats import Reading
from seqgpt_webui.files.limits import MAX_FILE_BYTES, MAX_ROWS
from seqgpt_webui.files.table import Sheet
from seqgpt_webui.jobs.summary import Summaries
from seqgpt_webui.pages import file_words, project_words
from seqgpt_webui.pages.page import COLUMN_WIDTH, Page, while_open
from seqgpt_webui.pages.panel import Panel
from seqgpt_webui.pages.steps import check, data, home, overview, rows, settings, trends
from seqgpt_webui.pages.steps.frame import Framed, show_frame
from seqgpt_webui.pages.steps.place import STEPS, Place
from seqgpt_webui.pages.steps.progress import Progress
from seqgpt_webui.pages.steps.questions import Questions
from seqgpt_webui.pages.steps.themes import Themed, Themes, show_unfitted
from seqgpt_webui.pages.steps.trial import Trial
from seqgpt_webui.pages.steps.uploaded import Uploaded
from seqgpt_webui.pages.steps.view import Scoped

SCREENS = ("projects", *STEPS, "settings")
# For the same visitor's other tabs.
_OLDER_UPLOADS_KEPT = 2


def build(page: Page, address: gr.HTML) -> None:
    """style.css shows each `on-` part on its own screens only."""
    uploaded, summaries = Uploaded(), Summaries()
    themes, panel = Themes(uploaded), partial(Panel, page)

    frame = panel("frame", partial(show_frame, uploaded), screens=SCREENS[1:], at=Framed)
    with gr.Column(elem_classes=["step", "on-data"]):
        panel("preview", partial(data.show_upload, uploaded), screens=["data"], at=Place)
    with gr.Column(elem_classes=["step", "on-data", "on-projects"], elem_id="drop"):
        _build_drop(page, address, uploaded)
    with gr.Column(elem_classes=["step", "on-projects"]):
        panel("home", home.act_and_show, screens=["projects"], at=home.Listing)
    with gr.Column(elem_classes=["step", "on-data"]):
        files = panel("files", data.show_files, screens=["data"], at=data.Paged)

    with gr.Row(elem_classes=["step", "on-questions"]):
        on_questions = partial(panel, screens=["questions"])
        with gr.Column(min_width=COLUMN_WIDTH):
            editing = Questions(uploaded, themes).act_and_show
            editor = on_questions("questions", editing, at=Place, keeps="form", kept_by=["project"])
        with gr.Column(min_width=COLUMN_WIDTH):
            on_questions("themes", themes.act_and_show, at=Themed, can_stop=True)
            trying = Trial(uploaded).show
            trial = on_questions("trial", trying, at=Place, reads=editor, can_stop=True)

    with gr.Row(elem_classes=["step", "on-check"]):
        with gr.Column(scale=7, min_width=COLUMN_WIDTH):
            checking = partial(check.act_and_show, summaries)
            card = panel(
                "check", checking, screens=["check"], at=check.AtRow, keeps="form", kept_by=["job"]
            )
        with gr.Column(scale=2, min_width=240):
            counting = Progress().act_and_show
            progress = panel("progress", counting, screens=["check"], at=Place)

    with gr.Column(elem_classes=["step", "on-findings"]):
        on_findings = partial(panel, screens=["findings"])
        top = on_findings(
            "overview", partial(overview.show_overview, summaries), at=overview.Reported
        )
        chart = on_findings("chart", trends.show_chart, at=trends.ChartSettings)
        unfitted = on_findings("unfitted", show_unfitted, at=Scoped)
        on_findings("accuracy", overview.show_accuracy, at=Scoped)
        table = on_findings("rows", rows.act_and_show, at=rows.Listed)

    with gr.Column(elem_classes=["step", "on-settings"]):
        changing = panel("settings", settings.act_and_show, screens=["settings"], at=Place)

    frame.follows(files, card, changing)
    trial.follows(editor)
    progress.follows(card)
    card.follows(progress, frame)
    table.follows(frame)
    for counted in (top, chart, unfitted):
        counted.follows(table, frame)


def _build_drop(page: Page, address: gr.HTML, uploaded: Uploaded) -> None:
    services = page.services
    label = page.say(file_words.UPLOAD, size=MAX_FILE_BYTES // 2**20, rows=f"{MAX_ROWS:,}")
    file = gr.File(label=label, height=120, elem_id="upload", file_count="multiple")
    with gr.Row(elem_classes="chips"):
        folder = gr.UploadButton(
            page.say(file_words.OPEN_FOLDER), size="sm", file_count="directory", elem_id="folder"
        )
        archive = gr.UploadButton(
            page.say(project_words.OPEN_PROJECT), size="sm", elem_id="open-project"
        )
    refusal = gr.HTML(elem_id="upload-refusal", elem_classes="holds-notice")

    async def keep(paths: list[str], project_id: str, call: gr.Request) -> tuple[Any, None, str]:
        """A first file goes straight to its questions, if it can be read."""
        owner, named = page.visitor(call).id, [(Path(path), Path(path).name) for path in paths]
        services.quota.claimed(owner)
        try:
            services.uploads.remove(owner, but_newest=_OLDER_UPLOADS_KEPT)
            key = await while_open(call, services.uploads.add(owner, named))
        except SeqGPTError as error:
            return gr.skip(), None, page.refusal(error)
        place = Place(project=project_id, upload=key)
        reading = uploaded.preview(services.uploads.get(owner, key), Reading.from_form({}))
        found, sheets, gaps = await while_open(call, reading)
        is_whole = isinstance(found, Sheet) and not (found.left_out or gaps.documents)
        is_plain = is_whole and len(sheets) < 2
        return place.link("questions" if is_plain and not project_id else "data"), None, ""

    async def open_project(path: str, call: gr.Request) -> tuple[Any, str]:
        """An exported project, or an archive."""
        visitor, given, projects = page.visitor(call), Path(path), services.projects
        services.quota.claimed(visitor.id)
        read = projects.import_archive if is_zipfile(given) else projects.import_export
        try:
            project = await while_open(call, read(visitor, given))
        except SeqGPTError as error:
            return gr.skip(), page.refusal(error)
        finally:
            await asyncio.to_thread(given.unlink, missing_ok=True)
        return Place(project=project.id).link("data"), ""

    waiting = {"preprocess": True, "show_progress": "minimal", "show_progress_on": file}
    in_project = "(files) => [files, seqgpt.address().project ?? '']"
    for box in (file, folder):
        page.on(
            [box.upload], keep, [box, address], [address, box, refusal], js=in_project, **waiting
        )
    page.on([archive.upload], open_project, [archive], [address, refusal], **waiting)
    page.on([address.navigate], None, [], [refusal], js="() => ''")
