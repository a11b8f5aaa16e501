"""Classify, Extract and Free prompt: one text at a time."""

from collections.abc import Awaitable, Callable
from dataclasses import asdict
from functools import partial
from typing import Any

import gradio as gr
from gradio.events import api
from starlette.requests import ClientDisconnect

from seqgpt.errors import SeqGPTError
from seqgpt.limits import MAX_LABELS, MAX_NEW_TOKENS
from seqgpt.phrase import Language, Phrase
from seqgpt.requests import DEFAULT_NEW_TOKENS, Classify, Extract, Generate, Request, Task
from seqgpt.results import Extraction
from seqgpt.text.labels import split_labels
from seqgpt_webui.pages import examples, words
from seqgpt_webui.pages.highlight import segments
from seqgpt_webui.pages.page import Page, http_request


def build_classify(page: Page) -> None:
    async def classify(text: str, labels: str, multi: bool, floor: float, call: gr.Request) -> str:
        return await answer(
            page, call, text, lambda: Classify(_names(labels), multi, floor or None)
        )

    with gr.Row():
        with gr.Column(min_width=320):
            text = text_box(page, words.TEXT, "classify-text")
            labels = names_box(page, words.LABELS, words.LABELS_HINT, "classify-labels")
            with gr.Accordion(page.say(words.OPTIONS), open=False):
                multi, floor = classify_options(page)
            button = gr.Button(page.say(words.CLASSIFY), variant="primary", elem_id="classify-run")
            chosen = _example_buttons(page, examples.CLASSIFY, text, labels)
        result = result_panel(page, words.CLASSIFY_EMPTY, "classify-result")
    _run_on(
        page, [button.click, labels.submit, *chosen], classify, [text, labels, multi, floor], result
    )


def build_extract(page: Page) -> None:
    async def extract(text: str, fields: str, threshold: float, call: gr.Request) -> str:
        return await answer(page, call, text, lambda: Extract(_names(fields), threshold or None))

    with gr.Row():
        with gr.Column(min_width=320):
            text = text_box(page, words.TEXT, "extract-text")
            fields = names_box(page, words.FIELDS, words.FIELDS_HINT, "extract-fields")
            with gr.Accordion(page.say(words.OPTIONS), open=False):
                threshold = extract_options(page)
            button = gr.Button(page.say(words.EXTRACT), variant="primary", elem_id="extract-run")
            chosen = _example_buttons(page, examples.EXTRACT, text, fields)
        result = result_panel(page, words.EXTRACT_EMPTY, "extract-result")
    _run_on(
        page, [button.click, fields.submit, *chosen], extract, [text, fields, threshold], result
    )


def build_free_prompt(page: Page) -> None:
    async def generate(prompt: str, limit: int, call: gr.Request) -> str:
        return await answer(page, call, prompt, lambda: Generate(int(limit)))

    async def example() -> str:
        return examples.FREE_PROMPT(await _example_language(page, "zh"))

    with gr.Row():
        with gr.Column(min_width=320):
            prompt = text_box(page, words.PROMPT, "generate-text", info=page.say(words.PROMPT_HINT))
            limit = gr.Slider(
                1, MAX_NEW_TOKENS, DEFAULT_NEW_TOKENS, step=1, label=page.say(words.MAX_TOKENS)
            )
            button = gr.Button(page.say(words.GENERATE), variant="primary", elem_id="generate-run")
            with gr.Row(elem_classes="chips"):
                sample = gr.Button(page.say(words.AN_EXAMPLE), size="sm")
        result = result_panel(page, words.GENERATE_EMPTY, "generate-result")
    filled = page.on([sample.click], example, [], [prompt])
    _run_on(page, [button.click, *filled], generate, [prompt, limit], result)


