"""A file of texts with known answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

from seqgpt.codebook.names import read_names, split_labels
from seqgpt.codebook.questions import Choice, Values
from seqgpt.errors import InvalidInputError
from seqgpt_webui.evaluation import messages
from seqgpt_webui.evaluation.known import (
    Plain,
    is_span_list,
    known_answer,
    known_places,
    split_cell,
)
from seqgpt_webui.files.formats import Reading
from seqgpt_webui.files.layout import find_column, fold, is_blank
from seqgpt_webui.files.table import Table


@dataclass(frozen=True)
class Example:
    text: str
    question: Choice | Values
    known: Plain


def read_examples(
    path: Path,
    form: Mapping[str, Any],
    names: Sequence[str] = (),
    asked: Sequence[Sequence[str]] = (),
) -> tuple[Sequence[str], list[Example]]:
    """The labels or fields, and the examples. `form` is a job's, whose names go before `names`.

    With none they come from the known answers. A column `fields`, or else `asked`, says which
    fields each row was labelled for.
    """
    table = Table.open(path, path.name)
    sheet = table.sheet(Reading(column=form.get("known_column")))
    columns = sheet.layout.columns
    has = {fold(name) for name in columns}
    usual = next((name for name in ("spans", "label", "labels") if name in has), "label")
    known_at = find_column(columns, form.get("known_column") or usual)
    column = form.get("column") or ("text" if "text" in has else None)
    text_at = find_column(columns, column) if column else sheet.text_column
    records = [(n, row) for n, row in table.records(sheet.layout) if not is_blank(row)]
    typed = form["fields"] if isinstance(form.get("fields"), dict) else {}
    names = read_names(list(typed) or form.get("fields") or form.get("labels") or names)
    if "fields" in has:
        asked = [split_labels(row[find_column(columns, "fields")]) for _, row in records]
        names = names or tuple(dict.fromkeys(name for of_row in asked for name in of_row))
    rows = [
        (number, row[text_at], row[known_at], of_row)
        for (number, row), of_row in zip_longest(records, asked[: len(records)])
        if row[known_at].strip() and row[text_at].strip()
    ]
    is_multi = form.get("multi_label")
    if rows and (is_multi or not (form.get("fields") or is_span_list(rows[0][2]))):
        cells = [cell for _, _, cell, _ in rows]
        known = [x for cell in cells for x in (split_cell(cell) if is_multi else [cell.strip()])]
        names = names or sorted({fold(label): label for label in known}.values())
        choice = Choice.from_form({**form, "labels": names})
        examples = [
            Example(text, choice, known_answer(choice, cell, text, n)) for n, text, cell, _ in rows
        ]
        can_be_met = any(set(names) & {e.known, *str(e.known).split("; ")} for e in examples)
    else:
        due = [place for n, text, cell, _ in rows for place in known_places(cell, text, names, n)]
        names, examples = names or sorted({field for field, _, _ in due}), []
        for number, text, cell, of_row in rows:
            if fields := [name for name in names if of_row is None or name in of_row]:
                listed = {f: typed[f] for f in fields} if typed else fields
                values = Values.from_form({**form, "fields": listed})
                examples.append(Example(text, values, known_answer(values, cell, text, number)))
        can_be_met = not due or any(
            start >= 0 for _, start, _ in due
        )  # not labels taken for values
    if not examples:
        raise InvalidInputError(messages.NO_KNOWN_ANSWERS())
    if not can_be_met:
        raise InvalidInputError(messages.NEVER_RIGHT(column=columns[known_at]))
    return names, examples
