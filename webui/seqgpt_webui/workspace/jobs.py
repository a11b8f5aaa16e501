"""Starting jobs, finding them, and changing their state."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Question
from seqgpt.engine.request import Request
from seqgpt.errors import InvalidInputError, NotReadyError, QueueFullError, SeqGPTError
from seqgpt_webui.errors import ConflictError, ForbiddenError, NotFoundError
from seqgpt_webui.jobs.quota import Quota
from seqgpt_webui.jobs.runner import Answerer, Answering
from seqgpt_webui.jobs.running import RunningJobs
from seqgpt_webui.jobs.trial import check_job
from seqgpt_webui.jobs.unreadable import answers_despite_language
from seqgpt_webui.learning.answering import ProjectAnswering
from seqgpt_webui.learning.lesson import MIN_EXAMPLES
from seqgpt_webui.learning.teacher import can_learn_fields
from seqgpt_webui.messages import READING
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.database import DamagedError, DiskFullError
from seqgpt_webui.store.folders import Damaged, last_used_at, note_use
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.messages import NO_SUCH_PROJECT
from seqgpt_webui.store.progress import JobState, Progress
from seqgpt_webui.store.project import Project, ProjectSettings
from seqgpt_webui.store.rows import Rows
from seqgpt_webui.store.spec import FileChoices, Spec
from seqgpt_webui.subprocesses import run_in_subprocess
from seqgpt_webui.workspace import messages
from seqgpt_webui.workspace.registry import Registry, whole
from seqgpt_webui.workspace.status import JobStatus
from seqgpt_webui.workspace.teachers import Teachers
from seqgpt_webui.workspace.visitors import Visitor

_MODEL_WAIT_S = 3.0


def codebook_for(questions: Sequence[Question], of_project: Codebook | None) -> Codebook:
    """A file is asked the questions that come with it, or else its project's."""
    if of_project and questions:
        raise InvalidInputError(messages.HAS_ITS_QUESTIONS())
    return of_project or Codebook(tuple(questions))


