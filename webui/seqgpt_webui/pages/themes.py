"""Suggested themes, for an upload or for some of a job's rows."""

import secrets
from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel
from starlette.requests import Request as HttpRequest

from seqgpt.codebook.notation import as_typed, read_typed
from seqgpt.codebook.questions import Choice
from seqgpt.errors import InvalidInputError, SeqGPTError
from seqgpt_webui.errors import NotFoundError
from seqgpt_webui.files.table import Reading
from seqgpt_webui.gateway import while_connected
from seqgpt_webui.jobs.manager import Visitor
from seqgpt_webui.jobs.spec import Spec
from seqgpt_webui.jobs.trial import sample_texts
from seqgpt_webui.messages import READING
from seqgpt_webui.pages import project_words as words
from seqgpt_webui.pages.page import Page
from seqgpt_webui.pages.rows import Shown
from seqgpt_webui.projects.browse import matching_texts
from seqgpt_webui.projects.learning import EMBED
from seqgpt_webui.projects.messages import THEMES_GONE
from seqgpt_webui.projects.themes import MAX_TEXTS, READ_CHARS, Pile
from seqgpt_webui.subprocesses import run_in_subprocess

_KEPT, _KEPT_A_VISITOR = 20, 2


class _Action(BaseModel):
    do: Literal["", "count", "split", "drop", "merge", "use"] = ""
    pile: str = ""
    names: list[str] = []
    # A theme's place, or how many themes there should be.
    number: int = 0
    ticked: list[int] = []
    rows: Shown | None = None


class Themes:
    def __init__(self, page: Page) -> None:
        self._page, self._send = page, page.services.gateway.ask
        # By owner and id. Every change gets a new id, so a second click cannot hit another theme.
        self._piles: dict[tuple[str, str], Pile] = {}

    async def act_and_show(self, form: dict[str, Any], request: HttpRequest) -> str:
        page, action, problem = self._page, _Action(**form), ""
        visitor = page.services.visitor(request)
        if not action.do:
            pile = await while_connected(request, self._suggest(visitor, action, form))
        elif kept := self._piles.get((visitor.owner, action.pile)):
            named = zip(kept.themes, [*action.names, *[""] * len(kept.themes)], strict=False)
            pile = replace(kept, themes=[replace(t, name=n.strip() or t.name) for t, n in named])
            try:
                if action.do == "use":
                    return self._as_labels(pile, form["labels"] or "")
                pile = await while_connected(request, self._changed(pile, action))
            except SeqGPTError as error:
                problem = error.message
        else:
            raise NotFoundError(THEMES_GONE())
        self._piles[visitor.owner, key := secrets.token_hex(8)] = pile
        own = [name for name in self._piles if name[0] == visitor.owner]
        for old in {*own[:-_KEPT_A_VISITOR], *list(self._piles)[:-_KEPT]}:
            del self._piles[old]
        return page.render("themes", pile=pile, key=key, problem=problem)

    async def _suggest(self, visitor: Visitor, action: _Action, form: dict[str, Any]) -> Pile:
        services, total = self._page.services, 0
        if shown := action.rows:
            texts = await run_in_subprocess(
                READING(), matching_texts, shown.scope_in(services, visitor), shown.view
            )
        else:
            path = services.jobs.uploads.get(visitor.owner, form["upload"] or "")
            said = vars(Reading.from_form(form)) | {"codebook": EMBED}
            spec = await run_in_subprocess(READING(), Spec.resolve, path, path.name, said)
            sample, _, total = await run_in_subprocess(
                READING(), sample_texts, path, spec, MAX_TEXTS, READ_CHARS
            )
            texts, total = [text for _, text in sample], total * (total > MAX_TEXTS)
        return await (await Pile.of(self._send, texts, total)).divided(self._send, None)

    async def _changed(self, pile: Pile, action: _Action) -> Pile:
        places = range(len(pile.themes))
        if action.do == "count":
            return await pile.divided(self._send, max(2, action.number))
        if action.do == "merge":
            if len(ticked := [at for at in places if at in action.ticked]) < 2:
                raise InvalidInputError(words.TICK_TWO())
            return await pile.merged(self._send, ticked)
        if action.do == "split" and action.number in places:
            return await pile.split(self._send, action.number)
        return pile.without([action.number])

    def _as_labels(self, pile: Pile, typed: str) -> str:
        """After the labels that are there."""
        old = read_typed(typed)
        old = old if isinstance(old, dict) else {name: {} for name in old}
        labels: Any = old | {k: v for k, v in pile.question().wording.items() if k not in old}
        fill = self._page.render("fill", box="file-labels", value=as_typed(Choice(labels)))
        return self._page.notice("good", words.THEMES_USED()) + fill
