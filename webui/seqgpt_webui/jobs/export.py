"""Write a job's table with its results added. A job that is not done gives what it has."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from seqgpt.codebook.answers import Classification, Extraction
from seqgpt.codebook.questions import Choice, Records
from seqgpt.text.pages import page_of
from seqgpt.wording.messages import BLANK_TEXT
from seqgpt_webui.files import document_table, workbook
from seqgpt_webui.files.csv_writer import write_csv
from seqgpt_webui.files.layout import is_blank, unique_names
from seqgpt_webui.files.xlsx_cells import Cell, is_too_long
from seqgpt_webui.files.xlsx_writer import Addition, add_to_workbook, write_plain
from seqgpt_webui.jobs import messages
from seqgpt_webui.jobs.columns import Columns, best_sentiments, record_cells, record_columns
from seqgpt_webui.jobs.label_studio import write_label_studio
from seqgpt_webui.languages import in_words
from seqgpt_webui.store.answers import Answers, in_text_order
from seqgpt_webui.store.database import writing
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.job import Job

Output = Literal["xlsx", "csv", "tsv", "jsonl", "parquet", "label-studio"]
# A row's number and cells, and its answers if it has any yet.
Lines = Iterator[tuple[int, list[str], Answers | None]]

SUFFIXES: dict[Output, str] = {
    "xlsx": ".xlsx",
    "csv": ".csv",
    "tsv": ".tsv",
    "jsonl": ".jsonl",
    "parquet": ".parquet",
    "label-studio": ".zip",
}


def natural_output(job: Job) -> Output:
    """The kind that the file came as."""
    if job.table.is_workbook:
        return "xlsx"
    kind = job.spec.format.kind
    return kind if kind in ("jsonl", "parquet") else "csv"


def export(
    index: Index, output: Output, target: Path, tables: Sequence[Sequence[Cell]] = ()
) -> None:
    """`target` is replaced only by a whole file. `tables` go into a workbook's summary."""
    columns = Columns(index.job.spec, index.is_revised())
    writers: dict[Output, Callable[[Path], None]] = {
        "xlsx": lambda path: _write_xlsx(index, columns, path, tables),
        "csv": lambda path: write_csv(path, _csv_rows(index, columns)),
        "tsv": lambda path: write_csv(path, _csv_rows(index, columns), "\t"),
        "jsonl": lambda path: _write_jsonl(index, columns, path),
        "parquet": lambda path: _write_parquet(index, columns, path),
        "label-studio": lambda path: write_label_studio(index, _lines(index), path),
    }
    with writing(), TemporaryDirectory(dir=target.parent, prefix=".seqgpt-") as scratch:
        writers[output](Path(scratch) / "out")
        (Path(scratch) / "out").replace(target)


def export_rows(chosen: Sequence[tuple[Index, Collection[int]]], target: Path) -> None:
    """Some rows of some jobs, by their numbers, as one CSV with the columns of them all."""
    added = [Columns(index.job.spec, index.is_revised()) for index, _ in chosen]
    headers = [
        unique_names(["file", "row", *_header(index.job), *columns.names()])
        for (index, _), columns in zip(chosen, added, strict=True)
    ]
    names = list(dict.fromkeys(chain(*headers)))

    def rows() -> Iterator[Sequence[Cell]]:
        for (index, numbers), columns, header in zip(chosen, added, headers, strict=True):
            spec = index.job.spec
            for number, cells, answers in _lines(index):
                if number in numbers:
                    results = columns.cells(answers, cells[spec.column])
                    row: list[Cell] = [spec.file_name, number, *cells, *results]
                    by_name = dict(zip(header, row, strict=True))
                    yield [by_name.get(name) for name in names]

    with writing():
        write_csv(target, chain([names], rows()))


