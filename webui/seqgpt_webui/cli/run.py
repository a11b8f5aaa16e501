"""`seqgpt run`: label a whole file."""

import asyncio
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from seqgpt.codebook.book import Codebook, questions_of
from seqgpt.codebook.names import split_each
from seqgpt.codebook.notation import read_fields
from seqgpt.codebook.questions import KINDS
from seqgpt.errors import InvalidInputError, SeqGPTError
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.settings import Settings
from seqgpt_webui import units
from seqgpt_webui.cli.answerer import open_answerer
from seqgpt_webui.cli.console import errors, output, printable, progress_line, showing_work
from seqgpt_webui.cli.files import (
    Column,
    Encoding,
    File,
    FirstRow,
    HeaderRow,
    LastRow,
    Quotes,
    Separator,
    SheetName,
    describe,
    existing,
    print_gaps,
    writable,
)
from seqgpt_webui.cli.flags import MODEL_FLAGS, with_settings
from seqgpt_webui.cli.texts import Fields, FromLanguage, Labels, To
from seqgpt_webui.files.document_table import gaps
from seqgpt_webui.files.documents import as_table
from seqgpt_webui.files.formats import Reading
from seqgpt_webui.jobs import messages
from seqgpt_webui.jobs.export import SUFFIXES, Output
from seqgpt_webui.jobs.runner import Answerer, Runner
from seqgpt_webui.jobs.scans import read_scans_of
from seqgpt_webui.jobs.trial import check_job
from seqgpt_webui.learning.answering import JobAnswering
from seqgpt_webui.learning.teacher import Teacher
from seqgpt_webui.store.database import DamagedError, DiskFullError
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.spec import FileChoices, Spec
from seqgpt_webui.workspace.downloads import download_job
from seqgpt_webui.workspace.jobs import codebook_for
from seqgpt_webui.workspace.runs import Run

# Fewer than the service's, since a breakdown in this process costs a start of the command.
_TRIES_A_TEXT = 2
_PATIENCE_S = 60.0
_SHOW_WAIT_S = 0.25


@with_settings(*MODEL_FLAGS, of=KINDS.values())
def run(
    settings: Settings,
    file: File,
    out: Annotated[
        Path | None,
        typer.Option(help=".xlsx, .csv, .tsv, .jsonl, .parquet, or .zip for Label Studio."),
    ] = None,
    column: Column = None,
    labels: Labels = None,
    fields: Fields = None,
    codebook: Annotated[Path | None, typer.Option(help="Questions, as JSON or YAML.")] = None,
    project: Annotated[str, typer.Option(help="A project's id, or its exported file.")] = "",
    to: To = "",
    from_language: FromLanguage = "auto",
    sheet: SheetName = None,
    header_row: HeaderRow = None,
    encoding: Encoding = None,
    separator: Separator = None,
    quotes: Quotes = None,
    first_row: FirstRow = None,
    last_row: LastRow = None,
    **question_settings: Any,
) -> None:
    """Label a whole file. If it is interrupted, the same command goes on where it stopped."""
    kind = _output_for(out, existing(file)) if out else None
    this_run = Run(settings.home, project)
    if not (out or this_run.kept_in):
        raise typer.BadParameter(
            "Say where the result goes, or give a project's id.", param_hint="--out"
        )
    short_form = {
        "labels": split_each(labels),
        "fields": read_fields(fields),
        "codebook": codebook and Codebook.load(codebook),
        "target": to,
        "source": from_language,
    }
    asked = codebook_for(questions_of(question_settings | short_form), this_run.codebook)
    reading = Reading(encoding, separator, quotes, sheet, header_row, first_row, column, last_row)
    with ExitStack() as stack:
        table, name = stack.enter_context(as_table([(existing(file), file.name)]))
        spec = Spec.resolve(table, name, asked, FileChoices(reading))
        errors.print(_describe(spec))
        answerer = stack.enter_context(open_answerer(settings))
        to_learn = asyncio.run(check_job(answerer, table, spec))
        if to_learn and not this_run.can_learn(to_learn):
            why = next(iter(to_learn.values()))
            raise InvalidInputError(f"{why} With examples, `seqgpt learn` can still teach it.")
        Home(settings.home).create()
        job = stack.enter_context(this_run.job(table, spec, answerer.model, reading))
        if _describe(job.spec) != _describe(spec):
            errors.print(
                f"It goes on as an earlier release read it: {_describe(job.spec)}. "
                f"To begin anew, delete {job.folder}"
            )
        _answer_all(job, answerer)
        print_gaps(gaps(job.table.path), errors)
        index, places = Index(job), []
        failed = index.count_failed_rows()
        if out and kind:
            download_job(job, kind, out)
            places.append(str(out))
        how_to_retry = f"The same command runs only those again. The rest is kept in {job.folder}"
        if this_run.kept_in:
            how_to_retry = f"To run only those again: seqgpt retry {this_run.hand_over(job)}"
            places.append(f"the project {project}")
        elif not failed:
            this_run.remove(job)
    for caveat in answerer.model.caveats(spec.codebook):
        errors.print(caveat, style="yellow")
    _report(job, places, has_project=bool(project))
    if failed:
        errors.print(
            f"Rows that failed: {failed:,}. Their notes say why. {how_to_retry}", style="yellow"
        )


