"""For each choice, its labels' counts and shares in groups of rows, and what differs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from seqgpt.codebook.answers import POLARITIES
from seqgpt.values.dates import Order
from seqgpt_webui.evaluation.intervals import Estimate
from seqgpt_webui.evaluation.shares import corrected_share
from seqgpt_webui.findings import messages
from seqgpt_webui.findings.counted import (
    Broader,
    Categories,
    Counted,
    CountedJob,
    largest,
    was_asked,
)
from seqgpt_webui.findings.differences import Compared, Mark, Tested, compare, count_of
from seqgpt_webui.findings.means import Mean, compare_numbers
from seqgpt_webui.findings.numbers import read_numbers
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.findings.tallies import Tally, tally
from seqgpt_webui.store.answered import Grouping
from seqgpt_webui.store.groups import Series, Split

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
    of_field: Split | None = None,
) -> Trends:
    """Of all the choices, or else of one field's commonest values."""
    counted = Counted.of_field(scope, of_field) if of_field else Counted.of(scope)
    return trends_in(counted, split, by_job=by_job, order=order)


def trends_in(
    counted: Counted,
    split: Split,
    *,
    by_job: bool = False,
    order: Order | None = None,
    tables: int = 1,
    is_shown: Callable[[Series], bool] = lambda _: True,
) -> Trends:
    """So many `tables` share the chance of a false alarm. `change` is about what `is_shown`."""
    scope, broader, split = counted.scope, counted.broader, Split() if by_job else split
    scope.prepare(split, order)
    grouped, sizes = _grouped(counted, split, by_job=by_job), Counter[str]()
    for _, grouping in grouped:
        sizes.update(grouping.rows_by_name())
    del sizes[""]
    titles, shown = _titles(scope, split), _shown_groups(sizes, split, by_job=by_job)
    tallies = _tallies(grouped, set(shown))
    unnamed = tallies.pop("", [])
    everything = [counts for of_group in tallies.values() for counts in of_group]
    if split.question:  # its groups may overlap
        everything = _answered(counted.jobs, split)

    tested = [Tested.of(one, counted) for one in counted.categories if one.source != split]
    compared = Compared(
        [(titles.get(name, name), tallies[name]) for name in shown], everything, split, is_shown
    )
    marks, change = compare(tested, compared, in_order=by_job or bool(split.period), tables=tables)
    counting = _Counting(counted.categories, counted.labels(), broader)
    groups = [
        counting.group(name, titles.get(name, name), tallies.pop(name), marks[at])
        for at, name in enumerate(shown)
    ]
    rest = [counts for of_group in tallies.values() for counts in of_group]
    if rest and not split.question:  # answers' groups overlap, and cannot be added up
        groups.append(counting.group(None, messages.OTHER_GROUPS(), rest, {}))
    if unnamed:
        groups.append(counting.group("", titles[""], unnamed, {}))

    numbers = read_numbers(sizes) if split.column and not split.period else {}
    return Trends(
        groups,
        change,
        sum(counts.rows for counts in unnamed) if split.column else 0,
        scope.repeated_rows,
        compare_numbers(tested, grouped, numbers, tables),
        {name: group_of for name, group_of in broader.items() if group_of},
    )


def _grouped(counted: Counted, split: Split, *, by_job: bool) -> list[tuple[CountedJob, Grouping]]:
    """A job that lacks the column has all its rows in the group ""."""
    having, grouped = set(counted.scope.having(split.column)), []
    for job in counted.jobs:
        grouping = job.answered.grouped(split if job.index.job in having else Split())
        grouped.append((job, grouping._replace(names=[job.index.job.id]) if by_job else grouping))
    return grouped


def _tallies(
    grouped: Sequence[tuple[CountedJob, Grouping]], shown: set[str]
) -> dict[str | None, list[Tally]]:
    tallies = defaultdict[str | None, list[Tally]](list)
    for job, grouping in grouped:
        for name, counts in tally(job, grouping, shown).items():
            tallies[name].append(counts)
    return tallies


def _answered(jobs: Sequence[CountedJob], split: Split) -> list[Tally]:
    """The rows that could have the split's answer.

    One that was not asked, or not read, would make any two answers seem to go together.
    """
    tallies = []
    for job in jobs:
        if was_asked(job.index, split.question, split.field):
            for counts in tally(job, job.answered.grouped(Split()), ()).values():
                counts.rows -= job.answered.count_unanswered()
                tallies.append(counts)
    return tallies


def _titles(scope: Scope, split: Split) -> dict[str, str]:
    """Of the groups whose name is not their title."""
    titles: dict[str, str] = {"": messages.ALL_ROWS()}
    if split.name:
        titles[""] = messages.NO_GROUP() if split.column else messages.NO_ANSWER()
    return titles | scope.job_titles()


def _shown_groups(sizes: Mapping[str, int], split: Split, *, by_job: bool) -> list[str]:
    """The latest jobs or periods in their order, or else the largest groups."""
    if by_job:
        return list(sizes)[-_MAX_PERIODS:]
    if split.period:
        return sorted(sizes)[-_MAX_PERIODS:]
    return largest(sizes, _MAX_GROUPS)


@dataclass(frozen=True)
class _Counting:
    categories: Sequence[Categories]
    labels: dict[str, list[str]]
    broader: Broader

    def group(
        self, name: str | None, title: str, tallies: list[Tally], marks: dict[Series, Mark]
    ) -> Group:
        shares, broad_shares = {}, {}
        for one in self.categories:
            question = one.name
            asked = [counts for counts in tallies if question in counts.asked.labels]
            shares[question] = [
                _share(Series(question, label), asked, marks, has_sentiments=one.has_sentiments)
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
    felt = [t for t in asked if series.question in t.asked.with_sentiment] if has_sentiments else []
    sentiments: dict[str, Count] = {
        polarity: _share(series._replace(sentiment=polarity), felt, marks)
        for polarity in (POLARITIES if has_sentiments and series.label else ())
    }
    share = rows / max(1, base)
    return Share(series.label, rows, share, corrected, base, marks.get(series), sentiments)
