"""One request on its way through the engine: its unfinished parts, its answers and its clock."""

import time
from collections import defaultdict, deque
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from seqgpt.backends.base import Context
from seqgpt.codebook.answers import Answer
from seqgpt.codebook.questions import Choice, Question, Records, Values
from seqgpt.decoding.steps import Part, together
from seqgpt.engine.cache import AnswerCache
from seqgpt.engine.request import Reply, Request, Timing
from seqgpt.errors import InvalidInputError, NotReadyError, SeqGPTError
from seqgpt.tasks.plan import Plan
from seqgpt.wording import messages

# One answer that is due.
Due = tuple[Question, str]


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
    """One part of one answer, or of several about one text. It has a context once it starts."""

    pending: "Pending"
    dues: list[Due]
    number: int
    part: Part
    context: Context | None = None


class Pending:
    """A visitor's identical requests that overlap in time share one, each as a caller."""

    def __init__(self, request: Request, model: str, cache: AnswerCache) -> None:
        self.request = request
        self.callers: list[Caller] = []
        self.waiting: deque[Run] = deque()
        self.running: list[Run] = []
        self.has_started = False
        self.prompt_tokens = 0
        self.tokenize_s = self.generate_s = self.decode_s = 0.0
        self._model = model
        self._cache = cache
        self._plans: dict[Due, Plan] = {}
        self._outputs: dict[Due, dict[int, Any]] = {}
        self._answers: dict[Due, Answer] = {}
        self._error: SeqGPTError | None = None
        # What a text was blamed for. It is the request's failure unless another answer is computed.
        self._blamed_for: SeqGPTError | None = None
        self._has_computed = False

    @property
    def is_abandoned(self) -> bool:
        return all(caller.future.cancelled() for caller in self.callers)

    @property
    def is_finished(self) -> bool:
        return bool(self._error) or not (self.waiting or self.running)

    def add_plan(self, due: Due, plan: Plan) -> None:
        if self.request.only_checks:
            self._answers[due] = due[0].answer_type(model=self._model)
            return
        self._plans[due], self._outputs[due] = plan, {}
        self.prompt_tokens += plan.prompt_tokens
        self.waiting += [Run(self, [due], number, part) for number, part in enumerate(plan.parts)]
        self._merge_if_complete(due)

    def take_from_cache(self, due: Due) -> bool:
        if self.request.use_cache and (answer := self._cache.get(self.request.visitor, *due)):
            self._answers[due] = replace(answer, cached=True)
        return due in self._answers

    def complete(self, run: Run, output: Any) -> None:
        self._drop(lambda other: other is run)
        for due, own in zip(run.dues, output if run.dues[1:] else [output], strict=True):
            self._outputs[due][run.number] = own
            self._merge_if_complete(due)

    def share_texts(self) -> None:
        """Put the questions about one window of one text in one context, to share its tokens."""
        alike: dict[object, list[Run]] = defaultdict(list)
        for run in self.waiting:
            ((question, text),) = run.dues
            can_share = isinstance(question, Choice | Values | Records) and not callable(run.part)
            alike[(text, run.number) if can_share else run].append(run)
        self.waiting.clear()
        for first, *others in alike.values():
            if others:
                parts: list[Any] = [run.part for run in (first, *others)]
                first.dues, first.part = [run.dues[0] for run in (first, *others)], together(parts)
            self.waiting.append(first)

    def fail_run(self, run: Run, error: SeqGPTError) -> None:
        for due in run.dues:
            self.fail_one(due, error)

    def fail_one(self, due: Due, error: SeqGPTError) -> None:
        """In a list the other texts go on, but only if the fault is known to be this text's."""
        if self.request.is_list and isinstance(error, InvalidInputError):
            self._leave_unanswered(due, error.message)
        else:
            self.fail(error)

    def blame(self, run: Run, error: SeqGPTError, cause: str) -> None:
        """This part has failed although the model works.

        A job's answers are stored for good, so its runner asks for more proof than that.
        """
        if not self.request.is_list or self.request.origin == "job":
            self.fail(error)
            return
        self._blamed_for = error
        for due in run.dues:
            self._leave_unanswered(due, messages.FAILED_ON_TEXT(cause=cause))

    def fail(self, error: SeqGPTError) -> None:
        self._error = error
        self.discard()

    def discard(self) -> None:
        self._drop(lambda _: True)
        self.waiting.clear()

    def answer_callers(self) -> None:
        count = len(set(self.request.texts)) * len(self.request.codebook.questions)
        if not self._error and not self._has_computed:
            self._error = self._blamed_for
        if not self._error and len(self._answers) < count:
            # Only a caller who joined in the instant that the others left can meet this.
            self._error = NotReadyError(messages.WITHDRAWN())
        for rank, caller in enumerate(own for own in self.callers if not own.future.cancelled()):
            with suppress(InvalidStateError):  # the caller left a moment ago
                if self._error:
                    caller.future.set_exception(self._error)
                else:
                    caller.future.set_result(self._served(caller, is_shared=rank > 0))

    def _leave_unanswered(self, due: Due, why: str) -> None:
        lost = [run for run in (*self.running, *self.waiting) if due in run.dues]
        self._drop(lambda run: due in run.dues)
        self.waiting = deque(run for run in self.waiting if due not in run.dues)
        self._answers[due] = due[0].unanswered(why, self._model)
        for other in {own for run in lost for own in run.dues} - {due}:
            self._leave_unanswered(other, why)

    def _merge_if_complete(self, due: Due) -> None:
        plan, outputs = self._plans[due], self._outputs[due]
        if len(outputs) == len(plan.parts):
            answer = plan.merge([outputs[number] for number in sorted(outputs)])
            if isinstance(answer, Plan):
                self.add_plan(due, answer)
                return
            self._answers[due] = answer = replace(answer, model=answer.model or self._model)
            self._has_computed = True
            if self.request.use_cache:  # probes and benchmarks leave nothing there
                self._cache.put(self.request.visitor, *due, answer)

    def _served(self, caller: Caller, *, is_shared: bool) -> Served:
        answers, questions = self._answers, self.request.codebook.questions
        working_s = [self.tokenize_s, self.generate_s, self.decode_s]
        if is_shared:  # this caller only waited for another's work
            answers = {due: replace(own, cached=own.answered) for due, own in answers.items()}
            working_s = [0.0, 0.0, 0.0]
        results = [{q.name: answers[q, text] for q in questions} for text in self.request.texts]
        total_s = time.perf_counter() - caller.arrived_s
        if (worked_s := sum(working_s)) > total_s:  # it took over from a caller who left
            working_s = [seconds * total_s / worked_s for seconds in working_s]
        timing = Timing.of(*(seconds * 1000 for seconds in (total_s, *working_s)))
        return Served(Reply.of(caller.id, self._model, results, timing), self.prompt_tokens)

    def _drop(self, is_dropped: Callable[[Run], bool]) -> None:
        for run in self.running:
            if run.context and is_dropped(run):
                run.context.close()
        self.running = [run for run in self.running if not is_dropped(run)]
