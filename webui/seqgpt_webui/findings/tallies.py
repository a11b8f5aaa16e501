"""What one job has in each group of its rows: counts of labels, and the errors in its sample."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from seqgpt_webui.evaluation.shares import Stratum
from seqgpt_webui.findings.counted import Asked, Checked, CountedJob
from seqgpt_webui.store.answered import Grouping
from seqgpt_webui.store.groups import Series


@dataclass
class Tally:
    rows: int
    blank: int
    asked: Asked
    sampled: int = 0
    best: Counter[Series] = field(default_factory=Counter)
    machine: Counter[Series] = field(default_factory=Counter)
    missed: Counter[Series] = field(default_factory=Counter)
    false: Counter[Series] = field(default_factory=Counter)

    def add_checked(self, row: Checked) -> None:
        self.machine.subtract(row.due)
        self.machine.update(row.given)
        if row.is_sampled:
            self.sampled += 1
            self.missed.update(row.due - row.given)
            self.false.update(row.given - row.due)

    def strata(self, series: Series) -> list[Stratum]:
        """No sample is drawn from blank texts, which surely have no label."""
        of_blank = 0 if series.label else self.blank
        with_text = Stratum(
            self.rows - self.blank,
            self.machine[series] - of_blank,
            self.sampled,
            self.missed[series],
            self.false[series],
        )
        blank = Stratum(self.blank, of_blank, self.blank, 0, 0)
        return [stratum for stratum in (with_text, blank) if stratum.rows]


def tally(job: CountedJob, grouping: Grouping, shown: Collection[str]) -> dict[str | None, Tally]:
    """By the name of the group, for those that have rows.

    Groups that are not `shown` are added up under None, as a column may have one for each row.
    Those with a checked row stay apart, since each is a stratum of the sample.
    """
    is_checked = np.isin(grouping.numbers, list(job.checked))
    is_apart = np.array([not name or name in shown for name in grouping.names])
    is_apart[grouping.groups[is_checked]] = True
    names = [None, *(grouping.names[at] for at in np.flatnonzero(is_apart))]
    places = np.where(is_apart, is_apart.cumsum(), 0)[grouping.groups]
    pooled = Grouping([name or "" for name in names], grouping.numbers, places)

    sizes = zip(pooled.sizes().tolist(), pooled.count_of(job.answered.blank).tolist(), strict=True)
    tallies = [Tally(rows, blank, job.asked) for rows, blank in sizes]
    for series, numbers in job.having.items():
        counts = pooled.count_of(numbers)
        for at in np.flatnonzero(counts):
            tallies[at].best[series] = tallies[at].machine[series] = int(counts[at])
    for number, at in zip(grouping.numbers[is_checked], places[is_checked], strict=True):
        tallies[at].add_checked(job.checked[number])
    return {name: counts for name, counts in zip(names, tallies, strict=True) if counts.rows}
