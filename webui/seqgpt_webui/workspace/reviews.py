"""Dealing rows out to reviewers, so that no two get the same, and learning from what they say."""

import asyncio
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from seqgpt.errors import LoadError, NotReadyError
from seqgpt_webui.findings.accuracy import Evidence, evidence
from seqgpt_webui.jobs.runner import Answerer
from seqgpt_webui.learning.picking import CANDIDATES, pick
from seqgpt_webui.learning.rescoring import Rescored, encode_rows, rescore
from seqgpt_webui.learning.vectors import unpacked
from seqgpt_webui.store import checking
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.learned import encoded_sample
from seqgpt_webui.store.project import Project
from seqgpt_webui.store.rows import Row
from seqgpt_webui.workspace import messages
from seqgpt_webui.workspace.reasons import reason_for
from seqgpt_webui.workspace.review import Review
from seqgpt_webui.workspace.teachers import Teachers

Order = Literal["doubtful", "random", "teaching"]

# Rows go back to the others when their reviewer has not asked for any for this long.
HELD_S = 600.0


@dataclass(frozen=True)
class Dealt:
    row: Row
    reason: str


@dataclass
class _Table:
    """One project's reviewers, each with when they were dealt which examples' keys."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    hands: dict[str, tuple[float, set[bytes]]] = field(default_factory=dict)

    def held_by_others(self, visitor_id: str) -> set[bytes]:
        now, held = time.monotonic(), set[bytes]()
        for who, (dealt_at, keys) in list(self.hands.items()):
            if who != visitor_id and now - dealt_at < HELD_S:
                held |= keys
        return held


class Reviews:
    """What was dealt is forgotten at a restart. A row's stamp then still guards its answer."""

    def __init__(self, teachers: Teachers, answerer: Answerer) -> None:
        self._teachers, self._answerer = teachers, answerer
        self._tables: WeakKeyDictionary[Project, _Table] = WeakKeyDictionary()

    async def deal(self, review: Review, order: Order, count: int) -> list[Dealt]:
        """Unchecked rows, in the place of those that this visitor was dealt before."""
        table = self._tables.setdefault(review.job.project, _Table())
        if order == "teaching":
            await asyncio.to_thread(_with_sample, review.job)
            with suppress(LoadError, NotReadyError):  # the least sure rows will do
                await encode_rows(review.job, self._answerer, of_sample=CANDIDATES)
        return await asyncio.to_thread(_deal, table, review, order, count)

    def has_others(self, review: Review) -> bool:
        """Whether anybody else holds rows of its project."""
        table = self._tables.get(review.job.project)
        return bool(table and table.held_by_others(review.visitor.id))

    async def evidence(self, review: Review, target: float) -> Evidence:
        return await asyncio.to_thread(lambda: evidence(_with_sample(review.job), target))

    async def rescore(self, job: Job) -> Rescored:
        return await rescore(job, self._answerer, self._teachers.of(job.project))


def _with_sample(job: Job) -> Index:
    checking.draw_sample(index := Index(job))
    return index


def _deal(table: _Table, review: Review, order: Order, count: int) -> list[Dealt]:
    with table.lock:
        taken = table.held_by_others(review.visitor.id)
        dealt = _waiting(_with_sample(review.job), order, count, taken)
        table.hands[review.visitor.id] = (time.monotonic(), {item.row.key for item in dealt})
    return dealt


def _waiting(index: Index, order: Order, count: int, taken: set[bytes]) -> list[Dealt]:
    """`teaching` goes by the texts that have been encoded, and then by the least sure."""
    if order == "random":
        return [
            Dealt(row, messages.DRAWN()) for row in checking.next_of_sample(index, count, taken)
        ]
    if order == "teaching" and (rows := _teaching(index, count, taken)):
        return [Dealt(row, messages.TEACHES()) for row in rows]
    rows = checking.least_sure(index, count, taken)
    return [Dealt(row, reason_for(index.rows.codebook, row.answers)) for row in rows]


def _teaching(index: Index, count: int, taken: set[bytes]) -> list[Row]:
    if not (texts := encoded_sample(index, CANDIDATES)):
        return []
    rows = [text.row for text in texts]
    chosen = pick(
        np.array([unpacked(text.float16) for text in texts]),
        np.array([row.answers.confidence for row in rows]),
        np.array([row.answers.source == "person" or row.key in taken for row in rows]),
        count,
    )
    return [rows[at] for at in chosen]
