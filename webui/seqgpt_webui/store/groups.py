"""A job's rows in groups, as charts count them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from seqgpt.codebook.questions import Choice
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.repeats import NOT_REPEATED, Repeats

Period = Literal["week", "month"]
_FINDINGS = "findings INDEXED BY findings_by_text USING (text_id)"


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


def groups_of(index: Index, split: Split, numbers: Sequence[int]) -> dict[int, list[str]]:
    rest = "standings USING (text_id) WHERE rows.number IN (SELECT value FROM json_each(?))"
    found: dict[int, list[str]] = {}
    for group, number in _grouped(index, split, "rows.number", rest, json.dumps(numbers)):
        found.setdefault(number, []).append(group)
    return found


def count_rows(index: Index, split: Split, repeats: Repeats) -> list[tuple[str, int, int]]:
    """Each group's name, its answered rows, and those of them whose text is blank."""
    # A blank text has no confidence, which spares looking up all the others.
    is_blank = "iif(confidence, 0, (SELECT is_blank FROM texts WHERE id = rows.text_id))"
    rest = f"standings USING (text_id) WHERE {NOT_REPEATED} GROUP BY 1"
    return _grouped(index, split, f"count(*), sum({is_blank})", rest, repeats.listed)


def count_unanswered(index: Index, repeats: Repeats) -> int:
    """The rows that have no label or value because their text is blank or the model failed."""
    query = (
        "SELECT count(*) FROM rows CROSS JOIN standings USING (text_id) "
        "WHERE (is_failed OR iif(confidence, 0, (SELECT is_blank FROM texts WHERE id = text_id))) "
        "AND NOT EXISTS (SELECT 1 FROM findings INDEXED BY findings_by_text "
        f"WHERE findings.text_id = rows.text_id AND value != '') AND {NOT_REPEATED}"
    )
    return int(index.job.select(query, repeats.listed)[0][0])


def count_labels(index: Index, split: Split, repeats: Repeats) -> list[tuple[str, Series, int]]:
    """For each group, the rows of each label, and of each of its sentiments."""
    choices = json.dumps([question.name for question in index.rows.codebook.of_kind(Choice)])
    rest = (
        f"{_FINDINGS} WHERE findings.question IN (SELECT value FROM json_each(?)) "
        f"AND {NOT_REPEATED} GROUP BY 1, 2, 3, 4"
    )
    columns = "findings.question, findings.value, findings.field, count(*)"
    return [
        (group, Series(question, index.label_name(label), sentiment or ""), rows)
        for group, question, label, sentiment, rows in _grouped(
            index, split, columns, rest, choices, repeats.listed
        )
    ]


def count_broad(
    index: Index, split: Split, repeats: Repeats, question: str, group_of: Mapping[str, str]
) -> list[tuple[str, Series, int]]:
    """Likewise for the groups of a choice's labels. A row with two of their labels counts once."""
    names = list(dict.fromkeys(group_of.values()))
    ids = ((index.label_value(question, label), group) for label, group in group_of.items())
    cases = " ".join(f"WHEN '{int(n)}' THEN {names.index(group)}" for n, group in ids if n)
    if not cases:
        return []
    rest = (
        f"{_FINDINGS} WHERE findings.question = ? AND findings.field IS NULL "
        f"AND {NOT_REPEATED} GROUP BY 1, 2"
    )
    columns = f"CASE findings.value {cases} END, count(DISTINCT rows.number)"
    counted = _grouped(index, split, columns, rest, question, repeats.listed)
    return [
        (group, Series(question, names[at], is_broad=True), rows)
        for group, at, rows in counted
        if at is not None
    ]


def count_values(index: Index, question: str, field: str, repeats: Repeats) -> dict[str, int]:
    """The rows that have each value, and under "" those that have none. Records have no field."""
    query = (
        "SELECT ifnull(value, ''), count(*) FROM rows CROSS JOIN standings USING (text_id) "
        "LEFT JOIN findings INDEXED BY findings_by_text ON findings.text_id = rows.text_id "
        f"AND question = ? AND field = ? WHERE {NOT_REPEATED} GROUP BY 1"
    )
    return dict(index.job.select(query, question, field, repeats.listed))


def _grouped(index: Index, split: Split, columns: str, rest: str, *values: object) -> list[Any]:
    """Each result begins with its group's name."""
    select = index.job.select
    if split.column:
        joined = "groups CROSS JOIN rows ON rows.number = groups.number AND split = ?"
        return select(f"SELECT name, {columns} FROM {joined} CROSS JOIN {rest}", split.key, *values)
    if not split.question:
        return select(f"SELECT '', {columns} FROM rows CROSS JOIN {rest}", *values)
    joined = (
        "rows LEFT JOIN findings AS other INDEXED BY findings_by_text "
        "ON other.text_id = rows.text_id AND other.question = ? AND other.field IS ?"
    )
    query = f"SELECT ifnull(other.value, ''), {columns} FROM {joined} CROSS JOIN {rest}"
    found = select(query, split.question, split.field or None, *values)
    return found if split.field else [(index.label_name(label), *more) for label, *more in found]
