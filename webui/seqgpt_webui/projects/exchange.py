"""A project as one JSON file, and the label sets that came before projects."""

import hashlib
import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from seqgpt.codebook.book import Codebook
from seqgpt.errors import InvalidInputError, TooLargeError
from seqgpt_webui.files.messages import FILE_TOO_LARGE
from seqgpt_webui.jobs.answers import checked_questions
from seqgpt_webui.jobs.database import migrate, transaction
from seqgpt_webui.projects import messages
from seqgpt_webui.projects.examples import Example, checked_example
from seqgpt_webui.projects.project import About, Project

FORMAT_VERSION = 1
MAX_PROJECT_BYTES = 32 * 2**20


class ProjectData(BaseModel):
    """Learning follows from these alone, so the same model gives the same answers anywhere."""

    model_config = ConfigDict(extra="forbid")

    version: int = FORMAT_VERSION
    name: str
    codebook: dict[str, Any] = Field(description="`version` and `questions`, as in a file.")
    learns: bool = True
    skips: bool = Field(True, description="Jobs may leave the model out where that costs nothing.")
    examples: list[Example] = Field([], fail_fast=True)

    @classmethod
    def load(cls, path: Path) -> "ProjectData":
        if path.stat().st_size > MAX_PROJECT_BYTES:
            raise TooLargeError(FILE_TOO_LARGE(limit=MAX_PROJECT_BYTES // 2**20))
        try:
            return cls.model_validate_json(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
        except ValidationError as error:
            cause = (
                f"{'.'.join(map(str, error.errors()[0]['loc']))[:80]} {error.errors()[0]['msg']}"
            )
            raise InvalidInputError(messages.NOT_A_PROJECT(cause=cause.strip())) from None

    def create(self, folder: Path, owner: str) -> Project:
        if self.version != FORMAT_VERSION:
            raise InvalidInputError(messages.NEWER_PROJECT(version=self.version))
        codebook = Codebook.from_data(self.codebook)
        about = About(self.name.strip(), codebook, owner, learns=self.learns, skips=self.skips)
        return Project.create(folder, about, checked_examples(codebook, self.examples))


def import_project(path: Path, folder: Path, owner: str) -> Project:
    return ProjectData.load(path).create(folder, owner)


def checked_examples(codebook: Codebook, examples: list[Example]) -> list[Example]:
    done: list[Example] = []
    try:
        done.extend(checked_example(codebook, example) for example in examples)
    except InvalidInputError as error:
        raise type(error)(messages.IN_EXAMPLE(number=len(done) + 1, reason=error.message)) from None
    return done


def exported(project: Project) -> bytes:
    """Without the answers whose question or label the codebook has lost."""
    about, questions = project.about, checked_questions(project.about.codebook)
    usable = (
        Example(example.text, {q.name: given for q in questions if (given := example.answer(q))})
        for example in project.examples().values()
    )
    data = {
        "version": FORMAT_VERSION,
        "name": about.name,
        "codebook": about.codebook.to_data(),
        "learns": about.learns,
        "skips": about.skips,
        "examples": [example.to_data() for example in usable if example.answers],
    }
    return json.dumps(data, ensure_ascii=False).encode()


def migrate_label_sets(path: Path, projects: Path) -> None:
    """Each becomes a project, and then the file goes. After a kill it goes on where it was."""
    if not path.exists():
        return
    migrate(path, ["-- as the first release made it"])
    with transaction(path) as database:
        sets = database.execute("SELECT owner, name, labels, fields FROM label_sets").fetchall()
    for owner, name, labels, fields in sets:
        folder = projects / hashlib.sha256(f"{owner} {name}".encode()).hexdigest()[:16]
        codebook = Codebook.from_form({"labels": json.loads(labels), "fields": json.loads(fields)})
        if not folder.exists():
            Project.create(folder, About(name, codebook, owner))
    path.unlink()
