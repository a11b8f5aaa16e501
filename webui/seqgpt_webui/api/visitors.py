"""Who is calling: whoever holds a random key, or whom the proxy names in `--user-header`."""

import secrets
from urllib.parse import unquote

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seqgpt_webui import work
from seqgpt_webui.credentials import NAME_COOKIE, VISITOR_COOKIE, visitor_cookie
from seqgpt_webui.workspace.visitors import Visitor

HEADER = "X-Visitor-Key"
# Only a page or a new thing hands a key out: a page's parallel calls would each get another.
_GIVE_A_KEY = ("/", "/v1/jobs", "/v1/projects", "/v1/projects/archive", "/members")


class VisitorMiddleware:
    """Puts the visitor in the request's state, and gives a key to one who has none."""

    def __init__(self, app: ASGIApp, user_header: str) -> None:
        self._app, self._user_header = app, user_header

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request = Request(scope)
        known = self._known_visitor(request)
        visitor = request.state.visitor = known or Visitor.with_key(secrets.token_urlsafe(24))
        gives_key = not known and scope["path"].endswith(_GIVE_A_KEY)
        address = request.client.host if request.client else "?"
        work.caller.set(work.caller_of(known.id) if known else address)
        work.visitor.set(known.id if known else "")
        if gives_key and scope["method"] == "POST":
            work.stand_for(visitor.id, address)

        async def sending(message: Message) -> None:
            if gives_key and message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("Set-Cookie", visitor_cookie(visitor.key))
            await send(message)

        await self._app(scope, receive, sending)

    def _known_visitor(self, request: Request) -> Visitor | None:
        # A proxy that adds its header to the caller's own puts it last.
        names = request.headers.getlist(self._user_header) if self._user_header else []
        if names and names[-1].strip():
            return Visitor.named(
                names[-1].strip().encode("latin-1").decode(errors="backslashreplace")
            )
        key = request.headers.get(HEADER) or request.cookies.get(VISITOR_COOKIE)
        chosen_name = unquote(request.cookies.get(NAME_COOKIE, ""))
        return Visitor.with_key(key, chosen_name) if key else None
