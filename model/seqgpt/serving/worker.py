"""The worker's socket. It answers at once while the model loads, and after it has failed to."""

import asyncio
import logging
import os
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from seqgpt.codebook.questions import Embed
from seqgpt.engine.engine import Engine
from seqgpt.engine.request import Request, Timing
from seqgpt.errors import BreakdownError, DeadlineError, NotReadyError, SeqGPTError, first_line
from seqgpt.loading.sources import Progress
from seqgpt.serving.cluster.engine import ClusterEngine
from seqgpt.serving.listener import Listener
from seqgpt.serving.pauses import Pauses, with_waiting
from seqgpt.serving.protocol import (
    Drain,
    Failure,
    GetStatus,
    Infer,
    Record,
    Response,
    Roll,
    Status,
    WorkerState,
    encode,
    is_remote_outage,
    read_call,
)
from seqgpt.system.garbage import lasting_objects
from seqgpt.wording import messages
from seqgpt.wording.phrase import Message, joined

logger = logging.getLogger(__name__)

_MAX_RECORDS = 20_000
_TEND_EVERY_S = 0.5
# A drain is followed by a restart. If that never comes, the worker goes back to work.
_DRAINED_FOR_S = 30.0
# For those who wait to be told of a breakdown.
_LAST_WORDS_S = 1.0
# Between tries to reach a remote engine.
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.5, 8.0


@dataclass(frozen=True)
class _Flight:
    """A request that is under way. Times are monotonic."""

    record: Record
    # At the web process, and then here.
    arrived_s: float
    admitted_s: float
    paused_before_s: float


