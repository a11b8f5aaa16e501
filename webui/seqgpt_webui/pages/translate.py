"""The Translate page."""

from dataclasses import dataclass
from typing import Any

import gradio as gr

from seqgpt.formats.translation import AUTO, LANGUAGES
from seqgpt.options import ModelInfo
from seqgpt.requests import Translate
from seqgpt_webui.pages import words
from seqgpt_webui.pages.analyze import answer, result_panel, text_box
from seqgpt_webui.pages.page import Page


@dataclass(frozen=True)
class LanguagePair:
    """Two dropdowns. Their choices come from the model, which loads after the page is built."""

    row: gr.Row
    source: gr.Dropdown
    target: gr.Dropdown

    @classmethod
    def build(
        cls, page: Page, name: str, model_changed: list[Any], *, is_optional: bool
    ) -> "LanguagePair":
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
        return cls(row, source, target)


def build(page: Page, model_changed: list[Any]) -> None:
    async def translate(text: str, source: str | None, target: str | None, call: gr.Request) -> str:
        return await answer(page, call, text, lambda: Translate(source or AUTO, target or ""))

    with gr.Row():
        with gr.Column(min_width=320):
            text = text_box(page, words.TEXT, "translate-text")
            pair = LanguagePair.build(page, "translate", model_changed, is_optional=False)
            button = gr.Button(
                page.say(words.TRANSLATE), variant="primary", elem_id="translate-run"
            )
        result = result_panel(page, words.TRANSLATE_EMPTY, "translate-result")
    page.on(
        [button.click],
        translate,
        [text, pair.source, pair.target],
        [result],
        show_progress="minimal",
    )
