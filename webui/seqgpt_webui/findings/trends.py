"""For each choice, its labels' counts and shares in groups of rows, and what differs."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from seqgpt.codebook.answers import POLARITIES
from seqgpt.codebook.questions import Choice
from seqgpt.values.dates import Order
from seqgpt_webui.evaluation.intervals import Estimate
from seqgpt_webui.evaluation.shares import corrected_share
from seqgpt_webui.findings import messages
from seqgpt_webui.findings.differences import Compared, Mark, Tested, compare, count_of
from seqgpt_webui.findings.means import Mean, compare_numbers
from seqgpt_webui.findings.numbers import read_numbers
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.findings.tallies import Broader, Tally, tally, was_asked
from seqgpt_webui.store.groups import Series, Split, count_unanswered
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.repeats import Repeats

# A share of fewer rows is flagged.
SMALL_BASE = 30
_MAX_GROUPS, _MAX_PERIODS = 24, 120


@dataclass(frozen=True)
class Count:
    label: str
    rows: int
    # Of the answers as they stand: the machine's, but for rows that a person has checked.
    share: float
    # None unless enough of the group's rows were checked in a random sample.
    corrected: Estimate | None
    # The rows that it is a share of: those of the group that were asked the question.
    base: int
    # Than in the other rows, where that is beyond chance. Periods and jobs have `change` instead.
    differs: Mark | None


@dataclass(frozen=True)
class Share(Count):
    # By the polarity, where the question has sentiments. Their base is all the rows asked for one.
    sentiments: dict[str, Count] = field(default_factory=dict)


@dataclass(frozen=True)
class Group:
    # A cell, an answer, a month, a week's Monday or a job's id. None gathers those past the limit.
    name: str | None
    title: str
    rows: int
    sampled: int
    is_small: bool
    # By the question's name.
    shares: dict[str, list[Share]]
    # Likewise for the groups of its labels: the rows that have at least one label of each.
    broad_shares: dict[str, list[Share]]


@dataclass(frozen=True)
class Trends:
    groups: list[Group]
    # What differs beyond chance, or "" when nothing does.
    change: str
    # Rows whose cell is empty, or is no date.
    unreadable: int
    # Rows that an older job has too, and that are counted once.
    repeats: int
    # For a column of numbers, by the question's name: its mean with and without each label.
    means: dict[str, list[Mean]]
    # By the question's name and a label, the label's group.
    label_groups: Broader


def trends(
    scope: Scope,
    split: Split,
    *,
    by_job: bool = False,
    order: Order | None = None,
    tables: int = 1,
) -> Trends:
    """So many `tables` share the chance of a false alarm."""
    split = Split() if by_job else split
    scope.prepare(split, order)
    indexes = list(scope.indexes())
    choices, broader = _choices(scope, [index for index, _ in indexes])
    having, tallies = set(scope.having(split.column)), defaultdict[str, list[Tally]](list)
    for index, repeats in indexes:
        of_job = split if index.job in having else Split()
        for name, counts in tally(index, of_job, repeats, broader).items():
            tallies[index.job.id if by_job else name].append(counts)
    named = {name: counts for name, counts in tallies.items() if name}
    everything = [counts for of_group in named.values() for counts in of_group]
    if split.question:  # its groups may overlap
        everything = _answered(indexes, split, broader)

    titles, shown = _titles(scope, split), _shown_groups(named, split, by_job=by_job)
    jobs = [index.rows for index, _ in indexes]
    tested = [Tested.of(q, broader[q.name], jobs) for q in choices if q.name != split.question]
    compared = Compared(
        [(titles.get(name, name), named[name]) for name in shown], everything, split
    )
    marks, change = compare(tested, compared, in_order=by_job or bool(split.period), tables=tables)
    counting = _Counting(choices, _labels(choices, tallies), broader)
    groups = [
        counting.group(name, titles.get(name, name), named[name], marks[at])
        for at, name in enumerate(shown)
    ]
    others = [counts for name in named.keys() - set(shown) for counts in named[name]]
    if others and not split.question:  # answers' groups overlap, and cannot be added up
        groups.append(counting.group(None, messages.OTHER_GROUPS(), others, {}))
    if unnamed := tallies.get("", []):
        groups.append(counting.group("", titles[""], unnamed, {}))

    numbers = {}
    if split.column and not split.period:
        numbers = read_numbers({name: sum(t.rows for t in named[name]) for name in named})
    return Trends(
        groups,
        change,
        sum(counts.rows for counts in unnamed) if split.column else 0,
        scope.repeated_rows,
        compare_numbers(tested, [(numbers[name], named[name]) for name in numbers], tables),
        {name: group_of for name, group_of in broader.items() if group_of},
    )


def _answered(
    indexes: Sequence[tuple[Index, Repeats]], split: Split, broader: Broader
) -> list[Tally]:
    """The rows that could have the split's answer.

    One that was not asked, or not read, would make any two answers seem to go together.
    """
    tallies = []
    for index, repeats in indexes:
        if was_asked(index, split.question, split.field):
            for counts in tally(index, Split(), repeats, broader).values():
                counts.rows -= count_unanswered(index, repeats)
                tallies.append(counts)
    return tallies


def _choices(scope: Scope, indexes: Sequence[Index]) -> tuple[list[Choice], Broader]:
    """With the names that the counts have, and the groups that their labels have today."""
    if not indexes:
        choices = scope.codebook().of_kind(Choice)
        return choices, {choice.name: _of_several(choice) for choice in choices}
    rows = indexes[0].rows
    today = rows.state.settings.codebook.of_kind(Choice)
    choices = today if scope.project else rows.codebook.of_kind(Choice)
    group_of = {choice.name: _of_several(choice) for choice in today}
    return choices, {choice.name: group_of.get(choice.name, {}) for choice in choices}


def _of_several(choice: Choice) -> dict[str, str]:
    """A group that is left with one label would only give it a second name."""
    sizes = Counter(choice.group_of.values())
    return {label: group for label, group in choice.group_of.items() if sizes[group] > 1}


def _labels(choices: Sequence[Choice], tallies: dict[str, list[Tally]]) -> dict[str, list[str]]:
    """With no label and those that are retired, where any row has them."""
    labels = {question.name: dict.fromkeys(question.outcomes) for question in choices}
    for series in (series for some in tallies.values() for t in some for series in t.best):
        if series.question in labels and not series.is_broad:
            labels[series.question][series.label] = None
    return {question: list(names) for question, names in labels.items()}


def _titles(scope: Scope, split: Split) -> dict[str, str]:
    """Of the groups whose name is not their title."""
    titles: dict[str, str] = {"": messages.ALL_ROWS()}
    if split.name:
        titles[""] = messages.NO_GROUP() if split.column else messages.NO_ANSWER()
    for job in scope.jobs:
        day = datetime.fromtimestamp(job.progress.created_at, UTC)
        titles[job.id] = f"{job.spec.file_name} {day:%m-%d}"
    return titles


def _shown_groups(named: dict[str, list[Tally]], split: Split, *, by_job: bool) -> list[str]:
    """The latest jobs or periods in their order, or else the largest groups."""
    if by_job:
        return list(named)[-_MAX_PERIODS:]
    if split.period:
        return sorted(named)[-_MAX_PERIODS:]
    sizes = {name: sum(counts.rows for counts in named[name]) for name in named}
    return sorted(named, key=lambda name: (-sizes[name], name))[:_MAX_GROUPS]


@dataclass(frozen=True)
class _Counting:
    choices: Sequence[Choice]
    labels: dict[str, list[str]]
    broader: Broader

    def group(
        self, name: str | None, title: str, tallies: list[Tally], marks: dict[Series, Mark]
    ) -> Group:
        shares, broad_shares = {}, {}
        for choice in self.choices:
            question = choice.name
            asked = [counts for counts in tallies if question in counts.asked]
            shares[question] = [
                _share(Series(question, label), asked, marks, has_sentiments=choice.sentiment)
                for label in self.labels[question]
            ]
            if groups := dict.fromkeys(self.broader[question].values()):
                broad = (Series(question, group, is_broad=True) for group in groups)
                broad_shares[question] = [_share(series, asked, marks) for series in broad]
        rows, sampled = sum(t.rows for t in tallies), sum(t.sampled for t in tallies)
        return Group(name, title, rows, sampled, rows < SMALL_BASE, shares, broad_shares)


def _share(
    series: Series, asked: list[Tally], marks: dict[Series, Mark], *, has_sentiments: bool = False
) -> Share:
    rows, base, corrected = count_of(series, asked), sum(t.rows for t in asked), None
    if any(t.sampled for t in asked):
        corrected = corrected_share([stratum for t in asked for stratum in t.strata(series)])
    felt = [t for t in asked if series.question in t.with_sentiment] if has_sentiments else []
    sentiments: dict[str, Count] = {
        polarity: _share(series._replace(sentiment=polarity), felt, marks)
        for polarity in (POLARITIES if has_sentiments and series.label else ())
    }
    share = rows / max(1, base)
    return Share(series.label, rows, share, corrected, base, marks.get(series), sentiments)
