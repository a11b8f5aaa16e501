"""Refuses an upload at the door when there is no room for it."""

import asyncio

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from seqgpt.errors import SeqGPTError
from seqgpt_webui import work
from seqgpt_webui.api.errors import error_response
from seqgpt_webui.api.guard import ARCHIVE_ROUTE, UPLOAD_ROUTES
from seqgpt_webui.files.limits import MAX_FILE_BYTES
from seqgpt_webui.jobs.quota import Quota


class QuotaMiddleware:
    def __init__(self, app: ASGIApp, quota: Quota) -> None:
        self._app, self._quota = app, quota

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "").removeprefix(scope.get("root_path", ""))
        if scope.get("method") != "POST" or not (
            UPLOAD_ROUTES.fullmatch(path) or path in ("/v1/projects", ARCHIVE_ROUTE)
        ):
            await self._app(scope, receive, send)
            return
        owner = work.caller.get()
        size = int(Headers(scope=scope).get("content-length", MAX_FILE_BYTES))
        try:
            with self._quota.arriving(owner, size, stays="gradio" in path):
                await asyncio.to_thread(self._quota.check, owner, 0)
                await self._app(scope, receive, send)
        except SeqGPTError as error:
            await error_response(error, scope)(scope, receive, send)
