"""Analyze: one text at a time, with its questions' editor and one button, beside the answer."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr
from pydantic import BaseModel

from seqgpt.codebook.answers import Answer, Classification, Extraction, RecordList, Span
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Generate, Question, Values
from seqgpt.engine.request import Request
from seqgpt.errors import SeqGPTError
from seqgpt.text.pages import page_of
from seqgpt_webui.files.xlsx_cells import Cell
from seqgpt_webui.jobs.columns import columns_of, page_columns
from seqgpt_webui.jobs.scans import read_document
from seqgpt_webui.languages import in_words
from seqgpt_webui.pages import editor, examples, file_words, fit, words
from seqgpt_webui.pages.draft import Draft, QuestionDraft, Undo
from seqgpt_webui.pages.editor import EditorAction, Offers
from seqgpt_webui.pages.highlight import segments
from seqgpt_webui.pages.page import COLUMN_WIDTH, PHRASES, Page, while_open
from seqgpt_webui.pages.panel import Call, Panel, Reply
from seqgpt_webui.store.answers import Answers


class _Text(BaseModel):
    text: str | None = ""
    # The place of the example that was clicked.
    example: int = 0


def build(page: Page, kind: type[Question], loaded: Any) -> None:
    """The tab whose editor begins with a question of this kind. `loaded` is the page's event."""
    task, is_prompt = kind.task, kind is Generate
    samples, blank = examples.BY_TASK[task], Draft.blank(kind.kind)
    with gr.Row():
        with gr.Column(min_width=COLUMN_WIDTH):
            text = gr.Textbox(
                label=page.say(words.PROMPT if is_prompt else words.TEXT),
                placeholder=page.say(words.TEXT_HINT),
                info=page.say(words.PROMPT_HINT) if is_prompt else None,
                lines=4,
                max_lines=14,
                elem_id=f"{task}-text",
            )
            note = gr.HTML(elem_id=f"{task}-note", elem_classes="holds-notice")
            questions = Panel(
                page,
                f"{task}-editor",
                partial(_edit, kind),
                screens=[task],
                keeps="form",
                html=editor.render_editor(page, task, blank, Offers(), look="beside a text"),
            )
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
            result = Panel(
                page,
                f"{task}-result",
                partial(_answer, kind),
                screens=[task],
                keeps="answer",
                reads=questions,
                html=page.render("hint", message=PHRASES[f"{task.upper()}_EMPTY"]()),
                can_stop=True,
            )

    def with_text(triggers: Sequence[Any], script: str, *, fills: bool = False) -> list[Any]:
        js = f"async (text) => {{ text ??= ''; {script}; }}"
        return page.on(triggers, None, [text], [text] * fills, js=js, trigger_mode="multiple")

    kept = json.dumps(f"{task}-text")
    with_text([loaded], f"return text || (seqgpt.load({kept}) ?? '')", fills=True)
    with_text([text.change], f"seqgpt.save({kept}, text)")
    with_text(
        [text.change, questions.component.answered],
        f"{questions.in_browser}?.give({{ text }}); {result.in_browser}?.compare({{ text }})",
    )
    with_text([questions.component.fill], f"return {questions.in_browser}.text ?? text", fills=True)
    with_text(
        [button.click, text.submit, questions.component.run],
        f"{result.in_browser}.ask({{ text }})",
    )
    for at, chip in enumerate(chips):
        filling = f"{questions.in_browser}.ask({{ do: 'example', example: {at}, text }})"
        with_text([chip.click], f"{result.in_browser}.ask({{ text: (await {filling}).text }})")

    async def open_document(path: str, call: gr.Request) -> tuple[Any, str]:
        file = Path(path)
        try:
            found = await while_open(call, read_document(file, file.name))
        except SeqGPTError as error:
            return gr.skip(), page.refusal(error)
        finally:
            file.unlink(missing_ok=True)
        if not found.text.strip():
            return gr.skip(), page.notice("bad", found.note)
        return found.text, found.note and page.notice("warn", found.note)

    reading = json.dumps(page.render("caption", message=page.say(file_words.READING_DOCUMENT)))
    page.on([document.upload], None, [], [note], js=f"() => {reading}")
    page.on(
        [document.upload],
        open_document,
        [document],
        [text, note],
        preprocess=True,
        show_progress="minimal",
    )
    page.on([text.input], None, [], [note], js="() => ''")


