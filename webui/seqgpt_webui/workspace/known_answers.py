"""Examples as a table: read from the columns that are named for the questions, and written so."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice, product
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from seqgpt.codebook.answers import Polarity
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Records, Values, YesNo
from seqgpt.errors import InvalidInputError
from seqgpt_webui.evaluation.known import join_cell, label_meant, split_cell
from seqgpt_webui.files.csv_writer import undefused, write_csv
from seqgpt_webui.files.layout import fold
from seqgpt_webui.files.table import Table
from seqgpt_webui.jobs.columns import sentiment_cell
from seqgpt_webui.store.answer_data import Answerable, AnswerData, answerable
from seqgpt_webui.store.examples import MAX_EXAMPLES, Example
from seqgpt_webui.store.labels import Labels
from seqgpt_webui.store.project import Project
from seqgpt_webui.store.search import View
from seqgpt_webui.store.spec import FileChoices, Spec
from seqgpt_webui.workspace import messages
from seqgpt_webui.workspace.answer_rules import Effect, polarity_meant
from seqgpt_webui.workspace.examples import matching_examples, store_examples, validated_example
from seqgpt_webui.workspace.visitors import Visitor

_TEXT = "text"
# In a cell, a person's word that there is no label or no value. An empty cell is no answer.
_NOTHING = "[]"
_YES_OR_NO = {
    **dict.fromkeys(("y", "true", "1", "是"), "yes"),
    **dict.fromkeys(("n", "false", "0", "否"), "no"),
}
_RECORDS = TypeAdapter(list[dict[str, str]], config={"coerce_numbers_to_str": True})
# Where a question has no column of its own, and is the only one of its kind.
_USUAL_COLUMNS = {"choice": ("label", "labels"), "values": ("values", "spans")}
_USUAL_SENTIMENT_COLUMN = "sentiment"
_SENTIMENTS = TypeAdapter(dict[str, str])
# In a slot, for one column that has all of a question's fields.
_WHOLE = ""


class _Span(BaseModel):
    field: str
    text: str


_ALL_VALUES: TypeAdapter[dict[str, list[str] | str | None] | list[_Span]] = TypeAdapter(
    dict[str, list[str] | str | None] | list[_Span], config={"coerce_numbers_to_str": True}
)

# A question's name, and the name of the column: one of its fields, or its own.
Slot = tuple[str, str]


def import_known(
    visitor: Visitor, project: Project, path: Path, choices: FileChoices
) -> Counter[Effect]:
    """Counts the rows that had an answer. It reads the file, so it is for a child process."""
    state = project.current()
    # A retired label's answers are kept as the project's own are, and count when it returns.
    with_retired = tuple(
        question.with_outcomes(
            [*dict.fromkeys([*question.outcomes, *state.labels.names(question.name)])]
        )
        if isinstance(question, Choice)
        else question
        for question in state.settings.codebook.questions
    )
    spec = Spec.resolve(path, path.name, Codebook(with_retired), choices)
    if not choices.reading.column and spec.layout.columns[0] == _TEXT:
        spec = replace(spec, column=0)
    examples = list(islice(read_known(path, spec, state.labels), MAX_EXAMPLES + 1))
    return store_examples(visitor, project, examples, state.labels)


def read_known(path: Path, spec: Spec, labels: Labels | None = None) -> Iterator[Example]:
    """From the columns named for the questions and fields, and the spec's column of known answers.

    Of a job's download, only the rows that a person answered.
    """
    columns = {fold(name): at for at, name in enumerate(spec.layout.columns) if at != spec.column}
    places = _places(spec, columns)
    # Rows of JSON may spell one key in several ways, and each spelling is a column.
    names = [fold(name) for name in spec.layout.columns] if spec.format.flattens else []
    spellings = {
        slot: [at, *(n for n, name in enumerate(names) if name == names[at] and n != spec.column)]
        for slot, at in places.items()
    }
    is_download = "source" in columns and any(f"model{fold(name)}" in columns for _, name in places)
    for number, row in Table(path, spec.format).records(spec.layout):
        if not row[spec.column].strip() or (is_download and row[columns["source"]] != "person"):
            continue
        cells = {
            slot: undefused(next(filter(str.strip, (row[n] for n in alike)), "")).strip()
            for slot, alike in spellings.items()
        }
        if is_download:  # where an empty cell is that person's answer too
            cells = {slot: cell or _NOTHING for slot, cell in cells.items()}
        try:
            found = ((q.name, _from_cells(q, cells)) for q in answerable(spec.codebook))
            if answers := {name: data for name, data in found if data}:
                example = Example(undefused(row[spec.column]), answers)
                yield validated_example(spec.codebook, example, labels)
        except InvalidInputError as error:
            raise InvalidInputError(messages.IN_ROW(number=number, reason=error.message)) from None


def write_examples(project: Project, view: View, target: Path) -> None:
    """As a file that `read_known` gives back. Values are as they were typed."""
    codebook, examples = matching_examples(project, view)
    questions = answerable(codebook)
    rows = [
        [example.text, *(c for q in questions for c in _to_cells(q, example.answers.get(q.name)))]
        for example in examples
    ]
    write_csv(target, [[_TEXT, *_headings(codebook).values()], *rows])


def _slots(question: Answerable) -> list[Slot]:
    names = [*question.fields] if isinstance(question, Values) else [question.name]
    if isinstance(question, Choice) and question.sentiment:
        names.append(question.sentiment_column)
    return [(question.name, name) for name in names]


def _headings(codebook: Codebook) -> dict[Slot, str]:
    """A name that more than one column would have gets its question's before it."""
    slots = [slot for question in answerable(codebook) for slot in _slots(question)]
    uses = Counter([_TEXT, *(fold(name) for _, name in slots)])
    return {(q, name): name if uses[fold(name)] == 1 else f"{q}.{name}" for q, name in slots}


