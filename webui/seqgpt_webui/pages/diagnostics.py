"""The Diagnostics tab: the verdict and the figures for everyone, and more for an admin."""

from datetime import UTC, datetime
from typing import Any

import gradio as gr

from seqgpt_webui.diagnostics.history import WEEK_S
from seqgpt_webui.diagnostics.overview import overview
from seqgpt_webui.diagnostics.sampler import INTERVAL_S
from seqgpt_webui.pages import admin_words as words
from seqgpt_webui.pages.admin_actions import build_actions
from seqgpt_webui.pages.charts import history_charts
from seqgpt_webui.pages.page import Page, http_request, local_time

_LOG_LINES = 15
_ACTIONS_SHOWN, _INCIDENTS_SHOWN = 6, 20


def build(page: Page, tab: gr.Tab, other_tabs: list[gr.Tab]) -> None:
    admin = page.services.admin
    verdict = gr.HTML(elem_id="diagnostics", elem_classes="live")
    with gr.Row(visible=False, elem_classes="chips") as signed_out:
        token = gr.Textbox(
            type="password",
            label=page.say(words.TOKEN_HINT),
            show_label=False,
            placeholder=page.say(words.TOKEN_HINT),
            container=False,
            elem_id="admin-token",
        )
        sign_in = gr.Button(page.say(words.SIGN_IN), size="sm", elem_id="sign-in")
    with gr.Column(visible=False) as signed_in:
        outcome, sign_out = build_actions(page)
    refusal = gr.HTML(elem_id="sign-in-outcome", elem_classes="holds-notice")
    spans = [
        (page.say(p), s)
        for p, s in ((words.AN_HOUR, 3600), (words.A_DAY, 86_400), (words.A_WEEK, WEEK_S))
    ]
    span = gr.Radio(
        spans,
        value=3600,
        label=page.say(words.CHARTS_SPAN),
        show_label=False,
        container=False,
        elem_id="span",
    )
    figures = gr.HTML(elem_id="figures", elem_classes="live")

    async def refresh(span_s: object, call: gr.Request) -> tuple[str, str]:
        request = http_request(call)
        actions = admin.authorize(request) if admin.is_admin(request) else None
        facts = await page.services.monitor.facts()
        now = overview(facts, is_admin=actions is not None)
        history = actions.history(_ACTIONS_SHOWN) if actions else []
        return (
            page.render("verdict", now=now, progress=admin.restarting and admin.restart_progress),
            page.render(
                "figures",
                now=now,
                charts=history_charts(facts, next((s for _, s in spans if s == span_s), 3600)),
                incidents=[
                    (local_time(datetime.fromtimestamp(own.at, UTC), request), own)
                    for own in now.incidents[:_INCIDENTS_SHOWN]
                ],
                log=actions.log_tail(_LOG_LINES) if actions else None,
                history=[(local_time(datetime.fromisoformat(e.at), request), e) for e in history],
            ),
        )

    async def show_controls(call: gr.Request) -> tuple[Any, Any]:
        is_admin = admin.is_admin(http_request(call))
        return gr.update(visible=not is_admin), gr.update(visible=is_admin)

    async def after_sign_in(call: gr.Request) -> str:
        is_admin = admin.is_admin(http_request(call))
        return "" if is_admin else page.notice("bad", admin.wrong_token)

    # A timer goes on ticking after its tab is left, unless it is switched off.
    timer = gr.Timer(INTERVAL_S, active=False)
    page.on([tab.select], lambda: gr.Timer(active=True), [], [timer])
    page.on([other.select for other in other_tabs], lambda: gr.Timer(active=False), [], [timer])
    entered = page.on([sign_in.click, token.submit], None, [token], [token], js="seqgpt.signIn")
    left = page.on([sign_out.click], None, [], [outcome], js="seqgpt.signOut")
    page.on([tab.select, timer.tick, span.change], refresh, [span], [verdict, figures])
    page.on([tab.select, *entered, *left], show_controls, [], [signed_out, signed_in])
    page.on(entered, after_sign_in, [], [refusal])
