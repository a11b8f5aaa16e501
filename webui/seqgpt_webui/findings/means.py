"""Which labels go with a higher or a lower number, such as a rating."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from seqgpt_webui.evaluation.intervals import Estimate
from seqgpt_webui.evaluation.means import compare_means
from seqgpt_webui.findings.differences import Mark, Tested
from seqgpt_webui.findings.tallies import Tally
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


def compare_numbers(
    tested: Sequence[Tested], numbers: Sequence[tuple[float, list[Tally]]], tables: int
) -> dict[str, list[Mean]]:
    """By the question's name, the lowest first. `numbers` has each value with its rows' tallies."""
    tests = tables * sum(len(one.series) for one in tested)
    return {one.question.name: _means(one, numbers, tests) for one in tested if numbers}


def _means(one: Tested, numbers: Sequence[tuple[float, list[Tally]]], tests: int) -> list[Mean]:
    values, places = np.unique([value for value, _ in numbers], return_inverse=True)
    every = np.zeros(len(values), int)
    having = defaultdict[Series, list[tuple[int, int]]](list)
    for place, (_, tallies) in zip(places.tolist(), numbers, strict=True):
        for counts in one.alike(tallies):
            every[place] += counts.rows - counts.blank  # who wrote nothing is on neither side
            for series, rows in counts.best.items():
                having[series].append((place, rows))
    means = []
    for series in filter(having.__contains__, one.series):
        at, rows_at = np.array(having[series]).T
        counted = np.bincount(at, rows_at, len(values)).astype(int)
        if found := compare_means(values, counted, every, tests):
            mark: Mark = "more" if found.having.value > found.lacking.value else "less"
            sizes = (int(counted.sum()), int(every.sum() - counted.sum()))
            differs = mark if found.is_real else None
            means.append(Mean(*series[1:], *sizes, found.having, found.lacking, differs))
    return sorted(means, key=lambda mean: mean.gap)
