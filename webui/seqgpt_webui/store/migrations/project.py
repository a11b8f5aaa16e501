"""`project.sqlite3` from version 1 to 2: labels get ids, and each answer and link is a row."""

import json
from pathlib import Path
from typing import Any

from seqgpt_webui.store import schema
from seqgpt_webui.store.database import Database, begin_migration, connect, version_of
from seqgpt_webui.store.labels import Labels, add_label

_TABLES_OF_2 = """
ALTER TABLE project RENAME TO project_1;
ALTER TABLE examples RENAME TO examples_1;
DROP INDEX by_size;
CREATE TABLE project (
    settings TEXT NOT NULL, edition INTEGER NOT NULL, revision INTEGER NOT NULL, gains TEXT
);
CREATE TABLE labels (
    id INTEGER PRIMARY KEY AUTOINCREMENT, question TEXT NOT NULL, name TEXT NOT NULL,
    merged_into INTEGER, merged_at REAL
);
CREATE TABLE examples (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key BLOB UNIQUE NOT NULL, text TEXT NOT NULL,
    place TEXT NOT NULL, bytes INTEGER NOT NULL
);
CREATE INDEX by_size ON examples (place, bytes);
CREATE TABLE answers (
    id INTEGER PRIMARY KEY AUTOINCREMENT, example_id INTEGER NOT NULL, question TEXT NOT NULL,
    answer TEXT NOT NULL, visitor TEXT NOT NULL, visitor_name TEXT NOT NULL, at REAL,
    job TEXT NOT NULL
);
CREATE INDEX by_example ON answers (example_id);
CREATE INDEX by_job ON answers (job, visitor);
CREATE TABLE changes (key BLOB PRIMARY KEY, revision INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX by_revision ON changes (revision);
CREATE TABLE links (
    id INTEGER PRIMARY KEY AUTOINCREMENT, digest TEXT NOT NULL, role TEXT NOT NULL, made_at REAL
);
CREATE TABLE members (
    visitor TEXT NOT NULL, name TEXT NOT NULL, role TEXT NOT NULL, link_id INTEGER NOT NULL,
    UNIQUE (visitor, link_id)
);
INSERT INTO project SELECT
    json_remove(about, '$.members', '$.link', '$.renames'), 0, revision, gains FROM project_1;
INSERT INTO examples SELECT id, key, text, '', bytes FROM examples_1;
INSERT INTO changes SELECT key, revision FROM examples_1, project_1;
"""


def upgrade_project(path: Path) -> None:
    if version_of(path, schema.PROJECT_VERSION) == schema.PROJECT_VERSION:
        return
    with connect(path) as database:
        database.execute("PRAGMA secure_delete = ON")
        if begin_migration(database, 2, _TABLES_OF_2):
            about = json.loads(database.execute("SELECT about FROM project_1").fetchone()[0])
            _add_labels(database, about)
            _add_answers(database)
            _add_members(database, about)
            database.execute("DROP TABLE project_1")
            database.execute("DROP TABLE examples_1")


def _add_labels(database: Database, about: dict[str, Any]) -> None:
    """Each rename becomes a former name, with its time, by which older jobs find their labels."""
    for question in about["codebook"]["questions"]:
        for name in filter(None, [*question.get("labels", ()), question.get("none")]):
            add_label(database, question["name"], name)
    renames = about["renames"]
    for number, rename in enumerate(renames, 1):
        question, name = rename["question"], rename["new"]
        for later in renames[number:]:
            if (later["question"], later["old"]) == (question, name):
                name = later["new"]
        former = (question, rename["old"], add_label(database, question, name), rename["at"])
        database.execute("INSERT INTO labels VALUES (NULL, ?, ?, ?, ?)", former)


def _add_answers(database: Database) -> None:
    """Where a review gave the last answers, those that it covered go beneath them."""
    labels = Labels.read(database)

    def add(example_id: int, question: str, parts: dict[str, Any], visitor: str, job: str) -> None:
        # An answer that raced with a rename was left under the former name, which still finds it.
        names = parts.get("labels", ())
        ids = [labels.find(question, x) or add_label(database, question, x) for x in names]
        stored = json.dumps(parts | {"labels": ids}, ensure_ascii=False)
        database.execute(
            "INSERT INTO answers VALUES (NULL, ?, ?, ?, ?, ?, NULL, ?)",
            (example_id, question, stored, visitor, visitor[:8], job),
        )

    query = "SELECT id, answers, authors, job, earlier FROM examples_1 ORDER BY id"
    for example_id, answers, authors, job, earlier in database.execute(query).fetchall():
        covered = json.loads(earlier) if job else {}
        for question, answer in json.loads(answers).items():
            visitor = json.loads(authors).get(question, "")
            if question in covered:  # whose it was is known only if it has not changed
                was_by = visitor if covered[question] == answer else ""
                add(example_id, question, covered[question], was_by, "")
            add(example_id, question, answer, visitor, job)


def _add_members(database: Database, about: dict[str, Any]) -> None:
    """The link could do anything. It and those who used it are reviewers now."""
    if about["link"] or about["members"]:
        adding = "INSERT INTO links VALUES (NULL, ?, 'reviewer', NULL)"
        link_id = database.execute(adding, (about["link"],)).lastrowid
        members = [(visitor, visitor[:8], link_id) for visitor in about["members"]]
        database.executemany("INSERT INTO members VALUES (?, ?, 'reviewer', ?)", members)
