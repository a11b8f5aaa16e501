"""Write a job's table with its results added. A job that is not done gives what it has."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from seqgpt.codebook.answers import Classification, Extraction
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Records
from seqgpt.text.pages import page_of
from seqgpt.wording.messages import BLANK_TEXT
from seqgpt_webui.files import document_table, workbook
from seqgpt_webui.files.csv_writer import write_csv
from seqgpt_webui.files.layout import is_blank, unique_names
from seqgpt_webui.files.xlsx_cells import MAX_CELL_CHARS, Cell
from seqgpt_webui.files.xlsx_writer import Addition, add_to_workbook, write_plain
from seqgpt_webui.jobs import messages
from seqgpt_webui.jobs.columns import Columns, record_cells, record_columns
from seqgpt_webui.jobs.label_studio import write_label_studio
from seqgpt_webui.jobs.summary import summarize
from seqgpt_webui.languages import in_words
from seqgpt_webui.store.answers import Answers, in_text_order
from seqgpt_webui.store.database import writing
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.job import Job

Output = Literal["xlsx", "csv", "tsv", "jsonl", "label-studio"]
# A row's number and cells, and its answers if it has any yet.
Lines = Iterator[tuple[int, list[str], Answers | None]]

SUFFIXES: dict[Output, str] = {
    "xlsx": ".xlsx",
    "csv": ".csv",
    "tsv": ".tsv",
    "jsonl": ".jsonl",
    "label-studio": ".zip",
}
_COMMONEST_VALUES = 20


def natural_output(job: Job) -> Output:
    """The kind that the file came as."""
    if job.table.is_workbook:
        return "xlsx"
    return "jsonl" if job.spec.format.kind == "jsonl" else "csv"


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
    """Blank rows are left out, but a JSON object or a gap in a lone column is a blank text."""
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
            if job.spec.format.kind == "documents" and (note := document_table.note_of(line)):
                answers = _with_note(codebook, answers, note)
            yield number, cells, answers
        elif line:
            yield number, cells, blank
        elif len(cells) == 1 and lines is None:
            gap.append((number, cells, blank))


def _with_note(codebook: Codebook, answers: Answers | None, note: str) -> Answers:
    """With what was wrong with a document, in place of the model's word that its text is blank."""
    answers = answers or Answers.failed(codebook, note)
    noted = {
        name: replace(answer, warnings=[note, *answer.warnings] if answer.answered else [note])
        for name, answer in answers.model.items()
    }
    return replace(answers, model=noted)


def _header(job: Job) -> list[str]:
    layout = job.spec.layout
    return layout.columns if any(layout.columns) else unique_names(layout.columns)


def _csv_rows(index: Index, columns: Columns) -> Iterator[Sequence[Cell]]:
    """Blank rows keep their places."""
    job = index.job
    yield [*_header(job), *columns.names()]
    previous = None
    for number, cells, answers in _lines(index):
        for _ in range((previous or number) + 1, number):
            yield []
        yield [*cells, *columns.cells(answers, cells[job.spec.column])]
        previous = number


def _write_jsonl(index: Index, columns: Columns, path: Path) -> None:
    job, spec = index.job, index.job.spec
    names = columns.names("scores", "spans", "model")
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
            values = [
                *columns.cells(answers, text),
                next((choice.scores for choice in choices), {}),
                _spans(known, text),
                known.answered_by or job.progress.model,
            ]
            added = json.dumps(
                dict(zip(names, values, strict=True)), ensure_ascii=False, default=str
            )
            file.write(f"{opening[:-1]}{', ' if opening[1:-1].strip() else ''}{added[1:]}\n")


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
    shift = 2 - layout.first_row if is_text else 0
    if is_text:
        write_plain(source := path.with_name("plain"), {layout.sheet: []})
    elif spec.format.kind != "xlsx":
        sheets = {name: workbook.value_rows(source, name) for name in job.table.sheet_names()}
        write_plain(source := path.with_name("plain"), sheets)

    def added() -> Iterator[tuple[int, Sequence[Cell]]]:
        for number, cells, answers in _lines(index):
            notes = [messages.CELL_CUT()] if max(map(len, cells)) > MAX_CELL_CHARS else []
            results = columns.cells(answers, cells[spec.column], *notes)
            yield number + shift, [*cells, *results] if is_text else results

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
    add_to_workbook(source, path, addition, [*records_sheets, summary])


def _records(index: Index, question: Records, shift: int) -> Iterator[Sequence[Cell]]:
    yield ["row", *record_columns(question)]
    for number, _, answers in _lines(index):
        for record in record_cells(question, answers or Answers()):
            yield [number + shift, *record.values()]


def _summary(index: Index, columns: Columns) -> list[Sequence[Cell]]:
    job, spec = index.job, index.job.spec
    summary = summarize(index, _COMMONEST_VALUES)
    count_heading = messages.SUMMARY_ROWS()
    rows: list[Sequence[Cell]] = [
        [messages.SUMMARY_FILE(), spec.file_name],
        [messages.SUMMARY_COLUMN(), spec.column_name],
        [messages.SUMMARY_ADDED(), ", ".join(columns.names())],
        [messages.SUMMARY_MODEL(), ", ".join(job.progress.answered_by)],
        [count_heading, job.progress.rows],
        [messages.SUMMARY_DONE(), summary.rows_done],
    ]
    for counts in summary.labels.values():
        rows += [[], [messages.SUMMARY_LABEL(), count_heading]]
        rows += [[label or messages.SUMMARY_NONE(), n] for label, n in counts]
    if summary.fields:
        rows += [
            [],
            [messages.SUMMARY_FIELD(), messages.SUMMARY_VALUE(), count_heading],
        ]
    for field, values in summary.fields.items():
        rows += [[field, value, count] for value, count in values or [("", 0)]]
    return rows
