"""The texts that wait for the model, and storing what it said of them.

Answers are stored in one transaction with the progress, so a kill at any moment loses and doubles
nothing. Only a failed answer is ever replaced.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from seqgpt.codebook.limits import MAX_REQUEST_CHARS
from seqgpt_webui.errors import ConflictError
from seqgpt_webui.store import messages
from seqgpt_webui.store.answer_json import to_json
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.database import Database
from seqgpt_webui.store.index import Index, count_copies, index_texts
from seqgpt_webui.store.job import Job, store_progress
from seqgpt_webui.store.progress import Progress, Suspicion
from seqgpt_webui.store.rows import Rows

_NEXT = "FROM waiting CROSS JOIN texts ON texts.id = text_id ORDER BY text_id LIMIT ?"


def next_texts(job: Job, count: int) -> list[str]:
    """Fewer where they are long: up to the one that passes a request's limit."""
    texts, chars = [], 0
    with job.connect() as database:
        for (text,) in database.execute(f"SELECT text {_NEXT}", (count,)):
            texts.append(text)
            chars += len(text)
            if chars > MAX_REQUEST_CHARS:
                break
    return texts


def store_answers(job: Job, answers: Sequence[Answers], model: str, model_identity: str) -> int:
    """For the texts that `next_texts` gave, in their order. Returns their number of rows."""
    with job.connect() as database:
        database.execute("BEGIN IMMEDIATE")
        rows = Rows(job)
        text_ids = [n for (n,) in database.execute(f"SELECT text_id {_NEXT}", (len(answers),))]
        copies = count_copies(database, text_ids)
        without_model = Counter[str]()
        for text_id, fresh in zip(text_ids, answers, strict=True):
            if job.progress.texts_to_retry:
                _replace_failed(database, rows, text_id, fresh)
                continue
            insert_answers(database, text_id, fresh, lambda *label: job.label_ids[label])
            if not fresh.model:
                without_model[fresh.source] += copies[text_id]
        index_texts(database, rows, text_ids)
        database.execute("DELETE FROM waiting WHERE text_id <= ?", (text_ids[-1],))
        progress = _advanced(job.progress, len(text_ids), sum(copies.values()))
        givers = {a.model for fresh in answers for a in fresh.model.values() if a.answered}
        progress = replace(
            progress,
            model=model,
            model_identity=model_identity,
            answered_by=tuple(sorted(givers.union(progress.answered_by))),
            rows_remembered=progress.rows_remembered + without_model["person"],
            rows_skipped=progress.rows_skipped + without_model["learned"],
            suspicion=Suspicion(),
        )
        store_progress(database, progress)
    if job.progress.texts_to_retry:
        job.revision += 1
    job.progress = progress
    return sum(copies.values())


def begin_retry(job: Job) -> None:
    """Set a job that has ended running again, if it has failed rows. A paused retry goes on."""
    if job.progress.texts_to_retry:
        job.set_state("running")
        return
    if not job.progress.has_ended:
        raise ConflictError(messages.RETRY_AFTER_END())
    Index(job)  # a row whose person's answer has gone has failed too
    with job.connect() as database:
        query = "INSERT INTO waiting SELECT text_id FROM standings WHERE is_failed"
        if not (count := database.execute(query).rowcount):
            database.commit()
            job.set_awaited(())
            return
        progress = replace(
            job.progress,
            state="running",
            message="",
            ended_at=None,
            texts_to_retry=count,
            awaited=(),
        )
        store_progress(database, progress)
    job.progress = progress


def insert_answers(
    database: Database, text_id: int, answers: Answers, id_of: Callable[[str, str], int]
) -> None:
    """The machine's, in the place of any that the text had. A person's are the project's."""
    model = to_json(answers.model, id_of)
    database.execute("INSERT OR REPLACE INTO answers VALUES (?, ?)", (text_id, model))
    if answers.learned:
        learned = to_json(answers.learned, id_of)
        database.execute("INSERT OR REPLACE INTO learned VALUES (?, ?)", (text_id, learned))


def _replace_failed(database: Database, rows: Rows, text_id: int, fresh: Answers) -> None:
    """Only the questions that had failed change."""
    (row,) = rows.of_texts(database, [text_id])
    model, learned = dict(row.answers.model), dict(row.answers.learned)
    fresh_model, fresh_learned = (
        rows.parsed(to_json(answers, lambda *label: rows.job.label_ids[label]))  # to today's names
        for answers in (fresh.model, fresh.learned)
    )
    for name in [name for name, answer in model.items() if not answer.answered]:
        del model[name]
        if name in fresh_model:
            model[name] = fresh_model[name]
        if name in fresh_learned:
            learned[name] = fresh_learned[name]
    insert_answers(database, text_id, Answers(model, learned), rows.labels.id_of)


def _advanced(progress: Progress, texts: int, rows: int) -> Progress:
    is_last = progress.texts_left == texts
    if progress.texts_to_retry:
        progress = replace(progress, texts_to_retry=progress.texts_to_retry - texts)
    else:
        progress = replace(
            progress, texts_done=progress.texts_done + texts, rows_done=progress.rows_done + rows
        )
    return progress.ended() if is_last else progress
