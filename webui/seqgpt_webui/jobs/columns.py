"""The columns that a job adds to its table, and their cells."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from seqgpt.codebook.answers import Classification, Generation, Sentiment, Translation
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Question, Records, Values
from seqgpt.text.pages import page_of
from seqgpt.values.reading import Reading
from seqgpt.values.types import read_value
from seqgpt_webui.evaluation.known import join_cell
from seqgpt_webui.files.layout import new_names, unique_names
from seqgpt_webui.files.xlsx_cells import Cell
from seqgpt_webui.jobs import messages
from seqgpt_webui.languages import in_words
from seqgpt_webui.store.answer_data import answerable, as_data
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.spec import Spec

BETWEEN_VALUES = "; "


class Column(NamedTuple):
    name: str
    cell: Cell
    # Whether a user chose its name.
    is_field: bool = False


@dataclass(frozen=True)
class Columns:
    """Once a job is revised, the usual columns hold the best answer and more say whose it is."""

    spec: Spec
    is_revised: bool = False

    def names(self, *more: str) -> list[str]:
        """Never the name of a column that is there."""
        columns = [*self._columns(None, ""), *(Column(name, None) for name in ("note", *more))]
        # Our own names are settled first, so that a field called "note" cannot take that name.
        order = sorted(range(len(columns)), key=lambda at: columns[at].is_field)
        taken = [*self.spec.layout.columns, *unique_names(self.spec.layout.columns)]
        if self.spec.format.flattens:
            taken += [name.partition(".")[0] for name in self.spec.layout.columns]
        settled = new_names([columns[at].name for at in order], taken)
        return [name for _, name in sorted(zip(order, settled, strict=True))]

    def cells(self, answers: Answers | None, text: str, *more_notes: str) -> list[Cell]:
        notes = _notes(self.spec.codebook, answers) if answers else [messages.NOT_PROCESSED()]
        worded = " ".join(in_words(note, self.spec.language) for note in (*notes, *more_notes))
        return [*(column.cell for column in self._columns(answers, text)), worded]

    def _columns(self, answers: Answers | None, text: str) -> list[Column]:
        known, codebook = answers or Answers(), self.spec.codebook
        columns = [column for q in codebook.questions for column in columns_of(q, known)]
        if self.spec.format.kind == "documents":
            for values in codebook.of_kind(Values):
                columns += page_columns(values, known, text)
        if self.is_revised:
            columns.append(Column("source", _source_cell(answers)))
            if needs_certainty(codebook):  # what a threshold applies to, if not the label's own
                is_open = answers is not None and answers.source != "person"
                columns.append(Column("certainty", rounded(known.confidence) if is_open else None))
            for question in answerable(codebook):
                of_model = columns_of(question, Answers(known.model))
                columns += (Column(f"model_{column.name}", column.cell) for column in of_model)
        return columns


def rounded(confidence: float | None) -> float | None:
    """As an export has it, and so as a threshold must count it."""
    return None if confidence is None else round(confidence, 4)


def readings(question: Values | Records, field: str, texts: Iterable[str]) -> list[Reading]:
    kind = question.field_types[field]
    return [] if kind == "text" else [read_value(kind, text, question.locale) for text in texts]


def _source_cell(answers: Answers | None) -> str:
    if answers is None:
        return ""
    if answers.person and answers.source != "person":
        return f"person; {answers.source}"
    felt = (found.source for each in best_sentiments(answers).values() for found in each.values())
    of_machine = {source for source in felt if source != "person"}
    if answers.person and of_machine:  # which a person's labels have kept
        return f"person; {min(of_machine)}"
    return answers.source


def best_sentiments(answers: Answers) -> dict[str, dict[str, Sentiment]]:
    """By the question and the label."""
    return {
        name: {label: best.sentiments[label] for label in best.labels if label in best.sentiments}
        for name, best in answers.by_question.items()
        if isinstance(best, Classification) and best.sentiments
    }


def _notes(codebook: Codebook, answers: Answers) -> list[str]:
    """The model's warnings. Those on typed values are for the best values, not for its own."""
    if not (answers.person or answers.learned):
        return answers.warnings
    best, outdated = _value_notes(codebook, answers), _value_notes(codebook, Answers(answers.model))
    kept = (note for note in answers.warnings if note in best or note not in outdated)
    return list(dict.fromkeys((*kept, *best)))


