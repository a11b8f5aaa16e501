"""Takes a job through the model, a couple of seconds' worth at a time."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol

from seqgpt.codebook import limits
from seqgpt.codebook.answers import Answer
from seqgpt.codebook.book import Codebook
from seqgpt.engine.request import Reply, Request
from seqgpt.engine.status import ModelInfo
from seqgpt.errors import NotReadyError, QueueFullError
from seqgpt.wording.messages import REPLICA_DIED, WORKER_DIED
from seqgpt_webui.errors import ConflictError
from seqgpt_webui.jobs import messages
from seqgpt_webui.jobs.answers import Answers
from seqgpt_webui.jobs.job import Job

_CHUNK_S = 2.0
_FIRST_CHUNK_TEXTS = 4
# At the end of a chunk a replica idles for about one text, which should be a small share.
_TEXTS_A_REPLICA = 32
_RETRY_S = 0.5
_MAX_DEATHS_ON_ONE_TEXT = 4


class Answerer(Protocol):
    """The worker, or a model in this process."""

    async def ready_model(self) -> ModelInfo:
        """Raises NotReadyError when there is none just now."""

    async def ask(self, request: Request) -> Reply: ...


# How a job's texts are answered where the model alone does not do it.
Answering = Callable[[Request], Awaitable[list[Answers]]]


class Runner:
    def __init__(self, job: Job, answerer: Answerer, answering: Answering | None = None) -> None:
        self._job = job
        self._answering = answering or by_the_model(answerer)
        self._answerer = answerer
        self._chunk_texts = _FIRST_CHUNK_TEXTS
        self._deaths = 0
        self._elapsed_s = 0.0
        # The seconds, texts and rows of the last few chunks.
        self._recent: deque[tuple[float, int, int]] = deque(maxlen=15)
        self.waiting_for = ""

    @property
    def rows_per_s(self) -> float | None:
        seconds = sum(chunk[0] for chunk in self._recent)
        return sum(chunk[2] for chunk in self._recent) / seconds if seconds else None

    @property
    def seconds_left(self) -> float | None:
        """By distinct texts, since the repeated ones cost nothing."""
        texts, progress = sum(chunk[1] for chunk in self._recent), self._job.progress
        seconds = sum(chunk[0] for chunk in self._recent)
        return (progress.texts - progress.texts_done) * seconds / texts if texts else None

    async def compute(self) -> tuple[list[Answers], ModelInfo]:
        """The next chunk's answers. Waits out a restart, and may be cancelled at any moment."""
        codebook = self._job.spec.codebook
        while True:
            texts = await asyncio.to_thread(self._job.next_texts, self._chunk_texts)
            model = None
            try:
                model = self._same_model(await self._answerer.ready_model())
                self.waiting_for, started_s = "", time.monotonic()
                if self._deaths >= _MAX_DEATHS_ON_ONE_TEXT:
                    why = messages.KILLS_THE_WORKER(count=self._deaths)
                    answers = [Answers.failed(codebook, why)]
                else:
                    requests = Request.split(codebook, texts, origin="job")
                    answers = [own for r in requests for own in await self._answering(r)]
                # The service may have been started anew between the check and the answer.
                if (await self._answerer.ready_model()).identity == model.identity:
                    break
            except (NotReadyError, QueueFullError) as error:
                self.waiting_for = error.message
                has_died = WORKER_DIED.matches(error.message) or REPLICA_DIED.matches(error.message)
                if model and has_died:  # is a text to blame?
                    self._deaths += len(texts) == 1
                    self._chunk_texts = 1
                await asyncio.sleep(_RETRY_S)
        self._elapsed_s = time.monotonic() - started_s
        fitting = int(len(answers) * _CHUNK_S / max(self._elapsed_s, 1e-3))
        if model.replicas > 1:
            fitting = max(fitting, _TEXTS_A_REPLICA * model.replicas)
        self._chunk_texts = max(1, min(fitting, 2 * len(answers), limits.MAX_TEXTS))
        self._deaths = 0
        return answers, model

    def store(self, answers: list[Answers], model: ModelInfo) -> None:
        before = self._job.progress.rows_done
        self._job.add_answers(answers, model.name, model.identity)
        self._recent.append((self._elapsed_s, len(answers), self._job.progress.rows_done - before))

    def _same_model(self, model: ModelInfo) -> ModelInfo:
        began_with = self._job.progress.model_identity
        if not model.may_continue(began_with):
            raise ConflictError(messages.OTHER_MODEL(model=began_with, current=model.identity))
        return model


def by_the_model(answerer: Answerer) -> Answering:
    async def answer(request: Request) -> list[Answers]:
        return list(map(Answers, (await answerer.ask(request)).results))

    return answer


async def answer_texts(
    answerer: Answerer, codebook: Codebook, texts: Sequence[str], *, use_cache: bool = True
) -> list[dict[str, Answer]]:
    requests = Request.split(codebook, texts, origin="job", use_cache=use_cache)
    return [answers for request in requests for answers in (await answerer.ask(request)).results]
