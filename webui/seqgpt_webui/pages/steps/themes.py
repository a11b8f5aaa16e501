"""Suggested themes, for a file or for the rows that Findings has been narrowed to."""

import asyncio
import secrets
from dataclasses import replace
from functools import partial
from itertools import chain, repeat
from typing import Literal

from cachetools import LRUCache
from pydantic import BaseModel

from seqgpt.codebook.names import Entry
from seqgpt.errors import InvalidInputError
from seqgpt_webui.errors import NotFoundError
from seqgpt_webui.files.document_messages import SCANS_NOT_YET
from seqgpt_webui.files.document_table import unread_scans
from seqgpt_webui.findings.browse import matching_texts
from seqgpt_webui.findings.messages import THEMES_GONE
from seqgpt_webui.findings.themes import MAX_TEXTS, READ_CHARS, ThemeSample
from seqgpt_webui.jobs.trial import sample_file, sample_texts
from seqgpt_webui.messages import READING
from seqgpt_webui.pages import project_words as words
from seqgpt_webui.pages.panel import Call
from seqgpt_webui.pages.steps.place import open_if_any
from seqgpt_webui.pages.steps.uploaded import Uploaded
from seqgpt_webui.pages.steps.view import Narrowed, scope_of
from seqgpt_webui.subprocesses import run_in_subprocess

_KEPT = 20


class Themed(Narrowed):
    themes: Literal["", "file", "rows"] = ""


class _Form(BaseModel):
    sample: str = ""
    names: list[str] = []
    ticked: list[int] = []


class _Action(BaseModel):
    do: Literal["", "count", "split", "drop", "merge"] = ""
    # A theme's place, or how many themes there should be.
    number: int = 0


class Themes:
    def __init__(self, uploaded: Uploaded) -> None:
        self._uploaded = uploaded
        # By the visitor. Every change gets a new id, so a second click cannot hit another theme.
        self._samples = LRUCache[tuple[str, str], ThemeSample](_KEPT)

    async def act_and_show(self, call: Call) -> str:
        action, form = call.action(_Action), call.form(_Form)
        if not call.address(Themed).themes:
            return ""
        if action.do:
            sample = await call.while_wanted(_changed(call, self._named(call, form), action, form))
        else:
            sample = await self._suggest(call)
        self._samples.pop((call.visitor.id, form.sample), None)
        self._samples[call.visitor.id, key := secrets.token_hex(8)] = sample
        return call.page.render("themes", sample=sample, key=key)

    def as_labels(self, call: Call) -> list[Entry]:
        """For the editor, which has been sent the themes' form. With ticks, only those."""
        question = self._named(call, form := call.other(_Form)).question()
        every = [Entry(*pair) for pair in zip(question.labels, question.definitions, strict=True)]
        return [entry for at, entry in enumerate(every) if at in form.ticked] or every

    def _named(self, call: Call, form: _Form) -> ThemeSample:
        if not (kept := self._samples.get((call.visitor.id, form.sample))):
            raise NotFoundError(THEMES_GONE())
        named = zip(kept.themes, chain(form.names, repeat("")), strict=False)
        return replace(kept, themes=[replace(t, name=n.strip() or t.name) for t, n in named])

    async def _suggest(self, call: Call) -> ThemeSample:
        at, opened, total = call.address(Themed), await open_if_any(call), 0
        if at.themes == "rows" and opened:
            scope = await scope_of(call, opened)
            texts = await run_in_subprocess(READING(), matching_texts, scope, at.view)
        else:
            if opened and opened.job and not at.upload:
                path = opened.job.table.path
                drawing = partial(sample_texts, path, opened.job.spec)
            else:
                path = (upload := await self._uploaded.read(call, opened)).path
                drawing = partial(sample_file, path, upload.choices)
            drawn = await run_in_subprocess(READING(), drawing, MAX_TEXTS, READ_CHARS)
            texts = [text for _, text in drawn.texts]
            total = drawn.distinct_texts if drawn.distinct_texts > MAX_TEXTS else 0
            scans = await asyncio.to_thread(unread_scans, path)
            if scans and not any(map(str.strip, texts)):
                raise InvalidInputError(SCANS_NOT_YET())
        send = call.services.gateway.ask
        sample = await call.while_wanted(ThemeSample.of(send, texts, total))
        return await call.while_wanted(sample.divided(send, None))


async def _changed(call: Call, sample: ThemeSample, action: _Action, form: _Form) -> ThemeSample:
    places, send = range(len(sample.themes)), call.services.gateway.ask
    if action.do == "count":
        return await sample.divided(send, max(2, action.number))
    if action.do == "merge":
        if len(ticked := [at for at in places if at in form.ticked]) < 2:
            raise InvalidInputError(words.TICK_TWO())
        return await sample.merged(send, ticked)
    if action.do == "split" and action.number in places:
        return await sample.split(send, action.number)
    return sample.without([action.number])
