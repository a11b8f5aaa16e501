"""The File page's first step: upload a file, and see and change how it is read."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gradio as gr

from seqgpt.errors import SeqGPTError
from seqgpt_webui.files.layout import unique_names
from seqgpt_webui.files.limits import MAX_FILE_BYTES, MAX_ROWS
from seqgpt_webui.files.table import Sheet, Table
from seqgpt_webui.pages import file_words as words
from seqgpt_webui.pages.page import Page
from seqgpt_webui.pages.words import NONE

_ENCODINGS = {
    "UTF-8": "utf-8",
    "GB18030": "gb18030",
    "Big5": "cp950",
    "UTF-16": "utf-16",
    "Windows-1252": "cp1252",
}
_SEPARATORS = {",": ",", ";": ";", "Tab": "tab", "|": "|"}
_PREVIEW_ROWS = 5


@dataclass(frozen=True)
class Upload:
    file: gr.File
    sheet: gr.Dropdown
    header_row: gr.Number
    column: gr.Dropdown
    encoding: gr.Dropdown
    separator: gr.Dropdown
    known_column: gr.Dropdown


def build_upload(page: Page) -> Upload:
    def choice(label: Any, name: str, options: dict[str, str] | None = None) -> gr.Dropdown:
        listed = [(page.say(words.GUESS), ""), *options.items()] if options else []
        # What a dropdown offers is forgotten when the web process restarts, so any value may come.
        return gr.Dropdown(
            listed,
            value="" if options else None,
            label=page.say(label),
            elem_id=name,
            min_width=200,
            interactive=True,
            allow_custom_value=not options,
            filterable=not options,
        )

    label = page.say(words.UPLOAD, size=MAX_FILE_BYTES // 2**20, rows=f"{MAX_ROWS:,}")
    file = gr.File(label=label, height=130, elem_id="upload")
    with gr.Column(visible=False) as reading:
        with gr.Row():
            sheet = choice(words.SHEET, "sheet")
            header_row = gr.Number(
                label=page.say(words.HEADER_ROW), precision=0, elem_id="header-row", min_width=200
            )
            column = choice(words.TEXT_COLUMN, "column")
            known = choice(words.KNOWN_COLUMN, "known-column")
        preview = gr.HTML(elem_id="preview")
        with gr.Accordion(page.say(words.READING), open=False), gr.Row():
            encoding = choice(words.ENCODING, "encoding", _ENCODINGS)
            separator = choice(words.SEPARATOR, "separator", _SEPARATORS)

    async def show(
        path: str | None,
        encoding: str = "",
        separator: str = "",
        sheet: str | None = None,
        header_row: int | None = None,
        column: str | None = None,
    ) -> tuple[Any, ...]:
        """What is not given is guessed again, so a change resets the choices that follow it."""
        if not path:
            return gr.update(visible=False), None, None, None, None, ""

        def read() -> tuple[list[str], Sheet]:
            table = Table.open(Path(path), Path(path).name, encoding, separator)
            return table.sheet_names() if table.is_workbook else [], table.sheet(sheet, header_row)

        try:
            async with page.services.jobs.file_work:
                sheets, found = await asyncio.to_thread(read)
        except SeqGPTError as error:
            return gr.update(visible=True), *[gr.skip()] * 4, page.notice("bad", error.message)
        names = unique_names(found.layout.columns)
        chosen = column if column in names else names[found.text_column]
        return (
            gr.update(visible=True),
            gr.update(choices=sheets, value=found.layout.sheet, visible=bool(sheets)),
            found.layout.header_row or 0,
            gr.update(choices=names, value=chosen),
            gr.skip() if column else gr.update(choices=[(page.say(NONE), ""), *names], value=""),
            page.render("preview", names=names, chosen=chosen, sheet=found, count=_PREVIEW_ROWS),
        )

    inputs = [file, encoding, separator, sheet, header_row, column]
    outputs = [reading, sheet, header_row, column, known, preview]
    cleared = page.on([file.change], lambda: ("", "", None, None, None), [], inputs[1:])
    for triggers, given in (
        (cleared, 1),
        ([encoding.input, separator.input], 3),
        ([sheet.input], 4),
        ([header_row.input], 5),
        ([column.input], 6),
    ):
        page.on(
            triggers,
            show,
            inputs[:given],
            outputs,
            trigger_mode="always_last",
            show_progress="minimal",
            show_progress_on=preview,
        )
    return Upload(file, sheet, header_row, column, encoding, separator, known)
