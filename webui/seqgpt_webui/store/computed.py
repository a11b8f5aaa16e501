"""What a project keeps so that learning is quick: vectors, the model's scores, the last gains."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Literal

from pydantic import TypeAdapter

from seqgpt_webui.store.project import Project

AnsweredBy = Literal["model", "learner", "both"]


@dataclass(frozen=True)
class FieldGain:
    field: str
    # In the examples that were tested.
    values: int
    before: float
    after: float
    answered_by: AnsweredBy


@dataclass(frozen=True)
class Unfound:
    """A person's value that is not in its text, and so teaches nothing."""

    # Its opening.
    text: str
    field: str
    value: str


@dataclass(frozen=True)
class Gain:
    question: str
    examples: int
    # Accuracy on so many of them, by cross-validation. For fields it is the F1 of their values.
    tested: int
    before: float
    after: float
    helped: bool
    # The share of texts for which a job can leave the model out.
    without_model: float
    # The accuracy that learning reaches, by the number of its examples.
    curve: list[tuple[int, float]] = field(default_factory=list)
    fields: list[FieldGain] = field(default_factory=list)
    # The first of them, and their number.
    unfound: list[Unfound] = field(default_factory=list)
    unfound_count: int = 0


_GAINS = TypeAdapter(list[Gain])


def read_computed(project: Project, source: str) -> dict[bytes, bytes]:
    """By the examples' keys."""
    with project.reading() as database:
        query = "SELECT key, float16 FROM computed WHERE source = ?"
        return dict(database.execute(query, (source,)))


def add_computed(project: Project, source: str, by_key: Mapping[bytes, bytes]) -> None:
    query = "INSERT OR REPLACE INTO computed SELECT key, ?, ? FROM examples WHERE key = ?"
    with project.writing() as database:
        database.executemany(query, [(source, data, key) for key, data in by_key.items()])


def read_gains(project: Project) -> tuple[list[Gain], bool]:
    """What the last lesson gained, and whether anything has changed since."""
    with project.reading() as database:
        revision, stored = database.execute("SELECT revision, gains FROM project").fetchone()
    learned_at, gains = json.loads(stored or "[-1, []]")
    return _GAINS.validate_python(gains), learned_at != revision


def note_lesson(
    project: Project, revision: int, gains: Sequence[Gain], sources: Sequence[str]
) -> None:
    """What other `sources` computed is of no more use."""
    with project.writing() as database:
        stored = json.dumps([revision, [asdict(gain) for gain in gains]])
        database.execute("UPDATE project SET gains = ?", (stored,))
        query = "DELETE FROM computed WHERE source NOT IN (SELECT value FROM json_each(?))"
        database.execute(query, (json.dumps(sources),))
