"""What the File page's two buttons do: try some rows, and start a job."""

import asyncio
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from starlette.requests import Request as HttpRequest

from seqgpt.codebook.book import Codebook, questions_of
from seqgpt.codebook.questions import Question
from seqgpt.errors import SeqGPTError
from seqgpt_webui.files.xlsx_cells import Cell
from seqgpt_webui.gateway import while_connected
from seqgpt_webui.jobs.columns import Columns
from seqgpt_webui.learning.advice import alike_labels
from seqgpt_webui.pages import file_words as words
from seqgpt_webui.pages.drafts import with_typed_read
from seqgpt_webui.pages.job_panel import job_news
from seqgpt_webui.pages.page import Page
from seqgpt_webui.pages.project import filled_from, is_as_saved, news
from seqgpt_webui.pages.project_words import NOT_SAVED, QUESTIONS_RELOADED
from seqgpt_webui.pages.upload import choices_in
from seqgpt_webui.pages.words import TEXT
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.project import Project
from seqgpt_webui.store.spec import FileChoices
from seqgpt_webui.workspace.visitors import Visitor

_TRIES_KEPT = 100


class _Asked(NamedTuple):
    path: Path
    choices: FileChoices
    # None of its own where there is a project.
    questions: tuple[Question, ...]
    project: Project | None


class Starting:
    def __init__(self, page: Page) -> None:
        self._page, self._services, self._jobs = page, page.services, page.services.jobs
        # For each upload and column, the cells of its last try by row and name.
        self._last_tries: dict[tuple[Path, int], dict[tuple[Cell, str], Cell]] = {}
        # The job that each form has started, and a lock for as long as it is being made.
        self._started: WeakValueDictionary[str, Job] = WeakValueDictionary()
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def try_some(self, form: dict[str, Any], request: HttpRequest) -> str:
        page, visitor = self._page, self._services.visitor(request)
        if refusal := self._refusal(form, visitor):
            return refusal
        asked = self._read(form, visitor)
        spec, done = await while_connected(request, self._jobs.try_rows(*asked))
        path, columns = asked.path, Columns(spec)
        rows = [[n, text, *columns.cells(answers, text)] for n, text, answers in done.rows]
        names, before = columns.names(), self._last_tries.pop((path, spec.column), None)
        shares = {name for name in names if re.search(r"(^|_)confidence(_\d+)?$", name)}
        self._last_tries[path, spec.column] = now = {
            (row[0], name): cell
            for row in rows
            for name, cell in zip(names[:-1], row[2:], strict=False)
            if name not in shares
        }
        for oldest in list(self._last_tries)[:-_TRIES_KEPT]:
            del self._last_tries[oldest]
        return page.render(
            "trial",
            trial=done,
            table=[[page.say(words.ROW), page.say(TEXT), *names], *rows],
            shares=shares,
            is_again=before is not None,
            changed={at: old for at, old in (before or {}).items() if now.get(at, old) != old},
            caveats=await page.caveats(spec.codebook),
        )

    async def advise(self, form: dict[str, Any], request: HttpRequest) -> str:
        with suppress(SeqGPTError):  # the trial says what is wrong
            codebook = Codebook.from_form(with_typed_read(form))
            found = await while_connected(
                request, alike_labels(self._services.gateway.ask, codebook)
            )
            return "".join(self._page.notice("warn", sentence) for sentence in found)
        return ""

    async def start_job(self, form: dict[str, Any], request: HttpRequest) -> str:
        visitor, model = self._services.visitor(request), (await self._services.status()).model
        if refusal := self._refusal(form, visitor):
            return refusal
        key = json.dumps([visitor.id, form, model and model.identity])
        async with self._locks.setdefault(key, asyncio.Lock()):
            job, message = self._started.get(key), words.ALREADY_STARTED()
            if not job or job not in self._jobs.of(visitor) or job.progress.state == "cancelled":
                asked = self._read(form, visitor)
                size = asked.path.stat().st_size
                await asyncio.to_thread(self._services.quota.check, visitor.id, size)
                job = await while_connected(request, self._jobs.start(visitor, *asked))
                self._started[key], message = job, words.JOB_STARTED()
        return self._page.notice("good", message) + job_news(self._page, job.id)

    def _refusal(self, form: dict[str, Any], visitor: Visitor) -> str:
        """A project's questions must be the ones on screen."""
        if not form["project"]:
            return ""
        project = self._services.projects.get(visitor, form["project"])
        if is_as_saved(form, project):
            return ""
        if form["filled"] == filled_from(project):
            return self._page.notice("warn", NOT_SAVED(name=project.settings.name))
        return self._page.notice("warn", QUESTIONS_RELOADED()) + news(self._page, project.id)

    def _read(self, form: dict[str, Any], visitor: Visitor) -> _Asked:
        path = self._services.uploads.get(visitor.id, form["upload"] or "")
        choices = choices_in(form, self._page.language)
        if form["project"]:
            return _Asked(path, choices, (), self._services.projects.get(visitor, form["project"]))
        return _Asked(path, choices, questions_of(with_typed_read(form)), None)
