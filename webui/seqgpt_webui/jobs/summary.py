"""How a job's answers are distributed."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

from seqgpt.codebook.questions import Choice, Values
from seqgpt_webui.jobs.job import Job


@dataclass(frozen=True)
class Summary:
    revision: int
    rows_done: int
    # For each choice, every label with its number of rows, the commonest first. "" is no label.
    labels: dict[Choice, list[tuple[str, int]]]
    # Each field's commonest values, likewise.
    fields: dict[str, list[tuple[str, int]]]


def summarize(job: Job, values_a_field: int) -> Summary:
    summary = Summary(job.revision, job.progress.rows_done, {}, {})
    for choice in job.codebook.of_kind(Choice):
        counts = dict(job.commonest(choice.name, None, len(choice.outcomes) + 1))
        summary.labels[choice] = [
            (x, counts.get(x, 0)) for x in dict.fromkeys([*counts, *choice.outcomes])
        ]
    for values in job.codebook.of_kind(Values):
        for field in values.fields:
            summary.fields[field] = job.commonest(values.name, field, values_a_field)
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
            or kept.revision != job.revision
            or progress.rows_done - kept.rows_done > slack
        ):
            kept = self._kept[job] = summarize(job, values_a_field=5)
        return kept
