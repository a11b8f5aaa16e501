"""A job's rows in groups, by a column of its file or by the weeks or months of one."""

import datetime
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

from seqgpt.values.dates import Day, Order
from seqgpt_webui.files.layout import find_column, is_blank
from seqgpt_webui.jobs.dates import is_date, read_dates
from seqgpt_webui.jobs.job import Job
from seqgpt_webui.jobs.revisions import HAS_TEXT

Period = Literal["week", "month"]

_MAX_NAME_CHARS = 80


@dataclass(frozen=True)
class Split:
    """With no column, all rows are one group. An empty cell or unreadable date is in group ""."""

    column: str = ""
    period: Period | None = None

    @property
    def key(self) -> str:
        return json.dumps([self.column, self.period])


def make_split(job: Job, split: Split, order: Order | None = None) -> None:
    """Reads the file the first time, and again when the order of its dates is given."""
    if not split.column or (split in splits_of(job) and order is None):
        return
    at = find_column(job.spec.layout.columns, split.column)
    records = (r for r in job.table.records(job.spec.layout) if not is_blank(r[1]))
    cells = {number: " ".join(row[at].split())[:_MAX_NAME_CHARS] for number, row in records}
    # Spellings that differ only in case are one group, under the commonest.
    usual = {cell.casefold(): cell for cell, _ in Counter(cells.values()).most_common()[::-1]}
    names = {cell: usual[cell.casefold()] for cell in set(cells.values())}
    if split.period:
        days = read_dates(names, split.column, order)
        names = {cell: _period_of(day, split.period) for cell, day in days.items()}
    key = split.key
    with job.connect() as database:
        rows = ((key, number, names[cell]) for number, cell in cells.items())
        database.executemany("INSERT OR REPLACE INTO groups VALUES (?, ?, ?)", rows)
        database.execute("INSERT OR REPLACE INTO splits VALUES (?)", (key,))


def has_dates(job: Job, column: str) -> bool:
    """Whether most of its first cells are."""
    at = find_column(job.spec.layout.columns, column)
    cells = list(
        islice(filter(str.strip, (r[at] for _, r in job.table.records(job.spec.layout))), 100)
    )
    return 2 * sum(is_date(cell, column) for cell in cells) > len(cells)


def splits_of(job: Job) -> list[Split]:
    """Those that somebody has looked at."""
    return [Split(*json.loads(key)) for (key,) in job.select("SELECT key FROM splits")]


def groups_of(job: Job, split: Split, numbers: Sequence[int]) -> dict[int, str]:
    query = (
        "SELECT number, name FROM groups "
        "WHERE split = ? AND number IN (SELECT value FROM json_each(?))"
    )
    return dict.fromkeys(numbers, "") | dict(job.select(query, split.key, json.dumps(numbers)))


def count_rows(job: Job, split: Split) -> list[tuple[str, int, int]]:
    """Each group's name, its answered rows, and those of them whose text is blank."""
    is_blank_text = f"iif(certainty, 0, (SELECT NOT {HAS_TEXT} FROM texts WHERE id = rows.text_id))"
    return _grouped(
        job, split, f"count(*), sum({is_blank_text})", "certainties USING (text_id) GROUP BY 1"
    )


def count_labels(
    job: Job, split: Split, renamed: dict[tuple[str, str], str]
) -> list[tuple[str, str, str, int]]:
    """For each group, question and label the rows that have it, by the label's name today."""
    label, count = "value", "count(*)"
    if renamed:  # a row may have two labels that are now one
        cases = " ".join(["WHEN question = ? AND value = ? THEN ?"] * len(renamed))
        label, count = f"CASE {cases} ELSE value END", "count(DISTINCT rows.number)"
    names = [own for pair, new in renamed.items() for own in (*pair, new)]
    rest = "findings USING (text_id) WHERE field IS NULL GROUP BY 1, 2, 3"
    return _grouped(job, split, f"question, {label}, {count}", rest, *names)


def _grouped(job: Job, split: Split, columns: str, rest: str, *values: str) -> list[Any]:
    if not split.column:
        return job.select(f"SELECT '', {columns} FROM rows JOIN {rest}", *values)
    joined = "rows JOIN groups ON groups.number = rows.number AND split = ?"
    return job.select(f"SELECT name, {columns} FROM {joined} JOIN {rest}", *values, split.key)


def _period_of(day: Day | None, period: Period) -> str:
    """A week is named for its Monday. A month alone is in no one week."""
    if day is None or (period == "week" and not day.is_whole):
        return ""
    if period == "month":
        return f"{day.date:%Y-%m}"
    return str(day.date - datetime.timedelta(day.date.weekday()))
