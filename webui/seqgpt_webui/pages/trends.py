"""The chart of a choice's labels, as shapes for an SVG drawing."""

import asyncio
from collections import Counter
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field
from starlette.requests import Request as HttpRequest

from seqgpt.codebook.questions import Choice
from seqgpt.errors import InvalidInputError
from seqgpt.values.dates import Order
from seqgpt_webui.findings.splits import has_dates
from seqgpt_webui.findings.trends import Group, Share, trends
from seqgpt_webui.gateway import while_connected
from seqgpt_webui.messages import COUNTING
from seqgpt_webui.pages.page import Page
from seqgpt_webui.pages.rows import Blank, Scoped
from seqgpt_webui.store.groups import Split
from seqgpt_webui.subprocesses import run_in_subprocess

# As in style.css, but dark enough for white figures. A saved picture has no style sheet.
COLOURS = ("#0f766e", "#b45309", "#4f46e5", "#be185d", "#0369a1", "#4d7c0f", "#7e22ce", "#b91c1c")
GREY = "#6b7280"
_BY_JOB = "\t"  # which no column's name has


class _Settings(Scoped):
    question: str = ""
    by: str = Field("", max_length=2_000)
    period: Literal["", "month", "week", "auto"] = ""
    order: Annotated[Order | None, Blank] = None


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


async def show_chart(page: Page, form: dict[str, Any], request: HttpRequest) -> str:
    if not (form["job"] or form["project"]):
        return ""
    settings = _Settings(**form)
    visitor = page.services.visitor(request)
    scope = await while_connected(request, settings.scope_in(page.services, visitor))
    choices = (await asyncio.to_thread(scope.codebook)).of_kind(Choice)
    if not (scope.jobs and choices):
        return ""
    question = next((q for q in choices if q.name == settings.question), choices[0])
    if settings.by not in scope.columns and not (scope.project and settings.by == _BY_JOB):
        settings.by = ""
    found, problem = None, ""
    try:
        if settings.by in ("", _BY_JOB):
            settings.period = ""
        elif settings.period == "auto":
            looking = run_in_subprocess(
                COUNTING(), has_dates, scope.having(settings.by)[-1], settings.by
            )
            settings.period = "month" if await while_connected(request, looking) else ""
        split = Split(
            settings.by,
            "week" if settings.period == "week" else "month" if settings.period else None,
        )
        counting = run_in_subprocess(
            COUNTING(),
            trends,
            scope,
            split,
            by_job=settings.by == _BY_JOB,
            order=settings.order,
        )
        found = await while_connected(request, counting)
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
        of="project" if scope.project else "job",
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