def _describe(spec: Spec) -> str:
    return printable(f"{describe(spec.format, spec.layout)}, text in “{spec.column_name}”")


def _report(job: Job, places: list[str], *, has_project: bool) -> None:
    done = job.progress
    if has_project:
        errors.print(
            f"Without the model: {done.rows_remembered:,} rows remembered, "
            f"{done.rows_skipped:,} learned."
        )
    nobody = "the project" if has_project else "no model: see the column of notes"
    givers = " and ".join(done.answered_by) or nobody
    output.print(f"Wrote {done.rows:,} rows to {' and '.join(places)}, answered by {givers}.")


def _output_for(out: Path, file: Path) -> Output:
    """Checked before the work, not after it."""
    kinds = {suffix: kind for kind, suffix in SUFFIXES.items()}
    if out.suffix.lower() not in kinds:
        raise InvalidInputError(messages.WRONG_FORMAT(names=", ".join(kinds)))
    if writable(out).exists() and out.samefile(file):
        raise InvalidInputError("--out is the file that is being read. Choose another name.")
    return kinds[out.suffix.lower()]


def _answer_all(job: Job, answerer: Answerer) -> None:
    if job.progress.texts_to_retry:
        errors.print(f"Failed rows to run again: {Index(job).count_failed_rows():,}.")
    elif job.progress.rows_done:
        errors.print(f"Going on after {job.progress.rows_done:,} rows.")
    elif job.progress.pages_read:
        errors.print(f"Going on after {job.progress.pages_read:,} scanned pages.")
    answering = JobAnswering(job, Teacher(job.project, answerer), answerer.ask)
    runner = Runner(job, answerer, answering, tries_a_text=_TRIES_A_TEXT, patience_s=_PATIENCE_S)
    try:
        asyncio.run(_finish(job, runner))
    except (KeyboardInterrupt, SeqGPTError) as error:
        if isinstance(error, SeqGPTError):  # Ctrl-C may have come in the middle of a write
            with suppress(DiskFullError, DamagedError):
                job.keep_suspicion(runner.suspicion)
        errors.print("Stopped. The same command goes on from here.")
        raise


async def _finish(job: Job, runner: Runner) -> None:
    await showing_work(read_scans_of(job, asyncio.Lock()))
    with progress_line() as progress:
        while job.progress.state == "running":
            computing = asyncio.ensure_future(runner.compute())
            while not computing.done():
                await asyncio.wait([computing], timeout=_SHOW_WAIT_S)
                if runner.waiting_for:
                    progress(f"Waiting: {runner.waiting_for}")
            runner.store(*computing.result())
            if job.progress.state != "running":
                return
            left = units.duration((runner.seconds_left or 0) * 1000)
            rate = units.number(runner.rows_per_s, 1)
            done = f"{job.progress.rows_done:,} of {job.progress.rows:,}"
            progress(f"Rows: {done}, {rate} a second, {left} left")
