"""Putting a job's rows in groups, by a column of its file or by the weeks or months of one."""

import datetime
from collections import Counter
from itertools import islice

from seqgpt.values.dates import Day, Order
from seqgpt_webui.files.layout import find_column
from seqgpt_webui.findings.dates import is_date, read_dates
from seqgpt_webui.store.groups import Period, Split, splits_of, store_groups
from seqgpt_webui.store.job import Job

_MAX_NAME_CHARS = 80


def make_split(job: Job, split: Split, order: Order | None = None) -> None:
    """Reads the file the first time, and again when the order of its dates is given."""
    if not split.column or (split in splits_of(job) and order is None):
        return
    at = find_column(job.spec.layout.columns, split.column)
    cells = {number: " ".join(row[at].split())[:_MAX_NAME_CHARS] for number, row in job.records()}
    # Spellings that differ only in case are one group, under the commonest.
    usual = {cell.casefold(): cell for cell, _ in Counter(cells.values()).most_common()[::-1]}
    names = {cell: usual[cell.casefold()] for cell in set(cells.values())}
    if split.period:
        days = read_dates(names, split.column, order)
        names = {cell: _period_of(day, split.period) for cell, day in days.items()}
    store_groups(job, split, ((number, names[cell]) for number, cell in cells.items()))


def has_dates(job: Job, column: str) -> bool:
    """Whether most of its first cells are."""
    at = find_column(job.spec.layout.columns, column)
    cells = list(islice(filter(str.strip, (row[at] for _, row in job.records())), 100))
    return 2 * sum(is_date(cell, column) for cell in cells) > len(cells)


def _period_of(day: Day | None, period: Period) -> str:
    """A week is named for its Monday. A month alone is in no one week."""
    if day is None or (period == "week" and not day.is_whole):
        return ""
    if period == "month":
        return f"{day.date:%Y-%m}"
    return str(day.date - datetime.timedelta(day.date.weekday()))
