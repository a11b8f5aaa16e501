"""The widgets for each kind of question, by the name of the question's field that they fill."""

from typing import Any

import gradio as gr

from seqgpt.codebook.limits import DEFAULT_NEW_TOKENS, MAX_LABELS, MAX_NEW_TOKENS
from seqgpt.codebook.names import split_labels
from seqgpt.codebook.notation import as_understood
from seqgpt.errors import InvalidInputError
from seqgpt.wording.phrase import Phrase
from seqgpt_webui.pages import question_words, words
from seqgpt_webui.pages.page import Page

Editor = dict[str, Any]


def choice_settings(page: Page, labels: gr.Textbox) -> Editor:
    def one_a_line(typed: str | None) -> Any:
        is_begun = "=" in (typed := typed or "") or "\t" in typed
        return gr.skip() if is_begun else "".join(f"{name} = \n" for name in split_labels(typed))

    define = gr.Button(page.say(question_words.ADD_DEFINITIONS), size="sm")
    page.on([define.click], one_a_line, [labels], [labels])
    return {
        "ask": gr.Textbox(label=page.say(question_words.ASK_OPTIONAL), max_lines=1),
        "none": gr.Textbox(label=page.say(question_words.NONE_LABEL), max_lines=1),
        "multi_label": gr.Checkbox(label=page.say(words.MULTI_LABEL)),
        "min_confidence": _share(page, words.MIN_CONFIDENCE, words.MIN_CONFIDENCE_HINT, step=0.05),
        "shortlist": gr.Checkbox(True, label=page.say(words.SHORTLIST)),
    }


def values_settings(page: Page) -> Editor:
    gr.HTML(page.render("caption", message=page.say(question_words.TYPES_HINT)))
    return {
        "locale": gr.Textbox(label=page.say(question_words.LOCALE), max_lines=1),
        "absent_threshold": _share(
            page, words.ABSENT_THRESHOLD, words.ABSENT_THRESHOLD_HINT, step=0.01
        ),
    }


def generate_settings(page: Page) -> Editor:
    label = page.say(words.MAX_TOKENS)
    return {
        "max_new_tokens": gr.Slider(
            1, MAX_NEW_TOKENS, DEFAULT_NEW_TOKENS, step=1, precision=0, label=label
        )
    }


def _share(page: Page, label: Phrase, hint: Phrase, step: float) -> gr.Slider:
    return gr.Slider(0, 1, 0, step=step, label=page.say(label), info=page.say(hint))


def names_box(page: Page, label: Phrase, hint: Phrase, name: str) -> gr.Textbox:
    """A box for labels or fields, with a line that shows how they were understood."""

    async def understood(typed: str) -> str:
        try:
            return page.render("names", names=as_understood(typed or ""), limit=MAX_LABELS)
        except InvalidInputError as error:
            return page.notice("bad", error.message)

    box = gr.Textbox(
        label=page.say(label), placeholder=page.say(hint), lines=2, max_lines=8, elem_id=name
    )
    shown = gr.HTML(elem_id=f"{name}-understood", elem_classes="tight")
    page.on([box.change], understood, [box], [shown], trigger_mode="always_last")
    return box
