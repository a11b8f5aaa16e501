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
from typing import Any, Literal, Protocol

from seqgpt.codebook.questions import Choice, Values
from seqgpt.errors import NotReadyError, QueueFullError, SeqGPTError, first_line
from seqgpt_supervisor.settings import Settings
from seqgpt_webui import work
from seqgpt_webui.errors import ConflictError, NotFoundError
from seqgpt_webui.jobs import messages
from seqgpt_webui.jobs.database import DamagedError, DiskFullError
from seqgpt_webui.jobs.folders import (
    UNFINISHED_SUFFIX,
    Damaged,
    open_folders,
    remove_folder,
    remove_unfinished,
)
from seqgpt_webui.jobs.job import Job, JobState
from seqgpt_webui.jobs.quota import Quota
from seqgpt_webui.jobs.retry import begin_retry
from seqgpt_webui.jobs.runner import Answerer, Answering, Runner
from seqgpt_webui.jobs.spec import Spec
from seqgpt_webui.jobs.trial import check_job
from seqgpt_webui.jobs.uploads import Uploads
from seqgpt_webui.messages import JOB, READING
from seqgpt_webui.subprocesses import run_in_subprocess

logger = logging.getLogger(__name__)

_SWEEP_EVERY_S = 30.0
_MODEL_WAIT_S = 3.0


@dataclass(frozen=True)
class Visitor:
    """Known by a random key in a cookie or a header. An admin sees everybody's jobs."""

    key: str
    is_admin: bool = False

    @property
    def owner(self) -> str:
        return hashlib.sha256(self.key.encode(errors="replace")).hexdigest()

    def may_see(self, owner: str) -> bool:
        return self.is_admin or owner == self.owner


class Projects(Protocol):
    """What jobs need of the projects that they may belong to. None is for one that is not there."""

    def admits(self, visitor: Visitor, project_id: str) -> bool | None: ...
    def answering(self, project_id: str) -> Answering | None: ...


@dataclass(frozen=True)
class JobStatus:
    id: str
    file_name: str
    state: JobState | Literal["damaged"]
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
    project: str | None = None
    # Rows that the model was not asked about: a person had answered them, or learning was enough.
    rows_remembered: int = 0
    rows_skipped: int = 0
    # Rows that have a text, which the model left unanswered. They count as done.
    rows_failed: int = 0

    @classmethod
    def of_damaged(cls, job: Damaged) -> "JobStatus":
        unknown: Any = (0, 0, None, None, None, (), "", None, "", (), (), 0.0)
        return cls(job.id, job.name, "damaged", job.message, *unknown)


