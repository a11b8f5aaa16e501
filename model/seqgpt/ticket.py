"""One request on its way through the engine: its unfinished parts, its results and its clock."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from seqgpt import messages
from seqgpt.backends.base import Context
from seqgpt.errors import NotReadyError, SeqGPTError
from seqgpt.requests import Request
from seqgpt.results import RESULT_TYPES, Reply, Result, Timing
from seqgpt.tasks.steps import Part, Plan


@dataclass(frozen=True)
class Served:
    """A reply, with the sizes that diagnostics wants to know."""

    reply: Reply
    prompt_tokens: int


@dataclass(frozen=True)
class Caller:
    id: str
    future: Future[Served] = field(default_factory=Future)
    arrived_s: float = field(default_factory=time.perf_counter)


@dataclass(eq=False)
class Run:
    """One part of one text. It has a context from the moment that it starts."""

    ticket: "Ticket"
    text: str
    number: int
    part: Part
    context: Context | None = None


class Ticket:
    """Identical requests that overlap in time share a ticket, so it can have several callers."""

    def __init__(
        self, request: Request, model: str, on_result: Callable[[str, Result], None]
    ) -> None:
        self.request = request
        self.callers: list[Caller] = []
        self.waiting: deque[Run] = deque()
        self.running: list[Run] = []
        self.has_started = False
        self.prompt_tokens = 0
        self.tokenize_s = self.generate_s = self.decode_s = 0.0
        self._model = model
        self._on_result = on_result
        self._plans: dict[str, Plan] = {}
        self._outputs: dict[str, dict[int, Any]] = {}
        self._results: dict[str, Result] = {}
        self._error: SeqGPTError | None = None

    @property
    def is_abandoned(self) -> bool:
        return all(caller.future.cancelled() for caller in self.callers)

    @property
    def is_finished(self) -> bool:
        return not self.waiting and not self.running

    def add_plan(self, text: str, plan: Plan) -> None:
        self._plans[text], self._outputs[text] = plan, {}
        self.prompt_tokens += plan.prompt_tokens
        self.waiting += [Run(self, text, number, part) for number, part in enumerate(plan.parts)]
        self._merge_if_complete(text)

    def add_cached(self, text: str, result: Result) -> None:
        self._results[text] = replace(result, cached=True)

    def complete(self, run: Run, output: Any) -> None:
        self._drop(lambda other: other is run)
        self._outputs[run.text][run.number] = output
        self._merge_if_complete(run.text)

    def fail_text(self, text: str, error: SeqGPTError) -> None:
        """In a list the other texts go on, unless the fault is not this text's."""
        if not self.request.is_list or isinstance(error, NotReadyError):
            self.fail(error)
            return
        self._drop(lambda run: run.text == text)
        self.waiting = deque(run for run in self.waiting if run.text != text)
        empty = RESULT_TYPES[self.request.task.kind]
        self._results[text] = empty(model=self._model, warnings=[str(error)], answered=False)

    def fail(self, error: SeqGPTError) -> None:
        self._error = error
        self.discard()

    def discard(self) -> None:
        self._drop(lambda _: True)
        self.waiting.clear()

    def answer_callers(self) -> None:
        if not self._error and len(self._results) < len(set(self.request.texts)):
            # Only a caller who joined in the instant that the others left can meet this.
            self._error = NotReadyError(messages.WITHDRAWN())
        for rank, caller in enumerate(self.callers):
            with suppress(InvalidStateError):  # the caller left a moment ago
                if self._error:
                    caller.future.set_exception(self._error)
                elif not caller.future.cancelled():
                    caller.future.set_result(self._served(caller, is_shared=rank > 0))

    def _merge_if_complete(self, text: str) -> None:
        plan, outputs = self._plans[text], self._outputs[text]
        if len(outputs) == len(plan.parts):
            result = plan.merge([outputs[number] for number in sorted(outputs)])
            self._results[text] = result = replace(result, model=result.model or self._model)
            self._on_result(text, result)

    def _served(self, caller: Caller, *, is_shared: bool) -> Served:
        results = [self._results[text] for text in self.request.texts]
        working_s = [self.tokenize_s, self.generate_s, self.decode_s]
        if is_shared:  # this caller only waited for another's work
            results = [replace(result, cached=result.answered) for result in results]
            working_s = [0.0, 0.0, 0.0]
        total_s = time.perf_counter() - caller.arrived_s
        timing = Timing.of(*(seconds * 1000 for seconds in (total_s, *working_s)))
        return Served(Reply.of(caller.id, self._model, results, timing), self.prompt_tokens)

    def _drop(self, is_dropped: Callable[[Run], bool]) -> None:
        for run in self.running:
            if run.context and is_dropped(run):
                run.context.close()
        self.running = [run for run in self.running if not is_dropped(run)]
