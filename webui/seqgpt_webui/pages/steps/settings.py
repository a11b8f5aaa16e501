"""A project's Settings: its name, its members, learning, and taking it away or deleting it."""

import asyncio
from typing import Literal

from pydantic import BaseModel

from seqgpt_webui.learning.lesson import MIN_EXAMPLES
from seqgpt_webui.pages import project_words as words
from seqgpt_webui.pages.panel import Call, Reply
from seqgpt_webui.pages.steps import identity
from seqgpt_webui.pages.steps.place import Opened, open_project
from seqgpt_webui.store.project import Role
from seqgpt_webui.workspace import sharing
from seqgpt_webui.workspace.projects import SettingsChange, change_settings, name_after_file


class _Form(BaseModel):
    title: str = ""
    role: Role = "reviewer"


class _Action(BaseModel):
    do: Literal["", "title", "name", "learn", "learns", "skips", "link", "revoke", "delete"] = ""
    value: bool | str = False
    link: int = 0


async def act_and_show(call: Call) -> Reply:
    services, visitor, opened = call.services, call.visitor, await open_project(call)
    project, action, form, notice = opened.project, call.action(_Action), call.form(_Form), ""
    change = None
    match action.do:
        case "delete":
            for stored in [project] if project.settings.name else opened.jobs:
                await services.trash.delete(visitor, stored)
            return Reply(go="#projects")
        case "name":
            return await identity.choose_name(call)
        case "title":
            change, notice = (
                SettingsChange(name=form.title),
                call.page.notice("good", words.SAVED()),
            )
        case "learns":
            change = SettingsChange(learns=action.value is True)
        case "skips":
            change = SettingsChange(skips=action.value is True)
        case "learn":
            await call.while_wanted(services.projects.learn(visitor, project))
        case "link":
            notice = await asyncio.to_thread(_add_link, call, opened, form.role)
        case "revoke":
            await asyncio.to_thread(sharing.revoke, visitor, project, action.link)
    if change:
        await asyncio.to_thread(change_settings, visitor, project, change)
    html = call.page.render(
        "settings",
        project=await asyncio.to_thread(services.projects.status, visitor, project),
        title=form.title if action.do != "title" and form.title else opened.title,
        visitor=visitor,
        least=MIN_EXAMPLES,
    )
    return Reply(html, notice)


def _add_link(call: Call, opened: Opened, role: Role) -> str:
    """A colleague finds a project by its name, so it gets one."""
    link = sharing.add_link(call.visitor, opened.project, role)
    if opened.jobs:
        name_after_file(call.visitor, opened.jobs[0])
    message = words.LINK_FOR_OWNER if role == "owner" else words.LINK_FOR_REVIEWER
    address = f"{call.address(identity.Browser).root}#join={opened.project.id}.{link.secret}"
    return call.page.render("secret", message=message(), link=address)
