"""The table of a job's or a project's rows, in which answers can be changed."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from pydantic import BaseModel, BeforeValidator, Field, Json, TypeAdapter
from starlette.requests import Request as HttpRequest

from seqgpt.codebook.answers import Source
from seqgpt.errors import InvalidInputError, SeqGPTError
from seqgpt_webui.files.limits import MAX_LINES
from seqgpt_webui.findings.browse import browse, unread_documents
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.gateway import while_connected
from seqgpt_webui.pages import project_words as words
from seqgpt_webui.pages.page import Page
from seqgpt_webui.services import Services
from seqgpt_webui.store.answer_data import Answerable, answerable, as_answer
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.examples import Example
from seqgpt_webui.store.groups import Period
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.project import Project
from seqgpt_webui.store.search import View
from seqgpt_webui.workspace.answer_rules import CellEdit
from seqgpt_webui.workspace.examples import delete_examples, edit_examples, matching_examples
from seqgpt_webui.workspace.review import edit_rows
from seqgpt_webui.workspace.visitors import Visitor

_PAGE_ROWS = 25
# A box that was left empty.
Blank = BeforeValidator(lambda sent: None if sent == "" else sent)


class Scoped(BaseModel):
    """The File page's ended job and its project, and which of them is looked at."""

    job: str | None = None
    project: str | None = None
    of: Literal["job", "project", "examples"] = "job"

    async def scope_in(self, services: Services, visitor: Visitor) -> Scope:
        if self.job and (self.of == "job" or not self.project):
            return Scope.of_job(services.jobs.use(visitor, self.job))
        return await services.projects.scope(services.projects.get(visitor, self.project))


class Bar(BaseModel):
    """What a click on the chart narrows the rows to."""

    title: str
    by: str = ""
    period: Period | None = None
    group: str | None = None
    job: str = ""


class Shown(Scoped):
    search: str = ""
    # The question's name and the label.
    answer: Annotated[Json[tuple[str, str]] | None, Blank] = None
    source: Annotated[Source | None, Blank] = None
    below: Annotated[float | None, Blank] = None
    order: Literal["row", "least_sure", "surest"] = "row"
    from_row: Annotated[int | None, Blank] = None
    bar: Annotated[Json[Bar] | None, Blank] = None

    @property
    def view(self) -> View:
        question, label = self.answer or ("", None)
        bar = self.bar or Bar(title="")
        return View(
            search=self.search.strip(),
            question=question,
            label=label,
            source=self.source,
            below=self.below,
            by=bar.by,
            period=bar.period,
            group=bar.group,
            job=bar.job,
            from_row=self.from_row or 0,
            order=self.order,
        )


class _Action(BaseModel):
    do: Literal["", "set", "set_ticked", "delete"] = ""
    offset: int = Field(0, ge=0, le=MAX_LINES)
    # Each is a `_Line.key`.
    keys: list[Json[tuple[str, int, str]]] = []
    ticked: list[Json[tuple[str, int, str]]] = []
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
    # A job's id, or "" for an example. Then its number and its stamp.
    key: tuple[str, int, str]
    file_name: str
    text: str
    answers: Answers
    questions: dict[str, Answerable]
    # The names of those who have answered it.
    checked_by: list[str]
    # For a document with no text: its name, and what was wrong with it.
    unread: tuple[str, str] | None = None


@dataclass(frozen=True)
class _Table:
    lines: list[_Line]
    count: int
    has_more: bool
    # Where all its matches can be downloaded, below /v1.
    address: str


_QUESTION_AND_LABEL = TypeAdapter(tuple[str, str])


