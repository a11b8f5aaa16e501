"""What the File page's two buttons do: try some rows, and start a job."""

import asyncio
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from starlette.requests import Request as HttpRequest

from seqgpt.codebook.book import Codebook
from seqgpt.errors import SeqGPTError
from seqgpt_webui.gateway import while_connected
from seqgpt_webui.jobs.columns import Columns
from seqgpt_webui.jobs.job import Job
from seqgpt_webui.jobs.runner import by_the_model
from seqgpt_webui.jobs.spec import Spec
from seqgpt_webui.jobs.trial import try_rows
from seqgpt_webui.messages import READING
from seqgpt_webui.pages import file_words as words
from seqgpt_webui.pages.drafts import with_typed_read
from seqgpt_webui.pages.job_panel import job_news
from seqgpt_webui.pages.page import Page
from seqgpt_webui.pages.project import filled_from, is_as_saved, news
from seqgpt_webui.pages.project_words import NOT_SAVED, QUESTIONS_RELOADED
from seqgpt_webui.pages.words import TEXT
from seqgpt_webui.projects.advice import alike_labels
from seqgpt_webui.subprocesses import run_in_subprocess

_TRIES_KEPT = 100


class Starting:
    def __init__(self, page: Page, reading_keys: list[str]) -> None:
        self._page, self._services, self._jobs = page, page.services, page.services.jobs
        self._reading_keys = reading_keys
        # For each upload and column, the cells of its last try by row and name.
        self._last_tries: dict[tuple[Path, int], dict[tuple[Any, str], Any]] = {}
        # The job that each form has started, and a lock for as long as it is being made.
        self._started: WeakValueDictionary[str, Job] = WeakValueDictionary()
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def try_some(self, form: dict[str, Any], request: HttpRequest) -> str:
        if refusal := self._refusal(form, request):
            return refusal
        page, (path, said) = self._page, self._read(form, request)
        spec = await while_connected(
            request, run_in_subprocess(READING(), Spec.resolve, path, path.name, said)
        )
        answering = self._services.projects.answering(spec.project)
        trying = try_rows(answering or by_the_model(self._jobs.answerer), path, spec)
        done, columns = await while_connected(request, trying), Columns(spec)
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
            found = await while_connected(request, alike_labels(self._jobs.answerer.ask, codebook))
            return "".join(self._page.notice("warn", sentence) for sentence in found)
        return ""

    async def start_job(self, form: dict[str, Any], request: HttpRequest) -> str:
        if refusal := self._refusal(form, request):
            return refusal
        visitor, model = self._services.visitor(request), (await self._services.status()).model
        key = json.dumps([visitor.owner, form, model and model.identity])
        async with self._locks.setdefault(key, asyncio.Lock()):
            job, said = self._started.get(key), words.ALREADY_STARTED()
            if not job or job not in self._jobs.of(visitor) or job.progress.state == "cancelled":
                path, asked = self._read(form, request)
                await asyncio.to_thread(self._jobs.quota.check, visitor.owner, path.stat().st_size)
                job = await while_connected(
                    request, self._jobs.create(visitor, path, path.name, asked)
                )
                self._started[key], said = job, words.JOB_STARTED()
        return self._page.notice("good", said) + job_news(self._page, job.id)

    def _refusal(self, form: dict[str, Any], request: HttpRequest) -> str:
        """A project's questions must be the ones on screen."""
        if form["project"]:
            project = self._services.projects.get(self._services.visitor(request), form["project"])
            if is_as_saved(form, project):
                return ""
            if form["filled"] == filled_from(project):
                return self._page.notice("warn", NOT_SAVED(name=project.about.name))
            return self._page.notice("warn", QUESTIONS_RELOADED()) + news(self._page, project.id)
        return ""

    def _read(self, form: dict[str, Any], request: HttpRequest) -> tuple[Path, dict[str, Any]]:
        visitor = self._services.visitor(request)
        path, said = (
            self._jobs.uploads.get(visitor.owner, form["upload"] or ""),
            with_typed_read(form),
        )
        if form["project"]:
            reading = {key: form[key] for key in self._reading_keys}
            said = self._services.projects.get(visitor, form["project"]).in_form(reading)
        return path, said | {"language": self._page.language}
