"""The table of a job's or a project's rows, in which answers can be changed."""

import asyncio
import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from pydantic import BaseModel, BeforeValidator, Field, Json, TypeAdapter
from starlette.requests import Request as HttpRequest

from seqgpt.codebook.answers import Source
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice
from seqgpt.errors import InvalidInputError, SeqGPTError
from seqgpt_webui.errors import ConflictError
from seqgpt_webui.files.limits import MAX_LINES
from seqgpt_webui.jobs.answers import Answers, Checked, Correction, checked_questions
from seqgpt_webui.jobs.manager import Visitor
from seqgpt_webui.jobs.revisions import Row
from seqgpt_webui.jobs.rows import View, read_rows
from seqgpt_webui.jobs.splits import Period
from seqgpt_webui.pages import project_words as words
from seqgpt_webui.pages.page import Page
from seqgpt_webui.projects.browse import browse, matching_examples
from seqgpt_webui.projects.examples import Example, Given, checked_example
from seqgpt_webui.projects.messages import ANSWERED_ELSEWHERE, ANSWERED_IN_PROJECT, NO_SUCH_QUESTION
from seqgpt_webui.projects.review import shown_items
from seqgpt_webui.projects.scope import Scope
from seqgpt_webui.services import Services

_PAGE_ROWS = 25
# A box that was left empty.
Blank = BeforeValidator(lambda sent: None if sent == "" else sent)


class Scoped(BaseModel):
    """The File page's ended job and its project, and which of them is looked at."""

    job: str | None = None
    project: str | None = None
    of: Literal["job", "project", "examples"] = "job"

    def scope_in(self, services: Services, visitor: Visitor) -> Scope:
        if self.job and (self.of == "job" or not self.project):
            return Scope([services.jobs.get(visitor, self.job)])
        return services.projects.scope(services.projects.get(visitor, self.project))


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
        own = {key: getattr(self, key) for key in ("source", "below", "order")}
        own |= self.bar.model_dump(exclude={"title"}) if self.bar else {}
        return View(self.search.strip(), question, label, from_row=self.from_row or 0, **own)


class _Action(BaseModel):
    do: Literal["", "set", "set_ticked", "delete"] = ""
    offset: int = Field(0, ge=0, le=MAX_LINES)
    # Each is a `_Line.key`.
    keys: list[Json[tuple[str, int, str]]] = []
    ticked: list[Json[tuple[str, int, str]]] = []
    question: str = ""
    field: str = ""
    value: str = ""


@dataclass(frozen=True)
class _Line:
    # A job's id, or "" for an example. Then its number and its stamp.
    key: tuple[str, int, str]
    file_name: str
    text: str
    answers: Answers
    questions: dict[str, Checked]
    note: str = ""


class Rows:
    def __init__(self, page: Page) -> None:
        self._page, self._services = page, page.services

    async def act_and_show(self, form: dict[str, Any], request: HttpRequest) -> str:
        if not (form["job"] or form["project"]):
            return ""
        return await asyncio.to_thread(self._act_and_show, form, self._services.visitor(request))

    def _act_and_show(self, form: dict[str, Any], visitor: Visitor) -> str:
        shown, action, problem = Shown(**form), _Action(**form), ""
        scope = shown.scope_in(self._services, visitor)
        if not (questions := checked_questions(scope.codebook)):
            return ""
        if scope.project and not scope.jobs:
            shown.of = "examples"
        try:
            if action.do:
                self._change(scope, visitor, action)
        except SeqGPTError as error:
            problem = error.message
        view, offset, has_more = shown.view, action.offset, False
        if scope.project and shown.of == "examples":
            examples = list(matching_examples(scope.project, view).items())
            count, address = len(examples), f"projects/{scope.project.id}/examples.csv"
            lines = [
                _Line(
                    ("", n, e.stamp),
                    "",
                    e.text,
                    Answers(person={**e.answers}),
                    {q.name: q for q in questions},
                )
                for n, e in examples[offset : offset + _PAGE_ROWS]
            ]
        else:
            found = browse(scope, view, offset, _PAGE_ROWS)
            count, has_more = found.count, found.has_more
            address = (
                f"projects/{scope.project.id}/rows" if scope.project else f"jobs/{shown.job}/rows"
            )
            lines = [
                _Line(
                    (job.id, item.row, item.stamp),
                    job.spec.file_name,
                    item.text,
                    item.answers,
                    {q.name: q for q in checked_questions(job.codebook)},
                    item.reason if ANSWERED_IN_PROJECT.matches(item.reason) else "",
                )
                for job, row in found.rows
                for item in shown_items(job, self._services.projects.holding(job), [row])
            ]
        query = {key: value for key, value in vars(view).items() if value is not None}
        return self._page.render(
            "rows",
            shown=shown,
            sent={key: form[key] for key in Shown.model_fields if key in form},
            of=shown.of if scope.project else "job",
            is_of_project=bool(scope.project),
            questions=questions,
            lines=lines,
            count=count,
            has_more=has_more,
            offset=offset,
            size=_PAGE_ROWS,
            download=f"v1/{address}?{urlencode(query | {'format': 'csv'})}",
            problem=problem,
            has_changed=bool(action.do),
        )

    def _change(self, scope: Scope, visitor: Visitor, action: _Action) -> None:
        if action.do == "set_ticked":
            action.question, action.value = _ANSWER.validate_json(action.value)
        if not (keys := action.keys or action.ticked):
            raise InvalidInputError(words.TICK_FIRST())
        by_job: dict[str, dict[int, str]] = defaultdict(dict)
        for job_id, number, stamp in keys:
            by_job[job_id][number] = stamp
        for number, stamp in by_job.pop("", {}).items():
            if project := scope.project:
                old, codebook = project.example(number), project.about.codebook
                if old.stamp != stamp:
                    raise ConflictError(ANSWERED_ELSEWHERE(text=old.text[:60]))
                answers: dict[str, Given] = {}
                if action.do != "delete":
                    given = _edited(codebook, Answers(person={**old.answers}), action)
                    new = Example(
                        old.text, {name: Given(**vars(own)) for name, own in given.items()}
                    )
                    answers = old.answers | checked_example(codebook, new).answers
                project.replace_example(old, answers, visitor.owner)
        for job_id, stamps in by_job.items():
            review = self._services.projects.review(
                visitor, self._services.jobs.get(visitor, job_id)
            )
            rows = [Row(n, *own) for n, own in read_rows(review.job, list(stamps)[:1]).items()]
            first = next((item.answers for item in review.items(rows)), Answers())
            review.record_each(stamps, _edited(review.job.codebook, first, action))


_ANSWER = TypeAdapter(tuple[str, str])


def _edited(codebook: Codebook, answers: Answers, action: _Action) -> dict[str, Correction]:
    """The question's whole answer, with what one box now holds."""
    typed = [own for part in re.split("[;；]", action.value) if (own := part.strip())]
    for question in (q for q in checked_questions(codebook) if q.name == action.question):
        if not isinstance(question, Choice):
            values = answers.as_correction(question).values | {action.field: typed}
            return {question.name: Correction(values=values)}
        is_one = action.value in question.outcomes or (action.value and not question.multi_label)
        return {question.name: Correction([action.value] if is_one else typed)}
    raise InvalidInputError(NO_SUCH_QUESTION(name=action.question[:80]))