class RowsPanel:
    def __init__(self, page: Page) -> None:
        self._page, self._services = page, page.services

    async def act_and_show(self, form: dict[str, Any], request: HttpRequest) -> str:
        if not (form["job"] or form["project"]):
            return ""
        visitor, shown, action = self._services.visitor(request), Shown(**form), _Action(**form)
        scope = await while_connected(request, shown.scope_in(self._services, visitor))
        if not (questions := answerable(await asyncio.to_thread(scope.codebook))):
            return ""
        if scope.project and not scope.jobs:
            shown.of = "examples"
        problem = ""
        try:
            if action.do:
                await asyncio.to_thread(self._change, scope, visitor, action)
        except SeqGPTError as error:
            problem = error.message
        if scope.project and shown.of == "examples":
            table = await asyncio.to_thread(_of_examples, scope.project, shown.view, action.offset)
        else:
            table = await asyncio.to_thread(_of_jobs, scope, shown.view, action.offset)
        query = {key: value for key, value in vars(shown.view).items() if value is not None}
        return self._page.render(
            "rows",
            shown=shown,
            sent={key: form[key] for key in Shown.model_fields if key in form},
            of=shown.of if scope.project else "job",
            is_of_project=bool(scope.project),
            may_delete=bool(scope.project and visitor.owns(scope.project)),
            questions=questions,
            lines=table.lines,
            count=table.count,
            has_more=table.has_more,
            repeats=scope.repeated_rows,
            offset=action.offset,
            size=_PAGE_ROWS,
            download=f"v1/{table.address}?{urlencode(query | {'format': 'csv'})}",
            problem=problem,
            has_changed=bool(action.do),
        )

    def _change(self, scope: Scope, visitor: Visitor, action: _Action) -> None:
        if not (keys := action.keys or action.ticked):
            raise InvalidInputError(words.TICK_FIRST())
        by_job: dict[str, dict[int, str]] = defaultdict(dict)
        for job_id, number, stamp in keys:
            by_job[job_id][number] = stamp
        of_examples = by_job.pop("", None)
        if of_examples and scope.project and action.do == "delete":
            delete_examples(visitor, scope.project, of_examples)
        elif of_examples and scope.project:
            edit_examples(visitor, scope.project, of_examples, action.edit)
        if by_job:
            jobs = self._services.jobs
            chosen = {jobs.use(visitor, job_id): stamps for job_id, stamps in by_job.items()}
            edit_rows(visitor, chosen, action.edit)


def _of_jobs(scope: Scope, view: View, offset: int) -> _Table:
    found, lines = browse(scope, view, offset, _PAGE_ROWS), []
    blank = defaultdict[Job, set[int]](set)
    for rows, row in found.rows:
        if not row.text.strip():
            blank[rows.job].add(row.number)
    unread = {job: unread_documents(job, numbers) for job, numbers in blank.items()}
    for rows, row in found.rows:
        key, file_name = (rows.job.id, row.number, row.stamp), rows.job.spec.file_name
        questions = {question.name: question for question in answerable(rows.codebook)}
        names = _names(row.example) if row.example and row.answers.person else []
        document = unread.get(rows.job, {}).get(row.number)
        lines.append(_Line(key, file_name, row.text, row.answers, questions, names, document))
    of = f"projects/{scope.project.id}" if scope.project else f"jobs/{next(iter(scope.jobs)).id}"
    return _Table(lines, found.count, found.has_more, f"{of}/rows")


def _of_examples(project: Project, view: View, offset: int) -> _Table:
    """An answer with a retired label is shown too."""
    codebook, examples = matching_examples(project, view)
    questions, lines = {question.name: question for question in answerable(codebook)}, []
    for example in examples[offset : offset + _PAGE_ROWS]:
        given = ((questions[n], data) for n, data in example.answers.items() if n in questions)
        answers = Answers(person={q.name: as_answer(q, example.text, data) for q, data in given})
        key, text = ("", example.id, example.stamp), example.text or example.place
        lines.append(_Line(key, "", text, answers, questions, _names(example)))
    return _Table(lines, len(examples), False, f"projects/{project.id}/examples.csv")


def _names(example: Example) -> list[str]:
    return list(dict.fromkeys(by.name for by in example.signatures.values() if by.name))