def build_client_api(page: Page) -> None:
    """Endpoints for gradio_client, which return the HTTP API's body and no markup."""
    timeout_s = page.services.settings.timeout_s

    async def ask(text: str, make_task: Callable[[], Task]) -> dict[str, Any]:
        try:
            return asdict(
                await page.services.gateway.worker.infer(Request.of(make_task(), text), timeout_s)
            )
        except SeqGPTError as error:
            raise gr.Error(str(error), print_exception=False) from None

    async def classify(text: str, labels: list[str] | str) -> dict[str, Any]:
        return await ask(text, lambda: Classify(_names(labels)))

    async def extract(text: str, fields: list[str] | str) -> dict[str, Any]:
        return await ask(text, lambda: Extract(_names(fields)))

    async def generate(prompt: str) -> dict[str, Any]:
        return await ask(prompt, Generate)

    for endpoint in (classify, extract, generate):
        api(endpoint, api_name=endpoint.__name__, concurrency_limit=None)


def names_box(page: Page, label: Phrase, hint: Phrase, name: str) -> gr.Textbox:
    """A box for labels or fields, with a line that shows how they were understood."""

    async def understood(typed: str) -> str:
        return page.render("names", names=split_labels(typed or ""), limit=MAX_LABELS)

    box = gr.Textbox(
        label=page.say(label), placeholder=page.say(hint), lines=2, max_lines=8, elem_id=name
    )
    shown = gr.HTML(elem_id=f"{name}-understood", elem_classes="tight")
    page.on([box.change], understood, [box], [shown], trigger_mode="always_last")
    return box


def classify_options(page: Page) -> tuple[gr.Checkbox, gr.Slider]:
    multi = gr.Checkbox(label=page.say(words.MULTI_LABEL))
    floor = gr.Slider(
        0,
        1,
        0,
        step=0.05,
        label=page.say(words.MIN_CONFIDENCE),
        info=page.say(words.MIN_CONFIDENCE_HINT),
    )
    return multi, floor


def extract_options(page: Page) -> gr.Slider:
    label, hint = page.say(words.ABSENT_THRESHOLD), page.say(words.ABSENT_THRESHOLD_HINT)
    return gr.Slider(0, 1, 0, step=0.01, label=label, info=hint)


async def answer(page: Page, call: gr.Request, text: str, make_task: Callable[[], Task]) -> str:
    try:
        task = make_task()
        reply = await page.services.gateway.answer(Request.of(task, text or ""), http_request(call))
    except SeqGPTError as error:
        return page.notice("bad", str(error))
    except ClientDisconnect:
        return ""
    result = reply.results[0]
    runs = segments(text, result.spans) if isinstance(result, Extraction) else []
    return page.render(task.kind, task=task, reply=reply, result=result, segments=runs)


def _names(given: list[str] | str | None) -> tuple[str, ...]:
    return tuple(map(str, given) if isinstance(given, list) else split_labels(given or ""))


def text_box(page: Page, label: Phrase, name: str, info: str | None = None) -> gr.Textbox:
    return gr.Textbox(
        label=page.say(label),
        placeholder=page.say(words.TEXT_HINT),
        info=info,
        lines=5,
        max_lines=14,
        elem_id=name,
    )


def result_panel(page: Page, empty: Phrase, name: str) -> gr.HTML:
    with gr.Column(min_width=320):
        return gr.HTML(
            page.render("empty", message=page.say(empty)), elem_id=name, elem_classes="result"
        )


def _example_buttons(
    page: Page, listed: list[examples.Example], text: gr.Textbox, names: gr.Textbox
) -> list[Any]:
    """Returns triggers that fire once an example has been filled in."""

    async def fill(example: examples.Example) -> tuple[str, str]:
        language = await _example_language(page, page.language)
        return example.text(language), example.names(language)

    with gr.Row(elem_classes="chips"):
        gr.HTML(page.render("caption", message=page.say(words.TRY)))
        buttons = [gr.Button(page.say(example.name), size="sm") for example in listed]
    return [
        filled
        for button, example in zip(buttons, listed, strict=True)
        for filled in page.on([button.click], partial(fill, example), [], [text, names])
    ]


async def _example_language(page: Page, wanted: Language) -> Language:
    model = (await page.services.gateway.status()).model
    return "en" if model and not model.reads_chinese else wanted


def _run_on(
    page: Page,
    triggers: list[Any],
    handler: Callable[..., Awaitable[str]],
    inputs: list[Any],
    result: gr.HTML,
) -> None:
    page.on(triggers, handler, inputs, [result], show_progress="minimal")
