"""Commands for whole files: inspect and run."""

import asyncio
import fcntl
import filecmp
import hashlib
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.names import split_each
from seqgpt.codebook.notation import read_fields
from seqgpt.codebook.questions import KINDS
from seqgpt.engine.status import ModelInfo
from seqgpt.errors import InvalidInputError, SeqGPTError
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.settings import Settings
from seqgpt_webui import units
from seqgpt_webui.cli.answerer import open_answerer
from seqgpt_webui.cli.console import errors, output, print_json, printable, progress_line
from seqgpt_webui.cli.flags import MODEL_FLAGS, Json, with_settings
from seqgpt_webui.cli.texts import Fields, FromLanguage, Labels, To
from seqgpt_webui.errors import ConflictError
from seqgpt_webui.files.documents import as_table
from seqgpt_webui.files.layout import unique_names
from seqgpt_webui.files.messages import NO_ROWS
from seqgpt_webui.files.table import GUESS, Format, Layout, NoSuchRowError, Reading, Sheet, Table
from seqgpt_webui.jobs import messages
from seqgpt_webui.jobs.database import DamagedError, DiskFullError
from seqgpt_webui.jobs.export import SUFFIXES, Output, export
from seqgpt_webui.jobs.folders import open_folders, remove_folder
from seqgpt_webui.jobs.job import Job
from seqgpt_webui.jobs.retry import begin_retry
from seqgpt_webui.jobs.runner import Runner
from seqgpt_webui.jobs.spec import Spec
from seqgpt_webui.jobs.trial import check_job
from seqgpt_webui.projects.exchange import import_project
from seqgpt_webui.projects.learning import Teacher
from seqgpt_webui.projects.project import Project

# Fewer than the service's, since a breakdown in this process costs a start of the command.
_TRIES_A_TEXT = 2
_PATIENCE_S = 60.0
_SHOW_WAIT_S = 0.25

File = Annotated[
    Path,
    typer.Argument(help="A table, one text a line, a document, or a folder or zip of documents."),
]
Column = Annotated[str | None, typer.Option(help="The text column. Guessed when left out.")]
SheetName = Annotated[str | None, typer.Option(help="Default: the first that has the column.")]
HeaderRow = Annotated[int | None, typer.Option(min=0, help="From 1. 0 says that there is none.")]
Encoding = Annotated[str | None, typer.Option(help="Such as gb18030. Guessed when left out.")]
FirstRow = Annotated[int | None, typer.Option(min=1, help="Where the data begins.")]
Quotes = Annotated[str | None, typer.Option(help="standard, backslash or none.")]
Separator = Annotated[str | None, typer.Option(help="One character, or tab.")]


def inspect(
    file: File,
    header_row: HeaderRow = None,
    encoding: Encoding = None,
    separator: Separator = None,
    quotes: Quotes = None,
    sheet: SheetName = None,
    first_row: FirstRow = None,
    as_json: Json = False,
) -> None:
    """Show how a file is read: its sheets, header and columns."""
    said = Reading(encoding, separator, quotes, sheet, header_row, first_row)
    with as_table([(existing(file), file.name)]) as named:
        table = Table.open(*named, said)
        # What was said of the rows is about the chosen sheet.
        chosen = table.sheet(said) if said != Reading(encoding, separator, quotes) else None
        sheets = [
            chosen
            if chosen and name == chosen.layout.sheet
            else _scan(table, name, GUESS if sheet else said)
            for name in table.sheet_names()
        ]
    if not any(own.layout.columns for own in sheets):
        raise InvalidInputError(NO_ROWS())
    described = [
        {
            "name": found.layout.sheet,
            "header_row": found.layout.header_row,
            "first_row": found.layout.first_row,
            "columns": found.layout.columns,
            "rows": found.rows,
            "text_column": unique_names(found.layout.columns)[found.text_column]
            if found.rows
            else None,
        }
        for found in sheets
    ]
    if as_json:
        print_json({"sheets": described})
        return
    for found, facts in zip(sheets, described, strict=True):
        output.print(
            printable(f"{_describe(table.format, found.layout)}, {found.rows:,} rows"), style="bold"
        )
        if found.rows:
            names = ", ".join(unique_names(found.layout.columns))
            output.print(printable(f"  Columns: {names}\n  Text: {facts['text_column']}"))


