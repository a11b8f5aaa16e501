"""The admin's buttons. Hiding a button guards nothing, so every handler checks the caller."""

import asyncio
import json
import socket
from collections.abc import Awaitable, Callable
from typing import Any

import gradio as gr
from pydantic import TypeAdapter, ValidationError

from seqgpt.errors import InvalidInputError, SeqGPTError
from seqgpt.wording.phrase import Phrase
from seqgpt_webui import units
from seqgpt_webui.diagnostics import messages
from seqgpt_webui.diagnostics.admin import Actions, describe_cleared
from seqgpt_webui.diagnostics.check import BrowserTimes
from seqgpt_webui.diagnostics.strays import Target
from seqgpt_webui.pages import admin_words as words
from seqgpt_webui.pages.page import Page, http_request
from seqgpt_webui.pages.words import UNREADABLE_FORM

_TARGETS = TypeAdapter(list[Target])
_BROWSER_TIMES = TypeAdapter(BrowserTimes)


def build_actions(page: Page) -> tuple[gr.HTML, gr.Button]:
    def button(label: Phrase, name: str, **options: Any) -> gr.Button:
        return gr.Button(page.say(label), size="sm", elem_id=name, **options)

    with gr.Row(elem_classes="chips"):
        check = button(words.RUN_CHECK, "run-check")
        restart = button(words.RESTART, "restart")
        strays = button(words.CLEAR_STRAYS, "strays")
        gr.HTML(page.render("link", href="v1/admin/report", label=page.say(words.REPORT)))
        sign_out = button(words.SIGN_OUT, "sign-out")
    outcome = gr.HTML(elem_id="action-outcome", elem_classes="holds-notice")
    with gr.Row(visible=False, elem_classes="chips") as restart_choices:
        restart_model = button(words.RESTART_MODEL, "restart-model", variant="stop")
        restart_web = button(words.RESTART_WEB, "restart-web", variant="stop")
        keep_running = button(words.CANCEL, "restart-cancel")
    with gr.Column(visible=False) as stray_choices:
        picked = gr.CheckboxGroup(label=page.say(words.PICK), elem_id="stray-picks")
        with gr.Row(elem_classes="chips"):
            end = button(words.END_PICKED, "strays-end", variant="stop")
            keep_all = button(words.CANCEL, "strays-cancel")
    browser_times = gr.Textbox(visible=False)
    panels = [outcome, restart_choices, stray_choices, picked]

    def show(html: str, *, restart: bool = False, picks: Any = None) -> tuple[Any, ...]:
        return html, gr.update(visible=restart), gr.update(visible=bool(picks)), picks or gr.skip()

    def guarded(trigger: Any, inputs: list[Any], **options: Any) -> Callable[[Any], None]:
        def wire(action: Callable[..., Awaitable[tuple[Any, ...]]]) -> None:
            async def handler(call: gr.Request, *values: Any) -> tuple[Any, ...]:
                try:
                    return await action(page.services.admin.authorize(http_request(call)), *values)
                except SeqGPTError as error:
                    return show(page.notice("bad", error.message))

            handler.__name__ = f"admin_{action.__name__}"
            page.on([trigger], handler, inputs, panels, **options)

        return wire

    @guarded(check.click, [browser_times], js="seqgpt.timeProbe", show_progress="minimal")
    async def run_check(actions: Actions, times: str) -> tuple[Any, ...]:
        return show(page.render("check", check=await actions.check(_parse(_BROWSER_TIMES, times))))

    @guarded(restart.click, [])
    async def ask_restart(_: Actions) -> tuple[Any, ...]:
        return show(page.notice("warn", page.say(words.CONFIRM_RESTART)), restart=True)

    @guarded(restart_model.click, [], show_progress="minimal")
    async def restart_worker(actions: Actions) -> tuple[Any, ...]:
        is_done, outcome = await asyncio.shield(actions.restart_worker())
        return show(page.notice("good" if is_done else "bad", outcome))

    @guarded(restart_web.click, [])
    async def restart_page(actions: Actions) -> tuple[Any, ...]:
        await actions.restart_web()
        return show(page.render("reloading", message=messages.WEB_RESTARTING()))

    @guarded(strays.click, [])
    async def preview_strays(actions: Actions) -> tuple[Any, ...]:
        found, doubt = await actions.strays()
        keys = {
            s: json.dumps({"pid": s.pid, "started_at": s.started_at}) for s in found if s.may_end
        }
        picks = gr.update(
            choices=[
                (f"{s.pid} {s.name} ({units.size(s.gpu_bytes)})", key) for s, key in keys.items()
            ],
            value=[key for stray, key in keys.items() if stray.kind == "orphan"],
        )
        return show(
            page.render("strays", strays=found, doubt=doubt, host=socket.gethostname()),
            picks=picks if keys else None,
        )

    @guarded(end.click, [picked], show_progress="minimal")
    async def clear_strays(actions: Actions, keys: list[str]) -> tuple[Any, ...]:
        cleared = await actions.clear_strays(
            _parse(_TARGETS, f"[{','.join(map(str, keys or []))}]")
        )
        is_clean = cleared.ended and not cleared.survived and not cleared.refused
        return show(page.notice("good" if is_clean else "warn", describe_cleared(cleared)))

    page.on([keep_running.click, keep_all.click], lambda: show(""), [], panels)
    return outcome, sign_out


def _parse(adapter: TypeAdapter[Any], text: str) -> Any:
    try:
        return adapter.validate_json(text or "")
    except ValidationError:
        raise InvalidInputError(UNREADABLE_FORM()) from None
