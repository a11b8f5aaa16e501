"""Notes how each request ends, under the name of its route."""

from functools import partial

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seqgpt.errors import TooLargeError
from seqgpt_webui import outcomes


class OutcomeMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        has_body = True

        async def receiving() -> Message:
            nonlocal has_body
            if not has_body:  # it only watches for the caller to leave
                return await receive()
            try:
                with outcomes.excused():
                    message = await receive()
            except TooLargeError:
                call.is_cut_off = True
                raise
            call.is_cut_off = message["type"] == "http.disconnect"
            has_body = message.get("more_body", False)
            return message

        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                outcomes.excuse_the_rest()  # a stream lasts as long as its reader likes
                if message["status"] == 500:
                    call.error = call.error or "HTTP 500"
            elif not message.get("more_body"):
                call.end()  # before the caller has the answer, and can ask how it went
            await send(message)

        with outcomes.serving(partial(_route_of, scope)) as call:
            await self._app(scope, receiving, sending)


def _route_of(scope: Scope) -> str:
    """Its pattern and not its path, which holds ids and whatever a caller has typed."""
    if panel := scope.get("state", {}).get("panel"):
        return f"/page/panels/{panel}"
    route = scope.get("route")
    is_known = scope["method"] in (getattr(route, "methods", None) or ())
    return f"{scope['method']} {getattr(route, 'path', '')}" if is_known else "/"
