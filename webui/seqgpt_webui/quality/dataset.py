"""A file of texts with known answers, for `seqgpt eval`."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seqgpt.errors import InvalidInputError
from seqgpt.text.labels import split_labels
from seqgpt_webui.quality import messages
from seqgpt_webui.quality.known import is_span_list, known_label, known_places
from seqgpt_webui.quality.metrics import Place
from seqgpt_webui.tables.layout import find_column, fold, is_blank
from seqgpt_webui.tables.table import Table


@dataclass(frozen=True)
class Example:
    text: str
    # The labels to choose from, or the fields to look for.
    names: tuple[str, ...]
    label: str = ""
    places: frozenset[Place] = frozenset()


@dataclass(frozen=True)
class Dataset:
    is_extraction: bool
    names: tuple[str, ...]
    examples: list[Example]


def read_dataset(
    path: Path,
    column: str | None = None,
    known_column: str | None = None,
    names: tuple[str, ...] = (),
    *,
    is_extraction: bool = False,
) -> Dataset:
    """Without `names`, they come from NAME.labels.json beside the file, or from the known answers.

    A column `fields`, or NAME.intents.json, says which fields each row was labelled for.
    """
    table = Table.open(path, path.name)
    sheet = table.sheet(with_column=known_column)
    columns = sheet.layout.columns
    has = {fold(name) for name in columns}
    known_at = find_column(columns, known_column or ("spans" if "spans" in has else "label"))
    column = column or ("text" if "text" in has else None)
    text_at = find_column(columns, column) if column else sheet.text_column
    records = [(n, row) for n, row in table.records(sheet.layout) if not is_blank(row)]
    rows = [
        (at, n, row[text_at], row[known_at])
        for at, (n, row) in enumerate(records)
        if row[known_at].strip() and row[text_at].strip()
    ]
    if not rows:
        raise InvalidInputError(messages.NO_KNOWN_ANSWERS())

    try:
        names = names or tuple(map(str.strip, _beside(path, "labels") or ()))
        intents = _beside(path, "intents")
        asked = (
            [intents["fields_by_intent"][intents["intent_of_row"][at]] for at, *_ in rows]
            if intents
            else None
        )
        if "fields" in has:
            fields_at = find_column(columns, "fields")
            asked = [split_labels(records[at][1][fields_at]) for at, *_ in rows]
            names = names or tuple(dict.fromkeys(name for own in asked for name in own))
    except (ValueError, LookupError, TypeError) as error:
        raise InvalidInputError(
            f"A .labels.json or .intents.json beside {path} is damaged: {error!r}"
        ) from None
    if not (is_extraction or is_span_list(rows[0][3])):
        names = names or tuple(sorted({fold(cell): cell.strip() for *_, cell in rows}.values()))
        labelled = [Example(text, names, known_label(cell, names)) for *_, text, cell in rows]
        if not any(example.label in names for example in labelled):
            raise InvalidInputError(messages.NEVER_RIGHT(column=columns[known_at]))
        return Dataset(False, names, labelled)

    known = [known_places(cell, text, names, number) for _, number, text, cell in rows]
    names = names or tuple(sorted({place[0] for found in known for place in found}))
    examples = []
    for (*_, text, _), found, own in zip(rows, known, asked or [names] * len(rows), strict=True):
        if fields := tuple(name for name in names if name in own):
            examples.append(
                Example(text, fields, places=frozenset(p for p in found if p[0] in fields))
            )
    if not examples:
        raise InvalidInputError(messages.NO_KNOWN_ANSWERS())
    due = [place for example in examples for place in example.places]
    if due and all(start < 0 for _, start, _ in due):  # such as labels, taken for values
        raise InvalidInputError(messages.NEVER_RIGHT(column=columns[known_at]))
    return Dataset(True, names, examples)


def _beside(path: Path, kind: str) -> Any:
    sidecar = path.with_suffix(f".{kind}.json")
    return json.loads(sidecar.read_bytes()) if sidecar.exists() else None
