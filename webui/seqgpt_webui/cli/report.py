"""`seqgpt report`: the findings of one of the service's jobs or projects, as a file to send."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from seqgpt.errors import InvalidInputError
from seqgpt_supervisor.settings import Settings
from seqgpt_webui.cli.console import output, printable
from seqgpt_webui.cli.files import writable
from seqgpt_webui.cli.flags import with_settings
from seqgpt_webui.findings.report.writing import ReportFormat, write_report
from seqgpt_webui.languages import ENGLISH, LANGUAGES
from seqgpt_webui.workspace.stored import stored_scope

_FORMATS: dict[str, ReportFormat] = {".html": "html", ".htm": "html", ".docx": "docx"}


@with_settings("home")
def report(
    settings: Settings,
    of: Annotated[str, typer.Argument(help="A job's or a project's id.")],
    out: Annotated[Path, typer.Option(help=".html or .docx.")] = Path("report.html"),
    by: Annotated[
        list[str] | None, typer.Option(help="A further column, question or field to split by.")
    ] = None,
    language: Annotated[str, typer.Option(help=" or ".join(LANGUAGES))] = ENGLISH,
) -> None:
    """Write a report of the main findings, with charts, quotes and how they were made."""
    if not (kind := _FORMATS.get(writable(out).suffix.lower())):
        raise InvalidInputError("The report's name must end in .html or .docx.")
    if language not in LANGUAGES:
        raise InvalidInputError(f"The language is one of: {', '.join(LANGUAGES)}.")
    scope = stored_scope(settings.home, of)
    with TemporaryDirectory(dir=out.parent, prefix=".seqgpt-") as scratch:
        write_report(scope, kind, language, by or [], whole := Path(scratch) / "report")
        whole.replace(out)
    output.print(printable(f"Wrote {out}."))
