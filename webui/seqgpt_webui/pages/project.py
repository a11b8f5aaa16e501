"""The File page's project: choosing, saving and importing one."""

import asyncio
import secrets
from collections import Counter
from pathlib import Path
from typing import Any
from zipfile import is_zipfile

import gradio as gr
from starlette.requests import Request as HttpRequest

from seqgpt.codebook.book import Codebook
from seqgpt.errors import SeqGPTError
from seqgpt_webui.pages import project_words as words
from seqgpt_webui.pages.drafts import as_form, questions_in, with_typed_read
from seqgpt_webui.pages.editors import Editor
from seqgpt_webui.pages.forms import Action, Form, Panel, dropdown
from seqgpt_webui.pages.job_panel import JobPanel
from seqgpt_webui.pages.page import Page, carrier, while_open
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.project import Project
from seqgpt_webui.workspace.projects import SettingsChange, change_settings, keep_answers
from seqgpt_webui.workspace.visitors import Visitor


def is_as_saved(form: dict[str, Any], project: Project) -> bool:
    return questions_in(form) == questions_in(as_form(project.settings.codebook))


def filled_from(project: Project) -> str:
    return f"{project.id} {project.settings.stamp}"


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

    def wire(self, form: Form, jobs: JobPanel, opened: list[Any], card: Action) -> list[Any]:
        """`form` is the File page's. Returns triggers that fire once a project has been chosen."""
        page, editor = self._page, form.widgets
        boxes = {key: editor[key] for key in as_form(None)}

        def fill(project_id: str | None, filled: str | None, call: gr.Request) -> Any:
            found = (p for p in self._projects.of(page.visitor(call)) if p.id == project_id)
            if not (project := next(found, None)) or filled == filled_from(project):
                return {self._filled: filled if project else ""}
            values = {
                boxes[key]: value for key, value in as_form(project.settings.codebook).items()
            }
            return values | {self._filled: filled_from(project), self.name: project.settings.name}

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
            [self._news, jobs.news, self._refusal],
            preprocess=True,
        )
        saving = Form(
            page, "set", editor | {"title": self.name, "job": jobs.ended}, unkept=[*editor, "job"]
        )
        self._outcome.serve(saving, [self._save.click, self.name.submit], self._save_form)
        self._outcome.serve(saving, [self._replace.click], self._save_form, replaces=True)
        self._panel.serve(form, [], card)
        self._panel.refresh_on(form, [*chosen, jobs.ended.change])
        return chosen

    def _relist(self, chosen: str | None, news: str, used_news: str, call: gr.Request) -> Any:
        """News names the project to choose. It counts as used once its reply has been shown."""
        wanted = news if news and news != used_news else chosen
        visitor, page = self._page.visitor(call), self._page
        names = {project.id: project.settings.name for project in self._projects.of(visitor)}
        uses = Counter(names.values())  # an import keeps its name, which another may have
        names = {
            key: name if uses[name] == 1 else f"{name} · {key[:4]}" for key, name in names.items()
        }
        names |= {
            damaged.id: f"⚠ {damaged.card.name}" for damaged in self._projects.damaged(visitor)
        }
        choices = [(page.say(words.NO_PROJECT), ""), *((name, key) for key, name in names.items())]
        key = (wanted or "").partition(" ")[0]
        listed = gr.update(choices=choices, value=key if key in names else "", visible=bool(names))
        return listed, news

    async def _open(self, path: str, call: gr.Request) -> tuple[Any, Any, str]:
        """An exported project, or an archive."""
        visitor, file = self._page.visitor(call), Path(path)
        self._page.services.quota.claimed(visitor.id)
        read = self._projects.import_archive if is_zipfile(file) else self._projects.import_export
        try:
            project = await while_open(call, read(visitor, file))
        except SeqGPTError as error:
            return gr.skip(), gr.skip(), self._page.notice("bad", error.message)
        finally:
            file.unlink(missing_ok=True)
        jobs = await asyncio.to_thread(self._projects.jobs_in, project)
        return project.id, jobs[-1].id if jobs else gr.skip(), ""

    async def _save_form(self, form: dict[str, Any], request: HttpRequest) -> str:
        page, visitor = self._page, self._page.services.visitor(request)
        name, codebook = (form["title"] or "").strip(), Codebook.from_form(with_typed_read(form))
        named = [project for project in self._projects.of(visitor) if project.settings.name == name]
        project = min(named, key=lambda project: project.id != form["project"], default=None)
        if project is None:
            project = await asyncio.to_thread(self._create, visitor, name, codebook, form["job"])
        elif not is_as_saved(form, project):
            if not form.get("replaces"):
                return page.notice("warn", words.NAME_TAKEN(name=name))
            filled_id, _, stamp = (form["filled"] or "").partition(" ")
            change = SettingsChange(
                codebook=codebook, stamp=stamp if filled_id == project.id else None
            )
            await asyncio.to_thread(change_settings, visitor, project, change)
        told = news(page, project.id) + page.render("refresh", panels="review")
        return page.notice("good", words.SAVED(name=name)) + told

    def _create(
        self, visitor: Visitor, name: str, codebook: Codebook, job_id: str | None
    ) -> Project:
        """The job on screen is kept in it, if that was run by itself and asks the same."""
        for job in self._page.services.jobs.of(visitor):
            if isinstance(job, Job) and job.id == job_id:
                settings = job.project.settings
                if not settings.name and codebook in (job.spec.codebook, settings.codebook):
                    return keep_answers(visitor, job, name)
        return self._projects.create(visitor, name, codebook)
