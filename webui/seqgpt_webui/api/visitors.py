"""Who is calling. There are no accounts: a visitor is whoever holds a random key."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seqgpt_webui import work
from seqgpt_webui.jobs.manager import Visitor

COOKIE = "seqgpt_visitor"
HEADER = "X-Visitor-Key"
_KEPT_S = 400 * 24 * 3600  # the longest that browsers allow


class VisitorKeys:
    """Puts the caller's key in the request's state, and gives one to a caller who has none."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request = Request(scope)
        given = request.headers.get(HEADER) or request.cookies.get(COOKIE)
        key = request.state.visitor_key = given or secrets.token_urlsafe(24)
        # Only a page or a new thing hands one out: a page's parallel calls would each get another.
        gives_key = not given and scope["path"].endswith(
            ("/", "/v1/jobs", "/v1/projects", "/members")
        )
        address = request.client.host if request.client else "?"
        work.caller.set(work.caller_of(Visitor(given).owner) if given else address)
        if gives_key and scope["method"] == "POST":
            work.stand_for(Visitor(key).owner, address)

        async def sending(message: Message) -> None:
            if gives_key and message["type"] == "http.response.start":
                cookie = f"{COOKIE}={key}; Max-Age={_KEPT_S}; Path=/; HttpOnly; SameSite=Lax"
                MutableHeaders(scope=message).append("Set-Cookie", cookie)
            await send(message)

        await self._app(scope, receive, sending)
