"""For each choice, its labels' counts and shares in groups of rows, and what differs."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from seqgpt.codebook.questions import Choice
from seqgpt_webui import units
from seqgpt_webui.evaluation.intervals import Estimate
from seqgpt_webui.evaluation.shares import Stratum, clearest_difference, corrected_share
from seqgpt_webui.files.xlsx_cells import Cell
from seqgpt_webui.jobs.answers import Answers
from seqgpt_webui.jobs.export import Output, export
from seqgpt_webui.jobs.job import Job
from seqgpt_webui.jobs.messages import SUMMARY_LABEL, SUMMARY_NONE, SUMMARY_ROWS
from seqgpt_webui.jobs.revisions import Revisions
from seqgpt_webui.jobs.splits import Split, count_answers, groups_of, splits_of
from seqgpt_webui.projects import messages
from seqgpt_webui.projects.scope import Scope

_MAX_GROUPS, _MAX_PERIODS = 24, 120

# A question's name and a label. "" is no label.
Series = tuple[str, str]


@dataclass(frozen=True)
class Share:
    label: str
    rows: int
    # Of the answers as they stand: the machine's, but for rows that a person has checked.
    share: float
    # None unless enough of the group's rows were checked in a random sample.
    corrected: Estimate | None


@dataclass(frozen=True)
class Group:
    # A cell, a month, a week's Monday or a job's id. None gathers those past the limit.
    name: str | None
    title: str
    rows: int
    sampled: int
    # By the question's name.
    shares: dict[str, list[Share]]


@dataclass(frozen=True)
class Trends:
    groups: list[Group]
    # What differs beyond chance, or "" when nothing does.
    change: str
    # Rows whose cell is empty, or is no date.
    unreadable: int


@dataclass(frozen=True)
class _Tally:
    """Of one job's rows in one group."""

    size: Counter[str]
    best: Counter[Series]
    machine: Counter[Series]
    missed: Counter[Series]
    false: Counter[Series]

    def stratum(self, series: Series) -> Stratum:
        errors = (self.missed[series], self.false[series])
        return Stratum(self.size["rows"], self.machine[series], self.size["sampled"], *errors)


def trends(
    scope: Scope, split: Split, *, by_job: bool = False, day_first: bool | None = None
) -> Trends:
    having = scope.prepare(split := Split() if by_job else split, day_first=day_first)
    tallies: dict[str | None, list[_Tally]] = defaultdict(list)
    titles: dict[str | None, str] = {None: messages.OTHER_GROUPS()}
    titles[""] = messages.NO_GROUP() if split.column else messages.ALL_ROWS()
    for job in scope.jobs:
        day = datetime.fromtimestamp(job.progress.created_at, UTC)
        titles[job.id] = f"{job.spec.file_name} {day:%m-%d}"
        for name, tally in _tallies(scope, job, split if job in having else Split()).items():
            tallies[job.id if by_job else name].append(tally)
    sizes = {name: sum(t.size["rows"] for t in own) for name, own in tallies.items()}
    named = [name for name in tallies if name]
    if in_order := by_job or bool(split.period):
        shown = (named if by_job else sorted(named))[-_MAX_PERIODS:]
    else:
        shown = sorted(named, key=lambda name: (-sizes[name], name))[:_MAX_GROUPS]
    tallies[None] = [tally for name in set(named).difference(shown) for tally in tallies[name]]
    labels = {q.name: dict.fromkeys(q.outcomes) for q in scope.codebook.of_kind(Choice)}
    for question, label in (s for own in tallies.values() for tally in own for s in +tally.best):
        labels.get(question, {})[label] = None
    groups = [
        _group(name, titles.get(name) or name or "", own, labels)
        for name in (*shown, None, "")
        if (own := tallies[name])
    ]
    unreadable = sizes.get("", 0) if split.column else 0
    return Trends(groups, _change(groups[: len(shown)], in_order), unreadable)


