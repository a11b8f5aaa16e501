"""For each choice, its labels' counts and shares in groups of rows, and what differs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from datetime import UTC, datetime

import numpy as np

from seqgpt.codebook.questions import Choice
from seqgpt.values.dates import Order
from seqgpt_webui import units
from seqgpt_webui.evaluation.intervals import Estimate
from seqgpt_webui.evaluation.shares import clearest_difference, corrected_share
from seqgpt_webui.files.xlsx_cells import Cell
from seqgpt_webui.findings import messages
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.findings.tallies import Tally, tally
from seqgpt_webui.jobs.messages import SUMMARY_LABEL, SUMMARY_NONE, SUMMARY_ROWS
from seqgpt_webui.store.checking import checked_sample
from seqgpt_webui.store.groups import Split, splits_of
from seqgpt_webui.store.index import Index

_MAX_GROUPS, _MAX_PERIODS = 24, 120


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
    # Rows that an older job has too, and that are counted once.
    repeats: int


def load() -> None:
    """A child process that has run this has imported what a chart needs, which takes a second."""


def trends(
    scope: Scope, split: Split, *, by_job: bool = False, order: Order | None = None
) -> Trends:
    split = Split() if by_job else split
    scope.prepare(split, order)
    having, indexes = set(scope.having(split.column)), list(scope.indexes())
    tallies: dict[str, list[Tally]] = defaultdict(list)
    titles: dict[str, str] = {"": messages.NO_GROUP() if split.column else messages.ALL_ROWS()}
    for index, repeats in indexes:
        job = index.job
        day = datetime.fromtimestamp(job.progress.created_at, UTC)
        titles[job.id] = f"{job.spec.file_name} {day:%m-%d}"
        for name, counts in tally(index, split if job in having else Split(), repeats).items():
            tallies[job.id if by_job else name].append(counts)

    choices = _choices(scope, [index for index, _ in indexes])
    labels = {question.name: dict.fromkeys(question.outcomes) for question in choices}
    for counts in (counts for of_group in tallies.values() for counts in of_group):
        for question, label in counts.best:  # no label, and those that are retired
            labels.get(question, {})[label] = None

    shown = _shown_groups(tallies, split, by_job=by_job)
    groups = [_group(name, titles.get(name, name), tallies[name], labels) for name in shown]
    compared = [(group.title, tallies[name]) for name, group in zip(shown, groups, strict=True)]
    if others := [t for name in tallies.keys() - {*shown, ""} for t in tallies[name]]:
        groups.append(_group(None, messages.OTHER_GROUPS(), others, labels))
    if unnamed := tallies.get("", []):
        groups.append(_group("", titles[""], unnamed, labels))
    return Trends(
        groups,
        _change(choices, compared, in_order=by_job or bool(split.period)),
        sum(counts.rows for counts in unnamed) if split.column else 0,
        scope.repeated_rows,
    )


def _choices(scope: Scope, indexes: Sequence[Index]) -> list[Choice]:
    """With the names that the counts have."""
    if not indexes:
        return scope.codebook().of_kind(Choice)
    rows = indexes[0].rows
    return (rows.state.settings.codebook if scope.project else rows.codebook).of_kind(Choice)


def _shown_groups(tallies: dict[str, list[Tally]], split: Split, *, by_job: bool) -> list[str]:
    """The latest jobs or periods in their order, or else the largest groups."""
    named = [name for name in tallies if name]
    if by_job:
        return named[-_MAX_PERIODS:]
    if split.period:
        return sorted(named)[-_MAX_PERIODS:]
    sizes = {name: sum(counts.rows for counts in tallies[name]) for name in named}
    return sorted(named, key=lambda name: (-sizes[name], name))[:_MAX_GROUPS]


def summary_tables(index: Index) -> list[Sequence[Cell]]:
    """For a workbook: each split that somebody has looked at, and any corrected shares."""
    headings = [SUMMARY_LABEL(), SUMMARY_ROWS(), messages.SHARE()]
    headings += [messages.CORRECTED(), messages.LOW(), messages.HIGH()]
    splits = splits_of(index.job)
    if checked_sample(index):
        splits.insert(0, Split())
    rows: list[Sequence[Cell]] = []
    for split in splits:
        found = trends(Scope.of_job(index.job), split)
        for question in index.rows.codebook.of_kind(Choice):
            shares = [(g.title, share) for g in found.groups for share in g.shares[question.name]]
            if split.column or any(share.corrected for _, share in shares):
                rows += [[], [question.name], [split.column, *headings]]
                rows += [[title, *_cells(share)] for title, share in shares]
        if found.change:
            rows.append([found.change])
    return rows


def _cells(share: Share) -> list[Cell]:
    corrected = astuple(share.corrected) if share.corrected else ()
    figures = [round(figure, 4) for figure in (share.share, *corrected)]
    return [share.label or SUMMARY_NONE(), share.rows, *figures]


def _group(
    name: str | None, title: str, tallies: list[Tally], labels: dict[str, dict[str, None]]
) -> Group:
    def share(question: str, label: str) -> Share:
        """Among the rows that were asked the question."""
        asked, series = [t for t in tallies if question in t.asked], (question, label)
        rows, size = sum(t.best[series] for t in asked), sum(t.rows for t in asked)
        corrected = None
        if any(t.sampled for t in asked):
            corrected = corrected_share([stratum for t in asked for stratum in t.strata(series)])
        return Share(label, rows, rows / max(1, size), corrected)

    shares = {question: [share(question, x) for x in names] for question, names in labels.items()}
    return Group(name, title, sum(t.rows for t in tallies), sum(t.sampled for t in tallies), shares)


def _change(
    choices: Sequence[Choice], groups: Sequence[tuple[str, list[Tally]]], *, in_order: bool
) -> str:
    """Only jobs with the same labels are compared, since a new label takes rows from the others."""
    sentences = [(0.0, "")]
    for question in choices:
        name, labels = question.name, question.outcomes
        titles, kept = [], []
        for title, tallies in groups:
            if alike := [t for t in tallies if t.asked.get(name) == set(labels)]:
                titles.append(title)
                kept.append(alike)
        if not kept:
            continue
        counts = np.array([[sum(t.best[name, x] for t in group) for group in kept] for x in labels])
        sizes = np.array([sum(t.rows for t in group) for group in kept])
        if found := clearest_difference(counts, sizes, in_order=in_order, tables=len(choices)):
            label = labels[found.series]
            moved = messages.ROSE if found.after > found.before else messages.FELL
            sentence = (moved if in_order else messages.STANDS_OUT)(
                label=label if name == Choice.name else f"{name}: {label}",
                group=titles[found.group],
                before=units.percent(found.before),
                after=units.percent(found.after),
            )
            sentences.append((abs(found.after - found.before), sentence))
    return max(sentences)[1]
