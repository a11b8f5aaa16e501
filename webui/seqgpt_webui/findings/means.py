"""Which labels go with a higher or a lower number, such as a rating."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from seqgpt_webui.evaluation.intervals import Estimate, Floats
from seqgpt_webui.evaluation.means import compare_means
from seqgpt_webui.findings.counted import CountedJob
from seqgpt_webui.findings.differences import Mark, Tested
from seqgpt_webui.store.answered import Grouping, Numbers
from seqgpt_webui.store.groups import Series


@dataclass(frozen=True)
class Mean:
    label: str
    # Where only the rows in which the label has this sentiment count as having it.
    sentiment: str
    # Whether `label` names a group of labels.
    is_broad: bool
    # Of the rows that have a number, those with the label and those without.
    rows: int
    other_rows: int
    with_it: Estimate
    without_it: Estimate
    # Than without it, where that is beyond chance.
    differs: Mark | None

    @property
    def gap(self) -> float:
        return self.with_it.value - self.without_it.value

    def series(self, question: str) -> Series:
        return Series(question, self.label, self.sentiment, self.is_broad)


class _Numbered(NamedTuple):
    """A job's rows that have a text and a number. Who wrote nothing is on neither side."""

    job: CountedJob
    rows: Numbers
    # Of each row's number, among the values in rising order.
    places: Numbers


def compare_numbers(
    tested: Sequence[Tested],
    grouped: Sequence[tuple[CountedJob, Grouping]],
    numbers: Mapping[str, float],
    tables: int,
) -> dict[str, list[Mean]]:
    """By the question's name, the lowest first. `numbers` are by the names of the groups."""
    if not numbers:
        return {}
    values = np.unique(list(numbers.values()))
    jobs = [_numbered(job, grouping, numbers, values) for job, grouping in grouped]
    tests = tables * sum(len(one.series) for one in tested)
    return {one.name: _means(one, jobs, values, tests) for one in tested}


def _numbered(
    job: CountedJob, grouping: Grouping, numbers: Mapping[str, float], values: Floats
) -> _Numbered:
    of_rows = np.array([numbers.get(name, np.nan) for name in grouping.names])[grouping.groups]
    is_kept = ~np.isnan(of_rows) & np.isin(grouping.numbers, job.answered.blank, invert=True)
    return _Numbered(job, grouping.numbers[is_kept], np.searchsorted(values, of_rows[is_kept]))


def _means(one: Tested, jobs: Sequence[_Numbered], values: Floats, tests: int) -> list[Mean]:
    alike = [numbered for numbered in jobs if one.is_alike(numbered.job.asked)]
    if not alike:
        return []
    every = _by_value([places for _, _, places in alike], values)
    means = []
    for series in one.series:
        having = [places[np.isin(rows, job.having.get(series, []))] for job, rows, places in alike]
        counted = _by_value(having, values)
        if found := compare_means(values, counted, every, tests):
            mark: Mark = "more" if found.having.value > found.lacking.value else "less"
            sizes = (int(counted.sum()), int(every.sum() - counted.sum()))
            differs = mark if found.is_real else None
            means.append(Mean(*series[1:], *sizes, found.having, found.lacking, differs))
    return sorted(means, key=lambda mean: mean.gap)


def _by_value(places: Sequence[Numbers], values: Floats) -> Numbers:
    return np.bincount(np.concatenate(places), minlength=len(values))
