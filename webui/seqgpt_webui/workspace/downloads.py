"""A job's download."""

from pathlib import Path

from seqgpt_webui.findings.trends import summary_tables
from seqgpt_webui.jobs.export import Output, export
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.job import Job


def download_job(job: Job, output: Output, target: Path) -> None:
    """A workbook also gets the tables of the job's charts. It is for a child process."""
    index = Index(job)
    export(index, output, target, summary_tables(index) if output == "xlsx" else ())
