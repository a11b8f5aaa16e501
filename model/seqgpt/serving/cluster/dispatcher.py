"""The one queue in front of the replicas: bounds it, and cuts a list so that all get a batch."""

import asyncio
import math
import time
from collections import Counter, defaultdict, deque
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from dataclasses import replace

from seqgpt.codebook.answers import Answer
from seqgpt.engine.pending import Served
from seqgpt.engine.request import Origin, Reply, Request, Timing
from seqgpt.engine.turns import check_room

# With a second batch in hand, a replica does not idle while its answer to the first one travels.
BATCHES_A_REPLICA = 2
# Sending a batch costs this process about 5 ms, so none should be much shorter than this.
_LEAST_BATCH_MS = 200


class Dispatcher:
    """A batch keeps its request's origin, so each replica's own lanes put clicks before jobs."""

    def __init__(
        self, ask: Callable[[Request], Awaitable[Served]], model: str, replicas: int, max_queue: int
    ) -> None:
        self._callers: dict[Origin, list[str]] = defaultdict(list)
        self._ask = ask
        self._model = model
        self._senders = BATCHES_A_REPLICA * replicas
        self._max_queue = max_queue

    @property
    def held(self) -> Counter[Origin]:
        return Counter({origin: len(own) for origin, own in list(self._callers.items())})

    def submit(self, request: Request, request_id: str) -> Future[Served]:
        """Like `Engine.submit`, but only from inside an event loop."""
        check_room(callers := self._callers[request.origin], request.caller, self._max_queue)
        callers.append(request.caller)
        future = asyncio.run_coroutine_threadsafe(
            self._answer(request, request_id), asyncio.get_running_loop()
        )
        future.add_done_callback(lambda _: callers.remove(request.caller))
        return future

    async def _answer(self, request: Request, request_id: str) -> Served:
        started_s = time.perf_counter()
        waiting = deque(dict.fromkeys(request.texts))
        results: dict[str, dict[str, Answer]] = {}
        batches: list[Served] = []

        async def send() -> None:
            least = 1
            while waiting:
                # Ever smaller, so that fast and slow replicas finish together.
                size = max(least, math.ceil(len(waiting) / (2 * self._senders)))
                texts = tuple(waiting.popleft() for _ in range(min(size, len(waiting))))
                batches.append(served := await self._ask(replace(request, texts=texts)))
                results.update(zip(texts, served.reply.results, strict=True))
                least = int(len(texts) * _LEAST_BATCH_MS / max(1.0, served.reply.timing_ms.total))

        senders = [asyncio.create_task(send()) for _ in range(min(self._senders, len(waiting)))]
        try:
            await asyncio.gather(*senders)
        finally:
            for sender in senders:
                sender.cancel()
        replies = [batch.reply for batch in batches]
        timing = _share_out((time.perf_counter() - started_s) * 1000, replies)
        reply = Reply.of(request_id, self._model, [results[text] for text in request.texts], timing)
        return Served(reply, sum(batch.prompt_tokens for batch in batches))


def _share_out(total_ms: float, replies: Sequence[Reply]) -> Timing:
    """Batches overlap in time, so their stages are scaled until they add up to the total."""
    timings = [reply.timing_ms for reply in replies]
    scale = total_ms / max(total_ms, sum(timing.total for timing in timings))
    working_ms = [
        scale * sum(getattr(timing, stage) for timing in timings)
        for stage in ("tokenize", "generate", "decode")
    ]
    return Timing.of(total_ms, *working_ms)