def _places(spec: Spec, columns: Mapping[str, int]) -> dict[Slot, int]:
    headings, places = _headings(spec.codebook), {}
    for slot, heading in headings.items():
        if (at := columns.get(fold(heading), columns.get(fold(slot[1])))) is not None:
            places[slot] = at
    for question in answerable(spec.codebook):
        is_alone = sum(other.task == question.task for other in answerable(spec.codebook)) == 1
        if isinstance(question, Values):  # a map in JSON is read as a column for each of its keys
            stems = (question.name, "values") if is_alone else (question.name,)
            for stem, field in product(stems, question.fields):
                if (at := columns.get(fold(f"{stem}.{field}"))) is not None:
                    places.setdefault((question.name, field), at)
        needed = _slots(question) if isinstance(question, Values) else _slots(question)[:1]
        if not any(slot in places for slot in needed):
            usual = _USUAL_COLUMNS.get(question.kind, ()) if is_alone else ()
            names = (name for name in (fold(question.name), *usual) if name in columns)
            if name := next(names, None):
                places[question.name, _WHOLE if isinstance(question, Values) else question.name] = (
                    columns[name]
                )
    places |= _sentiment_places(spec.codebook, columns, places)
    if headings and spec.known_column is not None and spec.known_column not in places.values():
        places[next(iter(headings))] = spec.known_column
    if not places:
        raise InvalidInputError(messages.NO_ANSWER_COLUMN(names=", ".join(headings.values())))
    return places


def _sentiment_places(
    codebook: Codebook, columns: Mapping[str, int], taken: Mapping[Slot, int]
) -> dict[Slot, int]:
    """Under the usual name, and in a column for each label, as a map in JSON is read."""
    free = {name: at for name, at in columns.items() if at not in taken.values()}
    questions, places = [q for q in codebook.of_kind(Choice) if q.sentiment], {}
    for question in questions:
        column = question.sentiment_column
        stems = [column] if questions[1:] else [_USUAL_SENTIMENT_COLUMN, column]
        for stem, ending in product(stems, ["", *(f".{label}" for label in question.labels)]):
            slot = (question.name, column + ending)
            if slot not in taken and (at := free.get(fold(stem + ending))) is not None:
                places[slot] = at
    return places


def _from_cells(question: Answerable, cells: Mapping[Slot, str]) -> AnswerData | None:
    if isinstance(question, Values) and (whole := cells.get((question.name, _WHOLE))):
        return _all_values(question, whole)
    filled = {name: cells[q, name] for q, name in _slots(question) if cells.get((q, name))}
    if not filled:
        return None
    if isinstance(question, Values):
        values = {name: split_cell(cell) for name, cell in filled.items()}
        return AnswerData(values={name: found for name, found in values.items() if found})
    if not (cell := filled.get(question.name, "")):
        return None
    if isinstance(question, Records):
        try:
            return AnswerData(records=_RECORDS.validate_json(cell))
        except ValidationError:  # a download's, whose values are typed, or somebody's own words
            return None
    if isinstance(question, YesNo):
        cell = _YES_OR_NO.get(fold(cell), cell)
    is_list = cell not in question.outcomes and (question.multi_label or cell == _NOTHING)
    typed = split_cell(cell) if is_list else [cell]
    labels = [label_meant(question.outcomes, label) for label in typed]
    felt = _sentiments(question, labels, filled.get(question.sentiment_column, _NOTHING))
    for label in labels:
        apart = cells.get((question.name, f"{question.sentiment_column}.{label}"), "")
        if apart not in ("", _NOTHING):
            felt[label] = polarity_meant(apart)
    return AnswerData(labels=labels, sentiments=felt)


def _sentiments(question: Choice, labels: list[str], cell: str) -> dict[str, Polarity]:
    """From a map, or from `food: positive; price: negative`. One alone is that of every label."""
    try:
        given = _SENTIMENTS.validate_json(cell)
    except ValidationError:
        parts = (part.rpartition(":") for part in split_cell(cell))
        given = {label.strip(): polarity for label, _, polarity in parts}
    if given.keys() == {""}:
        given = {label: given[""] for label in labels if label != question.none}
    return {label_meant(question.outcomes, x): polarity_meant(felt) for x, felt in given.items()}


def _all_values(question: Values, cell: str) -> AnswerData:
    """A map of fields to their values, or a list of spans. Other fields are passed over."""
    try:
        given = _ALL_VALUES.validate_json(cell)
    except ValidationError:
        raise InvalidInputError(messages.NOT_VALUES(cell=cell[:60])) from None
    pairs = [(span.field, span.text) for span in given] if isinstance(given, list) else []
    for name, found in given.items() if isinstance(given, dict) else ():
        pairs += ((name, value) for value in ([found] if isinstance(found, str) else found or [""]))
    fields, values = {fold(name): name for name in question.fields}, dict[str, list[str]]()
    for name, value in pairs:
        if field := name if name in question.fields else fields.get(fold(name)):
            values.setdefault(field, []).append(value)
    return AnswerData(values=values)


def _to_cells(question: Answerable, data: AnswerData | None) -> list[str]:
    if data is None:
        return ["" for _ in _slots(question)]
    if isinstance(question, Records):
        return [json.dumps(data.records, ensure_ascii=False)]
    if isinstance(question, Choice):
        labels = data.labels[0] if len(data.labels) == 1 else join_cell(data.labels) or _NOTHING
        felt = [sentiment_cell(question, data.sentiments)] if question.sentiment else []
        return [labels, *felt]
    cells = [join_cell(data.values.get(name, [])) for name in question.fields]
    return cells if any(cells) else [_NOTHING, *cells[1:]]
