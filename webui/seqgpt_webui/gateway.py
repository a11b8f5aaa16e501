"""The web process's way to the worker. The page, the API and file jobs all pass here.

While the model is on its way back, requests wait here.
"""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import TypeVar

from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest

from seqgpt.codebook.limits import MAX_REQUEST_CHARS
from seqgpt.engine.probes import USUAL_TEXT
from seqgpt.engine.request import Reply, Request, Timing, new_request_id
from seqgpt.engine.status import ModelInfo
from seqgpt.engine.turns import check_room
from seqgpt.errors import (
    DeadlineError,
    InvalidInputError,
    LoadError,
    ModelFailedError,
    NotReadyError,
    QueueFullError,
    SeqGPTError,
)
from seqgpt.serving.client import WorkerClient
from seqgpt.serving.protocol import Record, Status
from seqgpt.wording import messages
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.rpc import WORKER, Supervisor
from seqgpt_supervisor.settings import Settings
from seqgpt_webui import outcomes, work

T = TypeVar("T")

_STATUS_TIMEOUT_S = 0.3
# A worker may miss one question while it loads or tokenizes. After this long it counts as down.
_SILENT_AFTER_S = 5.0
_POLL_S = 0.25
# A restart by supervisorctl passes through the state STOPPED.
_STOPPED_AFTER_S = 2.0
# A process that is dying may still take a call, which would count as a second death.
_DYING_S = 1.0
_BLAMED_FOR_S = 600.0


@dataclass(frozen=True)
class _Call:
    """One request, over all its tries. Times are monotonic."""

    request: Request
    deadline_s: float | None = None
    # The worker counts from here, so that holds and retries are time in the queue.
    arrived_s: float = field(default_factory=time.monotonic)


