"""The File page: say what to do with an upload, try it, and start a job."""

import asyncio
import json
import re
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import gradio as gr
from starlette.requests import Request as HttpRequest

from seqgpt.codebook.names import read_names, split_labels
from seqgpt.codebook.questions import Choice, Translate
from seqgpt.engine.status import ModelInfo
from seqgpt_webui.gateway import while_connected
from seqgpt_webui.jobs.columns import Columns
from seqgpt_webui.jobs.job import Job
from seqgpt_webui.jobs.spec import Spec
from seqgpt_webui.jobs.trial import TRIAL_ROWS, try_rows
from seqgpt_webui.pages import file_words as words
from seqgpt_webui.pages import review
from seqgpt_webui.pages.drafts import read_typed, with_typed_read
from seqgpt_webui.pages.editors import choice_settings, names_box, values_settings
from seqgpt_webui.pages.forms import Form, Panel, dropdown
from seqgpt_webui.pages.job_panel import JobPanel
from seqgpt_webui.pages.page import COLUMN_WIDTH, Page
from seqgpt_webui.pages.questions import Questions
from seqgpt_webui.pages.translate import language_pair_editor
from seqgpt_webui.pages.upload import Upload
from seqgpt_webui.pages.words import FIELDS_HINT, LABELS_HINT, OPTIONS, TEXT
from seqgpt_webui.projects.label_sets import LabelSet

_TRIES_KEPT = 100


def build(page: Page, opened: list[Any], left: list[Any], model_changed: list[Any]) -> None:
    """`opened` and `left` are the triggers that bring this page into and out of view."""
    services, jobs = page.services, page.services.jobs
    with gr.Row():
        with gr.Column(min_width=COLUMN_WIDTH):
            upload = Upload(page)
            with gr.Column() as scored:
                labels = names_box(page, words.LABELS_OPTIONAL, LABELS_HINT, "file-labels")
                fields = names_box(page, words.FIELDS_OPTIONAL, FIELDS_HINT, "file-fields")
                questions = Questions(page)
                _build_saved_sets(page, opened, labels, fields)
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
            outcome, tried = Panel(page, "file-outcome", can_stop=False), Panel(page, "trial")
        with gr.Column(min_width=COLUMN_WIDTH):
            panel = JobPanel(page, opened, left, upload.replaced)
            review.build(page, panel.ended)

    def read(form: dict[str, Any], request: HttpRequest) -> tuple[Path, str, dict[str, Any]]:
        path = jobs.uploads.get(services.visitor(request).owner, form["upload"] or "")
        return path, path.name, with_typed_read(form) | {"language": page.language}

    # For each upload and column, the cells of its last try by row and name.
    last_tries: dict[tuple[Path, int], dict[tuple[Any, str], Any]] = {}

    async def try_some(form: dict[str, Any], request: HttpRequest) -> str:
        path, name, said = read(form, request)
        async with jobs.file_work:
            spec = await asyncio.to_thread(Spec.resolve, path, name, said)
        done = await while_connected(request, try_rows(jobs.answerer, path, spec))
        columns, headings = Columns(spec), [page.say(words.ROW), page.say(TEXT)]
        rows = [
            [number, text, *columns.cells(answers, text)] for number, text, answers in done.rows
        ]
        caveats = await page.caveats(spec.codebook)
        names, before = columns.names(), last_tries.pop((path, spec.column), None)
        shares = {name for name in names if re.search(r"(^|_)confidence(_\d+)?$", name)}
        last_tries[path, spec.column] = now = {
            (row[0], name): cell
            for row in rows
            for name, cell in zip(names[:-1], row[2:], strict=False)
            if name not in shares
        }
        for oldest in list(last_tries)[:-_TRIES_KEPT]:
            del last_tries[oldest]
        return page.render(
            "trial",
            trial=done,
            table=[[*headings, *names], *rows],
            shares=shares,
            is_again=before is not None,
            changed={at: old for at, old in (before or {}).items() if now.get(at, old) != old},
            caveats=caveats,
        )

    # The job that each form has started, and a lock for as long as it is being made.
    started: WeakValueDictionary[str, Job] = WeakValueDictionary()
    locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def start_job(form: dict[str, Any], request: HttpRequest) -> str:
        visitor, model = services.visitor(request), (await services.gateway.status()).model
        key = json.dumps([visitor.owner, form, model and model.identity])
        async with locks.setdefault(key, asyncio.Lock()):
            job = started.get(key)
            is_new = job is None or job not in jobs.of(visitor) or job.progress.state == "cancelled"
            if is_new:
                job = started[key] = await jobs.create(visitor, *read(form, request))
        return page.render("started", job=job, is_new=is_new)

    async def show_served() -> tuple[Any, Any]:
        model = (await services.gateway.status()).model
        tasks = model.tasks if model else ModelInfo.tasks
        unfolded: dict[str, Any] = {"open": True} if model and model.is_translator else {}
        return gr.update(visible=Choice.task in tasks), gr.update(
            visible=Translate.task in tasks, **unfolded
        )

    form = Form(page, "file", upload.editor | editor)
    upload.preview_on(form.recalled)
    questions.saves(form)
    page.on(model_changed, show_served, [], [scored, translating])
    tried.answers(form, [trial.click], try_some, is_kept=True)
    panel.show_started_on(outcome.answers(form, [start.click], start_job))
    outcome.clear_on([trial.click, *upload.replaced])
    tried.clear_on(upload.replaced)


