"""The web process's operations in this process, on the tiny model, with no HTTP before them."""

import asyncio
import csv
import secrets
from contextlib import AsyncExitStack

from seqgpt import Codebook
from seqgpt_supervisor.settings import Settings
from seqgpt_webui.files.formats import Reading
from seqgpt_webui.store.answer_data import AnswerData
from seqgpt_webui.store.spec import FileChoices
from seqgpt_webui.workspace.archive import write_archive
from seqgpt_webui.workspace.review import Review
from seqgpt_webui.workspace.workspace import Workspace
from tests.support.store import OWNER
from tests.support.tables import Counting, download


def choice_of(*labels, **settings):
    question = {"name": "label", "kind": "choice", "labels": list(labels), **settings}
    return Codebook.from_data({"questions": [question]})


class Bench:
    def __init__(self, home, model, **settings):
        self.home, self.answerer = home, Counting(model)
        self._settings = Settings.read(home=home, **settings)
        self._runner, self._stack = asyncio.Runner(), AsyncExitStack()
        self.restart()

    def run(self, doing):
        return self._runner.run(doing)

    def restart(self):
        self.run(self._stack.aclose())
        self.workspace = Workspace(self._settings, self.answerer, self.answerer)
        self.jobs, self.projects = self.workspace.jobs, self.workspace.projects
        self.trash, self.reviews = self.workspace.trash, self.workspace.reviews
        self.run(self._stack.enter_async_context(self.workspace.running()))

    def close(self):
        self.run(self._stack.aclose())
        self._runner.close()

    def file(self, content, name="a.csv"):
        (folder := self.home / "files" / secrets.token_hex(4)).mkdir(parents=True)
        (folder / name).write_text(content)
        return folder / name

    def job(self, content, asked, visitor=OWNER):
        """Run to its end, in a project or with a codebook."""
        questions, project = (asked.questions, None) if isinstance(asked, Codebook) else ((), asked)
        path = self.file(content) if isinstance(content, str) else content
        choices = FileChoices(Reading(column="text"))
        return self.finished(self.run(self.jobs.start(visitor, path, choices, questions, project)))

    def finished(self, job):
        async def wait():
            while job.progress.state == "running":
                await asyncio.sleep(0.002)

        self.run(wait())
        assert job.progress.state == "done", job.progress.message
        return job

    def archived(self, project):
        write_archive(
            project, self.projects.jobs_to_archive(project), path := self.file("", "a.zip")
        )
        return path


def review(job, row, *labels, by=OWNER, stamp=None):
    Review(job, by).record(row, {"label": AnswerData(list(labels))}, stamp)


def table_of(job):
    with download(job, "csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
