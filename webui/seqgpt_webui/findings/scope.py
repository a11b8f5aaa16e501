"""The rows that are looked at together: one job's, or all of a project's, each counted once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Values
from seqgpt.errors import InvalidInputError
from seqgpt.values.dates import Order
from seqgpt_webui import units
from seqgpt_webui.files.layout import fold, new_names, unique_names
from seqgpt_webui.findings import messages
from seqgpt_webui.findings.splits import has_dates, make_splits
from seqgpt_webui.store.groups import Period, Split
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.project import Project
from seqgpt_webui.store.repeats import Repeats
from seqgpt_webui.store.rows import Rows


@dataclass(frozen=True)
class Scope:
    # The oldest first, each with its rows that a newer one has too.
    jobs: dict[Job, Repeats]
    # None where one job is looked at.
    project: Project | None = None
    repeated_rows: int = 0

    @classmethod
    def of_job(cls, job: Job) -> "Scope":
        return cls({job: Repeats()})

    @classmethod
    def of_project(
        cls, project: Project, jobs: Sequence[Job], repeats: Sequence[Repeats]
    ) -> "Scope":
        """A job with no row of its own, as after its file was run again, is left out."""
        pairs = zip(jobs, repeats, strict=True)
        counted = {job: rows for job, rows in pairs if rows.count < job.progress.rows_done}
        return cls(counted, project, sum(rows.count for rows in repeats))

    def codebook(self) -> Codebook:
        if self.project:
            return self.project.current().settings.codebook
        return Rows(next(iter(self.jobs))).codebook

    def indexes(self) -> Iterator[tuple[Index, Repeats]]:
        """All with the same names for the labels, whatever is renamed meanwhile."""
        state = self.project.current() if self.project else None
        return ((Index(job, state), repeats) for job, repeats in self.jobs.items())

    @property
    def name(self) -> str:
        """The project's, or else the newest file's."""
        named = self.project.state.settings.name if self.project else ""
        return named or next((job.spec.file_name for job in reversed(self.jobs)), "")

    def job_titles(self) -> dict[str, str]:
        """By the job's id, its file's name and its day. No two are the same."""
        titles = [
            f"{job.spec.file_name} {datetime.fromtimestamp(job.progress.created_at, UTC):%m-%d}"
            for job in self.jobs
        ]
        return dict(zip((job.id for job in self.jobs), new_names(titles, []), strict=True))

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

    def answer_splits(self) -> list[Split]:
        """The answers that the rows can be split by."""
        codebook = self.codebook()
        splits = [Split(question=choice.name) for choice in codebook.of_kind(Choice)]
        for values in codebook.of_kind(Values):
            splits += (Split(question=values.name, field=field) for field in values.fields)
        return splits

    def split_by(self, name: str, period: Period | None = None, question: str = "") -> Split:
        """A column, or else a question or a field. With `question`, `name` is one of its fields."""
        if not (name or question):
            return Split()
        if not question and self.having(name):
            return Split(name, period)
        answers = self.answer_splits()
        if question:
            found = [s for s in answers if s.question == question and name in ("", s.field)]
        else:
            found = [s for s in answers if fold(s.name) == fold(name)]
            found = found or [s for s in answers if fold(s.question) == fold(name)]
        if len(found) == 1:
            return found[0]
        names = dict.fromkeys([*self.columns, *(split.name for split in found or answers)])
        raise InvalidInputError(
            messages.NO_SUCH_SPLIT(name=(name or question)[:80], names=", ".join(names)[:600])
        )

    def field_named(self, name: str) -> Split:
        """As `FIELD`, or as `QUESTION.FIELD` where two questions have it."""
        fields = {f"{s.question}.{s.field}": s for s in self.answer_splits() if s.field}
        found = [s for full, s in fields.items() if fold(name) in (fold(full), fold(s.field))]
        if len(found) == 1:
            return found[0]
        names = ", ".join(fields)[:600] or units.MISSING
        raise InvalidInputError(messages.NO_SUCH_FIELD(name=name[:80], names=names))

    def with_usual_period(self, split: Split) -> Split:
        """By month, if the newest file that has the column has dates in it. Reads that file."""
        jobs = self.having(split.column) if split.column else []
        is_dates = jobs and has_dates(jobs[-1], split.column)
        return Split(split.column, "month") if is_dates else split

    def having(self, column: str) -> list[Job]:
        named = ((job, map(fold, unique_names(job.spec.layout.columns))) for job in self.jobs)
        return [job for job, names in named if not column or fold(column) in names]

    def prepare(self, split: Split, order: Order | None = None) -> None:
        """If no job has the column, the first says which columns there are."""
        for job in self.having(split.column) or list(self.jobs)[:1]:
            make_splits(job, [split], order)
