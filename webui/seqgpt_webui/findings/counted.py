"""All that is counted in a scope's rows. It is read once, however many ways they are split."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Values
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.store.answered import Answered, Grouping, Numbers
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.checking import checked_rows, checked_sample
from seqgpt_webui.store.groups import Series, Split
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.repeats import Repeats

# By a choice's name and a label, the label's group.
Broader = Mapping[str, Mapping[str, str]]

MAX_VALUES = 20


class Asked(NamedTuple):
    # The labels that the model chose among for each question, by their names today.
    labels: dict[str, set[str]]
    # The questions that it was asked with sentiments.
    with_sentiment: set[str]


class Categories(NamedTuple):
    """What is counted in each group of rows: a choice's labels, or a field's commonest values."""

    # The question, or its field, that they are answers to.
    source: Split
    labels: Sequence[str]
    has_sentiments: bool = False

    @property
    def name(self) -> str:
        return self.source.name


class Checked(NamedTuple):
    """A row to which a person gave `due` where the machine had `given`."""

    due: set[Series]
    given: set[Series]
    is_sampled: bool


@dataclass(frozen=True)
class CountedJob:
    answered: Answered
    asked: Asked
    # The rows of each series that any row has, by the best answers.
    having: dict[Series, Numbers]
    # By the row's number. Empty without a random sample, since nothing is then corrected.
    checked: dict[int, Checked]

    @property
    def index(self) -> Index:
        return self.answered.index


@dataclass(frozen=True)
class Counted:
    scope: Scope
    # The oldest first.
    jobs: list[CountedJob]
    # With the names that the counts have, and the groups that their labels have today.
    categories: list[Categories]
    broader: Broader

    @classmethod
    def of(cls, scope: Scope) -> "Counted":
        indexes = list(scope.indexes())
        choices, broader = _choices(scope, [index for index, _ in indexes])
        jobs = [_counted_job(index, repeats, broader) for index, repeats in indexes]
        categories = [Categories(Split(question=q.name), q.outcomes, q.sentiment) for q in choices]
        return cls(scope, jobs, categories, broader)

    @classmethod
    def of_field(cls, scope: Scope, field: Split) -> "Counted":
        """Its commonest values stand where a choice's labels would. No share is corrected."""
        jobs = [Answered(index, repeats) for index, repeats in scope.indexes()]
        groupings, rows = [answered.grouped(field) for answered in jobs], Counter[str]()
        for grouping in groupings:
            rows.update(grouping.rows_by_name())
        del rows[""]
        values = Categories(field, largest(rows, MAX_VALUES))
        counted = [_with_values(*job, values) for job in zip(jobs, groupings, strict=True)]
        return cls(scope, counted, [values], {values.name: {}})

    def labels(self) -> dict[str, list[str]]:
        """By the question's name. With no label and those that are retired, if any row has them."""
        labels = {one.name: dict.fromkeys(one.labels) for one in self.categories}
        for series in (series for job in self.jobs for series in job.having):
            if series.question in labels and not series.is_broad:
                labels[series.question][series.label] = None
        return {question: list(names) for question, names in labels.items()}


def was_asked(index: Index, question: str, field: str = "") -> bool:
    codebook = index.rows.codebook
    if field:
        return any(q.name == question and field in q.fields for q in codebook.of_kind(Values))
    return any(q.name == question for q in codebook.questions)


def largest(sizes: Mapping[str, int], count: int) -> list[str]:
    return heapq.nsmallest(count, sizes, key=lambda name: (-sizes[name], name))


def _choices(scope: Scope, indexes: Sequence[Index]) -> tuple[list[Choice], Broader]:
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


def _counted_job(index: Index, repeats: Repeats, broader: Broader) -> CountedJob:
    answered, choices = Answered(index, repeats), index.rows.codebook.of_kind(Choice)
    asked = Asked(
        {choice.name: set(index.rows.asked_labels(choice.name)) for choice in choices},
        {choice.name for choice in index.job.spec.codebook.of_kind(Choice) if choice.sentiment},
    )
    having: dict[Series, Numbers] = {}
    for choice in choices:
        having |= answered.with_labels(choice.name)
    return CountedJob(answered, asked, having | _broad(having, broader), _checked(index, broader))


def _with_values(answered: Answered, grouping: Grouping, values: Categories) -> CountedJob:
    if not was_asked(answered.index, values.source.question, values.source.field):
        return CountedJob(answered, Asked({}, set()), {}, {})
    having = {
        Series(values.name, value): grouping.numbers[grouping.groups == at]
        for at, value in enumerate(grouping.names)
        if value in values.labels
    }
    return CountedJob(answered, Asked({values.name: set(values.labels)}, set()), having, {})


def _broad(having: Mapping[Series, Numbers], broader: Broader) -> dict[Series, Numbers]:
    """For the groups of labels. A row with two of their labels counts once."""
    parts = defaultdict[Series, list[Numbers]](list)
    for (question, label, sentiment, _), numbers in having.items():
        if not sentiment and (group := broader.get(question, {}).get(label)):
            parts[Series(question, group, is_broad=True)].append(numbers)
    return {series: np.unique(np.concatenate(some)) for series, some in parts.items()}


def _checked(index: Index, broader: Broader) -> dict[int, Checked]:
    sampled, codebook = {row.number for row in checked_sample(index)}, index.rows.codebook
    return {
        row.number: Checked(
            _series_of(row.answers, codebook, broader),
            _series_of(row.answers.before_review(), codebook, broader),
            row.number in sampled,
        )
        for row in (checked_rows(index) if sampled else ())
    }


def _series_of(answers: Answers, asked: Codebook, broader: Broader) -> set[Series]:
    choices, found = {choice.name for choice in asked.of_kind(Choice)}, set()
    for question, sentiment, label in answers.findings(asked):
        if question in choices:
            found.add(Series(question, label, sentiment or ""))
            if group := broader.get(question, {}).get(label):
                found.add(Series(question, group, is_broad=True))
    return found