class Jobs:
    def __init__(
        self,
        registry: Registry,
        running: RunningJobs,
        teachers: Teachers,
        quota: Quota,
        answerer: Answerer,
        for_runners: Answerer,
    ) -> None:
        self._registry, self._running, self._teachers = registry, running, teachers
        self._quota, self._answerer, self._for_runners = quota, answerer, for_runners
        # Each job's count of failed rows, with the state of things that it was counted in.
        self._failed: WeakKeyDictionary[Job, tuple[object, int]] = WeakKeyDictionary()
        # For each job that waits for examples, how its project stood when they were last counted.
        self._looked_at: WeakKeyDictionary[Job, object] = WeakKeyDictionary()

    async def start(
        self,
        visitor: Visitor,
        path: Path,
        choices: FileChoices,
        questions: Sequence[Question],
        project: Project | None,
    ) -> Job:
        """A file that is run by itself gets a project with no name."""
        codebook = codebook_for(questions, project.settings.codebook if project else None)
        spec = await run_in_subprocess(READING(), Spec.resolve, path, path.name, codebook, choices)
        return await self._start(visitor, path, spec, project)

    async def run_again(self, visitor: Visitor, job: Job) -> Job:
        """A new job on the same file, with its project's codebook and all that it has learnt."""
        await asyncio.to_thread(self._quota.check, visitor.id, job.table.path.stat().st_size)
        spec = replace(job.spec, codebook=job.project.settings.codebook)
        return await self._start(visitor, job.table.path, spec, job.project)

    async def try_texts(
        self, codebook: Codebook, texts: Sequence[str], project: Project | None
    ) -> list[Answers]:
        """As a job would answer them. What a project has learnt holds for its own codebook only."""

        async def by_the_model(request: Request) -> list[Answers]:
            return list(map(Answers, await answers_despite_language(self._answerer.ask, request)))

        answering: Answering = by_the_model
        if project and project.settings.codebook.without_groups() == codebook.without_groups():
            teacher = self._teachers.of(project)
            answering = ProjectAnswering(teacher, self._answerer.ask, may_skip=True)
        requests = Request.split(codebook, texts, origin="job", use_cache=False)
        return [answers for request in requests for answers in await answering(request)]

    def of(self, visitor: Visitor) -> list[Job | Damaged]:
        """The newest first, and those that are damaged last."""

        def age(job: Job | Damaged) -> float:
            return -job.progress.created_at if isinstance(job, Job) else 0.0

        return sorted(self._registry.jobs_of(visitor), key=age)

    def find(self, visitor: Visitor, job_id: str | None) -> Job | Damaged:
        """As `use`, but only to look at its state, which does not count as a use."""
        return self._registry.find_job(visitor, job_id)

    def use(self, visitor: Visitor, job_id: str | None) -> Job:
        """The job, if the visitor has a role in its project. `--retention-days` counts from now."""
        job = whole(self.find(visitor, job_id))
        note_use(job.folder)
        return job

    def known(self, job_id: str) -> Job | None:
        """With no check of who asks, for Diagnostics."""
        job = self._registry.jobs.get(job_id)
        return job if isinstance(job, Job) else None

    def databases(self) -> list[Path]:
        """Of every project and job that is in use, the last used first. For Diagnostics."""
        used = [s for s in self._registry.undeleted() if not isinstance(s, Damaged)]
        return [s.path for s in sorted(used, key=lambda s: -last_used_at(s.folder))]

    def damaged(self) -> list[str]:
        """The folders of everybody's projects and jobs that cannot be opened. For Diagnostics."""
        found = (s.folder for s in self._registry.undeleted() if isinstance(s, Damaged))
        return [f"{folder.parent.name}/{folder.name}" for folder in found]

    def paused(self) -> list[Job]:
        """Everybody's, for Diagnostics. The newest first."""
        jobs = [
            job
            for job in list(self._registry.jobs.values())
            if isinstance(job, Job)
            and job.progress.state == "paused"
            and not self._registry.is_deleted(job)
        ]
        return sorted(jobs, key=lambda job: -job.progress.created_at)

    def is_visitors(self, visitor: Visitor, job: Job | Damaged) -> bool:
        """Whether they could change it without being an admin."""
        return self._registry.may_delete(replace(visitor, is_admin=False), job)

    def statuses(self, visitor: Visitor) -> list[JobStatus]:
        """It blocks."""
        statuses = []
        for job in self.of(visitor):
            with suppress(NotFoundError):  # removed in the meantime
                statuses.append(self.status(job))
        return statuses

    def status(self, job: Job | Damaged) -> JobStatus:
        """It blocks."""
        if isinstance(job, Damaged):
            return JobStatus.of_damaged(job)
        progress = job.progress  # first, so that a job is never done with failed rows uncounted
        try:
            rows = Rows(job)
            failed = self._count_failed(rows, progress)
        except DamagedError as error:
            return JobStatus(job.id, job.spec.file_name, "damaged", error.message)
        return JobStatus.of(rows, progress, self._running.runner_of(job), failed)

    def is_held(self, job: Job) -> bool:
        """True while a running job waits for a model that is out."""
        runner = self._running.runner_of(job)
        return bool(runner and runner.waiting_for) and job.progress.state == "running"

    async def change(self, visitor: Visitor, job: Job, state: JobState, why: str = "") -> None:
        """Pause, resume or cancel."""
        if not visitor.may_change(job):
            raise ForbiddenError(messages.OWNERS_ONLY())
        await self._running.change(job, state, why)

    async def retry(self, job: Job) -> None:
        """Whoever may see a job may run its failed rows again, since that takes nothing away."""
        if job.progress.is_waiting:
            raise ConflictError(messages.AWAITS_EXAMPLES(count=MIN_EXAMPLES))
        await self._running.retry(job)

    async def answer_awaiting(self) -> None:
        """Jobs that have waited for examples go on once their project has enough."""
        for job in list(self._registry.jobs.values()):
            if (
                isinstance(job, Job)
                and job.progress.is_waiting
                and not self._registry.is_deleted(job)
            ):
                with suppress(SeqGPTError):  # it is damaged or gone, or the disk is full for now
                    await self._answer_if_taught(job)

    async def _answer_if_taught(self, job: Job) -> None:
        state = await asyncio.to_thread(job.project.current)
        if self._looked_at.get(job) != (now := (state.revision, state.edition)):
            asked, names = job.spec.codebook, job.progress.awaited
            if await asyncio.to_thread(can_learn_fields, job.project, asked, names):
                await self._running.retry(job)
            self._looked_at[job] = now

    def _count_failed(self, rows: Rows, progress: Progress) -> int:
        job = rows.job
        now = (rows.state.revision, progress.texts_done, progress.texts_to_retry, progress.ended_at)
        counted_at, count = self._failed.get(job, (None, 0))
        if counted_at != now:
            with suppress(DiskFullError):  # the index cannot catch up, and the last count stands
                count = Index(job, rows.state).count_failed_rows()
                self._failed[job] = (now, count)
        return count

    async def _start(
        self, visitor: Visitor, path: Path, spec: Spec, project: Project | None
    ) -> Job:
        to_learn: dict[str, str] = {}
        with suppress(NotReadyError, QueueFullError, TimeoutError):  # a job can wait for the model
            await asyncio.wait_for(self._for_runners.ready_model(), _MODEL_WAIT_S)
            to_learn = await check_job(self._answerer, path, spec)
        registry = self._registry
        with (
            registry.making(registry.projects_folder) as unnamed,
            registry.making(registry.jobs_folder) as folder,
        ):
            settings = ProjectSettings("", spec.codebook, visitor.id)
            project = project or await asyncio.to_thread(Project.create, unnamed, settings)
            await run_in_subprocess(READING(), Job.create, folder, path, spec, project, visitor.id)
            job = await asyncio.to_thread(Job, folder, project)
            is_taught = partial(can_learn_fields, project, spec.codebook, to_learn)
            if to_learn and not await asyncio.to_thread(is_taught):
                await asyncio.to_thread(job.set_awaited, tuple(to_learn))
            if project.folder == unnamed:
                registry.add_project(project)
            elif project.id not in registry.projects:  # removed for good in the meantime
                raise NotFoundError(NO_SUCH_PROJECT())
            registry.add_job(job)
        if not registry.is_deleted(job):
            self._running.start(job)
        return job
