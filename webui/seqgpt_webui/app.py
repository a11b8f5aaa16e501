"""Assembles the web process: the API first, then the pages, all behind the guard."""

from importlib.metadata import version

from fastapi import FastAPI

from seqgpt_supervisor.settings import Settings
from seqgpt_webui.api.errors import install_error_handlers
from seqgpt_webui.api.guard import Guard
from seqgpt_webui.api.inference import health_routes, inference_routes
from seqgpt_webui.gateway import Gateway
from seqgpt_webui.pages.mount import mount_pages


def create_app(settings: Settings) -> FastAPI:
    gateway = Gateway(settings)
    # FastAPI's own documentation pages load their scripts from a CDN.
    app = FastAPI(
        title="SeqGPT WebUI", version=version("seqgpt-webui"), docs_url=None, redoc_url=None
    )
    install_error_handlers(app)
    app.include_router(inference_routes(gateway))
    app.include_router(health_routes(gateway))
    mount_pages(app, settings, gateway)
    app.add_middleware(Guard, settings=settings)
    return app
