"""The columns that a job adds to its table, and their cells."""

from seqgpt.phrase import translate
from seqgpt_webui.jobs import messages
from seqgpt_webui.jobs.job import Answer
from seqgpt_webui.jobs.spec import Spec
from seqgpt_webui.tables.layout import new_names, unique_names
from seqgpt_webui.tables.xlsx_writer import Cell

BETWEEN_VALUES = "; "


def added_names(spec: Spec, *more: str) -> list[str]:
    """Never the name of a column that is there, and `note` is the last before `more`."""
    fixed = [*(["label", "confidence"] if spec.classify else []), "note", *more]
    fields = spec.extract.fields if spec.extract else ()
    # The fixed names are settled first, so that a field called "note" cannot take that name.
    names = new_names([*fixed, *fields], [*spec.layout.columns, *unique_names(spec.layout.columns)])
    before_note = len(fixed) - len(more) - 1
    return [*names[:before_note], *names[len(fixed) :], *names[before_note : len(fixed)]]


def added_cells(spec: Spec, answer: Answer | None, *notes: str) -> list[Cell]:
    cells: list[Cell] = []
    if spec.classify:
        result = answer.classification if answer else None
        confidence = result.confidence if result else None
        cells += [
            BETWEEN_VALUES.join(result.labels) if result else "",
            None if confidence is None else round(confidence, 4),
        ]
    for field in spec.extract.fields if spec.extract else ():
        cells.append(
            BETWEEN_VALUES.join(answer.extraction.values(field))
            if answer and answer.extraction
            else ""
        )
    said = [*(answer.warnings if answer else [messages.NOT_PROCESSED()]), *notes]
    return [*cells, " ".join(translate(note, spec.language) for note in said)]