@with_settings(*MODEL_FLAGS, of=KINDS.values())
def run(
    settings: Settings,
    file: File,
    out: Annotated[
        Path | None, typer.Option(help=".xlsx, .csv, .tsv, .jsonl, or .zip for Label Studio.")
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
    **asked: Any,
) -> None:
    """Label a whole file. If it is interrupted, the same command goes on where it stopped."""
    kind, is_kept = out and _output_for(out, existing(file)), project and not Path(project).exists()
    if not (out or is_kept):
        raise typer.BadParameter(
            "Say where the result goes, or give a project's id.", param_hint="--out"
        )
    asked |= {
        "labels": split_each(labels),
        "fields": read_fields(fields),
        "codebook": codebook and Codebook.load(codebook),
        "target": to,
        "source": from_language,
    }
    asked |= vars(Reading(encoding, separator, quotes, sheet, header_row, first_row, column))
    with ExitStack() as stack:
        opened = stack.enter_context(_opened(settings, project)) if project else None
        asked = opened.in_form(asked) | {"project": opened.id * bool(is_kept)} if opened else asked
        table, name = stack.enter_context(as_table([(existing(file), file.name)]))
        spec = Spec.resolve(table, name, asked)
        errors.print(
            printable(f"{_describe(spec.format, spec.layout)}, text in “{spec.column_name}”")
        )
        answerer = stack.enter_context(open_answerer(settings))
        asyncio.run(check_job(answerer, table, spec))
        owner = opened.about.owner if opened else ""
        job = stack.enter_context(_own_job(settings, table, spec, answerer.model, owner))
        answering = (
            Teacher(opened, answerer).answering(answerer.ask, is_job=True) if opened else None
        )
        runner = Runner(
            job, answerer, answering, tries_a_text=_TRIES_A_TEXT, patience_s=_PATIENCE_S
        )
        try:
            asyncio.run(_finish(job, runner))
        except (KeyboardInterrupt, SeqGPTError) as error:
            if isinstance(error, SeqGPTError):  # Ctrl-C may have come in the middle of a write
                with suppress(DiskFullError, DamagedError):
                    job.keep_suspicion(runner.suspicion)
            errors.print("Stopped. The same command goes on from here.")
            raise
        if out and kind:
            export(job, kind, out)
        how_to_retry = f"The same command runs only those again. The rest is kept in {job.folder}"
        if is_kept:
            (jobs := settings.home / "jobs").mkdir(exist_ok=True)
            kept_id = job.folder.rename(jobs / secrets.token_hex(8)).name
            how_to_retry = f"To run only those again: seqgpt retry {kept_id}"
        elif not job.progress.rows_failed:
            remove_folder(job.folder)
    for caveat in answerer.model.caveats(spec.codebook):
        errors.print(caveat, style="yellow")
    givers = " and ".join(job.progress.answered_by) or "no model: see the column of notes"
    done = job.progress
    if opened:
        givers = " and ".join(done.answered_by) or "the project"
        errors.print(
            f"Without the model: {done.rows_remembered:,} rows remembered, "
            f"{done.rows_skipped:,} learned."
        )
    places = " and ".join([str(out)] * bool(out) + [f"the project {project}"] * bool(is_kept))
    output.print(f"Wrote {done.rows:,} rows to {places}, answered by {givers}.")
    if done.rows_failed:
        failed = f"Rows that failed: {done.rows_failed:,}. Their notes say why."
        errors.print(f"{failed} {how_to_retry}", style="yellow")


@contextmanager
def _opened(settings: Settings, project: str) -> Iterator[Project]:
    """An exported one lives only as long as the command. Its owner is then the file's digest."""
    folder = settings.home / "projects" / project
    if Path(project).exists():
        with TemporaryDirectory() as scratch, existing(Path(project)).open("rb") as content:
            digest = hashlib.file_digest(content, "sha256").hexdigest()
            yield import_project(Path(project), Path(scratch) / "project", digest)
    elif project.isalnum() and folder.exists():
        yield Project(folder)
    else:
        raise InvalidInputError(f"{project} is neither a file nor a project in {settings.home}.")


def _scan(table: Table, name: str, said: Reading) -> Sheet:
    try:
        return table.scan(name, said)
    except NoSuchRowError:
        return table.scan(name)


def existing(file: Path) -> Path:
    try:
        os.close(os.open(file, os.O_RDONLY))
    except OSError as error:
        raise InvalidInputError(f"Cannot read {file} ({error.strerror}).") from None
    return file


def writable(out: Path) -> Path:
    """By trying, since permissions do not tell it all."""
    if out.is_dir():
        raise InvalidInputError(f"Cannot write to {out}: it is a folder.")
    try:
        TemporaryDirectory(dir=out.parent, prefix=".seqgpt-").cleanup()
    except OSError as error:
        raise InvalidInputError(f"Cannot write to {out} ({error.strerror}).") from None
    return out


def _output_for(out: Path, file: Path) -> Output:
    """Checked before the work, not after it."""
    kinds = {suffix: kind for kind, suffix in SUFFIXES.items()}
    if out.suffix.lower() not in kinds:
        raise InvalidInputError(messages.WRONG_FORMAT(names=", ".join(kinds)))
    if writable(out).exists() and out.samefile(file):
        raise InvalidInputError("--out is the file that is being read. Choose another name.")
    return kinds[out.suffix.lower()]


def _describe(read_as: Format, layout: Layout) -> str:
    header = f"header in row {layout.header_row}" if layout.header_row else "no header row"
    if read_as.kind == "documents":
        return "One row a document"
    if layout.header_row and layout.first_row > layout.header_row + 1:
        header += f", data from row {layout.first_row}"
    if not read_as.encoding:
        return f"Sheet “{layout.sheet}”, {header}"
    if read_as.kind == "jsonl":
        return f"JSON Lines in {read_as.encoding}"
    separator = read_as.dialect.separator
    shape = f"separated by {separator!r}" if separator else "one column"
    if separator and (read_as.dialect.has_backslashes or not read_as.dialect.is_quoted):
        shape += ", quotes: backslash" if read_as.dialect.is_quoted else ", quotes: none"
    return f"Text in {read_as.encoding}, {shape}, {header}"


@contextmanager
def _own_job(
    settings: Settings, file: Path, spec: Spec, model: ModelInfo, owner: str
) -> Iterator[Job]:
    """The job that the same command left unfinished or with failed rows, or else a new one."""
    Home(settings.home).create()
    with file.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256")
    digest.update(json.dumps([asdict(spec), model.identity, owner]).encode())
    folder = settings.home / "runs" / digest.hexdigest()[:24]
    folder.parent.mkdir(exist_ok=True)
    # By what they hold, since another release may have named the folder otherwise.
    same = (
        job.folder
        for job in open_folders(folder.parent, Job)
        if isinstance(job, Job)
        and (job.spec, job.progress.owner) == (spec, owner)
        and job.progress.model_identity
        and model.may_continue(job.progress.model_identity)
        and filecmp.cmp(job.table.path, file, shallow=False)
    )
    folder = next(same, folder)
    with (lock_path := folder.with_suffix(".lock")).open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ConflictError("The same command is already running on this file.") from None
        job = Job(folder) if folder.exists() else Job.create(folder, file, spec, owner)
        if job.progress.state == "done":
            begin_retry(job)
        if job.progress.retry:
            errors.print(f"Failed rows to run again: {job.progress.retry.rows_left:,}.")
        elif job.progress.rows_done:
            errors.print(f"Going on after {job.progress.rows_done:,} rows.")
        yield job
        lock_path.unlink()


async def _finish(job: Job, runner: Runner) -> None:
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
