"""The File page: say what to do with an upload, try it, and start a job."""

from functools import partial
from typing import Any

import gradio as gr

from seqgpt.codebook.questions import Choice, Translate
from seqgpt.engine.status import ModelInfo
from seqgpt_webui.jobs.trial import TRIAL_ROWS
from seqgpt_webui.pages import belongings, review
from seqgpt_webui.pages import file_words as words
from seqgpt_webui.pages.editors import choice_settings, names_box, values_settings
from seqgpt_webui.pages.forms import Form, Panel
from seqgpt_webui.pages.job_panel import JobPanel
from seqgpt_webui.pages.page import COLUMN_WIDTH, Page
from seqgpt_webui.pages.project import ProjectChoice
from seqgpt_webui.pages.project_card import ProjectCard
from seqgpt_webui.pages.project_words import SUGGEST_THEMES
from seqgpt_webui.pages.questions import Questions
from seqgpt_webui.pages.rows import RowsPanel
from seqgpt_webui.pages.starting import Starting
from seqgpt_webui.pages.themes import Themes
from seqgpt_webui.pages.translate import language_pair_editor
from seqgpt_webui.pages.trends import show_chart
from seqgpt_webui.pages.upload import Upload
from seqgpt_webui.pages.words import FIELDS_HINT, LABELS_HINT, OPTIONS


def build(page: Page, opened: list[Any], left: list[Any], model_changed: list[Any]) -> None:
    """`opened` and `left` are the triggers that bring this page into and out of view."""
    services = page.services
    with gr.Row():
        with gr.Column(min_width=COLUMN_WIDTH):
            project = ProjectChoice(page)
            upload = Upload(page)
            with gr.Column() as scored:
                labels = names_box(page, words.LABELS_OPTIONAL, LABELS_HINT, "file-labels")
                with gr.Row(elem_classes="chips"):
                    suggest = gr.Button(
                        page.say(SUGGEST_THEMES), size="sm", elem_id="suggest-themes"
                    )
                themes = Panel(page, "themes")
                fields = names_box(page, words.FIELDS_OPTIONAL, FIELDS_HINT, "file-fields")
                questions = Questions(page)
                project.build_section()
                with gr.Accordion(page.say(OPTIONS), open=False):
                    editor = (
                        {"labels": labels, "fields": fields, "questions": questions.drafts}
                        | choice_settings(page, labels)
                        | values_settings(page)
                    )
            with gr.Accordion(
                page.say(words.TRANSLATION), open=False, visible=False
            ) as translating:
                editor |= language_pair_editor(page, "file", model_changed, is_optional=True)
            with gr.Row():
                trial = gr.Button(page.say(words.TRY_ROWS, count=TRIAL_ROWS), elem_id="try-rows")
                start = gr.Button(page.say(words.START), variant="primary", elem_id="start-job")
            outcome, tried = Panel(page, "file-outcome"), Panel(page, "trial")
            advice = Panel(page, "advice", can_stop=False)
        with gr.Column(min_width=COLUMN_WIDTH):
            panel = JobPanel(page, opened, left, upload.replaced)
            review.build(page, panel.ended)
            belongings.build(page, [*opened, *panel.deleted])
    chart, rows = Panel(page, "chart"), Panel(page, "rows")

    async def show_served() -> tuple[Any, Any]:
        model = (await services.gateway.status()).model
        tasks = model.tasks if model else ModelInfo.tasks
        unfolded: dict[str, Any] = {"open": True} if model and model.is_translator else {}
        return gr.update(visible=Choice.task in tasks), gr.update(
            visible=Translate.task in tasks, **unfolded
        )

    starting = Starting(page)
    form = Form(page, "file", upload.editor | editor | project.editor)
    upload.preview_on(form.recalled)
    questions.saves(form)
    page.on(model_changed, show_served, [], [scored, translating])
    advice.serve(
        form, tried.serve(form, [trial.click], starting.try_some, is_kept=True), starting.advise
    )
    outcome.serve(form, [start.click], starting.start_job)
    themes.serve(form, [suggest.click], Themes(page).act_and_show)
    chosen = project.wire(form, panel, opened, ProjectCard(page).act_and_show)
    scoped = Form(
        page, "scope", {"job": panel.ended, "project": project.chosen}, unkept=["job", "project"]
    )
    chart.serve(scoped, [panel.ended.change], partial(show_chart, page))
    rows.serve(scoped, [panel.ended.change], RowsPanel(page).act_and_show)
    for below in (chart, rows):
        below.refresh_on(scoped, chosen)
    outcome.clear_on([trial.click, *upload.replaced])
    for of_the_upload in (tried, advice, themes):
        of_the_upload.clear_on(upload.replaced)
