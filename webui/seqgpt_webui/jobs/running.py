"""The jobs that the web process is taking through the model, each in a task of its own."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from weakref import WeakKeyDictionary

from seqgpt.errors import SeqGPTError, first_line
from seqgpt_webui import outcomes, work
from seqgpt_webui.errors import ConflictError
from seqgpt_webui.jobs import messages
from seqgpt_webui.jobs.runner import Answerer, Answering, Runner
from seqgpt_webui.jobs.scans import read_scans_of
from seqgpt_webui.messages import JOB
from seqgpt_webui.store.database import DamagedError, DiskFullError
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.progress import JobState
from seqgpt_webui.store.results import begin_retry

logger = logging.getLogger(__name__)


class RunningJobs:
    def __init__(self, answerer: Answerer, answering_for: Callable[[Job], Answering]) -> None:
        self._answerer, self._answering_for = answerer, answering_for
        self._running: dict[Job, tuple[Runner, asyncio.Task[None]]] = {}
        # Held while a job's answers or its state are written.
        self._locks: WeakKeyDictionary[Job, asyncio.Lock] = WeakKeyDictionary()
        self._suspects_turn = asyncio.Lock()

    def runner_of(self, job: Job) -> Runner | None:
        running = self._running.get(job)
        return running[0] if running else None

    def start(self, job: Job) -> None:
        """If its state is that it is running, and it is not yet."""
        if job.progress.state == "running" and job not in self._running:
            answering = self._answering_for(job)
            runner = Runner(job, self._answerer, answering, suspects_turn=self._suspects_turn)
            self._running[job] = (runner, asyncio.create_task(self._run(job, runner)))

    async def stop(self, job: Job) -> None:
        """Its state stays, so `start` goes on with it."""
        async with self._lock_of(job):
            self._cancel(job)

    def stop_all(self) -> None:
        for job in list(self._running):
            self._cancel(job)

    async def change(self, job: Job, state: JobState, why: str = "") -> None:
        """Pause, resume or cancel. A cancelled job keeps the answers that it has."""
        async with self._lock_of(job):
            if job.progress.state == state:
                return
            if job.progress.has_ended:
                raise ConflictError(messages.CANNOT_CHANGE())
            self._cancel(job)
            with suppress(DiskFullError, DamagedError):  # a resumed job finds that out, and says so
                await asyncio.to_thread(job.set_state, state, why)
            self.start(job)

    async def retry(self, job: Job) -> None:
        """Run the failed rows again. Nothing happens if there are none, or that is under way."""
        async with self._lock_of(job):
            if job.progress.state == "running" and job.progress.texts_to_retry:
                return
            await asyncio.to_thread(begin_retry, job)
            self._cancel(job)  # its last task may not have left yet
            self.start(job)

    def _lock_of(self, job: Job) -> asyncio.Lock:
        return self._locks.setdefault(job, asyncio.Lock())

    def _cancel(self, job: Job) -> None:
        """With the job's lock held, so its task is not in the middle of a write."""
        if running := self._running.pop(job, None):
            running[1].cancel()

    async def _run(self, job: Job, runner: Runner) -> None:
        message = ""
        work.caller.set(work.caller_of(job.progress.owner))
        work.visitor.set(job.progress.owner)
        try:
            with work.running(JOB(), job.id):
                await read_scans_of(job, self._lock_of(job))
                while job.progress.state == "running":
                    computed = await runner.compute()
                    async with self._lock_of(job):
                        await asyncio.to_thread(runner.store, *computed)
        except SeqGPTError as error:
            outcomes.note(error, chore="jobs.running")
            message = error.message
        except Exception as error:
            logger.exception("Job %s failed", job.id)
            message = first_line(error)
        async with self._lock_of(job):
            del self._running[job]
            if message:
                with suppress(DiskFullError, DamagedError):
                    await asyncio.to_thread(job.set_state, "paused", message)
