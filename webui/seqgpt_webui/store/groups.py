"""A job's rows in groups, as charts count them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from seqgpt_webui.store.job import Job

Period = Literal["week", "month"]


@dataclass(frozen=True)
class Split:
    """By a column of the file, or by an answer. With neither, all rows are one group.

    An empty cell, an unreadable date and no answer are in the group "". A row with several labels
    or values is in the group of each.
    """

    column: str = ""
    period: Period | None = None
    question: str = ""
    # Of that question, if it has fields.
    field: str = ""

    @property
    def key(self) -> str:
        return json.dumps([self.column, self.period])

    @property
    def name(self) -> str:
        return self.column or self.field or self.question


class Series(NamedTuple):
    """What is counted in each group: the rows with one label of a choice. "" is no label."""

    question: str
    label: str
    # Only those in which the label has this sentiment.
    sentiment: str = ""
    # Whether `label` names a group of labels, of which a row has at least one.
    is_broad: bool = False


def store_groups(job: Job, split: Split, groups: Iterable[tuple[int, str]]) -> None:
    """Each row's number, and the name of its group."""
    key = split.key
    with job.connect() as database:
        rows = ((key, number, name) for number, name in groups)
        database.executemany("INSERT OR REPLACE INTO groups VALUES (?, ?, ?)", rows)
        database.execute("INSERT OR REPLACE INTO splits VALUES (?)", (key,))


def splits_of(job: Job) -> list[Split]:
    """Those whose groups are stored."""
    return [Split(*json.loads(key)) for (key,) in job.select("SELECT key FROM splits")]
