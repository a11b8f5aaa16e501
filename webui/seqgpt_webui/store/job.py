"""One job on disk: a folder with a copy of the file, and a SQLite database."""

import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from seqgpt.codebook.questions import Choice
from seqgpt.wording.phrase import WITH_CODES
from seqgpt_webui.errors import NotFoundError
from seqgpt_webui.files.document_table import gaps
from seqgpt_webui.files.layout import is_blank
from seqgpt_webui.files.table import Table
from seqgpt_webui.store import messages, schema
from seqgpt_webui.store.database import Database, connect, create
from seqgpt_webui.store.folders import Card, building, write_card
from seqgpt_webui.store.keys import digest_of_file, key_of, key_of_blank, text_digest
from seqgpt_webui.store.progress import JobState, Progress, Suspicion
from seqgpt_webui.store.project import Project
from seqgpt_webui.store.spec import Spec

SOURCE = "source"
_BATCH_ROWS = 2_000
_SPEC, _PROGRESS = TypeAdapter(Spec), TypeAdapter(Progress)

# By a question's name and a label's name in the spec.
LabelIds = Mapping[tuple[str, str], int]


class Job:
    """Methods that change its progress are called one at a time."""

    def __init__(self, folder: Path, project: Project) -> None:
        """Its database must be of today's version, as `open_job` sees to."""
        self.folder, self.id, self.project = folder, folder.name, project
        self.spec, self.progress = read_header(folder)
        self.table = Table(folder / SOURCE, self.spec.format)
        asked = self.select("SELECT question, name, label_id FROM asked_labels")
        self.label_ids: LabelIds = {(question, name): n for question, name, n in asked}
        # The project's revision at which the index was last seen to be up to date.
        self.indexed_at: int | None = None
        # Counts the changes to answers that were already there, so that a summary knows it is old.
        self.revision = 0
        write_card(folder, Card(self.progress.owner, self.spec.file_name, project.id))

    @classmethod
    def create(
        cls,
        folder: Path,
        source: Path,
        spec: Spec,
        project: Project,
        owner: str,
        label_ids: LabelIds | None = None,
    ) -> "Job":
        """Without `label_ids`, the spec's labels are the project's labels of those names."""
        spec, state = replace(spec, project=project.id), project.current()
        label_ids = label_ids or {
            (question.name, name): state.labels.id_of(question.name, name)
            for question in spec.codebook.of_kind(Choice)
            for name in question.outcomes
        }
        with building(folder) as unfinished:
            copy = shutil.copyfile(source, unfinished / SOURCE)
            create(unfinished / schema.JOB_FILE, schema.JOB, schema.JOB_VERSION)
            with connect(unfinished / schema.JOB_FILE) as database:
                rows, texts = store_rows(database, Table(copy, spec.format), spec)
                header = (_SPEC.dump_json(spec).decode(), state.revision)
                database.execute("INSERT INTO job VALUES (?, '', ?)", header)
                unread = gaps(copy)
                progress = Progress(
                    owner,
                    time.time(),
                    rows,
                    texts,
                    is_scanning=unread.scans > 0,
                    pages=unread.scans,
                    documents_incomplete=unread.documents,
                )
                store_progress(database, progress)
                asked = [(*label, label_id) for label, label_id in label_ids.items()]
                database.executemany("INSERT INTO asked_labels VALUES (?, ?, ?)", asked)
            write_card(unfinished, Card(owner, spec.file_name, project.id))
        return cls(folder, project)

    def records(self) -> Iterator[tuple[int, list[str]]]:
        """The number and the cells of each row of the file that is not blank."""
        return _records(self.table, self.spec)

    @property
    def path(self) -> Path:
        return self.folder / schema.JOB_FILE

    def connect(self) -> AbstractContextManager[Database]:
        """For this package alone."""
        if not self.folder.exists():  # removed in the middle of a download
            raise NotFoundError(messages.NO_SUCH_JOB())
        return connect(self.path)

    def select(self, query: str, *values: object) -> list[Any]:
        """One statement, on a connection of its own. For this package alone."""
        with self.connect() as database:
            return database.execute(query, values).fetchall()

    def set_state(self, state: JobState, message: str = "") -> None:
        """Holds in memory even if the disk refuses it."""
        progress = self.progress
        if state != "cancelled":
            self.progress = replace(progress, state=state, message=message, ended_at=None)
        elif progress.texts_to_retry:
            self.progress = replace(progress.ended(), message="")
        else:
            self.progress = replace(progress.ended(), message=message)
        with self.connect() as database:
            store_progress(database, self.progress)

    def set_awaited(self, questions: tuple[str, ...]) -> None:
        self.progress = replace(self.progress, awaited=questions)
        with self.connect() as database:
            store_progress(database, self.progress)

    def keep_suspicion(self, suspicion: Suspicion) -> None:
        self.progress = replace(self.progress, suspicion=suspicion)
        with self.connect() as database:
            store_progress(database, self.progress)

    def kept_lesson(self) -> bytes | None:
        return next((bytes(npz) for (npz,) in self.select("SELECT npz FROM lesson")), None)

    def keep_lesson(self, npz: bytes) -> None:
        self.select("INSERT OR REPLACE INTO lesson VALUES (1, ?)", npz)


def read_header(folder: Path) -> tuple[Spec, Progress]:
    with connect(folder / schema.JOB_FILE) as database:
        spec, progress = database.execute("SELECT spec, progress FROM job").fetchone()
    return _SPEC.validate_json(spec), _PROGRESS.validate_json(progress)


def store_progress(database: Database, progress: Progress) -> None:
    stored = _PROGRESS.dump_json(progress, context=WITH_CODES).decode()
    database.execute("UPDATE job SET progress = ?", (stored,))
    if progress.has_ended:
        database.execute("DELETE FROM waiting")
        database.execute("DELETE FROM lesson")


def _records(table: Table, spec: Spec) -> Iterator[tuple[int, list[str]]]:
    return ((number, cells) for number, cells in table.records(spec.layout) if not is_blank(cells))


def store_rows(database: Database, table: Table, spec: Spec) -> tuple[int, int]:
    """Returns the numbers of rows and of texts."""
    file_digest, records = digest_of_file(table.path), _records(table, spec)
    text_ids: dict[bytes, int] = {}
    count = 0
    while batch := [(number, row[spec.column]) for number, row in islice(records, _BATCH_ROWS)]:
        rows, texts = [], []
        for number, text in batch:
            blank_key = (
                None if text.strip() else key_of_blank(file_digest, spec.layout.sheet, number)
            )
            digest = blank_key or text_digest(text)
            if digest not in text_ids:
                text_ids[digest] = len(text_ids) + 1
                texts.append((text_ids[digest], text, blank_key or key_of(text), bool(blank_key)))
            rows.append((number, text_ids[digest]))
        database.executemany("INSERT INTO texts VALUES (?, ?, ?, ?)", texts)
        database.executemany("INSERT INTO rows VALUES (?, ?)", rows)
        count += len(rows)
    database.execute("INSERT INTO waiting SELECT id FROM texts")
    return count, len(text_ids)
