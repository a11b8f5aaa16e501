"""One project on disk: its settings, its labels, and who may work in it."""

import hashlib
import json
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from seqgpt.codebook.book import Codebook
from seqgpt_webui.errors import NotFoundError
from seqgpt_webui.store import messages, schema
from seqgpt_webui.store.database import Database, connect, create
from seqgpt_webui.store.folders import Card, building, mark_deleted, write_card
from seqgpt_webui.store.labels import Labels, add_label, add_labels_of, rename_label
from seqgpt_webui.store.migrations.project import upgrade_project

Role = Literal["owner", "reviewer"]


@dataclass(frozen=True)
class ProjectSettings:
    # Empty for the project of a file that was run by itself.
    name: str
    codebook: Codebook
    # The id of the visitor who made it, whom nobody can lock out.
    owner: str
    learns: bool = True
    # Whether jobs may leave the model out.
    skips: bool = True

    @property
    def stamp(self) -> str:
        """It changes with the codebook."""
        return hashlib.sha256(json.dumps(self.codebook.to_data()).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Link:
    id: int
    # Of its secret, which is not kept. Empty for one that lets nobody else in.
    digest: str
    role: Role
    made_at: float | None


@dataclass(frozen=True)
class Member:
    visitor: str
    name: str
    role: Role
    # The link that let them in, and whose revoking puts them out.
    link_id: int


@dataclass(frozen=True)
class ProjectState:
    """All but the examples, at one moment."""

    settings: ProjectSettings
    labels: Labels
    links: tuple[Link, ...]
    members: tuple[Member, ...]
    edition: int
    revision: int


_SETTINGS = TypeAdapter(ProjectSettings)


class Project:
    """Any thread or process may use it. The database's write lock is the project's lock."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.id = folder, folder.name
        self.path = folder / schema.PROJECT_FILE
        upgrade_project(self.path)
        self._noting = threading.Lock()
        with self.reading() as database:
            # The latest that this process has seen. Only the web process changes it.
            self.state = _read_state(database)

    def __reduce__(self) -> tuple[type["Project"], tuple[Path]]:
        return Project, (self.folder,)

    @classmethod
    def create(
        cls, folder: Path, settings: ProjectSettings, *, is_draft: bool = False
    ) -> "Project":
        """A draft counts as deleted long ago, so a kill while it is filled leaves nothing."""
        with building(folder) as unfinished:
            create(path := unfinished / schema.PROJECT_FILE, schema.PROJECT, schema.PROJECT_VERSION)
            with connect(path) as database:
                stored = _SETTINGS.dump_json(settings).decode()
                database.execute("INSERT INTO project VALUES (?, 0, 0, NULL)", (stored,))
                add_labels_of(database, settings.codebook)
            write_card(unfinished, Card(settings.owner, settings.name))
            if is_draft:
                mark_deleted(unfinished, at=0)
        return cls(folder)

    @property
    def settings(self) -> ProjectSettings:
        return self.state.settings

    def current(self) -> ProjectState:
        with self.reading() as database:
            return self.state_in(database)

    def state_in(self, database: Database) -> ProjectState:
        """At the start of a transaction."""
        edition, revision = database.execute("SELECT edition, revision FROM project").fetchone()
        state = replace(self.state, revision=revision)
        if state.edition != edition:
            state = _read_state(database)
        with self._noting:
            if (state.edition, state.revision) > (self.state.edition, self.state.revision):
                self.state = state
        return state

    @contextmanager
    def changing(self) -> Iterator["ProjectChange"]:
        """All that is done inside is stored, or none of it."""
        with self.writing() as database:
            yield ProjectChange(database, self.state_in(database))
            database.execute("UPDATE project SET edition = edition + 1")
        settings = self.current().settings
        write_card(self.folder, Card(settings.owner, settings.name))

    @contextmanager
    def reading(self) -> Iterator[Database]:
        """A transaction that sees one moment. For this package alone."""
        with self._connect() as database:
            database.execute("BEGIN")
            yield database

    @contextmanager
    def writing(self) -> Iterator[Database]:
        """A transaction with the project's lock. For this package alone."""
        with self._connect() as database:
            database.execute("PRAGMA secure_delete = ON")
            database.execute("BEGIN IMMEDIATE")
            yield database

    def _connect(self) -> AbstractContextManager[Database]:
        if not self.folder.exists():
            raise NotFoundError(messages.NO_SUCH_PROJECT())
        return connect(self.path)


class ProjectChange:
    def __init__(self, database: Database, before: ProjectState) -> None:
        self._database = database
        self.before = before

    def set_settings(self, settings: ProjectSettings) -> None:
        """A label that leaves the codebook is retired, and one that comes back returns."""
        database = self._database
        database.execute(
            "UPDATE project SET settings = ?", [_SETTINGS.dump_json(settings).decode()]
        )
        if settings.codebook.without_groups() != self.before.settings.codebook.without_groups():
            add_labels_of(database, settings.codebook)
            database.execute("UPDATE project SET revision = revision + 1")
            # Any person's answer may now fit its question, or no longer.
            database.execute("UPDATE changes SET revision = (SELECT revision FROM project)")

    def rename_label(self, question: str, old: str, new: str) -> None:
        """Before the codebook is given the new name."""
        rename_label(self._database, question, old, new)

    def add_retired_labels(self, names: Mapping[str, Sequence[str]]) -> None:
        for question, labels in names.items():
            for name in labels:
                add_label(self._database, question, name)

    def add_link(self, digest: str, role: Role) -> int:
        query = "INSERT INTO links VALUES (NULL, ?, ?, ?) RETURNING id"
        return int(self._database.execute(query, (digest, role, time.time())).fetchone()[0])

    def remove_link(self, link_id: int) -> None:
        """With those who came in by it."""
        self._database.execute("DELETE FROM links WHERE id = ?", (link_id,))
        self._database.execute("DELETE FROM members WHERE link_id = ?", (link_id,))

    def rename_member(self, visitor: str, name: str) -> None:
        self._database.execute("UPDATE members SET name = ? WHERE visitor = ?", (name, visitor))

    def add_member(self, member: Member) -> None:
        values = (member.visitor, member.name, member.role, member.link_id)
        self._database.execute("INSERT OR IGNORE INTO members VALUES (?, ?, ?, ?)", values)


def _read_state(database: Database) -> ProjectState:
    query = "SELECT settings, edition, revision FROM project"
    settings, edition, revision = database.execute(query).fetchone()
    return ProjectState(
        _SETTINGS.validate_json(settings),
        Labels.read(database),
        tuple(Link(*row) for row in database.execute("SELECT * FROM links ORDER BY id")),
        tuple(Member(*row) for row in database.execute("SELECT * FROM members ORDER BY rowid")),
        edition,
        revision,
    )
