"""Call the worker from another process."""

import asyncio
import time
from contextlib import closing, suppress
from pathlib import Path

from seqgpt.engine.request import Reply, Request, new_request_id
from seqgpt.errors import DeadlineError, NotReadyError, SeqGPTError
from seqgpt.serving.protocol import (
    Call,
    Drain,
    GetStatus,
    Infer,
    Response,
    Roll,
    Status,
    encode,
    read_response,
)
from seqgpt.wording import messages

# The worker enforces deadlines itself. This much later, a frozen one is given up on.
_GRACE_S = 2.0
# Longer than supervisord waits before it kills a worker that does not stop.
_EXCUSED_FOR_S = 10.0


class WorkerClient:
    def __init__(self, socket: Path) -> None:
        self._socket = socket
        self._excuse = socket.with_suffix(".excused")

    async def infer(
        self, request: Request, timeout_s: float | None, arrived_s: float | None = None
    ) -> Reply:
        """Its timing runs from `arrived_s` on the monotonic clock, or else from now."""
        call = Infer(new_request_id(), request, timeout_s, arrived_s or time.monotonic())
        try:
            answer = await self._call(call, timeout_s and timeout_s + _GRACE_S)
        except TimeoutError as silence:
            raise DeadlineError(messages.DEADLINE(seconds=f"{timeout_s:g}")) from silence
        if answer.reply is None:
            raise answer.failure.as_error() if answer.failure else SeqGPTError("Empty answer.")
        return answer.reply

    async def status(self, timeout_s: float, records_after: float | None = None) -> Status | None:
        """None when the worker is there but silent."""
        try:
            return (await self._call(GetStatus(records_after), timeout_s)).status
        except NotReadyError as error:
            return Status("stopped", error.message)
        except TimeoutError:
            return None

    async def drain(self, timeout_s: float) -> bool:
        """Whether the worker took the call. One that is dead or frozen has nothing to drain."""
        try:
            await self._call(Drain(timeout_s), timeout_s + 1)
        except (NotReadyError, TimeoutError):
            return False
        return True

    async def roll(self, timeout_s: float) -> bool:
        """Whether a rolling restart has begun."""
        try:
            status = (await self._call(Roll(), timeout_s)).status
        except (NotReadyError, TimeoutError):
            return False
        return bool(status and status.replicas and status.replicas.is_rolling)

    def excuse_requests(self) -> None:
        """Tell every client that the restart which follows is no fault of any text.

        A worker that is frozen or starved is killed before it can say so itself.
        """
        with suppress(OSError):
            self._excuse.touch(0o600)

    def _is_excused(self) -> bool:
        with suppress(OSError):
            return 0 <= time.time() - self._excuse.stat().st_mtime < _EXCUSED_FOR_S
        return False

    async def _call(self, call: Call, timeout_s: float | None) -> Response:
        async with asyncio.timeout(timeout_s):
            why = messages.WORKER_DOWN
            try:
                reader, writer = await asyncio.open_unix_connection(self._socket)
                why = messages.WORKER_DIED if isinstance(call, Infer) else why
                with closing(writer):
                    writer.write(encode(call))
                    return await read_response(reader)
            except (OSError, asyncio.IncompleteReadError):
                if why is messages.WORKER_DIED and self._is_excused():
                    why = messages.RESTARTING
                raise NotReadyError(why()) from None
