"""Builds the page once for each language: English at `/`, Chinese at `/zh/`."""

from importlib import resources

import gradio as gr
from fastapi import FastAPI
from starlette.requests import Request
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from seqgpt.phrase import Language
from seqgpt_webui.pages import analyze, diagnostics, file_words, files, words
from seqgpt_webui.pages.page import Page
from seqgpt_webui.pages.theme import THEME
from seqgpt_webui.services import Services
from seqgpt_webui.tables.limits import MAX_FILE_BYTES

_PATHS: dict[Language, str] = {"zh": "/zh", "en": "/"}  # the root comes last: it takes all the rest
_STATUS_EVERY_S = 2.0
_UPLOADS_KEPT_S = 6 * 3600  # a job has its own copy
# Gradio polls its queue every millisecond, which takes 4% of a core from the model. Only
# gradio_client's calls use that queue.
_QUEUE_POLL_S = 0.05


def mount_pages(app: FastAPI, services: Services) -> None:
    static = resources.files(__package__) / "static"
    scripts = "".join((static / name).read_text("utf-8") for name in ("page.js", "review.js"))
    for language, path in _PATHS.items():
        blocks = _build(Page(language, services)).queue(api_open=False)
        blocks._queue.sleep_when_free = blocks._queue.progress_update_sleep_when_free = (
            _QUEUE_POLL_S
        )
        gr.mount_gradio_app(
            app,
            blocks,
            path,
            theme=THEME,
            css=(static / "style.css").read_text("utf-8"),
            head=f"<script>{scripts}</script>",
            favicon_path=str(static / "icon.svg") if path == "/" else None,
            max_file_size=MAX_FILE_BYTES,
            show_error=False,
            run_history=False,
            enable_monitoring=False,
            ssr_mode=False,
            mcp_server=False,
            footer_links=[],
        )
    app.add_middleware(_LanguageRedirect)


def _build(page: Page) -> gr.Blocks:
    async def status_bar() -> str:
        return page.render("status", status=await page.services.status())

    blocks = gr.Blocks(
        title="SeqGPT",
        analytics_enabled=False,
        fill_width=True,
        delete_cache=(3600, _UPLOADS_KEPT_S),
    )
    with blocks:
        analyze.build_client_api(page)  # first, so that it gets the plain names
        status = gr.HTML(page.render("status", status=None), elem_id="status", elem_classes="live")
        with gr.Tabs(elem_id="main-tabs"):
            with gr.Tab(page.say(words.ANALYZE)) as analyze_tab:
                _build_analyze(page)
            with gr.Tab(page.say(words.DIAGNOSTICS)) as diagnostics_tab:
                diagnostics.build(page, diagnostics_tab, analyze_tab)
        page.on([blocks.load, gr.Timer(_STATUS_EVERY_S).tick], status_bar, [], [status])
    return blocks


def _build_analyze(page: Page) -> None:
    with gr.Tabs(elem_id="task-tabs"):
        with gr.Tab(page.say(words.CLASSIFY)) as classify:
            analyze.build_classify(page)
        with gr.Tab(page.say(words.EXTRACT)) as extract:
            analyze.build_extract(page)
        file = gr.Tab(page.say(file_words.FILE))
        with gr.Tab(page.say(words.FREE_PROMPT)) as free:
            analyze.build_free_prompt(page)
    with file:
        files.build(page, [file.select], [classify.select, extract.select, free.select])


class _LanguageRedirect:
    """Sends a visitor to the language that they last chose, or else to their browser's."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["method"] == "GET":
            request = Request(scope)
            path = scope["path"].removeprefix(scope.get("root_path", ""))
            wanted = request.cookies.get("seqgpt_language") or request.headers.get(
                "accept-language"
            )
            if path == "/zh" or (path == "/" and (wanted or "").lower().startswith("zh")):
                query = f"?{request.url.query}" if request.url.query else ""
                await RedirectResponse(f"zh/{query}")(scope, receive, send)
                return
        await self._app(scope, receive, send)
