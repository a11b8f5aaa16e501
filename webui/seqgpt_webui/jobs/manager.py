"""The web process's jobs: whose they are, which are running, and when they expire."""

import asyncio
import hashlib
import logging
import secrets
import shutil
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seqgpt.codebook.questions import Choice, Values
from seqgpt.errors import NotReadyError, QueueFullError, SeqGPTError, first_line
from seqgpt_webui.errors import ConflictError, NotFoundError
from seqgpt_webui.jobs import messages
from seqgpt_webui.jobs.database import DiskFullError
from seqgpt_webui.jobs.job import UNFINISHED_SUFFIX, Job, JobState, open_jobs
from seqgpt_webui.jobs.runner import Answerer, Runner
from seqgpt_webui.jobs.spec import Spec
from seqgpt_webui.jobs.trial import check_job
from seqgpt_webui.jobs.uploads import Uploads

logger = logging.getLogger(__name__)

_SWEEP_EVERY_S = 3600.0
# Reading a workbook takes memory, so only so many files are read or written at once.
_FILES_AT_ONCE = 2


@dataclass(frozen=True)
class Visitor:
    """Known by a random key in a cookie or a header. An admin sees everybody's jobs."""

    key: str
    is_admin: bool = False

    @property
    def owner(self) -> str:
        return hashlib.sha256(self.key.encode(errors="replace")).hexdigest()


@dataclass(frozen=True)
class JobStatus:
    id: str
    file_name: str
    state: JobState
    message: str
    rows: int
    rows_done: int
    rows_per_s: float | None
    seconds_left: float | None
    model: str | None
    answered_by: tuple[str, ...]
    sheet: str
    header_row: int | None
    column: str
    labels: tuple[str, ...]
    fields: tuple[str, ...]
    created_at: float


class Jobs:
    def __init__(self, folder: Path, answerer: Answerer, retention_days: float | None) -> None:
        self.answerer = answerer
        self.file_work = asyncio.Semaphore(_FILES_AT_ONCE)
        self.uploads = Uploads(folder.with_name("uploads"))
        self._folder = folder
        self._retention_days = retention_days
        self._jobs: dict[str, Job] = {}
        self._running: dict[str, tuple[Runner, asyncio.Task[None]]] = {}
        # Held while a job's answers or its state are written.
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Resumes what was running when this process last ended, however it ended."""
        await asyncio.to_thread(self._load)
        for job in self._jobs.values():
            if job.progress.state == "running":
                self._start(job)
        sweeping = asyncio.create_task(self._sweep())
        try:
            yield
        finally:
            for task in (sweeping, *(task for _, task in self._running.values())):
                task.cancel()

    async def create(
        self, visitor: Visitor, path: Path, file_name: str, form: Mapping[str, Any]
    ) -> Job:
        async with self.file_work:
            spec = await asyncio.to_thread(Spec.resolve, path, file_name, form)
            with suppress(NotReadyError, QueueFullError):  # a job can wait for the model
                await check_job(self.answerer, path, spec)
            folder = self._folder / secrets.token_hex(8)
            job = await asyncio.to_thread(Job.create, folder, path, spec, visitor.owner)
        self._jobs[job.id] = job
        self._start(job)
        return job

    def of(self, visitor: Visitor) -> list[Job]:
        """The newest first."""
        own = (
            j for j in self._jobs.values() if visitor.is_admin or j.progress.owner == visitor.owner
        )
        return sorted(own, key=lambda job: -job.progress.created_at)

    def get(self, visitor: Visitor, job_id: str | None) -> Job:
        """Another visitor's job is as unknown as one that does not exist."""
        if job := next((job for job in self.of(visitor) if job.id == job_id), None):
            return job
        raise NotFoundError(messages.NO_SUCH_JOB())

    def status(self, job: Job) -> JobStatus:
        progress, spec = job.progress, job.spec
        runner = self._running[job.id][0] if job.id in self._running else None
        return JobStatus(
            id=job.id,
            file_name=spec.file_name,
            state=progress.state,
            message=runner.waiting_for if runner else progress.message,
            rows=progress.rows,
            rows_done=progress.rows_done,
            rows_per_s=runner.rows_per_s if runner else None,
            seconds_left=runner.seconds_left if runner else None,
            model=progress.model,
            answered_by=progress.answered_by,
            sheet=spec.layout.sheet,
            header_row=spec.layout.header_row,
            column=spec.column_name,
            labels=tuple(x for q in spec.codebook.of_kind(Choice) for x in q.labels),
            fields=tuple(x for q in spec.codebook.of_kind(Values) for x in q.fields),
            created_at=progress.created_at,
        )

    async def change(self, job: Job, state: JobState) -> None:
        """Pause, resume or cancel. A cancelled job keeps the answers that it has."""
        async with self._locks[job.id]:
            if job.progress.state == state:
                return
            if job.progress.state in ("done", "cancelled"):
                raise ConflictError(messages.CANNOT_CHANGE())
            self._stop(job)
            with suppress(DiskFullError):  # a resumed job finds out for itself, and says so
                await asyncio.to_thread(job.set_state, state)
            if state == "running":
                self._start(job)

    async def delete(self, job: Job) -> None:
        async with self._locks[job.id]:
            self._stop(job)
            if self._jobs.pop(job.id, None):
                await asyncio.to_thread(job.delete)
        self._locks.pop(job.id, None)

    async def delete_expired(self) -> None:
        if self._retention_days is not None:
            oldest_at = time.time() - self._retention_days * 86_400
            for job in list(self._jobs.values()):
                if job.progress.ended_at and job.progress.ended_at < oldest_at:
                    await self.delete(job)

    def _load(self) -> None:
        for unfinished in self._folder.glob(f"*{UNFINISHED_SUFFIX}"):
            shutil.rmtree(unfinished, ignore_errors=True)
        self._jobs = {job.id: job for job in open_jobs(self._folder)}

    def _start(self, job: Job) -> None:
        runner = Runner(job, self.answerer)
        self._running[job.id] = (runner, asyncio.create_task(self._run(job, runner)))

    def _stop(self, job: Job) -> None:
        """With the job's lock held, so its task is not in the middle of a write."""
        if running := self._running.pop(job.id, None):
            running[1].cancel()

    async def _run(self, job: Job, runner: Runner) -> None:
        message = ""
        try:
            while job.progress.state == "running":
                computed = await runner.compute()
                async with self._locks[job.id]:
                    await asyncio.to_thread(runner.store, *computed)
        except SeqGPTError as error:
            message = error.message
        except Exception as error:
            logger.exception("Job %s failed", job.id)
            message = first_line(error)
        async with self._locks[job.id]:
            del self._running[job.id]
            if message:
                with suppress(DiskFullError):
                    await asyncio.to_thread(job.set_state, "paused", message)

    async def _sweep(self) -> None:
        while True:
            await self.delete_expired()
            await asyncio.to_thread(self.uploads.remove)
            await asyncio.sleep(_SWEEP_EVERY_S)
