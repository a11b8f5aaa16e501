"""What a job keeps for learning: its texts' vectors, and the answers that were learnt."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from seqgpt.codebook.answers import Answer
from seqgpt_webui.store.answer_json import to_json
from seqgpt_webui.store.database import Database, marks
from seqgpt_webui.store.index import Index, index_texts
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.rows import PAGE_ROWS, Row, Rows


@dataclass(frozen=True)
class Encoded:
    row: Row
    # Empty for a text that has no vector.
    float16: bytes


# For each text, the answers that are to replace the model's, in the names that `Rows` has.
Predict = Callable[[Rows, list[Encoded]], list[dict[str, Answer]]]


def without_vectors(job: Job, encoder: str, count: int, of_sample: int | None) -> dict[int, str]:
    """Answered texts by their ids: any, or those that `encoded_sample` looks at."""
    query = (
        "SELECT id, text FROM answers JOIN texts ON texts.id = text_id "
        f"LEFT JOIN vectors USING (text_id) WHERE encoder IS NOT ? AND {_among(of_sample)} LIMIT ?"
    )
    return dict(job.select(query, encoder, count))


def add_vectors(job: Job, encoder: str, vectors: Mapping[int, bytes]) -> None:
    rows = [(text_id, encoder, vector) for text_id, vector in vectors.items()]
    with job.connect() as database:
        database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)


def encoded_sample(index: Index, first_rows: int) -> list[Encoded]:
    """The texts with a vector that are checked, or in the first rows of the random order."""
    with index.job.connect() as database:
        query = f"SELECT text_id FROM vectors WHERE {_among(first_rows)} LIMIT {PAGE_ROWS}"
        text_ids = [text_id for (text_id,) in database.execute(query)]
        rows = index.rows.of_texts(database, text_ids)
        return [text for text in _with_vectors(database, rows) if text.float16]


def can_unlearn(job: Job) -> bool:
    query = (
        "SELECT 1 FROM learned JOIN answers USING (text_id), json_each(result) "
        "WHERE key IN (SELECT key FROM json_each(answer)) LIMIT 1"
    )
    return bool(job.select(query))


def replace_learned(job: Job, predict: Predict | None) -> list[int]:
    """In one step. Returns the rows whose best answer is no longer the model's.

    What the model was never asked about keeps the answer that it has.
    """
    changed_texts = []
    with job.connect() as database:
        database.execute("BEGIN IMMEDIATE")
        rows = Rows(job)
        table = "answers" if predict else "learned"
        text_ids = [text_id for (text_id,) in database.execute(f"SELECT text_id FROM {table}")]
        for start in range(0, len(text_ids), PAGE_ROWS):
            page_ids = text_ids[start : start + PAGE_ROWS]
            page = rows.of_texts(database, page_ids)
            predicted = {}
            if predict and (encoded := _with_vectors(database, page)):
                pairs = zip(encoded, predict(rows, encoded), strict=True)
                predicted = {text.row.text_id: answers for text, answers in pairs}
            for row in page:
                if _replace(database, rows, row, predicted.get(row.text_id, {})):
                    changed_texts.append(row.text_id)
            index_texts(database, rows, page_ids)
        query = "SELECT number FROM rows WHERE text_id = ?"
        return sorted(n for text_id in changed_texts for (n,) in database.execute(query, [text_id]))


def _replace(database: Database, rows: Rows, row: Row, predicted: dict[str, Answer]) -> bool:
    """Returns whether that changes what the row says."""
    old = row.answers
    kept = {name: answer for name, answer in old.learned.items() if name not in old.model}
    database.execute("DELETE FROM learned WHERE text_id = ?", (row.text_id,))
    if learned := kept | predicted:
        stored = to_json(learned, rows.labels.id_of)
        database.execute("INSERT INTO learned VALUES (?, ?)", (row.text_id, stored))
    before, after = (replace(old, learned=answers) for answers in (kept, learned))
    return before.findings(rows.codebook) != after.findings(rows.codebook)


def _with_vectors(database: Database, rows: Sequence[Row]) -> list[Encoded]:
    query = f"SELECT text_id, float16 FROM vectors WHERE text_id IN ({marks(rows)})"
    vectors = dict(database.execute(query, [row.text_id for row in rows]))
    return [Encoded(row, vectors.get(row.text_id, b"")) for row in rows]


def _among(first_rows: int | None) -> str:
    if first_rows is None:
        return "1"
    drawn = f"SELECT text_id FROM sample JOIN rows USING (number) WHERE position < {first_rows:d}"
    checked = f"SELECT text_id FROM standings WHERE is_checked LIMIT {PAGE_ROWS - first_rows:d}"
    return f"text_id IN ({drawn} UNION SELECT * FROM ({checked}))"
