"""`seqgpt themes`: what a file of texts is about."""

import asyncio
from collections import Counter
from typing import Annotated

import typer

from seqgpt.codebook.book import Codebook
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
from seqgpt_webui.findings.clauses import is_non_answer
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
        return await (await ThemeSample.of(send, texts)).divided(count)

    with open_answerer(settings) as answerer:
        sample = asyncio.run(showing_work(suggest(answerer.ask)))
    if sample.note:
        errors.print(f"{sample.note} The other rows have no theme.")
    row_themes = [sample.themes_of.get(text, []) for text in texts]
    sizes = Counter(at for of_row in row_themes for at in of_row)
    if as_json:
        print_json(_as_data(sample, texts, row_themes, sizes))
    else:
        _print(sample, sizes)


def _as_data(
    sample: ThemeSample, texts: list[str], row_themes: list[list[int]], sizes: Counter[int]
) -> dict[str, object]:
    labels = sample.labels(are_several=sample.allows_several)
    listed = [
        {
            "name": theme.name,
            "definition": labels[at].definition or theme.name,
            "group": theme.group or None,
            "keywords": theme.keywords,
            "size": sizes[at],
            "examples": sample.examples(theme),
        }
        for at, theme in enumerate(sample.themes)
    ]
    return {
        "themes": listed,
        "rows": [of_row[0] if of_row else None for of_row in row_themes],
        "row_themes": row_themes,
        "non_answers": [at for at, text in enumerate(texts) if is_non_answer(text)],
        "codebook": Codebook((sample.question(),)).to_data() if len(listed) > 1 else None,
    }


def _print(sample: ThemeSample, sizes: Counter[int]) -> None:
    for at, theme in enumerate(sample.themes):
        name = f"{theme.group} › {theme.name}" if theme.group else theme.name
        output.print(printable(f"{name} ({sizes[at]:,})"), style="bold")
        lines = [", ".join(theme.keywords), *(f"“{text[:100]}”" for text in sample.examples(theme))]
        output.print(printable("".join(f"  {line}\n" for line in lines)))
    if sample.without_theme:
        output.print(f"Texts with no theme: {sample.without_theme:,}")
    if sample.non_answers:
        output.print(f"Non-answers such as “n/a”: {sample.non_answers:,} rows")
