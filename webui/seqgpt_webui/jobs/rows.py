"""A job's answered rows, searched, filtered and sorted by its database."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from seqgpt.codebook.answers import Source
from seqgpt.errors import TooLargeError
from seqgpt_webui.files.limits import MAX_LINES
from seqgpt_webui.jobs import messages
from seqgpt_webui.jobs.answers import Answers
from seqgpt_webui.jobs.job import ANSWER_COLUMNS, ANSWER_JOINS, SHOWN_TEXT, Job
from seqgpt_webui.jobs.splits import Period, Split

MAX_SEARCH_CHARS = 200


@dataclass(frozen=True)
class View:
    """Which rows, in what order. Whatever is empty or None lets every row through."""

    search: str = ""
    question: str = ""
    # An answer to `question`. "" is no label.
    label: str | None = None
    source: Source | None = None
    # The row's confidence is under this.
    below: float | None = None
    # A column of the file, and one of the groups that it makes.
    by: str = ""
    period: Period | None = None
    group: str | None = None
    # One job of a project.
    job: str = ""
    from_row: int = 0
    order: Literal["row", "least_sure", "surest"] = "row"

    def __post_init__(self) -> None:
        if len(self.search) > MAX_SEARCH_CHARS:
            raise TooLargeError(messages.SEARCH_TOO_LONG(limit=MAX_SEARCH_CHARS))


def matching(job: Job, view: View, count: int) -> list[tuple[int, float]]:
    """The first `count` rows' numbers and confidences. -1 gives all.

    The query starts from the table whose index has the order, so it can stop early. Under a filter
    on texts, rows with the same text therefore stand together.
    """
    on: dict[str, tuple[str, Sequence[object]]] = {}
    if view.label is not None:
        on["findings"] = (
            "question = ? AND field IS NULL AND value = ?",
            (view.question, view.label),
        )
    if view.search:
        on["texts"] = _like(view.search)
    if view.by and view.group is not None:
        on["groups"] = ("split = ? AND name = ?", (Split(view.by, view.period).key, view.group))
    on["certainties"] = (
        " AND ".join(
            ["1", *["source = ?"] * bool(view.source), *["certainty < ?"] * bool(view.below)]
        ),
        list(filter(None, (view.source, view.below))),
    )
    on["rows"] = ("rows.number >= ?", (max(0, min(view.from_row, MAX_LINES)),))
    first = next(iter(on)) if len(on) > 2 or view.source else "rows"
    first = first if view.order == "row" else "certainties"
    keys = {"texts": "texts.id", "groups": "groups.number"}
    key = keys.get(first, "rows.number" if first == "rows" else f"{first}.text_id")

    def link(table: str) -> str:
        own = keys.get(table, f"{table}.text_id")
        return f"{own} = {'rows.number' if table == 'groups' else 'rows.text_id'}"

    tables = " CROSS JOIN ".join(dict.fromkeys([first, "rows", *on]))
    where = " AND ".join(f"{link(table)} AND ({test})" for table, (test, _) in on.items())
    order = {"row": key, "least_sure": f"certainty, {key}", "surest": f"certainty DESC, {key} DESC"}
    query = (
        f"SELECT rows.number, certainty FROM {tables} WHERE {where} ORDER BY {order[view.order]}"
    )
    return job.select(f"{query} LIMIT ?", *(v for _, own in on.values() for v in own), count)


def read_rows(job: Job, numbers: Sequence[int]) -> dict[int, tuple[str, Answers]]:
    """The texts and answers of those that have been answered."""
    query = (
        f"SELECT number, {SHOWN_TEXT}, {ANSWER_COLUMNS} FROM rows JOIN texts ON texts.id = text_id "
        f"{ANSWER_JOINS} WHERE number IN (SELECT value FROM json_each(?)) AND answer IS NOT NULL"
    )
    found = job.select(query, json.dumps(numbers))
    return {number: (text, Answers.from_stored(*stored)) for number, text, *stored in found}


def _like(search: str) -> tuple[str, list[str]]:
    """SQLite passes over the case of English letters only."""
    plain = search.replace("\\", "\\\\").replace("%", r"\%").replace("_", r"\_")
    cased = [plain.lower(), plain.capitalize(), plain.upper()]
    forms = list(dict.fromkeys([plain, *(() if plain.isascii() else cased)]))
    return " OR ".join(["text LIKE ? ESCAPE '\\'"] * len(forms)), [f"%{form}%" for form in forms]
