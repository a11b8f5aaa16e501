"""The Diagnostics tab: the verdict and the figures for everyone, and more for an admin."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import gradio as gr

from seqgpt.errors import InvalidInputError, SeqGPTError
from seqgpt_webui.diagnostics.distribution import RANGES_S, Range
from seqgpt_webui.diagnostics.facts import Running
from seqgpt_webui.diagnostics.overview import overview
from seqgpt_webui.diagnostics.sampler import INTERVAL_S
from seqgpt_webui.pages import admin_words as words
from seqgpt_webui.pages.admin_actions import build_actions
from seqgpt_webui.pages.charts import history_charts
from seqgpt_webui.pages.page import Page, http_request, local_time
from seqgpt_webui.pages.words import UNREADABLE_FORM
from seqgpt_webui.store.progress import JobState

_LOG_LINES = 15
_ACTIONS_SHOWN, _INCIDENTS_SHOWN, _WORK_SHOWN = 6, 20, 50
_BUTTON_STATES: tuple[JobState, ...] = ("paused", "running")
# Gradio offers the events whose names it finds in this script.
_ON_LOAD = "seqgpt.mountJobButtons(element, trigger); // 'job_button'"


def build(page: Page, tab: gr.Tab, other_tabs: list[gr.Tab]) -> None:
    admin, monitor = page.services.admin, page.services.monitor
    verdict = _live("diagnostics")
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
    ranges = {"hour": words.AN_HOUR, "day": words.A_DAY, "week": words.A_WEEK}
    span = gr.Radio(
        [(page.say(phrase), name) for name, phrase in ranges.items()],
        value="hour",
        label=page.say(words.CHARTS_SPAN),
        show_label=False,
        container=False,
        elem_id="span",
    )
    figures = _live("figures", js_on_load=_ON_LOAD)

    async def refresh(chosen: object, call: gr.Request) -> tuple[str, str]:
        request = http_request(call)
        actions = admin.authorize(request) if admin.is_admin(request) else None
        over: Range = next((name for name in RANGES_S if name == chosen), "hour")
        # The work as it is now, so that a job's button shows what has just been done with it.
        facts = replace(await monitor.facts(), work=monitor.work())
        now = overview(facts, is_admin=actions is not None, over=over)
        history = actions.history(_ACTIONS_SHOWN) if actions else []
        return (
            page.render("verdict", now=now, progress=admin.restarting and admin.restart_progress),
            page.render(
                "figures",
                now=now,
                charts=history_charts(facts, RANGES_S[over]),
                work=_in_steady_order(now.work[:_WORK_SHOWN]),
                incidents=[
                    (local_time(datetime.fromtimestamp(own.at, UTC), request), own)
                    for own in now.incidents[:_INCIDENTS_SHOWN]
                ],
                log=actions.log_tail(_LOG_LINES) if actions else None,
                history=[(local_time(datetime.fromisoformat(e.at), request), e) for e in history],
            ),
        )

    async def change_job(call: gr.Request, button: gr.EventData) -> str:
        request, services = http_request(call), page.services
        try:
            admin.authorize(request)
            state = next((s for s in _BUTTON_STATES if s == getattr(button, "state", None)), None)
            if state is None:
                raise InvalidInputError(UNREADABLE_FORM())
            job = services.jobs.use(services.visitor(request), str(getattr(button, "job", "")))
            await services.change_job(request, job, state)
        except SeqGPTError as error:
            return page.notice("bad", error.message)
        return ""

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
    changed = page.on([figures.job_button], change_job, [], [refusal], trigger_mode="multiple")
    page.on([tab.select, timer.tick, span.change, *changed], refresh, [span], [verdict, figures])
    page.on([tab.select, *entered, *left], show_controls, [], [signed_out, signed_in])
    page.on(entered, after_sign_in, [], [refusal])


def _live(name: str, js_on_load: str | None = None) -> gr.HTML:
    """A part that the timer redraws, but never between a press and its release."""
    template = f"${{seqgpt.unlessHeld('{name}', value)}}"
    return gr.HTML(html_template=template, js_on_load=js_on_load, elem_id=name, elem_classes="live")


def _in_steady_order(work: Sequence[Running]) -> list[Running]:
    """A job's button must not move to another's row as their shares or states change."""
    return sorted(work, key=lambda listed: (listed.job is None, listed.job or "", -listed.seconds))
