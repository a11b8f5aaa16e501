"""A project's codebook and examples as one JSON file."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.names import clean_names
from seqgpt.codebook.questions import Choice
from seqgpt.engine.request import check_text
from seqgpt.errors import InvalidInputError, TooLargeError
from seqgpt_webui.files.messages import FILE_TOO_LARGE
from seqgpt_webui.store.answer_data import AnswerData, answerable
from seqgpt_webui.store.examples import Example, reading_examples
from seqgpt_webui.store.folders import unmark_deleted
from seqgpt_webui.store.project import Project, ProjectSettings, ProjectState
from seqgpt_webui.workspace import messages
from seqgpt_webui.workspace.answer_rules import fault, question_named, tidied, validated
from seqgpt_webui.workspace.examples import in_example, store_examples
from seqgpt_webui.workspace.visitors import Visitor

FORMAT_VERSION = 1
MAX_PROJECT_BYTES = 32 * 2**20
MAX_NAME_CHARS = 80
_MAX_RETIRED = 5_000


class _Data(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Unread(_Data):
    """A row or a document with no readable text. Its key is of its place in its file."""

    key: str = Field(pattern="^[0-9a-f]{32}$")
    place: str = Field(max_length=300)


class ExampleData(_Data):
    text: str
    answers: dict[str, AnswerData]
    unread: Annotated[Unread | None, Field(exclude_if=lambda unread: unread is None)] = None

    @classmethod
    def of(cls, example: Example) -> "ExampleData":
        unread = None if example.text else Unread(key=example.key.hex(), place=example.place)
        return cls(text=example.text, answers=example.answers, unread=unread)

    def to_data(self) -> dict[str, object]:
        answers = {name: data.to_data() for name, data in self.answers.items()}
        return self.model_dump(exclude={"answers"}) | {"answers": answers}


class ProjectData(_Data):
    """Learning follows from these alone, so the same model gives the same answers anywhere."""

    version: int = FORMAT_VERSION
    name: str
    codebook: dict[str, object] = Field(description="`version` and `questions`, as in a file.")
    learns: bool = True
    skips: bool = Field(True, description="Jobs may leave the model out where that costs nothing.")
    retired: dict[str, list[str]] = Field(
        {},
        max_length=_MAX_RETIRED,
        description="Questions with answers that the codebook no longer allows, and their labels "
        "that have left it.",
    )
    examples: list[ExampleData] = Field([], fail_fast=True)

    @classmethod
    def of(cls, state: ProjectState, examples: Sequence[Example]) -> "ProjectData":
        settings = state.settings
        return cls(
            name=settings.name,
            codebook=settings.codebook.to_data(),
            learns=settings.learns,
            skips=settings.skips,
            retired=_retired(settings.codebook, examples),
            examples=[ExampleData.of(example) for example in examples],
        )

    @classmethod
    def load(cls, path: Path) -> "ProjectData":
        if path.stat().st_size > MAX_PROJECT_BYTES:
            raise TooLargeError(FILE_TOO_LARGE(limit=MAX_PROJECT_BYTES // 2**20))
        try:
            return cls.model_validate_json(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
        except ValidationError as error:
            raise InvalidInputError(messages.NOT_A_PROJECT(cause=first_problem(error))) from None

    def to_data(self) -> dict[str, object]:
        examples = [example.to_data() for example in self.examples]
        return self.model_dump(exclude={"examples"}) | {"examples": examples}

    def validated_codebook(self) -> Codebook:
        if self.version != FORMAT_VERSION:
            raise InvalidInputError(messages.NEWER_PROJECT(version=self.version))
        return Codebook.from_data(self.codebook)

    def create_draft(self, folder: Path, owner: str) -> Project:
        """With its labels, and no examples yet."""
        codebook = self.validated_codebook()
        settings = ProjectSettings(
            validated_name(self.name), codebook, owner, self.learns, self.skips
        )
        clean_names([name for names in self.retired.values() for name in names], _MAX_RETIRED)
        project = Project.create(folder, settings, is_draft=True)
        with project.changing() as changing:
            changing.add_retired_labels(self.retired)
        return project

    def validated_examples(self, state: ProjectState) -> Iterator[Example]:
        for number, example in enumerate(self.examples, 1):
            with in_example(number):
                yield self._validated(example, state)

    def _validated(self, example: ExampleData, state: ProjectState) -> Example:
        questions, answers = answerable(state.settings.codebook), {}
        if not example.answers:
            raise InvalidInputError(messages.NO_SUCH_QUESTION(name=""))
        for name, data in example.answers.items():
            if name not in self.retired:
                answers[name] = validated(question_named(questions, name), data)
            elif unknown := [
                x for x in (*data.labels, *data.sentiments) if not state.labels.find(name, x)
            ]:
                raise InvalidInputError(messages.UNKNOWN_NAME(name=unknown[0][:80]))
            else:
                answers[name] = tidied(data)
        if example.unread:
            return Example("", answers, bytes.fromhex(example.unread.key), example.unread.place)
        check_text(example.text)
        return Example(example.text, answers)


def validated_name(name: str) -> str:
    if not (name.isprintable() and 0 < len(name.strip()) <= MAX_NAME_CHARS):
        raise InvalidInputError(messages.NAME_IT(limit=MAX_NAME_CHARS))
    return name.strip()


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    return f"{'.'.join(map(str, problem['loc']))[:80]} {problem['msg']}".strip()


def import_project(path: Path, folder: Path, visitor: Visitor) -> Project:
    data = ProjectData.load(path)
    project = data.create_draft(folder, visitor.id)
    store_examples(visitor, project, data.validated_examples(project.state), project.state.labels)
    unmark_deleted(folder)
    return project


def write_export(project: Project, target: Path) -> None:
    """Every answer, also where its label or its question has left the codebook."""
    with reading_examples(project) as examples:
        data = ProjectData.of(examples.state, examples.all())
    target.write_text(json.dumps(data.to_data(), ensure_ascii=False), "utf-8")


def _retired(codebook: Codebook, examples: Sequence[Example]) -> dict[str, list[str]]:
    questions = {question.name: question for question in answerable(codebook)}
    retired = defaultdict[str, set[str]](set)
    for name, data in (answer for example in examples for answer in example.answers.items()):
        question = questions.get(name)
        if question is None or fault(question, data):
            in_use = question.outcomes if isinstance(question, Choice) else ()
            retired[name].update(set(data.labels).difference(in_use))
    return {name: sorted(labels) for name, labels in retired.items()}
