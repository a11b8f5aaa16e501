"""`seqgpt learn`: make a project from a file of known answers, and say what it gains."""

import asyncio
import json
import secrets
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from seqgpt.codebook.book import Codebook
from seqgpt.errors import InvalidInputError
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.settings import Settings
from seqgpt_webui import units, work
from seqgpt_webui.cli.answerer import open_answerer
from seqgpt_webui.cli.console import errors, output, printable, progress_line
from seqgpt_webui.cli.files import Column, SheetName, existing, writable
from seqgpt_webui.cli.flags import MODEL_FLAGS, with_settings
from seqgpt_webui.files.formats import Reading
from seqgpt_webui.jobs.runner import Answerer
from seqgpt_webui.learning.lesson import MIN_EXAMPLES
from seqgpt_webui.learning.teacher import Teacher
from seqgpt_webui.store.computed import Gain
from seqgpt_webui.store.folders import remove_folder
from seqgpt_webui.store.project import Project, ProjectSettings
from seqgpt_webui.store.spec import FileChoices
from seqgpt_webui.workspace import sharing
from seqgpt_webui.workspace.exchange import write_export
from seqgpt_webui.workspace.known_answers import import_known
from seqgpt_webui.workspace.projects import name_for_file
from seqgpt_webui.workspace.visitors import Visitor

_SHOW_WAIT_S = 0.25


@with_settings(*MODEL_FLAGS)
def learn(
    settings: Settings,
    examples: Annotated[
        Path, typer.Argument(help="Texts, with a column for each question or field.")
    ],
    codebook: Annotated[Path, typer.Option(help="Questions, as JSON or YAML.")],
    out: Annotated[Path | None, typer.Option(help="Also export the project, as JSON.")] = None,
    column: Column = None,
    sheet: SheetName = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Learn from known answers. Says how much that gains, and gives a project to run."""
    asked, file = Codebook.load(codebook), existing(examples)
    if out and writable(out).exists() and out.samefile(file):
        raise InvalidInputError("--out is the file that is being read. Choose another name.")
    Home(settings.home).create()
    owner = Visitor.with_key(secrets.token_urlsafe(24))
    folder = settings.home / "projects" / secrets.token_hex(8)
    project = Project.create(folder, ProjectSettings(name_for_file(file.name), asked, owner.id))
    try:
        import_known(owner, project, file, FileChoices(Reading(sheet=sheet, column=column)))
        with open_answerer(settings) as answerer:
            gains = asyncio.run(_learned(project, answerer))
        if not gains:
            raise InvalidInputError(f"Learning needs {MIN_EXAMPLES} rows with known answers.")
        if out:
            write_export(project, out)
    except BaseException:
        remove_folder(folder)
        raise
    link = f"#join={project.id}.{sharing.add_link(owner, project, 'owner').secret}"
    if as_json:
        about = {"project": project.id, "link": link, "model": answerer.model.name}
        print(json.dumps(about | {"gains": [asdict(gain) for gain in gains]}, ensure_ascii=False))
        return
    output.print(f"With {answerer.model.name}, on examples that were held out in turn:")
    for gain in gains:
        _report(gain)
    output.print(f"\nTo run it: seqgpt run FILE --project {project.id} --out OUT")
    output.print(f"To open it, add this to the page's address: {link}")


async def _learned(project: Project, answerer: Answerer) -> list[Gain]:
    learning = asyncio.ensure_future(Teacher(project, answerer).lesson())
    with progress_line() as progress:
        while not learning.done():
            await asyncio.wait([learning], timeout=_SHOW_WAIT_S)
            for under_way in work.under_way()[-1:]:
                progress(under_way.title)
    return learning.result().gains


def _report(gain: Gain) -> None:
    measure, percent = "F1" if gain.fields else "accuracy", units.percent
    outcome = f"{percent(gain.before)} to {percent(gain.after)}"
    if not gain.helped:
        outcome = f"{percent(gain.before)}. Learning does not clearly help, so the model answers"
    output.print(printable(f"\n{gain.question}: {measure} {outcome}. Tested on {gain.tested:,}."))
    for field in gain.fields:
        figures = f"{percent(field.before):>4} to {percent(field.after):>4}"
        line = f"  {figures}  {field.answered_by:7}  {field.field} ({field.values:,} values)"
        output.print(printable(line))
    curve = ", ".join(f"{count:,}: {percent(accuracy)}" for count, accuracy in gain.curve)
    output.print(f"  By the number of examples: {curve}")
    output.print(f"  Texts that a job answers without the model: {percent(gain.without_model)}")
    if gain.unfound_count:
        errors.print(f"Values that are not in their texts: {gain.unfound_count:,}", style="yellow")
    for value in gain.unfound:
        errors.print(
            printable(f"  {value.field} “{value.value}” in “{value.text}”"), style="yellow"
        )
