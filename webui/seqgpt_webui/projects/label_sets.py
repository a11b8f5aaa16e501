"""Labels and fields that a visitor has saved under a name."""

import json
from dataclasses import dataclass
from pathlib import Path

from seqgpt.codebook.questions import Choice, Values
from seqgpt.errors import InvalidInputError
from seqgpt.wording.messages import NOTHING_ASKED
from seqgpt_webui.jobs import messages
from seqgpt_webui.jobs.database import migrate, transaction

_MAX_NAME_CHARS = 80
_SCHEMA = [
    """
    CREATE TABLE label_sets (
        owner TEXT NOT NULL, name TEXT NOT NULL, labels TEXT NOT NULL, fields TEXT NOT NULL,
        PRIMARY KEY (owner, name)
    )
    """
]


@dataclass(frozen=True)
class LabelSet:
    labels: tuple[str, ...]
    fields: tuple[str, ...]


class LabelSets:
    def __init__(self, path: Path) -> None:
        self._path = path

    def of(self, owner: str) -> dict[str, LabelSet]:
        if not self._path.exists():
            return {}
        migrate(self._path, _SCHEMA)
        with transaction(self._path) as database:
            query = "SELECT name, labels, fields FROM label_sets WHERE owner = ? ORDER BY name"
            return {
                name: LabelSet(tuple(json.loads(labels)), tuple(json.loads(fields)))
                for name, labels, fields in database.execute(query, (owner,))
            }

    def save(self, owner: str, name: str, saved: LabelSet) -> None:
        """Replaces a set of the same name."""
        if not (name.isprintable() and 0 < len(name) <= _MAX_NAME_CHARS):
            raise InvalidInputError(messages.NAME_THE_SET(limit=_MAX_NAME_CHARS))
        if not saved.labels and not saved.fields:
            raise InvalidInputError(NOTHING_ASKED())
        labels = Choice(saved.labels).labels if saved.labels else ()
        fields = Values(saved.fields).fields if saved.fields else ()
        migrate(self._path, _SCHEMA)
        with transaction(self._path) as database:
            row = (owner, name, json.dumps(labels), json.dumps(fields))
            database.execute("INSERT OR REPLACE INTO label_sets VALUES (?, ?, ?, ?)", row)

    def forget(self, owner: str, name: str) -> None:
        if name in self.of(owner):
            with transaction(self._path) as database:
                database.execute(
                    "DELETE FROM label_sets WHERE owner = ? AND name = ?", (owner, name)
                )