def _lines(index: Index) -> Lines:
    """Blank rows are left out, but in JSON, Parquet or a lone column they are blank texts."""
    job, codebook = index.job, index.rows.codebook
    every_answer, blank = index.rows.every_answer(), Answers.failed(codebook, BLANK_TEXT())
    gap: list[tuple[int, list[str], Answers | None]] = []
    lines = job.table.lines() if job.table.is_json else None
    for number, cells in job.table.records(job.spec.layout):
        line = next(lines).strip() if lines else ""
        if not is_blank(cells):
            yield from gap
            gap.clear()
            answers = next(every_answer)
            if job.spec.format.kind == "documents" and (
                note := document_table.document_in(line).not_read
            ):
                waiting = Answers.failed(codebook, messages.NOT_PROCESSED())
                answers = replace(answers or waiting, not_read=note)
            yield number, cells, answers
        elif line or job.spec.format.kind == "parquet":
            yield number, cells, blank
        elif len(cells) == 1 and lines is None:
            gap.append((number, cells, blank))


def _header(job: Job) -> list[str]:
    layout = job.spec.layout
    return layout.columns if any(layout.columns) else unique_names(layout.columns)


def _csv_rows(index: Index, columns: Columns) -> Iterator[Sequence[Cell]]:
    """Blank rows keep their places."""
    job = index.job
    yield [*_header(job), *columns.names()]
    previous = None
    of_data = (
        (number, [*cells, *columns.cells(answers, cells[job.spec.column])])
        for number, cells, answers in _lines(index)
    )
    for number, row in chain(of_data, _left_out(job, columns)):
        for _ in range((previous or number) + 1, number):
            yield []
        yield row
        previous = number


def _left_out(job: Job, columns: Columns) -> Iterator[tuple[int, list[Cell]]]:
    """The rows below the data, such as totals, as they were. Their note says that they are."""
    width, no_answers = len(job.spec.layout.columns), [""] * (len(columns.names()) - 1)
    note = in_words(messages.LEFT_OUT(), job.spec.language)
    for number, cells in job.table.left_out(job.spec.layout):
        padded = [*cells, *[""] * (width - len(cells))]
        yield number, [*padded[:width], *no_answers, note, *filter(None, padded[width:])]


def _write_parquet(index: Index, columns: Columns, path: Path) -> None:
    """The columns of a file that came as Parquet keep their types. Those of others are text."""
    from seqgpt_webui.files.parquet_writer import write_parquet

    spec = index.job.spec
    original = index.job.table.path if spec.format.kind == "parquet" else None
    names = [] if original else unique_names(spec.layout.columns)
    rows = (
        [*cells[: len(names)], *columns.cells(answers, cells[spec.column])]
        for _, cells, answers in _lines(index)
    )
    blank = [*[""] * len(names), *columns.cells(None, "")]
    write_parquet(path, [*names, *columns.names()], blank, rows, beside=original)


def _write_jsonl(index: Index, columns: Columns, path: Path) -> None:
    job, spec = index.job, index.job.spec
    has_sentiments = any(question.sentiment for question in spec.codebook.of_kind(Choice))
    names = columns.names("scores", "spans", "model", *(["sentiments"] if has_sentiments else []))
    keys = unique_names(spec.layout.columns)
    # An object that came as JSON is continued as it stands, so its values keep their types.
    originals = (
        (line.strip() for line in job.table.lines()) if spec.format.kind == "jsonl" else None
    )
    read = 0
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for number, cells, answers in _lines(index):
            opening = ""
            while originals and read < number:
                opening, read = next(originals), read + 1
            if not opening.startswith("{"):
                opening = json.dumps(dict(zip(keys, cells, strict=True)), ensure_ascii=False)
            text, known = cells[spec.column], answers or Answers()
            choices = (a for a in known.model.values() if isinstance(a, Classification))
            values: list[object] = [
                *columns.cells(answers, text),
                next((choice.scores for choice in choices), {}),
                _spans(known, text),
                known.answered_by or job.progress.model,
            ]
            if has_sentiments:
                values.append(_sentiments(known))
            added = json.dumps(
                dict(zip(names, values, strict=True)), ensure_ascii=False, default=str
            )
            file.write(f"{opening[:-1]}{', ' if opening[1:-1].strip() else ''}{added[1:]}\n")


