"""The File page's project: choosing and saving one, and what can be done with it."""

import asyncio
import secrets
from pathlib import Path
from typing import Any, Literal

import gradio as gr
from pydantic import BaseModel, Json
from starlette.requests import Request as HttpRequest

from seqgpt.codebook.book import Codebook
from seqgpt.errors import SeqGPTError
from seqgpt_webui.errors import ConflictError
from seqgpt_webui.files.table import Reading
from seqgpt_webui.gateway import while_connected
from seqgpt_webui.jobs.answers import Answers
from seqgpt_webui.jobs.columns import columns_of
from seqgpt_webui.jobs.manager import Visitor
from seqgpt_webui.pages import project_words as words
from seqgpt_webui.pages.drafts import as_form, questions_in, with_typed_read
from seqgpt_webui.pages.editors import Editor
from seqgpt_webui.pages.forms import Form, Panel, dropdown
from seqgpt_webui.pages.job_panel import job_news
from seqgpt_webui.pages.page import Page, carrier
from seqgpt_webui.projects.lesson import MIN_EXAMPLES
from seqgpt_webui.projects.project import Project


class _Action(BaseModel):
    do: Literal[
        "", "learn", "unlearn", "skips", "try", "known", "rename", "link", "revoke", "delete"
    ] = ""
    value: bool = False
    text: str = ""
    # The question's name and the label.
    old: Json[tuple[str, str]] | None = None
    new: str = ""


def is_as_saved(form: dict[str, Any], project: Project) -> bool:
    return questions_in(form) == questions_in(as_form(project.about.codebook))


def filled_from(project: Project) -> str:
    return f"{project.id} {project.about.stamp}"


def news(page: Page, project_id: str) -> str:
    """Markup that has the page choose this project, and show its questions as they now are."""
    return page.render("fill", box="project-news", value=f"{project_id} {secrets.token_hex(4)}")


