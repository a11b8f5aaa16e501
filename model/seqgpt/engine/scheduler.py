"""Continuous batching: which requests share the next pass. Holds no tensors.

Requests wait in three lanes: short clicks, long clicks, and file jobs. A pass serves one lane, so
a click never pays for a job's tokens, and it is short, so a click never waits long for its turn.
"""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from seqgpt.backends.base import Backend, Capacity, OutOfMemoryError
from seqgpt.codebook.questions import Generate
from seqgpt.decoding.steps import Ask
from seqgpt.engine.failures import as_reportable, cause_of, is_accelerator_error
from seqgpt.engine.pending import Pending, Run
from seqgpt.errors import ModelFailedError, SeqGPTError
from seqgpt.wording import messages

logger = logging.getLogger(__name__)

_SHORT, _LONG, _JOB = range(3)
_SHORT_CLICK_PASSES = 4
# A lane that was passed over this often gets the next pass. It is more than the passes of a usual
# extraction, so that one click meets a job only once.
_MAX_SKIPS = 12
# After running out of memory, this many good passes double the batch again.
_RECOVERY_PASSES = 200
# Any model can score this, and no user's text is in it.
_CONTROL_ASK = Ask(prompt=(0,) * 8, answer=(), candidates=(0,))

Work = list[tuple[Run, int]]


