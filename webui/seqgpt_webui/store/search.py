"""A job's answered rows, searched, filtered and sorted by its index."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from seqgpt.codebook.answers import Polarity, Source
from seqgpt.errors import TooLargeError
from seqgpt_webui.files.limits import MAX_LINES
from seqgpt_webui.store import messages
from seqgpt_webui.store.groups import Period, Series, Split
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.repeats import NOT_REPEATED, Repeats

MAX_SEARCH_CHARS = 200


@dataclass(frozen=True)
class View:
    """Which rows, in what order. Whatever is empty or None lets every row through."""

    search: str = ""
    question: str = ""
    # An answer to `question`. "" is no label.
    label: str | None = None
    # Of that label.
    sentiment: Polarity | None = None
    source: Source | None = None
    # The row's confidence is known, and under this.
    below: float | None = None
    # A column of the file, and one of the groups that it makes.
    by: str = ""
    period: Period | None = None
    group: str | None = None
    # In the place of a column: another question, and one of its fields if it has those.
    by_question: str = ""
    by_field: str = ""
    # One job of a project.
    job: str = ""
    from_row: int = 0
    order: Literal["row", "least_sure", "surest"] = "row"

    def __post_init__(self) -> None:
        if len(self.search) > MAX_SEARCH_CHARS:
            raise TooLargeError(messages.SEARCH_TOO_LONG(limit=MAX_SEARCH_CHARS))


class _Filter(NamedTuple):
    table: str
    condition: str
    values: Sequence[object]


# How each table joins `rows`. Its own side is the order of its index.
_JOINS = {
    "rows": ("rows.number", "rows.number"),
    "standings": ("standings.text_id", "rows.text_id"),
    "findings": ("findings.text_id", "rows.text_id"),
    "texts": ("texts.id", "rows.text_id"),
    "groups": ("groups.number", "rows.number"),
}


def matching(index: Index, view: View, repeats: Repeats, count: int) -> list[tuple[int, float]]:
    """The first `count` rows' numbers, and how sure each is. -1 gives all.

    The query starts from the table whose index has the order, so it can stop early. Under a filter
    on texts, rows with the same text therefore stand together.
    """
    filters = _leading_filters(index, view)
    first = filters[0].table if filters else "rows"
    if view.order != "row":
        first = "standings"
    if view.below is not None:
        filters.append(_Filter("standings", "has_confidence AND sureness < ?", [view.below]))
    filters.append(_Filter("rows", "rows.number >= ?", [max(0, min(view.from_row, MAX_LINES))]))
    filters.append(_Filter("rows", NOT_REPEATED, [repeats.listed]))

    tables = list(dict.fromkeys([first, "rows", *(f.table for f in filters), "standings"]))
    conditions = [" = ".join(_JOINS[table]) for table in tables]
    conditions += (f"({f.condition})" for f in filters)
    key = _JOINS[first][0]
    order = {
        "row": key,
        "least_sure": f"sureness, {key}",
        "surest": f"sureness DESC, {key} DESC",
    }
    query = (
        f"SELECT rows.number, sureness FROM {' CROSS JOIN '.join(tables)} "
        f"WHERE {' AND '.join(conditions)} ORDER BY {order[view.order]} LIMIT ?"
    )
    return index.job.select(query, *(value for f in filters for value in f.values), count)


def _leading_filters(index: Index, view: View) -> list[_Filter]:
    """Those that a query can start from, the best first."""
    filters = []
    if view.label is not None:
        values = [view.question, view.sentiment, index.label_value(view.question, view.label)]
        filters.append(_Filter("findings", "question = ? AND field IS ? AND value = ?", values))
    if view.search:
        filters.append(_containing(view.search))
    if view.by and view.group is not None:
        values = [Split(view.by, view.period).key, view.group]
        filters.append(_Filter("groups", "split = ? AND name = ?", values))
    if view.by_question and view.group is not None:
        filters.append(_with_answer(index, view.by_question, view.by_field, view.group))
    if view.source:
        filters.append(_Filter("standings", "source = ?", [view.source]))
    return filters


def _with_answer(index: Index, question: str, field: str, answer: str) -> _Filter:
    """A label or a value, or with "" none."""
    found = (
        "SELECT 1 FROM findings AS other INDEXED BY findings_by_text WHERE "
        "other.text_id = rows.text_id AND other.question = ? AND other.field IS ? AND other.value"
    )
    if not answer:
        return _Filter("rows", f"NOT EXISTS ({found} != '')", [question, field or None])
    value = answer if field else index.label_value(question, answer)
    return _Filter("rows", f"EXISTS ({found} = ?)", [question, field or None, value])


def _containing(search: str) -> _Filter:
    plain = search.replace("\\", "\\\\").replace("%", r"\%").replace("_", r"\_")
    forms = {plain}
    if not plain.isascii():  # SQLite passes over the case of English letters only
        forms |= {plain.lower(), plain.capitalize(), plain.upper()}
    condition = " OR ".join("text LIKE ? ESCAPE '\\'" for _ in forms)
    return _Filter("texts", condition, [f"%{form}%" for form in forms])


def surest_texts(index: Index, series: Series, repeats: Repeats, count: int) -> list[int]:
    """A row for each of the texts that most surely have the label, people's answers first."""
    query = (
        "SELECT min(number) FROM findings CROSS JOIN standings USING (text_id) "
        "CROSS JOIN rows USING (text_id) "
        f"WHERE question = ? AND field IS ? AND value = ? AND {NOT_REPEATED} "
        "GROUP BY text_id ORDER BY is_checked DESC, sureness DESC, text_id LIMIT ?"
    )
    label = index.label_value(series.question, series.label)
    values = (series.question, series.sentiment or None, label, repeats.listed, count)
    return [number for (number,) in index.job.select(query, *values)]
