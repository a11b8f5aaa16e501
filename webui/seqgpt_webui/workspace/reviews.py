"""Dealing rows out to reviewers, so that no two get the same, and learning from what they say."""

import asyncio
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal, NamedTuple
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


class _Hand(NamedTuple):
    reviewer_name: str
    dealt_at: float
    # Why each was dealt, by its example's key.
    rows: dict[bytes, str]


@dataclass
class _Table:
    """What each of one project's reviewers was last dealt."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    hands: dict[str, _Hand] = field(default_factory=dict)

    def hands_of_others(self, visitor_id: str) -> list[_Hand]:
        since, hands = time.monotonic() - HELD_S, list(self.hands.items())
        return [hand for who, hand in hands if who != visitor_id and hand.dealt_at > since]


class Reviews:
    """What was dealt is forgotten at a restart. A row's stamp then still guards its answer."""

    def __init__(self, teachers: Teachers, answerer: Answerer) -> None:
        self._teachers, self._answerer = teachers, answerer
        self._tables: WeakKeyDictionary[Project, _Table] = WeakKeyDictionary()
        self._encoding: dict[Job, asyncio.Task[None]] = {}

    async def deal(self, review: Review, order: Order, count: int) -> list[Dealt]:
        """Unchecked rows, in the place of those that this visitor was dealt before."""
        if order == "teaching":
            await self._encode_sample(review.job)
        return await asyncio.to_thread(_deal, self._table(review), review, order, count, ())

    async def next_row(self, review: Review, order: Order, skipped: Sequence[int]) -> Dealt | None:
        """As `deal`, but nobody waits for the encoder: until it is done, the least sure will do."""
        job = review.job
        if order == "teaching" and job not in self._encoding:
            self._encoding[job] = encoding = asyncio.create_task(self._encode_sample(job))
            encoding.add_done_callback(lambda _: self._encoding.pop(job))
        dealt = await asyncio.to_thread(_deal, self._table(review), review, order, 1, skipped)
        return next(iter(dealt), None)

    def hold(self, review: Review, row: Row) -> Dealt:
        """The row that this visitor is still at, or has gone back to."""
        hands, visitor = self._table(review).hands, review.visitor
        held = hands[visitor.id].rows.get(row.key) if visitor.id in hands else None
        reason = held or reason_for(review.rows.codebook, row.answers)
        hands[visitor.id] = _Hand(visitor.name, time.monotonic(), {row.key: reason})
        return Dealt(row, reason)

    def others(self, review: Review) -> list[str]:
        """The names of whoever else holds rows of its project."""
        hands = self._table(review).hands_of_others(review.visitor.id)
        return [hand.reviewer_name for hand in hands if hand.rows]

    async def evidence(self, review: Review, target: float) -> Evidence:
        return await asyncio.to_thread(lambda: evidence(_with_sample(review.job), target))

    async def rescore(self, job: Job) -> Rescored:
        return await rescore(job, self._answerer, self._teachers.of(job.project))

    def _table(self, review: Review) -> _Table:
        return self._tables.setdefault(review.job.project, _Table())

    async def _encode_sample(self, job: Job) -> None:
        await asyncio.to_thread(_with_sample, job)
        with suppress(LoadError, NotReadyError):  # the least sure rows will do
            await encode_rows(job, self._answerer, of_sample=CANDIDATES)


def _with_sample(job: Job) -> Index:
    checking.draw_sample(index := Index(job))
    return index


def _deal(
    table: _Table, review: Review, order: Order, count: int, skipped: Sequence[int]
) -> list[Dealt]:
    visitor, passed_over = review.visitor, {row.key for row in review.rows.numbered(skipped)}
    with table.lock:
        taken = passed_over.union(*(hand.rows for hand in table.hands_of_others(visitor.id)))
        dealt = _waiting(_with_sample(review.job), order, count, taken)
        rows = {item.row.key: item.reason for item in dealt}
        table.hands[visitor.id] = _Hand(visitor.name, time.monotonic(), rows)
    return dealt


def _waiting(index: Index, order: Order, count: int, taken: set[bytes]) -> list[Dealt]:
    """`teaching` goes by the texts that have been encoded, and then by the least sure."""
    if order == "random":
        return [
            Dealt(row, messages.DRAWN()) for row in checking.next_of_sample(index, count, taken)
        ]
    if order == "teaching" and (rows := _teaching(index, count, taken)):
        return [Dealt(row, messages.TEACHES()) for row in rows]
    rows = checking.least_sure(index, count, taken) or checking.unread_documents(
        index, count, taken
    )
    return [Dealt(row, reason_for(index.rows.codebook, row.answers)) for row in rows]


def _teaching(index: Index, count: int, taken: set[bytes]) -> list[Row]:
    if not (texts := encoded_sample(index, CANDIDATES)):
        return []
    rows = [text.row for text in texts]
    chosen = pick(
        np.array([unpacked(text.float16) for text in texts]),
        np.array([row.answers.sureness for row in rows]),
        np.array([row.answers.source == "person" or row.key in taken for row in rows]),
        count,
    )
    return [rows[at] for at in chosen]
