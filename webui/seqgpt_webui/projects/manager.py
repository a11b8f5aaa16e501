"""The web process's projects: whose they are, and how their texts are answered."""

import asyncio
import logging
import secrets
import shutil
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from seqgpt.codebook.book import Codebook
from seqgpt.errors import LoadError, NotReadyError
from seqgpt_webui.errors import ConflictError, NotFoundError
from seqgpt_webui.jobs.folders import (
    UNFINISHED_SUFFIX,
    Damaged,
    open_folders,
    remove_folder,
    remove_unfinished,
)
from seqgpt_webui.jobs.job import Job
from seqgpt_webui.jobs.manager import Jobs, Visitor
from seqgpt_webui.jobs.revisions import Revisions
from seqgpt_webui.jobs.runner import Answering
from seqgpt_webui.jobs.spec import Spec
from seqgpt_webui.messages import READING
from seqgpt_webui.projects import messages
from seqgpt_webui.projects.examples import read_known
from seqgpt_webui.projects.exchange import import_project, migrate_label_sets
from seqgpt_webui.projects.learning import Teacher
from seqgpt_webui.projects.picking import CANDIDATES
from seqgpt_webui.projects.project import MAX_EXAMPLES, About, Project
from seqgpt_webui.projects.rescoring import Rescored, encode_rows, rescore
from seqgpt_webui.projects.review import Item, Order, Review, examples_of, scores_in
from seqgpt_webui.projects.scope import Scope
from seqgpt_webui.subprocesses import run_in_subprocess

logger = logging.getLogger(__name__)


