"""The table of a job's or a project's rows, in which answers can be changed."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass
from typing import Annotated, Literal
from urllib.parse import urlencode

from pydantic import BaseModel, Field, TypeAdapter

from seqgpt.codebook.questions import Choice, Translate
from seqgpt.errors import InvalidInputError
from seqgpt_webui.errors import ConflictError
from seqgpt_webui.files.document_table import Document
from seqgpt_webui.files.limits import MAX_LINES
from seqgpt_webui.findings.browse import browse, documents_in
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.pages import project_words as words
from seqgpt_webui.pages.panel import Call, Reply
from seqgpt_webui.pages.steps.place import open_project
from seqgpt_webui.pages.steps.view import Narrowed, is_growing, scope_of
from seqgpt_webui.store.answer_data import Answerable, answerable, as_answer
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.examples import Example
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.project import Project
from seqgpt_webui.store.search import View
from seqgpt_webui.workspace.answer_rules import CellEdit
from seqgpt_webui.workspace.examples import delete_examples, edit_examples, matching_examples
from seqgpt_webui.workspace.review import edit_rows

_PAGE_ROWS = 25


class Listed(Narrowed):
    offset: int = Field(0, ge=0, le=MAX_LINES)


class _Form(BaseModel):
    # By each line's key, as the table last showed them.
    stamps: dict[str, str] = {}
    ticked: list[str] = []


class _Action(BaseModel):
    do: Literal["", "set", "set_ticked", "delete"] = ""
    # Its key, for one cell.
    line: str = ""
    question: str = ""
    field: str = ""
    value: str = ""

    @property
    def edit(self) -> CellEdit:
        if self.do == "set_ticked":
            question, label = _QUESTION_AND_LABEL.validate_json(self.value)
            return CellEdit(question, "", label)
        return CellEdit(self.question, self.field, self.value)


@dataclass(frozen=True)
class _Line:
    # Empty for an example.
    job_id: str
    number: int
    stamp: str
    file_name: str
    text: str
    answers: Answers
    questions: dict[str, Answerable]
    # By the question's name, the label that takes no sentiment.
    none_labels: dict[str, str]
    # The names of those who have answered it.
    checked_by: list[str]
    document: Document | None = None

    @property
    def key(self) -> str:
        return f"{self.job_id}:{self.number}"


@dataclass(frozen=True)
class _Table:
    lines: list[_Line]
    count: int
    has_more: bool
    # Where all its matches can be downloaded, below /v1.
    address: str


_QUESTION_AND_LABEL = TypeAdapter(tuple[str, str])
_JOB_AND_NUMBER = TypeAdapter(tuple[str, Annotated[int, Field(ge=0, le=2**53)]])


async def act_and_show(call: Call) -> Reply:
    opened, at, action = await open_project(call), call.address(Listed), call.action(_Action)
    will_grow = is_growing(call, opened)
    scope, notice = await scope_of(call, opened), ""
    try:
        if action.do:
            await asyncio.to_thread(_change, call, opened.project, action)
    except ConflictError as error:  # the table then shows what is there now
        notice = call.page.notice("bad", error.message)
    is_examples = at.of == "examples" or not opened.jobs
    if is_examples:
        table = await asyncio.to_thread(_of_examples, opened.project, at.view, at.offset)
    else:
        table = await asyncio.to_thread(_of_jobs, scope, at.view, at.offset)
    codebook = await asyncio.to_thread(scope.codebook)
    query = {key: value for key, value in vars(at.view).items() if value is not None}
    html = call.page.render(
        "rows",
        at=at,
        is_examples=is_examples,
        is_of_project=bool(scope.project),
        is_owner=call.visitor.owns(opened.project),
        is_growing=will_grow,
        questions=answerable(codebook),
        translations=codebook.of_kind(Translate),
        table=table,
        repeats=scope.repeated_rows,
        size=_PAGE_ROWS,
        download=f"v1/{table.address}?{urlencode(query | {'format': 'csv'})}",
    )
    return Reply(html, notice)


def _change(call: Call, project: Project, action: _Action) -> None:
    form, visitor = call.form(_Form), call.visitor
    if not (keys := [action.line] if action.line else form.ticked):
        raise InvalidInputError(words.TICK_FIRST())
    by_job: dict[str, dict[int, str]] = defaultdict(dict)
    for key in keys:
        job_id, number = _JOB_AND_NUMBER.validate_python(key.split(":"))
        by_job[job_id][number] = form.stamps.get(key, "")
    of_examples = by_job.pop("", None)
    if of_examples and action.do == "delete":
        delete_examples(visitor, project, of_examples)
    elif of_examples:
        edit_examples(visitor, project, of_examples, action.edit)
    if by_job and action.do != "delete":
        jobs = call.services.jobs
        chosen = {jobs.use(visitor, job_id): stamps for job_id, stamps in by_job.items()}
        edit_rows(visitor, chosen, action.edit)


def _of_jobs(scope: Scope, view: View, offset: int) -> _Table:
    found, lines = browse(scope, view, offset, _PAGE_ROWS), []
    shown = defaultdict[Job, set[int]](set)
    for rows, row in found.rows:
        shown[rows.job].add(row.number)
    documents = {job: documents_in(job, numbers) for job, numbers in shown.items()}
    for rows, row in found.rows:
        key, file_name = (rows.job.id, row.number, row.stamp), rows.job.spec.file_name
        questions = {question.name: question for question in answerable(rows.codebook)}
        names = _names(row.example) if row.example and row.answers.person else []
        document = documents[rows.job].get(row.number)
        nones = {name: rows.none_label(name) for name in questions}
        lines.append(
            _Line(*key, file_name, row.text, row.answers, questions, nones, names, document)
        )
    of = f"projects/{scope.project.id}" if scope.project else f"jobs/{next(iter(scope.jobs)).id}"
    return _Table(lines, found.count, found.has_more, f"{of}/rows")


def _of_examples(project: Project, view: View, offset: int) -> _Table:
    """An answer with a retired label is shown too."""
    codebook, examples = matching_examples(project, view)
    questions, lines = {question.name: question for question in answerable(codebook)}, []
    nones = {choice.name: choice.none for choice in codebook.of_kind(Choice)}
    for example in examples[offset : offset + _PAGE_ROWS]:
        given = ((questions[n], data) for n, data in example.answers.items() if n in questions)
        answers = Answers(person={q.name: as_answer(q, example.text, data) for q, data in given})
        key, text = ("", example.id, example.stamp), example.text or example.place
        lines.append(_Line(*key, "", text, answers, questions, nones, _names(example)))
    return _Table(lines, len(examples), False, f"projects/{project.id}/examples.csv")


def _names(example: Example) -> list[str]:
    return list(dict.fromkeys(by.name for by in example.signatures.values() if by.name))
