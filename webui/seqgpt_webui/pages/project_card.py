"""The chosen project's card, and what can be done on it."""

import asyncio
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel, Json
from starlette.requests import Request as HttpRequest

from seqgpt.codebook.answers import Answer
from seqgpt.errors import SeqGPTError
from seqgpt_webui.gateway import while_connected
from seqgpt_webui.jobs.columns import Column, columns_of
from seqgpt_webui.learning.lesson import MIN_EXAMPLES
from seqgpt_webui.messages import READING
from seqgpt_webui.pages import project_words as words
from seqgpt_webui.pages.job_panel import job_news
from seqgpt_webui.pages.page import Page
from seqgpt_webui.pages.project import news
from seqgpt_webui.pages.upload import choices_in
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.folders import Damaged
from seqgpt_webui.store.project import Project, Role
from seqgpt_webui.store.spec import FileChoices
from seqgpt_webui.subprocesses import run_in_subprocess
from seqgpt_webui.workspace import sharing
from seqgpt_webui.workspace.answer_rules import Effect
from seqgpt_webui.workspace.known_answers import import_known
from seqgpt_webui.workspace.projects import SettingsChange, change_settings, set_label
from seqgpt_webui.workspace.visitors import Visitor


class _Action(BaseModel):
    do: Literal[
        "",
        "learn",
        "unlearn",
        "skips",
        "try",
        "known",
        "rename",
        "merge",
        "link",
        "revoke",
        "delete",
    ] = ""
    upload: str | None = None
    # Of a tick box.
    value: bool = False
    text: str = ""
    # The question's name and the label.
    old: Json[tuple[str, str]] | None = None
    new: str = ""
    role: Role = "reviewer"
    link: int = 0


@dataclass(frozen=True)
class _Outcome:
    problem: str = ""
    done: str = ""
    # Of a file's known answers.
    imported: Counter[Effect] | None = None
    # A rename that would merge two labels, and has yet to be confirmed.
    asks_to_merge: bool = False
    tried: list[tuple[Answer, list[Column]]] = field(default_factory=list)
    link: sharing.NewLink | None = None
    changes_rows: bool = False


class ProjectCard:
    def __init__(self, page: Page) -> None:
        self._page, self._services = page, page.services

    async def act_and_show(self, form: dict[str, Any], request: HttpRequest) -> str:
        page, visitor, action = self._page, self._services.visitor(request), _Action(**form)
        if not form["project"]:
            return ""
        project = self._services.projects.find(visitor, form["project"])
        if action.do == "delete":
            await self._services.trash.delete(visitor, project)
            return news(page, "") + job_news(page, "") + page.render("refresh", panels="belongings")
        if isinstance(project, Damaged):
            return page.render("damaged", message=project.message)
        try:
            acting = self._act(visitor, project, action, choices_in(form, page.language))
            outcome = await while_connected(request, acting)
        except SeqGPTError as error:
            outcome = _Outcome(problem=error.message)
        card = page.render(
            "project",
            project=await asyncio.to_thread(self._services.projects.status, visitor, project),
            codebook=project.settings.codebook,
            least=MIN_EXAMPLES,
            sent=action,
            outcome=outcome,
        )
        return card + news(page, project.id) if outcome.done else card

    async def _act(
        self, visitor: Visitor, project: Project, action: _Action, choices: FileChoices
    ) -> _Outcome:
        services = self._services
        match action.do:
            case "learn":
                await services.projects.learn(visitor, project)
            case "unlearn":
                await asyncio.to_thread(
                    change_settings, visitor, project, SettingsChange(learns=False)
                )
            case "skips":
                change = SettingsChange(skips=action.value)
                await asyncio.to_thread(change_settings, visitor, project, change)
            case "try":
                asked = project.settings.codebook.questions
                (answers,) = (await services.answer(visitor, project.id, action.text)).results
                return _Outcome(
                    tried=[(answers[q.name], columns_of(q, Answers(answers))) for q in asked]
                )
            case "known":
                path = services.uploads.get(visitor.id, action.upload or "")
                imported = await run_in_subprocess(
                    READING(), import_known, visitor, project, path, choices
                )
                return _Outcome(imported=imported, changes_rows=True)
            case "rename" | "merge" if action.old:
                (question, old), new = action.old, action.new.strip()
                merges = new != old and new in project.state.labels.names(question)
                if merges and action.do == "rename":
                    return _Outcome(asks_to_merge=True)
                await asyncio.to_thread(set_label, visitor, project, question, new, old)
                done = words.MERGED if merges else words.RENAMED
                return _Outcome(done=done(old=old, new=new), changes_rows=True)
            case "link":
                return _Outcome(
                    link=await asyncio.to_thread(sharing.add_link, visitor, project, action.role)
                )
            case "revoke":
                await asyncio.to_thread(sharing.revoke, visitor, project, action.link)
        return _Outcome()
