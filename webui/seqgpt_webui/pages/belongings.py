"""A visitor's ways back to their work: what they have deleted, and their personal link."""

import asyncio
import math
import re
import time
from functools import partial
from typing import Any, Literal

from pydantic import BaseModel
from starlette.requests import Request as HttpRequest
from starlette.responses import HTMLResponse

from seqgpt.errors import SeqGPTError
from seqgpt_webui.credentials import visitor_cookie
from seqgpt_webui.pages import project_words as words
from seqgpt_webui.pages.forms import Form, Panel
from seqgpt_webui.pages.job_panel import job_news
from seqgpt_webui.pages.page import Page
from seqgpt_webui.pages.project import news
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.project import Project
from seqgpt_webui.workspace.messages import BAD_PERSONAL_LINK
from seqgpt_webui.workspace.visitors import Visitor

# As the service hands them out.
_KEY = re.compile(r"[A-Za-z0-9_-]{32}")


class PersonalLink(BaseModel):
    key: str
    # Somebody could send their own link, to see what is then done under it. So it is asked about.
    is_confirmed: bool = False

    def followed(self, page: Page, visitor: Visitor) -> HTMLResponse:
        """Empty once the browser is that visitor, and otherwise what it should show."""
        if not visitor.key:
            return HTMLResponse(page.notice("warn", words.SIGNED_IN(name=visitor.name)))
        if not _KEY.fullmatch(self.key):
            return HTMLResponse(page.notice("bad", BAD_PERSONAL_LINK()))
        if self.is_confirmed or self.key == visitor.key:
            return HTMLResponse("", headers={"Set-Cookie": visitor_cookie(self.key)})
        services, plain = page.services, Visitor.with_key(visitor.key)
        has_work = services.jobs.of(plain) or services.projects.of(plain)
        present_key = visitor.key if has_work else ""
        return HTMLResponse(page.render("personal_link", key=self.key, present_key=present_key))


class _Action(BaseModel):
    do: Literal["", "restore", "remove", "link"] = ""
    id: str = ""


def build(page: Page, triggers: list[Any]) -> None:
    panel = Panel(page, "belongings", can_stop=False)
    panel.serve(Form(page, "belongings", {}), triggers, partial(_act_and_show, page))


async def _act_and_show(page: Page, form: dict[str, Any], request: HttpRequest) -> str:
    visitor, action, trash = page.services.visitor(request), _Action(**form), page.services.trash
    problem = told = ""
    try:
        if action.do == "remove":
            await trash.remove(visitor, action.id)
        elif action.do == "restore":
            restored = await trash.restore(visitor, action.id)
            if isinstance(restored, Job):
                told = job_news(page, restored.id)
            elif isinstance(restored, Project):
                jobs = await asyncio.to_thread(page.services.projects.jobs_in, restored)
                told = news(page, restored.id) + job_news(page, jobs[-1].id if jobs else "")
    except SeqGPTError as error:
        problem = error.message
    deleted = [
        (item, math.ceil((item.gone_at - time.time()) / 86_400)) for item in trash.of(visitor)
    ]
    return told + page.render(
        "belongings",
        visitor=visitor,
        deleted=deleted,
        shows_link=action.do == "link",
        problem=problem,
    )