async def _edit(kind: type[Question], call: Call) -> Reply:
    action, sent, text = call.action(EditorAction), call.form(Draft), None
    before = sent if sent.questions else Draft.blank(kind.kind)
    if action.do == "example":
        draft, text = await _with_example(call, kind, before)
    else:
        draft = await editor.edited(call, before)
    if action.do == "undo" and before.undo:
        text = Undo.model_validate_json(before.undo).text
    offers, focus = await editor.offers_for(call), editor.added_key(before, draft, action)
    html = editor.render_editor(
        call.page, kind.task, draft, offers, look="beside a text", focus=focus
    )
    return Reply(html, text=text)


async def _with_example(call: Call, kind: type[Question], before: Draft) -> tuple[Draft, str]:
    """One example after another leaves Undo with what the user had typed."""
    sent, language = call.action(_Text), await editor.language_of_examples(call)
    model = await editor.served_model(call)
    shown = [
        (in_words(example.text(), language), in_words(example.names(), language))
        for example in examples.BY_TASK[kind.task]
    ]
    if kind is Generate and (not model or model.reads_chinese):
        shown = [(examples.SEQGPT_PROMPT, "")]
    if not 0 <= sent.example < len(shown):
        return before, sent.text or ""
    text, names = shown[sent.example]
    draft = Draft(questions={"k0": QuestionDraft(kind=kind.kind, typed=names)})
    first, *others = before.questions.values()
    if (sent.text, first.typed) in shown and not (others or first.entries):
        return draft.model_copy(update={"undo": before.undo}), text
    return editor.with_undo(draft, before, sent.text or ""), text


async def _answer(kind: type[Question], call: Call) -> str:
    page, text, draft = call.page, call.action(_Text).text or "", call.other(Draft)
    none = page.say(words.NO_LABEL_FITS)
    if kind is Generate:
        prompt = next(iter(draft.questions.values()), QuestionDraft(kind=Generate.kind))
        asked = Codebook((prompt.question(Generate.name),))
    else:
        asked = draft.codebook()
    codebook = replace(asked, questions=tuple(fit.with_check(q, none) for q in asked.questions))
    reply = await page.services.gateway.answer(Request.of(codebook, text), call.request)
    (found,) = reply.results
    answers = {q.name: fit.with_catch_all_kept(q, found[q.name], none) for q in codebook.questions}
    return page.render(
        "result",
        questions=codebook.questions,
        answers=answers,
        reply=reply,
        segments={name: segments(text, _marked(answer)) for name, answer in answers.items()},
        caveats=await page.caveats(codebook),
        page_of=partial(page_of, text),
        table=_as_table(page, text, codebook, answers),
    )


def _marked(answer: Answer) -> Sequence[Span]:
    if isinstance(answer, Classification):
        return [sentiment.quote for sentiment in answer.sentiments.values() if sentiment.quote]
    return answer.spans if isinstance(answer, Extraction | RecordList) else []


def _as_table(
    page: Page, text: str, codebook: Codebook, found: dict[str, Answer]
) -> list[Sequence[Cell]]:
    """The row that a job would make of it."""
    answers = Answers(found)
    columns = [
        column for question in codebook.questions for column in columns_of(question, answers)
    ]
    if page_of(text, 0):
        for question in codebook.of_kind(Values):
            columns += page_columns(question, answers, text)
    note = " ".join(in_words(warning, page.language) for warning in answers.warnings)
    cells = [("text", text), *((column.name, column.cell) for column in columns), ("note", note)]
    return list(zip(*cells, strict=True))
