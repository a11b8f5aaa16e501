"""A project's labels. Answers hold their ids, so a name is looked up when it is shown."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice
from seqgpt_webui.store.database import Database


@dataclass(frozen=True)
class Label:
    id: int
    question: str
    name: str
    # Never a label that is itself merged.
    merged_into: int | None
    merged_at: float | None


class Labels:
    """As they were at one moment. An id that is found here stays right whatever happens later."""

    def __init__(self, labels: Iterable[Label]) -> None:
        self._by_id = {label.id: label for label in labels}
        self.merged = [label for label in self._by_id.values() if label.merged_into]
        self._current = {
            (label.question, label.name): label.id
            for label in self._by_id.values()
            if not label.merged_into
        }
        self._former = {
            (label.question, label.name): self.survivor(label.id)
            for label in sorted(self.merged, key=lambda label: label.merged_at or 0)
        }

    @classmethod
    def read(cls, database: Database) -> "Labels":
        return cls(Label(*row) for row in database.execute("SELECT * FROM labels ORDER BY id"))

    def survivor(self, label_id: int) -> int:
        """The label itself, or the one that it was merged into."""
        return self._by_id[label_id].merged_into or label_id

    def name_of(self, label_id: int) -> str:
        """A label that was made after this moment gets a name that fits no question."""
        if label_id not in self._by_id:
            return f"\0{label_id}"
        return self._by_id[self.survivor(label_id)].name

    def find(self, question: str, name: str) -> int | None:
        """A former name still finds its label, unless another label has taken it."""
        return self._current.get((question, name)) or self._former.get((question, name))

    def id_of(self, question: str, name: str) -> int:
        if (label_id := self.find(question, name)) is None:
            raise KeyError(f"A label of {question} was stored without being validated")
        return label_id

    def current_name(self, question: str, name: str) -> str:
        """An unknown name stays as it is."""
        label_id = self.find(question, name)
        return self.name_of(label_id) if label_id else name

    def names(self, question: str) -> list[str]:
        """Those in use and those that are retired."""
        return [name for of_question, name in self._current if of_question == question]


def add_label(database: Database, question: str, name: str) -> int:
    """A retired label of that name is the same label. One that was merged away is not."""
    query = "SELECT id FROM labels WHERE question = ? AND name = ? AND merged_into IS NULL"
    found = database.execute(query, (question, name)).fetchone()
    if not found:
        adding = "INSERT INTO labels (question, name) VALUES (?, ?) RETURNING id"
        found = database.execute(adding, (question, name)).fetchone()
    return int(found[0])


def add_labels_of(database: Database, codebook: Codebook) -> None:
    for question in codebook.of_kind(Choice):
        for name in question.outcomes:
            add_label(database, question.name, name)


def rename_label(database: Database, question: str, old: str, new: str) -> None:
    """Where `new` is a label already, in use or retired, the two are merged."""
    old_id, now = add_label(database, question, old), time.time()
    if new in Labels.read(database).names(question):
        new_id = add_label(database, question, new)
        database.execute("UPDATE labels SET merged_at = ? WHERE id = ?", (now, old_id))
        merging = "UPDATE labels SET merged_into = ? WHERE ? IN (id, merged_into)"
        database.execute(merging, (new_id, old_id))
    else:
        database.execute("UPDATE labels SET name = ? WHERE id = ?", (new, old_id))
        former = (question, old, old_id, now)
        database.execute("INSERT INTO labels VALUES (NULL, ?, ?, ?, ?)", former)
