"""A job's scanned pages while they are being read. Each is stored with the progress."""

import shutil
from dataclasses import replace
from functools import partial

from pydantic import TypeAdapter

from seqgpt_webui.files import document_table
from seqgpt_webui.files.scans import ScannedPage
from seqgpt_webui.store.database import writing
from seqgpt_webui.store.job import Job, store_progress, store_rows
from seqgpt_webui.store.progress import Progress

_PAGE = TypeAdapter(ScannedPage)
# All that was made of the rows' texts as they stood.
_OUTDATED = ("texts", "rows", "waiting", "sample", "vectors", "fingerprints", "splits", "groups")


def pages_to_read(job: Job) -> list[tuple[int, int]]:
    """The row and the page of each."""
    done = set(job.select("SELECT number, page FROM scans"))
    return [place for place in document_table.unread_scans(job.table.path) if place not in done]


def chars_read(job: Job, row: int) -> int:
    return int(job.select("SELECT total(chars) FROM scans WHERE number = ?", row)[0][0])


def store_page(job: Job, row: int, page: int, scanned: ScannedPage, seconds: float) -> None:
    before = job.progress
    progress = replace(before, pages_read=before.pages_read + 1, pages_s=before.pages_s + seconds)
    with job.connect() as database:
        stored = (row, page, len(scanned.text), _PAGE.dump_json(scanned))
        database.execute("INSERT INTO scans VALUES (?, ?, ?, ?)", stored)
        store_progress(database, progress)
    job.progress = progress


def take_in_scans(job: Job) -> Progress:
    """Their text goes into the job's file, and its rows are made anew from that.

    For a child process. If it is cut off between the two steps, doing it again does the second.
    """
    for left_by_a_kill in job.folder.glob(f"{document_table.SCRATCH_PREFIX}*"):
        shutil.rmtree(left_by_a_kill, ignore_errors=True)
    with writing():
        document_table.fill_in(job.table.path, partial(_pages_of, job))
    incomplete = document_table.gaps(job.table.path).documents
    with job.connect() as database:
        for table in ("scans", *_OUTDATED):
            database.execute(f"DELETE FROM {table}")
        _, texts = store_rows(database, job.table, job.spec)
        progress = replace(
            job.progress, texts=texts, is_scanning=False, documents_incomplete=incomplete
        )
        store_progress(database, progress)
    return progress


def _pages_of(job: Job, row: int) -> dict[int, ScannedPage]:
    stored = job.select("SELECT page, scanned FROM scans WHERE number = ? ORDER BY page", row)
    return {page: _PAGE.validate_json(scanned) for page, scanned in stored}
