"""Deleting jobs and projects, restoring them for a week, and removing them for good."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from seqgpt_webui.errors import ForbiddenError, NotFoundError
from seqgpt_webui.jobs.running import RunningJobs
from seqgpt_webui.store import folders
from seqgpt_webui.store.folders import Damaged
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.opening import peek_at_job
from seqgpt_webui.store.project import Project
from seqgpt_webui.workspace import messages
from seqgpt_webui.workspace.registry import Registry, Stored, project_id_of
from seqgpt_webui.workspace.teachers import Teachers
from seqgpt_webui.workspace.visitors import Visitor

_DAY_S = 86_400
KEPT_DAYS = 7


@dataclass(frozen=True)
class Deleted:
    kind: Literal["job", "project"]
    id: str
    name: str
    deleted_at: float
    # Until then it can be restored.
    gone_at: float


class Trash:
    def __init__(
        self,
        registry: Registry,
        running: RunningJobs,
        teachers: Teachers,
        retention_days: float | None,
    ) -> None:
        self._registry, self._running, self._teachers = registry, running, teachers
        self._retention_days = retention_days
        # So that nothing is restored while it is being removed.
        self._lock = asyncio.Lock()

    async def delete(self, visitor: Visitor, stored: Stored) -> None:
        """A project goes with its jobs. A job's checked answers stay, as its project's examples."""
        if not self._registry.may_delete(visitor, stored):
            raise ForbiddenError(messages.OWNERS_ONLY())
        async with self._lock:
            await asyncio.to_thread(folders.mark_deleted, stored.folder, now := time.time())
            self._registry.deleted[stored.folder] = now
            for job in self._jobs_with(stored):
                await self._running.stop(job)

    def of(self, visitor: Visitor) -> list[Deleted]:
        """The latest first."""
        listed = [self._described(stored) for stored in self._restorable(visitor)]
        return sorted(listed, key=lambda deleted: -deleted.deleted_at)

    async def restore(self, visitor: Visitor, stored_id: str) -> Stored:
        async with self._lock:
            stored = self._find(visitor, stored_id)
            await asyncio.to_thread(folders.unmark_deleted, stored.folder)
            del self._registry.deleted[stored.folder]
            for job in self._jobs_with(stored):
                if not self._registry.is_deleted(job):
                    folders.note_use(job.folder)
                    self._running.start(job)
        return stored

    async def remove(self, visitor: Visitor, stored_id: str) -> None:
        """What has been deleted, without waiting for the week to pass."""
        async with self._lock:
            await self._remove(self._find(visitor, stored_id))

    async def sweep(self) -> None:
        async with self._lock:
            for stored in self._everything():
                if self._is_due(stored):
                    await self._remove(stored)

    async def remove_orphans(self) -> None:
        """At a start. A kill can come between an unnamed project and its job."""
        for project in list(self._registry.projects.values()):
            if self._is_orphan(project):
                await self._remove(project)

    def _is_orphan(self, project: Project | Damaged) -> bool:
        name = project.settings.name if isinstance(project, Project) else project.card.name
        return not name and not self._registry.all_jobs_in(project)

    def _is_due(self, stored: Stored) -> bool:
        now, deleted_at = time.time(), self._registry.deleted.get(stored.folder)
        if deleted_at is not None and now > self._gone_at(deleted_at):
            return True
        if isinstance(stored, Job) and stored.progress.ended_at and self._retention_days:
            last_used_at = max(stored.progress.ended_at, folders.last_used_at(stored.folder))
            return deleted_at is None and now > last_used_at + self._retention_days * _DAY_S
        return False

    def _gone_at(self, deleted_at: float) -> float:
        """What is deleted is never kept longer than what is merely unused."""
        return deleted_at + min(KEPT_DAYS, self._retention_days or KEPT_DAYS) * _DAY_S

    async def _remove(self, stored: Stored) -> None:
        registry = self._registry
        if registry.is_job(stored) and not isinstance(stored, Project):
            await self._remove_folder(stored)
            project = registry.projects.get(project_id_of(stored))
            if project and self._is_orphan(project):
                await self._remove(project)
        elif not isinstance(stored, Job):
            for job in registry.all_jobs_in(stored):
                await self._remove_folder(job)
            await asyncio.to_thread(self._remove_runs, stored.id)
            await self._remove_folder(stored)
            self._teachers.forget(stored.id)

    async def _remove_folder(self, stored: Stored) -> None:
        if isinstance(stored, Job):
            await self._running.stop(stored)
        await asyncio.to_thread(folders.remove_folder, stored.folder)
        self._registry.forget(stored)

    def _remove_runs(self, project_id: str) -> None:
        """Those of `seqgpt run` that were interrupted have the project's texts too."""
        for folder in folders.folders_in(self._registry.home / "runs"):
            with suppress(Exception):  # a damaged one, or a run's own project
                if peek_at_job(folder)[0].project == project_id:
                    folders.remove_folder(folder)

    def _find(self, visitor: Visitor, stored_id: str) -> Stored:
        for stored in self._restorable(visitor):
            if stored.id == stored_id:
                return stored
        raise NotFoundError(messages.NOTHING_DELETED())

    def _restorable(self, visitor: Visitor) -> list[Stored]:
        """The jobs of a deleted project come back only with it."""
        registry = self._registry
        return [
            stored
            for stored in self._everything()
            if stored.folder in registry.deleted
            and not self._is_due(stored)
            and registry.may_delete(visitor, stored)
            and (isinstance(stored, Project) or not registry.is_in_deleted_project(stored))
        ]

    def _described(self, stored: Stored) -> Deleted:
        at = self._registry.deleted[stored.folder]
        kind: Literal["job", "project"] = "job" if self._registry.is_job(stored) else "project"
        return Deleted(kind, stored.id, folders.card_of(stored.folder).name, at, self._gone_at(at))

    def _everything(self) -> list[Stored]:
        return [*self._registry.jobs.values(), *self._registry.projects.values()]

    def _jobs_with(self, stored: Stored) -> list[Job]:
        """Itself, or a project's."""
        if isinstance(stored, Project):
            return [job for job in self._registry.all_jobs_in(stored) if isinstance(job, Job)]
        return [stored] if isinstance(stored, Job) else []
