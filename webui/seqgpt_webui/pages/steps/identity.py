"""Who a visitor is: the name that colleagues see, and the personal link that brings them back."""

import asyncio
import re

from pydantic import BaseModel
from starlette.responses import HTMLResponse

from seqgpt_webui.credentials import name_cookie, visitor_cookie
from seqgpt_webui.pages import project_words as words
from seqgpt_webui.pages.page import Page
from seqgpt_webui.pages.panel import Call, Reply
from seqgpt_webui.workspace import sharing
from seqgpt_webui.workspace.messages import BAD_PERSONAL_LINK
from seqgpt_webui.workspace.visitors import Visitor

# As the service hands them out.
_KEY = re.compile(r"[A-Za-z0-9_-]{32}")


class Browser(BaseModel):
    # The service's address, which only the browser knows.
    root: str = ""


class _Name(BaseModel):
    value: str = ""


class PersonalLink(Browser):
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
        present = f"{self.root}#me={visitor.key}" if has_work else ""
        return HTMLResponse(page.render("personal_link", key=self.key, present_link=present))


def personal_link(call: Call) -> str:
    link = f"{call.address(Browser).root}#me={call.visitor.key}"
    return call.page.render("secret", message=words.KEEP_PERSONAL_LINK(), link=link)


async def choose_name(call: Call) -> Reply:
    """It is kept in a cookie, and signs the answers that are given from now on."""
    if not call.visitor.key:
        return call.says("warn", words.SIGNED_AS(name=call.visitor.name))
    named = Visitor.with_key(call.visitor.key, call.action(_Name).value)
    for project in call.services.projects.of(named):
        await asyncio.to_thread(sharing.show_name, named, project)
    return Reply(notice=None, is_partial=True, cookie=name_cookie(named.chosen_name))
