"""The one queue: admits requests, tokenizes them beside the model, and runs the scheduler."""

import queue
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import takewhile
from typing import Any

from seqgpt import messages
from seqgpt.backends.base import Backend, Capacity
from seqgpt.errors import InvalidInputError, NotReadyError, QueueFullError
from seqgpt.options import ModelInfo, Options
from seqgpt.planner import Planner
from seqgpt.probes import tiny_probe, usual_probe
from seqgpt.requests import Request, check_text, new_request_id
from seqgpt.result_cache import ResultCache
from seqgpt.scheduler import Scheduler, as_reportable
from seqgpt.stats import Baseline, Load
from seqgpt.ticket import Caller, Served, Ticket

# More than one, so that a click is not tokenized behind a very long text.
_TOKENIZER_THREADS = 3


class Engine:
    def __init__(
        self, info: ModelInfo, planner: Planner, backend: Backend[Any], options: Options
    ) -> None:
        self.info = info
        self.backend = backend
        self.baseline: Baseline | None = None
        self._max_queue = options.max_queue
        self._cache = ResultCache(options.cache_entries)
        capacity = Capacity(
            batch_tokens=options.batch_tokens or backend.capacity.batch_tokens,
            max_running=options.max_running or backend.capacity.max_running,
            held_tokens=max(options.batch_tokens or 0, backend.capacity.held_tokens),
        )
        self._scheduler = Scheduler(backend, capacity)
        self._planner = planner
        self._lock = threading.Lock()
        self._tickets: set[Ticket] = set()
        self._is_closed = False
        self._progress_s = time.monotonic()
        self._planned: queue.SimpleQueue[Ticket | None] = queue.SimpleQueue()
        self._tokenizers = ThreadPoolExecutor(_TOKENIZER_THREADS, "seqgpt-tokenize")
        # For requests that may wait for the encoder to download, so that no others wait too.
        self._patient = ThreadPoolExecutor(1, "seqgpt-encoder")
        self._thread = threading.Thread(target=self._serve, name="seqgpt-model", daemon=True)
        self._thread.start()

    @property
    def outage(self) -> str:
        """Why no request can be answered just now. Empty when they can."""
        return self.backend.outage

    def submit(self, request: Request, request_id: str | None = None) -> Future[Served]:
        """Admit a request or refuse it at once. Cancel the future and its work stops."""
        caller = Caller(request_id or new_request_id())
        with self._lock:
            if self._is_closed:
                raise NotReadyError(messages.CLOSED())
            live = [ticket for ticket in self._tickets if not ticket.is_abandoned]
            if request.use_cache and (
                same := next((t for t in live if t.request == request), None)
            ):
                same.callers.append(caller)
                return caller.future
            # Each origin has the whole bound, so clicks shut out neither jobs nor probes.
            count = sum(ticket.request.origin == request.origin for ticket in live)
            if count >= self._max_queue:
                raise QueueFullError(messages.QUEUE_FULL(count=count))
            remember = partial(self._cache.put, request.task) if request.use_cache else _forget
            ticket = Ticket(request, self.info.name, remember)
            ticket.callers.append(caller)
            self._tickets.add(ticket)
            may_wait = self._planner.may_load_encoder(request)
            (self._patient if may_wait else self._tokenizers).submit(self._tokenize, ticket)
        return caller.future

    def load(self) -> Load:
        with self._lock:
            tickets = list(self._tickets)
        progress_s = max(self._progress_s, self.backend.stepped_s)
        running = sum(ticket.has_started for ticket in tickets)
        return Load(
            waiting=len(tickets) - running,
            running=running,
            jobs=sum(ticket.request.origin == "job" for ticket in tickets),
            stalled_s=time.monotonic() - progress_s if self._scheduler.has_work else 0.0,
            batch_tokens=self._scheduler.batch_tokens,
            passes=self._scheduler.passes,
            pass_parts=self._scheduler.pass_parts,
            pass_tokens=self._scheduler.pass_tokens,
            out_of_memory=self._scheduler.out_of_memory,
        )

    def warm_up(self) -> None:
        """Run the probes until their memory is mapped, and keep their times as the baseline."""

        def total_ms(request: Request) -> float:
            return self.submit(request).result().reply.timing_ms.total

        rounds = range(1 if self.info.decoding == "reference" else 3)
        self.baseline = Baseline(
            usual_ms=min(total_ms(usual_probe(self.info)) for _ in rounds),
            tiny_ms=min(total_ms(tiny_probe(self.info)) for _ in rounds),
        )

    def close(self) -> None:
        """Stop after the current pass. Whoever still waits gets an error."""
        with self._lock:
            if self._is_closed:
                return
            self._is_closed = True
        for pool in (self._tokenizers, self._patient):
            pool.shutdown(cancel_futures=True)
        self._planned.put(None)
        self._thread.join()
        for ticket in list(self._tickets):
            ticket.fail(NotReadyError(messages.CLOSED()))
            self._release(ticket)
        self.backend.close()

    def _tokenize(self, ticket: Ticket) -> None:
        started_s = time.perf_counter()
        with self.backend.stage("tokenize"):
            try:
                self._plan(ticket)
            except Exception as error:
                ticket.fail(as_reportable(error))
        ticket.tokenize_s = time.perf_counter() - started_s
        if ticket.is_finished:
            self._release(ticket)
        else:
            self._planned.put(ticket)

    def _plan(self, ticket: Ticket) -> None:
        request, fresh = ticket.request, []
        for text in dict.fromkeys(request.texts):
            try:
                check_text(text)
            except InvalidInputError as error:
                ticket.fail_text(text, error)
                continue
            if request.use_cache and (result := self._cache.get(request.task, text)):
                ticket.add_cached(text, result)
            else:
                fresh.append(text)
        if not fresh or ticket.is_abandoned:
            return
        plan = self._planner.prepare(request.task, fresh)
        for text in takewhile(lambda _: not ticket.is_abandoned, fresh):
            try:
                ticket.add_plan(text, plan(text))
            except Exception as error:
                ticket.fail_text(text, as_reportable(error))

    def _serve(self) -> None:
        while True:
            while not self._scheduler.has_work or not self._planned.empty():
                if (ticket := self._planned.get()) is None:
                    return
                self._note_progress()
                self._scheduler.add(ticket)
            for ticket in self._scheduler.step():
                self._release(ticket)
            self._note_progress()

    def _release(self, ticket: Ticket) -> None:
        with self._lock:
            self._tickets.discard(ticket)
        ticket.discard()
        ticket.answer_callers()

    def _note_progress(self) -> None:
        self._progress_s = time.monotonic()


def _forget(*_: object) -> None:
    """Probes and benchmarks leave nothing in the cache."""
