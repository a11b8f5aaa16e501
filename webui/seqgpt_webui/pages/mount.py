"""Builds the page once for each language: English at `/`, and the others as at `/zh/`."""

import json
from dataclasses import replace
from functools import partial
from importlib import resources
from typing import Any

import gradio as gr
from fastapi import FastAPI
from gradio.routes import templates
from jinja2 import ChoiceLoader, DictLoader
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from seqgpt.codebook.questions import Choice, Generate, Question, Translate, Values
from seqgpt.engine.status import ModelInfo
from seqgpt.errors import SeqGPTError
from seqgpt.serving.protocol import is_remote_outage
from seqgpt.wording.messages import KEEPS_TRYING
from seqgpt.wording.phrase import Phrase, joined
from seqgpt_webui import work
from seqgpt_webui.errors import NotFoundError
from seqgpt_webui.files.limits import MAX_FILE_BYTES
from seqgpt_webui.findings import charted
from seqgpt_webui.languages import ENGLISH, LANGUAGES, Language, in_words
from seqgpt_webui.messages import PREPARING
from seqgpt_webui.pages import analyze, diagnostics, fit, project_words, words
from seqgpt_webui.pages.client_api import build_client_api
from seqgpt_webui.pages.page import Page, path_of
from seqgpt_webui.pages.steps import tab
from seqgpt_webui.pages.steps.identity import PersonalLink
from seqgpt_webui.pages.theme import THEME
from seqgpt_webui.services import Services
from seqgpt_webui.subprocesses import run_in_subprocess
from seqgpt_webui.workspace import sharing

_TASK_TABS: dict[type[Question], Phrase] = {
    Choice: words.CLASSIFY,
    Values: words.EXTRACT,
    Translate: words.TRANSLATE,
    Generate: words.FREE_PROMPT,
}
# Those that an address can name, by their main tab.
_SCREENS = {
    "analyze": [kind.task for kind in _TASK_TABS],
    "projects": list(tab.SCREENS),
    "diagnostics": ["diagnostics"],
}
_SCRIPTS = ("page", "storage", "address", "panel", "taking", "tables", "check")
_GRADIO_TAGS = {language: language.replace("_", "-") for language in LANGUAGES} | {"zh": "zh-CN"}
# Gradio has no Chinese for these, and would read their keys out to a screen reader.
_GRADIO_LACKS = {
    "common.complete": "已完成",
    "common.progress": "进度",
    "status.queue_position": "排队中：第 {position} 个，共 {size} 个",
}
_STATUS_EVERY_S, _PANELS_EVERY_S = 2.0, 1.5
_UPLOADS_KEPT_S = 3600  # the page keeps a copy of its own
# Gradio polls its queue every millisecond, which takes 4% of a core from the model. Only
# gradio_client's calls use that queue.
_QUEUE_POLL_S = 0.05


