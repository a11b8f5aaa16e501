"""Reading scans: as a job's first stage, and for those who cannot wait for a job."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from seqgpt.errors import InvalidInputError, TooLargeError
from seqgpt_webui import work
from seqgpt_webui.child import ChildDiedError
from seqgpt_webui.files import document_messages, document_table, limits
from seqgpt_webui.files.document_table import Document
from seqgpt_webui.files.documents import is_document, write_table
from seqgpt_webui.files.scanning import read_scan
from seqgpt_webui.files.scans import ScannedPage
from seqgpt_webui.messages import READING, SCANNING
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.scans import chars_read, pages_to_read, store_page, take_in_scans
from seqgpt_webui.subprocesses import run_in_background, run_in_subprocess

# A child may be killed for what others did, so one death is not held against a page.
_TRIES_A_PAGE = 2
_SCANS_TO_WAIT_FOR = 10


async def read_scans_of(job: Job, writing: asyncio.Lock) -> None:
    """It may be cancelled whenever `writing` is free, and loses at most the page in hand."""
    if not job.progress.is_scanning:
        return
    for row, page in await asyncio.to_thread(pages_to_read, job):
        started_s, scanned = time.monotonic(), ScannedPage()
        if await asyncio.to_thread(chars_read, job, row) <= limits.MAX_DOCUMENT_CHARS:
            with work.running(SCANNING(done=job.progress.pages_read, count=job.progress.pages)):
                scanned = await _read(job.table.path, row, page)
        async with writing:
            seconds = time.monotonic() - started_s
            await asyncio.to_thread(store_page, job, row, page, scanned, seconds)
    async with writing:
        job.progress = await run_in_subprocess(READING(), take_in_scans, job)
        job.revision += 1


async def read_scans(
    table: Path, places: Iterable[tuple[int, int]]
) -> dict[int, dict[int, ScannedPage]]:
    """These rows' pages, by row and page. Nothing is stored."""
    found, wanted = defaultdict[int, dict[int, ScannedPage]](dict), list(places)
    for done, (row, page) in enumerate(wanted):
        with work.running(SCANNING(done=done, count=len(wanted))):
            found[row][page] = await _read(table, row, page)
    return found


async def fill_in_scans(table: Path) -> None:
    """All of them, into a table that is nobody's job."""
    found = await read_scans(table, await asyncio.to_thread(document_table.unread_scans, table))
    await asyncio.to_thread(document_table.fill_in, table, found.__getitem__)


async def read_document(path: Path, name: str) -> Document:
    """With its scans, if they are few enough to wait for."""
    if not is_document(name):
        raise InvalidInputError(document_messages.NOT_A_DOCUMENT())
    with TemporaryDirectory() as scratch:
        table = Path(scratch) / "table"
        await run_in_subprocess(READING(), write_table, [(path, name)], table)
        if (count := len(document_table.unread_scans(table))) > _SCANS_TO_WAIT_FOR:
            limit = _SCANS_TO_WAIT_FOR
            raise TooLargeError(document_messages.SCANS_NEED_A_JOB(count=count, limit=limit))
        await fill_in_scans(table)
        return document_table.documents_at(table, {1})[1]


async def _read(table: Path, row: int, page: int) -> ScannedPage:
    for _ in range(_TRIES_A_PAGE):
        with suppress(ChildDiedError):
            return await run_in_background(limits.SCAN_S, read_scan, table, row, page)
    return ScannedPage()
