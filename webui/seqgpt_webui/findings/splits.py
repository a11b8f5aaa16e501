"""Putting a job's rows in groups, by a column of its file or by the weeks or months of one."""

import datetime
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from seqgpt.values.dates import Day, Order
from seqgpt_webui.files.layout import find_column
from seqgpt_webui.findings.dates import is_date, read_dates
from seqgpt_webui.store.groups import Period, Split, splits_of, store_groups
from seqgpt_webui.store.job import Job

_MAX_NAME_CHARS = 80


def make_splits(job: Job, splits: Sequence[Split], order: Order | None = None) -> None:
    """Reads the file the first time, and again when the order of its dates is given."""
    stored = splits_of(job) if order is None else []
    places = {
        split: find_column(job.spec.layout.columns, split.column)
        for split in splits
        if split.column and split not in stored
    }
    numbers, columns = [], {at: list[str]() for at in places.values()}
    for number, row in job.records() if places else ():
        numbers.append(number)
        for at, cells in columns.items():
            cells.append(" ".join(row[at].split())[:_MAX_NAME_CHARS])
    # Dates come last, since their order may have to be asked.
    for split in sorted(places, key=lambda split: bool(split.period)):
        names = _group_names(cells := columns[places[split]], split, order)
        store_groups(job, split, zip(numbers, map(names.__getitem__, cells), strict=True))


def _group_names(cells: Sequence[str], split: Split, order: Order | None) -> dict[str, str]:
    """By cell. Spellings that differ only in case are one group, under the commonest."""
    counts = Counter(cells)
    if split.period:
        days = read_dates(counts, split.column, order)
        return {cell: _period_of(day, split.period) for cell, day in days.items()}
    usual = {cell.casefold(): cell for cell, _ in counts.most_common()[::-1]}
    return {cell: usual[cell.casefold()] for cell in counts}


def has_dates(job: Job, column: str) -> bool:
    """Whether most of its first cells are."""
    at = find_column(job.spec.layout.columns, column)
    cells = list(islice(filter(str.strip, (row[at] for _, row in job.records())), 100))
    return are_mostly_dates(cells, column)


def are_mostly_dates(cells: Sequence[str], column: str) -> bool:
    return 2 * sum(is_date(cell, column) for cell in cells) > len(cells)


def _period_of(day: Day | None, period: Period) -> str:
    """A week is named for its Monday. A month alone is in no one week."""
    if day is None or (period == "week" and not day.is_whole):
        return ""
    if period == "month":
        return f"{day.date:%Y-%m}"
    return str(day.date - datetime.timedelta(day.date.weekday()))
