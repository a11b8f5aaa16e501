"""The remote backend: completions from an OpenAI-compatible server, such as vLLM.

The scheduler still decides who goes first. A pass here sends what there is room for and waits a
moment for answers, while the server does its own batching. So a place that comes free goes to a
click before a job.
"""

import asyncio
import logging
import threading
from collections.abc import Coroutine
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from seqgpt.backends.base import Backend, Capacity
from seqgpt.backends.remote_abilities import with_abilities
from seqgpt.backends.remote_api import MALFORMED, Api
from seqgpt.backends.remote_server import CONNECT_S, RemoteServer
from seqgpt.decoding.calls import Call, Completion
from seqgpt.errors import DeadlineError, InvalidInputError, LoadError, NotReadyError, SeqGPTError
from seqgpt.wording import messages

logger = logging.getLogger(__name__)

T = TypeVar("T")

_WAIT_S = 0.02
# A server that refuses this refuses everything.
_CONTROL = Call("Hello", 1, is_question=True)
# With its spaces it is no name on a hub either, so no server downloads anything for it.
_NOBODYS_NAME = "no such model"
_CHECK_EVERY_S = 2.0
# Calls beyond what a server runs at once wait in its queue, where no click can pass them.
# vLLM runs hundreds. Ollama runs one and does not say so, and a second keeps it from idling.
_CALLS_FOR_VLLM, _CALLS_FOR_OTHERS = 64, 2
_BATCH_TOKENS = 4096


@dataclass(frozen=True)
class ServedModel:
    name: str
    # vLLM also says which weights stand behind a served name.
    description: str
    # For a prompt and its answer together. None where the server does not say.
    context_tokens: int | None
    is_on_vllm: bool = False


class RemoteContext:
    held_tokens = 0

    def __init__(self) -> None:
        self.unsent: list[Call] = []
        self.sent: list[Future[Completion]] = []

    @property
    def pending_tokens(self) -> int:
        return 1 if self.unsent or not all(call.done() for call in self.sent) else 0

    @property
    def scores(self) -> list[Any]:
        return self.sent

    def ask(self, asks: list[Any]) -> None:
        self.unsent, self.sent = list(asks), []

    def close(self) -> None:
        for call in self.sent:
            call.cancel()  # closes the connection, at which vLLM drops the request


