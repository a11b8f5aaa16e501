"""Suggested themes, for an upload or for some of a job's rows."""

import secrets
from dataclasses import replace
from itertools import chain, repeat
from typing import Any, Literal

from pydantic import BaseModel
from starlette.requests import Request as HttpRequest

from seqgpt.codebook.notation import as_typed, read_typed
from seqgpt.codebook.questions import Choice
from seqgpt.errors import InvalidInputError, SeqGPTError
from seqgpt_webui.errors import NotFoundError
from seqgpt_webui.files.table import Reading
from seqgpt_webui.findings.browse import matching_texts
from seqgpt_webui.findings.messages import THEMES_GONE
from seqgpt_webui.findings.themes import MAX_TEXTS, READ_CHARS, ThemeSample
from seqgpt_webui.gateway import while_connected
from seqgpt_webui.jobs.trial import sample_texts
from seqgpt_webui.learning.vectors import EMBED
from seqgpt_webui.messages import READING
from seqgpt_webui.pages import project_words as words
from seqgpt_webui.pages.page import Page
from seqgpt_webui.pages.rows import Shown
from seqgpt_webui.store.spec import FileChoices, Spec
from seqgpt_webui.subprocesses import run_in_subprocess
from seqgpt_webui.workspace.visitors import Visitor

_KEPT, _KEPT_A_VISITOR = 20, 2


class _Action(BaseModel):
    do: Literal["", "count", "split", "drop", "merge", "use"] = ""
    sample: str = ""
    names: list[str] = []
    # A theme's place, or how many themes there should be.
    number: int = 0
    ticked: list[int] = []
    rows: Shown | None = None


class Themes:
    def __init__(self, page: Page) -> None:
        self._page, self._send = page, page.services.gateway.ask
        # By owner and id. Every change gets a new id, so a second click cannot hit another theme.
        self._samples: dict[tuple[str, str], ThemeSample] = {}

    async def act_and_show(self, form: dict[str, Any], request: HttpRequest) -> str:
        page, action, problem = self._page, _Action(**form), ""
        visitor = page.services.visitor(request)
        if not action.do:
            sample = await while_connected(request, self._suggest(visitor, action, form))
        elif kept := self._samples.get((visitor.id, action.sample)):
            named = zip(kept.themes, chain(action.names, repeat("")), strict=False)
            sample = replace(kept, themes=[replace(t, name=n.strip() or t.name) for t, n in named])
            try:
                if action.do == "use":
                    return self._as_labels(sample, form["labels"] or "")
                sample = await while_connected(request, self._changed(sample, action))
            except SeqGPTError as error:
                problem = error.message
        else:
            raise NotFoundError(THEMES_GONE())
        self._samples[visitor.id, key := secrets.token_hex(8)] = sample
        of_visitor = [name for name in self._samples if name[0] == visitor.id]
        for old in {*of_visitor[:-_KEPT_A_VISITOR], *list(self._samples)[:-_KEPT]}:
            del self._samples[old]
        return page.render("themes", sample=sample, key=key, problem=problem)

    async def _suggest(
        self, visitor: Visitor, action: _Action, form: dict[str, Any]
    ) -> ThemeSample:
        services, total = self._page.services, 0
        if shown := action.rows:
            scope = await shown.scope_in(services, visitor)
            texts = await run_in_subprocess(READING(), matching_texts, scope, shown.view)
        else:
            path = services.uploads.get(visitor.id, form["upload"] or "")
            choices = FileChoices(Reading.from_form(form))
            spec = await run_in_subprocess(READING(), Spec.resolve, path, path.name, EMBED, choices)
            drawn, _, distinct = await run_in_subprocess(
                READING(), sample_texts, path, spec, MAX_TEXTS, READ_CHARS
            )
            texts, total = [text for _, text in drawn], distinct if distinct > MAX_TEXTS else 0
        return await (await ThemeSample.of(self._send, texts, total)).divided(self._send, None)

    async def _changed(self, sample: ThemeSample, action: _Action) -> ThemeSample:
        places = range(len(sample.themes))
        if action.do == "count":
            return await sample.divided(self._send, max(2, action.number))
        if action.do == "merge":
            if len(ticked := [at for at in places if at in action.ticked]) < 2:
                raise InvalidInputError(words.TICK_TWO())
            return await sample.merged(self._send, ticked)
        if action.do == "split" and action.number in places:
            return await sample.split(self._send, action.number)
        return sample.without([action.number])

    def _as_labels(self, sample: ThemeSample, typed: str) -> str:
        """After the labels that are there."""
        old = read_typed(typed)
        old = old if isinstance(old, dict) else {name: {} for name in old}
        labels: Any = old | {k: v for k, v in sample.question().wording.items() if k not in old}
        fill = self._page.render("fill", box="file-labels", value=as_typed(Choice(labels)))
        return self._page.notice("good", words.THEMES_USED()) + fill
