"""The Translate page."""

from functools import partial
from typing import Any

import gradio as gr

from seqgpt.codebook.questions import Translate
from seqgpt.formats.translation import AUTO, LANGUAGES
from seqgpt_webui.pages import words
from seqgpt_webui.pages.analyze import build_text_page
from seqgpt_webui.pages.editors import Editor
from seqgpt_webui.pages.forms import dropdown
from seqgpt_webui.pages.page import Page


def language_pair_editor(
    page: Page, name: str, model_changed: list[Any], *, is_optional: bool
) -> Editor:
    """Two dropdowns. Their choices come from the model, which loads after the page is built."""
    with gr.Row():
        source = dropdown(page, words.SOURCE_LANGUAGE, f"{name}-source")
        target = dropdown(page, words.TARGET_LANGUAGE, f"{name}-target")

    def named(codes: tuple[str, ...]) -> list[tuple[str, str]]:
        is_chinese = page.language == "zh"
        return [(LANGUAGES[c].chinese if is_chinese else LANGUAGES[c].english, c) for c in codes]

    async def offer(*chosen: str | None) -> Any:
        """What was chosen stays, if the model has it."""
        model = (await page.services.gateway.status()).model
        if not (model and model.target_languages):
            return gr.update(value=AUTO), gr.update(value="")
        sources, targets = named(model.source_languages), named(model.target_languages)
        if len(sources) > 1:
            sources.insert(0, (page.say(words.DETECT), AUTO))
        if is_optional:
            targets.insert(0, (page.say(words.NO_TRANSLATION), ""))
        return [
            gr.update(
                choices=offered, value=code if code in dict(offered).values() else offered[0][1]
            )
            for offered, code in zip((sources, targets), chosen, strict=True)
        ]

    page.on(model_changed, offer, [source, target], [source, target])
    return {"source": source, "target": target}


def build(page: Page, model_changed: list[Any]) -> None:
    editor = partial(language_pair_editor, page, "translate", model_changed, is_optional=False)
    build_text_page(page, Translate, editor, [])