def _build_saved_sets(
    page: Page, opened: list[Any], labels: gr.Textbox, fields: gr.Textbox
) -> None:
    sets = page.services.label_sets
    with gr.Accordion(page.say(words.SAVED_SETS), open=False, elem_id="sets"):
        with gr.Row():
            chosen = dropdown(page, words.USE_SET, "saved-sets")
            name = gr.Textbox(label=page.say(words.SET_NAME), max_lines=1, elem_id="set-name")
        with gr.Row(elem_classes="chips"):
            save = gr.Button(page.say(words.SAVE), size="sm", elem_id="save-set")
            replace = gr.Button(
                page.say(words.REPLACE), size="sm", elem_id="replace-set", variant="stop"
            )
            forget = gr.Button(page.say(words.FORGET), size="sm", elem_id="forget-set")
        outcome = Panel(page, "set-outcome", can_stop=False)

    def listed(set_name: str | None, call: gr.Request) -> Any:
        names = list(sets.of(page.visitor(call).owner))
        return gr.update(choices=names, **({} if set_name in names else {"value": None}))

    def use_set(set_name: str, call: gr.Request) -> Any:
        found = sets.of(page.visitor(call).owner).get(set_name)
        return (_as_typed(found.labels), _as_typed(found.fields)) if found else gr.skip()

    async def save_set(form: dict[str, Any], request: HttpRequest) -> str:
        owner, set_name = page.services.visitor(request).owner, (form["name"] or "").strip()
        saved = LabelSet(*(_as_names(form[key] or "") for key in ("labels", "fields")))
        if sets.of(owner).get(set_name, saved) != saved and not form.get("replaces"):
            return page.notice("warn", words.NAME_TAKEN(name=set_name))
        await asyncio.to_thread(sets.save, owner, set_name, saved)
        return page.notice("good", words.SAVED(name=set_name))

    def forget_set(set_name: str | None, call: gr.Request) -> None:
        sets.forget(page.visitor(call).owner, set_name or "")

    form = Form(
        page, "set", {"name": name, "labels": labels, "fields": fields}, unkept=["labels", "fields"]
    )
    changed = [
        *outcome.answers(form, [save.click, name.submit], save_set),
        *outcome.answers(form, [replace.click], save_set, replaces=True),
        *page.on(
            [forget.click], forget_set, [chosen], [], js=page.confirming(words.CONFIRM_FORGET)
        ),
    ]
    outcome.clear_on([forget.click])
    page.on([*opened, *changed], listed, [chosen], [chosen])
    page.on([chosen.select, chosen.change], use_set, [chosen], [labels, fields])


def _as_names(typed: str) -> tuple[str, ...]:
    """A set keeps a name and its definition as one line."""
    return read_names(typed.replace("\t", " = ") if isinstance(read_typed(typed), dict) else typed)


def _as_typed(names: tuple[str, ...]) -> str:
    """The plainest form that is read back as these names."""
    if any(" = " in name for name in names):
        return "\n".join(names)
    forms = (", ".join(names), "\n".join(names), json.dumps(names, ensure_ascii=False))
    return next(form for form in forms if tuple(split_labels(form)) == names)