def _sentiments(answers: Answers) -> dict[str, dict[str, object]]:
    return {
        question: {label: asdict(sentiment) for label, sentiment in found.items()}
        for question, found in best_sentiments(answers).items()
    }


def _spans(answers: Answers, text: str) -> list[dict[str, object]]:
    """Of the best answers. A person's value that is not in the text is at 0 to 0, on no page."""
    spans = []
    for answer in map(in_text_order, answers.by_question.values()):
        for span in answer.spans if isinstance(answer, Extraction) else ():
            page = page_of(text, span.start) if span.end else None
            spans.append(vars(span) | ({"page": page} if page else {}))
    return spans


def _write_xlsx(
    index: Index, columns: Columns, path: Path, tables: Sequence[Sequence[Cell]]
) -> None:
    job = index.job
    spec, layout = job.spec, job.spec.layout
    source, is_text = job.table.path, not job.table.is_workbook
    shift = _shift(job)
    if is_text:
        write_plain(source := path.with_name("plain"), {layout.sheet: []})
    elif spec.format.kind != "xlsx":
        sheets = {name: workbook.value_rows(source, name) for name in job.table.sheet_names()}
        write_plain(source := path.with_name("plain"), sheets)

    def added() -> Iterator[tuple[int, Sequence[Cell]]]:
        for number, cells, answers in _lines(index):
            results = columns.cells(answers, cells[spec.column])
            if any(map(is_too_long, chain(cells, results))):
                results = columns.cells(answers, cells[spec.column], messages.CELL_CUT())
            yield number + shift, [*cells, *results] if is_text else results
        if is_text:  # a workbook has them where they were
            yield from ((number + shift, row) for number, row in _left_out(job, columns))

    def worded(cell: Cell) -> Cell:
        return in_words(cell, spec.language) if isinstance(cell, str) else cell

    rows: list[Sequence[Cell]] = [
        list(map(worded, row)) for row in (*_summary(index, columns), *tables)
    ]
    summary = (in_words(messages.SUMMARY(), spec.language), rows)
    addition = Addition(
        layout.sheet, len(layout.columns), layout.header_row, columns.names(), added()
    )
    if is_text:
        addition = Addition(layout.sheet, 0, 1, [*_header(job), *addition.names], addition.rows)
    records_sheets = [(q.name, _records(index, q, shift)) for q in spec.codebook.of_kind(Records)]
    add_to_workbook(
        source, path, addition, [*records_sheets, summary], worded(messages.CELLS_CUT())
    )


def _shift(job: Job) -> int:
    """From a row's number in the file to that in the workbook. A new one has its header on top."""
    return 0 if job.table.is_workbook else 2 - job.spec.layout.first_row


def _records(index: Index, question: Records, shift: int) -> Iterator[Sequence[Cell]]:
    yield ["row", *record_columns(question)]
    for number, _, answers in _lines(index):
        for record in record_cells(question, answers or Answers()):
            yield [number + shift, *record.values()]


def _summary(index: Index, columns: Columns) -> list[Sequence[Cell]]:
    job, spec = index.job, index.job.spec
    rows: list[Sequence[Cell]] = [
        [messages.SUMMARY_FILE(), spec.file_name],
        [messages.SUMMARY_COLUMN(), spec.column_name],
        [messages.SUMMARY_ADDED(), ", ".join(columns.names())],
        [messages.SUMMARY_MODEL(), ", ".join(job.progress.answered_by)],
        [messages.SUMMARY_ROWS(), job.progress.rows],
        [messages.SUMMARY_DONE(), job.progress.rows_done],
    ]
    if spec.layout.last_row:
        rows.append([messages.SUMMARY_LEFT_OUT(), spec.layout.last_row + _shift(job)])
    return rows
