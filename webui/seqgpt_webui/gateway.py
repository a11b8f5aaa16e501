"""The web process's way to the worker. The page, the API and file jobs all pass here."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable
from typing import TypeVar

from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest

from seqgpt.engine.request import Reply, Request
from seqgpt.engine.status import ModelInfo
from seqgpt.errors import NotReadyError
from seqgpt.serving.client import WorkerClient
from seqgpt.serving.protocol import Status
from seqgpt.wording import messages
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.settings import Settings

T = TypeVar("T")

_STATUS_TIMEOUT_S = 0.3
# A worker may miss one question while it loads or tokenizes. After this long it counts as down.
_SILENT_AFTER_S = 5.0


class Gateway:
    def __init__(self, settings: Settings) -> None:
        self.worker = WorkerClient(Home(settings.home).worker_socket)
        # When each request ended, and the milliseconds that it spent outside the worker.
        self.web_times: deque[tuple[float, float]] = deque(maxlen=20_000)
        self._timeout_s = settings.timeout_s
        self._status = Status("loading", messages.STARTING())
        self._silent_since_s: float | None = None

    async def answer(self, request: Request, http: HttpRequest) -> Reply:
        """Answer a caller who is connected, and withdraw the request if they leave."""
        reply = await while_connected(http, self.infer(request))
        elapsed_ms = (time.perf_counter() - http.state.arrived_s) * 1000
        self.web_times.append((time.time(), max(0.0, elapsed_ms - reply.timing_ms.total)))
        return reply

    async def infer(self, request: Request) -> Reply:
        """Within the deadline."""
        return await self.worker.infer(request, self._timeout_s)

    async def ready_model(self) -> ModelInfo:
        status = await self.status()
        if status.state != "ready" or status.model is None:
            raise NotReadyError(status.detail)
        return status.model

    async def ask(self, request: Request) -> Reply:
        """For file jobs, which have no deadline and no connected caller."""
        return await self.worker.infer(request, None)

    async def status(self) -> Status:
        """Never waits long, whatever state the worker is in."""
        if status := await self.worker.status(_STATUS_TIMEOUT_S):
            self._status, self._silent_since_s = status, None
        elif self._silent_since_s is None:
            self._silent_since_s = time.monotonic()
        elif time.monotonic() - self._silent_since_s > _SILENT_AFTER_S:
            return Status("failed", messages.WORKER_SILENT(), model=self._status.model)
        return self._status


async def while_connected(http: HttpRequest, work: Awaitable[T]) -> T:
    async def until_disconnected() -> None:
        while (await http.receive())["type"] != "http.disconnect":
            pass

    working, watching = asyncio.ensure_future(work), asyncio.ensure_future(until_disconnected())
    try:
        await asyncio.wait([working, watching], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    finally:
        working.cancel()
        watching.cancel()
