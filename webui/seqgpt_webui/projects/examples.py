"""Texts with the answers that people have given, and how those are read and written."""

import hashlib
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Records, Values, YesNo
from seqgpt.engine.request import check_text
from seqgpt.errors import InvalidInputError
from seqgpt_webui.evaluation.known import known_answer
from seqgpt_webui.evaluation.messages import ONE_LABEL_ONLY, ONE_VALUE_ONLY, UNKNOWN_NAME
from seqgpt_webui.files.layout import fold
from seqgpt_webui.files.table import Table
from seqgpt_webui.jobs.answers import Checked, Correction, checked_questions
from seqgpt_webui.jobs.job import text_digest
from seqgpt_webui.jobs.spec import Spec
from seqgpt_webui.projects import messages

_YES_OR_NO = dict.fromkeys(("y", "true", "1", "是"), "yes") | dict.fromkeys(
    ("n", "false", "0", "否"), "no"
)


@dataclass(frozen=True)
class Given(Correction):
    # Values that the model found and the person took out.
    rejected: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Example:
    text: str
    # By the question's name. It need not have them all.
    answers: dict[str, Given]

    @property
    def key(self) -> bytes:
        return key_of(self.text)

    @property
    def stamp(self) -> str:
        """It changes with the answers."""
        return hashlib.sha256(repr(sorted(self.answers.items())).encode()).hexdigest()[:12]

    def answer(self, question: Checked) -> Given | None:
        """None also where the codebook has since lost its label or field."""
        given = self.answers.get(question.name)
        return given if given and not _fault(question, given) else None

    def to_data(self) -> dict[str, Any]:
        answers = {
            name: {key: own for key, own in vars(given).items() if own} or {"labels": []}
            for name, given in self.answers.items()
        }
        return {"text": self.text, "answers": answers}


def key_of(text: str) -> bytes:
    """Texts that differ only in white space, or in how a letter is composed, are the same."""
    plain = " ".join(unicodedata.normalize("NFC", text).split())
    return text_digest(plain.encode(errors="replace").decode())


def checked(question: Checked, given: Correction) -> Correction:
    """Tidied, or refused if the question could not have it."""
    if fault := _fault(question, given):
        raise InvalidInputError(fault)
    values = {f: list(dict.fromkeys(filter(None, map(_tidy, v)))) for f, v in given.values.items()}
    # Not a `_fault`: what was stored before the field was given `one` still counts.
    for name, texts in values.items():
        if isinstance(question, Values) and name in question.single_fields and len(texts) > 1:
            raise InvalidInputError(ONE_VALUE_ONLY(name=name))
    records = ({f: text for f, v in own.items() if (text := _tidy(v))} for own in given.records)
    return Correction(list(dict.fromkeys(given.labels)), values, list(filter(None, records)))


def checked_example(codebook: Codebook, example: Example) -> Example:
    check_text(example.text)
    questions = {question.name: question for question in checked_questions(codebook)}
    if unknown := example.answers.keys() - questions or ([] if example.answers else [""]):
        raise InvalidInputError(messages.NO_SUCH_QUESTION(name=min(unknown)[:80]))
    answers = {
        name: Given(
            **vars(checked(questions[name], given)),
            rejected={f: list(map(_tidy, own)) for f, own in given.rejected.items()},
        )
        for name, given in example.answers.items()
    }
    return Example(example.text, answers)


def read_known(path: Path, spec: Spec) -> Iterator[Example]:
    """From the columns named for the questions and fields, and the spec's column of known answers.

    Of one of our own downloads, only the rows that a person answered.
    """
    columns = {fold(name): at for at, name in enumerate(spec.layout.columns) if at != spec.column}
    questions = [q for q in checked_questions(spec.codebook) if not isinstance(q, Records)]
    wanted = [name for q in questions for name in (q.fields if isinstance(q, Values) else [q.name])]
    places = {name: columns[fold(name)] for name in wanted if fold(name) in columns}
    if wanted and spec.known_column is not None and spec.known_column not in places.values():
        places[wanted[0]] = spec.known_column
    if not places:
        raise InvalidInputError(messages.NO_ANSWER_COLUMN(names=", ".join(wanted)))
    is_ours = "source" in columns and any(f"model{fold(name)}" in columns for name in places)
    for number, row in Table(path, spec.format).records(spec.layout):
        cells = {name: row[at].strip() for name, at in places.items()}
        answers = {q.name: given for q in questions if (given := _from_cells(q, cells, is_ours))}
        if (
            answers
            and row[spec.column].strip()
            and (not is_ours or row[columns["source"]] == "person")
        ):
            try:
                yield checked_example(spec.codebook, Example(row[spec.column], answers))
            except InvalidInputError as error:
                raise InvalidInputError(
                    messages.IN_ROW(number=number, reason=error.message)
                ) from None


def _from_cells(question: Choice | Values, cells: Mapping[str, str], is_ours: bool) -> Given | None:
    """An empty cell is an answer not given. In our own download it is a person's "no label"."""
    if isinstance(question, Values):
        values = {
            f: cells[f].replace("；", ";").split(";") for f in question.fields if cells.get(f)
        }
        return Given(values=values) if values else None
    if not (cell := cells.get(question.name)):
        return Given() if is_ours and question.multi_label and cell is not None else None
    cell = _YES_OR_NO.get(fold(cell), cell) if isinstance(question, YesNo) else cell
    labels = str(known_answer(question, cell, "", 0))
    return Given(list(filter(None, labels.split("; "))) if question.multi_label else [labels])


def _fault(question: Checked, given: Correction) -> str:
    outcomes = question.outcomes if isinstance(question, Choice) else ()
    fields = question.fields if isinstance(question, Values) else ()
    parts = question.fields if isinstance(question, Records) else ()
    if unknown := (
        set(given.labels).difference(outcomes)
        | given.values.keys() - fields
        | {name for record in given.records for name in record}.difference(parts)
    ):
        return UNKNOWN_NAME(name=min(unknown)[:80])
    is_single = isinstance(question, Choice) and not question.multi_label
    return ONE_LABEL_ONLY() if is_single and len(set(given.labels)) > 1 else ""


def _tidy(value: str) -> str:
    return value.encode(errors="replace").decode().strip()
