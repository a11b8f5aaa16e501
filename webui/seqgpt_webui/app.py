"""Assembles the web process: the API first, then the pages, all behind the guard."""

from importlib.metadata import version

from fastapi import FastAPI

from seqgpt_supervisor.settings import Settings
from seqgpt_webui.api.admin import admin_routes
from seqgpt_webui.api.deleted import deleted_routes
from seqgpt_webui.api.errors import install_error_handlers, refuse_unknown_routes
from seqgpt_webui.api.examples import example_routes
from seqgpt_webui.api.findings import finding_routes
from seqgpt_webui.api.guard import Guard
from seqgpt_webui.api.inference import inference_routes
from seqgpt_webui.api.jobs import job_routes
from seqgpt_webui.api.monitoring import monitoring_routes
from seqgpt_webui.api.outcomes import OutcomeMiddleware
from seqgpt_webui.api.projects import project_routes, sharing_routes
from seqgpt_webui.api.quota import QuotaMiddleware
from seqgpt_webui.api.review import review_routes
from seqgpt_webui.api.visitors import VisitorMiddleware
from seqgpt_webui.pages.mount import mount_pages
from seqgpt_webui.services import Services


def create_app(settings: Settings) -> FastAPI:
    services = Services(settings)
    app = FastAPI(
        title="SeqGPT WebUI",
        version=version("seqgpt-webui"),
        lifespan=services.running,
        # FastAPI's own documentation pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
    )
    app.state.services = services
    install_error_handlers(app)
    app.include_router(inference_routes(services))
    app.include_router(monitoring_routes(services))
    app.include_router(admin_routes(services))
    app.include_router(job_routes(services))
    app.include_router(review_routes(services))
    app.include_router(project_routes(services))
    app.include_router(sharing_routes(services))
    app.include_router(example_routes(services))
    app.include_router(finding_routes(services))
    app.include_router(deleted_routes(services))
    refuse_unknown_routes(app)
    mount_pages(app, services)
    app.add_middleware(QuotaMiddleware, quota=services.quota)
    app.add_middleware(VisitorMiddleware, user_header=settings.user_header)
    app.add_middleware(OutcomeMiddleware)
    app.add_middleware(Guard, settings=settings)
    return app
