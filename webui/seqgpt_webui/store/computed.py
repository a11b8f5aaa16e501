"""What a project keeps so that learning is quick: vectors, the model's scores, the last gains."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

from seqgpt_webui.store.project import Project


@dataclass(frozen=True)
class Gain:
    question: str
    examples: int
    # Accuracy on so many of them, by cross-validation.
    tested: int
    before: float
    after: float
    helped: bool
    # The share of texts for which a job can leave the model out.
    without_model: float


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
    return [Gain(**gain) for gain in gains], learned_at != revision


def note_lesson(
    project: Project, revision: int, gains: Sequence[Gain], sources: Sequence[str]
) -> None:
    """What other `sources` computed is of no more use."""
    with project.writing() as database:
        stored = json.dumps([revision, [asdict(gain) for gain in gains]])
        database.execute("UPDATE project SET gains = ?", (stored,))
        query = "DELETE FROM computed WHERE source NOT IN (SELECT value FROM json_each(?))"
        database.execute(query, (json.dumps(sources),))
