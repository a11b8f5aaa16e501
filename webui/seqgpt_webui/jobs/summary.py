"""How a job's answers are distributed."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

from seqgpt_webui.jobs.job import Job


@dataclass(frozen=True)
class Summary:
    revision: int
    rows_done: int
    # Every label with its number of rows, the commonest first. "" stands for no label.
    labels: list[tuple[str, int]]
    # Each field's commonest values, likewise.
    fields: dict[str, list[tuple[str, int]]]


def summarize(job: Job, values_a_field: int) -> Summary:
    revision = job.revision
    rows_done, classify, extract = job.progress.rows_done, job.spec.classify, job.spec.extract
    counts = dict(job.commonest(None, len(classify.labels) + 1)) if classify else {}
    unused = [(label, 0) for label in (classify.labels if classify else ()) if label not in counts]
    values = {
        field: job.commonest(field, values_a_field) for field in (extract.fields if extract else ())
    }
    return Summary(revision, rows_done, [*counts.items(), *unused], values)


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
