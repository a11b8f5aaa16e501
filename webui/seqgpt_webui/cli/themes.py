"""`seqgpt themes`: what a file of texts is about."""

import asyncio
from collections import Counter
from typing import Annotated

import typer

from seqgpt_supervisor.settings import Settings
from seqgpt_webui.cli.answerer import open_answerer
from seqgpt_webui.cli.console import errors, output, print_json, printable, showing_work
from seqgpt_webui.cli.files import (
    Column,
    Encoding,
    File,
    HeaderRow,
    LastRow,
    Separator,
    SheetName,
    describe,
    existing,
)
from seqgpt_webui.cli.flags import MODEL_FLAGS, Json, with_settings
from seqgpt_webui.files.documents import as_table
from seqgpt_webui.files.formats import Reading
from seqgpt_webui.files.layout import find_column, is_blank
from seqgpt_webui.files.table import Table
from seqgpt_webui.findings.themes import MAX_THEMES, ThemeSample, as_read
from seqgpt_webui.jobs.scans import fill_in_scans
from seqgpt_webui.learning.vectors import Send


@with_settings(*MODEL_FLAGS)
def themes(
    settings: Settings,
    file: File,
    column: Column = None,
    count: Annotated[int | None, typer.Option(min=2, max=MAX_THEMES, help="Of themes.")] = None,
    sheet: SheetName = None,
    header_row: HeaderRow = None,
    encoding: Encoding = None,
    separator: Separator = None,
    last_row: LastRow = None,
    as_json: Json = False,
) -> None:
    """Suggest themes for a file's texts. A large file is sampled."""
    said = Reading(
        encoding, separator, sheet=sheet, header_row=header_row, column=column, last_row=last_row
    )
    with as_table([(existing(file), file.name)]) as named:
        asyncio.run(showing_work(fill_in_scans(named[0])))
        found = (table := Table.open(*named, said)).sheet(said)
        if found.left_out or found.rows_under:
            errors.print(printable(describe(table.format, found.layout)))
        at = find_column(found.layout.columns, column) if column else found.text_column
        texts = [as_read(row[at]) for _, row in table.records(found.layout) if not is_blank(row)]

    async def suggest(send: Send) -> ThemeSample:
        return await (await ThemeSample.of(send, texts)).divided(send, count)

    with open_answerer(settings) as answerer:
        sample = asyncio.run(showing_work(suggest(answerer.ask)))
    theme_of = {
        sample.texts[at]: n for n, theme in enumerate(sample.themes) for at in theme.members
    }
    sizes = Counter(rows := list(map(theme_of.get, texts)))
    if sample.note:
        errors.print(f"{sample.note} The other rows have no theme.")
    if as_json:
        listed = [
            {
                "name": t.name,
                "keywords": t.keywords,
                "size": sizes[n],
                "examples": sample.examples(t),
            }
            for n, t in enumerate(sample.themes)
        ]
        print_json({"themes": listed, "rows": rows})
        return
    for number, theme in enumerate(sample.themes):
        output.print(printable(f"{theme.name} ({sizes[number]:,})"), style="bold")
        lines = [", ".join(theme.keywords), *(f"“{text[:100]}”" for text in sample.examples(theme))]
        output.print(printable("".join(f"  {line}\n" for line in lines)))