class Projects:
    def __init__(self, folder: Path, jobs: Jobs) -> None:
        self._folder, self._jobs = folder, jobs
        self._projects: dict[str, Project] = {}
        self._damaged: dict[str, Damaged] = {}
        self._teachers: dict[str, Teacher] = {}
        jobs.projects = self

    def load(self) -> None:
        remove_unfinished(self._folder)
        try:
            migrate_label_sets(self._folder.with_name("label-sets.sqlite3"), self._folder)
        except Exception as error:  # one wrong byte can fail in any way
            logger.error("label-sets.sqlite3 is left as it is: %s", type(error).__name__)
        for found in open_folders(self._folder, Project):
            if isinstance(found, Damaged):
                self._damaged[found.id] = found
            else:
                self._projects[found.id] = found

    def admits(self, visitor: Visitor, project_id: str) -> bool | None:
        project = self._projects.get(project_id)
        return project.admits(visitor.owner) if project else None

    def answering(self, project_id: str) -> Answering | None:
        if project := self._projects.get(project_id):
            return self.teacher(project).answering(self._jobs.for_runners.ask, is_job=True)
        return None

    def of(self, visitor: Visitor) -> list[Project]:
        """By name."""
        own = (p for p in self._projects.values() if visitor.is_admin or p.admits(visitor.owner))
        return sorted(own, key=lambda project: project.about.name.casefold())

    def damaged(self, visitor: Visitor) -> list[Damaged]:
        return [own for own in self._damaged.values() if visitor.may_see(own.owner)]

    def get(self, visitor: Visitor, project_id: str | None) -> Project:
        """Another visitor's project is as unknown as one that does not exist."""
        project = self._projects.get(project_id or "")
        if project and (visitor.is_admin or project.admits(visitor.owner)):
            return project
        for own in self.damaged(visitor):
            if own.id == project_id:
                raise ConflictError(own.message)
        raise NotFoundError(messages.NO_SUCH_PROJECT())

    def holding(self, job: Job) -> Project | None:
        return self._projects.get(job.spec.project)

    def jobs_of(self, project: Project) -> list[Job]:
        """The oldest first."""
        every = self._jobs.of(Visitor("", is_admin=True))
        return [job for job in reversed(every) if job.spec.project == project.id]

    def scope(self, project: Project) -> Scope:
        return Scope.of_project(project, self.jobs_of(project))

    async def learn(self, project: Project) -> None:
        await self.teacher(project).lesson()
        await asyncio.to_thread(project.change, learns=True)

    def teacher(self, project: Project) -> Teacher:
        return self._teachers.setdefault(project.id, Teacher(project, self._jobs.answerer))

    async def create_from(self, visitor: Visitor, path: Path) -> Project:
        """From JSON, which is large in memory."""
        folder = self._folder / secrets.token_hex(8)
        try:
            self._projects[folder.name] = await run_in_subprocess(
                READING(), import_project, path, folder, visitor.owner
            )
        except BaseException:
            for left in (folder.with_suffix(UNFINISHED_SUFFIX), folder):
                shutil.rmtree(left, ignore_errors=True)
            raise
        return self._projects[folder.name]

    async def start_from(
        self, visitor: Visitor, name: str, codebook: Codebook, job: Job | None
    ) -> Project:
        """A job joins it with all its corrections."""
        if job and job.spec.project in self._projects:
            raise ConflictError(messages.IN_A_PROJECT())

        def make(folder: Path, owner: str) -> Project:
            rows = Revisions(job).corrected() if job else []
            examples = examples_of(rows)
            project = Project.create(folder, About(name.strip(), codebook, owner), examples)
            if job:
                for source, scores in scores_in(job, rows).items():
                    project.add_computed(source, scores)
                job.join(project.id)
            return project

        project = await asyncio.to_thread(make, self._folder / secrets.token_hex(8), visitor.owner)
        self._projects[project.id] = project
        return project

    def join(self, visitor: Visitor, project_id: str, secret: str) -> Project:
        if not (project := self._projects.get(project_id)):
            raise NotFoundError(messages.BAD_LINK())
        project.join(visitor.owner, secret)
        return project

    async def delete(self, visitor: Visitor, project_id: str) -> None:
        """With its jobs, which have its texts too."""
        if not any(own.id == project_id for own in self.damaged(visitor)):
            for job in self.jobs_of(self.get(visitor, project_id)):
                await self._jobs.delete(job)
        for kept in (self._projects, self._damaged, self._teachers):
            kept.pop(project_id, None)
        await asyncio.to_thread(self._remove, project_id)

    def _remove(self, project_id: str) -> None:
        for run in open_folders(self._folder.with_name("runs"), Job):  # that were interrupted
            if isinstance(run, Job) and run.spec.project == project_id:
                remove_folder(run.folder)
        remove_folder(self._folder / project_id)

    async def import_known(
        self, visitor: Visitor, project: Project, path: Path, form: dict[str, Any]
    ) -> int:
        """Returns how many rows had an answer."""
        said = project.in_form(form | {"file": None})
        return await run_in_subprocess(READING(), _import_known, project, visitor.owner, path, said)

    async def run_again(self, visitor: Visitor, job: Job) -> Job:
        """A new job on the same file, with the project's codebook and all that it has learnt."""
        if not (project := self.holding(job)):
            raise ConflictError(messages.NOT_IN_A_PROJECT())
        await asyncio.to_thread(
            self._jobs.quota.check, visitor.owner, job.table.path.stat().st_size
        )
        spec = replace(job.spec, codebook=project.about.codebook)
        return await self._jobs.create_as(visitor, job.table.path, spec)

    def review(self, visitor: Visitor, job: Job) -> Review:
        """It blocks."""
        return Review(job, self.holding(job), visitor.owner)

    async def waiting(self, review: Review, order: Order, count: int) -> list[Item]:
        if order == "teaching":
            with suppress(LoadError, NotReadyError):  # the least sure rows will do
                await encode_rows(review.job, self._jobs.answerer, of_sample=CANDIDATES)
        return await asyncio.to_thread(review.waiting, order, count)

    async def rescore(self, job: Job) -> Rescored:
        project = self.holding(job)
        return await rescore(job, self._jobs.answerer, self.teacher(project) if project else None)


def _import_known(project: Project, author: str, path: Path, form: dict[str, Any]) -> int:
    found = read_known(path, Spec.resolve(path, path.name, form))
    project.remember(examples := list(islice(found, MAX_EXAMPLES + 1)), author)
    return len(examples)
