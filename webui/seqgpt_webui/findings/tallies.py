"""What one job has in each group of its rows: counts of labels, and the errors in its sample."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Values
from seqgpt_webui.evaluation.shares import Stratum
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.checking import checked_rows, checked_sample
from seqgpt_webui.store.groups import (
    Series,
    Split,
    count_broad,
    count_labels,
    count_rows,
    groups_of,
)
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.repeats import Repeats

# By a choice's name and a label, the label's group.
Broader = Mapping[str, Mapping[str, str]]


@dataclass
class Tally:
    rows: int
    blank: int
    # The labels that the model chose among for each question, by their names today.
    asked: dict[str, set[str]]
    # The questions that it was asked with sentiments.
    with_sentiment: set[str]
    sampled: int = 0
    best: Counter[Series] = field(default_factory=Counter)
    machine: Counter[Series] = field(default_factory=Counter)
    missed: Counter[Series] = field(default_factory=Counter)
    false: Counter[Series] = field(default_factory=Counter)

    def add_checked(self, due: set[Series], given: set[Series], *, is_sampled: bool) -> None:
        """One of its rows, to which a person gave `due` where the machine had `given`."""
        self.machine.subtract(due)
        self.machine.update(given)
        if is_sampled:
            self.sampled += 1
            self.missed.update(due - given)
            self.false.update(given - due)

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


def tally(index: Index, split: Split, repeats: Repeats, broader: Broader) -> dict[str, Tally]:
    """By the name of the group."""
    rows = index.rows
    asked = {q.name: set(rows.asked_labels(q.name)) for q in rows.codebook.of_kind(Choice)}
    felt = {q.name for q in index.job.spec.codebook.of_kind(Choice) if q.sentiment}
    counted = count_rows(index, split, repeats)
    tallies = {group: Tally(count, blank, asked, felt) for group, count, blank in counted}
    counts = count_labels(index, split, repeats)
    for question, group_of in broader.items():
        counts += count_broad(index, split, repeats, question, group_of)
    for group, series, count in counts:
        if group in tallies:  # a running job may just have added it
            tallies[group].best[series] += count
            tallies[group].machine[series] += count
    if sample := checked_sample(index):
        repeated, sampled = repeats.numbers(), {row.number for row in sample}
        checked = [row for row in checked_rows(index) if row.number not in repeated]
        groups = groups_of(index, split, [row.number for row in checked])
        for row in checked:
            due = _series_of(row.answers, rows.codebook, broader)
            given = _series_of(row.answers.before_review(), rows.codebook, broader)
            for group in tallies.keys() & groups[row.number]:
                tallies[group].add_checked(due, given, is_sampled=row.number in sampled)
    return tallies


def was_asked(index: Index, question: str, field: str = "") -> bool:
    codebook = index.rows.codebook
    if field:
        return any(q.name == question and field in q.fields for q in codebook.of_kind(Values))
    return any(q.name == question for q in codebook.questions)


def _series_of(answers: Answers, asked: Codebook, broader: Broader) -> set[Series]:
    choices, found = {choice.name for choice in asked.of_kind(Choice)}, set()
    for question, sentiment, label in answers.findings(asked):
        if question in choices:
            found.add(Series(question, label, sentiment or ""))
            if group := broader.get(question, {}).get(label):
                found.add(Series(question, group, is_broad=True))
    return found
