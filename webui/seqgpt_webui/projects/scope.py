"""The jobs that are looked at together: one, or all of a project's."""

import filecmp
from collections.abc import Sequence
from dataclasses import dataclass

from seqgpt.codebook.book import Codebook
from seqgpt.values.dates import Order
from seqgpt_webui.files.layout import fold, unique_names
from seqgpt_webui.jobs.job import Job
from seqgpt_webui.jobs.splits import Split, make_split
from seqgpt_webui.projects.project import Project


@dataclass(frozen=True)
class Scope:
    # The oldest first.
    jobs: Sequence[Job]
    project: Project | None = None

    @classmethod
    def of_project(cls, project: Project, jobs: Sequence[Job]) -> "Scope":
        """A file that was run more than once counts once, by its newest job."""

        def is_same(a: Job, b: Job) -> bool:
            is_alike = (a.spec.layout, a.spec.column) == (b.spec.layout, b.spec.column)
            return is_alike and filecmp.cmp(a.table.path, b.table.path, shallow=False)

        # The newest of those that got furthest comes last, and stays.
        done = sorted((j for j in jobs if j.progress.rows_done), key=lambda j: j.progress.rows_done)
        kept = [a for at, a in enumerate(done, 1) if not any(is_same(a, b) for b in done[at:])]
        latest = [job for job in jobs if job in kept]
        return cls(latest, project)

    @property
    def codebook(self) -> Codebook:
        return self.project.about.codebook if self.project else self.jobs[0].codebook

    @property
    def columns(self) -> list[str]:
        """Those that the rows can be split by."""
        names = (
            name
            for job in self.jobs
            for at, name in enumerate(unique_names(job.spec.layout.columns))
            if at != job.spec.column
        )
        return list({fold(name): name for name in names}.values())

    def today(self, job: Job, question: str, label: str) -> str:
        """What a job's label has since been renamed to."""
        return (
            self.project.label_now(question, label, job.progress.created_at)
            if self.project
            else label
        )

    def having(self, column: str) -> list[Job]:
        named = ((job, map(fold, unique_names(job.spec.layout.columns))) for job in self.jobs)
        return [job for job, names in named if not column or fold(column) in names]

    def prepare(self, split: Split, order: Order | None = None) -> list[Job]:
        """The jobs that have the column. If none has, the first says which columns there are."""
        having = self.having(split.column)
        for job in having or self.jobs[:1]:
            make_split(job, split, order)
        return having