class Gateway:
    def __init__(self, settings: Settings) -> None:
        self.worker = WorkerClient(Home(settings.home).worker_socket)
        # When each request ended, and the milliseconds that it spent outside the worker.
        self.web_times: deque[tuple[float, float]] = deque(maxlen=20_000)
        # Requests that failed here, of which the worker has no record.
        self.failed: deque[Record] = deque(maxlen=20_000)
        # A first start may be a download of hours, for which nobody is kept waiting.
        self.was_ready = False
        self._settings = settings
        self._supervisor = Supervisor(Home(settings.home))
        self._status = Status("loading", messages.STARTING())
        self._silent_since_s: float | None = None
        self._stopped_since_s: float | None = None
        self._waiting: list[str] = []
        self._watching, self._retrying = asyncio.Lock(), asyncio.Lock()
        self._watched_s = 0.0
        # When the worker died a second time on these texts, by their hash.
        self._blamed: dict[int, float] = {}
        self.for_runners = _ForRunners(self)

    async def answer(self, request: Request, http: HttpRequest) -> Reply:
        """Answer a caller who is connected, and withdraw the request if they leave."""
        reply = await while_connected(http, self.infer(request))
        elapsed_ms = (time.perf_counter() - http.state.arrived_s) * 1000
        self.web_times.append((time.time(), max(0.0, elapsed_ms - reply.timing_ms.total)))
        return reply

    async def infer(self, request: Request) -> Reply:
        """Within the deadline."""
        with outcomes.excused():
            return await self._retried(_Call(request, time.monotonic() + self._settings.timeout_s))

    async def ask(self, request: Request) -> Reply:
        """A step of long work, which has no deadline."""
        with outcomes.excused():
            return await self._retried(_Call(request))

    async def ready_model(self) -> ModelInfo:
        async with self._holding(time.monotonic() + self._settings.timeout_s):
            with outcomes.excused():
                return await self.for_runners.ready_model()

    async def status(self) -> Status:
        """Never waits long, whatever state the worker is in."""
        if status := await self.worker.status(_STATUS_TIMEOUT_S):
            self.was_ready |= status.state == "ready"
            if status.state != "stopped":
                self._stopped_since_s = None
            elif await self._is_starting():
                detail = messages.RESTARTING if self.was_ready else messages.STARTING
                status = Status("loading", detail())
            self._status, self._silent_since_s = status, None
        elif self._silent_since_s is None:
            self._silent_since_s = time.monotonic()
        elif time.monotonic() - self._silent_since_s > _SILENT_AFTER_S:
            return Status("failed", messages.WORKER_SILENT(), model=self._status.model)
        return self._status

    async def _retried(self, call: _Call) -> Reply:
        """It is sent again if the worker dies. If that kills it too, its text is to blame."""
        now_s, texts = time.monotonic(), hash(call.request.texts)
        self._blamed = {key: at for key, at in self._blamed.items() if at > now_s - _BLAMED_FOR_S}
        try:
            if texts not in self._blamed:
                if reply := await self._unless_it_dies(call):
                    return reply
                async with self._alone(call):
                    if await self._passes_control(call) and (
                        reply := await self._unless_it_dies(call)
                    ):
                        return reply
                    await asyncio.sleep(_DYING_S)  # or the next would be blamed for this death
            self._blamed.setdefault(texts, time.monotonic())
            self._note_failure(call, SeqGPTError.type)
            raise InvalidInputError(messages.KEEPS_KILLING(count=2))
        except NotReadyError:
            self._note_failure(call, NotReadyError.type)
            raise

    async def _unless_it_dies(self, call: _Call) -> Reply | None:
        try:
            return await self._send(call)
        except NotReadyError as error:
            deaths = (messages.WORKER_DIED, messages.WORKER_BROKE_DOWN)
            if not any(death.matches(error.message) for death in deaths):
                raise
        return None

    async def _passes_control(self, call: _Call) -> bool:
        """The same questions of a harmless text, twice if need be.

        A new worker first loads what they need, and a kill in that time is not the text's doing.
        """
        request = Request.of(call.request.codebook, USUAL_TEXT, origin="probe", use_cache=False)
        with suppress(InvalidInputError, LoadError, ModelFailedError):  # the retry will say so
            if not await self._unless_it_dies(_Call(request, call.deadline_s)):
                await asyncio.sleep(_DYING_S)
                return bool(await self._unless_it_dies(_Call(request, call.deadline_s)))
        return True

    @asynccontextmanager
    async def _alone(self, call: _Call) -> AsyncIterator[None]:
        """One retry at a time, the short ones first, so that only the one at fault dies again."""
        async with self._holding(call.deadline_s, call):
            await asyncio.sleep(_DYING_S * (1 + min(1, call.request.chars / MAX_REQUEST_CHARS)))
            await self._retrying.acquire()
        try:
            yield
        finally:
            self._retrying.release()

    async def _send(self, call: _Call) -> Reply:
        request, deadline_s = _signed(call.request), call.deadline_s
        while True:
            try:
                left_s = deadline_s and max(0.001, round(deadline_s - time.monotonic(), 1))
                reply = await self.worker.infer(request, left_s, call.arrived_s)
            except DeadlineError as error:
                if error.__cause__:  # the worker was silent, so it has not counted this
                    self._note_failure(call, error.type)
                raise
            except NotReadyError as error:
                passing = (messages.WORKER_DOWN, messages.RESTARTING, messages.STILL_LOADING)
                if not (
                    self.was_ready and any(phrase.matches(error.message) for phrase in passing)
                ):
                    raise
                async with self._holding(call.deadline_s, call):
                    await asyncio.sleep(_POLL_S)
                    await self.for_runners.ready_model()
            else:
                self.was_ready = True
                work.charge((reply.timing_ms.generate + reply.timing_ms.decode) / 1000)
                return reply

    @asynccontextmanager
    async def _holding(
        self, deadline_s: float | None, call: _Call | None = None
    ) -> AsyncIterator[None]:
        """A wait here has the queue's bound and the request's deadline."""
        try:
            check_room(self._waiting, caller := work.caller.get(), self._settings.max_queue)
        except QueueFullError:
            self._note_failure(call, QueueFullError.type)
            raise
        self._waiting.append(caller)
        try:
            async with asyncio.timeout(deadline_s and deadline_s - time.monotonic()):
                yield
        except TimeoutError:
            self._note_failure(call, DeadlineError.type)
            raise DeadlineError(
                messages.DEADLINE(seconds=f"{self._settings.timeout_s:g}")
            ) from None
        finally:
            self._waiting.remove(caller)

    async def _when_back(self) -> Status:
        """The first state that is no step of a restart. One caller at a time asks for them all."""
        began_s = time.monotonic()
        async with self._watching:
            if self._watched_s > began_s:
                return self._status
            while self._is_passing(status := await self.status()):
                await asyncio.sleep(_POLL_S)
            self._watched_s = time.monotonic()
            return status

    def _is_passing(self, status: Status) -> bool:
        if status.state == "stopped" and self._stopped_since_s:
            return self.was_ready and time.monotonic() - self._stopped_since_s < _STOPPED_AFTER_S
        # A worker that is importing torch may be silent for a while.
        is_busy_loading = self._status.state == "loading"
        return self.was_ready and (status.state == "loading" or is_busy_loading)

    async def _is_starting(self) -> bool:
        program = (await asyncio.to_thread(self._supervisor.programs)).get(WORKER)
        # Stopping a frozen worker takes seconds, and is the first half of a restart.
        is_starting = bool(program and program.state not in ("STOPPED", "FATAL", "UNKNOWN"))
        self._stopped_since_s = None if is_starting else self._stopped_since_s or time.monotonic()
        return is_starting

    def _note_failure(self, call: _Call | None, outcome: str) -> None:
        request = call.request if call else None
        about = (
            (request.task, request.origin, len(request.texts), request.chars)
            if request
            else ("analyze", "click", 0, 0)
        )
        timing = None
        if outcome == DeadlineError.type:  # all of which it spent waiting for the worker
            waited_s = time.monotonic() - call.arrived_s if call else self._settings.timeout_s
            timing = Timing.of(waited_s * 1000, 0, 0, 0)
        self.failed.append(Record(new_request_id(), time.time(), *about, outcome, timing))


@dataclass(frozen=True)
class _ForRunners:
    """A job waits for as long as it takes, and finds out for itself which text kills the worker."""

    _gateway: Gateway

    async def ready_model(self) -> ModelInfo:
        status = await self._gateway._when_back()
        if status.state != "ready" or status.model is None:
            raise NotReadyError(status.detail)
        return status.model

    async def ask(self, request: Request) -> Reply:
        return await self._gateway._send(_Call(request))


def _signed(request: Request) -> Request:
    """Those who have no key cannot be told apart, so nothing is kept for them."""
    visitor = work.visitor.get()
    use_cache = request.use_cache and bool(visitor)
    return replace(request, caller=work.caller.get(), visitor=visitor, use_cache=use_cache)


async def while_connected(http: HttpRequest, doing: Awaitable[T]) -> T:
    async def until_disconnected() -> None:
        while (await http.receive())["type"] != "http.disconnect":
            pass

    working, watching = asyncio.ensure_future(doing), asyncio.ensure_future(until_disconnected())
    try:
        await asyncio.wait([working, watching], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    finally:
        working.cancel()
        watching.cancel()
