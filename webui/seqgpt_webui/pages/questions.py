"""The File page's further questions. Their editor is `static/questions.js`."""

import json
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import gradio as gr

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.limits import MAX_CODEBOOK_CHARS
from seqgpt.errors import SeqGPTError
from seqgpt_webui.pages import question_words as words
from seqgpt_webui.pages.drafts import as_drafts, with_typed_read
from seqgpt_webui.pages.forms import Form, Panel
from seqgpt_webui.pages.page import Page, carrier

READY = {"tickets": words.TICKETS, "reviews": words.REVIEWS, "contracts": words.CONTRACTS}


def ready_codebook(name: str, language: str) -> Codebook:
    path = files(__package__) / "codebooks" / f"{name}.{language}.yaml"
    if not path.is_file():
        path = files(__package__) / "codebooks" / f"{name}.en.yaml"
    return Codebook.from_text(path.read_text("utf-8"), path.name)


class Questions:
    def __init__(self, page: Page) -> None:
        self._page = page
        # The drafts as JSON. It is outside the accordion, whose content is made only when opened.
        self.drafts = carrier("drafts")
        with gr.Accordion(page.say(words.MORE_QUESTIONS), open=False, elem_id="more-questions"):
            gr.HTML(page.render("questions"))
            with gr.Row(elem_classes="chips"):
                gr.HTML(page.render("caption", message=page.say(words.START_FROM)))
                chips = {
                    name: gr.Button(page.say(title), size="sm") for name, title in READY.items()
                }
                upload = gr.UploadButton(page.say(words.OPEN_BOOK), size="sm", elem_id="open-book")
                self._save = gr.Button(page.say(words.SAVE_BOOK), size="sm", elem_id="save-book")
            refusal = gr.HTML(elem_id="book-refusal", elem_classes="optional")
            self._saved = Panel(page, "book", can_stop=False)

        async def start_from(name: str, drafts: str | None) -> Any:
            model = (await page.services.gateway.status()).model
            language = "en" if model and not model.reads_chinese else page.language
            return (
                gr.skip() if drafts is None else as_drafts(ready_codebook(name, language).questions)
            )

        def open_book(path: str) -> tuple[Any, str]:
            try:
                with Path(path).open(encoding="utf-8-sig", errors="replace") as file:
                    text = file.read(MAX_CODEBOOK_CHARS + 1)
                return as_drafts(Codebook.from_text(text, Path(path).name).questions), ""
            except SeqGPTError as error:
                return gr.skip(), page.notice("bad", error.message)

        question = json.dumps(page.say(words.REPLACE_QUESTIONS))
        asking = f"(now) => (now ?? '').length < 3 || confirm({question}) ? '' : null"
        for name, chip in chips.items():
            page.on(
                [chip.click], partial(start_from, name), [self.drafts], [self.drafts], js=asking
            )
        page.on([upload.upload], open_book, [upload], [self.drafts, refusal], preprocess=True)

    def saves(self, form: Form) -> None:
        async def offer(values: dict[str, Any], _: object) -> str:
            codebook = Codebook.from_form(with_typed_read(values))
            content = json.dumps(codebook.to_data(), ensure_ascii=False, indent=2)
            return self._page.render("book", count=len(codebook.questions), content=content)

        self._saved.serve(form, [self._save.click], offer)
