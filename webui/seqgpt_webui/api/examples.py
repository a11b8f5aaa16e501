"""Routes for a project's examples."""

import asyncio
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request
from fastapi.responses import FileResponse
from pydantic import Field

from seqgpt_webui.api.dependencies import TheProject, TheVisitor
from seqgpt_webui.api.errors import documented
from seqgpt_webui.api.schemas import Body, Signed
from seqgpt_webui.api.transfers import FileForm, as_download, uploaded
from seqgpt_webui.gateway import while_connected
from seqgpt_webui.messages import READING
from seqgpt_webui.services import Services
from seqgpt_webui.store.answer_data import AnswerData
from seqgpt_webui.store.examples import Example
from seqgpt_webui.store.search import View
from seqgpt_webui.subprocesses import run_in_subprocess
from seqgpt_webui.workspace import examples
from seqgpt_webui.workspace.exchange import ExampleData
from seqgpt_webui.workspace.known_answers import import_known, write_examples
from seqgpt_webui.workspace.status import ProjectStatus


class NewExample(Body):
    text: str
    answers: dict[str, AnswerData]


class ExamplesBody(Body):
    examples: list[NewExample] = Field(fail_fast=True)


class AnswersBody(Body):
    answers: dict[str, AnswerData]
    stamp: str = Field(description="The example's, as it was listed.")


def example_routes(services: Services) -> APIRouter:
    router = APIRouter(
        prefix="/v1/projects/{project_id}",
        tags=["Examples"],
        responses=documented(403, 404, 409, 413, 422, 507),
    )
    projects = services.projects

    @router.get("/examples")
    def list_examples(
        project: TheProject, search: str = "", offset: int = 0, limit: int = 100
    ) -> dict[str, object]:
        """The newest first, each with an `id`, a `stamp`, and whom each answer was `given_by`."""
        _, found = examples.matching_examples(project, View(search))
        page = [
            {"id": e.id, "stamp": e.stamp, **ExampleData.of(e).to_data(), "given_by": Signed.of(e)}
            for e in found[offset:][:limit]
        ]
        return {"examples": page, "count": len(found)}

    @router.get("/examples.csv", response_class=FileResponse)
    async def download(
        project: TheProject, view: Annotated[View, Depends()], http: Request
    ) -> FileResponse:
        """As a table that `/examples/file` takes again."""
        return await as_download(
            http, "seqgpt-examples.csv", partial(write_examples, project, view)
        )

    @router.post("/examples")
    def add(project: TheProject, body: ExamplesBody, visitor: TheVisitor) -> ProjectStatus:
        """Refused if they would replace another visitor's answers."""
        examples.add_examples(visitor, project, [Example(e.text, e.answers) for e in body.examples])
        return projects.status(visitor, project)

    @router.post("/examples/file")
    async def add_from_file(
        project: TheProject,
        form: Annotated[FileForm, Form(media_type="multipart/form-data")],
        visitor: TheVisitor,
        http: Request,
    ) -> ProjectStatus:
        """From the columns that are named for the questions and fields, or from `known_column`."""
        async with uploaded(services, http, form.file) as path:
            reading = run_in_subprocess(
                READING(), import_known, visitor, project, path, form.choices()
            )
            await while_connected(http, reading)
        return await asyncio.to_thread(projects.status, visitor, project)

    @router.put("/examples/{number}", status_code=204)
    def change(project: TheProject, number: int, body: AnswersBody, visitor: TheVisitor) -> None:
        examples.change_example(visitor, project, number, body.answers, body.stamp)

    @router.delete("/examples/{number}", status_code=204)
    def delete(project: TheProject, number: int, visitor: TheVisitor) -> None:
        examples.delete_examples(visitor, project, {number: None})

    return router
