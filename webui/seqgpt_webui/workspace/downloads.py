"""A job's download."""

from pathlib import Path

from seqgpt_webui.findings.report.composing import as_sheet, compose
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.jobs.export import Output, export
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.job import Job


def download_job(job: Job, output: Output, target: Path) -> None:
    """A workbook also gets the sentences and tables of its report. It is for a child process."""
    has_report = output == "xlsx" and job.progress.rows_done
    tables = as_sheet(compose(Scope.of_job(job), job.spec.language)) if has_report else []
    export(Index(job), output, target, tables)
