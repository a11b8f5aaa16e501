"""A file that has been dropped: how it is read, and running it."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from weakref import WeakValueDictionary

from cachetools import LRUCache

from seqgpt.codebook.book import Codebook
from seqgpt.errors import SeqGPTError
from seqgpt_webui.files.document_table import Gaps
from seqgpt_webui.files.formats import Reading
from seqgpt_webui.files.layout import unique_names
from seqgpt_webui.files.table import Sheet
from seqgpt_webui.jobs.uploads import Preview, preview
from seqgpt_webui.messages import READING
from seqgpt_webui.pages.panel import Call
from seqgpt_webui.pages.steps.place import Opened, Place
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.spec import FileChoices
from seqgpt_webui.subprocesses import run_in_subprocess
from seqgpt_webui.workspace.projects import name_after_file

_KEPT = 50


@dataclass(frozen=True)
class Upload:
    path: Path
    # Of a workbook.
    sheets: Sequence[str]
    found: Sheet | SeqGPTError
    gaps: Gaps
    # With the column of text settled, if the file can be read.
    choices: FileChoices

    @property
    def sheet(self) -> Sheet:
        if isinstance(self.found, SeqGPTError):
            raise type(self.found)(self.found.message)
        return self.found


class Uploaded:
    def __init__(self) -> None:
        self._previews = LRUCache[tuple[Path, Reading], Preview](_KEPT)
        # By the visitor and the upload's key: its job, and a lock while that is being made.
        self._started = WeakValueDictionary[tuple[str, str], Job]()
        self._locks = WeakValueDictionary[tuple[str, str], asyncio.Lock]()

    async def read(self, call: Call, opened: Opened | None) -> Upload:
        """Next week's file is read in the same column as the last, if it has that."""
        place = call.address(Place)
        path = call.services.uploads.get(call.visitor.id, place.upload)
        reading = Reading.from_form(place.model_dump() | {"column": None})
        found, sheets, gaps = await call.while_wanted(self.preview(path, reading))
        if isinstance(found, Sheet):
            names = unique_names(found.layout.columns)
            last = opened.jobs[-1].spec.column_name if opened and opened.jobs else ""
            same = (name for name in names if name.casefold() == last.casefold())
            guess = next(same, names[found.text_column])
            reading = replace(reading, column=place.column if place.column in names else guess)
        return Upload(
            path, sheets, found, gaps, FileChoices(reading, place.known, call.page.language)
        )

    async def preview(self, path: Path, reading: Reading) -> Preview:
        if not (known := self._previews.get((path, reading))):
            try:
                known = await run_in_subprocess(READING(), preview, path, reading)
            except SeqGPTError as error:
                return Preview(error)
            self._previews[path, reading] = known
        return known

    def job_of(self, call: Call) -> Job | None:
        """The one that the address's upload has become."""
        return self._started.get((call.visitor.id, call.address(Place).upload))

    async def run(self, call: Call, opened: Opened | None, codebook: Codebook | None = None) -> Job:
        """In the project, or by itself with this codebook. A second click finds the same job."""
        services, visitor = call.services, call.visitor
        key = (visitor.id, call.address(Place).upload)
        async with self._locks.setdefault(key, asyncio.Lock()):
            if job := self._started.get(key):
                return job
            upload = await self.read(call, opened)
            await asyncio.to_thread(services.quota.check, visitor.id, upload.path.stat().st_size)
            questions = codebook.questions if codebook else ()
            project = opened.project if opened else None
            starting = services.jobs.start(visitor, upload.path, upload.choices, questions, project)
            job = self._started[key] = await call.while_wanted(starting)
            await asyncio.to_thread(services.uploads.discard, *key)
        if opened and opened.jobs:
            await asyncio.to_thread(name_after_file, visitor, opened.jobs[0])
        return job


def address_of(job: Job, screen: str = "check") -> str:
    return Place(project=job.project.id, job=job.id).link(screen)