class Scheduler:
    def __init__(self, backend: Backend[Any], capacity: Capacity) -> None:
        self.batch_tokens = capacity.batch_tokens
        self.passes = self.pass_parts = self.pass_tokens = self.out_of_memory = 0
        self._backend = backend
        self._capacity = capacity
        self._lanes: list[list[Pending]] = [[], [], []]
        self._skips = [0, 0, 0]
        self._recover_at = 0

    @property
    def has_work(self) -> bool:
        return any(self._lanes)

    def add(self, pending: Pending) -> None:
        is_short = pending.prompt_tokens <= _SHORT_CLICK_PASSES * self._capacity.batch_tokens
        # A free prompt may write for hundreds of passes, however short it is.
        is_short &= not pending.request.codebook.of_kind(Generate)
        lane = _JOB if pending.request.origin == "job" else _SHORT if is_short else _LONG
        self._lanes[lane].append(pending)

    def step(self) -> list[Pending]:
        """Choose, run, record. Returns the requests that have left the queue.

        It raises only when the model cannot be used again.
        """
        left = self._remove_finished()
        if left or not self.has_work:  # answer those first: a pass would delay them
            return left
        lane = self._next_lane()
        if work := self._choose(self._lanes[lane]):
            self._run(work)
            self._record(work)
        self._take_turns(lane)
        return self._remove_finished()

    def remove_all(self) -> list[Pending]:
        left = [pending for pendings in self._lanes for pending in pendings]
        self._lanes = [[], [], []]
        return left

    def _take_turns(self, lane: int) -> None:
        """The first caller goes last. Their long requests take turns, and short ones keep order."""
        pendings = self._lanes[lane]
        caller = pendings[0].request.caller
        if lane != _SHORT:
            pendings.append(pendings.pop(0))
        pendings.sort(key=lambda pending: pending.request.caller == caller)

    def _next_lane(self) -> int:
        busy = [lane for lane, pendings in enumerate(self._lanes) if pendings]
        chosen = next((lane for lane in busy if self._skips[lane] >= _MAX_SKIPS), busy[0])
        self._skips = [
            skips + 1 if lane in busy and lane != chosen else 0
            for lane, skips in enumerate(self._skips)
        ]
        return chosen

    def _choose(self, pendings: list[Pending]) -> Work:
        """Fill the budget from whatever waits, with no timer. Parts under way go first."""
        work: Work = []
        budget = self.batch_tokens
        for run in self._candidates(pendings):
            if run.context is None:  # a plain function has a pass to itself
                if not work:
                    return [(run, 0)]
                break
            work.append((run, min(budget, run.context.pending_tokens)))
            budget -= work[-1][1]
            if not budget:
                break
        return work

    def _candidates(self, pendings: list[Pending]) -> Iterator[Run]:
        running = [run for pending in pendings for run in pending.running]
        yield from running
        count = len(running)
        held = sum(run.context.held_tokens for run in running if run.context)
        busy = {run.pending.request.caller for run in running}
        for pending in pendings:
            while pending.waiting:
                # Neither one large part nor one caller may shut the lane.
                room = 1 if pending.request.caller in busy else 2
                is_crowded = count > 1 and held >= room * self._capacity.held_tokens
                if is_crowded or count >= room * self._capacity.max_running:
                    break
                run = self._start(pending)
                if run in pending.running:
                    busy.add(pending.request.caller)
                    count += 1
                    held += run.context.held_tokens if run.context else 0
                    yield run

    def _start(self, pending: Pending) -> Run:
        run = pending.waiting.popleft()
        pending.running.append(run)
        pending.has_started = True
        if not callable(run.part):
            run.context = self._backend.open()
            self._advance(run, is_first=True)
        return run

    def _run(self, work: Work, *, is_second_try: bool = False) -> None:
        # A part may have gone with a sibling that failed.
        if not (work := [(run, tokens) for run, tokens in work if run in run.pending.running]):
            return
        first, first_tokens = work[0]
        try:
            self._pass(work)
        except OutOfMemoryError:
            self.out_of_memory += 1
            if len(work) == 1 and first_tokens <= 1:
                first.pending.fail_run(first, ModelFailedError(messages.OUT_OF_MEMORY()))
                return
            self.batch_tokens = max(1, sum(tokens for _, tokens in work) // 2)
            self._recover_at = self.passes + _RECOVERY_PASSES
            logger.warning("Out of memory; the batch is now %d tokens", self.batch_tokens)
        except Exception as error:
            if is_accelerator_error(error):
                raise
            if callable(first.part) or isinstance(error, SeqGPTError):
                failure = as_reportable(error)
                for run, _ in work:
                    run.pending.fail_run(run, failure)
                return
            is_working = self._run_control()
            if not is_second_try:
                for item in work:  # find the one at fault, and spare its neighbours
                    self._run([item], is_second_try=True)
            elif is_working:
                first.pending.blame(first, as_reportable(error), cause_of(error))
            else:
                first.pending.fail(as_reportable(error))

    def _run_control(self) -> bool:
        """A pass that must work. False when it lacks memory. Any other failure is raised."""
        context = self._backend.open()
        try:
            context.ask([_CONTROL_ASK])
            self._backend.run([(context, context.pending_tokens)])
        except OutOfMemoryError:
            return False
        finally:
            context.close()
        return True

    def _pass(self, work: Work) -> None:
        started_s = time.perf_counter()
        first = work[0][0]
        with self._backend.stage("generate"):
            if callable(first.part):
                first.pending.complete(first, first.part())
            else:
                self._backend.run([(run.context, tokens) for run, tokens in work])
        elapsed_s = time.perf_counter() - started_s
        for pending in {run.pending for run, _ in work}:
            pending.generate_s += elapsed_s
        self.passes += 1
        self.pass_parts += len(work)
        self.pass_tokens += sum(tokens for _, tokens in work)
        if self.passes >= self._recover_at and self.batch_tokens < self._capacity.batch_tokens:
            self.batch_tokens = min(self._capacity.batch_tokens, 2 * self.batch_tokens)
            self._recover_at = self.passes + _RECOVERY_PASSES

    def _record(self, work: Work) -> None:
        for run, _ in work:
            if run in run.pending.running and run.context and not run.context.pending_tokens:
                self._advance(run, is_first=False)

    def _advance(self, run: Run, *, is_first: bool) -> None:
        """Give a task its scores, and take its next asks or its answer."""
        part, context = run.part, run.context
        if callable(part) or context is None:
            return
        with self._decoding(run):
            try:
                context.ask(next(part) if is_first else part.send(context.scores))
            except StopIteration as stop:
                run.pending.complete(run, stop.value)

    @contextmanager
    def _decoding(self, run: Run) -> Iterator[None]:
        started_s = time.perf_counter()
        try:
            with self._backend.stage("decode"):
                yield
        except Exception as error:
            if is_accelerator_error(error):
                raise
            # Scores that are not finite come from the precision or the device, not from a text.
            if isinstance(error, SeqGPTError | FloatingPointError):
                run.pending.fail_run(run, as_reportable(error))
            else:
                run.pending.blame(run, as_reportable(error), cause_of(error))
        run.pending.decode_s += time.perf_counter() - started_s

    def _remove_finished(self) -> list[Pending]:
        left = []
        for pendings in self._lanes:
            for pending in [t for t in pendings if t.is_abandoned or t.is_finished]:
                pendings.remove(pending)
                left.append(pending)
        return left
