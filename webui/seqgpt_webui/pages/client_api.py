"""Endpoints for gradio_client, which return the HTTP API's body and no markup."""

from typing import Any

import gradio as gr
from gradio.events import api

from seqgpt.codebook.questions import Choice, Generate, Question, Values
from seqgpt.engine.request import Request
from seqgpt.errors import SeqGPTError
from seqgpt_webui.pages.page import Page


def build_client_api(page: Page) -> None:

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
