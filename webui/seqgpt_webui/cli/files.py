"""`seqgpt inspect`, and what the commands for whole files share."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from rich.console import Console

from seqgpt.errors import InvalidInputError
from seqgpt_webui.cli.console import output, print_json, printable
from seqgpt_webui.cli.flags import Json
from seqgpt_webui.files.document_table import Gaps, gaps
from seqgpt_webui.files.documents import as_table
from seqgpt_webui.files.formats import GUESS, Format, Reading
from seqgpt_webui.files.json_rows import dotted
from seqgpt_webui.files.layout import unique_names
from seqgpt_webui.files.messages import NO_ROWS
from seqgpt_webui.files.table import Layout, NoSuchRowError, Sheet, Table

File = Annotated[
    Path,
    typer.Argument(help="A table, one text a line, a document, or a folder or zip of documents."),
]
Column = Annotated[str | None, typer.Option(help="The text column. Guessed when left out.")]
SheetName = Annotated[
    str | None, typer.Option(help="Or a list in JSON. Default: the first that has the column.")
]
HeaderRow = Annotated[int | None, typer.Option(min=0, help="From 1. 0 says that there is none.")]
Encoding = Annotated[str | None, typer.Option(help="Such as gb18030. Guessed when left out.")]
FirstRow = Annotated[int | None, typer.Option(min=1, help="Where the data begins.")]
LastRow = Annotated[
    int | None, typer.Option(min=0, help="Where it ends. Default: above any totals. 0: at the end.")
]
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
    last_row: LastRow = None,
    as_json: Json = False,
) -> None:
    """Show how a file is read: its sheets, header and columns."""
    said = Reading(encoding, separator, quotes, sheet, header_row, first_row, last_row=last_row)
    with as_table([(existing(file), file.name)]) as named:
        table = Table.open(*named, said)
        unread = gaps(table.path)
        # What was said of the rows is about the chosen sheet.
        chosen = table.sheet(said) if said != Reading(encoding, separator, quotes) else None
        sheets = [
            chosen
            if chosen and name == chosen.layout.sheet
            else _scan(table, name, GUESS if sheet else said)
            for name in table.sheet_names()
        ]
    if not any(found.layout.columns for found in sheets):
        raise InvalidInputError(NO_ROWS())
    described = [
        {
            "name": found.layout.sheet,
            "header_row": found.layout.header_row,
            "first_row": found.layout.first_row,
            "last_row": found.last_row or None,
            "totals_row": found.layout.totals_row,
            "rows_under": found.rows_under or None,
            "columns": found.layout.columns,
            "rows": found.rows,
            "text_column": unique_names(found.layout.columns)[found.text_column]
            if found.rows
            else None,
        }
        for found in sheets
    ]
    if as_json:
        notes = [{"file": name, "note": note} for name, note in unread.first]
        more = {"scanned_pages": unread.scans, "documents_incomplete": unread.documents}
        is_documents = table.format.kind == "documents"
        print_json({"sheets": described} | (more | {"notes": notes} if is_documents else {}))
        return
    for found, facts in zip(sheets, described, strict=True):
        output.print(
            printable(f"{describe(table.format, found.layout)}, {found.rows:,} rows"), style="bold"
        )
        if found.rows:
            names = ", ".join(unique_names(found.layout.columns))
            output.print(printable(f"  Columns: {names}\n  Text: {facts['text_column']}"))
    print_gaps(unread, output)


def print_gaps(unread: Gaps, console: Console) -> None:
    if unread.scans:
        console.print(f"Scanned pages, which `run` reads first: {unread.scans:,}")
    if unread.documents:
        console.print(f"Documents that were not read in full: {unread.documents:,}", style="yellow")
    for name, note in unread.first:
        console.print(printable(f"  {name}: {note}"))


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


def describe(read_as: Format, layout: Layout) -> str:
    shape = _describe_shape(read_as, layout)
    if layout.totals_row:
        return f"{shape}, totals from row {layout.totals_row} on left out (--last-row 0 keeps them)"
    return f"{shape}, rows after row {layout.last_row} left out" if layout.last_row else shape


def _describe_shape(read_as: Format, layout: Layout) -> str:
    header = f"header in row {layout.header_row}" if layout.header_row else "no header row"
    if read_as.kind == "documents":
        return "One row a document"
    if layout.header_row and layout.first_row > layout.header_row + 1:
        header += f", data from row {layout.first_row}"
    if read_as.kind == "parquet":
        return "Parquet"
    if read_as.rows_under:
        return f"JSON in {read_as.encoding}, rows under “{dotted(read_as.rows_under)}”"
    if not read_as.encoding:
        return f"Sheet “{layout.sheet}”, {header}"
    if read_as.kind == "jsonl":
        return f"JSON Lines in {read_as.encoding}"
    separator = read_as.dialect.separator
    shape = f"separated by {separator!r}" if separator else "one column"
    if separator and (read_as.dialect.has_backslashes or not read_as.dialect.is_quoted):
        shape += ", quotes: backslash" if read_as.dialect.is_quoted else ", quotes: none"
    return f"Text in {read_as.encoding}, {shape}, {header}"
