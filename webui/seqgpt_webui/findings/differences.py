"""Which of a table's shares differ beyond chance, and a sentence on the clearest."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from seqgpt.codebook.questions import Choice
from seqgpt_webui import units
from seqgpt_webui.evaluation.shares import Difference, changes, differences
from seqgpt_webui.findings import messages
from seqgpt_webui.findings.counted import Asked, Categories, Counted
from seqgpt_webui.findings.tallies import Tally
from seqgpt_webui.findings.wording import OF_QUESTION, WITH_SENTIMENT
from seqgpt_webui.store.groups import Series, Split

Mark = Literal["more", "less"]


class Tested(NamedTuple):
    """A choice or a field, and all that is compared of it."""

    name: str
    series: list[Series]
    # As the newest job that has the question was asked it. The project may have changed it since.
    labels: set[str]
    has_sentiments: bool

    @classmethod
    def of(cls, categories: Categories, counted: Counted) -> "Tested":
        name, labels = categories.name, set(categories.labels)
        has_sentiments = categories.has_sentiments
        for asked in (job.asked for job in counted.jobs if name in job.asked.labels):
            labels = asked.labels[name]
            has_sentiments = categories.has_sentiments and name in asked.with_sentiment
        series = [Series(name, label) for label in categories.labels]
        for polarity in ("positive", "negative") if has_sentiments else ():
            series += (Series(name, label, polarity) for label in categories.labels)
        groups = dict.fromkeys(counted.broader[name].values())
        series += (Series(name, group, is_broad=True) for group in groups)
        return cls(name, series, labels, has_sentiments)

    def is_alike(self, asked: Asked) -> bool:
        """Only jobs that were asked alike are compared: a new label takes rows from the others."""
        has_same_labels = asked.labels.get(self.name) == self.labels
        return has_same_labels and (not self.has_sentiments or self.name in asked.with_sentiment)

    def alike(self, tallies: Sequence[Tally]) -> list[Tally]:
        return [counts for counts in tallies if self.is_alike(counts.asked)]


class Compared(NamedTuple):
    # Each group's title and tallies.
    groups: list[tuple[str, list[Tally]]]
    # Of all the rows that a group is set against, its own included.
    everything: list[Tally]
    split: Split
    # Which series the sentence may name. All are tested, so that no mark depends on this.
    is_shown: Callable[[Series], bool]


def count_of(series: Series, tallies: Sequence[Tally]) -> int:
    return sum(counts.best[series] for counts in tallies)


def title_of(series: Series) -> str:
    if series.is_broad:  # one of its labels may have the same name
        return messages.GROUP_OF_LABELS(group=series.label)
    if not series.sentiment:
        return series.label
    return WITH_SENTIMENT(label=series.label, felt=messages.FELT[series.sentiment]())


def name_of(series: Series) -> str:
    """For a sentence, where its question is not otherwise named."""
    if series.question == Choice.name:
        return title_of(series)
    return OF_QUESTION(question=series.question, label=title_of(series))


def compare(
    tested: Sequence[Tested], compared: Compared, *, in_order: bool, tables: int
) -> tuple[list[dict[Series, Mark]], str]:
    """Each group's marks, and the sentence. All the questions share one chance of a false alarm."""
    marks: list[dict[Series, Mark]] = [{} for _ in compared.groups]
    sentences = [(0.0, "")]
    for one in tested:
        found = _differences(one, compared, in_order=in_order, tables=tables * len(tested))
        for difference in () if in_order else found:
            _, tallies = compared.groups[difference.group]
            if len(one.alike(tallies)) == len(tallies):  # or the share that is shown is another
                mark: Mark = "more" if difference.after > difference.before else "less"
                marks[difference.group][one.series[difference.series]] = mark
        found = [each for each in found if compared.is_shown(one.series[each.series])]
        if found:
            gap = abs(found[0].after - found[0].before)
            sentences.append((gap, _sentence(one, compared, found[0], in_order=in_order)))
    return marks, max(sentences)[1]


def _differences(
    one: Tested, compared: Compared, *, in_order: bool, tables: int
) -> list[Difference]:
    alike = {at: one.alike(tallies) for at, (_, tallies) in enumerate(compared.groups)}
    kept = {at: tallies for at, tallies in alike.items() if tallies}
    if not (kept and one.series):
        return []
    counts = np.array([[count_of(series, some) for some in kept.values()] for series in one.series])
    sizes = np.array([sum(t.rows for t in some) for some in kept.values()])
    if in_order:
        found = changes(counts, sizes, tables)
    else:
        everything = one.alike(compared.everything)
        totals = np.array([count_of(series, everything) for series in one.series])
        rows = sum(t.rows for t in everything)
        found = differences(counts, sizes, totals, rows, tables)
    places = list(kept)
    return [difference._replace(group=places[difference.group]) for difference in found]


def _sentence(one: Tested, compared: Compared, found: Difference, *, in_order: bool) -> str:
    phrase = messages.STANDS_OUT
    if in_order:
        phrase = messages.ROSE if found.after > found.before else messages.FELL
    return phrase(
        label=name_of(one.series[found.series]),
        by=compared.split.name,
        group=compared.groups[found.group][0],
        before=units.percent(found.before),
        after=units.percent(found.after),
    )
