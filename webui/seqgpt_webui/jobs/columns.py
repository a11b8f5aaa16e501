"""The columns that a job adds to its table, and their cells."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Question, Records, Values
from seqgpt.text.pages import page_of
from seqgpt.text.spans import spans_of
from seqgpt.values.reading import Reading
from seqgpt.values.types import read_value
from seqgpt.wording.phrase import in_words
from seqgpt_webui.files.layout import new_names, unique_names
from seqgpt_webui.files.xlsx_cells import Cell
from seqgpt_webui.jobs import messages
from seqgpt_webui.jobs.answers import Answers, as_shown, checked_questions
from seqgpt_webui.jobs.spec import Spec

BETWEEN_VALUES = "; "


@dataclass(frozen=True)
class Columns:
    """Once a job is revised, the usual columns hold the best answer and more say whose it is."""

    spec: Spec
    is_revised: bool = False

    def names(self, *more: str) -> list[str]:
        """Never the name of a column that is there."""
        own = [*self._columns(None), *((name, False, None) for name in ("note", *more))]
        wanted, is_field, _ = zip(*own, strict=True)
        # Our own names are settled first, so that a field called "note" cannot take that name.
        order, columns = (
            sorted(range(len(wanted)), key=is_field.__getitem__),
            self.spec.layout.columns,
        )
        settled = new_names([wanted[n] for n in order], [*columns, *unique_names(columns)])
        return [name for _, name in sorted(zip(order, settled, strict=True))]

    def cells(self, answers: Answers | None, text: str, *notes: str) -> list[Cell]:
        found = _notes(self.spec.codebook, answers) if answers else [messages.NOT_PROCESSED()]
        said = [*found, *notes]
        note = " ".join([in_words(sentence, self.spec.language) for sentence in said])
        return [cell for _, _, cell in self._columns(answers, text)] + [note]

    def _columns(self, answers: Answers | None, text: str = "") -> list[tuple[str, bool, Cell]]:
        """Each one's name, whether a user chose that, and its cell."""
        known, codebook = answers or Answers(), self.spec.codebook
        columns = [
            column for question in codebook.questions for column in columns_of(question, known)
        ]
        if self.spec.format.kind == "documents":
            columns += (
                column for q in codebook.of_kind(Values) for column in page_columns(q, known, text)
            )
        if self.is_revised:
            is_checked = known.source == "person"
            is_begun = "person" in known.sources.values() and not is_checked
            columns.append(("source", False, "person; " * is_begun + known.source * bool(answers)))
            if needs_certainty(codebook):  # what a threshold applies to, if not the label's own
                certainty = as_shown(answers.confidence if answers else None, is_checked=is_checked)
                columns.append(("certainty", False, certainty))
            checked = checked_questions(codebook)
            models = (column for q in checked for column in columns_of(q, Answers(known.model)))
            columns += [(f"model_{name}", False, cell) for name, _, cell in models]
        return columns


def readings(question: Values | Records, field: str, texts: Iterable[str]) -> list[Reading]:
    kind = question.field_types[field]
    return [] if kind == "text" else [read_value(kind, text, question.locale) for text in texts]


def _notes(codebook: Codebook, answers: Answers) -> list[str]:
    """The model's warnings. Those on typed values are for the best values, not for its own."""
    best, outdated = _value_notes(codebook, answers), _value_notes(codebook, Answers(answers.model))
    kept = (note for note in answers.warnings if note in best or note not in outdated)
    return list(dict.fromkeys((*kept, *best)))


def _value_notes(codebook: Codebook, answers: Answers) -> list[str]:
    found: list[Reading] = []
    for values in (question for question in codebook.of_kind(Values) if question.types):
        for field in values.fields:
            found += readings(values, field, answers.values(values, field))
    for records in (question for question in codebook.of_kind(Records) if question.types):
        for field, text in (item for record in answers.records(records) for item in record.items()):
            found += readings(records, field, [text])
    return [reading.note for reading in found if reading.note]


def needs_certainty(codebook: Codebook) -> bool:
    """Whether a row's confidence is other than the column `confidence`."""
    return any(q.name != Choice.name or q.task != Choice.task for q in checked_questions(codebook))


def columns_of(question: Question, answers: Answers) -> list[tuple[str, bool, Cell]]:
    if isinstance(question, Values):
        cells = _field_cells(question, {f: answers.values(question, f) for f in question.fields})
        return [(name, True, cell) for name, cell in cells]
    if isinstance(question, Records):
        listed = json.dumps(record_cells(question, answers), ensure_ascii=False, default=str)
        return [(question.name, False, listed * answers.suggestion(question).answered)]
    if not isinstance(question, Choice):
        return [(question.name, False, answers.suggestion(question).text)]
    given = answers.suggestion(question)
    is_checked = question.name in answers.person or given.source == "person"
    confidence = as_shown(given.confidence, is_checked=is_checked)
    prefix = "" if question.name == Choice.name else f"{question.name}_"
    return [
        (question.name, False, BETWEEN_VALUES.join(answers.labels(question))),
        (f"{prefix}confidence", False, confidence),
    ]


def record_columns(question: Records) -> list[str]:
    return unique_names([name for name, _ in _field_cells(question, {})])


def record_cells(question: Records, answers: Answers) -> list[dict[str, Cell]]:
    records, columns = [], record_columns(question)
    for record in answers.records(question):
        cells = _field_cells(question, {field: [text] for field, text in record.items()})
        filled = (None if cell == "" else cell for _, cell in cells)
        records.append(dict(zip(columns, filled, strict=True)))
    return records


def _field_cells(
    question: Values | Records, texts: Mapping[str, Sequence[str]]
) -> list[tuple[str, Cell]]:
    """A typed value is given as such, and as it was written where that is not clear."""
    cells: list[tuple[str, Cell]] = []
    for field, kind in question.field_types.items():
        read = {text: read_value(kind, text, question.locale) for text in texts.get(field, ())}
        with_currency = {reading.value for reading in read.values() if reading.currency}
        # 9.00 beside RM 9.00 is the same amount once more.
        distinct = dict.fromkeys(
            (text if value is None else value, currency or "")
            for text, (value, currency, _) in read.items()
            if currency or value not in with_currency
        )
        values, currencies = [value for value, _ in distinct], [code for _, code in distinct]
        cells.append((field, values[0] if len(values) == 1 else _listed(values)))
        if kind == "money":
            cells.append((f"{field}_currency", _listed(currencies) if any(currencies) else ""))
    return cells


def _listed(values: Sequence[object]) -> str:
    return BETWEEN_VALUES.join(map(str, values))


def page_columns(question: Values, answers: Answers, text: str) -> list[tuple[str, bool, Cell]]:
    """For each field, the pages of a PDF on which each of its values stands."""
    given = answers.person.get(question.name)
    spans = spans_of(text, given.values) if given else answers.suggestion(question).spans

    def pages(field: str, value: str) -> str:
        found = (
            page_of(text, s.start)
            for s in spans
            if s.field == field and s.text.split() == value.split()
        )
        return ", ".join(map(str, dict.fromkeys(filter(None, found))))

    cells = {f: [pages(f, value) for value in answers.values(question, f)] for f in question.fields}
    return [(f"{f}_page", True, BETWEEN_VALUES.join(own) * any(own)) for f, own in cells.items()]
