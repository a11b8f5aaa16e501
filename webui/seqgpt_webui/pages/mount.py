"""Builds the page once for each language: English at `/`, and the others as at `/zh/`."""

import json
from importlib import resources
from typing import Any

import gradio as gr
from fastapi import FastAPI
from gradio.routes import templates
from jinja2 import ChoiceLoader, DictLoader
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from seqgpt.codebook.questions import Translate
from seqgpt.engine.status import ModelInfo
from seqgpt.errors import SeqGPTError
from seqgpt_webui import work
from seqgpt_webui.errors import NotFoundError
from seqgpt_webui.files.limits import MAX_FILE_BYTES
from seqgpt_webui.languages import ENGLISH, LANGUAGES, Language, in_words
from seqgpt_webui.pages import analyze, diagnostics, file_words, files, translate, words
from seqgpt_webui.pages.belongings import PersonalLink
from seqgpt_webui.pages.page import Page, carrier, path_of
from seqgpt_webui.pages.theme import THEME
from seqgpt_webui.services import Services
from seqgpt_webui.workspace import sharing

_TASK_TABS = {
    "classify": words.CLASSIFY,
    "extract": words.EXTRACT,
    "translate": words.TRANSLATE,
    "file": file_words.FILE,
    "generate": words.FREE_PROMPT,
}
_OPEN_TAB = "() => document.querySelector('#task-tabs [aria-selected=true]')?.dataset.tabId"
_GRADIO_TAGS = {language: language.replace("_", "-") for language in LANGUAGES} | {"zh": "zh-CN"}
# Gradio has no Chinese for these, and would read their keys out to a screen reader.
_GRADIO_LACKS = {
    "common.complete": "已完成",
    "common.progress": "进度",
    "status.queue_position": "排队中：第 {position} 个，共 {size} 个",
}
_STATUS_EVERY_S = 2.0
_UPLOADS_KEPT_S = 3600  # the page keeps a copy of its own
# Gradio polls its queue every millisecond, which takes 4% of a core from the model. Only
# gradio_client's calls use that queue.
_QUEUE_POLL_S = 0.05


def mount_pages(app: FastAPI, services: Services) -> None:
    _patch_gradio_page()
    static = resources.files(__package__) / "static"
    scripts = "".join(
        (static / name).read_text("utf-8")
        for name in ("page.js", "forms.js", "panels.js", "review.js", "questions.js")
    )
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
            return HTMLResponse(pages[language].notice("bad", error.message))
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

    @app.post("/page/{language}/{panel}", include_in_schema=False)
    async def answer_panel(
        language: Language, panel: str, form: dict[str, Any], request: Request
    ) -> Any:
        if not (respond := pages[language].routes.get(panel)):
            raise NotFoundError("There is nothing at this address.")
        return await respond(request, form)

    for language in reversed(LANGUAGES):  # the root comes last, since it takes all the rest
        path = f"/{path_of(language).rstrip('/')}"
        blocks = _build(pages[language]).queue(api_open=False)
        blocks._queue.sleep_when_free = blocks._queue.progress_update_sleep_when_free = (
            _QUEUE_POLL_S
        )
        about = {"language": language, "path": path_of(language), "formOf": pages[language].forms}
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
    async def status_bar() -> tuple[str, Any]:
        status = await page.services.status()
        served = f"{status.model.identity} {status.model.tasks}" if status.model else gr.skip()
        return page.render(
            "status",
            status=status,
            was_ready=page.services.gateway.was_ready,
            tabs=_offered(status.model),
        ), served

    blocks = gr.Blocks(
        title="SeqGPT",
        analytics_enabled=False,
        fill_width=True,
        delete_cache=(3600, _UPLOADS_KEPT_S),
    )
    with blocks:
        analyze.build_client_api(page)  # first, so that it gets the plain names
        status = gr.HTML(page.render("status", status=None), elem_id="status", elem_classes="live")
        gr.HTML(page.render("outage"), elem_id="outage")
        served = carrier()
        with gr.Tabs(elem_id="main-tabs"):
            with gr.Tab(page.say(words.ANALYZE), id="analyze") as analyze_tab:
                _build_analyze(page, served)
            with gr.Tab(page.say(words.DIAGNOSTICS), id="diagnostics") as diagnostics_tab:
                diagnostics.build(page, diagnostics_tab, analyze_tab)
        page.on([blocks.load, gr.Timer(_STATUS_EVERY_S).tick], status_bar, [], [status, served])
    return blocks


def _offered(model: ModelInfo | None) -> list[str]:
    """The tabs that a model can serve, the one to open first."""
    tasks = model.tasks if model else ModelInfo.tasks
    first = [Translate.task] if model and model.is_translator else []
    return list(dict.fromkeys([*first, *tasks, *(["file"] if len(tasks) > 1 else [])]))


def _build_analyze(page: Page, served: gr.Textbox) -> None:
    """`served` changes with the model. Only the pages that the model can serve are shown."""
    with gr.Tabs(elem_id="task-tabs") as row:
        tabs = {
            name: gr.Tab(page.say(label), id=name, visible=name != "translate")
            for name, label in _TASK_TABS.items()
        }
    with tabs["classify"]:
        analyze.build_classify(page)
    with tabs["extract"]:
        analyze.build_extract(page)
    with tabs["translate"]:
        translate.build(page, [served.change])
    with tabs["file"]:
        others = [tab.select for name, tab in tabs.items() if name != "file"]
        files.build(page, [tabs["file"].select], others, [served.change])
    with tabs["generate"]:
        analyze.build_free_prompt(page)

    async def show_served(open_tab: str) -> list[Any]:
        shown = _offered((await page.services.gateway.status()).model)
        # Gradio would go on showing a tab that has gone.
        first = gr.skip() if open_tab in shown else gr.update(selected=shown[0])
        # With False, Gradio keeps the button of a tab that was once shown.
        return [first, *(gr.update(visible=name in shown or "hidden") for name in tabs)]

    page.on([served.change], show_served, [served], [row, *tabs.values()], js=_OPEN_TAB)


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
