"""The File page's first step: upload a file, and see and change how it is read."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gradio as gr

from seqgpt.errors import SeqGPTError
from seqgpt_webui.files.layout import unique_names
from seqgpt_webui.files.limits import MAX_FILE_BYTES, MAX_ROWS
from seqgpt_webui.files.table import ONLY_SHEET, Reading
from seqgpt_webui.jobs.uploads import preview
from seqgpt_webui.messages import READING
from seqgpt_webui.pages import file_words as words
from seqgpt_webui.pages.editors import Editor
from seqgpt_webui.pages.forms import dropdown
from seqgpt_webui.pages.page import Page, carrier, while_open
from seqgpt_webui.store.spec import FileChoices
from seqgpt_webui.subprocesses import run_in_subprocess

_ENCODINGS = {
    "UTF-8": "utf-8",
    "UTF-16": "utf-16",
    "GB18030": "gb18030",
    "Big5": "cp950",
    "Shift JIS": "cp932",
    "EUC-KR": "cp949",
    **{f"Windows-{page}": f"cp{page}" for page in range(1250, 1259)},
}
_QUOTES = {"standard": words.STANDARD, "backslash": words.BACKSLASH, "none": words.NO_QUOTES}
_PREVIEW_ROWS = 5
# For the same visitor's other tabs.
_OLDER_KEPT = 2
_OF_THE_TEXT = ("encoding", "separator", "quotes")
# A change to one of these has those after it guessed again.
_IN_TURN = ("upload", *_OF_THE_TEXT, "sheet", "header_row", "first_row", "column")


def still_chosen(now: dict[str, Any], shown: dict[str, Any]) -> dict[str, Any]:
    """Of the choices in the form, those that hold after what has changed since the preview."""
    changed = [at for at, key in enumerate(_IN_TURN) if key in shown and now[key] != shown[key]]
    last = min(changed, default=len(_IN_TURN))
    kept = {key: now[key] if at <= last else None for at, key in enumerate(_IN_TURN)}
    kept |= {key: (now[key] or "") if last else "" for key in _OF_THE_TEXT}  # these stand alone
    return kept | {"known_column": now["known_column"] if last >= _IN_TURN.index("column") else ""}


def choices_in(form: Mapping[str, Any], language: str) -> FileChoices:
    return FileChoices(Reading.from_form(form), form["known_column"], language)


class Upload:
    def __init__(self, page: Page) -> None:
        self._page, guess = page, (page.say(words.GUESS), "")
        label = page.say(words.UPLOAD, size=MAX_FILE_BYTES // 2**20, rows=f"{MAX_ROWS:,}")
        file = gr.File(label=label, height=130, elem_id="upload", file_count="multiple")
        refusal = gr.HTML(elem_id="upload-refusal", elem_classes="optional")
        key, self._shown = carrier(), carrier()
        with gr.Column(visible=False) as self._reading:
            with gr.Row():
                self.editor: Editor = {
                    "upload": key,
                    "sheet": dropdown(page, words.SHEET, "sheet", min_width=200),
                    "header_row": gr.Number(
                        None,
                        label=page.say(words.HEADER_ROW),
                        precision=0,
                        elem_id="header-row",
                        min_width=200,
                    ),
                    "column": dropdown(page, words.TEXT_COLUMN, "column", min_width=200),
                    "known_column": dropdown(
                        page, words.KNOWN_COLUMN, "known-column", min_width=200
                    ),
                }
            self._preview = gr.HTML(elem_id="preview")
            with gr.Accordion(page.say(words.READING), open=False) as self._overruling, gr.Row():
                separators = [
                    guess,
                    (",", ","),
                    (";", ";"),
                    (page.say(words.TAB), "tab"),
                    ("|", "|"),
                ]
                self.editor["encoding"] = dropdown(
                    page, words.ENCODING, "encoding", [guess, *_ENCODINGS.items()]
                )
                self.editor["separator"] = dropdown(page, words.SEPARATOR, "separator", separators)

                quotes = [(page.say(phrase), name) for name, phrase in _QUOTES.items()]
                self.editor["quotes"] = dropdown(page, words.QUOTES, "quotes", [guess, *quotes])
                self.editor["first_row"] = gr.Number(
                    None,
                    label=page.say(words.FIRST_ROW),
                    precision=0,
                    elem_id="first-row",
                    min_width=140,
                )

        async def keep(paths: list[str], call: gr.Request) -> tuple[str, None, str]:
            """The box is emptied for the next upload, and the preview names this one."""
            uploads, named = page.services.uploads, [(Path(p), Path(p).name) for p in paths]
            page.services.quota.claimed(owner := page.visitor(call).id)
            try:
                uploads.remove(owner, but_newest=_OLDER_KEPT)
                return await while_open(call, uploads.add(owner, named)), None, ""
            except SeqGPTError as error:
                return "", None, page.notice("bad", error.message)

        # Triggers that fire once another file, or none, has taken the last one's place.
        self.replaced = page.on(
            [file.upload],
            keep,
            [file],
            [key, file, refusal],
            preprocess=True,
            show_progress="minimal",
        )

    def preview_on(self, recalled: list[Any]) -> None:
        chosen = (widget.input for name, widget in self.editor.items() if name != "upload")
        inputs = [*self.editor.values(), self._shown]
        outputs = [*inputs[1:], self._reading, self._overruling, self._preview]
        waiting = {"show_progress": "minimal", "show_progress_on": self._preview}
        self._page.on(
            [*recalled, *self.replaced, *chosen],
            self._show,
            inputs,
            outputs,
            trigger_mode="always_last",
            **waiting,
        )

    async def _show(self, call: gr.Request, *values: Any) -> Any:
        page, editor = self._page, self.editor
        now, shown = dict(zip(editor, values, strict=False)), json.loads(values[-1] or "{}")
        if shown and all(now[key] == shown[key] for key in _IN_TURN):
            return gr.skip()
        said = still_chosen(now, shown)
        offers: dict[str, dict[str, Any]] = {}
        unfolded: Any = gr.skip()

        try:
            path = page.services.uploads.get(page.visitor(call).id, said["upload"] or "")
            reading = run_in_subprocess(READING(), preview, path, Reading.from_form(said))
            sheets, found = await while_open(call, reading)
            offers["sheet"] = {"choices": sheets or [ONLY_SHEET], "visible": bool(sheets)}
            if isinstance(found, SeqGPTError):
                raise found
            names = unique_names(found.layout.columns)
            column = said["column"] if said["column"] in names else names[found.text_column]
            said |= {
                "sheet": found.layout.sheet,
                "header_row": found.layout.header_row or 0,
                "first_row": found.layout.first_row,
                "column": column,
            }
            offers["column"] = {"choices": names}
            offers["known_column"] = {"choices": [(page.say(words.NO_COLUMN), ""), *names]}
            html = page.render(
                "preview",
                name=path.name,
                names=names,
                chosen=column,
                sheet=found,
                count=_PREVIEW_ROWS,
            )
        except SeqGPTError as error:
            html, unfolded = page.notice("bad", error.message), gr.update(open=bool(said["upload"]))
        # A value that stays is not sent, for the user may have moved on from it by now.
        updates = {
            editor[key]: gr.update(
                **offers.get(key, {}), **({"value": value} if value != now[key] else {})
            )
            for key, value in said.items()
            if key != "upload"
        }
        return updates | {
            self._shown: json.dumps(said),
            self._reading: gr.update(visible=bool(said["upload"])),
            self._overruling: unfolded,
            self._preview: html,
        }
