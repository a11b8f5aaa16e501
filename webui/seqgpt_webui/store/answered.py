"""A job's answered rows as arrays, which numpy counts many times faster than SQL groups them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seqgpt_webui.store.groups import Series, Split
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.repeats import Repeats

Numbers = NDArray[np.int64]

# Rows' numbers come as one text, since a tuple for each would take most of the time.
_LISTED = "ifnull(group_concat(number), '')"
_FINDINGS = "findings INDEXED BY by_answer CROSS JOIN rows USING (text_id)"
_STANDINGS = "standings CROSS JOIN rows USING (text_id)"
# A blank text has no confidence, which spares looking up all the others.
_IS_BLANK = "sureness = 0 AND (SELECT is_blank FROM texts WHERE id = text_id)"


class Grouping(NamedTuple):
    """Which rows are in which groups. The two arrays have an entry for each such pair."""

    names: list[str]
    numbers: Numbers
    # Places in `names`.
    groups: Numbers

    def sizes(self) -> Numbers:
        return np.bincount(self.groups, minlength=len(self.names))

    def count_of(self, numbers: Numbers) -> Numbers:
        """How many of these rows each group has."""
        return np.bincount(self.groups[np.isin(self.numbers, numbers)], minlength=len(self.names))

    def rows_by_name(self) -> dict[str, int]:
        """Of the groups that have any."""
        sizes = zip(self.names, self.sizes().tolist(), strict=True)
        return {name: rows for name, rows in sizes if rows}


class Answered:
    """Rows are given by their numbers. Repeats, and rows that are answered later, are in none."""

    def __init__(self, index: Index, repeats: Repeats) -> None:
        self.index, self.repeats = index, repeats
        answered = self._select(f"SELECT {_LISTED} FROM rows CROSS JOIN standings USING (text_id)")
        self.numbers = answered[np.isin(answered, list(repeats.numbers()), invert=True)]
        self.blank = self._own(
            self._select(f"SELECT {_LISTED} FROM {_STANDINGS} WHERE {_IS_BLANK}")
        )

    def with_labels(self, question: str) -> dict[Series, Numbers]:
        """The rows of each label of a choice, and of each of its sentiments, that any row has."""
        query = f"SELECT value, field, {_LISTED} FROM {_FINDINGS} WHERE question = ? GROUP BY 2, 1"
        found: dict[Series, Numbers] = {}
        for label, sentiment, listed in self.index.job.select(query, question):
            if len(numbers := self._own(_parsed(listed))):
                found[Series(question, self.index.label_name(label), sentiment or "")] = numbers
        return found

    def count_unanswered(self) -> int:
        """The rows that have no label or value because their text is blank or the model failed."""
        query = (
            f"SELECT {_LISTED} FROM {_STANDINGS} WHERE (is_failed OR {_IS_BLANK}) "
            "AND NOT EXISTS (SELECT 1 FROM findings INDEXED BY findings_by_text "
            "WHERE findings.text_id = standings.text_id AND value != '')"
        )
        return len(self._own(self._select(query)))

    def grouped(self, split: Split) -> Grouping:
        """A column's groups must have been stored."""
        if split.column:
            query = f"SELECT name, count(*), {_LISTED} FROM groups WHERE split = ? GROUP BY 1"
            return self._grouping(self.index.job.select(query, split.key))
        if split.field:
            return self.by_value(split.question, split.field)
        if not split.question:
            return self._grouping([])
        by_id = self.by_value(split.question, None)
        return by_id._replace(names=list(map(self.index.label_name, by_id.names)))

    def by_value(self, question: str, field: str | None) -> Grouping:
        """As the index has them: records under the field "", and labels' ids under None."""
        query = (
            f"SELECT value, count(*), {_LISTED} FROM {_FINDINGS} "
            "WHERE question = ? AND field IS ? GROUP BY 1"
        )
        return self._grouping(self.index.job.select(query, question, field))

    def _grouping(self, found: Sequence[tuple[str, int, str]]) -> Grouping:
        """From each group's name, size and rows. The rows that are in none are in the group ""."""
        named = [group for group in found if group[0]]
        numbers = _parsed(",".join(listed for _, _, listed in named))
        groups = np.repeat(np.arange(1, len(named) + 1), [size for _, size, _ in named])
        is_own = np.isin(numbers, self.numbers)
        rest = self.numbers[np.isin(self.numbers, numbers, invert=True)]
        return Grouping(
            ["", *(name for name, _, _ in named)],
            np.concatenate([rest, numbers[is_own]]),
            np.concatenate([np.zeros_like(rest), groups[is_own]]),
        )

    def _own(self, numbers: Numbers) -> Numbers:
        return numbers[np.isin(numbers, self.numbers)]

    def _select(self, query: str) -> Numbers:
        return _parsed(self.index.job.select(query)[0][0])


def _parsed(listed: str) -> Numbers:
    return np.fromstring(listed, np.int64, sep=",")
