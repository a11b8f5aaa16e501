"""Filling a new job with the answers that an archive holds of it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.job import Job, store_progress
from seqgpt_webui.store.progress import Progress
from seqgpt_webui.store.results import insert_answers


def sample_order(job: Job) -> list[int]:
    return [number for (number,) in job.select("SELECT number FROM sample ORDER BY position")]


def restore_job(
    job: Job,
    progress: Progress,
    answered: Iterable[tuple[int, bytes, Answers]],
    sample: Sequence[int],
) -> None:
    """`answered` has a row, its key and its answers for each text. LookupError if one is amiss."""
    labels = job.project.current().labels
    with job.connect() as database:
        query = (
            "SELECT text_id FROM rows JOIN texts ON texts.id = text_id WHERE number = ? AND key = ?"
        )
        for number, key, answers in answered:
            if not (found := database.execute(query, (number, key)).fetchone()):
                raise LookupError(f"row {number}")
            insert_answers(database, found[0], answers, labels.id_of)
        database.execute("DELETE FROM waiting WHERE text_id IN (SELECT text_id FROM answers)")
        database.executemany("INSERT INTO sample VALUES (?, ?)", enumerate(sample))
        counting = "SELECT count(DISTINCT text_id), count(*) FROM answers JOIN rows USING (text_id)"
        texts_done, rows_done = database.execute(counting).fetchone()
        progress = replace(
            progress,
            owner=job.progress.owner,
            rows=job.progress.rows,
            texts=job.progress.texts,
            rows_done=rows_done,
            texts_done=texts_done,
            texts_to_retry=0,
            is_scanning=job.progress.is_scanning,
        )
        if progress.is_scanning:  # an archive does not hold the pages that were read so far
            progress = replace(progress, pages=job.progress.pages, pages_read=0, pages_s=0.0)
        if progress.has_ended or not progress.texts_left:
            progress = progress.ended()
        else:
            progress = replace(progress, state="paused")
        store_progress(database, progress)
        database.execute("UPDATE job SET indexed = NULL")
    job.progress, job.indexed_at = progress, None
    Index(job)
