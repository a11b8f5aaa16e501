"""The one queue: admits requests, tokenizes them beside the model, and runs the scheduler."""

import logging
import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from itertools import chain, takewhile
from typing import Any

from seqgpt.backends.base import Backend, Capacity
from seqgpt.codebook.questions import Choice, Question
from seqgpt.engine.cache import AnswerCache
from seqgpt.engine.failures import as_reportable, cause_of
from seqgpt.engine.pending import Caller, Pending, Served
from seqgpt.engine.probes import tiny_probe, usual_probe
from seqgpt.engine.request import Request, check_text, new_request_id
from seqgpt.engine.scheduler import Scheduler
from seqgpt.engine.status import Baseline, EncoderState, Load, ModelInfo
from seqgpt.engine.turns import Turns, check_room
from seqgpt.errors import BreakdownError, InvalidInputError, LoadError, NotReadyError
from seqgpt.system.thread_clock import ThreadClock
from seqgpt.tasks.plan import Plan
from seqgpt.tasks.planner import Planner
from seqgpt.wording import messages

logger = logging.getLogger(__name__)

# A request up to this size is tokenized at once, and not behind long ones.
_SHORT_CHARS = 20_000


class Engine:
    def __init__(
        self,
        info: ModelInfo,
        planner: Planner,
        backend: Backend[Any],
        capacity: Capacity,
        *,
        max_queue: int,
        cache_entries: int,
    ) -> None:
        self.info = info
        self.backend = backend
        self.baseline: Baseline | None = None
        # Gets the cause once the model cannot answer again. Only a new process helps then.
        self.breakdown: Future[str] = Future()
        self._max_queue = max_queue
        self._cache = AnswerCache(cache_entries)
        self._scheduler = Scheduler(backend, capacity)
        self._planner = planner
        self._lock = threading.Lock()
        self._pendings: set[Pending] = set()
        self._is_closed = False
        self._progress_s = time.monotonic()
        self._model_clock: ThreadClock | None = None
        self._planned: queue.SimpleQueue[Pending | None] = queue.SimpleQueue()
        # The last is for requests that may wait for the encoder to download.
        self._short, self._long, self._patient = (
            Turns(f"seqgpt-tokenize-{name}") for name in ("short", "long", "encoder")
        )
        self._thread = threading.Thread(target=self._serve, name="seqgpt-model", daemon=True)
        self._thread.start()

    @property
    def outage(self) -> str:
        """Why no request can be answered just now. Empty when they can."""
        return self.backend.outage

    @property
    def encoder(self) -> EncoderState | None:
        """None with `--encoder none`."""
        encoder = self._planner.encoder
        if not encoder.is_wanted:
            return None
        state = encoder.state
        return EncoderState(state, encoder.failure if state == "failed" else "")

    def submit(self, request: Request, request_id: str | None = None) -> Future[Served]:
        """Admit a request or refuse it at once. Cancel the future and its work stops."""
        caller = Caller(request_id or new_request_id())
        with self._lock:
            if self._is_closed:
                raise NotReadyError(messages.CLOSED())
            if self.breakdown.done():
                raise self._breakdown_error()
            live = [pending for pending in self._pendings if not pending.is_abandoned]
            if request.use_cache and (
                same := next((t for t in live if t.request == request), None)
            ):
                same.callers.append(caller)
                return caller.future
            # Each origin has the whole bound, so clicks shut out neither jobs nor probes.
            holders = (own.request.caller for own in live if own.request.origin == request.origin)
            check_room(holders, request.caller, self._max_queue)
            pending = Pending(request, self.info.name, self._cache)
            pending.callers.append(caller)
            self._pendings.add(pending)
            questions = request.codebook.questions
            may_wait = any(self._planner.may_load_encoder(q, request.texts) for q in questions)
            turns = self._short if request.chars * len(questions) <= _SHORT_CHARS else self._long
            (self._patient if may_wait else turns).add(request.caller, self._tokenize(pending))
        return caller.future

    def load(self) -> Load:
        with self._lock:
            pendings = list(self._pendings)
        progress_s = max(self._progress_s, self.backend.stepped_s)
        stalled_s = busy_s = 0.0
        if self._scheduler.has_work and self._model_clock:
            busy_s = max(0.0, self._model_clock.last_busy_s() - progress_s)
            stalled_s = time.monotonic() - progress_s
        running = sum(pending.has_started for pending in pendings)
        return Load(
            waiting=len(pendings) - running,
            running=running,
            jobs=sum(pending.request.origin == "job" for pending in pendings),
            stalled_s=stalled_s,
            busy_s=busy_s,
            batch_tokens=self._scheduler.batch_tokens,
            passes=self._scheduler.passes,
            pass_parts=self._scheduler.pass_parts,
            pass_tokens=self._scheduler.pass_tokens,
            out_of_memory=self._scheduler.out_of_memory,
            gpu_bytes=self.backend.gpu_bytes(),
        )

    def has_started(self, request_id: str) -> bool:
        """Whether the model has begun on this request, and not yet finished."""
        with self._lock:
            started = (pending for pending in self._pendings if pending.has_started)
            return any(caller.id == request_id for pending in started for caller in pending.callers)

    def warm_up(self) -> None:
        """Time each probe once, as the baseline. The self-test has had the slow first passes."""

        def total_ms(request: Request) -> float:
            return self.submit(request).result().reply.timing_ms.total

        self.baseline = Baseline(
            usual_ms=total_ms(usual_probe(self.info)), tiny_ms=total_ms(tiny_probe(self.info))
        )

    def close(self) -> None:
        """Stop after the current pass. Whoever still waits gets an error."""
        with self._lock:
            if self._is_closed:
                return
            self._is_closed = True
        for turns in (self._short, self._long, self._patient):
            turns.close()
        self._planned.put(None)
        self._thread.join()
        for pending in list(self._pendings):
            pending.fail(NotReadyError(messages.CLOSED()))
            self._release(pending)
        self.backend.close()

    def _tokenize(self, pending: Pending) -> Iterator[None]:
        """It gives way between texts."""
        questions = pending.request.codebook.questions
        steps, is_done = (step for own in questions for step in self._plan(pending, own)), False
        while not is_done:
            started_s = time.perf_counter()
            with self.backend.stage("tokenize"):
                try:
                    if is_done := bool(next(steps, True)):
                        pending.share_texts()
                except Exception as error:
                    pending.fail(as_reportable(error))
                    is_done = True
            pending.tokenize_s += time.perf_counter() - started_s
            if not is_done:
                yield
        if pending.is_finished:
            self._release(pending)
        else:
            self._planned.put(pending)

    def _plan(self, pending: Pending, question: Question) -> Iterator[None]:
        fresh = []
        for text in dict.fromkeys(pending.request.texts):
            try:
                check_text(text)
                fresh += [] if pending.take_from_cache((question, text)) else [text]
            except InvalidInputError as error:
                pending.fail_one((question, text), error)
        if not fresh or pending.is_abandoned:
            return
        plan = self._prepare(pending, question, fresh)
        for text in takewhile(lambda _: not pending.is_abandoned, fresh):
            try:
                pending.add_plan((question, text), plan(text))
            except Exception as error:
                pending.fail_one((question, text), as_reportable(error))
            yield

    def _prepare(
        self, pending: Pending, question: Question, texts: Sequence[str]
    ) -> Callable[[str], Plan]:
        try:
            return self._planner.prepare(question, texts)
        except LoadError as loss:
            # A job's answers are stored for good, so it waits for the encoder.
            if pending.request.origin == "job" or not isinstance(question, Choice):
                raise
            # Nor may such an answer be given again once the encoder is back.
            pending.request = replace(pending.request, use_cache=False)
            return self._planner.prepare_despite(loss, question, texts)

    def _serve(self) -> None:
        self._model_clock = ThreadClock()
        try:
            self._run_passes()
        except Exception as error:
            logger.exception("The model broke down")
            self.breakdown.set_result(cause_of(error))
            # Also those that are still being tokenized, until the engine is closed.
            for pending in chain(self._scheduler.remove_all(), iter(self._planned.get, None)):
                pending.fail(self._breakdown_error())
                self._release(pending)

    def _breakdown_error(self) -> BreakdownError:
        return BreakdownError(messages.BROKE_DOWN(cause=self.breakdown.result()))

    def _run_passes(self) -> None:
        while True:
            while not self._scheduler.has_work or not self._planned.empty():
                if (pending := self._planned.get()) is None:
                    return
                self._note_progress()
                self._scheduler.add(pending)
            for pending in self._scheduler.step():
                self._release(pending)
            self._note_progress()

    def _release(self, pending: Pending) -> None:
        with self._lock:
            self._pendings.discard(pending)
        pending.discard()
        pending.answer_callers()

    def _note_progress(self) -> None:
        self._progress_s = time.monotonic()
