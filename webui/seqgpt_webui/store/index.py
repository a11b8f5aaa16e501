"""A job's index of its best answers, by which SQL filters, sorts and counts a million rows.

It holds nothing that `Rows` does not give, and can be built again from that. It is read only
through an `Index`, which first catches up with whatever has changed in the project.
"""

from collections.abc import Sequence

from seqgpt.codebook.answers import POLARITIES
from seqgpt_webui.store.database import Database, marks
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.project import ProjectState
from seqgpt_webui.store.rows import PAGE_ROWS, Row, Rows


class Index:
    """For one operation, as its `rows` are."""

    def __init__(self, job: Job, state: ProjectState | None = None) -> None:
        self.job, self.rows = job, Rows(job, state)
        if job.indexed_at != self.rows.state.revision:
            if _is_behind(self.rows):
                _catch_up(job)
            job.indexed_at = self.rows.state.revision

    def label_value(self, question: str, label: str) -> str | None:
        """What the index holds for a label. "" is no label, and an unknown one gives None."""
        if not label:
            return ""
        label_id = self.rows.labels.find(question, label)
        return str(label_id) if label_id else None

    def label_name(self, value: str) -> str:
        return self.rows.labels.name_of(int(value)) if value else ""

    def commonest_labels(self, question: str) -> list[tuple[str, int]]:
        """Each with its number of rows."""
        query = (
            "SELECT value, sum(copies) FROM findings WHERE question = ? AND field IS NULL "
            "GROUP BY value"
        )
        counts = [(self.label_name(value), n) for value, n in self.job.select(query, question)]
        return sorted(counts, key=lambda entry: (-entry[1], entry[0]))

    def commonest_values(self, question: str, field: str, count: int) -> list[tuple[str, int]]:
        query = (
            "SELECT value, sum(copies) AS n FROM findings WHERE question = ? AND field = ? "
            "GROUP BY value ORDER BY n DESC, value LIMIT ?"
        )
        return self.job.select(query, question, field, count)

    def count_failed_rows(self) -> int:
        query = "SELECT count(*) FROM standings CROSS JOIN rows USING (text_id) WHERE is_failed"
        return int(self.job.select(query)[0][0])

    def is_revised(self) -> bool:
        """Whether a person has answered any row, or anything has been learnt."""
        query = "SELECT 1 FROM standings WHERE is_checked UNION ALL SELECT 1 FROM learned LIMIT 1"
        return bool(self.job.select(query))


def index_texts(database: Database, rows: Rows, text_ids: Sequence[int]) -> None:
    """`rows` must have been made under this write lock, or a change could be missed."""
    for start in range(0, len(text_ids), PAGE_ROWS):
        page = text_ids[start : start + PAGE_ROWS]
        copies = count_copies(database, page)
        answered = rows.of_texts(database, page)
        database.execute(f"DELETE FROM findings WHERE text_id IN ({marks(page)})", page)
        database.executemany(
            "INSERT INTO findings VALUES (?, ?, ?, ?, ?)",
            (
                (row.text_id, *finding, copies[row.text_id])
                for row in answered
                for finding in _findings(rows, row)
            ),
        )
        standings = map(_standing, answered)
        database.executemany(
            "INSERT OR REPLACE INTO standings VALUES (?, ?, ?, ?, ?, ?)", standings
        )


def count_copies(database: Database, text_ids: Sequence[int]) -> dict[int, int]:
    """How many rows have each text."""
    query = f"SELECT text_id, count(*) FROM rows WHERE text_id IN ({marks(text_ids)}) GROUP BY 1"
    return dict(database.execute(query, text_ids))


def _findings(rows: Rows, row: Row) -> list[tuple[str, str | None, str]]:
    found = []
    for question, field, value in row.answers.findings(rows.codebook):
        is_label = value and question in rows.choices
        found.append(
            (question, field, str(rows.labels.id_of(question, value)) if is_label else value)
        )
    return found


def _standing(row: Row) -> tuple[int, float, str, bool, bool, bool]:
    answers = row.answers
    is_failed = bool(row.text.strip()) and answers.has_failed
    flags = (bool(answers.person), is_failed, answers.confidence is not None)
    return row.text_id, answers.sureness, answers.source, *flags


def _is_behind(rows: Rows) -> bool:
    """Most changes in a project are about other jobs' texts, and then nothing need be written."""
    with rows.job.connect() as database:
        indexed = _indexed(database)
        if indexed == rows.state.revision:
            return False
        has_merged = any(_has_label(database, x.question, x.id) for x in rows.labels.merged)
    return indexed is None or has_merged or bool(_changed_texts(rows.job, indexed))


def _catch_up(job: Job) -> None:
    with job.connect() as database:
        database.execute("BEGIN IMMEDIATE")
        rows, indexed = Rows(job), _indexed(database)
        if indexed is None:
            text_ids = [text_id for (text_id,) in database.execute("SELECT text_id FROM answers")]
        else:
            text_ids = _changed_texts(job, indexed)
        for label in rows.labels.merged:
            survivor = rows.labels.survivor(label.id)
            text_ids += _merge(database, label.question, label.id, survivor)
        index_texts(database, rows, list(dict.fromkeys(text_ids)))
        database.execute("UPDATE job SET indexed = ?", (rows.state.revision,))


def _indexed(database: Database) -> int | None:
    """None where the index has yet to be built."""
    revision: int | None = database.execute("SELECT indexed FROM job").fetchone()[0]
    return revision


def _changed_texts(job: Job, since: int) -> list[int]:
    """Answered or not, since a runner may be storing their answers at this moment."""
    with job.connect() as database:
        database.execute(
            "ATTACH ? AS project", (f"{job.project.path.absolute().as_uri()}?mode=ro",)
        )
        counting = "SELECT count(*) FROM (SELECT 1 FROM changes WHERE revision > ? LIMIT ?)"
        (changes,) = database.execute(counting, (since, job.progress.texts)).fetchone()
        # The join starts from the smaller side.
        tables = (
            "changes CROSS JOIN texts"
            if changes < job.progress.texts
            else "texts CROSS JOIN changes"
        )
        query = f"SELECT id FROM {tables} USING (key) WHERE revision > ?"
        return [text_id for (text_id,) in database.execute(query, (since,))]


def _has_label(database: Database, question: str, label_id: int) -> bool:
    query = "SELECT 1 FROM findings WHERE question = ? AND field IS NULL AND value = ? LIMIT 1"
    return bool(database.execute(query, (question, str(label_id))).fetchone())


def _merge(database: Database, question: str, old_id: int, new_id: int) -> list[int]:
    """A text that has both labels keeps one.

    Returns those that had a sentiment of the old one too. They must be read again, since what two
    sentiments make together is for `Rows` to say.
    """
    if not _has_label(database, question, old_id):
        return []
    values = {"question": question, "old": str(old_id), "new": str(new_id)}
    has_new = (
        "EXISTS (SELECT 1 FROM findings AS other WHERE question = :question AND field IS NULL "
        "AND value = :new AND other.text_id = findings.text_id)"
    )
    of_label = "question = :question AND field IS NULL AND value = :old"
    of_sentiment = f"question = :question AND field IN {POLARITIES} AND value = :old"
    query = f"SELECT text_id FROM findings WHERE {of_sentiment} AND {has_new}"
    to_read = [text_id for (text_id,) in database.execute(query, values)]
    database.execute(f"DELETE FROM findings WHERE {of_label} AND {has_new}", values)
    for old in (of_label, of_sentiment):
        database.execute(f"UPDATE findings SET value = :new WHERE {old}", values)
    return to_read
