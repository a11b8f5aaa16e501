"""The connection to a remote engine: keys, retries, and the pauses that the server asks for."""

import asyncio
import math
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Any

import httpx

from seqgpt.errors import InvalidInputError, NotReadyError, SeqGPTError
from seqgpt.wording import messages

CONNECT_S = 5.0
_RETRY_AFTER_S = (0.25, 1.0)
_BUSY = 429
_REFUSALS = (400, 413, 422)
# After a 429 that names no time. It doubles with each further one.
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.25, 8.0
# A request that would have to wait longer for a busy server says so instead.
_PATIENCE_S = 60.0
# A wrong `Retry-After` must not end the service for good.
_LONGEST_ASKED_S = 86_400.0


class RemoteServer:
    """Its coroutines all run on one loop."""

    def __init__(self, url: str, key: str | None, timeout_s: float) -> None:
        base = httpx.URL(url.rstrip("/").removesuffix("/v1") + "/v1/")
        self.address = f"{base.scheme}://{base.netloc.decode()}"
        self._client = httpx.AsyncClient(
            base_url=base,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx.Timeout(timeout_s, connect=CONNECT_S),
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=64),
            trust_env=False,
        )
        self._patience_s = min(_PATIENCE_S, timeout_s / 2)
        # On the monotonic clock. Nothing is sent before it.
        self._resume_at_s = 0.0
        # Of the reply that asked for that.
        self._pause_status = _BUSY
        self._key = key

    async def send(self, method: str, path: str, **options: Any) -> httpx.Response:
        """A failure is tried twice more, and a 429 until patience ends. Both are safe to repeat."""
        retries_s, pause_s = list(_RETRY_AFTER_S), _FIRST_PAUSE_S
        give_up_at_s = math.inf
        while True:
            if self._resume_at_s > time.monotonic():
                give_up_at_s = min(give_up_at_s, time.monotonic() + self._patience_s)
                await self._wait_until_resumed(give_up_at_s)
            try:
                response = await self._client.request(method, path, **options)
            except httpx.HTTPError as error:
                failure = self.down(type(error).__name__)
            else:
                if response.is_success:
                    return response
                asked_s = min(retry_after_s(response.headers), _LONGEST_ASKED_S)
                if response.status_code == _BUSY:
                    self._pause(max(asked_s, pause_s), _BUSY)
                    pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)
                    continue
                failure = self._failure_of(response)
                if not response.is_server_error:
                    raise failure
                self._pause(asked_s, response.status_code)
            if not retries_s:
                raise failure
            await asyncio.sleep(retries_s.pop(0))

    @property
    def pause_notice(self) -> str:
        """Empty unless a pause that the server asked for still lasts."""
        left_s = self._resume_at_s - time.monotonic()
        return self._asks_for_pause(left_s) if left_s > 0 else ""

    async def close(self) -> None:
        await self._client.aclose()

    def down(self, cause: str) -> SeqGPTError:
        return NotReadyError(messages.REMOTE_DOWN(address=self.address, cause=cause))

    def _pause(self, seconds: float, status: int) -> None:
        if (until_s := time.monotonic() + seconds) > self._resume_at_s:
            self._resume_at_s, self._pause_status = until_s, status

    async def _wait_until_resumed(self, give_up_at_s: float) -> None:
        """Other requests may lengthen the pause meanwhile."""
        while (left_s := self._resume_at_s - time.monotonic()) > 0:
            if self._resume_at_s > give_up_at_s:
                raise NotReadyError(self._asks_for_pause(left_s))
            await asyncio.sleep(left_s)

    def _asks_for_pause(self, left_s: float) -> str:
        status, seconds = self._pause_status, math.ceil(left_s)
        return messages.REMOTE_BUSY(address=self.address, status=status, seconds=seconds)

    def _failure_of(self, response: httpx.Response) -> SeqGPTError:
        cause = f"HTTP {response.status_code}"
        if response.status_code in _REFUSALS:
            # Visitors read this and jobs store it, and a gateway may quote the request's headers.
            said = response.text.replace(self._key, "…") if self._key else response.text
            return InvalidInputError(messages.REMOTE_REFUSED(cause=f"{cause}: {said[:300]}"))
        if response.status_code in (401, 403):
            return self.down(f"{cause}: check --engine-key")
        return self.down(cause)


def retry_after_s(headers: Mapping[str, str]) -> float:
    """0 if it names no time. A date is read by the server's own clock, which may differ."""
    value = headers.get("Retry-After", "")
    with suppress(ValueError):
        return max(0.0, seconds) if math.isfinite(seconds := float(value)) else 0.0
    until, now = _timestamp(value), _timestamp(headers.get("Date", "")) or time.time()
    return max(0.0, until - now)


def _timestamp(date: str) -> float:
    with suppress(ValueError, OverflowError):
        if parsed := parsedate_tz(date):
            return mktime_tz(parsed)
    return 0.0
