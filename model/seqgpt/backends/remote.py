"""The remote backend: generation on an OpenAI-compatible server, such as vLLM.

The scheduler still decides who goes first and how many run at once. A pass here sends what has not
been sent and waits a moment for answers, while the server does its own batching.
"""

import asyncio
import concurrent.futures
import threading
from collections.abc import Coroutine, Generator
from typing import Any, TypeVar

import httpx

from seqgpt.backends.base import Backend, Capacity
from seqgpt.decoding.steps import Part, Written
from seqgpt.errors import DeadlineError, InvalidInputError, LoadError, NotReadyError, SeqGPTError
from seqgpt.wording import messages

T = TypeVar("T")

_WAIT_S = 0.02
_CONNECT_S = 5.0
_RETRY_AFTER_S = (0.25, 1.0)
_BUSY = 429
_REFUSALS = (400, 413, 422)
# A server that refuses this refuses everything.
_CONTROL_PROMPT = "Hello"
_CHECK_EVERY_S = 2.0
_BYTES_A_TOKEN = 4  # only to tell short requests from long ones


class RemoteContext:
    held_tokens = 0

    def __init__(self) -> None:
        self.asked: tuple[str, int] = ("", 0)
        self.call: concurrent.futures.Future[Written] | None = None

    @property
    def pending_tokens(self) -> int:
        return 0 if self.call and self.call.done() else 1

    @property
    def scores(self) -> list[Any]:
        return [self.call]

    def ask(self, asks: list[Any]) -> None:
        (self.asked,) = asks

    def close(self) -> None:
        if self.call:
            self.call.cancel()  # closes the connection, at which vLLM drops the request


class RemoteBackend(Backend[RemoteContext]):
    """Also the `Writer` whose parts it runs."""

    name = "remote"
    precision = messages.AS_SERVED()
    capacity = Capacity(batch_tokens=4096, max_running=64, held_tokens=1)

    def __init__(self, url: str, key: str | None, model: str | None, timeout_s: float) -> None:
        base = httpx.URL(url.rstrip("/").removesuffix("/v1") + "/v1/")
        self.address = f"{base.scheme}://{base.netloc.decode()}"
        self._timeout_s = timeout_s
        self._client = httpx.AsyncClient(
            base_url=base,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx.Timeout(timeout_s, connect=_CONNECT_S),
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=64),
            trust_env=False,
        )
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="seqgpt-remote", daemon=True).start()
        try:
            served = self._start(self._models()).result()
        except SeqGPTError as error:
            raise LoadError(error.message) from None
        if model is None and len(served) != 1:
            raise LoadError(messages.WHICH_REMOTE_MODEL(names=", ".join(served)[:300]))
        self.model = model or next(iter(served))
        # vLLM also says which weights stand behind a served name.
        self.description = f"{self.model} {served.get(self.model, '')}"
        self._watching = self._start(self._watch())

    def check_readable(self, text: str) -> list[str]:
        return []

    def write(self, prompt: str, max_new_tokens: int) -> tuple[Part, int]:
        def part() -> Generator[list[Any], list[Any], Written]:
            (call,) = yield [(prompt, max_new_tokens)]
            written: Written = call.result()
            return written

        return part(), len(prompt.encode()) // _BYTES_A_TOKEN

    def open(self) -> RemoteContext:
        return RemoteContext()

    def run(self, work: list[tuple[RemoteContext, int]]) -> None:
        calls = []
        for context, _ in work:
            context.call = context.call or self._start(self._complete(*context.asked))
            calls.append(context.call)
        concurrent.futures.wait(calls, _WAIT_S, concurrent.futures.FIRST_COMPLETED)

    def close(self) -> None:
        self._watching.cancel()
        self._start(self._client.aclose()).result()
        self._loop.call_soon_threadsafe(self._loop.stop)

    def _start(self, work: Coroutine[None, None, T]) -> concurrent.futures.Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    async def _complete(self, prompt: str, max_new_tokens: int) -> Written:
        try:
            async with asyncio.timeout(self._timeout_s):
                try:
                    return await self._chat(prompt, max_new_tokens)
                except InvalidInputError:
                    await self._check_not_refusing_all()
                    raise
        except TimeoutError:
            raise DeadlineError(messages.DEADLINE(seconds=f"{self._timeout_s:g}")) from None

    async def _check_not_refusing_all(self) -> None:
        """Some servers also answer 400 for a model that they lack, or a setting they dislike."""
        try:
            await self._chat(_CONTROL_PROMPT, 1)
        except InvalidInputError:
            raise self._down("it refuses every prompt") from None

    async def _chat(self, prompt: str, max_new_tokens: int) -> Written:
        body = {
            "model": self.model,
            "messages": [{"role": "user", "content": prompt}],
            "max_tokens": max_new_tokens,
            "temperature": 0,
            "stream": False,
        }
        response = await self._send("POST", "chat/completions", json=body)
        try:
            choice = response.json()["choices"][0]
            content, ending = choice["message"]["content"], choice["finish_reason"]
            if ending in ("abort", "error"):
                raise self._down(f"its answer ended with “{ending}”")
            if ending == "length":  # a model that reasons first may have written nothing yet
                return Written((content or "").strip(), is_cut=True)
            return Written(content.strip(), is_cut=False)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise self._down("its answer is no chat completion") from None

    async def _models(self) -> dict[str, str]:
        try:
            listed = (await self._send("GET", "models", timeout=_CONNECT_S)).json()["data"]
            return {entry["id"]: entry.get("root") or "" for entry in listed}
        except (ValueError, LookupError, TypeError):
            raise self._down("it has no list of models at /v1/models") from None

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(_CHECK_EVERY_S)
            try:
                await self._models()
                self.outage = ""
            except SeqGPTError as error:
                self.outage = error.message

    async def _send(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Tries three times at most. Greedy generation is safe to repeat."""
        for pause_s in (0, *_RETRY_AFTER_S):
            await asyncio.sleep(pause_s)
            try:
                response = await self._client.request(method, path, **options)
            except httpx.HTTPError as error:
                failure = self._down(type(error).__name__)
                continue
            if response.is_success:
                return response
            failure = self._failure_of(response)
            if not (response.is_server_error or response.status_code == _BUSY):
                break
        raise failure

    def _failure_of(self, response: httpx.Response) -> SeqGPTError:
        cause = f"HTTP {response.status_code}"
        if response.status_code in _REFUSALS:
            return InvalidInputError(
                messages.REMOTE_REFUSED(cause=f"{cause}: {response.text[:300]}")
            )
        if response.status_code == _BUSY:
            return NotReadyError(messages.REMOTE_BUSY(address=self.address))
        if response.status_code in (401, 403):
            return self._down(f"{cause}: check --engine-key")
        return self._down(cause)

    def _down(self, cause: str) -> SeqGPTError:
        return NotReadyError(messages.REMOTE_DOWN(address=self.address, cause=cause))
