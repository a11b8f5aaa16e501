"""Routes that need the admin token."""

import socket
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Request, Response
from fastapi.security import HTTPBearer
from pydantic import Field

from seqgpt.engine.probes import tiny_probe
from seqgpt.engine.request import Timing
from seqgpt_webui.api.errors import documented
from seqgpt_webui.api.schemas import Body
from seqgpt_webui.diagnostics.admin import Actions
from seqgpt_webui.diagnostics.check import Check
from seqgpt_webui.diagnostics.sessions import SESSION_S
from seqgpt_webui.diagnostics.strays import Cleared, Stray, Target
from seqgpt_webui.services import Services

_PROBE_S = 15.0


class RestartBody(Body):
    program: Literal["model", "web"] = "model"


class Preview(Body):
    host: str = Field(description="The one machine that is covered.")
    processes: list[Stray]
    doubt: str = Field(description="Why there may be others. Empty when there cannot.")


class ClearBody(Body):
    processes: list[Target] = Field(max_length=1000, description="Entries of the preview.")


class SignInBody(Body):
    token: str


def admin_routes(services: Services) -> APIRouter:
    router = APIRouter(prefix="/v1/admin", tags=["Admin"], responses=documented(401, 409, 422, 503))
    admin = services.admin
    described = Depends(HTTPBearer(auto_error=False))

    async def authorize(request: Request, _: Annotated[object, described]) -> Actions:
        return admin.authorize(request)

    Allowed = Annotated[Actions, Depends(authorize)]  # noqa: N806

    @router.post("/restart", status_code=202)
    async def restart(actions: Allowed, body: RestartBody | None = None) -> RestartBody:
        """Begin a restart. `/health` is 200 again once the model has answered."""
        if body and body.program == "web":
            await actions.restart_web()
        else:
            actions.restart_worker()
        return body or RestartBody()

    @router.get("/strays")
    async def strays(actions: Allowed) -> Preview:
        """Preview the processes that hold a GPU or that this service left behind."""
        found, doubt = await actions.strays()
        return Preview(host=socket.gethostname(), processes=found, doubt=doubt)

    @router.post("/strays/clear")
    async def clear_strays(actions: Allowed, body: ClearBody) -> Cleared:
        """End the given processes, if each is still the one previewed and may be ended."""
        return await actions.clear_strays(body.processes)

    @router.post("/check")
    async def check(actions: Allowed) -> Check:
        """The one-minute check, without its browser step."""
        return await actions.check(None)

    @router.get("/report", response_class=Response)
    async def report(actions: Allowed) -> Response:
        """A report for a bug ticket."""
        attachment = {"Content-Disposition": 'attachment; filename="seqgpt-report.json"'}
        return Response(await actions.report(), headers=attachment, media_type="application/json")

    @router.post("/probe", include_in_schema=False)
    async def probe(_: Allowed) -> Timing:
        request = tiny_probe(await services.gateway.ready_model())
        return (await services.gateway.worker.infer(request, _PROBE_S)).timing_ms

    @router.post("/session", status_code=204, include_in_schema=False)
    async def sign_in(body: SignInBody, request: Request, response: Response) -> None:
        cookie = admin.sign_in(body.token, request)
        is_https = request.url.scheme == "https"
        response.set_cookie(
            admin.cookie_name, cookie, SESSION_S, httponly=True, samesite="strict", secure=is_https
        )

    @router.delete("/session", status_code=204, include_in_schema=False)
    async def sign_out(request: Request, response: Response) -> None:
        admin.sign_out(request)
        response.delete_cookie(admin.cookie_name)

    return router
