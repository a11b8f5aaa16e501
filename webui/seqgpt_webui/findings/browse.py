"""A page of rows from one job or several."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from seqgpt_webui.files.document_table import Document, documents_at
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.findings.themes import READ_CHARS
from seqgpt_webui.jobs.export import export_rows
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.repeats import Repeats
from seqgpt_webui.store.rows import Row, Rows
from seqgpt_webui.store.search import View, matching

# Counting every match of a million rows would take longer than finding the page.
MAX_COUNTED = 10_000


@dataclass(frozen=True)
class Found:
    # Each with the rows of its job.
    rows: list[tuple[Rows, Row]]
    count: int
    # Whether there are more than were counted.
    has_more: bool


class _Match(NamedTuple):
    job_index: Index
    number: int
    sureness: float


def browse(scope: Scope, view: View, offset: int, limit: int) -> Found:
    counted, indexes = max(MAX_COUNTED, offset + limit), _indexes(scope, view)
    matches = ordered = _matches(indexes, replace(view, order="row"), counted + 1)
    if view.order != "row":
        # Few matches are all at hand. Of many, the page's are soon met in order of confidence.
        is_falling = view.order == "surest"
        if len(matches) > counted:
            ordered = _matches(indexes, view, offset + limit)
        elif is_falling:
            ordered = matches[::-1]  # so that ties fall as the index has them
        ordered = sorted(ordered, key=lambda match: match.sureness, reverse=is_falling)
    page = []
    for index, of_job in groupby(ordered[offset : offset + limit], lambda match: match.job_index):
        page += [(index.rows, row) for row in index.rows.numbered([m.number for m in of_job])]
    return Found(page, min(len(matches), counted), len(matches) > counted)


def write_matches(scope: Scope, view: View, target: Path) -> None:
    """All of them, in the order of their files."""
    numbers = defaultdict[Index, set[int]](set)
    for match in _matches(_indexes(scope, view), replace(view, order="row"), -1):
        numbers[match.job_index].add(match.number)
    export_rows(list(reversed(numbers.items())), target)


def matching_texts(scope: Scope, view: View) -> list[str]:
    """Those of the first rows that are counted."""
    found = browse(scope, view, 0, MAX_COUNTED)
    return [row.text[:READ_CHARS] for _, row in found.rows]


def documents_in(job: Job, numbers: Collection[int]) -> dict[int, Document]:
    """By the rows' numbers. A table's rows have none."""
    is_documents = job.spec.format.kind == "documents"
    return documents_at(job.table.path, set(numbers)) if is_documents else {}


def _indexes(scope: Scope, view: View) -> list[tuple[Index, Repeats]]:
    """The newest first."""
    every = reversed(list(scope.indexes()))
    return [(index, repeats) for index, repeats in every if view.job in ("", index.job.id)]


def _matches(indexes: Sequence[tuple[Index, Repeats]], view: View, count: int) -> list[_Match]:
    """Up to `count` of each job. In the files' order, the jobs after `count` in all are spared."""
    found: list[_Match] = []
    for index, repeats in indexes:
        found += [_Match(index, *match) for match in matching(index, view, repeats, count)]
        if view.order == "row" and 0 <= count <= len(found):
            break
    return found