def mount_pages(app: FastAPI, services: Services) -> None:
    _patch_gradio_page()
    static = resources.files(__package__) / "static"
    scripts = "".join((static / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    pages = {language: Page(language, services) for language in LANGUAGES}

    @app.post("/page/{language}/clear", status_code=204, include_in_schema=False)
    def clear(request: Request) -> None:
        services.uploads.remove(services.visitor(request).id)

    @app.post("/page/{language}/join", include_in_schema=False)
    def join(language: Language, link: dict[str, str], request: Request) -> HTMLResponse:
        project = services.projects.to_join(link.get("project", ""))
        try:
            sharing.join(services.visitor(request), project, link.get("secret", ""))
        except SeqGPTError as error:
            return HTMLResponse(pages[language].refusal(error))
        return HTMLResponse("")

    @app.post("/page/{language}/me", include_in_schema=False)
    def follow_personal_link(
        language: Language, link: PersonalLink, request: Request
    ) -> HTMLResponse:
        return link.followed(pages[language], services.visitor(request))

    @app.post("/page/{language}/progress", include_in_schema=False)
    async def progress(language: Language) -> str:
        titles = (w.title for w in reversed(work.under_way()) if w.owner == work.caller.get())
        return in_words(next(titles, ""), language)

    @app.post("/page/{language}/panels/{panel}", include_in_schema=False)
    async def answer_panel(
        language: Language, panel: str, sent: dict[str, Any], request: Request
    ) -> Response:
        if not (respond := pages[language].panels.get(panel)):
            raise NotFoundError("There is nothing at this address.")
        return await respond(request, sent)

    for language in reversed(LANGUAGES):  # the root comes last, since it takes all the rest
        path = f"/{path_of(language).rstrip('/')}"
        blocks = _build(pages[language])
        blocks.api_open = False  # as `queue` would, without building one more app to throw away
        blocks._queue.sleep_when_free = blocks._queue.progress_update_sleep_when_free = (
            _QUEUE_POLL_S
        )
        about = {"language": language, "path": path_of(language), "screens": _SCREENS}
        about_page = f"window.seqgptPage = {json.dumps(about)};"
        gr.mount_gradio_app(
            app,
            blocks,
            path,
            theme=THEME,
            css=(static / "style.css").read_text("utf-8"),
            head=f"<script>{about_page}{scripts}</script>",
            favicon_path=str(static / "icon.svg") if path == "/" else None,
            max_file_size=MAX_FILE_BYTES,
            show_error=False,
            run_history=False,
            enable_monitoring=False,
            ssr_mode=False,
            mcp_server=False,
            i18n=gr.I18n(**{"zh-CN": _GRADIO_LACKS}),
            footer_links=[],
        )
    app.add_middleware(_LanguageRedirect)


def _patch_gradio_page() -> None:
    """Gradio guesses the page's address from headers, which proxies rewrite, and words its own
    widgets in the browser's language and not the page's."""
    name, loader = "frontend/index.html", templates.env.loader
    if loader:
        source = loader.get_source(templates.env, name)[0].replace(
            "const root = {{ config.get('root', '') | toorjson }};",
            'const root = (window.gradio_config.root = new URL(".", location).href.slice(0, -1));'
            f"const tags = {json.dumps(_GRADIO_TAGS)};"
            'const value = (document.documentElement.lang = tags[root.split("/").pop()] ?? "en");'
            'Object.defineProperty(navigator, "language", { value });',
        )
        templates.env.loader = ChoiceLoader([DictLoader({name: source}), loader])


def _build(page: Page) -> gr.Blocks:
    # From the settings, since a file can be queued before the remote engine has ever answered.
    masthead = partial(page.render, "status", engine_address=page.services.settings.engine_address)

    async def status_bar(known: str | None) -> tuple[str, Any]:
        status = await page.services.status()
        offered = " ".join(_offered(status.model)) if status.model else known
        if is_remote_outage(status.detail):
            status = replace(status, detail=joined([status.detail, KEEPS_TRYING()]))
        html = masthead(status=status, was_ready=page.services.gateway.was_ready)
        return html, gr.skip() if offered == known else offered

    async def warm_up() -> None:
        """While the visitor is still typing."""
        await run_in_subprocess(PREPARING(), charted.load)
        await fit.load_encoder(page.services.gateway)

    blocks = gr.Blocks(
        title="SeqGPT",
        analytics_enabled=False,
        fill_width=True,
        delete_cache=(3600, _UPLOADS_KEPT_S),
    )
    with blocks:
        build_client_api(page)  # first, so that it gets the plain names
        status = gr.HTML(masthead(status=None), elem_id="status", elem_classes="live")
        gr.HTML(page.render("outage"), elem_id="outage")
        # To give it a value is to go to that address. Gradio offers the event that it names.
        address = gr.HTML(
            html_template="",
            js_on_load="seqgpt.mountAddress(props, trigger, watch); // 'navigate'",
            elem_classes="unseen",
        )
        # The tasks that the model can serve, the one to open first.
        offered = gr.HTML(html_template="", elem_classes="unseen")
        with gr.Tabs(elem_id="main-tabs") as main_tabs:
            with gr.Tab(page.say(words.ANALYZE), id="analyze") as analyze_tab:
                task_tabs = _build_analyze(page, offered, blocks.load)
            with gr.Tab(page.say(project_words.PROJECTS), id="projects") as projects_tab:
                tab.build(page, address)
            with gr.Tab(page.say(words.DIAGNOSTICS), id="diagnostics") as diagnostics_tab:
                diagnostics.build(page, diagnostics_tab, [analyze_tab, projects_tab])
        opening = [blocks.load, address.navigate]
        page.on(opening, None, [], [main_tabs, task_tabs], js="seqgpt.openTabs")
        ticking = [blocks.load, gr.Timer(_STATUS_EVERY_S).tick]
        page.on(ticking, status_bar, [offered], [status, offered])
        page.on([gr.Timer(_PANELS_EVERY_S).tick], None, [], [], js="() => { seqgpt.tick(); }")
        page.on([blocks.load], warm_up, [], [])
    return blocks


def _offered(model: ModelInfo) -> list[str]:
    first = [Translate.task] if model.is_translator else []
    return list(dict.fromkeys([*first, *model.tasks]))


def _build_analyze(page: Page, offered: gr.HTML, loaded: Any) -> gr.Tabs:
    """Only the tabs that the model can serve are shown."""
    tabs, row = {}, gr.Tabs(elem_id="task-tabs")
    with row:
        for kind, label in _TASK_TABS.items():
            with gr.Tab(page.say(label), id=kind.task, visible=kind is not Translate) as task_tab:
                analyze.build(page, kind, loaded)
            tabs[kind.task] = task_tab

    def show_offered(tasks: str) -> list[Any]:
        # With False, Gradio keeps the button of a tab that was once shown.
        return [gr.update(visible=task in tasks.split() or "hidden") for task in tabs]

    shown = page.on([offered.change], show_offered, [offered], [*tabs.values()])
    page.on(shown, None, [offered], [], js="seqgpt.offerTasks")
    return row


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
            if language := _language_at(path, wanted or ""):
                query = f"?{request.url.query}" if request.url.query else ""
                await RedirectResponse(f"{path_of(language)}{query}")(scope, receive, send)
                return
        await self._app(scope, receive, send)


def _language_at(path: str, wanted: str) -> str | None:
    """The language whose page a visitor to this path is sent on to, if any."""
    for language in LANGUAGES:
        is_wanted = path == "/" and wanted.lower().replace("-", "_").startswith(language.lower())
        if language != ENGLISH and (is_wanted or path == f"/{language}"):
            return language
    return None
