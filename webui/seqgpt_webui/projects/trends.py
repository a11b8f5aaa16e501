"""For each choice, its labels' counts and shares in groups of rows, and what differs."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from seqgpt.codebook.questions import Choice
from seqgpt.values.dates import Order
from seqgpt_webui import units
from seqgpt_webui.evaluation.intervals import Estimate
from seqgpt_webui.evaluation.shares import Stratum, clearest_difference, corrected_share
from seqgpt_webui.files.xlsx_cells import Cell
from seqgpt_webui.jobs.answers import Answers
from seqgpt_webui.jobs.export import Output, export
from seqgpt_webui.jobs.job import Job
from seqgpt_webui.jobs.messages import SUMMARY_LABEL, SUMMARY_NONE, SUMMARY_ROWS
from seqgpt_webui.jobs.revisions import Revisions
from seqgpt_webui.jobs.splits import Split, count_labels, count_rows, groups_of, splits_of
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

    rows: int
    blank: int
    # The labels that the job had for each question, by their names today.
    asked: dict[str, set[str]]
    sampled: list[int] = field(default_factory=list)
    best: Counter[Series] = field(default_factory=Counter)
    machine: Counter[Series] = field(default_factory=Counter)
    missed: Counter[Series] = field(default_factory=Counter)
    false: Counter[Series] = field(default_factory=Counter)

    def strata(self, series: Series) -> list[Stratum]:
        """No sample is drawn from blank texts, which surely have no label."""
        of_blank, errors = self.blank * (not series[1]), (self.missed[series], self.false[series])
        both = (
            Stratum(
                self.rows - self.blank, self.machine[series] - of_blank, len(self.sampled), *errors
            ),
            Stratum(self.blank, of_blank, self.blank, 0, 0),
        )
        return [own for own in both if own.rows]


def trends(
    scope: Scope, split: Split, *, by_job: bool = False, order: Order | None = None
) -> Trends:
    having = scope.prepare(split := Split() if by_job else split, order)
    tallies: dict[str | None, list[_Tally]] = defaultdict(list)
    titles: dict[str | None, str] = {None: messages.OTHER_GROUPS()}
    titles[""] = messages.NO_GROUP() if split.column else messages.ALL_ROWS()
    for job in scope.jobs:
        day = datetime.fromtimestamp(job.progress.created_at, UTC)
        titles[job.id] = f"{job.spec.file_name} {day:%m-%d}"
        for name, tally in _tallies(scope, job, split if job in having else Split()).items():
            tallies[job.id if by_job else name].append(tally)
    sizes = {name: sum(t.rows for t in own) for name, own in tallies.items()}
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
    compared = [(group.title, tallies[group.name]) for group in groups[: len(shown)]]
    return Trends(groups, _change(scope, compared, in_order), unreadable)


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
        return {(q, scope.today(job, q, label)) for q, name, label in found if name is None}

    choices = job.codebook.of_kind(Choice)
    today = {(q.name, x): scope.today(job, q.name, x) for q in choices for x in q.outcomes}
    asked = {q.name: {today[q.name, x] for x in q.outcomes} for q in choices}
    tallies = {name: _Tally(rows, blank, asked) for name, rows, blank in count_rows(job, split)}
    renamed = {pair: new for pair, new in today.items() if new != pair[1]}
    for name, question, label, count in count_labels(job, split, renamed):
        if name in tallies:  # a running job may just have added it
            tallies[name].best[question, label] = tallies[name].machine[question, label] = count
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
        tally.sampled.append(number)
        tally.missed.update(due - given)
        tally.false.update(given - due)
    return tallies


def _group(
    name: str | None, title: str, tallies: list[_Tally], labels: dict[str, dict[str, None]]
) -> Group:
    def share(question: str, label: str) -> Share:
        """Among the rows that were asked the question."""
        asked, series = [tally for tally in tallies if question in tally.asked], (question, label)
        rows, size = sum(t.best[series] for t in asked), sum(t.rows for t in asked)
        strata = [own for tally in asked for own in tally.strata(series)]
        is_sampled = any(tally.sampled for tally in asked)
        return Share(
            label, rows, rows / max(1, size), corrected_share(strata) if is_sampled else None
        )

    shares = {question: [share(question, x) for x in own] for question, own in labels.items()}
    return Group(
        name, title, sum(t.rows for t in tallies), sum(len(t.sampled) for t in tallies), shares
    )


def _change(scope: Scope, groups: Sequence[tuple[str, list[_Tally]]], in_order: bool) -> str:
    """Only jobs with the same labels are compared, since a new label takes rows from the others."""
    choices, said = scope.codebook.of_kind(Choice), [(0.0, "")]
    for question in choices:
        name, labels = question.name, question.outcomes
        alike = (
            (title, [t for t in own if t.asked.get(name) == set(labels)]) for title, own in groups
        )
        if not (kept := [(title, own) for title, own in alike if own]):
            continue
        counts = np.array([[sum(t.best[name, x] for t in own) for _, own in kept] for x in labels])
        sizes = np.array([sum(t.rows for t in own) for _, own in kept])
        if found := clearest_difference(counts, sizes, in_order=in_order, tables=len(choices)):
            moved, label = (
                messages.ROSE if found.after > found.before else messages.FELL,
                labels[found.series],
            )
            sentence = (moved if in_order else messages.STANDS_OUT)(
                label=label if name == Choice.name else f"{name}: {label}",
                group=kept[found.group][0],
                before=units.percent(found.before),
                after=units.percent(found.after),
            )
            said.append((abs(found.after - found.before), sentence))
    return max(said)[1]