class Worker:
    def __init__(self, load: Callable[[Progress], Engine | ClusterEngine]) -> None:
        self._load = load
        self._engine: Engine | ClusterEngine | None = None
        self._state: WorkerState = "loading"
        self._detail: str = messages.STARTING()
        self._draining_until_s = 0.0
        self._breakdown: Future[str] = Future()
        self._in_flight: dict[str, _Flight] = {}
        self._answering: dict[str, asyncio.StreamWriter] = {}
        self._pauses = Pauses()
        self._records: deque[Record] = deque(maxlen=_MAX_RECORDS)

    async def serve(self, locate_socket: Callable[[], Path]) -> None:
        """Returns when the model has broken down. The process must then end, to be restarted."""
        with closing(Listener(locate_socket, self._converse)) as listener:
            await listener.open()
            threading.Thread(target=self._load_model, name="seqgpt-load", daemon=True).start()
            breakdown = asyncio.wrap_future(self._breakdown)
            while not breakdown.done():
                await asyncio.wait([breakdown], timeout=_TEND_EVERY_S)
                self._pauses.total_s()
                await listener.mend()
            await self._drain(_LAST_WORDS_S)

    def take_leave(self, hung_after_s: float) -> None:
        """Tell those who wait that this end is meant, unless a text of theirs may be its cause."""
        engine = self._engine
        is_hung = engine and engine.load().stall.is_hung(hung_after_s)
        restarting = encode(Response(failure=Failure(NotReadyError.type, messages.RESTARTING())))
        for request_id, writer in list(self._answering.items()):
            if not (engine and is_hung and engine.has_started(request_id)):
                writer.write(restarting)

    def _load_model(self) -> None:
        """A remote engine is waited for: after a reboot it may take minutes longer than we do."""
        pause_s = _FIRST_PAUSE_S
        while not (engine := self._try_loading()):
            if not is_remote_outage(self._detail):
                return
            time.sleep(max(pause_s, _asked_pause_s(self._detail)))
            pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)
        self._engine = engine
        if isinstance(engine, Engine):  # a replica ends by itself
            engine.breakdown.add_done_callback(lambda own: self._breakdown.set_result(own.result()))
        model = engine.info
        self._state, self._detail = "ready", joined(model.warnings)
        for remark in filter(
            None, (model.plain_reason, model.self_test and model.self_test.detail)
        ):
            logger.info("%s", remark)
        logger.info("Ready: %s", model.in_short)

    def _try_loading(self) -> Engine | ClusterEngine | None:
        def report(detail: str) -> None:
            if self._state == "loading":
                self._detail = detail

        try:
            with lasting_objects():
                return self._load(report)
        except Exception as error:  # shown as a state: exiting would only start a crash loop
            ours = error if isinstance(error, SeqGPTError) else None
            detail = ours.message if ours else first_line(error)
            if detail != self._detail:
                logger.error("The model did not load: %s", error, exc_info=not ours)
            self._state, self._detail = "failed", detail
            return None

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, asyncio.IncompleteReadError):
            call = await read_call(reader)
            if isinstance(call, Drain):
                await self._drain(call.timeout_s)
                answer = Response(status=self._status(None))
            elif isinstance(call, Roll):
                if isinstance(self._engine, ClusterEngine):
                    self._engine.roll()
                answer = Response(status=self._status(None))
            elif isinstance(call, GetStatus):
                answer = Response(status=self._status(call.records_after))
            else:
                self._answering[call.id] = writer
                try:
                    answer = await self._infer(call, reader)
                finally:
                    del self._answering[call.id]
            writer.write(encode(answer))
            await writer.drain()

    async def _infer(self, call: Infer, reader: asyncio.StreamReader) -> Response:
        request = call.request
        record = Record(
            call.id,
            0.0,
            request.task,
            request.origin,
            len(request.texts),
            request.chars,
            "left",
        )
        hung_up = asyncio.create_task(_until_closed(reader))
        flight = _Flight(record, call.arrived_s, time.monotonic(), self._pauses.total_s())
        self._in_flight[call.id] = flight
        try:
            work = asyncio.wrap_future(self._ready_engine(request).submit(request, call.id))
            either: list[asyncio.Future[Any]] = [work, hung_up]
            await asyncio.wait(either, timeout=call.timeout_s, return_when=asyncio.FIRST_COMPLETED)
            if work.cancel():
                if hung_up.done():
                    return Response()
                raise DeadlineError(messages.DEADLINE(seconds=f"{call.timeout_s:g}"))
            reply = work.result().reply
            reply = replace(reply, timing_ms=self._with_waiting(reply.timing_ms, flight))
            warnings = (warning for answer in reply.answers for warning in answer.warnings)
            record = replace(
                record,
                outcome="ok",
                timing_ms=reply.timing_ms,
                prompt_tokens=work.result().prompt_tokens,
                hit_token_limit=any(map(messages.ANSWER_CUT.matches, warnings)),
            )
            return Response(reply=reply)
        except BreakdownError:
            record = replace(record, outcome=NotReadyError.type)
            why = messages.WORKER_BROKE_DOWN(cause=await asyncio.wrap_future(self._breakdown))
            return Response(failure=Failure(NotReadyError.type, why))
        except SeqGPTError as error:
            record = replace(record, outcome=error.type)
            return Response(failure=Failure(error.type, error.message))
        finally:
            hung_up.cancel()
            del self._in_flight[call.id]
            is_final = record.outcome != NotReadyError.type  # the web process may send it again
            if is_final:
                self._records.append(replace(record, ended_at=time.time()))
            if request.origin == "click" and is_final:
                logger.info("%s %s %s %s", call.id, record.kind, record.outcome, record.timing_ms)

    def _with_waiting(self, timing: Timing, flight: _Flight) -> Timing:
        paused_s = self._pauses.total_s() - flight.paused_before_s
        return with_waiting(timing, (time.monotonic() - flight.arrived_s) * 1000, paused_s * 1000)

    def _ready_engine(self, request: Request) -> Engine | ClusterEngine:
        if self._is_draining:
            raise NotReadyError(messages.RESTARTING())
        if self._state == "failed":
            raise NotReadyError(self._detail)
        if self._engine is None:
            raise NotReadyError(messages.STILL_LOADING(detail=self._detail))
        outage = self._engine.outage
        if outage and not (request.task == Embed.task and is_remote_outage(outage)):
            raise NotReadyError(outage)
        return self._engine

    @property
    def _is_draining(self) -> bool:
        return self._breakdown.done() or time.monotonic() < self._draining_until_s

    async def _drain(self, timeout_s: float) -> None:
        deadline_s = time.monotonic() + timeout_s
        self._draining_until_s = deadline_s + _DRAINED_FOR_S
        while self._in_flight and time.monotonic() < deadline_s:
            await asyncio.sleep(0.05)

    def _status(self, records_after: float | None) -> Status:
        status = Status(self._state, self._detail, os.getpid())
        if self._is_draining:
            status = replace(status, state="loading", detail=messages.RESTARTING())
        if engine := self._engine:
            status = replace(
                status,
                model=engine.info,
                load=engine.load(),
                baseline=engine.baseline,
                encoder=engine.encoder,
            )
            if isinstance(engine, ClusterEngine):
                status = replace(status, replicas=(replicas := engine.replicas))
                if not replicas.ready:
                    status = replace(status, state="loading", detail=replicas.detail)
            if engine.outage:
                status = replace(status, state="failed", detail=engine.outage)
        clicks = (flight for flight in self._in_flight.values() if flight.record.origin == "click")
        if oldest := next(clicks, None):
            here_ms = (time.monotonic() - oldest.admitted_s) * 1000
            timing = self._with_waiting(Timing.of(here_ms, 0, here_ms, 0), oldest)
            running = replace(oldest.record, outcome="running", timing_ms=timing)
            status = replace(status, oldest=running)
        if records_after is not None:
            recent = takewhile(lambda r: r.ended_at > records_after, reversed(self._records))
            status = replace(status, records=list(recent)[::-1])
        return status


def _asked_pause_s(detail: str) -> float:
    """Each try makes a new connection, which knows nothing of the last one's `Retry-After`."""
    if isinstance(detail, Message) and messages.REMOTE_BUSY.matches(detail):
        return float(detail.arguments["seconds"])
    return 0.0


async def _until_closed(reader: asyncio.StreamReader) -> None:
    with suppress(OSError):
        await reader.read(1)
