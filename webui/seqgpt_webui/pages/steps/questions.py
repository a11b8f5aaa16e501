"""The step Questions: the codebook's editor, and saving or running what it holds."""

import asyncio
from contextlib import suppress

from pydantic import BaseModel

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Translate, Values
from seqgpt.errors import InvalidInputError
from seqgpt_webui.pages import editor
from seqgpt_webui.pages import project_words as words
from seqgpt_webui.pages.draft import Draft
from seqgpt_webui.pages.editor import EditorAction
from seqgpt_webui.pages.panel import Call, Reply
from seqgpt_webui.pages.steps.changes import changes_to
from seqgpt_webui.pages.steps.place import Opened, Place, open_if_any
from seqgpt_webui.pages.steps.themes import Themes
from seqgpt_webui.pages.steps.uploaded import Uploaded, address_of
from seqgpt_webui.store.project import ProjectSettings
from seqgpt_webui.store.rows import Rows
from seqgpt_webui.workspace.projects import SettingsChange, change_settings

_PROJECTS_OFFERED = 8


class _Saving(BaseModel):
    do: str = ""
    # The changes that the user was asked about, and whether the edited names are renames.
    asked_about: str = ""
    renames: bool = False
    # For `run_in`.
    project: str = ""


class _NewProject(BaseModel):
    title: str = ""


class Questions:
    def __init__(self, uploaded: Uploaded, themes: Themes) -> None:
        self._uploaded, self._themes = uploaded, themes

    async def act_and_show(self, call: Call) -> Reply:
        opened, action = await open_if_any(call), call.action(EditorAction)
        before = await current_draft(call, opened, call.form(Draft))
        if action.do in ("save", "run") and opened:
            return await self._save(call, opened, before)
        if action.do in ("create", "run", "run_in"):
            return await self._begin(call, before)
        if action.do == "themes":
            html = await _render(call, opened, self._with_themes(call, before))
            return Reply(html, go=call.address(Place).link("questions"))
        if action.do == "discard" and opened:
            saved = _as_saved(opened.project.settings)
            draft = editor.with_undo(saved, before).model_copy(update={"stamp": saved.stamp})
        else:
            draft = await editor.edited(call, before)
        return Reply(await _render(call, opened, draft, editor.added_key(before, draft, action)))

    async def _begin(self, call: Call, draft: Draft) -> Reply:
        """The draft has then become a project's, and the next file begins with an empty one."""
        saving, services = call.action(_Saving), call.services
        if saving.do == "run_in":
            project = services.projects.get(call.visitor, saving.project)
            jobs = await asyncio.to_thread(services.projects.jobs_in, project)
            return Reply(go=address_of(await self._uploaded.run(call, Opened(project, jobs, None))))
        if saving.do == "run":
            address = address_of(await self._uploaded.run(call, None, draft.codebook()))
        else:
            title, codebook = call.form(_NewProject).title, draft.codebook()
            project = await asyncio.to_thread(
                services.projects.create, call.visitor, title, codebook
            )
            address = Place(project=project.id).link("data")
        return Reply(await _render(call, None, await _blank(call)), go=address)

    async def _save(self, call: Call, opened: Opened, draft: Draft) -> Reply:
        saving, project, codebook = call.action(_Saving), opened.project, draft.codebook()
        changes = changes_to(await asyncio.to_thread(project.current), draft, codebook)
        if changes.renames or codebook != project.settings.codebook:
            status = await asyncio.to_thread(call.services.projects.status, call.visitor, project)
            dropped = changes.dropped if status.examples else []
            has_answers = opened.jobs or status.examples
            is_agreed = saving.asked_about == (about := repr(changes))
            if not is_agreed and has_answers and (changes.renames or dropped):
                sent = {"do": saving.do, "asked_about": about}
                asking = {"changes": changes, "dropped": dropped, "sent": sent}
                return Reply(notice=call.page.render("consequences", **asking))
            renames = changes.renames if is_agreed and saving.renames else []
            change = SettingsChange(codebook=codebook, stamp=draft.stamp, renames=renames)
            await asyncio.to_thread(change_settings, call.visitor, project, change)
        html = await _render(call, opened, _as_saved(project.settings))
        if saving.do == "run" and call.address(Place).upload:
            return Reply(html, go=address_of(await self._uploaded.run(call, opened)))
        if saving.do == "run" and opened.job:
            job = await call.services.jobs.run_again(call.visitor, opened.job)
            return Reply(html, go=address_of(job))
        return call.says("good", words.SAVED(), html)

    def _with_themes(self, call: Call, before: Draft) -> Draft:
        draft = before.model_copy(deep=True)
        self._themes.add_to(draft, call)
        return editor.with_undo(draft, before)


async def current_draft(call: Call, opened: Opened | None, sent: Draft) -> Draft:
    """One that has no changes follows the project's codebook, whoever has changed that."""
    if not opened:
        return sent if sent.questions else await _blank(call)
    settings = opened.project.settings
    if not (sent.questions and call.visitor.owns(opened.project)):
        return _as_saved(settings)
    if sent.stamp != settings.stamp and _stamp_of(sent) in (sent.stamp, settings.stamp):
        return _as_saved(settings)
    return sent


async def _blank(call: Call) -> Draft:
    """A box for labels and one for fields. Whichever stays empty is left out."""
    model = await editor.served_model(call)
    if model and model.is_translator:
        return Draft.blank(Translate.kind)
    return Draft.blank(Choice.kind, Values.kind)


def _as_saved(settings: ProjectSettings) -> Draft:
    return Draft.of(settings.codebook, settings.stamp)


def _stamp_of(draft: Draft) -> str:
    codebook: Codebook | None = None
    with suppress(InvalidInputError):
        codebook = draft.codebook()
    return ProjectSettings("", codebook, "").stamp if codebook else ""


async def _render(call: Call, opened: Opened | None, draft: Draft, focus: str = "") -> str:
    page, place = call.page, call.address(Place)
    is_owner = not opened or call.visitor.owns(opened.project)
    offers = await editor.offers_for(call)
    job = opened.job if opened else None
    return page.render(
        "questions",
        editor=editor.render_editor(
            page, "questions", draft, offers, look="whole" if is_owner else "read only", focus=focus
        ),
        place=place,
        is_owner=is_owner,
        title=call.form(_NewProject).title,
        has_file=bool(place.upload or job),
        is_changed=bool(opened) and _stamp_of(draft) != draft.stamp,
        is_behind=bool(opened and draft.stamp != opened.project.settings.stamp),
        is_outdated=bool(job and (await asyncio.to_thread(Rows, job)).is_outdated),
        has_labels=any(q.kind == Choice.kind and not q.is_blank for q in draft.questions.values()),
        can_classify=Choice.kind in offers.kinds,
        projects=[] if opened else offers.projects[:_PROJECTS_OFFERED],
    )
