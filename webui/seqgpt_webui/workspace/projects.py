"""Making projects, finding them, and changing their settings and labels."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from seqgpt.codebook.book import Codebook
from seqgpt.errors import InvalidInputError
from seqgpt_webui.errors import ConflictError
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.jobs.quota import Quota
from seqgpt_webui.learning.answering import ProjectAnswering
from seqgpt_webui.learning.vectors import Send
from seqgpt_webui.messages import COUNTING, READING
from seqgpt_webui.store.computed import read_gains
from seqgpt_webui.store.examples import reading_examples
from seqgpt_webui.store.folders import Damaged, note_use, remove_folder, unmark_deleted
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.project import Project, ProjectSettings
from seqgpt_webui.store.repeats import Repeats, find_repeats
from seqgpt_webui.subprocesses import run_in_subprocess
from seqgpt_webui.workspace import archive, messages
from seqgpt_webui.workspace.exchange import MAX_NAME_CHARS, import_project, validated_name
from seqgpt_webui.workspace.registry import Registry, whole
from seqgpt_webui.workspace.sharing import links_of
from seqgpt_webui.workspace.status import ProjectStatus
from seqgpt_webui.workspace.teachers import Teachers
from seqgpt_webui.workspace.visitors import Visitor


class Rename(NamedTuple):
    question: str
    old: str
    # If the project has such a label already, in use or retired, the two are merged.
    new: str


@dataclass(frozen=True)
class SettingsChange:
    """None leaves a setting as it is."""

    name: str | None = None
    codebook: Codebook | None = None
    learns: bool | None = None
    skips: bool | None = None
    # Of the codebook as that person saw it. The change is refused if it is no longer so.
    stamp: str | None = None
    # Labels of the old codebook that the new one has under other names.
    renames: Sequence[Rename] = ()


def change_settings(visitor: Visitor, project: Project, change: SettingsChange) -> None:
    """It blocks."""
    visitor.require_owner(project)
    with project.changing() as changing:
        old = changing.before.settings
        if change.stamp not in (None, old.stamp):
            raise ConflictError(messages.CHANGED_ELSEWHERE())
        for rename in in_safe_order(change.renames):
            changing.rename_label(*rename)
        changing.set_settings(
            replace(
                old,
                name=old.name if change.name is None else validated_name(change.name),
                codebook=change.codebook or old.codebook,
                learns=old.learns if change.learns is None else change.learns,
                skips=old.skips if change.skips is None else change.skips,
            )
        )


def in_safe_order(renames: Sequence[Rename]) -> list[Rename]:
    """A name is given up before it is taken, or its two labels would be merged."""
    waiting, ordered = list(renames), list[Rename]()
    while waiting:
        taken = {(rename.question, rename.old) for rename in waiting}
        free = [rename for rename in waiting if (rename.question, rename.new) not in taken]
        if not free:
            raise InvalidInputError(messages.NAMES_SWAPPED(name=waiting[0].old))
        ordered += free
        waiting = [rename for rename in waiting if rename not in free]
    return ordered


def set_label(
    visitor: Visitor, project: Project, question: str, label: str, in_place_of: str | None = None
) -> None:
    """Add a label, or rename or merge one. No answer is touched. It blocks."""
    visitor.require_owner(project)
    with project.changing() as changing:
        settings = changing.before.settings
        codebook = settings.codebook.with_label(question, label, in_place_of)
        if in_place_of is not None and in_place_of != label:
            changing.rename_label(question, in_place_of, label)
        changing.set_settings(replace(settings, codebook=codebook))


def keep_answers(visitor: Visitor, job: Job, name: str) -> Project:
    """Gives a name to the project of a file that was run by itself. It blocks."""
    visitor.require_owner(job.project)
    with job.project.changing() as changing:
        if changing.before.settings.name:
            raise ConflictError(messages.IN_A_PROJECT())
        changing.set_settings(replace(changing.before.settings, name=validated_name(name)))
    return job.project


def name_after_file(visitor: Visitor, job: Job) -> None:
    """For a project that is more than one run of a file, if it has no name yet. It blocks."""
    if not job.project.settings.name and visitor.owns(job.project):
        with suppress(ConflictError):  # named meanwhile
            keep_answers(visitor, job, name_for_file(job.spec.file_name))


def name_for_file(file_name: str) -> str:
    stem = "".join(filter(str.isprintable, Path(file_name).stem)).strip()
    return stem[:MAX_NAME_CHARS] or "?"


class Projects:
    def __init__(self, registry: Registry, teachers: Teachers, quota: Quota) -> None:
        self._registry, self._teachers, self._quota = registry, teachers, quota
        # Each project's repeated rows, with how far each of its jobs was when they were found.
        self._repeats: WeakKeyDictionary[Project, tuple[object, list[Repeats]]]
        self._repeats = WeakKeyDictionary()

    def of(self, visitor: Visitor) -> list[Project]:
        """Those that have a name, by their names."""
        every = self._registry.projects_of(visitor)
        named = (p for p in every if isinstance(p, Project) and p.settings.name)
        return sorted(named, key=lambda project: project.settings.name.casefold())

    def damaged(self, visitor: Visitor) -> list[Damaged]:
        """One with no name shows as its job, which is damaged with it."""
        every = self._registry.projects_of(visitor)
        return [p for p in every if isinstance(p, Damaged) and p.card.name]

    def find(self, visitor: Visitor, project_id: str | None) -> Project | Damaged:
        return self._registry.find_project(visitor, project_id)

    def get(self, visitor: Visitor, project_id: str | None) -> Project:
        return whole(self.find(visitor, project_id))

    def to_join(self, project_id: str) -> Project | None:
        """With no check of who asks, since the link's secret decides."""
        project = self._registry.project_with_id(project_id)
        if isinstance(project, Project) and not self._registry.is_deleted(project):
            return project
        return None

    def damaged_jobs_in(self, project: Project) -> list[Damaged]:
        every = self._registry.all_jobs_in(project)
        return [j for j in every if isinstance(j, Damaged) and not self._registry.is_deleted(j)]

    def jobs_in(self, project: Project) -> list[Job]:
        """The oldest first."""
        self._registry.open_new_jobs()
        return self._registry.jobs_in(project)

    def statuses(self, visitor: Visitor) -> list[ProjectStatus]:
        """It blocks."""
        self._registry.open_new_jobs()
        return [self._status(visitor, project) for project in self.of(visitor)]

    def status(self, visitor: Visitor, project: Project) -> ProjectStatus:
        """It blocks."""
        self._registry.open_new_jobs()
        return self._status(visitor, project)

    def create(self, visitor: Visitor, name: str, codebook: Codebook) -> Project:
        """It blocks."""
        settings = ProjectSettings(validated_name(name), codebook, visitor.id)
        with self._registry.making(self._registry.projects_folder) as folder:
            self._registry.add_project(project := Project.create(folder, settings))
        return project

    async def import_export(self, visitor: Visitor, path: Path) -> Project:
        """From JSON, which is large in memory."""
        with self._registry.making(self._registry.projects_folder) as folder:
            project = await run_in_subprocess(READING(), import_project, path, folder, visitor)
            self._registry.add_project(project)
        return project

    async def import_archive(self, visitor: Visitor, path: Path) -> Project:
        """As a new project of this visitor's, whole or not at all."""
        registry = self._registry
        size = await run_in_subprocess(READING(), archive.unpacked_bytes, path)
        await asyncio.to_thread(self._quota.check, visitor.id, size - path.stat().st_size)
        with registry.making(registry.projects_folder) as folder:
            try:
                project = await run_in_subprocess(
                    READING(), archive.read_archive, path, folder, registry.jobs_folder, visitor
                )
            except BaseException:
                for left in registry.jobs_folder.glob(f"{archive.job_prefix(folder)}*"):
                    remove_folder(left.with_suffix(""))
                raise
            unmark_deleted(folder)
            registry.add_project(project)
        return project

    def jobs_to_archive(self, project: Project) -> list[Job]:
        """An archive never leaves a job out in silence, so a damaged one must be deleted first."""
        jobs = self.jobs_in(project)
        for job in self._registry.all_jobs_in(project):
            if not self._registry.is_deleted(job):
                whole(job)
        return jobs

    async def scope(self, project: Project) -> Scope:
        """To look at a project's rows is to use its jobs."""
        every = await asyncio.to_thread(self._use_jobs_in, project)
        jobs = [job for job in every if job.progress.rows_done]
        now = [(job.id, job.progress.rows_done) for job in jobs]
        found_at, repeats = self._repeats.get(project, (None, []))
        if len(jobs) < 2:
            repeats = [Repeats() for _ in jobs]
        elif found_at != now:
            repeats = await run_in_subprocess(COUNTING(), find_repeats, jobs)
            self._repeats[project] = (now, repeats)
        return Scope.of_project(project, jobs, repeats)

    def answering(self, project: Project, send: Send) -> ProjectAnswering:
        return ProjectAnswering(self._teachers.of(project), send)

    async def learn(self, visitor: Visitor, project: Project) -> None:
        """Now, which otherwise happens at the next use. Only an owner can switch it on again."""
        if not project.settings.learns:
            visitor.require_owner(project)
        await self._teachers.of(project).lesson()
        if not project.settings.learns:
            await asyncio.to_thread(change_settings, visitor, project, SettingsChange(learns=True))

    def _use_jobs_in(self, project: Project) -> list[Job]:
        for job in (jobs := self.jobs_in(project)):
            note_use(job.folder)
        return jobs

    def _status(self, visitor: Visitor, project: Project) -> ProjectStatus:
        with reading_examples(project) as examples:
            state, count = examples.state, examples.count()
        settings, (gains, is_behind) = state.settings, read_gains(project)
        return ProjectStatus(
            id=project.id,
            name=settings.name,
            codebook=settings.codebook.to_data(),
            stamp=settings.stamp,
            examples=count,
            jobs=[job.id for job in self._registry.jobs_in(project)],
            learns=settings.learns,
            skips=settings.skips,
            role=visitor.role_in(project) or "reviewer",
            has_link=any(link.digest for link in state.links),
            links=links_of(state) if visitor.owns(project) else [],
            members=len({member.visitor for member in state.members}),
            gains=gains,
            is_behind=is_behind,
        )
