"""The File page: say what to do with an upload, try it, and start a job."""

import asyncio
import json
from pathlib import Path
from typing import Any

import gradio as gr

from seqgpt.codebook.names import split_labels
from seqgpt.errors import InvalidInputError, SeqGPTError
from seqgpt_webui.jobs.columns import Columns
from seqgpt_webui.jobs.spec import Spec
from seqgpt_webui.jobs.trial import TRIAL_ROWS, try_rows
from seqgpt_webui.pages import file_words as words
from seqgpt_webui.pages import review
from seqgpt_webui.pages.editors import choice_settings, form_of, names_box, values_settings
from seqgpt_webui.pages.job_panel import JobPanel
from seqgpt_webui.pages.page import Page
from seqgpt_webui.pages.translate import language_pair_editor
from seqgpt_webui.pages.upload import build_upload
from seqgpt_webui.pages.words import FIELDS_HINT, LABELS_HINT, OPTIONS
from seqgpt_webui.projects.label_sets import LabelSet


def build(page: Page, opened: list[Any], left: list[Any], model_changed: list[Any]) -> None:
    """`opened` and `left` are the triggers that bring this page into and out of view."""
    jobs = page.services.jobs
    with gr.Row():
        with gr.Column(min_width=320):
            upload = build_upload(page)
            with gr.Column() as scored:
                labels = names_box(page, words.LABELS_OPTIONAL, LABELS_HINT, "file-labels")
                fields = names_box(page, words.FIELDS_OPTIONAL, FIELDS_HINT, "file-fields")
                _build_saved_sets(page, opened, labels, fields)
                with gr.Accordion(page.say(OPTIONS), open=False):
                    editor = choice_settings(page) | values_settings(page)
            editor |= {"labels": labels, "fields": fields}
            editor |= language_pair_editor(page, "file", model_changed, is_optional=True)
            with gr.Row():
                trial = gr.Button(page.say(words.TRY_ROWS, count=TRIAL_ROWS), elem_id="try-rows")
                start = gr.Button(page.say(words.START), variant="primary", elem_id="start-job")
            outcome = gr.HTML(elem_id="file-outcome")
        with gr.Column(min_width=320):
            panel = JobPanel(page, opened, left)
            review.build(page, panel.chosen, panel.ended)

    editor |= vars(upload)

    def read(values: dict[Any, Any]) -> tuple[Path, dict[str, Any]]:
        if not values[upload.file]:
            raise InvalidInputError(words.UPLOAD_FIRST())
        return Path(values[upload.file]), form_of(editor, values) | {"language": page.language}

    async def try_some(values: dict[Any, Any]) -> str:
        try:
            path, form = read(values)
            async with jobs.file_work:
                spec = await asyncio.to_thread(Spec.resolve, path, path.name, form)
            tried = await try_rows(jobs.answerer, path, spec)
        except SeqGPTError as error:
            return page.notice("bad", error.message)
        rows = [(number, text, Columns(spec).cells(answer)) for number, text, answer in tried.rows]
        return page.render("trial", trial=tried, names=Columns(spec).names(), rows=rows)

    async def start_job(values: dict[Any, Any], call: gr.Request) -> tuple[str, Any]:
        try:
            path, form = read(values)
            job = await jobs.create(page.visitor(call), path, path.name, form)
        except SeqGPTError as error:
            return page.notice("bad", error.message), gr.skip()
        return "", panel.choices(call, job.id)

    async def show_scored() -> Any:
        model = (await page.services.gateway.status()).model
        return gr.update(visible=not model or "classify" in model.tasks)

    inputs = set(editor.values())
    page.on(model_changed, show_scored, [], [scored])
    page.on([trial.click], try_some, inputs, [outcome], show_progress="minimal")
    waiting = {"show_progress": "minimal", "show_progress_on": outcome}
    started = page.on([start.click], start_job, inputs, [outcome, panel.chosen], **waiting)
    page.on(started, None, [], [], js="seqgpt.showJob")


def _build_saved_sets(
    page: Page, opened: list[Any], labels: gr.Textbox, fields: gr.Textbox
) -> None:
    sets = page.services.label_sets
    with gr.Accordion(page.say(words.SAVED_SETS), open=False):
        with gr.Row():
            chosen = gr.Dropdown(
                [], label=page.say(words.USE_SET), elem_id="saved-sets", allow_custom_value=True
            )
            name = gr.Textbox(label=page.say(words.SET_NAME), max_lines=1, elem_id="set-name")
        with gr.Row(elem_classes="chips"):
            save = gr.Button(page.say(words.SAVE), size="sm", elem_id="save-set")
            forget = gr.Button(page.say(words.FORGET), size="sm")
        outcome = gr.HTML(elem_id="set-outcome", elem_classes="optional")

    def listed(call: gr.Request) -> Any:
        return gr.update(choices=list(sets.of(page.visitor(call).owner)), value=None)

    def use_set(set_name: str, call: gr.Request) -> Any:
        found = sets.of(page.visitor(call).owner).get(set_name)
        return (_as_typed(found.labels), _as_typed(found.fields)) if found else gr.skip()

    def save_set(set_name: str, typed_labels: str, typed_fields: str, call: gr.Request) -> str:
        saved = LabelSet(
            tuple(split_labels(typed_labels or "")), tuple(split_labels(typed_fields or ""))
        )
        try:
            sets.save(page.visitor(call).owner, (set_name or "").strip(), saved)
        except SeqGPTError as error:
            return page.notice("bad", error.message)
        return page.notice("good", page.say(words.SAVED, name=set_name))

    def forget_set(set_name: str, call: gr.Request) -> str:
        sets.forget(page.visitor(call).owner, set_name)
        return ""

    saved = page.on([save.click, name.submit], save_set, [name, labels, fields], [outcome])
    forgotten = page.on([forget.click], forget_set, [chosen], [outcome])
    page.on([*opened, *saved, *forgotten], listed, [], [chosen])
    page.on([chosen.input], use_set, [chosen], [labels, fields])


def _as_typed(names: tuple[str, ...]) -> str:
    """The plainest form that is read back as these names."""
    forms = (", ".join(names), "\n".join(names), json.dumps(names, ensure_ascii=False))
    return next(form for form in forms if tuple(split_labels(form)) == names)
