"""Files that come with a request, and files that go with a reply."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from fastapi import Request, UploadFile
from fastapi.responses import FileResponse
from pydantic import Field
from starlette.types import Receive, Scope, Send

from seqgpt_webui.api.schemas import Body
from seqgpt_webui.files.documents import Named
from seqgpt_webui.files.formats import Reading
from seqgpt_webui.gateway import while_connected
from seqgpt_webui.messages import WRITING
from seqgpt_webui.services import Services
from seqgpt_webui.store.database import writing
from seqgpt_webui.store.spec import FileChoices
from seqgpt_webui.subprocesses import run_in_subprocess


class FileForm(Body):
    file: list[UploadFile] = Field(description="A table, or documents, or a zip of documents.")
    known_column: str | None = Field(None, description="The column of right answers.")
    column: str | None = Field(None, description="The text column. Guessed when left out.")
    sheet: str | None = Field(None, description="Of a workbook, or a list in a JSON object.")
    header_row: int | None = Field(None, ge=0, description="From 1. 0 says that there is none.")
    first_row: int | None = Field(None, ge=1, description="Where the data begins.")
    last_row: int | None = Field(None, ge=0, description="Where it ends. 0 keeps totals too.")
    encoding: str | None = None
    separator: str | None = None
    quotes: str | None = Field(None, description="standard, backslash or none.")

    def choices(self, language: str = "en") -> FileChoices:
        return FileChoices(Reading.from_form(vars(self)), self.known_column, language)


@asynccontextmanager
async def saved(files: list[UploadFile]) -> AsyncIterator[list[Named]]:
    """On disk, for the length of the request."""

    def save(folder: str) -> list[Named]:
        named = [(Path(folder, str(n)), file.filename or "") for n, file in enumerate(files)]
        for (path, _), upload in zip(named, files, strict=True):
            with path.open("wb") as copy:
                shutil.copyfileobj(upload.file, copy)
        return named

    with writing(), TemporaryDirectory() as folder:
        yield await asyncio.to_thread(save, folder)


@asynccontextmanager
async def uploaded(
    services: Services, http: Request, files: list[UploadFile]
) -> AsyncIterator[Path]:
    """As one table, for the length of the request."""
    visitor = services.visitor(http)
    async with saved(files) as named:
        key = await while_connected(http, services.uploads.add(visitor.id, named))
    path = services.uploads.get(visitor.id, key)
    try:
        yield path
    finally:
        shutil.rmtree(path.parent, ignore_errors=True)


async def as_download(http: Request, name: str, write: Callable[[Path], None]) -> FileResponse:
    """`write` runs in a child process, which is stopped if the caller leaves."""
    with writing():
        path = Path(mkdtemp()) / "download"
    try:
        with writing():
            await while_connected(http, run_in_subprocess(WRITING(), write, path))
    except BaseException:
        shutil.rmtree(path.parent, ignore_errors=True)
        raise
    return _Download(path, filename="".join(filter(str.isprintable, name)))


class _Download(FileResponse):
    """Removes its folder afterwards, also when the caller leaves halfway."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            shutil.rmtree(Path(self.path).parent, ignore_errors=True)
