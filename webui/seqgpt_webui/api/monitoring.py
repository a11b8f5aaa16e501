"""Routes that anyone who may use the page may read."""

import time
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from seqgpt_webui.api import schemas
from seqgpt_webui.diagnostics.distribution import Range
from seqgpt_webui.diagnostics.overview import Overview
from seqgpt_webui.services import Services


def monitoring_routes(services: Services) -> APIRouter:
    router = APIRouter(tags=["Monitoring"])
    monitor = services.monitor

    @router.get("/health", responses={503: {"model": schemas.Health}})
    async def health(response: Response) -> schemas.Health:
        """200 only when the model is ready. Needs no access key."""
        status = await services.status()
        model = status.model
        response.status_code = 200 if status.state == "ready" else 503
        return schemas.Health(
            state=status.state,
            model=model.name if model else None,
            fallback=bool(model and model.fallback_notice),
            detail=status.detail,
            device=model.device if model else None,
            backend=model.backend if model else None,
            self_test=model.self_test if model else None,
        )

    @router.get("/v1/diagnostics")
    async def diagnostics(
        request: Request,
        over: Annotated[Range, Query(alias="range", description="Of the latencies.")] = "hour",
    ) -> Overview:
        """The verdict and its figures. With the admin token, other processes are named."""
        return await monitor.overview(is_admin=services.admin.is_admin(request), over=over)

    @router.get("/metrics", response_class=Response)
    async def metrics() -> Response:
        """Prometheus text."""
        text = monitor.metrics.text(await monitor.overview(is_admin=False))
        return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)

    @router.api_route("/v1/ping", methods=["GET", "POST"], status_code=204, include_in_schema=False)
    async def ping(last_ms: Annotated[float | None, Query(ge=0, le=600_000)] = None) -> Response:
        """The page times this call, and reports that time with its next one."""
        if last_ms is not None:
            monitor.sampler.round_trips.append((time.time(), last_ms))
        return Response(status_code=204, headers={"Cache-Control": "no-store"})

    return router
