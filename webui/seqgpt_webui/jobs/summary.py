"""How a job's answers are distributed."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

from seqgpt.codebook.questions import Choice, Values
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.job import Job


@dataclass(frozen=True)
class Summary:
    # The job's and its project's.
    revisions: tuple[int, int]
    rows_done: int
    # For each choice, every label with its number of rows, the commonest first. "" is no label.
    labels: dict[Choice, list[tuple[str, int]]]
    # Each field's commonest values, likewise.
    fields: dict[str, list[tuple[str, int]]]


def summarize(index: Index, values_a_field: int) -> Summary:
    job, codebook = index.job, index.rows.codebook
    summary = Summary((job.revision, index.rows.state.revision), job.progress.rows_done, {}, {})
    for choice in codebook.of_kind(Choice):
        counts = dict(index.commonest_labels(choice.name))
        every = dict.fromkeys([*counts, *choice.outcomes])
        summary.labels[choice] = [(label, counts.get(label, 0)) for label in every]
    for values in codebook.of_kind(Values):
        for field in values.fields:
            summary.fields[field] = index.commonest_values(values.name, field, values_a_field)
    return summary


class Summaries:
    """For a page that asks every second. Counting again waits for another hundredth of the rows."""

    def __init__(self) -> None:
        self._kept: WeakKeyDictionary[Job, Summary] = WeakKeyDictionary()

    def of(self, job: Job) -> Summary:
        kept, progress = self._kept.get(job), job.progress
        slack = progress.rows_done // 100 if progress.state == "running" else 0
        if (
            kept is None
            or kept.revisions != (job.revision, job.project.current().revision)
            or progress.rows_done - kept.rows_done > slack
        ):
            kept = self._kept[job] = summarize(Index(job), values_a_field=5)
        return kept
