"""The Translate page."""

from functools import partial
from typing import Any

import gradio as gr

from seqgpt.codebook.questions import Translate
from seqgpt.engine.status import ModelInfo
from seqgpt.formats.translation import AUTO, LANGUAGES
from seqgpt_webui.pages import words
from seqgpt_webui.pages.analyze import build_text_page
from seqgpt_webui.pages.editors import Editor
from seqgpt_webui.pages.page import Page


def language_pair_editor(
    page: Page, name: str, model_changed: list[Any], *, is_optional: bool
) -> Editor:
    """Two dropdowns. Their choices come from the model, which loads after the page is built."""
    with gr.Row(visible=False) as row:
        source, target = (
            gr.Dropdown(
                [],
                label=page.say(label),
                elem_id=f"{name}-{side}",
                allow_custom_value=True,
                min_width=140,
            )
            for side, label in (
                ("source", words.SOURCE_LANGUAGE),
                ("target", words.TARGET_LANGUAGE),
            )
        )

    def named(codes: tuple[str, ...]) -> list[tuple[str, str]]:
        return [(LANGUAGES[code][page.language == "zh"], code) for code in codes]

    async def offer() -> tuple[Any, ...]:
        model: ModelInfo | None = (await page.services.gateway.status()).model
        if not (model and model.target_languages):
            return gr.update(visible=False), AUTO, ""
        targets = [*[(page.say(words.NONE), "")] * is_optional, *named(model.target_languages)]
        sources = [(page.say(words.DETECT), AUTO), *named(model.source_languages)]
        only_source = model.source_languages[0] if len(model.source_languages) == 1 else AUTO
        return (
            gr.update(visible=True),
            gr.update(choices=sources, value=only_source),
            gr.update(choices=targets, value=targets[0][1]),
        )

    page.on(model_changed, offer, [], [row, source, target])
    return {"source": source, "target": target}


def build(page: Page, model_changed: list[Any]) -> None:
    editor = partial(language_pair_editor, page, "translate", model_changed, is_optional=False)
    build_text_page(page, Translate, editor, [])