class ProjectChoice:
    """The list stands above the upload, and only for a visitor who has a project."""

    def __init__(self, page: Page) -> None:
        self._page, self._projects = page, page.services.projects
        self.chosen = dropdown(page, words.PROJECT, "projects", visible=False)
        self._news, self._used_news, self._filled = carrier("project-news"), carrier(), carrier()
        self.editor: Editor = {"project": self.chosen, "filled": self._filled}

    def build_section(self) -> None:
        page = self._page
        with gr.Accordion(page.say(words.PROJECT), open=False, elem_id="sets"):
            self._panel = Panel(page, "project", words.PROJECT_HINT)
            self.name = gr.Textbox(
                label=page.say(words.PROJECT_NAME), max_lines=1, elem_id="set-name"
            )
            with gr.Row(elem_classes="chips"):
                self._save = gr.Button(page.say(words.SAVE), size="sm", elem_id="save-set")
                self._replace = gr.Button(
                    page.say(words.REPLACE), size="sm", elem_id="replace-set", variant="stop"
                )
                self._import = gr.UploadButton(
                    page.say(words.OPEN_PROJECT), size="sm", elem_id="open-project"
                )
            self._refusal = gr.HTML(elem_id="project-refusal", elem_classes="optional")
            self._outcome = Panel(page, "set-outcome", can_stop=False)

    def wire(self, form: Form, ended: gr.Textbox, opened: list[Any]) -> list[Any]:
        """`form` is the File page's. Returns triggers that fire once a project has been chosen."""
        page, editor = self._page, form.widgets
        boxes = {key: editor[key] for key in as_form(None)}

        def fill(project_id: str | None, filled: str | None, call: gr.Request) -> Any:
            own = (p for p in self._projects.of(page.visitor(call)) if p.id == project_id)
            if not (project := next(own, None)) or filled == filled_from(project):
                return {self._filled: filled if project else ""}
            values = {boxes[key]: value for key, value in as_form(project.about.codebook).items()}
            return values | {self._filled: filled_from(project), self.name: project.about.name}

        listed = page.on(
            [*opened, self._news.change],
            self._relist,
            [self.chosen, self._news, self._used_news],
            [self.chosen, self._used_news],
        )
        inputs, outputs = [self.chosen, self._filled], [*boxes.values(), self._filled, self.name]
        chosen = page.on(
            [*listed, self.chosen.change], fill, inputs, outputs, trigger_mode="always_last"
        )
        page.on(
            [self._import.upload],
            self._open,
            [self._import],
            [self._news, self._refusal],
            preprocess=True,
        )
        saving = Form(
            page, "set", editor | {"title": self.name, "job": ended}, unkept=[*editor, "job"]
        )
        self._outcome.answers(saving, [self._save.click, self.name.submit], self._save_form)
        self._outcome.answers(saving, [self._replace.click], self._save_form, replaces=True)
        self._panel.answers(form, [], self._act_and_show)
        self._panel.refresh_on(form, chosen)
        return chosen

    def _relist(self, chosen: str | None, news: str, used_news: str, call: gr.Request) -> Any:
        """News names the project to choose. It counts as used once its reply has been shown."""
        wanted = news if news and news != used_news else chosen
        visitor, page = self._page.visitor(call), self._page
        names = {project.id: project.about.name for project in self._projects.of(visitor)}
        names |= {own.id: f"⚠ {own.name}" for own in self._projects.damaged(visitor)}
        choices = [(page.say(words.NO_PROJECT), ""), *((name, key) for key, name in names.items())]
        key = (wanted or "").partition(" ")[0]
        listed = gr.update(choices=choices, value=key if key in names else "", visible=bool(names))
        return listed, news

    async def _open(self, path: str, call: gr.Request) -> tuple[Any, str]:
        try:
            return (await self._projects.create_from(self._page.visitor(call), Path(path))).id, ""
        except SeqGPTError as error:
            return gr.skip(), self._page.notice("bad", error.message)

    async def _save_form(self, form: dict[str, Any], request: HttpRequest) -> str:
        """The job on screen joins a new project that asks the same, with its corrections."""
        page, visitor = self._page, self._page.services.visitor(request)
        name, codebook = (form["title"] or "").strip(), Codebook.from_form(with_typed_read(form))
        own = self._projects.of(visitor)
        named = sorted(
            (p for p in own if p.about.name == name), key=lambda p: p.id != form["project"]
        )
        if not (project := next(iter(named), None)):
            jobs = (job for job in page.services.jobs.of(visitor) if job.id == form["job"])
            job = next(
                (j for j in jobs if j.spec.codebook == codebook and not j.spec.project), None
            )
            project = await self._projects.start_from(
                visitor, name, job.codebook if job else codebook, job
            )
        elif not is_as_saved(form, project):
            if not form.get("replaces"):
                return page.notice("warn", words.NAME_TAKEN(name=name))
            key, _, stamp = (form["filled"] or "").partition(" ")
            seen = stamp if key == project.id else None
            await asyncio.to_thread(project.change, seen, codebook=codebook)
        return page.notice("good", words.SAVED(name=name)) + news(page, project.id)

    async def _act_and_show(self, form: dict[str, Any], request: HttpRequest) -> str:
        page, visitor, action = self._page, self._page.services.visitor(request), _Action(**form)
        if not form["project"]:
            return ""
        if action.do == "delete":
            await self._projects.delete(visitor, form["project"])
            return news(page, "") + job_news(page, "")
        try:
            project = self._projects.get(visitor, form["project"])
        except ConflictError as error:
            return page.render("damaged", message=error.message)
        try:
            outcome = await while_connected(request, self._act(visitor, project, action, form))
        except SeqGPTError as error:
            outcome = {"problem": error.message}
        gains, is_behind = await asyncio.to_thread(project.gains)
        card = page.render(
            "project",
            id=project.id,
            about=project.about,
            examples=await asyncio.to_thread(project.count),
            jobs=len(self._projects.jobs_of(project)),
            gains=gains,
            is_behind=is_behind,
            least=MIN_EXAMPLES,
            text=action.text,
            outcome=outcome,
        )
        return card + news(page, project.id) * (action.do == "rename")

    async def _act(
        self, visitor: Visitor, project: Project, action: _Action, form: dict[str, Any]
    ) -> dict[str, Any]:
        services = self._page.services
        match action.do:
            case "learn":
                await self._projects.learn(project)
            case "unlearn":
                await asyncio.to_thread(project.change, learns=False)
            case "skips":
                await asyncio.to_thread(project.change, skips=action.value)
            case "try":
                (answers,) = (await services.answer(visitor, project.id, action.text)).results
                asked = project.about.codebook.questions
                return {
                    "tried": [(answers[q.name], columns_of(q, Answers(answers))) for q in asked]
                }
            case "known":
                path = services.jobs.uploads.get(visitor.owner, form["upload"] or "")
                reading = {key: form[key] for key in (*vars(Reading()), "known_column")}
                return {"added": await self._projects.import_known(visitor, project, path, reading)}
            case "rename" if action.old:
                await asyncio.to_thread(
                    project.set_label, action.old[0], action.new.strip(), action.old[1]
                )
            case "link":
                return {"link": f"#join={project.id}.{await asyncio.to_thread(project.make_link)}"}
            case "revoke":
                await asyncio.to_thread(project.revoke, visitor.owner)
        return {}
