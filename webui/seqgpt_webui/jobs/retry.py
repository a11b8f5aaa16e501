"""Run a job's failed rows again.

Nothing is removed beforehand. Each failed answer is replaced in one transaction with the progress,
so a retry can be killed, paused or called off at any moment. Functions block.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from seqgpt_webui.errors import ConflictError
from seqgpt_webui.jobs import messages
from seqgpt_webui.jobs.answers import Answers, to_stored
from seqgpt_webui.jobs.failed import count_failed_rows, failed_texts
from seqgpt_webui.jobs.job import Job, Retry, one_request_of, read_answers, store_progress


def begin_retry(job: Job) -> None:
    """Set a job that has ended running again, if it has failed rows. A paused retry goes on."""
    if job.progress.retry:
        job.set_state("running")
        return
    if job.progress.state not in ("done", "cancelled"):
        raise ConflictError(messages.RETRY_AFTER_END())
    with job.connect() as database:
        progress = replace(job.progress, rows_failed=count_failed_rows(database))
        if progress.rows_failed:
            retry = Retry(rows_left=progress.rows_failed)
            progress = replace(progress, state="running", message="", ended_at=None, retry=retry)
        store_progress(database, progress)
    job.progress = progress


def next_texts(job: Job, count: int) -> tuple[list[str], list[str]]:
    """The next failed texts, and those of them that a person has corrected."""
    after_id = _under_way(job).last_text_id
    with job.connect() as database:
        texts = one_request_of(failed.text for failed in failed_texts(database, after_id, count))
        taken = failed_texts(database, after_id, len(texts))
        return texts, [failed.text for failed in taken if failed.is_corrected]


def replace_answers(job: Job, answers: Sequence[Answers], model: str, model_identity: str) -> int:
    """For the texts that `next_texts` gave, in their order. Returns their number of rows."""
    retry = _under_way(job)
    progress = job.progress.with_answers(answers, model, model_identity)
    rows = rows_mended = 0
    unasked = Counter[str]()
    with job.connect() as database:
        database.execute("BEGIN IMMEDIATE")  # or a correction could change a row that was read
        text_ids = [text.id for text in failed_texts(database, retry.last_text_id, len(answers))]
        for text_id, fresh in zip(text_ids, answers, strict=True):
            new = _mended(read_answers(database, text_id), fresh)
            stored = (to_stored(new.model), text_id)
            database.execute("UPDATE answers SET answer = ? WHERE text_id = ?", stored)
            if new.learned:
                learned = (text_id, to_stored(new.learned))
                database.execute("INSERT OR REPLACE INTO learned VALUES (?, ?)", learned)
            copies = job.tally(database, text_id, new)
            rows += copies
            if all(answer.answered for answer in new.model.values()):
                rows_mended += copies
            if not new.model:
                unasked[fresh.source] += copies
        retry = Retry(retry.rows_left - rows, last_text_id=text_ids[-1])
        progress = replace(
            progress,
            retry=retry,
            rows_failed=progress.rows_failed - rows_mended,
            rows_remembered=progress.rows_remembered + unasked["person"],
            rows_skipped=progress.rows_skipped + unasked["learned"],
        )
        if not retry.rows_left:
            progress = progress.ended()
        store_progress(database, progress)
    job.progress = progress
    job.revision += 1
    return rows


def _mended(old: Answers, fresh: Answers) -> Answers:
    """Only the questions that had failed change."""
    model, learned = dict(old.model), dict(old.learned)
    for name in (name for name, answer in old.model.items() if not answer.answered):
        if name in fresh.learned:
            learned[name] = fresh.learned[name]
        if name in fresh.model:
            model[name] = fresh.model[name]
        else:  # its project has answered without the model
            del model[name]
    return replace(old, model=model, learned=learned)


def _under_way(job: Job) -> Retry:
    if job.progress.retry is None:
        raise ConflictError(messages.CANNOT_CHANGE())
    return job.progress.retry
