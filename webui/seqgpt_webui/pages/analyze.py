"""Classify, Extract and Free prompt: one text at a time."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr
from gradio.context import get_blocks_context
from gradio.events import api
from starlette.requests import Request as HttpRequest

from seqgpt.codebook.answers import Answer, Extraction
from seqgpt.codebook.questions import Choice, Generate, Question, Values
from seqgpt.engine.request import Request
from seqgpt.errors import SeqGPTError
from seqgpt.text.pages import page_of
from seqgpt_webui.files.documents import read_document
from seqgpt_webui.files.xlsx_cells import Cell
from seqgpt_webui.jobs.columns import columns_of, page_columns
from seqgpt_webui.languages import in_words
from seqgpt_webui.messages import READING
from seqgpt_webui.pages import examples, fit, words
from seqgpt_webui.pages.drafts import with_typed_read
from seqgpt_webui.pages.editors import (
    Editor,
    choice_settings,
    generate_settings,
    names_box,
    values_settings,
)
from seqgpt_webui.pages.forms import Form, Panel
from seqgpt_webui.pages.highlight import segments
from seqgpt_webui.pages.page import COLUMN_WIDTH, PHRASES, Page, while_open
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.subprocesses import run_in_subprocess


def build_classify(page: Page) -> None:
    def editor() -> Editor:
        labels = names_box(page, words.LABELS, words.LABELS_HINT, "classify-labels")
        with gr.Accordion(page.say(words.OPTIONS), open=False):
            return {"labels": labels} | choice_settings(page, labels)

    async def load_encoder() -> None:
        await fit.load_encoder(page.services.gateway)

    build_text_page(page, Choice, editor, examples.CLASSIFY)
    blocks: Any = get_blocks_context()
    page.on([blocks.root_block.load], load_encoder, [], [])


def build_extract(page: Page) -> None:
    def editor() -> Editor:
        fields = names_box(page, words.FIELDS, words.FIELDS_HINT, "extract-fields")
        with gr.Accordion(page.say(words.OPTIONS), open=False):
            return {"fields": fields} | values_settings(page)

    build_text_page(page, Values, editor, examples.EXTRACT)


def build_free_prompt(page: Page) -> None:
    build_text_page(page, Generate, partial(generate_settings, page), examples.FREE_PROMPT)


def build_text_page(
    page: Page,
    kind: type[Question],
    build_editor: Callable[[], Editor],
    samples: list[examples.Example],
) -> None:
    """A text, the question's editor and one button, beside the answer."""
    task, is_prompt = kind.task, kind is Generate
    with gr.Row():
        with gr.Column(min_width=COLUMN_WIDTH):
            text = gr.Textbox(
                label=page.say(words.PROMPT if is_prompt else words.TEXT),
                placeholder=page.say(words.TEXT_HINT),
                info=page.say(words.PROMPT_HINT) if is_prompt else None,
                lines=5,
                max_lines=14,
                elem_id=f"{task}-text",
            )
            editor = build_editor()
            button = gr.Button(
                page.say(PHRASES[task.upper()]), variant="primary", elem_id=f"{task}-run"
            )
            with gr.Row(elem_classes="chips"):
                if samples:
                    gr.HTML(page.render("caption", message=page.say(words.TRY)))
                chips = [gr.Button(page.say(example.name), size="sm") for example in samples]
                document = gr.UploadButton(
                    page.say(words.OPEN_DOCUMENT),
                    size="sm",
                    visible=not is_prompt,
                    elem_id=f"{task}-document",
                )
                gr.HTML(
                    page.render("caption", message=page.say(words.SHORTCUT)),
                    elem_classes="shortcut",
                )
        with gr.Column(min_width=COLUMN_WIDTH):
            note = gr.HTML(elem_id=f"{task}-note", elem_classes="optional")
            result = Panel(page, f"{task}-result", PHRASES[f"{task.upper()}_EMPTY"])

    async def answer(form: dict[str, Any], http: HttpRequest) -> str:
        typed, none = form["text"] or "", page.say(words.NO_LABEL_FITS)
        question = fit.with_check(kind.from_form(with_typed_read(form)), none)
        reply = await page.services.gateway.answer(request := Request.of(question, typed), http)
        given = fit.with_catch_all_kept(reply.answers[0], none)
        return page.render(
            task,
            question=question,
            reply=reply,
            result=given,
            segments=segments(typed, given.spans) if isinstance(given, Extraction) else [],
            caveats=await page.caveats(request.codebook),
            page_of=partial(page_of, typed),
            table=_as_table(page, typed, question, given),
        )

    async def open_document(path: str, call: gr.Request) -> tuple[Any, str]:
        reading = run_in_subprocess(READING(), read_document, file := Path(path), file.name)
        try:
            found, problem = await while_open(call, reading)
        finally:
            file.unlink(missing_ok=True)
        return found or gr.skip(), problem and page.notice("warn" if found else "bad", problem)

    page.on(
        [document.upload],
        open_document,
        [document],
        [text, note],
        preprocess=True,
        show_progress="minimal",
    )
    page.on([text.input], None, [], [note], js="() => ''")
    boxes = [text, *(widget for widget in editor.values() if isinstance(widget, gr.Textbox))]

    async def fill(example: examples.Example) -> Any:
        model = (await page.services.gateway.status()).model
        reads_chinese = not model or model.reads_chinese
        if is_prompt and reads_chinese:
            return {text: examples.SEQGPT_PROMPT}
        language = page.language if reads_chinese else "en"
        return {
            box: in_words(phrase(), language)
            for box, phrase in zip(boxes, example[1:], strict=False)
        }

    triggers = [button.click, *(box.submit for box in boxes)]
    for chip, example in zip(chips, samples, strict=True):
        triggers += page.on(
            [chip.click], partial(fill, example), [], boxes, trigger_mode="always_last"
        )
    result.serve(Form(page, task, {"text": text} | editor), triggers, answer, is_kept=True)


def _as_table(page: Page, text: str, question: Question, answer: Answer) -> list[Sequence[Cell]]:
    """The row that a job would make of it."""
    columns = columns_of(question, answers := Answers({question.name: answer}))
    if isinstance(question, Values) and page_of(text, 0):
        columns += page_columns(question, answers, text)
    note = " ".join(in_words(warning, page.language) for warning in answer.warnings)
    return list(
        zip(
            ("text", text),
            *((column.name, column.cell) for column in columns),
            ("note", note),
            strict=True,
        )
    )


def build_client_api(page: Page) -> None:
    """Endpoints for gradio_client, which return the HTTP API's body and no markup."""

    async def ask(kind: type[Question], text: str, **form: object) -> dict[str, Any]:
        try:
            request = Request.of(kind.from_form(form), text)
            return (await page.services.gateway.infer(request)).flattened()
        except SeqGPTError as error:
            raise gr.Error(str(error), print_exception=False) from None

    async def classify(text: str, labels: list[str] | str) -> dict[str, Any]:
        return await ask(Choice, text, labels=labels)

    async def extract(text: str, fields: list[str] | str) -> dict[str, Any]:
        return await ask(Values, text, fields=fields)

    async def generate(prompt: str) -> dict[str, Any]:
        return await ask(Generate, prompt)

    for endpoint in (classify, extract, generate):
        api(endpoint, api_name=endpoint.__name__, concurrency_limit=None)