class RemoteBackend(Backend[RemoteContext]):
    name = "remote"
    precision = messages.AS_SERVED()

    def __init__(self, url: str, key: str | None, timeout_s: float) -> None:
        self.api = Api("")
        self._server = RemoteServer(url, key, timeout_s)
        self._timeout_s = timeout_s
        self._under_way: set[Future[Completion]] = set()
        self._loop = asyncio.new_event_loop()
        # The chosen model as the server listed it. None for a name that it takes but does not list.
        self._listed: ServedModel | None = None
        threading.Thread(target=self._run_loop, name="seqgpt-remote", daemon=True).start()
        self._watching = self._start(self._watch())

    @property
    def pause_notice(self) -> str:
        return self._server.pause_notice

    def choose_model(self, name: str | None) -> ServedModel:
        served = self._start(self._models()).result()
        names = ", ".join(served)[:300]
        if name is None and len(served) != 1:
            raise LoadError(messages.WHICH_REMOTE_MODEL(names=names))
        if name and served and name not in served and self._answers_to_any_name():
            raise LoadError(messages.NOT_ITS_MODEL(model=name, names=names))
        self.api = Api(name := name or next(iter(served)))
        self._listed = served.get(name)
        return self._listed or ServedModel(name, name, None)

    def find_capacity(self, served: ServedModel, max_running: int | None) -> None:
        calls = max_running or (_CALLS_FOR_VLLM if served.is_on_vllm else self._slots())
        self.capacity = Capacity(_BATCH_TOKENS, calls or _CALLS_FOR_OTHERS, held_tokens=1)

    def has_token(self, token: str) -> bool | None:
        """By the tokenizer's route of vLLM and llama.cpp. None on a server that has none."""
        body = {"model": self.api.model, "prompt": token, "content": token}
        asked = self._server.send("POST", "../tokenize", json=body | {"add_special_tokens": False})
        try:
            return len(self._start(asked).result().json()["tokens"]) == 1
        except (SeqGPTError, *MALFORMED):
            return None

    def find_abilities(self, prompt: str, *, is_chat: bool, reasoning_tokens: int) -> None:
        """`prompt` is a short one that the model answers in a few plain words."""

        def complete(api: Api, call: Call) -> Completion:
            return self._start(self._completion(api, call)).result()

        self.api = with_abilities(Api(self.api.model, is_chat), complete, prompt, reasoning_tokens)

    def open(self) -> RemoteContext:
        return RemoteContext()

    def run(self, work: list[tuple[RemoteContext, int]]) -> None:
        self._under_way = {call for call in self._under_way if not call.done()}
        for context, _ in work:
            while context.unsent and len(self._under_way) < self.capacity.max_running:
                context.sent.append(self._start(self._complete(context.unsent.pop(0))))
                self._under_way.add(context.sent[-1])
        if all(context.pending_tokens for context, _ in work):
            wait(self._under_way, _WAIT_S, FIRST_COMPLETED)

    def close(self) -> None:
        self._watching.cancel()
        self._start(self._server.close()).result()
        self._loop.call_soon_threadsafe(self._loop.stop)

    def _run_loop(self) -> None:
        with closing(self._loop):
            self._loop.run_forever()

    def _start(self, work: Coroutine[None, None, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def _answers_to_any_name(self) -> bool:
        """Others take only their own names, which need not be listed: Ollama adds `:latest`."""
        try:
            self._start(self._completion(Api(_NOBODYS_NAME), _CONTROL)).result()
        except SeqGPTError:
            return False
        return True

    def _slots(self) -> int | None:
        """How many calls llama.cpp runs at once. None on another server."""
        asked = self._server.send("GET", "../props", params={"model": self.api.model})
        try:
            return max(1, int(self._start(asked).result().json()["total_slots"]))
        except (SeqGPTError, *MALFORMED):
            return None

    async def _complete(self, call: Call) -> Completion:
        self._check_same_model()
        try:
            async with asyncio.timeout(self._timeout_s):
                try:
                    completion = await self._completion(self.api, call)
                except InvalidInputError:
                    await self._check_not_refusing_all()
                    raise
        except TimeoutError:
            raise DeadlineError(messages.DEADLINE(seconds=f"{self._timeout_s:g}")) from None
        self._check_same_model()  # a call may have waited out the swap, in a pause or a retry
        return completion

    def _check_same_model(self) -> None:
        """The worker refuses only new requests. This is for those that it had admitted."""
        if messages.REMOTE_CHANGED.matches(self.outage):
            raise NotReadyError(self.outage)

    async def _check_not_refusing_all(self) -> None:
        """Some servers also answer 400 for a model that they lack, or a setting they dislike."""
        try:
            await self._completion(self.api, _CONTROL)
        except InvalidInputError:
            raise self._server.down("it refuses every prompt") from None

    async def _completion(self, api: Api, call: Call) -> Completion:
        response = await self._server.send("POST", api.path, json=api.body(call))
        try:
            choice = response.json()["choices"][0]
            if (ending := choice["finish_reason"]) in ("abort", "error"):
                raise self._server.down(f"its answer ended with “{ending}”")
            return api.completion(choice)
        except MALFORMED:
            raise self._server.down("its answer is no completion") from None

    async def _models(self) -> dict[str, ServedModel]:
        response = await self._server.send("GET", "models", timeout=CONNECT_S)
        with suppress(*MALFORMED):
            return {entry["id"]: _served(entry) for entry in response.json()["data"]}
        raise self._server.down("it has no list of models at /v1/models")

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(_CHECK_EVERY_S)
            try:
                outage = self._change_in(await self._models())
            except SeqGPTError as error:
                outage = error.message
            if bool(outage) != bool(self.outage):
                logger.warning(
                    "%s", outage or f"The engine at {self._server.address} serves again."
                )
            self.outage = outage

    def _change_in(self, served: dict[str, ServedModel]) -> str:
        """llama.cpp answers to any name, so another model's answers would pass for this one's."""
        if not (chosen := self._listed):
            return ""
        if chosen.name in served and served[chosen.name].description == chosen.description:
            return ""
        return messages.REMOTE_CHANGED(address=self._server.address, model=chosen.name)


def _served(entry: dict[str, Any]) -> ServedModel:
    """The size is under vLLM's key or llama.cpp's."""
    size = entry.get("max_model_len") or (entry.get("meta") or {}).get("n_ctx")
    description = f"{entry['id']} {entry.get('root') or ''}"
    context_tokens = size if isinstance(size, int) else None
    return ServedModel(entry["id"], description, context_tokens, entry.get("owned_by") == "vllm")
