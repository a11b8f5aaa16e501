"""Rows that more than one of a project's files has, as weekly exports that overlap do."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from seqgpt_webui.files.layout import fold, unique_names
from seqgpt_webui.store.job import Job

# A condition on `rows`, which takes `Repeats.listed`.
NOT_REPEATED = "rows.number NOT IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class Repeats:
    """The rows of one job that are counted in a newer one."""

    count: int = 0
    # Their numbers, as JSON.
    listed: str = "[]"

    def numbers(self) -> set[int]:
        return set(json.loads(self.listed))


def find_repeats(jobs: Sequence[Job]) -> list[Repeats]:
    """For jobs with the oldest first. A row counts in the newest job that has answered it."""
    answered = [_answered_rows(job) for job in reversed(jobs)]
    fingerprints = np.concatenate([rows["fingerprint"] for rows in answered])
    is_repeat = np.ones(len(fingerprints), bool)
    is_repeat[np.unique(fingerprints, return_index=True)[1]] = False
    ends = np.cumsum([len(rows) for rows in answered])
    found = []
    for rows, of_job in zip(answered, np.split(is_repeat, ends[:-1]), strict=True):
        numbers = rows["number"][of_job].tolist()
        found.append(Repeats(len(numbers), json.dumps(numbers)))
    return found[::-1]


def _answered_rows(job: Job) -> np.ndarray:
    if not job.select("SELECT 1 FROM fingerprints LIMIT 1"):
        computed = list(_fingerprints(job))
        with job.connect() as database:
            database.executemany("INSERT OR IGNORE INTO fingerprints VALUES (?, ?)", computed)
    query = (
        "SELECT number, fingerprint FROM fingerprints "
        "CROSS JOIN rows USING (number) CROSS JOIN answers USING (text_id)"
    )
    with job.connect() as database:
        return np.fromiter(database.execute(query), [("number", "i8"), ("fingerprint", "i8")])


def _fingerprints(job: Job) -> Iterator[tuple[int, int]]:
    """The same row has the same cells under the same names, and the same text column.

    Within one file equal rows are different rows, so each is counted: the first, the second.
    """
    names = [fold(name) for name in unique_names(job.spec.layout.columns)]
    seen = Counter[bytes]()
    for number, cells in job.records():
        plain = (" ".join(cell.split()) for cell in cells)
        filled = sorted((name, cell) for name, cell in zip(names, plain, strict=True) if cell)
        row = json.dumps([names[job.spec.column], filled]).encode()
        content = hashlib.blake2b(row, digest_size=16).digest()
        seen[content] += 1
        counted = hashlib.blake2b(b"%d" % seen[content], digest_size=8, key=content).digest()
        yield number, int.from_bytes(counted, signed=True)