class Jobs:
    def __init__(self, settings: Settings, answerer: Answerer, for_runners: Answerer) -> None:
        self.for_runners = for_runners
        folder = settings.home / "jobs"
        self.quota = Quota(settings)
        self.answerer = answerer
        self.projects: Projects | None = None
        self.uploads = Uploads(folder.with_name("uploads"))
        self._folder = folder
        self._retention_days = settings.retention_days
        self._jobs: dict[str, Job] = {}
        self._damaged: dict[str, Damaged] = {}
        self._coming: set[str] = set()
        self._running: dict[str, tuple[Runner, asyncio.Task[None]]] = {}
        # Held while a job's answers or its state are written.
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._suspects_turn = asyncio.Lock()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Resumes what was running when this process last ended, however it ended."""
        await asyncio.to_thread(remove_unfinished, self._folder)
        await asyncio.to_thread(self._open_new)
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
        said = {key: value for key, value in form.items() if key != "file"}
        spec = await run_in_subprocess(READING(), Spec.resolve, path, file_name, said)
        return await self.create_as(visitor, path, spec)

    async def create_as(self, visitor: Visitor, path: Path, spec: Spec) -> Job:
        with suppress(NotReadyError, QueueFullError, TimeoutError):  # a job can wait for the model
            await asyncio.wait_for(self.for_runners.ready_model(), _MODEL_WAIT_S)
            await check_job(self.answerer, path, spec)
        folder = self._folder / secrets.token_hex(8)
        self._coming.add(folder.name)
        try:
            job = await run_in_subprocess(READING(), Job.create, folder, path, spec, visitor.owner)
        except BaseException:
            for left in (folder, folder.with_suffix(UNFINISHED_SUFFIX)):
                shutil.rmtree(left, ignore_errors=True)
            raise
        finally:
            self._coming.remove(folder.name)
        self._jobs[job.id] = job
        self._start(job)
        return job

    def of(self, visitor: Visitor) -> list[Job]:
        """The newest first. A project's jobs are those of whoever may work in it."""
        self._open_new()

        def may_see(job: Job) -> bool:
            shared = self.projects.admits(visitor, job.spec.project) if self.projects else None
            return visitor.is_admin or (job.progress.owner == owner if shared is None else shared)

        owner = visitor.owner
        return sorted(filter(may_see, [*self._jobs.values()]), key=lambda j: -j.progress.created_at)

    def known(self, job_id: str) -> Job | None:
        """Whoever's it is. Any thread may call this."""
        return self._jobs.get(job_id)

    def damaged(self, visitor: Visitor) -> list[Damaged]:
        return [job for job in self._damaged.values() if visitor.may_see(job.owner)]

    def find(self, visitor: Visitor, job_id: str | None) -> Job | Damaged:
        """Another visitor's job is as unknown as one that does not exist."""
        every: list[Job | Damaged] = [*self.of(visitor), *self.damaged(visitor)]
        if job := next((job for job in every if job.id == job_id), None):
            return job
        raise NotFoundError(messages.NO_SUCH_JOB())

    def get(self, visitor: Visitor, job_id: str | None) -> Job:
        if isinstance(job := self.find(visitor, job_id), Damaged):
            raise DamagedError(job.message)
        return job

    def status(self, job: Job | Damaged) -> JobStatus:
        if isinstance(job, Damaged):
            return JobStatus.of_damaged(job)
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
            project=spec.project or None,
            rows_remembered=progress.rows_remembered,
            rows_skipped=progress.rows_skipped,
            rows_failed=progress.rows_failed,
        )

    async def change(self, job: Job, state: JobState, why: str = "") -> None:
        """Pause, resume or cancel. A cancelled job keeps the answers that it has."""
        async with self._locks[job.id]:
            if job.progress.state == state:
                return
            if job.progress.state in ("done", "cancelled"):
                raise ConflictError(messages.CANNOT_CHANGE())
            self._stop(job)
            with suppress(
                DiskFullError, DamagedError
            ):  # a resumed job finds out for itself, and says so
                await asyncio.to_thread(job.set_state, state, why)
            if state == "running":
                self._start(job)

    async def retry(self, job: Job) -> None:
        """Run the failed rows again. Nothing happens if there are none, or that is under way."""
        async with self._locks[job.id]:
            if job.progress.state == "running" and job.progress.retry:
                return
            await asyncio.to_thread(begin_retry, job)
            if job.progress.state == "running":
                self._stop(job)  # its last task may not have left yet
                self._start(job)

    async def delete(self, job: Job | Damaged) -> None:
        async with self._locks[job.id]:
            self._stop(job)
            await asyncio.to_thread(remove_folder, job.folder)
            for kept in (self._jobs, self._damaged):
                kept.pop(job.id, None)
        self._locks.pop(job.id, None)

    async def delete_expired(self) -> None:
        if self._retention_days is not None:
            oldest_at = time.time() - self._retention_days * 86_400
            for job in list(self._jobs.values()):
                if job.progress.ended_at and job.progress.ended_at < oldest_at:
                    await self.delete(job)

    def _open_new(self) -> None:
        """`seqgpt run --project` leaves its finished jobs here too."""
        known = {*self._coming, *self._jobs, *self._damaged}
        for found in open_folders(self._folder, Job, known):
            if isinstance(found, Damaged):
                self._damaged[found.id] = found
            else:
                self._jobs[found.id] = found

    def _start(self, job: Job) -> None:
        answering = self.projects.answering(job.spec.project) if self.projects else None
        runner = Runner(job, self.for_runners, answering, suspects_turn=self._suspects_turn)
        self._running[job.id] = (runner, asyncio.create_task(self._run(job, runner)))

    def _stop(self, job: Job | Damaged) -> None:
        """With the job's lock held, so its task is not in the middle of a write."""
        if running := self._running.pop(job.id, None):
            running[1].cancel()

    async def _run(self, job: Job, runner: Runner) -> None:
        message = ""
        work.caller.set(work.caller_of(job.progress.owner))
        try:
            with work.running(JOB(), job.id):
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
                with suppress(DiskFullError, DamagedError):
                    await asyncio.to_thread(job.set_state, "paused", message)

    async def _sweep(self) -> None:
        while True:
            await self.delete_expired()
            await asyncio.to_thread(self.uploads.remove)
            await asyncio.to_thread(self.quota.sweep)
            await asyncio.sleep(_SWEEP_EVERY_S)
