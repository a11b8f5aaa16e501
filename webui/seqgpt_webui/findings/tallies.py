"""What one job has in each group of its rows: counts of labels, and the errors in its sample."""

from collections import Counter
from dataclasses import dataclass, field

from seqgpt.codebook.questions import Choice
from seqgpt_webui.evaluation.shares import Stratum
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.checking import checked_rows, checked_sample
from seqgpt_webui.store.groups import Split, count_labels, count_rows, groups_of
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.repeats import Repeats

# A question's name and a label. "" is no label.
Series = tuple[str, str]


@dataclass
class Tally:
    rows: int
    blank: int
    # The labels that the model chose among for each question, by their names today.
    asked: dict[str, set[str]]
    sampled: int = 0
    best: Counter[Series] = field(default_factory=Counter)
    machine: Counter[Series] = field(default_factory=Counter)
    missed: Counter[Series] = field(default_factory=Counter)
    false: Counter[Series] = field(default_factory=Counter)

    def strata(self, series: Series) -> list[Stratum]:
        """No sample is drawn from blank texts, which surely have no label."""
        _, label = series
        of_blank = 0 if label else self.blank
        with_text = Stratum(
            self.rows - self.blank,
            self.machine[series] - of_blank,
            self.sampled,
            self.missed[series],
            self.false[series],
        )
        blank = Stratum(self.blank, of_blank, self.blank, 0, 0)
        return [stratum for stratum in (with_text, blank) if stratum.rows]


def tally(index: Index, split: Split, repeats: Repeats) -> dict[str, Tally]:
    """By the name of the group."""
    rows = index.rows
    asked = {q.name: set(rows.asked_labels(q.name)) for q in rows.codebook.of_kind(Choice)}
    counted = count_rows(index, split, repeats)
    tallies = {group: Tally(count, blank, asked) for group, count, blank in counted}
    for group, question, label, count in count_labels(index, split, repeats):
        if group in tallies:  # a running job may just have added it
            tallies[group].best[question, label] += count
            tallies[group].machine[question, label] += count
    if not (sample := checked_sample(index)):
        return tallies

    def series(answers: Answers) -> set[Series]:
        return {(q, label) for q, field, label in answers.findings(rows.codebook) if field is None}

    repeated, sampled = repeats.numbers(), {row.number for row in sample}
    checked = [row for row in checked_rows(index) if row.number not in repeated]
    groups = groups_of(index.job, split, [row.number for row in checked])
    for row in checked:
        counts = tallies[groups[row.number]]
        due, given = series(row.answers), series(row.answers.before_review())
        counts.machine.subtract(due)
        counts.machine.update(given)
        if row.number in sampled:
            counts.sampled += 1
            counts.missed.update(due - given)
            counts.false.update(given - due)
    return tallies
