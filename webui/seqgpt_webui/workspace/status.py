"""What the doors say of a job and of a project."""

from dataclasses import dataclass
from typing import Literal

from seqgpt.codebook.questions import Choice, Values
from seqgpt_webui.jobs.runner import Runner
from seqgpt_webui.learning.lesson import MIN_EXAMPLES
from seqgpt_webui.store.computed import Gain
from seqgpt_webui.store.folders import Damaged
from seqgpt_webui.store.progress import JobState, Progress
from seqgpt_webui.store.project import Role
from seqgpt_webui.store.rows import Rows
from seqgpt_webui.workspace.messages import AWAITS_EXAMPLES


@dataclass(frozen=True)
class JobStatus:
    id: str
    file_name: str
    state: JobState | Literal["waiting", "damaged"]
    message: str
    rows: int = 0
    rows_done: int = 0
    rows_per_s: float | None = None
    seconds_left: float | None = None
    model: str | None = None
    answered_by: tuple[str, ...] = ()
    sheet: str = ""
    header_row: int | None = None
    # Where the rows after it, such as totals, were left out.
    last_row: int | None = None
    column: str = ""
    labels: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()
    created_at: float = 0.0
    # None until its project has a name.
    project: str | None = None
    # Rows that the model was not asked about: a person had answered them, or learning was enough.
    rows_remembered: int = 0
    rows_skipped: int = 0
    # Rows that have a text, and a question with no answer of the model's. They count as done.
    rows_failed: int = 0
    # Scanned pages, which are all read before the first row is answered.
    pages: int = 0
    pages_read: int = 0
    # Those of which a part, or all, was not read. Their notes say what.
    documents_incomplete: int = 0

    @classmethod
    def of(
        cls, rows: Rows, progress: Progress, runner: Runner | None, rows_failed: int
    ) -> "JobStatus":
        job, spec = rows.job, rows.job.spec
        labels: list[str] = []
        for question in spec.codebook.of_kind(Choice):
            asked = (job.label_ids[question.name, label] for label in question.labels)
            labels += dict.fromkeys(map(rows.labels.name_of, asked))
        message = runner.waiting_for if runner else progress.message
        seconds_left = None
        if runner:
            seconds_left = progress.scanning_s_left if progress.is_scanning else runner.seconds_left
        if progress.is_waiting:
            message, rows_failed = AWAITS_EXAMPLES(count=MIN_EXAMPLES), 0
        return cls(
            id=job.id,
            file_name=spec.file_name,
            state="waiting" if progress.is_waiting else progress.state,
            message=message,
            rows=progress.rows,
            rows_done=progress.rows_done,
            rows_per_s=runner.rows_per_s if runner else None,
            seconds_left=seconds_left,
            model=progress.model,
            answered_by=progress.answered_by,
            sheet=spec.layout.sheet,
            header_row=spec.layout.header_row,
            last_row=spec.layout.last_row,
            column=spec.column_name,
            labels=tuple(labels),
            fields=tuple(name for q in spec.codebook.of_kind(Values) for name in q.fields),
            created_at=progress.created_at,
            project=job.project.id if rows.state.settings.name else None,
            rows_remembered=progress.rows_remembered,
            rows_skipped=progress.rows_skipped,
            rows_failed=rows_failed,
            pages=progress.pages,
            pages_read=progress.pages_read,
            documents_incomplete=progress.documents_incomplete,
        )

    @classmethod
    def of_damaged(cls, job: Damaged) -> "JobStatus":
        return cls(job.id, job.card.name, "damaged", job.message)


@dataclass(frozen=True)
class LinkStatus:
    id: int
    role: Role
    made_at: float | None
    # The names of those who have come in by it.
    members: list[str]


@dataclass(frozen=True)
class ProjectStatus:
    id: str
    name: str
    codebook: dict[str, object]
    # It changes with the codebook.
    stamp: str
    examples: int
    jobs: list[str]
    learns: bool
    skips: bool
    # The caller's.
    role: Role
    has_link: bool
    # For an owner.
    links: list[LinkStatus]
    # Those who have come in by a link.
    members: int
    # Of the last lesson.
    gains: list[Gain]
    # Whether there are changes that it has not seen.
    is_behind: bool
