"""Takes a job through the model, a couple of seconds' worth at a time.

A failure of ours is waited out. The texts of the request that failed are then sent one at a time,
each try after a control request has been answered. Only a text that keeps failing so is given up.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Protocol

from seqgpt.codebook import limits
from seqgpt.codebook.answers import Answer
from seqgpt.codebook.book import Codebook
from seqgpt.engine.probes import CONTROL_TEXTS, tiny_probe
from seqgpt.engine.request import Reply, Request
from seqgpt.engine.status import ModelInfo
from seqgpt.errors import (
    BreakdownError,
    DeadlineError,
    LoadError,
    ModelFailedError,
    NotReadyError,
    QueueFullError,
)
from seqgpt.wording import messages as model_messages
from seqgpt_webui.errors import ConflictError
from seqgpt_webui.store import messages
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.progress import Suspicion
from seqgpt_webui.store.results import next_texts, store_answers

_CHUNK_S = 2.0
_FIRST_CHUNK_TEXTS = 4
# At the end of a chunk a replica idles for about one text, which should be a small share.
_TEXTS_A_REPLICA = 32
_RETRY_S = 0.5
_LONGEST_PAUSE_S = 4.0
_TRIES_A_TEXT = 4
_OUR_FAILURES = (NotReadyError, QueueFullError, ModelFailedError, DeadlineError, LoadError)
_DEATHS = (
    model_messages.WORKER_DIED,
    model_messages.WORKER_BROKE_DOWN,
    model_messages.REPLICA_DIED,
)
# The request was turned away or called off, so it says nothing about its texts.
_NOT_TRIED = (
    model_messages.NO_ENCODER,
    model_messages.QUEUE_FULL,
    model_messages.REMOTE_BUSY,
    model_messages.REMOTE_CHANGED,
    model_messages.RESTARTING,
    model_messages.STILL_LOADING,
    model_messages.WITHDRAWN,
    model_messages.WORKER_DOWN,
)


class Answerer(Protocol):
    """The worker, or a model in this process."""

    async def ready_model(self) -> ModelInfo:
        """Raises NotReadyError when there is none just now."""

    async def ask(self, request: Request) -> Reply: ...


# How a project answers texts: from memory, by learning, or with the model.
Answering = Callable[[Request], Awaitable[list[Answers]]]


class Runner:
    def __init__(
        self,
        job: Job,
        answerer: Answerer,
        answering: Answering,
        *,
        tries_a_text: int = _TRIES_A_TEXT,
        patience_s: float = float("inf"),
        suspects_turn: asyncio.Lock | None = None,
    ) -> None:
        """When nothing at all has been answered for `patience_s`, the failure is raised.

        Runners on one model share `suspects_turn`, or one job's text would take another's with it.
        """
        self._suspects_turn = suspects_turn or asyncio.Lock()
        self._job = job
        self._answering = answering
        self._answerer = answerer
        self._tries_a_text, self._patience_s = tries_a_text, patience_s
        self._chunk_texts = _FIRST_CHUNK_TEXTS
        self._elapsed_s = 0.0
        self._failing_since_s: float | None = None
        self._deaths_on_control = 0
        # The seconds, texts and rows of the last few chunks.
        self._recent: deque[tuple[float, int, int]] = deque(maxlen=15)
        self.suspicion = job.progress.suspicion
        self.waiting_for = ""

    @property
    def rows_per_s(self) -> float | None:
        seconds = sum(chunk[0] for chunk in self._recent)
        if self.waiting_for or not seconds:
            return None
        return sum(chunk[2] for chunk in self._recent) / seconds

    @property
    def seconds_left(self) -> float | None:
        """By distinct texts, since the repeated ones cost nothing."""
        seconds, texts = (sum(chunk[part] for chunk in self._recent) for part in (0, 1))
        if self.waiting_for or not texts:
            return None
        return self._job.progress.texts_left * seconds / texts

    async def compute(self) -> tuple[list[Answers], ModelInfo]:
        """The next chunk's answers. Waits out our failures, and may be cancelled at any moment."""
        pause_s = _RETRY_S
        while True:
            try:
                model = self._same_model(await self._answerer.ready_model())
                async with self._suspects_turn if self.suspicion.texts else nullcontext():
                    if self.suspicion.cause:
                        await self._ask_control(model)
                        self._failing_since_s = None
                    self.waiting_for = ""
                    answers = await self._try_next_texts()
                # The service may have been started anew between the check and the answer.
                if (await self._answerer.ready_model()).identity == model.identity:
                    break
            except BreakdownError:  # of a model in this process, which nothing will restart
                raise
            except _OUR_FAILURES as error:
                self.waiting_for = error.message
                self._failing_since_s = self._failing_since_s or time.monotonic()
                if time.monotonic() - self._failing_since_s >= self._patience_s:
                    raise
                await asyncio.sleep(pause_s)
                pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)
        self._failing_since_s = None
        self.suspicion = Suspicion(texts=max(0, self.suspicion.texts - len(answers)))
        fitting = int(len(answers) * _CHUNK_S / max(self._elapsed_s, 1e-3))
        # Fewer texts would not shorten the chunk of a remote engine, which runs them side by side.
        fitting = max(fitting, model.calls_at_once)
        if model.replicas > 1:
            fitting = max(fitting, _TEXTS_A_REPLICA * model.replicas)
        self._chunk_texts = max(1, min(fitting, 2 * len(answers), limits.MAX_TEXTS))
        return answers, model

    def store(self, answers: list[Answers], model: ModelInfo) -> None:
        rows = store_answers(self._job, answers, model.name, model.identity)
        self._recent.append((self._elapsed_s, len(answers), rows))

    async def _ask_control(self, model: ModelInfo) -> None:
        """Returns only if other texts get answers to the job's questions, by the job's own way."""
        await self._answerer.ask(tiny_probe(model))
        request = Request.of(self._job.spec.codebook, CONTROL_TEXTS, origin="job", use_cache=False)
        try:
            await self._answering(request)
        except NotReadyError as error:
            if _is_death(error.message):
                self._deaths_on_control += 1
            # The probe was answered each time, so waiting would restart the worker for ever.
            if self._deaths_on_control >= self._tries_a_text:
                why = messages.QUESTIONS_KILL_THE_WORKER(count=self._deaths_on_control)
                raise ConflictError(why) from error
            raise
        self._deaths_on_control = 0

    async def _try_next_texts(self) -> list[Answers]:
        job, suspicion = self._job, self.suspicion
        if suspicion.failures >= self._tries_a_text:
            return [Answers.failed(job.spec.codebook, _why_given_up(suspicion))]
        count = 1 if suspicion.texts else self._chunk_texts
        texts = await asyncio.to_thread(next_texts, job, count)
        started_s = time.monotonic()
        try:
            requests = Request.split(job.spec.codebook, texts, origin="job")
            found = [answers for request in requests for answers in await self._answering(request)]
        except _OUR_FAILURES as error:
            if not any(phrase.matches(error.message) for phrase in _NOT_TRIED):
                self._suspect(len(texts), error.message)
            raise
        self._elapsed_s = time.monotonic() - started_s
        return found

    def _suspect(self, texts: int, cause: str) -> None:
        suspicion = replace(self.suspicion, texts=max(texts, self.suspicion.texts), cause=cause)
        if texts == 1:
            suspicion = replace(suspicion, failures=suspicion.failures + 1)
        self.suspicion = suspicion

    def _same_model(self, model: ModelInfo) -> ModelInfo:
        progress = self._job.progress
        if model.may_continue(progress.model_identity):
            return model
        if progress.model != model.name:
            raise ConflictError(messages.OTHER_MODEL(model=progress.model, current=model.name))
        first = progress.model_identity
        raise ConflictError(messages.OTHER_MODEL(model=first, current=model.identity))


def _is_death(cause: str) -> bool:
    return any(death.matches(cause) for death in _DEATHS)


def _why_given_up(suspicion: Suspicion) -> str:
    if _is_death(suspicion.cause):
        return messages.KILLS_THE_WORKER(count=suspicion.failures)
    return messages.KEEPS_FAILING(count=suspicion.failures, reason=suspicion.cause)


async def answer_texts(
    answerer: Answerer, codebook: Codebook, texts: Sequence[str], *, use_cache: bool = True
) -> list[dict[str, Answer]]:
    requests = Request.split(codebook, texts, origin="job", use_cache=use_cache)
    return [answers for request in requests for answers in (await answerer.ask(request)).results]