def export_with_trends(job: Job, output: Output, target: Path) -> None:
    export(job, output, target, _tables(job) if output == "xlsx" else ())


def _tables(job: Job) -> list[Sequence[Cell]]:
    """For a workbook: each split that somebody has looked at, and any corrected shares."""
    rows: list[Sequence[Cell]] = []
    headings = (
        SUMMARY_LABEL,
        SUMMARY_ROWS,
        messages.SHARE,
        messages.CORRECTED,
        messages.LOW,
        messages.HIGH,
    )
    for split in [Split()] * bool(Revisions(job).sample()) + splits_of(job):
        found = trends(Scope([job]), split)
        for question in job.codebook.of_kind(Choice):
            shares = [(g.title, own) for g in found.groups for own in g.shares[question.name]]
            if split.column or any(own.corrected for _, own in shares):
                rows += [[], [question.name], [split.column, *(say() for say in headings)]]
                rows += [
                    [title, own.label or SUMMARY_NONE(), own.rows, *_rounded(own)]
                    for title, own in shares
                ]
        rows += [[found.change]] * bool(found.change)
    return rows


def _rounded(own: Share) -> list[float]:
    return [round(x, 4) for x in (own.share, *(astuple(own.corrected) if own.corrected else ()))]


def _tallies(scope: Scope, job: Job, split: Split) -> dict[str, _Tally]:
    def series(answers: Answers) -> set[Series]:
        found = answers.findings(job.codebook)
        return {(q, scope.today(job, q, label)) for q, field, label in found if field is None}

    sizes, counts = count_answers(job, split)
    tallies = {
        name: _Tally(Counter(rows=size), Counter(), Counter(), Counter(), Counter())
        for name, size in sizes.items()
    }
    for name, question, label, count in counts:
        for own in (tallies[name].best, tallies[name].machine):
            own[question, scope.today(job, question, label)] += count
    sample = Revisions(job).sample()
    corrected = Revisions(job).corrected() if sample else []
    names = groups_of(job, split, [row.number for row in (*sample, *corrected)])
    for number, _, answers in corrected:
        tallies[names[number]].machine.subtract(series(answers))
        tallies[names[number]].machine.update(series(replace(answers, person={})))
    for number, _, answers in sample:
        tally, due, given = (
            tallies[names[number]],
            series(answers),
            series(replace(answers, person={})),
        )
        tally.size["sampled"] += 1
        tally.missed.update(due - given)
        tally.false.update(given - due)
    return tallies


def _group(
    name: str | None, title: str, tallies: list[_Tally], labels: dict[str, dict[str, None]]
) -> Group:
    size = sum((tally.size for tally in tallies), Counter[str]())

    def share(series: Series) -> Share:
        rows = sum(tally.best[series] for tally in tallies)
        corrected = corrected_share([tally.stratum(series) for tally in tallies])
        return Share(series[1], rows, rows / size["rows"], corrected)

    shares = {question: [share((question, x)) for x in own] for question, own in labels.items()}
    return Group(name, title, size["rows"], size["sampled"], shares)


def _change(groups: Sequence[Group], in_order: bool) -> str:
    if not groups:
        return ""
    series = [
        (question, own.label) for question, shares in groups[0].shares.items() for own in shares
    ]
    counts = np.array([[own.rows for each in g.shares.values() for own in each] for g in groups]).T
    # No label at all mostly means a blank text, and is no finding.
    real = [at for at, (_, label) in enumerate(series) if label]
    sizes = np.array([group.rows for group in groups])
    if not (found := clearest_difference(counts[real], sizes, in_order=in_order)):
        return ""
    question, label = series[real[found.series]]
    moved = messages.ROSE if found.after > found.before else messages.FELL
    return (moved if in_order else messages.STANDS_OUT)(
        label=label if question == Choice.name else f"{question}: {label}",
        group=groups[found.group].title,
        before=units.percent(found.before),
        after=units.percent(found.after),
    )
