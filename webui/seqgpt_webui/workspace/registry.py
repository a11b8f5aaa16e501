"""The projects and jobs that the web process has open, and which of them a visitor may see."""

import logging
import secrets
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from seqgpt_webui.errors import NotFoundError
from seqgpt_webui.store import messages
from seqgpt_webui.store.database import DamagedError
from seqgpt_webui.store.folders import (
    Damaged,
    card_of,
    deleted_at,
    folders_in,
    remove_folder,
    remove_unfinished,
)
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.migrations.label_sets import upgrade_label_sets
from seqgpt_webui.store.opening import open_job
from seqgpt_webui.store.project import Project
from seqgpt_webui.workspace.visitors import Visitor

logger = logging.getLogger(__name__)

Stored = Job | Project | Damaged
S = TypeVar("S", Job, Project)


class Registry:
    """Any thread may use it. To a visitor, what is another's is as unknown as what is not there."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.jobs_folder, self.projects_folder = home / "jobs", home / "projects"
        self.jobs: dict[str, Job | Damaged] = {}
        self.projects: dict[str, Project | Damaged] = {}
        # When each folder that can still be restored was deleted.
        self.deleted: dict[Path, float] = {}
        self._jobs_by_project = defaultdict[str, dict[str, Job | Damaged]](dict)
        # The ids of what is being made.
        self._coming: list[str] = []
        self._opening = threading.Lock()

    def load(self) -> None:
        """At a start. It blocks, and brings what an older release stored up to date."""
        for parent in (self.jobs_folder, self.projects_folder):
            remove_unfinished(parent)
        try:
            upgrade_label_sets(self.home / "label-sets.sqlite3", self.projects_folder)
        except Exception as error:  # one wrong byte can fail in any way
            logger.error("label-sets.sqlite3 is left as it is: %s", type(error).__name__)
        self.open_new_jobs()
        for folder in folders_in(self.projects_folder):
            if isinstance(project := self._open_project(folder), Project):
                project.current()  # a job's migration may have added labels

    @contextmanager
    def making(self, parent: Path) -> Iterator[Path]:
        """A new folder's place. If anything is raised, nothing of it is left."""
        folder = parent / secrets.token_hex(8)
        self._coming.append(folder.name)
        try:
            yield folder
        except BaseException:
            remove_folder(folder)
            raise
        finally:
            self._coming.remove(folder.name)

    def add_project(self, project: Project | Damaged) -> None:
        self._note_deletion(project)
        self.projects[project.id] = project

    def add_job(self, job: Job | Damaged) -> None:
        self._note_deletion(job)
        self._jobs_by_project[project_id_of(job)][job.id] = job
        self.jobs[job.id] = job

    def forget(self, stored: Stored) -> None:
        if self.is_job(stored) and not isinstance(stored, Project):
            self.jobs.pop(stored.id, None)
            self._jobs_by_project[project_id_of(stored)].pop(stored.id, None)
        else:
            self.projects.pop(stored.id, None)
            self._jobs_by_project.pop(stored.id, None)
        self.deleted.pop(stored.folder, None)

    def find_project(self, visitor: Visitor, project_id: str | None) -> Project | Damaged:
        project = self.projects.get(project_id or "")
        if project and self.is_visible(visitor, project):
            return project
        raise NotFoundError(messages.NO_SUCH_PROJECT())

    def project_with_id(self, project_id: str) -> Project | Damaged | None:
        """`seqgpt learn` leaves its projects here too."""
        is_new = project_id not in self.projects and project_id not in self._coming
        if is_new and (self.projects_folder / project_id) in folders_in(self.projects_folder):
            with self._opening:
                self._open_project(self.projects_folder / project_id)
        return self.projects.get(project_id)

    def find_job(self, visitor: Visitor, job_id: str | None) -> Job | Damaged:
        if job_id and job_id not in self.jobs:
            self.open_new_jobs()
        job = self.jobs.get(job_id or "")
        if job and self.is_visible(visitor, job):
            return job
        raise NotFoundError(messages.NO_SUCH_JOB())

    def projects_of(self, visitor: Visitor) -> list[Project | Damaged]:
        return [p for p in list(self.projects.values()) if self.is_visible(visitor, p)]

    def jobs_of(self, visitor: Visitor) -> list[Job | Damaged]:
        self.open_new_jobs()
        return [job for job in list(self.jobs.values()) if self.is_visible(visitor, job)]

    def jobs_in(self, project: Project) -> list[Job]:
        """Those that open and are not deleted, the oldest first."""
        every = self.all_jobs_in(project)
        jobs = (job for job in every if isinstance(job, Job) and job.folder not in self.deleted)
        return sorted(jobs, key=lambda job: job.progress.created_at)

    def all_jobs_in(self, project: Project | Damaged) -> list[Job | Damaged]:
        return list(self._jobs_by_project.get(project.id, {}).values())

    def undeleted(self) -> list[Stored]:
        every: list[Stored] = [*self.projects.values(), *self.jobs.values()]
        return [stored for stored in every if not self.is_deleted(stored)]

    def is_job(self, stored: Stored) -> bool:
        """By its place, which a damaged one has too."""
        return stored.folder.parent == self.jobs_folder

    def is_deleted(self, stored: Stored) -> bool:
        """Itself, or with its project."""
        if stored.folder in self.deleted:
            return True
        return not isinstance(stored, Project) and self.is_in_deleted_project(stored)

    def is_in_deleted_project(self, job: Job | Damaged) -> bool:
        return self.projects_folder / project_id_of(job) in self.deleted

    def is_visible(self, visitor: Visitor, stored: Stored) -> bool:
        if self.is_deleted(stored):
            return False
        if isinstance(stored, Damaged):
            return self.may_delete(visitor, stored)
        return bool(visitor.role_in(stored.project if isinstance(stored, Job) else stored))

    def may_delete(self, visitor: Visitor, stored: Stored) -> bool:
        if isinstance(stored, Job):
            return visitor.may_change(stored)
        if isinstance(stored, Project):
            return visitor.owns(stored)
        project = self.projects.get(stored.card.project)
        owns_project = isinstance(project, Project) and visitor.owns(project)
        return visitor.is_admin or stored.card.owner == visitor.id or owns_project

    def open_new_jobs(self) -> None:
        """`seqgpt run --project` leaves its finished jobs here too."""
        with self._opening:
            for folder in folders_in(self.jobs_folder, without=self.jobs):
                if not self._is_coming(folder) and folder.name not in self.jobs:
                    self._open_job(folder)

    def _is_coming(self, job_folder: Path) -> bool:
        return job_folder.name in self._coming or card_of(job_folder).project in self._coming

    def _open_job(self, folder: Path) -> None:
        try:
            job = open_job(folder, self.projects_folder, lambda f: whole(self._open_project(f)))
        except Exception as error:  # one wrong byte can fail in any way
            if folder.exists():
                self.add_job(Damaged.of(folder, error))
        else:
            self.add_job(job)

    def _open_project(self, folder: Path) -> Project | Damaged:
        if folder.name not in self.projects:
            try:
                self.add_project(Project(folder))
            except Exception as error:
                self.add_project(Damaged.of(folder, error))
        return self.projects[folder.name]

    def _note_deletion(self, stored: Stored) -> None:
        if (at := deleted_at(stored.folder)) is not None:
            self.deleted[stored.folder] = at


def project_id_of(job: Job | Damaged) -> str:
    return job.project.id if isinstance(job, Job) else job.card.project


def whole(stored: S | Damaged) -> S:
    if isinstance(stored, Damaged):
        raise DamagedError(stored.message)
    return stored