def _value_notes(codebook: Codebook, answers: Answers) -> list[str]:
    found: list[Reading] = []
    for values in (question for question in codebook.of_kind(Values) if question.types):
        for field in values.fields:
            found += readings(values, field, answers.best(values).values(field))
    for records in (question for question in codebook.of_kind(Records) if question.types):
        for span in answers.best(records).spans:
            found += readings(records, span.field, [span.text])
    return [reading.note for reading in found if reading.note]


def needs_certainty(codebook: Codebook) -> bool:
    """Whether a row's confidence is other than the column `confidence`."""
    return any(
        not isinstance(question, Choice) or question.name != Choice.name or question.sentiment
        for question in answerable(codebook)
    )


def columns_of(question: Question, answers: Answers) -> list[Column]:
    if isinstance(question, Choice):
        answer = answers.best(question)
        confidence = None if answer.source == "person" else answer.confidence
        prefix = "" if question.name == Choice.name else f"{question.name}_"
        columns = [
            Column(question.name, BETWEEN_VALUES.join(answer.labels)),
            Column(f"{prefix}confidence", rounded(confidence)),
        ]
        if question.sentiment:
            cell = sentiment_cell(question, as_data(answer).sentiments)
            columns.append(Column(question.sentiment_column, cell))
        return columns
    if isinstance(question, Values):
        return _field_columns(question, as_data(answers.best(question)).values)
    if isinstance(question, Records):
        listed = json.dumps(record_cells(question, answers), ensure_ascii=False, default=str)
        return [Column(question.name, listed if answers.best(question).answered else "")]
    written = answers.best(question)
    return (
        [Column(question.name, written.text)]
        if isinstance(written, Translation | Generation)
        else []
    )


def sentiment_cell(question: Choice, sentiments: Mapping[str, str]) -> str:
    """Of several labels, each stands before its own. One that is unknown is left out."""
    if not question.multi_label:
        return BETWEEN_VALUES.join(sentiments.values())
    return join_cell([f"{label}: {polarity}" for label, polarity in sentiments.items()])


def record_columns(question: Records) -> list[str]:
    return unique_names([column.name for column in _field_columns(question, {})])


def record_cells(question: Records, answers: Answers) -> list[dict[str, Cell]]:
    records, names = [], record_columns(question)
    for record in as_data(answers.best(question)).records:
        columns = _field_columns(question, {field: [text] for field, text in record.items()})
        cells = (None if column.cell == "" else column.cell for column in columns)
        records.append(dict(zip(names, cells, strict=True)))
    return records


def _field_columns(question: Values | Records, texts: Mapping[str, Sequence[str]]) -> list[Column]:
    """A typed value is given as such, and as it was written where that is not clear."""
    columns = []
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
        cell = values[0] if len(values) == 1 else _listed(values)
        columns.append(Column(field, cell, is_field=True))
        if kind == "money":
            columns.append(Column(f"{field}_currency", _listed(currencies), is_field=True))
    return columns


def page_columns(question: Values, answers: Answers, text: str) -> list[Column]:
    """For each field, the pages of a PDF on which each of its values stands."""
    answer = answers.best(question)

    def pages(field: str, value: str) -> str:
        found = (
            page_of(text, span.start)
            for span in answer.spans
            if span.end and span.field == field and span.text.split() == value.split()
        )
        return ", ".join(map(str, dict.fromkeys(filter(None, found))))

    return [
        Column(f"{field}_page", _listed([pages(field, v) for v in answer.values(field)]), True)
        for field in question.fields
    ]


def _listed(values: Sequence[object]) -> str:
    """Empty where every one of them is."""
    texts = [str(value) for value in values]
    return BETWEEN_VALUES.join(texts) if any(texts) else ""
