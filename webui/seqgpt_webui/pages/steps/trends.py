"""The chart of a choice's labels, as shapes for an SVG drawing."""

import asyncio
from collections import Counter
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from seqgpt.codebook.questions import Choice
from seqgpt.errors import InvalidInputError
from seqgpt.values.dates import Order
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.findings.splits import has_dates
from seqgpt_webui.findings.trends import Group, Share, trends
from seqgpt_webui.messages import COUNTING
from seqgpt_webui.pages.panel import Blank, Call
from seqgpt_webui.pages.steps.place import open_project
from seqgpt_webui.pages.steps.view import Scoped, is_growing, scope_of
from seqgpt_webui.store.groups import Period, Split
from seqgpt_webui.subprocesses import run_in_subprocess

# As in style.css, but dark enough for white figures. A saved picture has no style sheet.
COLOURS = ("#0f766e", "#b45309", "#4f46e5", "#be185d", "#0369a1", "#4d7c0f", "#7e22ce", "#b91c1c")
GREY = "#6b7280"
_BY_JOB = "\t"  # which no column's name has


class Charted(Scoped):
    question: str = ""
    by: str = Field("", max_length=2_000)
    # Empty takes months for a column of dates, and otherwise its values.
    period: Literal["", "value", "month", "week"] = ""
    date_order: Annotated[Order | None, Blank] = None


@dataclass(frozen=True)
class Piece:
    """Of a stacked bar. With no label it stands for all the rarer ones."""

    label: str | None
    colour: str
    # As shares of the bar's room.
    left: float
    width: float
    share: float


def colours_of(groups: list[Group], question: str) -> dict[str, str]:
    """For the commonest labels, in the codebook's order."""
    rows = Counter[str]()
    for share in (share for group in groups for share in group.shares[question] if share.label):
        rows[share.label] += share.rows
    commonest = dict(rows.most_common(len(COLOURS)))
    return dict(zip((label for label in rows if label in commonest), COLOURS, strict=False))


def stacked(shares: list[Share], colours: dict[str, str], room: float) -> list[Piece]:
    rest = [s for s in shares if s.label not in colours and s.rows]
    parts: list[tuple[str | None, float]] = [
        (s.label, s.share) for s in shares if s.label in colours
    ]
    parts.append((rest[0].label if len(rest) == 1 else None, sum(s.share for s in rest)))
    pieces, left = [], 0.0
    for label, share in parts:
        pieces.append(Piece(label, colours.get(label or "", GREY), left, share / room, share))
        left += share / room
    return [piece for piece in pieces if piece.share]


async def show_chart(call: Call) -> str:
    page, settings, opened = call.page, call.address(Charted), await open_project(call)
    if settings.of == "examples":
        return ""
    will_grow = is_growing(call, opened)
    scope = await scope_of(call, opened)
    choices = (await asyncio.to_thread(scope.codebook)).of_kind(Choice)
    if not (choices and any(job.progress.rows_done for job in scope.jobs)):
        return page.render("waiting") if choices and will_grow else ""
    question = next((q for q in choices if q.name == settings.question), choices[0])
    if settings.by not in scope.columns and not (scope.project and settings.by == _BY_JOB):
        settings.by = ""
    found, problem, period = None, "", None
    try:
        period = await call.while_wanted(_period(scope, settings))
        counting = run_in_subprocess(
            COUNTING(),
            trends,
            scope,
            Split(settings.by, period),
            by_job=settings.by == _BY_JOB,
            order=settings.date_order,
        )
        found = await call.while_wanted(counting)
    except InvalidInputError as error:
        problem = error.message
    groups = found.groups if found else []
    colours = colours_of(groups, question.name)
    # Where several labels may apply, a bar is longer than the whole.
    room = max(
        [1, *(sum(share.share for share in group.shares[question.name]) for group in groups)]
    )
    return page.render(
        "chart",
        settings=settings,
        period=period,
        is_of_project=bool(scope.project),
        is_growing=will_grow,
        by_job=_BY_JOB,
        columns=scope.columns,
        choices=choices,
        question=question,
        found=found,
        colours=colours,
        grey=GREY,
        bars=[(group, stacked(group.shares[question.name], colours, room)) for group in groups],
        is_corrected=any(
            share.corrected for group in groups for share in group.shares[question.name]
        ),
        problem=problem,
    )


async def _period(scope: Scope, settings: Charted) -> Period | None:
    if settings.by in ("", _BY_JOB) or settings.period == "value":
        return None
    if settings.period:
        return settings.period
    job = scope.having(settings.by)[-1]
    return "month" if await run_in_subprocess(COUNTING(), has_dates, job, settings.by) else None
