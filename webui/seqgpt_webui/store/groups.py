"""A job's rows in groups, as charts count them."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from seqgpt_webui.store.index import Index
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.repeats import NOT_REPEATED, Repeats

Period = Literal["week", "month"]


@dataclass(frozen=True)
class Split:
    """With no column, all rows are one group. An empty cell or unreadable date is in group ""."""

    column: str = ""
    period: Period | None = None

    @property
    def key(self) -> str:
        return json.dumps([self.column, self.period])


def store_groups(job: Job, split: Split, groups: Iterable[tuple[int, str]]) -> None:
    """Each row's number, and the name of its group."""
    key = split.key
    with job.connect() as database:
        rows = ((key, number, name) for number, name in groups)
        database.executemany("INSERT OR REPLACE INTO groups VALUES (?, ?, ?)", rows)
        database.execute("INSERT OR REPLACE INTO splits VALUES (?)", (key,))


def splits_of(job: Job) -> list[Split]:
    """Those that somebody has looked at."""
    return [Split(*json.loads(key)) for (key,) in job.select("SELECT key FROM splits")]


def groups_of(job: Job, split: Split, numbers: Sequence[int]) -> dict[int, str]:
    query = (
        "SELECT number, name FROM groups "
        "WHERE split = ? AND number IN (SELECT value FROM json_each(?))"
    )
    return dict.fromkeys(numbers, "") | dict(job.select(query, split.key, json.dumps(numbers)))


def count_rows(index: Index, split: Split, repeats: Repeats) -> list[tuple[str, int, int]]:
    """Each group's name, its answered rows, and those of them whose text is blank."""
    # A blank text has no confidence, which spares looking up all the others.
    is_blank = "iif(confidence, 0, (SELECT is_blank FROM texts WHERE id = rows.text_id))"
    rest = f"standings USING (text_id) WHERE {NOT_REPEATED} GROUP BY 1"
    return _grouped(index.job, split, f"count(*), sum({is_blank})", rest, repeats)


def count_labels(index: Index, split: Split, repeats: Repeats) -> list[tuple[str, str, str, int]]:
    """For each group, question and label, the rows that have it."""
    rest = f"findings USING (text_id) WHERE field IS NULL AND {NOT_REPEATED} GROUP BY 1, 2, 3"
    counted = _grouped(index.job, split, "question, value, count(*)", rest, repeats)
    return [(group, question, index.label_name(x), n) for group, question, x, n in counted]


def _grouped(job: Job, split: Split, columns: str, rest: str, repeats: Repeats) -> list[Any]:
    if not split.column:
        return job.select(f"SELECT '', {columns} FROM rows JOIN {rest}", repeats.listed)
    joined = "rows JOIN groups ON groups.number = rows.number AND split = ?"
    query = f"SELECT name, {columns} FROM {joined} JOIN {rest}"
    return job.select(query, split.key, repeats.listed)
